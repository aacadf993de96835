//! The stand-in for Claude Code as a member of a team, under a host process that can be killed.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::rc::Rc;

use serde_json::{Value, json};
use shepherd_stand_in::{HARNESS, obey, reply, script, sends_back};
use shepherd_testkit::host::ToolResult;
use shepherd_testkit::stand_in::{fresh_id, variables};
use shepherd_testkit::{Sandbox, fired};

use crate::team::{Assignment, Member};

/// Runs `shepherd init`, and commits everything.
pub(crate) fn init(sandbox: &Sandbox) {
    sandbox.shepherd(&["init", "--harness", HARNESS]).ok();
    // The hook looks past shells for its host, so the one that plays the host has another name.
    sandbox.symlink("/bin/bash", sandbox.bin().join("host")).commit("Set up Shepherd");
}

/// The host's process, which starts every hook and command. It is killed with its last agent.
struct Host<'s> {
    sandbox: &'s Sandbox,
    process: RefCell<Child>,
}

impl Host<'_> {
    fn hook(&self, payload: &Value) -> Value {
        let (code, output) = self.run(&["hook", "--harness", HARNESS], &payload.to_string());
        assert_eq!(code, 0, "{output}");
        reply(output.as_bytes()).expect(&output)
    }

    fn run(&self, args: &[&str], input: &str) -> (i32, String) {
        let [stdin, output] = ["in", "out"].map(|name| self.sandbox.root().join(name));
        self.sandbox.write(&stdin, input);
        let quote = |word: &str| shlex::try_quote(word).unwrap().into_owned();
        let line = format!(
            "shepherd {} < {} > {} 2>&1; echo $?",
            shlex::try_join(args.iter().copied()).unwrap(),
            quote(stdin.to_str().unwrap()),
            quote(output.to_str().unwrap())
        );
        let (mut process, mut status) = (self.process.borrow_mut(), String::new());
        writeln!(process.stdin.as_mut().unwrap(), "{line}").unwrap();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut status).unwrap();
        let output = self.sandbox.read(output);
        fired::note(&line, &output);
        (status.trim().parse().unwrap(), output)
    }
}

impl Drop for Host<'_> {
    fn drop(&mut self) {
        let process = self.process.get_mut();
        process.kill().and_then(|()| process.wait()).unwrap();
    }
}

/// The main agent, or a child.
pub(crate) struct Agent<'s> {
    host: Rc<Host<'s>>,
    played: shepherd_stand_in::Agent,
    /// What it was told when it started: a child's prompt as the hook left it, then the hook's words.
    pub(crate) context: String,
}

impl<'s> Agent<'s> {
    /// Starts a new session.
    pub(crate) fn main(sandbox: &'s Sandbox) -> Self {
        let mut command = sandbox.command(sandbox.bin().join("host")).into_command();
        command.envs(variables(sandbox)).env("CLAUDE_PROJECT_DIR", sandbox.repo());
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let session = format!("session-{}", process.id());
        let played = shepherd_stand_in::Agent::main(&session, &sandbox.home(), &sandbox.repo());
        let host = Rc::new(Host { sandbox, process: process.into() });
        let context = context_in(&host.hook(&played.event("SessionStart")));
        Self { host, played, context }
    }

    /// Dispatches a role with any prompt, or gives the refusal.
    pub(crate) fn try_dispatch(
        &self,
        role: &str,
        name: &str,
        prompt: &str,
    ) -> Result<Self, ToolResult> {
        let call = self.played.dispatching(&fresh_id(), &format!("shepherd-{role}"), name, prompt);
        let input = self.ask(&call)?;
        let hook = |event: &Value| Ok(self.host.hook(event));
        let (played, told) = self.played.start(&call, &fresh_id(), hook).unwrap();
        let context = format!("{}\n{}", input["prompt"].as_str().unwrap(), context_in(&told));
        Ok(Self { host: Rc::clone(&self.host), played, context })
    }

    #[track_caller]
    pub(crate) fn dispatch(&self, role: &str, prompt: &str) -> Self {
        self.try_dispatch(role, "work", prompt).unwrap_or_else(|refusal| panic!("{}", refusal.text))
    }

    #[track_caller]
    pub(crate) fn refused(&self, role: &str, prompt: &str) -> ToolResult {
        self.try_dispatch(role, "work", prompt).err().expect("the dispatch should be refused")
    }

    #[track_caller]
    pub(crate) fn send(&self, Assignment { role, label, brief, .. }: &Assignment) -> Self {
        self.try_dispatch(role, label, brief).unwrap_or_else(|refusal| panic!("{}", refusal.text))
    }

    pub(crate) fn stop(&self) {
        while sends_back(&self.host.hook(&self.played.event("SubagentStop"))) {}
    }

    /// Replaces text with the editing tool.
    pub(crate) fn edit(&mut self, path: &str, old: &str, new: &str) -> ToolResult {
        let (sandbox, file) = (self.host.sandbox, self.host.sandbox.path(path));
        let text = sandbox.read(&file);
        assert!(text.contains(old), "{path} has no {old:?}");
        let input = json!({"file_path": file, "old_string": old, "new_string": new});
        self.ask(&self.played.call(&fresh_id(), "Edit", input)).err().unwrap_or_else(|| {
            sandbox.write(&file, text.replacen(old, new, 1));
            ToolResult::new(true, "")
        })
    }

    /// The input that the tool runs with, or the refusal.
    fn ask(&self, call: &Value) -> Result<Value, ToolResult> {
        let input = call["tool_input"].to_string();
        eprintln!("[{:?}] {} {input:.300}", self.played.child, call["tool_name"]);
        obey(call, &self.host.hook(call)).map_err(|reason| ToolResult::new(false, reason))
    }
}

fn context_in(reply: &Value) -> String {
    reply["additionalContext"].as_str().unwrap_or_default().to_owned()
}

impl Member for Agent<'_> {
    fn shell(&mut self, command: &str) -> ToolResult {
        let input = match self.ask(&self.played.running(&fresh_id(), command)) {
            Ok(input) => input,
            Err(refusal) => return refusal,
        };
        let script = script(input["command"].as_str().unwrap(), "/dev/null");
        let (code, output) = self.host.run(&["--shell", &script], "");
        eprintln!("  -> {code}: {}", output.trim().replace('\n', "\n     "));
        ToolResult::exited(code, output)
    }

    fn write(&mut self, path: &str, content: &str) -> ToolResult {
        let file = self.host.sandbox.path(path);
        self.ask(&self.played.writing(&fresh_id(), &file, content)).err().unwrap_or_else(|| {
            self.host.sandbox.write(&file, content);
            ToolResult::new(true, "")
        })
    }

    fn start(&mut self, assignments: &[Assignment]) -> Vec<Self> {
        assignments.iter().map(|assignment| self.send(assignment)).collect()
    }

    fn collect(&mut self, children: Vec<Self>) {
        children.iter().for_each(Self::stop);
    }
}
