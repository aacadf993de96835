//! Setbacks between a lane's work and its landing.

use crate::stand_in::Agent;
use crate::team::{Member, next};
use crate::words::{
    self, LEFT, ONE_LANE, ONE_TASK, RIGHT, TWO_LANES, executing, finish, put, until,
};
use crate::{OPEN, TASKS};

#[test]
fn a_conflict_between_lanes_is_resolved_by_a_coder_and_lands() {
    let sandbox = words::project(TWO_LANES);
    sandbox.write("list.txt", "first\n").commit("Add a list");
    let mut root = executing(&sandbox, "root");
    // The plan keeps lanes apart, so they meet only in a file that it forgot and the root let
    // through.
    for (job, word) in next(&mut root).assignments.iter().zip(["left", "right"]) {
        let mut coder = root.send(job);
        coder
            .shell(&format!("shepherd exec -- sh -c 'echo {word} >> list.txt'"))
            .failed("list.txt");
        put(&mut coder, job, "done\n");
        coder.stop();
        let set = root.shell("shepherd held list --json").json();
        root.shell(&format!("shepherd held apply {}", set["id"].as_str().unwrap())).ok();
    }
    until(&mut root, "failed: shepherd lane sync right");
    let target = sandbox.git(&["rev-parse", "main"]);
    root.shell("shepherd lane land right").code(3).has("conflicts in list.txt");
    root.shell("shepherd lane commit right").code(3).has("conflict markers remain");

    let job = next(&mut root).assignment("coder right");
    let mut coder = root.send(&job);
    coder.shell(job.command("git diff")).ok().has("<<<<<<<");
    coder.write(&job.in_lane("b.txt"), "more\n").failed("b.txt");
    coder.shell("sed -i '/^[<=>]\\{7\\}/d' list.txt").ok();
    coder.stop();
    until(&mut root, "shepherd lane check right");
    root.shell("shepherd lane land right").code(3).has("no review has passed list.txt");
    assert_eq!(sandbox.git(&["rev-parse", "main"]), target);

    finish(&mut root);
    assert_eq!(sandbox.git(&["show", "main:list.txt"]), "first\nright\nleft");
    assert_eq!(words::history(&sandbox), ["Add a list", "Finish a", "Finish b", words::RECORDS]);
    assert_eq!(
        [words::state(&sandbox), sandbox.read(TASKS)],
        ["closed", &TWO_LANES.replace("[ ]", "[x]")]
    );
}

#[test]
fn a_conflict_with_a_deletion_on_the_target_goes_to_a_coder_too() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "root");
    sandbox.remove("a.txt").commit("A person removes a file meanwhile");
    until(&mut root, "failed: shepherd lane sync left");
    let job = next(&mut root).assignment("coder left");
    root.send(&job).stop();
    finish(&mut root);
    assert_eq!(sandbox.git(&["show", "main:a.txt"]), "done");
}

#[test]
fn a_check_that_fails_after_a_sync_loses_nothing_and_lands_nothing() {
    let plan =
        TWO_LANES.replace("grep -q done a.txt", "grep -q done a.txt && test $(wc -l < b.txt) = 1");
    let sandbox = words::project(&plan);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 2.1");
    words::write(&root, &job, "done\ntwice\n");
    let job = next(&mut root).assignment("coder 1.1");
    words::write(&root, &job, "done\n");
    until(&mut root, "shepherd lane land left");
    let target = sandbox.git(&["rev-parse", "main"]);
    root.shell("shepherd lane land right").code(3).has("lacks commits");
    until(&mut root, "shepherd lane sync right");
    root.shell("shepherd lane land right").code(3).has("have not been run");
    until(&mut root, "failed: shepherd lane check right");
    root.shell("shepherd lane land right").code(3).has("failed on the synced tree");
    assert_eq!(sandbox.git(&["rev-parse", "main"]), target);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "?? .shepherd/runs/");
    assert_eq!(sandbox.git(&["show", "shepherd/csv-export/right:b.txt"]), "done\ntwice");

    let job = next(&mut root).assignment("coder right");
    assert!(job.brief.contains("wc -l < b.txt"), "{}", job.brief);
    let mut coder = root.send(&job);
    coder.write(&job.in_lane("b.txt"), "done once\n").ok();
    coder.stop();
    finish(&mut root);
    assert_eq!(
        [words::state(&sandbox), sandbox.git(&["show", "main:b.txt"])],
        ["closed", "done once"]
    );
    assert_eq!(words::history(&sandbox), ["Finish a", "Finish b", words::RECORDS]);
}

