//! A repository that the release left in the middle of its work, from which the tests carry on.

use std::sync::Once;

use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::{self, Agent};

use crate::json::Scene;
use crate::relocate::{Setting, relocate, restamp};
use crate::{binary, frozen_binary, released};

const ARCHIVE: &str = "state.tar.gz";
pub(crate) const TASKS: &str = "openspec/changes/csv/tasks.md";
pub(crate) const LANE: &str = ".shepherd/lanes/search/index";
const CODER: &str = "shepherd-coder";

/// Has the release write the state, and packs the repository with it.
fn freeze() {
    let mut sandbox = Sandbox::new(binary());
    for folder in ["a", "b", "c", "d", "e"] {
        sandbox.write(format!("{folder}/file.txt"), "old\n");
    }
    let task =
        |folder| format!("  - Touch: {folder}/**\n  - Run: grep -q done {folder}/file.txt\n");
    sandbox.write(TASKS, format!("- [ ] 1.1 Export\n{}", task("a")));
    let plan = format!("## 1. Index\n- [ ] 1.1 Build the index\n{}", task("d"));
    sandbox.write("openspec/changes/search/tasks.md", plan);
    stand_in::init(&mut sandbox);

    // The session `runner` has an open run, with one lane open.
    let root = Agent::main(&sandbox, "runner");
    root.sh("shepherd run open search --lead root").ok();
    sandbox.sh("shepherd review waive plan --reason small").ok();
    for step in ["run advance", "lane commit --plan", "lane open index", "run advance"] {
        root.sh(&format!("shepherd {step}")).ok();
    }

    // In the session `team`, the task csv#1.1 is started and verified, and its coder has stopped.
    let main = Agent::main(&sandbox, "team");
    let early = main.coder("e/**");
    let exporter = main.spawn(CODER, "Task: csv#1.1");
    exporter.put("a/file.txt", "done\n").sh("shepherd verify").ok();
    exporter.notify("SubagentStop");

    // Two coders are live. The ledger's table has the one on `e`, and only `ledger.recent` has the
    // one on `b`, whose writes to `c` are held.
    let late = main.coder("b/**");
    late.may_not_write("c/file.txt", "path-in-declared-scope");
    late.sh("echo held | tee c/file.txt c/new.txt").code(77);
    early.may_write("e/file.txt");

    sandbox.sh("rm -rf .shepherd/state/stages/*.retired").ok();
    // One pack is smaller than many loose objects.
    sandbox.git(&["gc", "-q"]);
    relocate(&sandbox.repo(), &Setting::here(sandbox.root()), &Setting::frozen());
    let pack = ["--owner=0", "--group=0", "--numeric-owner", "--sort=name", "--mtime=@0", "-czf"];
    sandbox.command("tar").args(pack).arg(released(ARCHIVE)).arg(".").ok();
}

/// The repository as the release left it.
fn thaw() -> Sandbox {
    let mut sandbox = Sandbox::without_git(binary());
    unpack(&sandbox);
    for (name, value) in stand_in::variables(&sandbox) {
        sandbox.set_env(&name, value);
    }
    sandbox
}

/// Puts that repository, with its wiring for Claude Code, in a sandbox that has none.
pub(crate) fn unpack(sandbox: &Sandbox) {
    static FREEZE: Once = Once::new();
    FREEZE.call_once(|| {
        if frozen_binary().is_some() && !released(ARCHIVE).exists() {
            freeze();
        }
    });
    sandbox.command("tar").args(["--no-same-owner", "-xmpzf"]).arg(released(ARCHIVE)).ok();
    let here = Setting::here(sandbox.root());
    relocate(&sandbox.repo(), &Setting::frozen(), &here);
    restamp(&sandbox.repo());
}

/// The live coder whose scope is `glob`.
#[track_caller]
fn coder<'a>(sandbox: &'a Sandbox, glob: &str) -> Agent<'a> {
    let status = sandbox.shepherd(&["status", "--json"]).json();
    let mut agents = status["agents"].as_array().unwrap().iter();
    let found = agents.find(|agent| agent.to_string().contains(glob)).expect(glob);
    Agent::main(sandbox, "team").resumed(found["agent"].as_str().unwrap(), CODER)
}

fn held_set(sandbox: &Sandbox) -> String {
    sandbox.shepherd(&["held", "list", "--json"]).json()[0]["id"].as_str().unwrap().into()
}

