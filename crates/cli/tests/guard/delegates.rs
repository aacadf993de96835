//! `Task:` dispatches, and the tasks that they start.

use serde_json::json;
use shepherd_project::ledger::Ledger;

use crate::host::{Repo, TASKS};

const CODER: &str = "shepherd-coder";
const TASK: &str = "Task: csv#1.1";
const OVERFLOW: &str = "path-in-declared-scope";

fn retouch(repo: &Repo, touch: &str) {
    repo.write(TASKS, format!("- [ ] 1.1 Export\n  - Touch: {touch}\n  - Run: true\n"));
}

#[test]
fn a_delegate_follows_its_task_through_drift_amendment_and_completion() {
    let repo = Repo::new();
    let main = repo.main();
    let coder = main.spawn(CODER, TASK);
    coder.may_write("a/new.txt").may_not_write(&format!("b/two.txt {TASKS}"), OVERFLOW);

    retouch(&repo, "a/**, b/**");
    coder.may_not_write("a/new.txt b/two.txt", "contract-drift");
    coder.bash("touch a/new.txt").refused("contract-drift");
    coder.sh("cat a/one.txt").ok().has("one");
    main.sh("shepherd task amend --change csv --task 1.1").ok();
    coder.may_write("a/new.txt b/two.txt");

    coder.sh("shepherd verify").ok();
    main.sh("shepherd gate task-complete --change csv --task 1.1").ok();
    coder.may_not_write("a/new.txt", "task-completed");
}

#[test]
fn a_scope_line_narrows_a_task_and_no_amendment_widens_it() {
    let repo = Repo::new();
    let main = repo.main();
    main.dispatch(CODER, &format!("{TASK}\nScope: b/**")).refused("child-within-parent");
    // The Touch does not spell this protected file out, so no part of it does.
    main.dispatch(CODER, &format!("{TASK}\nScope: a/.env")).refused("child-within-parent");
    let [one, other] =
        ["one", "other"].map(|name| main.spawn(CODER, &format!("{TASK}\nScope: a/{name}.txt")));
    one.may_write("a/one.txt").may_not_write("a/other.txt", OVERFLOW);

    retouch(&repo, "a/one.txt, b/**");
    repo.cmd("task amend --change csv --task 1.1").ok();
    one.may_write("a/one.txt").may_not_write("b/two.txt", OVERFLOW);
    other.may_not_write("a/other.txt", "job-released");
}

#[test]
fn a_started_task_keeps_its_touch_while_nobody_is_at_work_on_it() {
    let repo = Repo::new();
    let (main, stranger) = (repo.main(), repo.session("two"));
    main.spawn(CODER, TASK).notify("SubagentStop");
    main.may_write("a/one.txt");
    main.dispatch(CODER, "Scope: a/one.txt").refused("scope-overlap");
    main.dispatch("shepherd-engineer", &format!("{TASK}\nScope: a/**")).refused("scope-overlap");
    stranger.may_write("b/two.txt").may_not_write("a/one.txt", "scope-overlap");

    stranger.sh(stranger.write("a/one.txt").advice()).ok();
    stranger.may_write("a/one.txt");
}

#[test]
fn a_refused_dispatch_starts_no_task_and_leaves_no_claim() {
    let repo = Repo::new();
    let main = repo.main();
    repo.write(TASKS, "- [ ] 1.1 Export\n  - Touch: a/**\n  - Run: true\n  - Role: coder\n");
    main.dispatch("shepherd-worker", TASK).refused("task-role");
    main.dispatch(CODER, "Task: csv#9.9").refused("unknown-task");
    let isolated = json!({"subagent_type": CODER, "prompt": TASK, "isolation": "worktree"});
    main.call("Agent", isolated).refused("job-has-a-tree");
    let holder = main.coder("a/one.txt");
    main.dispatch(CODER, TASK).refused("overlap");
    holder.notify("SubagentStop");

    let status = repo.cmd("status --json").json();
    assert_eq!([&status["tasks"], &status["agents"]], [&json!([]); 2]);
}

