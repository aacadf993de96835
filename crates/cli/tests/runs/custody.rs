//! Who may do what in a run.

use crate::stand_in::Agent;
use crate::team::{Member, next};
use crate::words::{self, LEFT, ONE_LANE, RIGHT, TWO_LANES, executing, finish, until};
use crate::{OPEN, TASKS};

#[test]
fn a_conductor_has_its_own_branch_and_nothing_else() {
    let sandbox = words::project(TWO_LANES);
    let remote = sandbox.root().join("remote.git").display().to_string();
    sandbox.git(&["init", "-q", "--bare", &remote]);
    sandbox.git(&["remote", "add", "origin", &remote]);
    let mut root = executing(&sandbox, "conductors");
    let (target, job) =
        (sandbox.git(&["rev-parse", "main"]), next(&mut root).assignment("conductor left"));
    let mut conductor = root.send(&job);
    conductor.shell("git branch --show-current").ok().has("shepherd/csv-export/left");

    let (repo, own) = (sandbox.repo().display().to_string(), "lane-lead-owns-its-own-branch-only");
    for (command, rule) in [
        ("git switch -c other", own),
        ("git checkout shepherd/csv-export/right", own),
        ("git branch -f main HEAD", own),
        (&format!("git -C {repo} commit --allow-empty -m stray"), own),
        (&format!("cd {repo}/{RIGHT} && git commit --allow-empty -m stray"), own),
        ("git push --force origin shepherd/csv-export/left", own),
        ("git push origin +shepherd/csv-export/left", own),
        ("git push origin HEAD:main", own),
        ("git merge main", "TEAMMATE-GIT-WRITE"),
        ("git rebase main", "TEAMMATE-GIT-WRITE"),
        ("git pull", "TEAMMATE-GIT-WRITE"),
        ("shepherd lane commit right", own),
        ("shepherd lane commit --plan", own),
        ("shepherd lane sync left", "command-by-role"),
        ("shepherd lane land left", "command-by-role"),
    ] {
        conductor.shell(command).failed(rule);
    }
    conductor.write(&job.in_lane("a.txt"), "done\n").failed("a.txt");
    conductor.refused("coder", "Task: csv-export#2.1").has("parent-may-hand-out");
    conductor.refused("coder", "Scope: b.txt").has("Task:");
    root.refused("conductor", "Lane: left").has("one-conductor-a-lane");

    until(&mut conductor, "shepherd gate task-complete --change csv-export --task 1.1");
    conductor.shell("git add -A && git commit -q -m 'Finish a'").ok();
    conductor.shell("git push -q origin shepherd/csv-export/left").ok();
    let pushed =
        sandbox.git(&["-C", &remote, "log", "-1", "--format=%s", "shepherd/csv-export/left"]);
    assert_eq!([pushed, sandbox.git(&["rev-parse", "main"])], ["Finish a".to_owned(), target]);

    sandbox.git(&["-C", LEFT, "switch", "-q", "-c", "other"]);
    conductor.shell("git commit --allow-empty -m stray").failed(own);
    conductor.shell("shepherd lane commit left").failed("not on its branch");
    conductor.stop();
    finish(&mut root);
    assert_eq!(words::state(&sandbox), "closed");
}

#[test]
fn the_planter_writes_its_two_files_and_the_root_only_markdown() {
    let sandbox = words::project(ONE_LANE);
    sandbox.remove(TASKS).commit("Have no plan");
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    root.write("README.md", "text\n").failed("README.md");
    root.write(TASKS, ONE_LANE).failed("tasks.md");
    root.shell("git commit --allow-empty -m early").failed("PLANTER-GIT-WRITE");
    root.write(".shepherd/runs/csv-export/mesh.md", "Two files.\n").ok();
    root.write(".shepherd/runs/csv-export/seed.md", "## Goal\nFinish them.\n").ok();
    root.shell("shepherd run advance").code(3).has("`## Acceptance`");

    sandbox.write(TASKS, ONE_LANE);
    root.write("docs/deep/notes.md", "text\n").ok();
    root.write("a.txt", "done\n").failed("a.txt");
    root.shell("echo done > a.txt").failed("a.txt");
    root.refused("coder", "Scope: a.txt").has("Task:");
    root.refused("coder", "Task: csv-export#1.1").has("not executing");
    root.shell("shepherd run abandon").failed("consent");
    assert_eq!(sandbox.read("a.txt"), "a\n");

    // A second window is not in the run.
    Agent::main(&sandbox).write("a.txt", "another session's\n").ok();
}

