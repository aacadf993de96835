//! Who an agent is, and whether it is still there, when people use the host as they really do.

use serde_json::{Value, json};
use shepherd_stand_in::returned;

use crate::host::{Agent, Reply, Repo};

const START: &str = "shepherd gate task-start --change csv --task 1.1";
const OUT_OF_SCOPE: &str = "path-in-declared-scope";

/// Leaves one conversation and starts another, as `/clear`, `/branch` and `/resume` do.
fn switch<'a>(repo: &'a Repo, from: &Agent, to: &str, reason: &str) -> Agent<'a> {
    from.notify_with("SessionEnd", json!({"reason": reason})).silent();
    let next = repo.session(to);
    next.notify("SessionStart");
    next
}

/// Writes the host's record of a child.
fn record(repo: &Repo, child: &Agent, fields: Value) {
    let file = format!("one/subagents/agent-{}.meta.json", child.id());
    repo.write(repo.home().join(file), fields.to_string());
}

fn is_free(main: &Agent, scope: &str) -> bool {
    let reply = main.dispatch("shepherd-coder", &format!("Scope: {scope}"));
    main.notify("PostToolBatch");
    reply.reason().is_empty()
}

#[test]
fn children_keep_their_jobs_in_a_cleared_or_branched_conversation() {
    let repo = Repo::new();
    let mut main = repo.main();
    let (coder, helper) = (main.coder("a/**"), main.spawn("general-purpose", "Scope: b/**"));
    for (to, reason) in [("two", "clear"), ("three", "resume")] {
        main = switch(&repo, &main, to, reason);
        assert!(!is_free(&main, "a/**"));
        main.resumed(coder.id(), "shepherd-coder").may_write("a/x");
        main.resumed(helper.id(), "general-purpose").may_not_write("a/x README.md", OUT_OF_SCOPE);
    }
    // A child may be quicker than the hook for the new conversation's start.
    main.notify_with("SessionEnd", json!({"reason": "clear"}));
    let main = repo.session("four");
    main.resumed(helper.id(), "general-purpose").may_not_write("README.md", OUT_OF_SCOPE);
    main.notify("SessionStart");
    main.notify("SessionEnd");
    assert!(is_free(&repo.session("five"), "a/**"));
}

#[test]
fn a_task_outlasts_a_clear_and_returns_with_its_resumed_conversation() {
    let repo = Repo::new();
    repo.main().sh(START).ok();
    let cleared = switch(&repo, &repo.main(), "two", "clear");
    cleared.may_write("a/x").may_not_write("b/x", OUT_OF_SCOPE);
    cleared.notify("SessionEnd");

    let other = repo.session("other");
    let coder = other.coder("b/**");
    let resumed = switch(&repo, &other, "two", "resume");
    resumed.may_write("a/x").may_not_write("README.md", OUT_OF_SCOPE);
    resumed.resumed(coder.id(), "shepherd-coder").may_write("b/x");
}

/// Sends the hook a payload from another host process, which has these arguments.
fn send_from_another_host(repo: &Repo, arguments: &str, payload: &Value) -> Reply {
    let host = "import subprocess; subprocess.run('shepherd hook --harness claude'.split())";
    let python = repo.command("python3").args(["-c", host]).args(arguments.split_whitespace());
    Reply::of(python.stdin(payload.to_string()))
}

#[test]
fn the_original_of_a_branch_is_another_session_in_another_terminal() {
    let repo = Repo::new();
    let branch = switch(&repo, &repo.main(), "two", "resume");
    branch.sh(START).ok();
    send_from_another_host(&repo, "", &repo.main().event("SessionStart")).says("another session");
    repo.main().may_write("b/x");
    branch.may_not_write("b/x", OUT_OF_SCOPE);
}

#[test]
fn an_interrupt_ends_the_foreground_children_and_theirs_alone() {
    let repo = Repo::new();
    let main = repo.main();
    main.coder("b/**");
    let outer = main.dispatching("general-purpose", "Help.");
    main.send(&outer).passes();
    let outer = main.child_of(&outer);
    let inner = outer.dispatching("shepherd-coder", "Scope: a/**");
    outer.send(&inner).passes();
    outer.child_of(&inner).may_write("a/x");
    assert!(!is_free(&main, "a/**"));
    main.notify("Interrupt").silent();
    assert!(is_free(&main, "a/**") && !is_free(&main, "b/**"));
}

