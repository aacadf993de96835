//! A Claude Code session played through the real hook, with this process as the host.

use std::cell::Cell;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shepherd_testkit::{Cmd, Sandbox};

use super::measure::Case;

/// The agent that makes a call.
#[derive(Clone, Copy)]
pub(super) enum Caller {
    Main,
    Coder(usize),
}

pub(super) struct Session {
    pub(super) sandbox: Sandbox,
    prefix: String,
    serial: Cell<usize>,
}

impl Session {
    /// Runs `shepherd init`, commits everything and starts a session.
    pub(super) fn start(mut sandbox: Sandbox) -> Self {
        sandbox.shepherd(&["init", "--harness", "claude"]).ok();
        sandbox.commit("Set up Shepherd");
        let env = sandbox.read_json(".claude/settings.local.json")["env"].take();
        for (name, value) in env.as_object().into_iter().flatten() {
            sandbox.set_env(name, value.as_str().unwrap_or_default());
        }
        sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.repo());
        let prefix = env["CLAUDE_CODE_SHELL_PREFIX"].as_str().unwrap_or_default().to_owned();
        let session = Self { sandbox, prefix, serial: Cell::new(0) };
        session.send(&session.event(Caller::Main, "SessionStart", json!({"source": "startup"})));
        session
    }

    /// Dispatches a coder with this `Scope:` or `Task:` line, and has it make its first call.
    pub(super) fn coder(&self, job: &str) -> Caller {
        let id = self.next();
        let dispatch = self.dispatch(job);
        self.send(&dispatch);
        let coder = Caller::Coder(id);
        self.send(&self.event(coder, "SubagentStart", json!({})));
        let meta = json!({"agentType": "shepherd-coder", "toolUseId": dispatch["tool_use_id"]});
        let file = format!("session/subagents/agent-a{id}.meta.json");
        self.sandbox.write(self.sandbox.home().join(file), meta.to_string());
        self.send(&self.bash(coder, "ls"));
        coder
    }

    pub(super) fn dispatch(&self, job: &str) -> Value {
        let input =
            json!({"subagent_type": "shepherd-coder", "description": "work", "prompt": job});
        self.tool(Caller::Main, "Agent", input)
    }

    pub(super) fn write(&self, caller: Caller, path: &str) -> Value {
        let content = "One line of an ordinary file.\n".repeat(50);
        self.tool(
            caller,
            "Write",
            json!({"file_path": self.sandbox.path(path), "content": content}),
        )
    }

    pub(super) fn bash(&self, caller: Caller, command: &str) -> Value {
        self.tool(caller, "Bash", json!({"command": command}))
    }

    pub(super) fn tool(&self, caller: Caller, name: &str, input: Value) -> Value {
        let id = format!("toolu_{}", self.next());
        let call = json!({"tool_name": name, "tool_input": input, "tool_use_id": id});
        self.event(caller, "PreToolUse", call)
    }

    pub(super) fn event(&self, caller: Caller, name: &str, mut payload: Value) -> Value {
        payload["hook_event_name"] = json!(name);
        payload["session_id"] = json!("session");
        payload["transcript_path"] = json!(self.sandbox.home().join("session.jsonl"));
        payload["cwd"] = json!(self.sandbox.repo());
        payload["permission_mode"] = json!("default");
        if let Caller::Coder(id) = caller {
            payload["agent_id"] = json!(format!("a{id}"));
            payload["agent_type"] = json!("shepherd-coder");
        }
        payload
    }

    /// The hook answering `payload`.
    pub(super) fn hook_case(&self, payload: &Value) -> Case<'_> {
        self.case(payload, || self.hook())
    }

    /// The hook answering a `payload` that changes the ledger, after `reset` has undone that.
    pub(super) fn hook_case_after(&self, reset: Value, payload: &Value) -> Case<'_> {
        self.case(payload, move || {
            self.send(&reset);
            self.hook()
        })
    }

    /// Any program answering `payload`.
    pub(super) fn case<'a>(&self, payload: &Value, program: impl Fn() -> Cmd + 'a) -> Case<'a> {
        let file = self.sandbox.root().join(format!("payload-{}.json", self.next()));
        self.sandbox.write(&file, payload.to_string());
        Case::new(move || Ok(program().into_command())).reading(file)
    }

    /// What Claude Code would run for `command` without Shepherd.
    pub(super) fn bare(&self, command: &str) -> Result<Command> {
        Ok(self.sandbox.command("/bin/bash").arg("-c").arg(self.script(command)?).into_command())
    }

    /// What it runs once the hook has seen `command`: the shell prefix, given the hook's rewrite.
    pub(super) fn routed(&self, caller: Caller, command: &str) -> Result<Command> {
        let reply = self.send(&self.bash(caller, command));
        let rewritten = reply["hookSpecificOutput"]["updatedInput"]["command"].as_str();
        let mut prefix = self.prefix.split(' ');
        let program = prefix.next().context("no shell prefix")?;
        let script = self.script(rewritten.unwrap_or(command))?;
        Ok(self.sandbox.command(program).args(prefix).arg(script).into_command())
    }

    fn script(&self, command: &str) -> Result<String> {
        let (command, tmp) = (shlex::try_quote(command)?, self.sandbox.tmp());
        Ok(format!(
            "true && eval {command} < /dev/null && pwd -P >| {}/claude-0-cwd",
            tmp.display()
        ))
    }

    fn send(&self, payload: &Value) -> Value {
        let outcome = self.hook().stdin(payload.to_string()).ok();
        outcome.lacks("\"deny\"").json_lines().pop().unwrap_or_default()
    }

    fn hook(&self) -> Cmd {
        self.sandbox.shepherd(&["hook", "--harness", "claude"])
    }

    fn next(&self) -> usize {
        self.serial.replace(self.serial.get() + 1)
    }
}