#[test]
fn a_coder_is_bound_to_its_lane() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.shell("pwd").ok().has(LEFT);
    coder.write("a.txt", "done\n").failed(&job.in_lane("a.txt"));
    coder.write(&format!("{RIGHT}/a.txt"), "done\n").failed("a.txt");
    coder.write(&job.in_lane(TASKS), "").failed("tasks.md");
    for other in ["../../../../a.txt", "../right/a.txt", "b.txt"] {
        assert!(!coder.shell(&format!("echo stray > {other}")).succeeded, "{other}");
    }
    root.write(&job.in_lane("a.txt"), "done\n").failed("a.txt");
    coder.shell("echo done > a.txt && git status --short").ok().has("M a.txt");
    let read = |tree| sandbox.read(format!("{tree}/a.txt"));
    assert_eq!([LEFT, RIGHT, "."].map(read), ["done\n", "a\n", "a\n"]);
    sandbox.shepherd(&["status"]).ok().has("csv-export#1.1").has("a.txt").has("left");
}

#[test]
fn nobody_stashes_while_a_sibling_works() {
    let sandbox = words::project(ONE_LANE);
    let mut root = executing(&sandbox, "conductors");
    let job = next(&mut root).assignment("conductor left");
    let mut conductor = root.send(&job);
    let steps = next(&mut conductor);
    let [mut a, mut b] =
        ["coder 1.1", "coder 1.2"].map(|name| conductor.send(&steps.assignment(name)));
    b.shell("echo half > b.txt").ok();
    a.shell("git stash").failed("CODER-GIT-WRITE");
    for command in ["stash", "reset --hard", "checkout .", "clean -fd"] {
        assert!(!conductor.shell(&format!("git {command}")).succeeded, "{command}");
        root.shell(&format!("git -C {LEFT} {command}")).failed("shared-work-tree");
    }
    root.shell("shepherd lane sync left").failed("at work");
    assert_eq!(sandbox.read(format!("{LEFT}/b.txt")), "half\n");
}

#[test]
fn a_run_does_not_close_with_an_open_task() {
    let sandbox = words::project(TWO_LANES);
    let mut root = executing(&sandbox, "root");
    root.shell("shepherd lane land left").code(3).has("these tasks are open: 1.1");
    until(&mut root, "shepherd lane land left");
    root.shell("shepherd run advance").code(3).has("lane right has not landed");

    let plan = sandbox.read(TASKS);
    root.write(TASKS, &plan.replace("[ ]", "[x]").replace("2.1", "2.9")).ok();
    root.shell("shepherd run advance").code(3).has("ticked-by-hand");
    root.write(TASKS, &plan).ok();
    until(&mut root, "shepherd run advance");
    assert_eq!(words::state(&sandbox), "closing");
    root.shell("shepherd run advance").code(3).has("run-review");

    let late = "\n## 3. Late\n- [ ] 3.1 Finish c\n  - Touch: c.txt\n  - Run: grep -q done c.txt\n";
    root.write(TASKS, &(sandbox.read(TASKS) + late)).ok();
    root.shell("shepherd run advance").code(3).has("lane late has not landed");
    finish(&mut root);
    assert_eq!([words::state(&sandbox), sandbox.git(&["show", "main:c.txt"])], ["closed", "done"]);
}

#[test]
fn a_run_that_a_person_opens_binds_every_session() {
    let sandbox = words::project(ONE_LANE);
    sandbox.sh(OPEN).ok();
    sandbox.shepherd(&["run", "open", "another"]).code(3).has("one-open-run");
    let mut sessions = [Agent::main(&sandbox), Agent::main(&sandbox)];
    sessions[0].shell(OPEN).ok();
    for root in &mut sessions {
        assert!(root.context.contains("shepherd run step"), "{}", root.context);
        root.write("a.txt", "done\n").failed("a.txt");
    }
    sandbox.shepherd(&["run", "abandon"]).ok();
    sessions[1].write("a.txt", "done\n").ok();
}