#[test]
fn a_killed_child_gives_up_its_claim() {
    let repo = Repo::new();
    let main = repo.main();
    let (kept, marked) = (main.coder("a/**"), main.coder("b/**"));
    main.coder("c/**");
    record(&repo, &marked, json!({"stoppedByUser": true}));
    assert!(is_free(&main, "b/**") && !is_free(&main, "c/**"));
    let running = json!([{"id": kept.id(), "type": "subagent"}]);
    main.notify_with("Stop", json!({"background_tasks": running})).silent();
    assert!(is_free(&main, "c/**") && !is_free(&main, "a/**"));
    // The user resumes it, whatever its record still says.
    marked.sh("touch b/again").ok();
}

#[test]
fn a_child_is_stopped_by_the_name_that_it_was_given() {
    let repo = Repo::new();
    let main = repo.main();
    let mut call = main.dispatching("shepherd-coder", "Scope: a/**");
    call["tool_input"]["name"] = json!("exporter");
    main.send(&call).passes();
    main.child_of(&call).may_write("a/x");
    main.call("TaskStop", json!({"task_id": "importer"}));
    assert!(!is_free(&main, "a/**"));
    main.call("TaskStop", json!({"task_id": "exporter"}));
    assert!(is_free(&main, "a/**"));
}

#[test]
fn a_teammate_in_a_process_of_its_own_is_its_leads_child() {
    let repo = Repo::new();
    let (lead, mate) = (repo.main(), repo.session("pane"));
    let call = lead.dispatching("shepherd-coder", "Scope: a/**");
    lead.send(&call).passes();
    lead.send(&returned(&call, json!({"status": "teammate_spawned", "agentId": "one@team"})));
    let listed = json!([{"id": "t1", "type": "teammate", "description": "job"}]);
    lead.notify_with("Stop", json!({"background_tasks": listed}));
    assert!(!is_free(&lead, "a/**"));

    let arguments = "--agent-id one@team --parent-session-id one --agent-type shepherd-coder";
    send_from_another_host(&repo, arguments, &mate.event("SessionStart")).says("a/**");
    mate.may_write("a/x").may_not_write("b/x", OUT_OF_SCOPE);
    assert!(!mate.bash("git tag t").reason().is_empty());
    assert!(is_free(&lead, "a/**"), "its claim ends with the process that it started in");
}

#[test]
fn a_main_agent_in_a_role_is_held_to_it_and_to_its_prompts_job() {
    let repo = Repo::new();
    let send = |session: &str, role: &str, mut payload: Value| {
        (payload["session_id"], payload["agent_type"]) = (json!(session), json!(role));
        repo.main().send(&payload)
    };
    let prompt = |text: &str| {
        let mut payload = repo.main().event("UserPromptSubmit");
        payload["prompt"] = json!(text);
        payload
    };
    let write = |path| repo.main().writing(path);
    send("x", "shepherd-critic", prompt("Find fault.")).passes();
    send("x", "shepherd-critic", write("a/x")).refused("role-write-eligibility");
    send("x", "reviewer", write("a/x")).passes();

    let coder = |payload| send("y", "shepherd-coder", payload);
    coder(prompt("Add a test.")).says("writer-needs-a-job");
    assert!(!coder(write("a/x")).reason().is_empty());
    coder(prompt("Add a test.\nScope: a/**")).says("UserPromptSubmit").says("a/**");
    assert!(!is_free(&repo.main(), "a/**"));
    coder(repo.main().event("Stop"));
    coder(prompt("<task-notification>\nScope: b/**")).silent();
    coder(prompt("And another.")).silent();
    coder(write("a/x")).passes();
    coder(write("b/x")).refused(OUT_OF_SCOPE);
}