#[test]
fn the_frozen_state_has_each_kind_of_file() {
    let sandbox = thaw();
    let state = |name: &str| sandbox.read(format!(".shepherd/state/{name}"));
    assert!(state("ledger.recent").contains("b/**") && !state("ledger.recent").contains("e/**"));
    assert!(state("ledger.spool").contains("c/new.txt"));
    let db = rusqlite::Connection::open(sandbox.path(".shepherd/state/ledger.db")).unwrap();
    let number = |query| db.query_row(query, [], |row| row.get::<_, i64>(0)).unwrap();
    assert_eq!(number("PRAGMA user_version"), 2);
    assert_eq!(number("SELECT count(*) FROM dispatches WHERE body LIKE '%b/**%'"), 0);
}

#[test]
fn it_reads_as_the_release_read_it() {
    let sandbox = thaw();
    let scene = Scene::new(&sandbox);
    let held = held_set(&sandbox);
    for line in ["status --all", "log", "held list", "guard status", "run show", "run next"] {
        scene.run(line);
    }
    scene.run(&format!("held show {held}"));
    scene.check("state");
}

fn claims_still_refuse(sandbox: &Sandbox) {
    let other = Agent::main(sandbox, "other");
    other.may_not_write("b/file.txt e/file.txt", "claim-overlap").may_write("c/file.txt");
    other.dispatch(CODER, "Scope: b/deep/**").refused("claim-overlap");
    let late = coder(sandbox, "b/**");
    late.may_not_write("c/file.txt", "path-in-declared-scope").sh("echo new > b/file.txt").ok();
    assert_eq!(sandbox.read("b/file.txt"), "new\n");
    late.notify("SubagentStop");
    other.may_write("b/file.txt").may_not_write("e/file.txt", "claim-overlap");
}

fn the_held_set_lands(sandbox: &Sandbox) {
    assert_eq!(sandbox.read("c/file.txt"), "old\n");
    sandbox.shepherd(&["held", "apply", &held_set(sandbox)]).ok();
    assert_eq!(["c/file.txt", "c/new.txt"].map(|file| sandbox.read(file)), ["held\n"; 2]);
}

fn the_task_completes_on_its_evidence(sandbox: &Sandbox) {
    let complete = || sandbox.shepherd(&["gate", "task-complete", "--task", "csv#1.1"]);
    sandbox.write("a/file.txt", "done, and changed since\n");
    complete().code(3).has("stale-evidence");
    sandbox.write("a/file.txt", "done\n");
    complete().ok();
    assert!(sandbox.read(TASKS).starts_with("- [x] 1.1"));
}

fn the_lane_lands(sandbox: &Sandbox) {
    let root = Agent::main(sandbox, "runner");
    let step = root.sh("shepherd run next --json").json()["steps"][0].take();
    let coder = root.spawn(CODER, step["brief"].as_str().unwrap());
    coder.put(format!("{LANE}/d/file.txt"), "done\n").sh("shepherd verify").ok();
    coder.notify("SubagentStop");
    sandbox.sh("shepherd review waive 1.1 --reason small").ok();
    root.sh("shepherd gate task-complete --task search#1.1").ok();
    for step in ["commit", "check", "land"] {
        root.sh(&format!("shepherd lane {step} index")).ok();
    }
    assert_eq!(sandbox.git(&["show", "main:d/file.txt"]), "done");
}

#[test]
fn its_claims_still_refuse() {
    claims_still_refuse(&thaw());
}

#[test]
fn its_held_set_lands() {
    the_held_set_lands(&thaw());
}

#[test]
fn its_task_completes_on_the_stored_evidence() {
    the_task_completes_on_its_evidence(&thaw());
}

#[test]
fn its_run_carries_on() {
    the_lane_lands(&thaw());
}

/// The ids of `doctor`'s checks of Claude Code that are not in order, each with its status.
fn complaints(sandbox: &Sandbox) -> Vec<String> {
    let diagnosis = sandbox.shepherd(&["doctor", "--json"]).run().json();
    let checks = diagnosis["checks"].as_array().unwrap().iter();
    let checks = checks.filter(|it| it["harness"] == "claude" && it["status"] != "ok");
    checks.map(|it| format!("{} {}", it["status"], it["id"]).replace('"', "")).collect()
}