#[test]
fn an_abandoned_run_keeps_all_work_and_can_be_taken_up() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "conductors");
    let (target, steps) = (sandbox.git(&["rev-parse", "main"]), next(&mut root));
    let [mut left, mut right] = [0, 1].map(|at| root.send(&steps.assignments[at]));
    finish(&mut left);
    let job = next(&mut right).assignment("coder 2.1");
    let mut coder = right.send(&job);
    coder.write(&job.in_lane("b.txt"), "done, and not committed\n").ok();

    sandbox.shepherd(&["run", "abandon"]).ok().has(LEFT).has(RIGHT);
    coder.write(&job.in_lane("b.txt"), "").failed("taken away");
    // The agents that had ended by themselves are not shown as released.
    let status = sandbox.shepherd(&["status", "--all", "--json"]).json();
    let agents = status["agents"].as_array().unwrap().iter();
    let coders = agents.filter(|agent| agent["role"] == "coder").map(|agent| &agent["state"]);
    assert_eq!(coders.collect::<Vec<_>>(), ["stopped", "released"]);
    assert_eq!(sandbox.git(&["rev-parse", "main"]), target);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "");
    assert_eq!(sandbox.git(&["show", "shepherd/csv-export/left:a.txt"]), "done");
    assert_eq!(sandbox.read(format!("{RIGHT}/b.txt")), "done, and not committed\n");
    root.write("free.txt", "").ok();

    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    finish(&mut root);
    assert_eq!(
        [words::state(&sandbox), sandbox.read(TASKS)],
        ["closed", &TWO_LANES.replace("[ ]", "[x]")]
    );
}

#[test]
fn a_landing_never_overwrites_the_users_uncommitted_work() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "root");
    sandbox.write("a.txt", "the user's\n").write("staged.txt", "").git(&["add", "staged.txt"]);
    until(&mut root, "failed: shepherd lane land left");
    assert_eq!(sandbox.read("a.txt"), "the user's\n");
    sandbox.git(&["restore", "a.txt"]);
    finish(&mut root);
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "A  staged.txt");
}

#[test]
fn a_touch_that_the_root_widens_reaches_the_lane() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.write(&job.in_lane("a.txt"), "half\n").ok();
    coder.write(&job.in_lane("c.txt"), "done\n").failed("c.txt");
    coder.stop();
    let wider =
        ONE_LANE.replace("Touch: a.txt", "Touch: c.txt, a.txt").replace("done a.txt", "done c.txt");
    root.write(TASKS, &wider).ok();
    assert_eq!(next(&mut root).names(), ["critic plan"]);
    until(&mut root, "shepherd task amend --change csv-export --task 1.1");
    until(&mut root, "failed: shepherd verify --change csv-export --task 1.1");
    finish(&mut root);
    assert_eq!(["a.txt", "c.txt"].map(|file| sandbox.read(file)), ["half\n", "done\n"]);
}

#[test]
fn ticks_on_neighbouring_lines_merge() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "root");
    until(&mut root, "shepherd lane commit right");
    root.write(TASKS, &TWO_LANES.replace("## 2. Right", "## 2) Right")).ok();
    finish(&mut root);
    assert_eq!(sandbox.read(TASKS), TWO_LANES.replace("[ ]", "[x]").replace("## 2.", "## 2)"));
}

#[test]
fn lanes_run_no_git_hook_but_those_that_check_a_commit() {
    let sandbox = words::project(TWO_LANES);
    let trace = sandbox.root().join("hook-ran");
    for hook in ["post-commit", "post-checkout", "post-merge", "reference-transaction"] {
        sandbox.script(
            format!(".git/hooks/{hook}"),
            &format!("#!/bin/sh\ntouch {}\n", trace.display()),
        );
    }
    finish(&mut executing(&sandbox, "root"));
    assert!(!trace.exists());
    sandbox.commit("A person's commit does run them");
    assert!(trace.exists());
}

