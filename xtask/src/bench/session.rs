//! A session of the stand-in for Claude Code, and its steps as cases to time.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shepherd_stand_in::script;
use shepherd_testkit::stand_in::{self, Agent, fresh_id};
use shepherd_testkit::{Cmd, Sandbox};

use super::measure::Case;

pub(super) struct Session {
    pub(super) sandbox: Sandbox,
}

impl Session {
    /// Runs `shepherd init`, commits everything and starts a session.
    pub(super) fn start(mut sandbox: Sandbox) -> Self {
        stand_in::init(&mut sandbox);
        sandbox.set_env("CLAUDE_PROJECT_DIR", sandbox.repo());
        let session = Self { sandbox };
        session.main().notify("SessionStart");
        session
    }

    pub(super) fn main(&self) -> Agent<'_> {
        Agent::main(&self.sandbox, "session")
    }

    /// Dispatches a coder with this `Scope:` or `Task:` line, and has it make its first call.
    pub(super) fn coder(&self, job: &str) -> Agent<'_> {
        self.main().spawn("shepherd-coder", job)
    }

    /// The payload of a write of an ordinary size.
    pub(super) fn write(&self, agent: &Agent<'_>, path: &str) -> Value {
        let mut call = agent.writing(path);
        call["tool_input"]["content"] = json!("One line of an ordinary file.\n".repeat(50));
        call
    }

    /// The hook answering `payload`.
    pub(super) fn hook_case(&self, payload: &Value) -> Case<'_> {
        self.case(payload, || {
            self.tidy();
            self.main().hook()
        })
    }

    /// Removes what earlier rounds left open. A real command spends its ticket, a real edit returns,
    /// and a real agent does not repeat one refused edit a thousand times.
    pub(super) fn tidy(&self) {
        let state = self.sandbox.path(".shepherd/state");
        let entries = |folder| fs::read_dir(state.join(folder)).into_iter().flatten().flatten();
        let files = entries("tickets").chain(entries("record/calls"));
        files.for_each(|file| drop(fs::remove_file(file.path())));
        entries("held").for_each(|set| drop(fs::remove_dir_all(set.path())));
    }

    /// The hook answering a `payload` that changes the ledger, after `reset` has undone that.
    pub(super) fn hook_case_after(&self, reset: Value, payload: &Value) -> Case<'_> {
        self.case(payload, move || {
            self.main().send(&reset).passes();
            self.main().hook()
        })
    }

    /// Any program answering `payload`.
    pub(super) fn case<'a>(&self, payload: &Value, program: impl Fn() -> Cmd + 'a) -> Case<'a> {
        let file = self.sandbox.root().join(format!("payload-{}.json", fresh_id()));
        self.sandbox.write(&file, payload.to_string());
        Case::new(move || Ok(program().into_command())).reading(file)
    }

    /// What Claude Code would run for `command` without Shepherd.
    pub(super) fn bare(&self, command: &str) -> Result<Command> {
        Ok(self.sandbox.command("/bin/bash").arg("-c").arg(self.script(command)).into_command())
    }

    /// What it runs once the hook has seen `command`: the shell prefix, given the hook's rewrite.
    pub(super) fn routed(&self, agent: &Agent<'_>, command: &str) -> Result<Command> {
        let mut variables = stand_in::variables(&self.sandbox).into_iter();
        let prefix = variables.find(|(name, _)| name == "CLAUDE_CODE_SHELL_PREFIX");
        let (_, prefix) = prefix.context("init has set no shell prefix")?;
        let mut words = prefix.split(' ');
        let program = self.sandbox.command(words.next().unwrap_or_default());
        Ok(program.args(words).arg(self.script(&agent.routed(command))).into_command())
    }

    fn script(&self, command: &str) -> String {
        script(command, &format!("{}/claude-0-cwd", self.sandbox.tmp().display()))
    }
}
