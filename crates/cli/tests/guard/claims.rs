//! When a scope keeps others out, and when it stops doing so.

use serde_json::json;

use crate::host::{Reply, Repo};

const CODER: &str = "shepherd-coder";
const TAKEN: &str = "claim-overlap";

#[test]
fn children_that_start_in_any_order_get_their_own_scopes() {
    let repo = Repo::new();
    let main = repo.main();
    let calls = ["a", "b", "c"]
        .map(|folder| (folder, main.dispatching(CODER, &format!("Scope: {folder}"))));
    calls.iter().for_each(|(_, call)| _ = main.send(call).passes());
    for (folder, call) in calls.iter().rev() {
        let coder = main.child_of(call);
        coder.may_write(&format!("{folder}/x"));
        coder.write("d/x").says(&format!("yours is: {folder})"));
    }
}

#[test]
fn a_stopped_child_frees_its_claim_and_a_resumed_one_takes_it_again_if_it_can() {
    let repo = Repo::new();
    let main = repo.main();
    let first = main.coder("a/**");
    main.dispatch(CODER, "Scope: b, **/*.txt").refused(TAKEN).says("`a/**`");
    first.notify("SubagentStop");
    let second = main.coder("a/one.txt");
    first.notify("SubagentStart").says("will refuse your writes");
    first.may_not_write("a/x", TAKEN);
    second.notify("SubagentStop");
    first.may_write("a/x");
    main.dispatch(CODER, "Scope: a").refused(TAKEN);
}

#[test]
fn a_resumed_child_keeps_out_of_a_task_that_was_started_meanwhile() {
    let repo = Repo::new();
    let (coder, other) = (repo.main().coder("a"), repo.session("two"));
    coder.notify("SubagentStop");
    other.spawn(CODER, "Task: csv#1.1").notify("SubagentStop");
    coder.may_not_write("a/x", "scope-overlap");
    other.spawn(CODER, "Task: csv#1.1").notify("SubagentStop");
    repo.cmd("task abandon --change csv --task 1.1").ok();
    coder.may_write("a/x");
}

#[test]
fn the_heir_of_a_stopped_agent_has_its_scope_only_while_that_is_free() {
    let repo = Repo::new();
    let lead = repo.main().spawn("general-purpose", "Scope: a");
    let heir = lead.spawn("general-purpose", "Help.");
    lead.notify("SubagentStop");
    heir.may_write("a/x");
    let rival = repo.main().coder("a");
    heir.may_not_write("a/x", TAKEN).bash("touch a/x").refused(TAKEN);
    heir.bash("cat a/one.txt").passes();
    rival.notify("SubagentStop");
    heir.may_write("a/x");
}

#[test]
fn only_a_scope_for_writing_is_a_claim() {
    let repo = Repo::new();
    let main = repo.main();
    main.spawn("general-purpose", "Help.");
    main.spawn("Explore", "Scope: a/**");
    main.spawn("shepherd-critic", "Scope: a/**");
    main.spawn("shepherd-worker", "Scope: a/**");
    main.coder("a/**/*.rs");
}

#[test]
fn a_claim_ends_when_its_child_never_starts_or_is_ended_by_others() {
    let repo = Repo::new();
    let main = repo.main();
    let call = main.dispatching(CODER, "Scope: a");
    main.send(&call).passes();
    main.send(&call).passes();
    main.dispatch(CODER, "Scope: a").refused(TAKEN);
    main.notify("PostToolBatch");

    let call = main.dispatching(CODER, "Scope: a");
    main.send(&call).passes();
    main.send(&shepherd_stand_in::failed(&call));

    let coder = main.coder("a");
    main.notify("Stop");
    main.dispatch(CODER, "Scope: a").refused(TAKEN);
    main.call("TaskStop", json!({"task_id": coder.id()}));
    let failing = main.coder("a");
    main.notify("StopFailure");
    main.dispatch(CODER, "Scope: a").refused(TAKEN);
    failing.notify("StopFailure");
    main.coder("a");
    main.notify("SessionEnd");
    repo.session("two").coder("a");
}

#[test]
fn a_claim_ends_with_its_hosts_process() {
    let repo = Repo::new();
    repo.write(repo.tmp().join("call"), repo.main().dispatching(CODER, "Scope: a").to_string());
    let host = "import subprocess as s; s.run('shepherd hook --harness claude < ../tmp/call; \
        shepherd status >&2', shell=True)";
    let status = repo.command("python3").args(["-c", host]).ok();
    status.stderr_has("coder #1  pending");
    repo.session("two").may_write("a/x").coder("a");
}

#[test]
fn another_session_is_kept_out_until_it_follows_the_advice() {
    let repo = Repo::new();
    let lead = repo.main().spawn("general-purpose", "Scope: a/**");
    let coder = lead.coder("a/x/**");
    repo.main().may_write("a/one.txt");
    let other = repo.session("two");
    other.may_write("b/x").dispatch(CODER, "Scope: a").refused(TAKEN);
    other.sh(other.write("a/one.txt").refused(TAKEN).advice()).ok().stdout_has("frees a/**");
    other.may_write("a/one.txt a/x/y");
    for released in [lead, coder] {
        released.notify("SubagentStart");
        released.may_not_write("a/x/y", "job-released").bash("make").refused("job-released");
    }
}

#[test]
fn of_rival_dispatches_at_one_moment_exactly_one_wins() {
    let repo = Repo::new();
    let replies: Vec<Reply> = std::thread::scope(|scope| {
        let race = |_| scope.spawn(|| repo.main().dispatch(CODER, "Scope: a"));
        (0..12)
            .map(race)
            .collect::<Vec<_>>()
            .into_iter()
            .map(|racer| racer.join().unwrap())
            .collect()
    });
    let losers = replies.iter().filter(|reply| !reply.reason().is_empty());
    assert_eq!(losers.inspect(|reply| _ = reply.refused(TAKEN)).count(), 11);
}

#[test]
fn where_the_file_system_folds_names_so_do_claims() {
    let repo = Repo::new();
    repo.symlink(".git", ".GIT");
    let coder = repo.main().coder("src/**, !src/gen, caf\u{e9}");
    for scope in ["Src/**", "cafe\u{301}/a"] {
        repo.main().dispatch(CODER, &format!("Scope: {scope}")).refused(TAKEN);
    }
    coder.may_write("SRC/a");
    coder.may_not_write("src/Gen/x", "path-in-declared-scope");
    coder.may_not_write("src/.ENV", "protected-path");
    repo.session("two").may_not_write("Src/a", TAKEN);
}
