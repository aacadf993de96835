//! The repository that these tests share, with the stand-in for Claude Code at work in it.

use std::ops::Deref;
use std::path::PathBuf;

use serde_json::Value;
pub(crate) use shepherd_testkit::stand_in::{Agent, Reply, fresh_id};
use shepherd_testkit::{Cmd, Sandbox, stand_in};

pub(crate) const CONFIG: &str = ".shepherd/shepherd.toml";
pub(crate) const TASKS: &str = "openspec/changes/csv/tasks.md";

/// A repository after `shepherd init`, with the folders `a` and `b` and the task `csv#1.1` on `a`.
pub(crate) struct Repo(Sandbox);

impl Deref for Repo {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Repo {
    pub(crate) fn new() -> Self {
        let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
        sandbox.write("a/one.txt", "one\n").write("b/two.txt", "two\n").write("README.md", "hi\n");
        sandbox.write(TASKS, "- [ ] 1.1 Export\n  - Touch: a/**\n  - Run: true\n");
        stand_in::init(&mut sandbox);
        Self(sandbox)
    }

    /// The main agent of a session.
    pub(crate) fn session(&self, id: &str) -> Agent<'_> {
        Agent::main(self, id)
    }

    pub(crate) fn main(&self) -> Agent<'_> {
        self.session("one")
    }

    /// Prepares `shepherd` as a person runs it, with arguments that hold no spaces.
    pub(crate) fn cmd(&self, line: &str) -> Cmd {
        self.shepherd(&line.split(' ').collect::<Vec<_>>())
    }

    pub(crate) fn log(&self, flags: &str) -> Vec<Value> {
        let mut log = self.cmd(format!("log --json {flags}").trim_end()).json();
        serde_json::from_value(log["decisions"].take()).unwrap()
    }

    /// A linked work tree beside the repository.
    pub(crate) fn linked_tree(&self) -> PathBuf {
        self.git(&["worktree", "add", "-q", "-b", "side", "../side"]);
        self.root().join("side")
    }
}
