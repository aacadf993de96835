//! `run drive`: whole runs through the real hosts, and every way of ending one on a stand-in.
#![cfg(test)]

mod ends;
mod hosts;
mod jobs;
mod readiness;
mod screen;

use std::time::{Duration, Instant};

use serde_json::Value;
use shepherd_testkit::stand_in::{DRIVEN_CHANGE, set_up_driving};
use shepherd_testkit::{Cmd, Sandbox};

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");

/// A plan for the stand-in, whose agents first run `script`; see its `headless.sh`.
fn planned(lanes: usize, tasks: usize, config: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    set_up_driving(&sandbox, lanes, tasks, config);
    agents_run(&sandbox, script);
    sandbox
}

fn agents_run(sandbox: &Sandbox, script: &str) {
    sandbox.write(sandbox.home().join("agent.sh"), script);
}

fn drive(sandbox: &Sandbox) -> Cmd {
    sandbox.shepherd(&["run", "drive", DRIVEN_CHANGE])
}

/// Each agent in the JSON of `run drive`, as its role, subject and ending.
fn endings(outcome: &Value) -> Vec<String> {
    let words = |agent: &Value| {
        ["role", "subject", "ending"].map(|key| agent[key].as_str().unwrap().to_owned())
    };
    outcome["agents"].as_array().unwrap().iter().map(|agent| words(agent).join(" ")).collect()
}

#[track_caller]
fn wait_until(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !has_happened() {
        assert!(Instant::now() < deadline, "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The command lines of the running processes that have the sandbox's `HOME`.
fn processes(sandbox: &Sandbox) -> Vec<String> {
    let mark = format!("HOME={}\0", sandbox.home().display());
    let line = |entry: std::fs::DirEntry| {
        let read = |name| {
            Some(
                String::from_utf8_lossy(&std::fs::read(entry.path().join(name)).ok()?).into_owned(),
            )
        };
        read("environ")?.contains(&mark).then(|| read("cmdline"))?
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(line).collect()
}

/// Requires that no process is left and that no agent holds a job, or that it soon comes to that.
#[track_caller]
fn require_nothing_left(sandbox: &Sandbox) {
    wait_until("the driver's processes had ended", || processes(sandbox).is_empty());
    let status = sandbox.shepherd(&["status", "--json"]).json();
    assert_eq!(status["agents"], serde_json::json!([]), "{status}");
}

/// Requires a closed run that has left one commit for each of its `tasks`, and nothing else.
#[track_caller]
fn require_closed(sandbox: &Sandbox, tasks: usize) {
    assert_eq!(sandbox.shepherd(&["run", "show", "--json"]).json()["state"], "closed");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    let log = sandbox.git(&["log", "--format=%s", "main^{/Set up Shepherd}..main"]);
    assert_eq!(log.lines().filter(|it| it.starts_with("Write")).count(), tasks, "{log}");
    require_nothing_left(sandbox);
}
