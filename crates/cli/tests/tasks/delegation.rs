//! Tiers, guards and briefs.

use serde_json::{Value, json};
use shepherd_engine::tasks::{Delegation, delegate_scope, main_scope};
use shepherd_policy::{Job, Label, Role};

use crate::{FULL, FULL_FINGERPRINT, LIGHT, Repo, TASKS, assert_has, main_agent, session, task};

fn subagent_start(repo: &Repo) -> Value {
    repo.json("project --target claude --event subagent-start --authorize subagent --task 1.1", 0)
}

#[test]
fn the_tasks_tier_beats_the_repositorys_and_a_delegate_needs_this_tasks_guard() {
    let repo = Repo::new(
        &LIGHT.replace("Export bookmarks\n", "Export bookmarks\n  - Delegation: routine\n"),
    );
    repo.write("keel/config.yaml", "delegation:\n  tier: deep\n");
    let inherited = json!({"tier": "deep", "source": "keel/config.yaml"});
    assert_eq!(repo.json("task show --task 1.2", 0)["capsule"]["delegation"], inherited);

    repo.cmd("gate task-start --task 1.2").ok();
    let unguarded = subagent_start(&repo);
    assert_eq!((&unguarded["status"], &unguarded["projection"]), (&json!("blocked"), &Value::Null));
    assert_has(&unguarded["reasons"], "active guard");

    repo.cmd("gate task-start --task 1.1").ok();
    let projection = &subagent_start(&repo)["projection"];
    assert_eq!(projection["helperAuthority"], "read-only-evidence-only");
    let delegation = ["tier", "source", "writeBoundary"].map(|key| &projection["delegation"][key]);
    assert_eq!(json!(delegation), json!(["routine", "task", ["src/export/**"]]));

    repo.edit("routine", "standard");
    assert_eq!(subagent_start(&repo)["status"], "blocked");
}

#[test]
fn an_unknown_tier_refuses_before_the_start_wherever_it_is_declared() {
    let in_task = LIGHT.replace("Export bookmarks\n", "Export bookmarks\n  - Delegation: turbo\n");
    for (file, text, place) in [
        (TASKS, &*in_task, "tasks.md:3"),
        ("keel/config.yaml", "delegation:\n  tier: turbo\n", "keel/config.yaml:2"),
        (
            ".shepherd/shepherd.toml",
            "# mine\n[delegation]\ntier = 'turbo'\n",
            ".shepherd/shepherd.toml:3",
        ),
    ] {
        let repo = Repo::new(LIGHT);
        repo.write(file, text);
        let expected =
            format!("{place}: `turbo` is no delegation tier; use routine, standard, deep");
        assert_has(&subagent_start(&repo)["reasons"], &expected);
        repo.cmd("brief --role coder --task csv-export#1.1")
            .code(3)
            .has(&expected)
            .has("unknown-tier");
        assert_eq!(repo.json("guard status", 0)["status"], "absent");
    }
}

#[test]
fn declaring_nothing_proceeds_silently_and_keeps_every_fingerprint() {
    let repo = Repo::new(LIGHT);
    let projected = subagent_start(&repo);
    assert_eq!((&projected["status"], &projected["warnings"]), (&json!("ready"), &json!([])));
    assert!(
        projected["contract"]["capsule"].get("delegation").is_none()
            && projected["projection"].get("delegation").is_none()
    );

    repo.write(TASKS, FULL)
        .write("keel/config.yaml", "fast_check: make\n")
        .write(".shepherd/shepherd.toml", "[spawn]\nmax_parallel = 2\n");
    assert_eq!(repo.json("task show", 0)["fingerprint"]["value"], FULL_FINGERPRINT);
}

