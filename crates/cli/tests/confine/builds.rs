//! What staging does so that builds, logs and git go on as they would on the real tree.

use std::fs;
use std::thread::{JoinHandle, spawn};
use std::time::{Duration, SystemTime};

use shepherd_engine::confine::{Terms, run_check};
use shepherd_policy::{Actor, Rule, Scope};
use shepherd_testkit::{Cmd, cannot_run, fired};

use crate::machine::{Layout, Machine, Who, every_way, quote, until};

/// Starts a command that has to succeed and say nothing.
fn start(command: Cmd) -> JoinHandle<()> {
    spawn(|| _ = command.ok().silent())
}

fn modified(m: &Machine, path: &str) -> SystemTime {
    fs::metadata(m.path(path)).unwrap().modified().unwrap()
}

#[test]
fn an_edit_lands_newer_than_a_build_that_ran_meanwhile_and_in_its_order() {
    let m = Machine::plain();
    let script = format!("echo x > mine/b; sleep 0.02; echo x > mine/a; {}", m.pause("edited"));
    let command = start(m.exec("mine", &script));
    m.await_pause("edited");
    m.write("target/out", "built");
    m.release();
    command.join().unwrap();
    assert!(modified(&m, "target/out") < modified(&m, "mine/b"));
    assert!(modified(&m, "mine/b") < modified(&m, "mine/a"));
}

#[test]
fn a_held_change_makes_the_real_file_newer_than_the_build_and_races_with_nobody() {
    let m = Machine::plain();
    m.write("target/out", "");
    let owner = start(m.exec("theirs", &format!("echo owner > theirs/a; {}", m.pause("edited"))));
    m.await_pause("edited");
    let stray = "echo x | tee top theirs/a; cat top > target/out";
    m.exec("", "echo first > top").code(77);
    let first = m.last_id();
    m.exec("", stray).code(77);
    assert!(modified(&m, "top") > modified(&m, "target/out"));
    assert_eq!(m.read("top"), "old\n");
    m.release();
    owner.join().unwrap();
    assert_eq!(m.read("theirs/a"), "owner\n");
    m.held(&["apply", &first]).ok();
    assert!(m.read("top") == "first\n" && modified(&m, "top") > modified(&m, "target/out"));
}

#[test]
fn commands_that_add_to_one_ignored_log_at_once_lose_no_line() {
    for first in ["", "same\n"] {
        let m = Machine::plain();
        if !first.is_empty() {
            m.write("run.log", first);
        }
        let add = |(at, lines)| {
            m.exec("", &format!("printf '{lines}' >> run.log; {}", m.pause(&format!("p{at}"))))
        };
        let commands: Vec<_> = ["same\\n", "same\\n", "same\\nown\\n", "own\\n"]
            .into_iter()
            .enumerate()
            .map(add)
            .collect();
        let running: Vec<_> = commands.into_iter().map(start).collect();
        (0..4).for_each(|at| m.await_pause(&format!("p{at}")));
        m.release();
        running.into_iter().for_each(|command| command.join().unwrap());
        let log = m.read("run.log");
        let counts = ["same\n", "own\n"].map(|line| log.matches(line).count());
        assert_eq!(counts, [3 + first.lines().count(), 2], "{log}");
    }
}

#[test]
fn kept_copies_stay_within_the_cap() {
    let m = Machine::plain();
    m.write(".shepherd/shepherd.toml", "[log]\nkeep_mb = 1\n")
        .write("dist/db", "x".repeat(400_000));
    for _ in 0..4 {
        m.exec("", "echo row >> dist/db").ok().stderr_has("dist/db");
    }
    assert_eq!(m.sets().len(), 2);
}

#[test]
fn ignored_prompts_and_plans_are_judged_like_tracked_files() {
    let m = Machine::plain();
    let files = [".claude/agents/coder.md", "openspec/changes/a/tasks.md"];
    m.write(".git/info/exclude", ".claude/\nopenspec/\n")
        .write(files[0], "old")
        .write(files[1], "old");
    m.exec("mine", &format!("sed -i s/old/new/ {}", files.join(" "))).code(77);
    assert_eq!(files.map(|file| m.read(file)), ["old", "old"]);
}

#[test]
fn git_may_add_objects_and_use_lfs_scratch_but_removes_nothing() {
    every_way(|m| {
        m.git(&["switch", "-qc", "side"]);
        m.write("mine/a", "side\n").commit("Side");
        m.git(&["switch", "-q", "-"]);
        m.write("top", "main\n").commit("Main");
        m.write(".git/lfs/objects/aa/old", "only copy");
        let merge = "git cat-file -p $(git merge-tree --write-tree HEAD side):mine/a";
        m.exec("", merge).ok().stdout_has("side");
        let lfs = "cd .git/lfs; mkdir tmp objects/bb; echo x | tee tmp/left > tmp/new; mv tmp/new objects/bb
            echo x > objects/aa/old; echo x > ../objects/info/alternates; rm -r ../objects/??";
        m.exec("", lfs).ok();
        assert_eq!(m.read(".git/lfs/objects/aa/old"), "only copy");
        assert!(!m.exists(".git/lfs/tmp") && !m.exists(".git/objects/info/alternates"));
        assert_eq!(m.exists(".git/lfs/objects/bb/new"), !m.mounts.contains("-o ro"));
        m.git(&["fsck"]);
    });
}

#[test]
fn a_file_system_with_no_user_attributes_cannot_be_staged() {
    let m = Machine::new(Who::Root, Layout::Plain);
    let dir = m.tmp().join("ram");
    fs::create_dir(&dir).unwrap();
    let script = format!(
        "mount -t ramfs none {0} || exit 99; cd {0}; git init -q; shepherd exec --mode staged -- true",
        quote(&dir)
    );
    let run = m.bash(&script).run();
    if run.code == Some(99) {
        return cannot_run("ramfs cannot be mounted");
    }
    assert_eq!(run.stderr_has("no user attributes").code, Some(3));
}

#[test]
fn a_check_is_refused_beside_a_process_that_a_staged_command_left() {
    let m = Machine::new(Who::Root, Layout::Plain).with_files();
    let project = shepherd_project::Project::around(&m.path("mine")).unwrap();
    let check = || {
        let terms = Terms::check(Actor::default(), Scope::default(), "true");
        run_check(&project, &terms, Duration::from_secs(60), 100)
    };
    m.exec("", &format!("({}) > /dev/null 2>&1 &", m.pause("left"))).ok();
    let refused = check();
    m.release();
    let refusal = refused.unwrap_err().refusal().unwrap();
    assert_eq!(fired::saw([refusal.ids()]), [Rule::StagedProcessRunning.id()]);
    assert!(refusal.to_string().contains("bash (process "), "{refusal}");
    until(|| m.stages() == 0);
    assert!(check().unwrap().exit.status.success());
}
