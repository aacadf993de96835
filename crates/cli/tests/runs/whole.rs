//! Whole runs, under the stand-in.

use shepherd_testkit::{Sandbox, which};

use crate::bookmarks::{self, Stops, Team, require_closed, require_no_refusal};
use crate::stand_in::{Agent, init};
use crate::team::{Member, follow, next};
use crate::words::{self, ONE_LANE, TWO_LANES, executing, persevere, until};
use crate::{BINARY, OPEN, TASKS};

fn project() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    bookmarks::project(&sandbox);
    init(&sandbox);
    sandbox
}

#[test]
fn a_wish_becomes_a_closed_run() {
    let (sandbox, mut team) = (project(), Team::default());
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    assert!(follow(&mut root, &mut team).is_continue());
    require_closed(&sandbox);
    require_no_refusal(&sandbox);
    assert_eq!(sandbox.shepherd(&["run", "summary"]).ok().stdout, include_str!("summary.md"));
    root.write("bookmarks/free.py", "").ok();
    sandbox.shepherd(&["gate", "change-close", "--change", "csv-export", "--action", "sync"]).ok();
}

#[test]
fn a_run_killed_after_every_step_carries_on() {
    let (sandbox, mut team) =
        (project(), Team { stops: Stops::Everywhere, by_hand: true, ..Team::default() });
    Agent::main(&sandbox).shell(OPEN).ok();
    let mut states = Vec::new();
    loop {
        let mut root = Agent::main(&sandbox);
        let state = sandbox.shepherd(&["run", "show", "--json"]).json()["state"].take();
        assert_eq!(root.context.contains(OPEN), state != "closed", "{}", root.context);
        states.push(state);
        if follow(&mut root, &mut team).is_continue() {
            break;
        }
    }
    assert!(states.len() > 30, "it was killed only {} times", states.len());
    states.dedup();
    assert_eq!(states, ["planted", "planned", "executing", "closing", "closed"]);
    require_closed(&sandbox);
    require_no_refusal(&sandbox);
}

#[test]
fn a_lane_command_killed_after_each_write_to_git_carries_on() {
    let sandbox = words::project(TWO_LANES);
    let (git, seen) = (which("git").unwrap(), sandbox.root().join("seen"));
    let (git, seen) = (git.display(), seen.display());
    // Shepherd turns git's hooks off for every write. Its caller dies after each new one.
    let shim = format!(
        "#!/bin/sh\n{git} \"$@\"\nstatus=$?\ncase $* in *hooksPath*)\n  \
         mkdir {seen}$(echo \"$PWD $*\" | cksum | tr -d ' ') 2> /dev/null && kill -9 $PPID\n\
         esac\nexit $status\n"
    );
    sandbox.script(sandbox.bin().join("git"), &shim);
    // A challenge runs git in that way too, and it is not a lane's command.
    sandbox.write(".shepherd/shepherd.local.toml", "[verify]\nchallenge = \"off\"\n");
    let mut root = Agent::main(&sandbox);
    root.shell(&format!("{OPEN} --lead root")).ok();
    let killed = persevere(&mut root);
    for step in ["commit --plan", "open left", "commit left", "sync right", "land left"] {
        assert!(killed.contains(&format!("shepherd lane {step}")), "{step} is not in {killed:?}");
    }
    assert_eq!([words::state(&sandbox), sandbox.git(&["status", "--porcelain"])], ["closed", ""]);
    assert_eq!(sandbox.read(TASKS), TWO_LANES.replace("[ ]", "[x]"));
    assert_eq!(["a.txt", "b.txt"].map(|file| sandbox.read(file)), ["done\n"; 2]);
}

#[test]
fn a_run_needs_nothing_of_init_to_be_committed() {
    let sandbox = words::project(TWO_LANES);
    sandbox.git(&["rm", "-rq", "--cached", "."]);
    sandbox.git(&["add", "a.txt", "b.txt"]);
    sandbox.git(&["commit", "-qm", "Keep only the sources"]);
    words::finish(&mut executing(&sandbox, "conductors"));
    assert_eq!([words::state(&sandbox), sandbox.git(&["show", "main:b.txt"])], ["closed", "done"]);
}

#[test]
fn a_task_in_keels_form_gets_its_red_run_and_its_written_evidence() {
    let plan = include_str!("../../../contract/tests/contract/csv-export.md")
        .replace("tests/export.rs", "a.txt")
        .replace("  - Delegation: routine\n", "  - Run: grep -q done a.txt\n");
    let sandbox = words::project(&plan);
    let mut root = executing(&sandbox, "root");
    let job = next(&mut root).assignment("coder 1.1");
    let mut coder = root.send(&job);
    coder.shell(job.command("shepherd verify --red")).ok();
    words::put(&mut coder, &job, "done\n");
    coder.stop();

    let job = next(&mut root).assignment("worker export");
    let (mut worker, copy) = (root.send(&job), job.in_lane(TASKS));
    let filled = sandbox.read(&copy).replace("Findings: pending", "Findings: none");
    worker.write(&copy, &filled.replace(": pending", ": ok")).ok();
    worker.stop();
    until(&mut root, "shepherd run advance");
    assert!(next(&mut root).text.contains("specs"));
    root.write(&TASKS.replace("tasks.md", "specs/export/spec.md"), "## ADDED Requirements\n").ok();
    words::finish(&mut root);
    assert_eq!([words::state(&sandbox), sandbox.git(&["status", "--porcelain"])], ["closed", ""]);
}

#[test]
fn checks_show_their_progress_on_a_terminal_only() {
    let sandbox = words::project(ONE_LANE);
    until(&mut executing(&sandbox, "root"), "shepherd lane commit left");
    let on_a_terminal = "import pty; pty.spawn(['shepherd', 'lane', 'check'])";
    let python = sandbox.command("python3").args(["-c", on_a_terminal]).env("NO_COLOR", "1");
    python.ok().has("running grep -q done b.txt");
    sandbox.shepherd(&["lane", "check"]).ok().has("pass 1.2").lacks("running");
}

#[test]
fn a_run_closes_with_audited_shells_too() {
    let sandbox = project();
    sandbox.write(".shepherd/shepherd.local.toml", "[shell]\nmode = \"audited\"\n");
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    assert!(follow(&mut root, &mut Team::default()).is_continue());
    require_closed(&sandbox);
    require_no_refusal(&sandbox);
}
