//! Tasks through the binary: gates, evidence, delegation, Keel's files and CI.
#![cfg(test)]

mod challenge;
mod ci;
mod completion;
mod delegation;
mod files;
mod formats;
mod keel;
mod scope;
mod standing;
mod stops;

use std::ops::Deref;

use serde_json::Value;
use shepherd_policy::{Actor, Harness, Session, TaskRef};
use shepherd_project::Project;
use shepherd_testkit::{Cmd, Sandbox};

const TASKS: &str = "openspec/changes/csv-export/tasks.md";
const LIGHT: &str = "\
## 1. Export

- [ ] 1.1 Export bookmarks
  - Touch: src/export/**
  - Run: grep -q done src/export/csv.txt
- [ ] 1.2 Import bookmarks
  - Touch: src/import/**
  - Run: grep -q done src/import/csv.txt
";
/// A full task whose fingerprint under Keel is known.
const FULL: &str = include_str!("../../../contract/tests/contract/csv-export.md");
const FULL_FINGERPRINT: &str = "4408480fce9ee9e84e9fcda2630bb38117197effc97bd6c51bf410b747a89128";

/// A repository with one committed change, in which `shepherd init` has not been run.
struct Repo(Sandbox);

impl Deref for Repo {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Repo {
    fn new(tasks: &str) -> Self {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
        sandbox.write(TASKS, tasks).write("README.md", "hello\n").commit("Plan");
        Self(sandbox)
    }

    /// Prepares `shepherd`, with arguments that hold no spaces, as a person runs it.
    fn cmd(&self, line: &str) -> Cmd {
        self.shepherd(&line.split(' ').collect::<Vec<_>>())
    }

    fn project(&self) -> Project {
        Project::at(&self.repo()).unwrap()
    }

    /// Runs a command with `--json`, and requires its exit code.
    #[track_caller]
    fn json(&self, line: &str, code: i32) -> Value {
        self.cmd(line).arg("--json").code(code).json()
    }

    /// Requires that a gate fails for exactly one reason, and gives its message.
    #[track_caller]
    fn refused(&self, line: &str, code: &str) -> String {
        let report = self.json(line, 3);
        assert_eq!(codes(&report), [code], "{report:#}");
        report["problems"][0]["message"].as_str().unwrap().to_owned()
    }

    #[track_caller]
    fn edit(&self, old: &str, new: &str) {
        let text = self.read(TASKS);
        assert!(text.contains(old), "{old} is not in {text}");
        self.write(TASKS, text.replace(old, new));
    }

    /// Starts task 1.1 of [`LIGHT`], does its work by hand, and verifies it.
    #[track_caller]
    fn work(&self) {
        self.cmd("gate task-start --task 1.1").ok();
        self.write("src/export/csv.txt", "done\n");
        self.cmd("verify --task 1.1").ok();
    }
}

fn codes(report: &Value) -> Vec<&str> {
    report["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["code"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in {}", text.to_string());
}

fn task(id: &str) -> TaskRef {
    format!("csv-export#{id}").parse().unwrap()
}

fn session(id: &str) -> Session {
    Session { harness: Harness::Claude, id: id.into() }
}

fn main_agent(id: &str) -> Actor {
    Actor { session: Some(session(id)), ..Actor::default() }
}