#[test]
fn an_agent_on_a_task_hands_out_no_other() {
    let repo = Repo::new();
    repo.write(TASKS, repo.read(TASKS) + "- [ ] 1.2 Import\n  - Touch: b/**\n  - Run: true\n");
    let main = repo.main();
    main.sh("shepherd gate task-start --change csv --task 1.1").ok();
    main.dispatch(CODER, "Task: csv#1.2").refused("child-within-parent");
    main.sh("shepherd gate task-start --change csv --task 1.2").code(3).has("you are on task");
    main.spawn(CODER, TASK).may_write("a/one.txt").may_not_write("b/two.txt", OVERFLOW);
    main.may_not_write("b/two.txt", OVERFLOW);
}

#[test]
fn only_a_writer_is_bound_by_a_task_line_and_only_by_one_that_names_a_task() {
    let repo = Repo::new();
    let main = repo.main();
    for reader in ["shepherd-critic", "shepherd-auditor", "Explore"] {
        main.dispatch(reader, TASK).passes();
    }
    for prose in ["Task: fix issue #123", "Task: Fix #123", "Task: rename the module"] {
        main.spawn("general-purpose", prose).may_write("README.md").notify("SubagentStop");
    }
    assert_eq!(repo.cmd("status --json").json()["tasks"], json!([]));
    let helper = main.spawn("general-purpose", TASK);
    helper.may_write("a/one.txt").may_not_write("README.md", OVERFLOW);
}

#[test]
fn a_cached_verdict_outlives_no_change_to_the_task() {
    type Change = fn(&Repo);
    let changes: [(Change, &str); 4] = [
        (|repo| retouch(repo, "b/**"), "contract-drift"),
        (|repo| _ = repo.write(TASKS, repo.read(TASKS).replace("[ ]", "[x]")), "task-ticked"),
        (|repo| _ = repo.cmd("task abandon --change csv --task 1.1").ok(), "task-abandoned"),
        (|repo| _ = repo.cmd("release 1").ok(), "job-released"),
    ];
    for (change, rule) in changes {
        let repo = Repo::new();
        let coder = repo.main().spawn(CODER, TASK);
        let ledger = Ledger::open(&repo.path(".shepherd/state")).unwrap();
        // A file that has only just been written is not cached.
        let key = format!("task/vouched/csv#1.1/{}", repo.path("a").parent().unwrap().display());
        let is_cached = (0..2000).any(|_| {
            coder.may_write("a/new.txt");
            ledger.kv::<serde_json::Value>(&key).unwrap().is_some()
        });
        assert!(is_cached);
        coder.may_write("a/new.txt").may_not_write("b/two.txt", OVERFLOW);
        change(&repo);
        coder.may_not_write("a/new.txt", rule);
    }
}

#[test]
fn an_amended_justification_reaches_and_leaves_a_live_delegate() {
    let repo = Repo::new();
    repo.write("Cargo.toml", "").write("b/old.rs", "pub fn slugify(s: &str) {}\n").commit("Code");
    let coder = repo.main().spawn(CODER, TASK);
    let write = || {
        let content = "pub fn slugify(n: u8) -> u8 { n }\n";
        coder.call("Write", json!({"file_path": repo.path("a/new.rs"), "content": content}))
    };
    let amend = |touch| {
        retouch(&repo, touch);
        repo.cmd("task amend --change csv --task 1.1").ok();
    };
    write().refused("DEDUP-HIT");
    amend("a/**\n  - Justify-New: it takes a number");
    write().passes();
    amend("a/**");
    write().refused("DEDUP-HIT");

    coder.notify("SubagentStop");
    let own = repo.main().spawn(CODER, &format!("{TASK}\nJustify-New: it takes a flag"));
    amend("a/**, c/**");
    let content = "pub fn slugify(on: bool) {}\n";
    own.call("Write", json!({"file_path": repo.path("a/own.rs"), "content": content})).passes();
}