#[test]
fn a_dispatch_starts_the_guard_and_binds_only_its_delegate() {
    let repo = Repo::new(FULL);
    let project = repo.project();
    let delegation = Delegation::prepare(&project, &task("1.1")).unwrap();
    assert_eq!(delegation.tier, Some(shepherd_policy::DelegationTier::Routine));
    assert_has(&delegation.brief, "M1 (self-reported)");
    delegation.start(&project, &main_agent("one")).unwrap();
    assert_has(repo.read(TASKS), FULL_FINGERPRINT);
    assert_eq!(main_scope(&project, &session("one")).unwrap(), None);
    assert_eq!(delegate_scope(&project, &task("1.1")).unwrap().scope, delegation.scope);

    repo.cmd("task abandon").ok();
    let after = delegate_scope(&project, &task("1.1")).unwrap();
    assert!(after.scope.is_empty() && after.blocked.unwrap().ids() == "task-abandoned");
    let unknown = Delegation::prepare(&project, &task("9.9")).unwrap_err();
    assert_eq!(unknown.refusal().unwrap().ids(), "unknown-task");
}

#[test]
fn a_brief_and_its_label_carry_the_same_job() {
    let repo = Repo::new(LIGHT);
    repo.mkdir("my notes");
    for args in
        [&["--task", "csv-export#1.2"][..], &["--scope", "src/{a,b}/**", "my notes, old.md"]]
    {
        let made = repo.cmd("brief --role coder --json").args(args).json();
        let label = made["label"].as_str().unwrap();
        assert!(label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_'));
        let stored =
            repo.project().ledger().unwrap().label(&Label::find(label).unwrap()).unwrap().unwrap();
        assert_eq!(
            (stored.role, stored.job),
            (Role::Coder, Job::from_prompt(made["brief"].as_str().unwrap()).unwrap())
        );
    }
    repo.cmd("brief --role coder").code(2).has("--scope");
    repo.cmd("brief --role coder --scope ../elsewhere").code(1);
}

#[test]
fn every_event_projects_and_none_changes_the_task() {
    let repo = Repo::new(FULL);
    repo.cmd("gate task-start").ok();
    let owner = format!("--expected-owner {TASKS}#1.1");
    let free = ["startup", "resume", "compaction"].map(|event| (event, "--target codex"));
    let gated = [
        ("goal", "--authorize goal"),
        ("task-view", "--authorize task-view"),
        ("worktree", &owner),
        ("subagent-stop", "--authorize subagent"),
    ];
    for (event, _) in gated {
        assert_eq!(
            repo.json(&format!("project --event {event}"), 0)["status"],
            "blocked",
            "{event}"
        );
    }
    for (event, flags) in free.into_iter().chain(gated) {
        let projected = repo.json(&format!("project --event {event} {flags} --native-complete"), 0);
        assert_eq!(projected["projection"]["fingerprint"]["value"], FULL_FINGERPRINT, "{event}");
        assert_eq!(
            projected["projection"]["returnAuthority"] == "report-and-evidence-only",
            event == "subagent-stop"
        );
        assert_has(&projected["warnings"], "completion is ignored");
    }
    assert_eq!(repo.read(TASKS), FULL);
}

#[test]
fn only_what_doctor_proved_on_that_host_is_called_enforced() {
    let repo = Repo::new(LIGHT);
    repo.cmd("init --harness claude").ok();
    repo.cmd("capabilities --target claude").ok().lacks("enforced");
    let doctor = repo.cmd("doctor").run();
    assert_eq!(
        repo.json("capabilities --target claude", 0)["guard"]["level"],
        "enforced",
        "{doctor}"
    );
    repo.cmd("capabilities --target codex").ok().lacks("enforced");
}

#[test]
fn a_briefs_scope_may_be_typed_as_a_list() {
    let repo = Repo::new(LIGHT);
    for (typed, line) in [("src,tests", "Scope: src, tests"), ("{a,b}/*", "Scope: `{a,b}/*`")] {
        let made = repo.cmd("brief --role coder --json --scope").arg(typed).json();
        assert_eq!(made["brief"], line);
    }
}
