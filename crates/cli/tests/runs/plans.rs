//! Verifying a plan, and the order and number of its writers.

use serde_json::json;
use shepherd_testkit::Sandbox;

use crate::stand_in::Agent;
use crate::team::{Member, next};
use crate::words::{self, ONE_LANE, TWO_LANES, executing, finish, until};
use crate::{BINARY, OPEN, TASKS};

#[test]
fn a_plan_that_cannot_be_run_is_refused_with_its_line() {
    let sandbox = Sandbox::new(BINARY);
    let after = |plan: &str, file: &str, id: &str| {
        plan.replace(&format!("Touch: {file}\n"), &format!("Touch: {file}\n  - After: {id}\n"))
    };
    let verify = |plan: &str| sandbox.write(TASKS, plan).shepherd(&["run", "verify", "csv-export"]);
    let task = |id: &str| format!("- [ ] {id} More\n  - Touch: {id}.txt\n  - Run: true\n");
    let crossed = after(&(TWO_LANES.to_owned() + &task("2.2")), "a.txt", "2.1");
    let long: String = (1..=501).map(|number| task(&format!("1.{number}"))).collect();
    for (plan, code, line) in [
        (after(&crossed, "2.2.txt", "1.1"), "lane-cycle", 2),
        (long, "too-many-tasks", 1501),
        (after(&after(TWO_LANES, "a.txt", "2.1"), "b.txt", "1.1"), "cycle", 2),
        (after(TWO_LANES, "b.txt", "7.7"), "unknown-after", 7),
        (TWO_LANES.replace("  - Touch: b.txt\n", ""), "missing-touch", 7),
        (TWO_LANES.replace("  - Run: grep -q done a.txt\n", ""), "missing-run", 2),
        (TWO_LANES.replace("Touch: b.txt", "Touch: *.txt"), "overlap", 7),
    ] {
        verify(&plan).code(3).has(code).has(&format!("{TASKS}:{line}:"));
    }
    verify("Nothing yet.\n").code(3).has("no-tasks");

    let ordered = after(TWO_LANES, "b.txt", "1.1").replace("Touch: b.txt", "Touch: *.txt");
    let found = verify(&ordered).arg("--json").json();
    assert_eq!(found["waves"], json!([["1.1"], ["2.1"]]));
    assert_eq!(found["lanes"][1], json!({"name": "right", "tasks": ["2.1"], "after": ["left"]}));
    verify(TWO_LANES).ok().has("wave 1: 1.1, 2.1");
}

#[test]
fn a_plan_that_does_not_verify_goes_back_to_the_engineer() {
    let sandbox = words::project(&TWO_LANES.replace("Touch: b.txt", "Touch: a.txt"));
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    root.shell("shepherd run advance").code(3).has("overlap");
    root.shell("shepherd lane open left").code(3).has("planted");
    let job = next(&mut root).assignment("engineer");
    assert!(job.brief.contains("could run at once"), "{}", job.brief);
    let mut engineer = root.send(&job);
    engineer.write("a.txt", "done\n").failed("a.txt");
    engineer.write(TASKS, TWO_LANES).ok();
    let mut discovery = engineer.dispatch("discovery", "What is in a.txt?");
    let report = ".shepherd/runs/csv-export/reports/discovery-1.md";
    assert!(discovery.context.contains(report), "{}", discovery.context);
    discovery.write(report, "A letter.\n").ok();
    discovery.stop();
    engineer.stop();
    assert_eq!(next(&mut root).names(), ["critic plan"]);
}

#[test]
fn a_lane_opens_once_the_lanes_before_it_have_landed() {
    let plan = TWO_LANES.replace("grep -q done b.txt", "cmp b.txt a.txt\n  - After: 1.1");
    let sandbox = words::project(&plan);
    let mut root = executing(&sandbox, "root");
    assert_eq!(next(&mut root).names(), ["coder 1.1"]);
    root.shell("shepherd lane open right").code(3).has("it comes after left");
    root.refused("coder", "Task: csv-export#2.1").has("lane-not-open");
    finish(&mut root);
    assert_eq!(words::state(&sandbox), "closed");
}

#[test]
fn a_task_waits_for_the_one_before_it_and_may_share_its_file() {
    let plan = ONE_LANE.replace("Touch: b.txt", "Touch: b.txt, a.txt\n  - After: 1.1");
    let sandbox = words::project(&plan);
    let mut root = executing(&sandbox, "root");
    root.refused("coder", "Task: csv-export#1.2").has("task-order");
    until(&mut root, "shepherd lane commit left");
    let job = next(&mut root).assignment("coder 1.2");
    let mut coder = root.send(&job);
    coder.shell("echo again >> a.txt").ok();
    words::put(&mut coder, &job, "done\n");
    coder.stop();
    finish(&mut root);
    assert_eq!(sandbox.git(&["show", "main:a.txt"]), "done\nagain");
}

#[test]
fn max_parallel_bounds_the_live_writers() {
    let sandbox = words::project(TWO_LANES);
    sandbox.write(".shepherd/shepherd.toml", "[spawn]\nmax_parallel = 1\n").commit("One at a time");
    let mut root = executing(&sandbox, "root");
    let steps = next(&mut root);
    assert_eq!(steps.names(), ["coder 1.1"]);
    let mut first = root.send(&steps.assignments[0]);
    assert_eq!(next(&mut root).names(), [""; 0]);
    root.refused("coder", "Task: csv-export#2.1").has("max-parallel");
    first.stop();
    let second = root.dispatch("coder", "Task: csv-export#2.1");
    first.write(&steps.assignments[0].in_lane("a.txt"), "woken\n").failed("max_parallel");
    second.stop();
    root.shell(&format!("{OPEN} --lead conductors")).ok();
    finish(&mut root);
    assert_eq!(words::state(&sandbox), "closed");
}

#[test]
fn a_run_needs_a_usable_name_and_a_branch() {
    let sandbox = words::project(ONE_LANE);
    sandbox.shepherd(&["run", "next"]).code(1).has("shepherd run open");
    for name in ["../up", "a b", "a.lock", ""] {
        sandbox.shepherd(&["run", "open", name]).code(1).has("cannot name a run");
    }
    sandbox.git(&["switch", "-q", "--detach"]);
    sandbox.sh(OPEN).code(1).has("git switch -c");
}
