//! Who may write where, and who may dispatch whom.

use serde_json::json;

use crate::host::{CONFIG, Repo, TASKS};

const OUTSIDE: &str = "path-in-declared-scope";
const UNTIED: &str = "missing-native-dispatch";

#[test]
fn an_idle_main_agent_is_left_alone() {
    let repo = Repo::new();
    let main = repo.main();
    main.notify("SessionStart").passes();
    for path in ["a/x", ".env", ".git/config", CONFIG, "../home/.bashrc"] {
        main.write(path).silent();
    }
    for command in ["rm -rf a", "git stash && git pull --rebase", "git commit -am x > log", "if ("]
    {
        main.bash(command).silent();
    }
    for prompt in ["Look around.", "Task: fix it"] {
        main.dispatch("general-purpose", prompt).silent();
    }
}

#[test]
fn a_main_agent_on_a_task_has_its_touch_and_its_change_and_a_second_window_stays_free() {
    let repo = Repo::new();
    let main = repo.main();
    main.sh("shepherd gate task-start --task 1.1").ok();
    main.may_write(&format!("a/x {TASKS} openspec/changes/csv/design.md"));
    main.may_not_write("b/x README.md openspec/changes/other/tasks.md", OUTSIDE);
    for command in ["shepherd guard clear", "shepherd task abandon", "shepherd uninstall"] {
        main.bash(command).asks();
    }
    repo.session("two").may_write("b/x README.md").may_not_write("a/x", "overlap");
    main.sh("shepherd verify && shepherd gate task-complete --task 1.1").ok();
    main.may_write("b/x");
}

#[test]
fn a_task_started_in_a_terminal_binds_every_main_agent_in_its_tree() {
    let repo = Repo::new();
    let side = repo.linked_tree();
    repo.cmd("gate task-start --task 1.1").ok();
    for session in ["one", "two"] {
        repo.session(session).may_write("a/x").may_not_write("b/x", OUTSIDE);
    }
    repo.session("three").within(side).may_write("b/x");
}

#[test]
fn a_planter_has_two_files_and_a_second_window_stays_free() {
    let repo = Repo::new();
    let main = repo.main();
    main.sh("shepherd run open wish").ok();
    main.may_write(".shepherd/runs/wish/seed.md .shepherd/runs/wish/mesh.md");
    main.may_not_write("README.md a/one.txt .shepherd/runs/other/seed.md", OUTSIDE);
    main.bash("git commit -am x").refused("planter-never-writes-git");
    repo.session("two").may_write("a/one.txt");
}

#[test]
fn the_root_of_a_run_has_markdown_at_any_depth() {
    let repo = Repo::new();
    repo.cmd("run open csv").ok();
    let ledger = shepherd_project::ledger::Ledger::open(&repo.path(".shepherd/state")).unwrap();
    let (mut head, body) = ledger.run("csv").unwrap().unwrap();
    head.state = shepherd_project::ledger::RunState::Closing;
    ledger.save_run(&head, &body).unwrap();
    repo.main()
        .may_write("README.md a/deep/notes.md")
        .may_not_write("a/one.txt a.md/x.rs", OUTSIDE);
}

#[test]
fn a_worker_writes_markdown_and_a_critic_and_a_conductor_nothing() {
    let repo = Repo::new();
    let main = repo.main();
    let worker = main.spawn("shepherd-worker", "Scope: a/**");
    worker.may_write("a/deep/notes.md").may_not_write("a/one.txt README.md", OUTSIDE);
    for role in ["shepherd-critic", "shepherd:conductor"] {
        let agent = main.spawn(role, "Scope: b/**");
        agent.may_not_write("b/two.txt README.md", "role-write-eligibility");
        agent.sh("git log --oneline && grep -r two b").ok().stdout_has("b/two.txt:two");
    }
}

#[test]
fn an_auditor_writes_the_one_report_that_it_is_told_of() {
    let repo = Repo::new();
    let main = repo.main();
    let call = main.dispatching("shepherd-auditor", "Review it.");
    let reply = main.send(&call);
    let prompt = reply.0["updatedInput"]["prompt"].as_str().unwrap();
    let report = prompt.split_whitespace().find(|word| word.ends_with(".md")).unwrap();
    let auditor = main.child_of(&call);
    auditor
        .may_write(report)
        .may_not_write("README.md .shepherd/reports/x.md", "DISCOVERY-WRITE-PATH");

    for scope in ["a/**", "a", "x.md, y.md"] {
        main.dispatch("shepherd-auditor", &format!("Scope: {scope}")).refused("one-report-path");
    }
    main.spawn("shepherd-auditor", "Scope: notes/r.md")
        .may_write("notes/r.md")
        .may_not_write(report, OUTSIDE);
}

#[test]
fn a_hosts_own_agent_has_its_parents_authority_narrowed_by_a_scope_line() {
    let repo = Repo::new();
    let main = repo.main();
    main.spawn("general-purpose", "Tidy up.").may_write("a/x b/x .env").bash("git commit").passes();
    let narrow = main.spawn("general-purpose", "Scope: a/**");
    narrow.may_write("a/x").may_not_write("b/x", OUTSIDE);
    narrow.spawn("fork", "Go on.").may_write("a/x").may_not_write("b/x", OUTSIDE);
    narrow.call("Workflow", json!({})).refused("workflow-needs-main");
    narrow.bash("shepherd release --all").refused("command-by-role");
}

