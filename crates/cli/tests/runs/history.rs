//! What a run leaves on the target branch.

use shepherd_testkit::Sandbox;

use crate::TASKS;
use crate::stand_in::Agent;
use crate::stepping::planned;
use crate::team::{Member, STEP, ask};
use crate::words::{self, LEFT, ONE_LANE, ONE_TASK, RECORDS, executing, finish, review, until};

/// Steps, and has every agent that is due do its job.
fn round(root: &mut Agent<'_>) {
    for job in ask(root, STEP).assignments {
        match job.field("Review") {
            Some(_) => _ = review(root, &job, None),
            None => words::write(root, &job, "done\n"),
        }
    }
}

fn files_of(sandbox: &Sandbox, subject: &str) -> Vec<String> {
    let files = sandbox.git(&["show", "--format=", "--name-only", &format!("main^{{/{subject}}}")]);
    files.lines().map(str::to_owned).collect()
}

#[test]
fn each_task_keeps_its_own_part_of_a_shared_file_across_a_merge() {
    let plan = ONE_LANE.replace("Touch: b.txt", "Touch: b.txt, a.txt, old.txt\n  - After: 1.1");
    let sandbox = words::project(&plan.replace("Touch: a.txt\n", "Touch: a.txt, old.txt\n"));
    let mut root = planned(&sandbox);
    ask(&mut root, STEP);
    sandbox.write(format!("{LEFT}/old.txt"), "for now\n");
    round(&mut root);
    round(&mut root);
    sandbox.write("theirs.txt", "").commit("A person's commit");
    let job = ask(&mut root, STEP).assignment("coder 1.2");
    let mut coder = root.send(&job);
    coder.shell("echo again >> a.txt && rm old.txt").ok();
    words::put(&mut coder, &job, "done\n");
    coder.stop();
    (0..3).for_each(|_| round(&mut root));

    assert_eq!(words::history(&sandbox), ["A person's commit", "Finish a", "Finish b", RECORDS]);
    assert_eq!(files_of(&sandbox, "Finish a"), ["a.txt", "old.txt", TASKS]);
    assert_eq!(files_of(&sandbox, "Finish b"), ["a.txt", "b.txt", "old.txt", TASKS]);
    assert_eq!(sandbox.git(&["show", "main~2:a.txt"]), "done");
    assert_eq!(sandbox.git(&["show", &format!("main~2:{TASKS}")]).matches("[x]").count(), 1);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
}

#[test]
fn tasks_that_were_committed_together_land_apart() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "root");
    until(&mut root, "shepherd lane commit left");
    assert!(sandbox.git(&["-C", LEFT, "log", "-1", "--format=%s"]).contains("2 tasks"));
    until(&mut root, "shepherd lane land left");
    assert_eq!(files_of(&sandbox, "Task: csv-export#1.1"), ["a.txt", TASKS]);
    assert_eq!(files_of(&sandbox, "Task: csv-export#1.2"), ["b.txt", TASKS]);
}

#[test]
fn what_was_pushed_is_not_written_again() {
    let sandbox = words::project(ONE_TASK);
    let remote = sandbox.root().join("remote.git").display().to_string();
    sandbox.git(&["init", "-q", "--bare", &remote]);
    sandbox.git(&["remote", "add", "origin", &remote]);
    let mut root = executing(&sandbox, "root");
    until(&mut root, "shepherd lane commit left");
    root.write(&TASKS.replace("tasks", "design"), "A note.\n").ok();
    until(&mut root, "shepherd lane land left");
    sandbox.git(&["push", "-q", "origin", "main"]);
    let more = "\n## 2. More\n- [ ] 2.1 Finish b\n  - Touch: b.txt\n  - Run: grep -q done b.txt\n";
    root.write(TASKS, &(sandbox.read(TASKS) + more)).ok();
    until(&mut root, "shepherd lane commit more");
    sandbox.git(&["push", "-q", "origin", "shepherd/csv-export/more"]);
    sandbox.write("theirs.txt", "").git(&["add", "theirs.txt"]);
    sandbox.git(&["commit", "-qm", "A person's commit"]);
    finish(&mut root);
    assert_eq!(sandbox.git(&["branch", "--remotes", "--no-merged", "main"]), "");
}

#[test]
fn local_records_stay_out_of_git_and_a_summary_keeps_text_as_text() {
    let title = "Fix <img src=x> for @ann, closes #1";
    let sandbox = words::project(&ONE_TASK.replace("Finish a", title));
    sandbox.write(".shepherd/shepherd.local.toml", "[runs]\nrecords = \"local\"\n");
    let mut root = planned(&sandbox);
    round(&mut root);
    let job = ask(&mut root, STEP).assignment("auditor 1.1");
    review(&root, &job, Some(&format!("See {}\n# ![a](b)", job.in_lane("a.txt"))));
    let open = sandbox.shepherd(&["run", "summary"]).ok();
    open.has("still open").has("**rejected** task 1.1").has("Task 1.1 has not landed");
    root.write(&TASKS.replace("tasks", "design"), "A note.\n").ok();
    let job = ask(&mut root, STEP).assignment("coder 1.1");
    words::write(&root, &job, "done well\n");
    (0..3).for_each(|_| round(&mut root));

    assert_eq!([words::state(&sandbox), sandbox.git(&["status", "--porcelain"])], ["closed", ""]);
    assert_eq!(words::history(&sandbox), [title]);
    for record in ["reviews.md", "lane-left.md", "reports/task-1.1-1.md"] {
        assert!(sandbox.exists(format!(".shepherd/runs/csv-export/{record}")), "{record}");
    }
    // OpenSpec archives a change once it is merged.
    sandbox
        .remove(TASKS)
        .shepherd(&["run", "summary"])
        .ok()
        .has("- **1.1** Fix `<img` `src=x>` for `@ann`, closes `#1`\n")
        .has("  - Sent back earlier: See a.txt `#` `![a](b)`\n");
}
