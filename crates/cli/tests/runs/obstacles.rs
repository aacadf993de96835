//! What a run refuses when a step comes too early, or does not fit its plan.

use crate::stand_in::Agent;
use crate::team::{Member, next};
use crate::words::{self, LEFT, ONE_TASK, TWO_LANES, executing};
use crate::{OPEN, TASKS};

const ADVANCE: &str = "shepherd run advance";

#[test]
fn a_run_that_is_only_planted_has_no_work_to_give() {
    let sandbox = words::project(ONE_TASK);
    sandbox.remove(TASKS).commit("Have no plan");
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    root.shell(ADVANCE).code(3).has("seed: ").has("missing-plan: ");

    sandbox.write(TASKS, ONE_TASK).write(".gitignore", "openspec/\n");
    root.shell(ADVANCE).code(3).has("plan-ignored: ");
    sandbox.remove(".gitignore");
    root.shell("shepherd lane open left").code(3).has("[lane-open]");
    root.refused("coder", "Task: csv-export#1.1").has("[run-state]");
    let engineer = root.dispatch("engineer", "Look over the plan.");
    root.refused("critic", "Review: plan").has("[review-is-tied-to-content]");
    engineer.stop();
}

#[test]
fn a_dispatch_must_fit_the_plan() {
    let sandbox = words::project(ONE_TASK);
    let mut root = executing(&sandbox, "root");
    for (role, prompt, rule) in [
        ("conductor", "Lead the work.", "run-job"),
        ("coder", "Task: csv-export#9.9", "run-job"),
        ("coder", "Task: another#1.1", "run-job"),
        ("critic", "Review: 1.1", "review-subject"),
        ("auditor", "Review: plan", "review-subject"),
    ] {
        root.refused(role, prompt).has(&format!("[{rule}]"));
    }
    sandbox.write(TASKS, format!("{ONE_TASK}  - After: 7.7\n"));
    root.refused("coder", "Task: csv-export#1.1").has("[plan-verifies]");
    sandbox.write(TASKS, ONE_TASK);
    assert_eq!(next(&mut root).names(), ["coder 1.1"]);
}

#[test]
fn a_lane_moves_on_only_when_it_and_the_plan_are_ready() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.write(&job.in_lane("a.txt"), "half\n").ok();
    root.shell("shepherd lane sync left").code(3).has("[lane-sync]");
    coder.stop();
    root.shell("shepherd lane check left").code(3).has("[lane-check]");
    root.shell("shepherd lane land left").code(3).has("[lane-land]");
    root.shell(ADVANCE).code(3).has("lane-not-landed: ");

    sandbox.write(TASKS, TWO_LANES.replace("Right", "Other"));
    root.shell(ADVANCE).code(3).has("lane-without-group: ").has("plan-uncommitted: ");
    sandbox.write(TASKS, TWO_LANES).git(&["switch", "-q", "-c", "elsewhere"]);
    root.shell(ADVANCE).code(3).has("off-target: ");
    root.shell("shepherd lane commit --plan").code(3).has("[lane-commit]");
    assert_eq!(words::state(&sandbox), "executing");
    assert_eq!(sandbox.read(format!("{LEFT}/a.txt")), "half\n");
}
