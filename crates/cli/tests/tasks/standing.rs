//! Whom a started task binds, and to what.

use shepherd_testkit::stand_in::{self, Agent};

use crate::{LIGHT, Repo, TASKS};

const OUTSIDE: &str = "path-in-declared-scope";
const DRIFT: &str = "contract-drift";

fn guarded() -> Repo {
    let mut repo = Repo::new(LIGHT);
    stand_in::init(&mut repo.0);
    repo
}

#[test]
fn an_agents_task_binds_its_session_only_and_can_be_taken_over() {
    let repo = guarded();
    let [one, two] = ["one", "two"].map(|session| Agent::main(&repo, session));
    one.sh("shepherd gate task-start").ok();
    one.may_write(&format!("src/export/a {TASKS}")).may_not_write("README.md", OUTSIDE);
    two.may_write("README.md");
    one.notify("SessionStart").says("grep -q done src/export/csv.txt");
    two.notify("SessionStart").says("takes it over");
    two.sh("shepherd task abandon").code(3).has("another session").has("task-custody");

    repo.write("stray.txt", "before the takeover\n").write("src/export/csv.txt", "done\n");
    two.sh("shepherd gate task-start").ok();
    one.may_write("README.md");
    two.may_not_write("README.md", OUTSIDE);
    repo.cmd("verify").ok();
    repo.cmd("gate task-complete").code(4).has("stray.txt");
}

#[test]
fn a_task_from_a_terminal_binds_every_session() {
    let repo = guarded();
    let [one, two] = ["one", "two"].map(|session| Agent::main(&repo, session));
    assert!(!one.notify("SessionStart").0.to_string().contains("Touch"));
    repo.cmd("gate task-start").ok();
    one.sh("shepherd gate task-start").ok();
    two.may_write("src/export/a").may_not_write("README.md", OUTSIDE);
}

#[test]
fn an_agent_cannot_widen_its_scope_by_editing_touch_or_starting_another_task() {
    let repo = guarded();
    let main = Agent::main(&repo, "one");
    main.sh("shepherd gate task-start").ok();
    main.sh("shepherd gate task-start --task 1.2").code(3).has("task-in-progress");
    // Old enough for the hook to trust a `stat` from here on.
    std::thread::sleep(std::time::Duration::from_millis(50));
    main.may_write("src/export/a");

    repo.edit("src/export/**", "src/extras/**");
    main.sh("shepherd gate task-start").code(3).has(DRIFT);
    main.may_not_write("src/export/a src/extras/a", DRIFT).may_write(TASKS);
    main.write("src/export/a").says("touch: was `src/export/**`, now `src/extras/**`");

    repo.write(TASKS, format!("{LIGHT}- [ ] 1.3 An unrelated edit\n"));
    main.may_write("src/export/a");
    repo.write("keel/config.yaml", "authorize:\n  - push\n");
    main.write("src/export/a").refused(DRIFT).says("Standing authorization");
}

#[test]
fn a_coder_verifies_only_its_own_task() {
    let repo = guarded();
    let coder = Agent::main(&repo, "one").spawn("shepherd-coder", "Task: csv-export#1.1");
    repo.cmd("gate task-start --task 1.2").ok();
    coder.put("src/export/csv.txt", "done\n").sh("shepherd verify").ok();
    coder.sh("shepherd verify --task 1.2").code(3).has("not your task");
    repo.cmd("verify").code(1).has("csv-export#1.1, csv-export#1.2");
}
