//! A stand-in for Claude Code: it sends the real hook what the host would, and obeys the replies.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::rc::Rc;

use serde_json::{Value, json};
use shepherd_testkit::Sandbox;
use shepherd_testkit::host::ToolResult;

use crate::team::{Assignment, Member};

/// Runs `shepherd init`, and commits everything.
pub(crate) fn init(sandbox: &Sandbox) {
    sandbox.shepherd(&["init", "--harness", "claude"]).ok();
    // The hook looks past shells for its host, so the one that plays the host has another name.
    sandbox.symlink("/bin/bash", sandbox.bin().join("host")).commit("Set up Shepherd");
}

/// The host's process, which starts every hook and command. It is killed with its last agent.
struct Host<'s> {
    sandbox: &'s Sandbox,
    process: RefCell<Child>,
    session: String,
    calls: Cell<usize>,
}

impl Host<'_> {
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
        (status.trim().parse().unwrap(), self.sandbox.read(output))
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
    /// A child's id and role.
    child: Option<(String, String)>,
    /// What the hook told it when it started.
    pub(crate) context: String,
}

impl<'s> Agent<'s> {
    /// Starts a new session.
    pub(crate) fn main(sandbox: &'s Sandbox) -> Self {
        let mut command = sandbox.command(sandbox.bin().join("host")).into_command();
        let settings = sandbox.read_json(".claude/settings.local.json");
        for (name, value) in settings["env"].as_object().unwrap() {
            command.env(name, value.as_str().unwrap());
        }
        command.env("CLAUDE_PROJECT_DIR", sandbox.repo());
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let session = format!("session-{}", process.id());
        let host = Host { sandbox, process: process.into(), session, calls: Cell::new(0) };
        Self { host: host.into(), child: None, context: String::new() }.started("SessionStart")
    }

    /// Dispatches a role with any prompt, or gives the refusal.
    pub(crate) fn try_dispatch(
        &self,
        role: &str,
        name: &str,
        prompt: &str,
    ) -> Result<Self, ToolResult> {
        let kind = format!("shepherd-{role}");
        self.ask("Agent", json!({"subagent_type": kind, "description": name, "prompt": prompt}))?;
        let call = self.host.calls.get();
        let (id, host) = (format!("agent{call}"), Rc::clone(&self.host));
        let record = format!("{}/subagents/agent-{id}.meta.json", host.session);
        let link = json!({"toolUseId": format!("call{call}")});
        host.sandbox.write(host.sandbox.home().join(record), link.to_string());
        let response = json!({"status": "async_launched", "agentId": id});
        self.hook(
            "PostToolUse",
            json!({
                "tool_name": "Agent",
                "tool_use_id": format!("call{call}"),
                "tool_response": response,
            }),
        );
        let child = Self { host, child: Some((id, kind)), context: String::new() };
        Ok(child.started("SubagentStart"))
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
        self.hook("SubagentStop", json!({}));
    }

    /// Replaces text with the editing tool.
    pub(crate) fn edit(&mut self, path: &str, old: &str, new: &str) -> ToolResult {
        let (sandbox, file) = (self.host.sandbox, self.host.sandbox.path(path));
        let text = sandbox.read(&file);
        assert!(text.contains(old), "{path} has no {old:?}");
        let input = json!({"file_path": file, "old_string": old, "new_string": new});
        self.ask("Edit", input).err().unwrap_or_else(|| {
            sandbox.write(&file, text.replacen(old, new, 1));
            ToolResult::new(true, "")
        })
    }

    fn started(self, event: &str) -> Self {
        let reply = self.hook(event, json!({"source": "startup"}));
        Self { context: reply["additionalContext"].as_str().unwrap_or_default().to_owned(), ..self }
    }

    /// The input that the tool runs with, or the refusal. The user says no to every question.
    fn ask(&self, tool: &str, input: Value) -> Result<Value, ToolResult> {
        self.host.calls.set(self.host.calls.get() + 1);
        let id = format!("call{}", self.host.calls.get());
        eprintln!("[{:?}] {tool} {:.300}", self.child, input.to_string());
        let call = json!({"tool_name": tool, "tool_use_id": id, "tool_input": input});
        let reply = self.hook("PreToolUse", call);
        match reply["permissionDecisionReason"].as_str() {
            Some(reason) => Err(ToolResult::new(false, reason)),
            None => Ok(reply.get("updatedInput").cloned().unwrap_or(input)),
        }
    }

    fn hook(&self, event: &str, mut payload: Value) -> Value {
        let Host { sandbox, session, .. } = &*self.host;
        payload["hook_event_name"] = json!(event);
        payload["session_id"] = json!(session);
        payload["transcript_path"] = json!(sandbox.home().join(format!("{session}.jsonl")));
        payload["cwd"] = json!(sandbox.repo());
        if let Some((id, kind)) = &self.child {
            (payload["agent_id"], payload["agent_type"]) = (json!(id), json!(kind));
        }
        let (code, reply) = self.host.run(&["hook", "--harness", "claude"], &payload.to_string());
        assert_eq!(code, 0, "{reply}");
        if reply.is_empty() {
            return Value::Null;
        }
        reply.parse::<Value>().expect(&reply)["hookSpecificOutput"].take()
    }
}

impl Member for Agent<'_> {
    fn shell(&mut self, command: &str) -> ToolResult {
        let input = match self.ask("Bash", json!({"command": command})) {
            Ok(input) => input,
            Err(refusal) => return refusal,
        };
        let quoted = input["command"].as_str().unwrap().replace('\'', r#"'"'"'"#);
        let script = format!("eval '{quoted}' < /dev/null && pwd -P >| /dev/null");
        let (code, output) = self.host.run(&["--shell", &script], "");
        eprintln!("  -> {code}: {}", output.trim().replace('\n', "\n     "));
        ToolResult::exited(code, output)
    }

    fn write(&mut self, path: &str, content: &str) -> ToolResult {
        let file = self.host.sandbox.path(path);
        self.ask("Write", json!({"file_path": file, "content": content})).err().unwrap_or_else(
            || {
                self.host.sandbox.write(&file, content);
                ToolResult::new(true, "")
            },
        )
    }

    fn start(&mut self, assignments: &[Assignment]) -> Vec<Self> {
        assignments.iter().map(|assignment| self.send(assignment)).collect()
    }

    fn collect(&mut self, children: Vec<Self>) {
        children.iter().for_each(Self::stop);
    }
}
