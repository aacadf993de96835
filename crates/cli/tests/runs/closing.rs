//! What must hold on the target branch before a run closes, whatever was done on the way.

use crate::TASKS;
use crate::team::{Member, next};
use crate::words::{self, LEFT, ONE_TASK, executing, finish, review, until};

const ADVANCE: &str = "shepherd run advance";

#[test]
fn a_run_closes_only_if_its_checks_pass_on_the_commit_and_in_the_checkout() {
    let plan = ONE_TASK.replace("done a.txt", "done a.txt && test -e b.txt -a ! -e local");
    let sandbox = words::project(&plan);
    sandbox.write(".gitignore", "local\n").commit("Ignore");
    let mut root = executing(&sandbox, "root");
    until(&mut root, ADVANCE);
    until(&mut root, "shepherd lane commit --plan");
    sandbox.write("local", "");
    root.shell(ADVANCE).code(3).has("check-failed");
    sandbox.remove("local").remove("b.txt").commit("Break it").write("b.txt", "uncommitted\n");
    root.shell(ADVANCE).code(3).has("uncommitted-work").has("b.txt");
    assert!(next(&mut root).text.contains("commit or stash"));
    sandbox.commit("Mend it");
    let auditor = root.dispatch("auditor", "What does a.txt hold?");
    root.shell(ADVANCE).code(3).has("agents-at-work");
    auditor.stop();
    root.shell(ADVANCE).ok().has("closed");
}

#[test]
fn a_task_that_is_edited_after_it_has_landed_is_completed_again() {
    let sandbox = words::project(ONE_TASK);
    let mut root = executing(&sandbox, "root");
    until(&mut root, ADVANCE);
    until(&mut root, "shepherd lane commit --plan");
    root.edit(TASKS, "Finish a", "Complete a").ok();
    root.shell("shepherd lane commit --plan").ok();
    assert!(next(&mut root).text.contains("clear its box"));
    root.edit(TASKS, "[x]", "[ ]").ok();
    until(&mut root, "shepherd lane land left");

    sandbox.shepherd(&["gate", "task-start", "--task", "1.1"]).ok();
    root.shell(ADVANCE).code(3).has("started again");
    finish(&mut root);
    assert_eq!(words::state(&sandbox), "closed");
    sandbox.shepherd(&["gate", "change-close", "--change", "csv-export"]).ok();
}

#[test]
fn a_run_carries_on_after_the_root_has_merged_a_rejected_lane_itself() {
    let sandbox = words::project(ONE_TASK);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    words::write(&root, &job, "done badly\n");
    let job = next(&mut root).assignment("auditor 1.1");
    review(&root, &job, Some("Badly."));
    root.shell("shepherd lane commit left --all").ok();
    sandbox.git(&["merge", "--no-ff", "--no-commit", "shepherd/csv-export/left"]);
    assert!(next(&mut root).text.contains("git merge --abort"));
    sandbox.commit("Merge");
    until(&mut root, ADVANCE);
    assert_eq!(next(&mut root).names(), ["auditor run"]);
    finish(&mut root);
    assert_eq!((words::state(&sandbox).as_str(), sandbox.exists(LEFT)), ("closed", false));
}