#[test]
fn init_brings_its_wiring_up_to_date_and_the_work_carries_on() {
    let sandbox = thaw();
    assert_eq!(complaints(&sandbox), ["warn hooks", "warn agents"]);
    sandbox.shepherd(&["init"]).ok().lacks("warning");
    assert_eq!(complaints(&sandbox), [""; 0]);

    let fresh = Sandbox::new(binary());
    fresh.shepherd(&["init", "--harness", "claude"]).ok();
    let prompts = |it: &Sandbox| it.sh("find .claude/*/ -type f | sort | xargs cksum").ok().stdout;
    assert_eq!(prompts(&sandbox), prompts(&fresh));

    claims_still_refuse(&sandbox);
    sandbox.write("b/file.txt", "old\n");
    the_task_completes_on_its_evidence(&sandbox);
    the_lane_lands(&sandbox);
    the_held_set_lands(&sandbox);
}

#[test]
fn uninstall_removes_its_wiring_whether_or_not_init_has_run_again() {
    for commands in [&["uninstall"][..], &["init", "uninstall"]] {
        let sandbox = thaw();
        commands.iter().for_each(|command| drop(sandbox.shepherd(&[command]).ok()));
        assert!(!sandbox.exists(".claude"), "{commands:?}");
    }
}

/// The released state after a move or a copy, made before or after its ledger was upgraded. The
/// sandbox's repository is the new place, and `../original` the old one.
fn carried(program: &str, is_upgraded: bool) -> Sandbox {
    let sandbox = thaw();
    let original = sandbox.root().join("original");
    std::fs::rename(sandbox.repo(), &original).unwrap();
    relocate(&original, &Setting::paths(&sandbox.repo()), &Setting::paths(&original));
    restamp(&original);
    if is_upgraded {
        sandbox.shepherd(&["status"]).cwd(&original).ok();
    }
    sandbox.sh(&format!("{program} original repo")).cwd(sandbox.root()).ok();
    // The hosts' settings name the repository, and are the user's to update.
    sandbox.sh("sed -i 's|/original|/repo|g' .claude/settings*.json").ok();
    sandbox
}

fn the_work_carries_on(sandbox: &Sandbox) {
    claims_still_refuse(sandbox);
    sandbox.write("b/file.txt", "old\n");
    the_task_completes_on_its_evidence(sandbox);
    the_held_set_lands(sandbox);
    sandbox.commit("Export");
    let root = Agent::main(sandbox, "runner");
    root.sh("shepherd run next").ok().has("shepherd run open search");
    root.sh("shepherd run open search").ok();
    root.sh("shepherd lane sync index").ok();
    the_lane_lands(sandbox);
}

#[test]
fn it_carries_on_after_a_move() {
    for is_upgraded in [false, true] {
        the_work_carries_on(&carried("mv", is_upgraded));
    }
}

#[test]
fn a_copy_carries_on_and_leaves_the_original_alone() {
    for is_upgraded in [false, true] {
        let sandbox = carried("cp -a", is_upgraded);
        let original = || sandbox.sh("find ../original -type f | sort | xargs cksum").ok().stdout;
        let before = original();
        the_work_carries_on(&sandbox);
        assert_eq!(original(), before);
    }
}

#[test]
fn a_held_set_that_is_applied_in_a_copy_lands_there() {
    let sandbox = carried("cp -a", false);
    the_held_set_lands(&sandbox);
    assert_eq!(sandbox.read("../original/c/file.txt"), "old\n");
}

#[test]
fn a_damaged_recent_file_refuses_until_doctor_repairs_it() {
    let sandbox = thaw();
    let recent = ".shepherd/state/ledger.recent";
    sandbox.write(recent, format!("\ngarbage{}", sandbox.read(recent)));
    Agent::main(&sandbox, "other").write("c/file.txt").refused("shepherd-fault").says(recent);
    sandbox.shepherd(&["doctor"]).code(3).has("ledger.recent is damaged").has("--repair");
    sandbox.shepherd(&["doctor", "--repair"]).run().has("repaired");
    claims_still_refuse(&sandbox);
}

#[test]
#[cfg(target_os = "linux")]
fn it_is_read_whole_where_the_state_folder_is_read_only() {
    let sandbox = thaw();
    let script = "mount --bind -o ro .shepherd/state .shepherd/state && shepherd status";
    sandbox.command("unshare").args(["-rm", "sh", "-c", script]).ok().has("b/**").has("e/**");
    assert!(sandbox.exists(".shepherd/state/ledger.recent"));
}