#[test]
fn a_lane_does_not_land_a_plan_that_was_edited_in_it() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "root");
    let copy = format!("{LEFT}/{TASKS}");
    let done = TWO_LANES.replace("[ ] 1.1", "[x] 1.1");
    let edit_and_restore = |root: &mut Agent<'_>, edited: &str, id: &str, restored: &str| {
        let mut worker = root.dispatch("worker", &format!("Lane: left\nScope: {TASKS}"));
        worker.write(&copy, edited).ok();
        worker.stop();
        root.shell("shepherd lane commit left").ok();
        root.shell("shepherd lane land left").code(3).has(&format!("edited by hand at {id}"));
        let job = next(root).assignment("worker left");
        let mut worker = root.send(&job);
        worker.shell(job.command("git show")).ok().has(TWO_LANES);
        worker.write(&copy, restored).ok();
        worker.stop();
    };
    edit_and_restore(&mut root, &done, "1.1", TWO_LANES);
    until(&mut root, "shepherd gate task-complete --change csv-export --task 1.1");
    edit_and_restore(&mut root, &done.replace("grep -q done a.txt", "true"), "1.1", &done);
    edit_and_restore(&mut root, &done.replace("[ ]", "[x]"), "2.1", &done);
    edit_and_restore(&mut root, done.split_once("## 2").unwrap().0, "2.1", &done);
    finish(&mut root);
    assert_eq!(sandbox.read(TASKS), TWO_LANES.replace("[ ]", "[x]"));
}

#[test]
fn a_landing_loses_no_ignored_file_and_overwrites_none() {
    let sandbox = words::project(
        &TWO_LANES.replace("a.txt\n  - Run", "gen/\n  - Run").replace("a.txt", "gen/a.txt"),
    );
    sandbox.write(".gitignore", "gen/\n*.log\n").commit("Ignore").write("gen/both", "the user's");
    let mut root = executing(&sandbox, "root");
    for file in ["gen/both", "notes.log", "gen/node_modules/a.js"] {
        sandbox.write(format!("{LEFT}/{file}"), "the lane's");
    }
    until(&mut root, "shepherd lane check left");
    let kept = format!("{LEFT}.kept-1");
    let told = root.shell("shepherd lane land left");
    assert_eq!(["gen/a.txt", "gen/both"].map(|file| sandbox.read(file)), ["done\n", "the user's"]);
    told.ok().has(&kept);
    sandbox
        .sh(&format!("cd {kept} && grep -rl lane . | sort | xargs"))
        .ok()
        .has("./gen/both ./notes.log\n");
    assert!(!sandbox.exists("gen/node_modules") && !sandbox.exists(LEFT));
    finish(&mut root);
    assert_eq!(words::state(&sandbox), "closed");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_lands() {
    let sandbox = words::project(&ONE_TASK.replace("Touch: a.txt", "Touch: a.txt, caf*"));
    let mut root = executing(&sandbox, "root");
    sandbox.sh(&format!(r#"echo a > "{LEFT}/$(printf 'caf\351')""#)).ok();
    until(&mut root, "shepherd lane commit left");
    assert_eq!(sandbox.git(&["-C", LEFT, "status", "--porcelain"]), "");
    until(&mut root, "shepherd lane land left");
    assert!(sandbox.git(&["ls-files"]).contains(r"caf\351"));
}

#[test]
fn a_run_carries_on_after_its_repository_has_moved() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "root");
    until(&mut root, "shepherd gate task-complete --change csv-export --task 1.1");
    drop(root);
    let moved = sandbox.root().join("moved");
    std::fs::rename(sandbox.repo(), &moved).unwrap();
    // The sandbox starts its commands at the old path.
    sandbox.mkdir(sandbox.repo());
    let there = |line: &str| sandbox.sh(&format!("cd ../moved && {line}"));
    there("shepherd run next").ok().has(OPEN);
    there("shepherd lane commit left").code(1).has(OPEN);
    there(OPEN).ok().has("executing");
    std::fs::remove_dir(sandbox.repo()).unwrap();
    std::fs::rename(&moved, sandbox.repo()).unwrap();
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    assert_eq!(next(&mut root).commands, ["shepherd lane commit left"]);
    finish(&mut root);
    assert_eq!([words::state(&sandbox), sandbox.git(&["show", "main:b.txt"])], ["closed", "done"]);
}

#[test]
fn a_later_lane_builds_on_an_ignored_file_that_has_landed() {
    let plan = TWO_LANES.replace("Touch: b.txt", "Touch: b.txt, a.txt\n  - After: 1.1");
    let sandbox = words::project(&plan);
    sandbox.remove("a.txt").write(".gitignore", "a.txt\n").commit("Ignore");
    let mut root = executing(&sandbox, "root");
    until(&mut root, "shepherd lane open right");
    sandbox.sh(&format!("echo again >> {RIGHT}/a.txt")).ok();
    until(&mut root, "shepherd lane land right");
    assert_eq!(sandbox.read("a.txt"), "done\nagain\n");
    assert_eq!(sandbox.read(format!("{RIGHT}.kept-1/a.txt")), "done\n");
}