#[test]
fn a_job_follows_its_agent_into_a_new_work_tree_unless_it_is_a_task() {
    let repo = Repo::new();
    let (main, tree) = (repo.main(), repo.linked_tree());
    let isolated = |prompt| {
        let call = main.dispatching("isolated", prompt);
        main.send(&call).passes();
        let child = main.stray("isolated").within(&tree);
        record(&repo, &child, json!({"toolUseId": call["tool_use_id"], "worktreePath": tree}));
        child
    };
    let child = isolated("Scope: b/**");
    child.may_write("b/x").may_not_write("a/x", OUT_OF_SCOPE);
    assert!(!child.write(repo.path("b/x")).reason().is_empty());
    assert!(is_free(&main, "b/**"));
    isolated("Task: csv#1.1").may_not_write("a/x", "job-has-a-tree");
}

#[test]
fn only_an_agent_with_no_job_may_leave_its_work_tree() {
    let repo = Repo::new();
    let main = repo.main();
    main.call("EnterWorktree", json!({"name": "new"})).silent();
    main.sh(START).ok();
    main.call("EnterWorktree", json!({"name": "new"})).refused("job-has-a-tree");
    main.within(repo.linked_tree()).call("ExitWorktree", json!({"action": "keep"})).silent();
}

#[test]
fn a_forked_skill_has_its_parents_scope() {
    let repo = Repo::new();
    let main = repo.main();
    let coder = main.coder("b/**");
    main.sh(START).ok();
    for (parent, inside, outside) in [(json!(coder.id()), "b/x", "a/x"), (Value::Null, "a/x", "c")]
    {
        let fork = main.stray("general-purpose");
        record(&repo, &fork, json!({"parentAgentId": parent, "spawnDepth": 1}));
        fork.may_write(inside).may_not_write(outside, OUT_OF_SCOPE);
    }
}

#[test]
fn a_role_is_known_in_any_spelling_that_its_host_takes() {
    let repo = Repo::new();
    for name in ["Shepherd Coder", "shepherd_coder", "SHEPHERD-CODER", "ShepherdCoder"] {
        repo.main().dispatch(name, "Do it.").refused("writer-needs-a-job");
    }
    let call = repo.main().dispatching("Shepherd Coder", "Scope: a/**");
    repo.main().send(&call).passes();
    let id = repo.main().child_of(&call).id().to_owned();
    repo.main().resumed(&id, "shepherd-coder").may_write("a/x");
}

#[test]
fn a_model_that_the_dispatch_names_is_kept() {
    let repo = Repo::new();
    let mut call = repo.main().dispatching("shepherd-coder", "Scope: a/**");
    call["tool_input"]["model"] = json!("opus");
    assert_eq!(repo.main().send(&call).0["updatedInput"]["model"], "opus");
}

#[test]
fn powershell_is_refused() {
    let repo = Repo::new();
    let call = json!({"command": "Remove-Item b/two.txt"});
    repo.main().coder("a/**").call("PowerShell", call).refused("unguarded-tool");
}

#[test]
fn a_task_outlasts_a_clear_under_codex_if_its_session_is_the_only_one() {
    let repo = Repo::new();
    let send = |session: &str, mut payload: Value, source: &str| {
        (payload["session_id"], payload["source"]) = (json!(session), json!(source));
        Reply::of(repo.cmd("hook --harness codex").stdin(payload.to_string()))
    };
    let event = |name| repo.main().event(name);
    let patch = json!({"command": "*** Begin Patch\n*** Add File: b/x\n+x\n*** End Patch\n"});
    let write = |session| send(session, repo.main().payload("apply_patch", patch.clone()), "");
    send("one", event("SessionStart"), "startup");
    let start = send("one", repo.main().running(START), "");
    repo.sh(start.0["updatedInput"]["command"].as_str().unwrap()).ok();
    send("one", event("Stop"), "");

    for (old, new) in [("one", "two"), ("two", "three")] {
        send(new, event("SessionStart"), "clear").says("task-complete");
        send(old, event("SessionEnd"), "");
        write(new).refused(OUT_OF_SCOPE);
        send(new, event("Stop"), "");
    }
    send("second-terminal", event("SessionStart"), "startup");
    send("four", event("SessionStart"), "clear").says("takes it over");
    write("four").passes();
}
