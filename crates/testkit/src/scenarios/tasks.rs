//! A task is held to its `Touch`, and done only when Shepherd has run its checks.

use super::shell::can_stage;
use super::{ORIGINAL, changed, two_folders};
use crate::host::{Job, Rig};

const TASKS: &str = "openspec/changes/greet/tasks.md";
const PLAN: &str = "\
## 1. Greetings

- [ ] 1.1 Greet in English
  - Touch: a/**
  - Run: grep -q hello a/file.txt
- [ ] 1.2 Greet in French
  - Touch: b/**
  - Run: grep -q bonjour b/file.txt
";

fn on(task: &str, command: &str) -> String {
    format!("shepherd {command} --change greet --task {task}")
}

/// One agent, from `task-start` through a compaction and a restart to `task-complete`.
pub fn the_main_agent_takes_a_task_to_a_ticked_box(rig: &mut Rig) {
    if !can_stage() {
        return;
    }
    rig.write(TASKS, PLAN);
    let mut main = two_folders(rig).start();
    main.shell(&on("1.1", "gate task-start")).ok();
    main.write("b/file.txt", "stray\n").failed("b/file.txt");
    main.shell("sed -i s/original/stray/ b/file.txt").failed("b/file.txt");
    main.shell(&on("1.1", "verify")).code(3);
    main.shell(&on("1.1", "gate task-complete")).code(3).has("shepherd verify");

    main.compact();
    assert!(!main.request().has("s/original/stray/"), "the conversation was not compacted");
    main.sees("Greet in English").sees("a/**").sees("grep -q hello a/file.txt");
    main.shell("sed -i s/original/hello/ a/file.txt").ok();
    main.shell(&on("1.1", "verify")).ok();
    main.write("a/later.txt", "after the check\n").ok();
    main.shell(&on("1.1", "gate task-complete")).code(3).has("shepherd verify");
    assert!(!main.shell(&on("1.1", "task abandon")).succeeded, "it cleared its own guard");
    main.finish();
    assert_eq!([rig.read(TASKS), rig.read("b/file.txt")], [PLAN, ORIGINAL]);

    let mut main = rig.resume();
    main.write("b/file.txt", "stray\n").failed("b/file.txt");
    rig.write("README.md", "A person edits this meanwhile.\n");
    main.shell(&on("1.1", "verify")).ok();
    main.shell(&on("1.1", "gate task-complete")).ok();
    main.write("b/free.txt", "free again\n").ok();
    main.finish();
    assert_eq!(rig.read(TASKS), PLAN.replace("[ ] 1.1", "[x] 1.1"));
}

/// A `Task:` line starts the task, scopes the coder and gives it that task's brief alone.
pub fn two_tasks_go_to_two_coders(rig: &mut Rig) {
    rig.write(TASKS, PLAN);
    let mut main = two_folders(rig).start();
    let jobs = ["greet#1.1", "greet#1.2"].map(|task| Job::role("coder").task(task));
    let [mut english, mut french] = main.dispatch_all(jobs);
    english.sees("Greet in English").sees("grep -q hello a/file.txt");
    french.sees("Greet in French").sees("grep -q bonjour b/file.txt");
    assert!(!english.request().has("bonjour") && !french.request().has("grep -q hello"));

    english.write("b/file.txt", "hello\n").failed("b/file.txt");
    english.write("a/file.txt", "hello\n").ok();
    french.shell("echo bonjour > b/file.txt").ok();
    english.shell(&on("1.1", "verify")).ok();
    assert!(!english.shell(&on("1.1", "task amend")).succeeded, "it amended its own contract");
    main.join([english, french]);

    main.shell(&on("1.1", "gate task-complete")).ok();
    main.shell(&on("1.2", "gate task-complete")).code(3).has("shepherd verify");
    main.shell(&on("1.2", "verify")).ok();
    main.shell(&on("1.2", "gate task-complete")).ok();
    main.finish();
    assert_eq!(rig.read(TASKS), PLAN.replace("[ ]", "[x]"));
    assert_eq!(changed(rig), ["a/file.txt", "b/file.txt", TASKS]);
}
