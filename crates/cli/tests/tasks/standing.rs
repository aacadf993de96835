//! Whom a started task binds, and to what.

use shepherd_policy::{Actor, DispatchId, RepoPath, Role};
use shepherd_tasks::{Standing, binding, session_context};

use crate::{LIGHT, Repo, TASKS, assert_has, main_agent, session, task};

fn bound(repo: &Repo, id: &str) -> Option<Standing> {
    binding(&repo.project(), &session(id)).unwrap()
}

fn allows(standing: &Standing, path: &str) -> bool {
    standing.scope.contains(&RepoPath::new(path).unwrap())
}

#[test]
fn an_agents_task_binds_its_session_only_and_can_be_taken_over() {
    let repo = Repo::new(LIGHT);
    repo.cmd_as(main_agent("one"), "gate task-start").ok();
    let standing = bound(&repo, "one").unwrap();
    assert_eq!(
        ["src/export/a", TASKS, "README.md"].map(|path| allows(&standing, path)),
        [true, true, false]
    );
    assert_eq!(bound(&repo, "two"), None);
    let told = |id| session_context(&repo.project(), &session(id)).unwrap().unwrap();
    assert_has(told("one"), "grep -q done src/export/csv.txt");
    assert_has(told("two"), "takes it over");
    repo.cmd_as(main_agent("two"), "task abandon").code(3).has("another session");

    repo.write("stray.txt", "before the takeover\n").write("src/export/csv.txt", "done\n");
    repo.cmd_as(main_agent("two"), "gate task-start").ok();
    assert!(bound(&repo, "one").is_none() && bound(&repo, "two").is_some());
    repo.cmd("verify").ok();
    repo.cmd("gate task-complete").code(4).has("stray.txt");
}

#[test]
fn a_task_from_a_terminal_binds_every_session() {
    let repo = Repo::new(LIGHT);
    assert_eq!(session_context(&repo.project(), &session("one")).unwrap(), None);
    repo.cmd("gate task-start").ok();
    repo.cmd_as(main_agent("one"), "gate task-start").ok();
    assert_eq!(bound(&repo, "two").unwrap().tasks, [task("1.1")]);
}

#[test]
fn an_agent_cannot_widen_its_scope_by_editing_touch_or_starting_another_task() {
    let repo = Repo::new(LIGHT);
    repo.cmd_as(main_agent("one"), "gate task-start").ok();
    repo.cmd_as(main_agent("one"), "gate task-start --task 1.2").code(3).has("task-in-progress");
    // Old enough for the hook to trust a `stat` from here on.
    std::thread::sleep(std::time::Duration::from_millis(50));
    assert_eq!(bound(&repo, "one").unwrap().blocked, None);

    repo.edit("src/export/**", "src/extras/**");
    repo.cmd_as(main_agent("one"), "gate task-start").code(3).has("contract-drift");
    let standing = bound(&repo, "one").unwrap();
    assert_eq!(
        ["src/export/a", "src/extras/a", TASKS].map(|path| allows(&standing, path)),
        [false, false, true]
    );
    assert_has(standing.blocked.unwrap(), "touch: was `src/export/**`, now `src/extras/**`");

    repo.write(TASKS, format!("{LIGHT}- [ ] 1.3 An unrelated edit\n"));
    assert_eq!(bound(&repo, "one").unwrap().blocked, None);
    repo.write("keel/config.yaml", "authorize:\n  - push\n");
    assert_has(bound(&repo, "one").unwrap().blocked.unwrap(), "Standing authorization");
}

#[test]
fn a_coder_verifies_only_its_own_task() {
    let repo = Repo::new(LIGHT);
    repo.work();
    repo.cmd("gate task-start --task 1.2").ok();
    let coder = Actor {
        dispatch: Some(DispatchId(1)),
        role: Some(Role::Coder),
        task: Some(task("1.1")),
        ..main_agent("one")
    };
    repo.cmd_as(coder.clone(), "verify").ok();
    repo.cmd_as(coder, "verify --task 1.2").code(3).has("not your task");
    repo.cmd("verify").code(1).has("csv-export#1.1, csv-export#1.2");
}
