//! An upgrade in the middle of a task and a run, under real hosts with the release's own wiring.

use std::path::Path;

use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::host::{self, Agent, Job, Rig};

use crate::state::{LANE, TASKS, unpack};

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");
const OUT_OF_SCOPE: &str = "path-in-declared-scope";

/// Has a coder do the run's one task, with an edit and a command that stray first.
fn land_the_lane(rig: &Rig, root: &mut Agent) {
    let step = root.shell("shepherd run next --json").json()["steps"][0].take();
    let mut coder = root.dispatch(Job::role("coder").briefed(&step).foreground());
    coder.write(&format!("{LANE}/c/file.txt"), "stray\n").failed(OUT_OF_SCOPE);
    coder.shell("echo stray > c/file.txt").failed(OUT_OF_SCOPE);
    coder.write(&format!("{LANE}/d/file.txt"), "begun\n").ok();
    coder.shell("sed -i s/begun/done/ d/file.txt").ok();
    coder.shell("shepherd verify").ok();
    root.join([coder]);
    rig.sh("shepherd review waive 1.1 --reason small").ok();
    root.shell("shepherd gate task-complete --task search#1.1").ok();
    rig.sh("for step in commit check land; do shepherd lane $step index || exit; done").ok();
    assert_eq!(rig.git(&["show", "main:d/file.txt"]), "done");
    assert_eq!(rig.git(&["show", "main:c/file.txt"]), "old");
}

/// What a user does after `init`: starts the host again, and has it take up the task and the run.
fn carry_on_in_new_sessions(rig: &Rig) {
    let mut main = rig.start();
    main.shell("shepherd gate task-complete --task csv#1.1").ok();
    assert!(rig.read(TASKS).starts_with("- [x] 1.1"));
    main.shell("shepherd run open search").ok();
    land_the_lane(rig, &mut main);
    main.finish();
}

fn init_again(rig: &Rig) {
    rig.shepherd(&["init", "--harness", rig.harness()]).ok().lacks("warning: kept");
    rig.driver().after_init(rig);
}

fn the_archive_carries_on(is_init_run: bool) {
    host::run(BINARY, Claude, |rig| {
        rig.sh("rm -rf .git").ok();
        unpack(rig);
        if is_init_run {
            init_again(rig);
        }
        carry_on_in_new_sessions(rig);
    });
}

#[test]
fn the_released_wiring_carries_on() {
    the_archive_carries_on(false);
}

#[test]
fn it_carries_on_after_init_is_run_again() {
    the_archive_carries_on(true);
}

/// Replaces the `shepherd` on `PATH` by one rename, as installers do.
fn install(rig: &Rig, binary: impl AsRef<Path>) {
    let script = r#"cp "$0" ../bin/new && mv -f ../bin/new ../bin/shepherd"#;
    rig.sh(script).arg(binary.as_ref()).ok();
}

/// The release sets up and starts the work, and is replaced while a coder is live.
fn upgrade_the_real_release(rig: &Rig, is_init_run: bool) {
    install(rig, std::env::var_os("SHEPHERD_RELEASED").expect("SHEPHERD_RELEASED names a binary"));
    rig.shepherd(&["diff"]).code(2);
    for folder in ["a", "c", "d"] {
        rig.write(format!("{folder}/file.txt"), "old\n");
    }
    let task =
        |at| format!("- [ ] 1.1 Work\n  - Touch: {at}/**\n  - Run: grep -q done {at}/file.txt\n");
    rig.write(TASKS, task("a"));
    rig.write("openspec/changes/search/tasks.md", format!("## 1. Index\n{}", task("d")));
    let mut root = rig.init().start();
    root.shell("shepherd run open search --lead root").ok();
    for step in [
        "review waive plan --reason small",
        "run advance",
        "lane commit --plan",
        "lane open index",
        "run advance",
    ] {
        rig.sh(&format!("shepherd {step}")).ok();
    }
    let mut main = rig.start();
    let mut coder = main.dispatch(Job::role("coder").task("csv#1.1"));
    coder.write("a/file.txt", "begun\n").ok();

    install(rig, BINARY);
    coder.write("c/file.txt", "stray\n").failed(OUT_OF_SCOPE);
    coder.shell("echo stray > c/file.txt").failed(OUT_OF_SCOPE);
    coder.shell("sed -i s/begun/done/ a/file.txt").ok();
    coder.shell("shepherd verify").ok();
    main.join([coder]);
    if is_init_run {
        main.finish();
        root.finish();
        init_again(rig);
        return carry_on_in_new_sessions(rig);
    }
    main.shell("shepherd gate task-complete --task csv#1.1").ok();
    land_the_lane(rig, &mut root);
    main.finish();
    root.finish();
}

macro_rules! real_upgrades {
    ($($name:ident: $driver:expr, $is_init_run:expr;)+) => {$(
        #[test]
        #[ignore = "needs a build of the last release, in SHEPHERD_RELEASED"]
        fn $name() {
            host::run(BINARY, $driver, |rig| upgrade_the_real_release(rig, $is_init_run));
        }
    )+};
}

real_upgrades! {
    the_real_release_under_claude: Claude, false;
    the_real_release_under_claude_with_init: Claude, true;
    the_real_release_under_codex: Codex::V2, false;
    the_real_release_under_codex_with_init: Codex::V2, true;
}