#[test]
fn a_child_never_gets_more_than_its_parent() {
    let repo = Repo::new();
    repo.mkdir("lib/next.js");
    let parent = repo.main().spawn("general-purpose", "Scope: a/**, !a/gen, lib/*.js");
    for scope in ["b/**", "**", "a/**", "a/gen/x", "lib/next.js", "a/x/.env"] {
        parent
            .dispatch("shepherd-coder", &format!("Scope: {scope}"))
            .refused("child-within-parent");
    }
    parent.coder("a/x/**, lib/new.js").may_write("a/x/y lib/new.js").may_not_write("a/y", OUTSIDE);
}

#[test]
fn a_child_with_no_dispatch_only_reads_unless_nothing_bounds_its_parent() {
    let repo = Repo::new();
    let main = repo.main();
    let coder = main.stray("shepherd-coder");
    coder.may_not_write("a/x ../tmp/x", UNTIED).bash("make").refused(UNTIED);
    coder.sh("git diff && cat README.md").ok().stdout_has("hi");
    main.stray("workflow-subagent").may_write("b/x");
    main.sh("shepherd gate task-start --task 1.1").ok();
    let helper = main.stray("workflow-subagent");
    helper.may_not_write("a/x b/x", UNTIED).dispatch("general-purpose", "Write.").refused(UNTIED);
}

#[test]
fn dispatch_follows_the_roles() {
    let repo = Repo::new();
    let main = repo.main();
    main.dispatch("shepherd-planter", "Plant.").refused("root-profiles-are-never-dispatched");
    main.dispatch("shepherd-discovery", "Look.").refused("engineer-only-discovery");
    let engineer = main.spawn("shepherd-engineer", "Scope: openspec/changes/csv/");
    engineer.may_write(TASKS).may_not_write("a/x", OUTSIDE);
    engineer.spawn("shepherd-discovery", "Look.").may_not_write(TASKS, OUTSIDE);
    let conductor = main.spawn("shepherd-conductor", "Scope: a/**");
    conductor.dispatch("shepherd-critic", "Judge.").refused("WRONG-TIER-DISPATCH");
    let coder = conductor.coder("a/**");
    for agent_type in ["shepherd-coder", "general-purpose", "Explore"] {
        coder.dispatch(agent_type, "Scope: a/x").refused("implementer-roles-never-dispatch");
    }
    main.dispatch("shepherd:intern", "Help.").passes();
    repo.write(CONFIG, "[guard]\nopen_flock = false\n");
    main.dispatch("shepherd:intern", "Help.").refused("DISPATCH-OFF-FLOCK");
}

#[test]
fn a_refused_dispatch_gives_a_line_that_works() {
    let repo = Repo::new();
    let main = repo.main();
    let no_job = main.dispatch("shepherd-coder", "Add the export.");
    let line = no_job.refused("writer-needs-a-job").reason().split('`').nth(1).unwrap();
    main.spawn("shepherd-coder", line).may_write("tests/export.rs").notify("SubagentStop");
    let unclear = main.dispatch("shepherd-coder", "Scope: a but not b/two.txt");
    main.spawn("shepherd-coder", unclear.refused("unclear-job").advice()).may_write("src/export/x");
}

#[test]
fn a_label_stands_for_its_job_and_role() {
    let repo = Repo::new();
    let main = repo.main();
    let brief = main.sh("shepherd brief --role coder --scope 'a/**' --json").json();
    let text = brief["brief"].as_str().unwrap();
    let mut call = main.dispatching("shepherd-worker", text);
    call["tool_input"]["description"] = brief["label"].clone();
    main.send(&call).refused("unknown-label");
    call["tool_input"]["subagent_type"] = json!("shepherd-coder");
    main.send(&call).passes();
    main.child_of(&call).may_write("a/x").may_not_write("b/x", OUTSIDE);

    let label = brief["label"].as_str().unwrap();
    main.dispatch("shepherd-critic", &format!("{label}\nReview.")).refused("unknown-label");
    main.spawn("shepherd-critic", &format!("Review what {label} did.")).write("a/x").says("deny");
}

#[test]
fn a_tool_that_cannot_be_seen_into_is_logged_and_can_be_denied_by_role() {
    let repo = Repo::new();
    let (critic, coder) = (repo.main().spawn("shepherd-critic", "Judge."), repo.main().coder("a"));
    critic.call("mcp__files__write", json!({})).silent();
    assert_eq!(repo.log("-n 1")[0]["subject"], "mcp__files__write");
    repo.write(CONFIG, "[guard.deny_tools]\ncritic = ['mcp__*']\n");
    critic.call("mcp__files__write", json!({})).refused("tool-denied");
    coder.call("mcp__files__write", json!({})).silent();
}

#[test]
fn a_reading_tool_can_be_denied_too_and_is_otherwise_not_logged() {
    let repo = Repo::new();
    let (critic, coder) = (repo.main().spawn("shepherd-critic", "Judge."), repo.main().coder("a"));
    repo.write(CONFIG, "[guard.deny_tools]\ncritic = ['Read']\n");
    critic.call("Read", json!({"file_path": "a"})).refused("tool-denied");
    critic.call("Grep", json!({"pattern": "a"})).silent();
    assert_eq!(repo.log("-n 1")[0]["subject"], "Read");
    coder.call("Read", json!({"file_path": "a"})).silent();
}

#[test]
fn a_coder_runs_reports_but_changes_no_state_however_it_spells_the_command() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    coder.sh("shepherd status | head -20").ok().stdout_has("a/**");
    let absolute = format!("{} release 1", repo.binary().display());
    for command in [
        &absolute,
        "cd a && env shepherd uninstall",
        "sh -c 'shepherd guard clear'",
        "shepherd accept",
    ] {
        coder.bash(command).refused("command-by-role");
    }
    repo.script("a/free.sh", "#!/bin/sh\nshepherd release --all\n");
    assert_ne!(coder.sh("a/free.sh").run().code, Some(0));
    coder.may_write("a/x");
}
