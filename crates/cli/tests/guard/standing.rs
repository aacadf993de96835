//! Standing scopes, shared files and lock files.

use serde_json::json;

use crate::host::{CONFIG, Repo, TASKS};

const OUTSIDE: &str = "path-in-declared-scope";

fn with_config(config: &str) -> Repo {
    let repo = Repo::new();
    repo.write(CONFIG, config).commit("Configure");
    repo
}

#[test]
fn a_standing_scope_is_a_limit_and_no_claim() {
    let repo = with_config("[agents.tester]\nscope = ['a/**']\n[agents.reviewer]\nscope = []\n");
    let main = repo.main();
    main.dispatch("tester", "Add tests.").says("with any tool: a/**");
    let (one, two) = (main.spawn("tester", "Add tests."), main.spawn("Tester", "Add more."));
    one.may_write("a/x").may_not_write("b/x README.md", OUTSIDE);
    two.may_write("a/y").sh("touch a/y b/y").run().has("b/y");
    assert!(repo.exists("a/y") && !repo.exists("b/y"));
    two.bash("git commit -am mine").refused("implementer-never-writes-git");
    two.bash("shepherd uninstall").refused("command-by-role");
    one.spawn("general-purpose", "Help.").may_write("a/z").may_not_write("b/z", OUTSIDE);
    main.stray("tester").may_write("a/x").may_not_write("b/x", OUTSIDE);
    main.spawn("reviewer", "Look.").may_not_write("a/x", OUTSIDE).sh("cat a/one.txt").ok();

    let narrowed = main.spawn("tester", "Scope: **/*.md");
    narrowed.may_write("a/x.md").may_not_write("a/x.txt README.md", OUTSIDE);
    repo.cmd("status").ok().has("**/*.md, as far as that is within a/**");
}

#[test]
fn the_main_agents_standing_scope_passes_to_children_that_have_none() {
    let repo = with_config("[agents.main]\nscope = ['a']\n[agents.docs]\nscope = ['*.md']\n");
    let main = repo.main();
    main.may_write("a/x").may_not_write("b/x", OUTSIDE).may_not_write(CONFIG, "sealed-path");
    main.sh("touch b/x").run().has("b/x");
    assert!(!repo.exists("b/x"));
    main.bash("git commit -m mine a/one.txt").passes();
    main.bash("shepherd uninstall").asks();
    main.spawn("general-purpose", "Help.").may_write("a/x").may_not_write("b/x", OUTSIDE);
    main.dispatch("shepherd-coder", "Scope: b/**").refused("child-within-parent");
    main.spawn("docs", "Write.").may_write("README.md").may_not_write("a/x", OUTSIDE);
}

#[test]
fn a_standing_scope_never_widens_the_job_of_its_dispatcher() {
    let repo = with_config("[agents.tester]\nscope = ['**/*.txt']\n");
    let helper = repo.main().spawn("general-purpose", "Scope: a/**");
    helper.spawn("tester", "Go.").may_write("a/x.txt").may_not_write("b/x.txt a/x.md", OUTSIDE);
}

#[test]
fn doctor_warns_of_a_name_that_matches_no_agent() {
    let repo = with_config("[agents.main]\n[agents.Explore]\n[agents.tester]\n[agents.tseter]\n");
    repo.write(".claude/agents/qa/tests.md", "---\nname: tester\n---\nTest.\n");
    let said = repo.cmd("doctor").run();
    said.has("`[agents.tseter]` matches no agent").lacks("agents.tester").lacks("agents.Explore");
}

#[test]
fn a_shared_file_is_open_to_every_writer_and_in_no_claim() {
    let repo = with_config("[guard]\nshared = ['CHANGELOG.md', '**/__init__.py']\n");
    let main = repo.main();
    let (a, b) = (main.coder("a/**, CHANGELOG.md"), main.coder("b/**, CHANGELOG.md"));
    a.may_write("CHANGELOG.md b/__init__.py").may_not_write("b/x.py a2/CHANGELOG.md", OUTSIDE);
    b.sh("echo b >> CHANGELOG.md && touch a/__init__.py").ok();
    assert_eq!(repo.read("CHANGELOG.md"), "b\n");
    repo.session("two").may_write("b/__init__.py").may_not_write("b/x.py", "claim-overlap");
    main.spawn("shepherd-auditor", "Review.").may_not_write("CHANGELOG.md", OUTSIDE);
    main.spawn("general-purpose", "Scope: none").may_not_write("CHANGELOG.md", OUTSIDE);
    main.spawn("shepherd-worker", "Scope: docs/").may_not_write("c/__init__.py", OUTSIDE);
}

#[test]
fn a_lock_file_goes_with_its_manifest() {
    let repo = Repo::new();
    for file in ["pyproject.toml", "uv.lock", "Cargo.lock", "a/Cargo.toml", "b/Cargo.toml"] {
        repo.write(file, "1\n");
    }
    repo.write("c/Cargo.toml", "1\n").write("c/Cargo.lock", "1\n").commit("Add manifests");
    let main = repo.main();
    let python = main.coder("pyproject.toml");
    python.sh("echo 2 | tee pyproject.toml > uv.lock").ok();
    assert_eq!(repo.read("pyproject.toml") + &repo.read("uv.lock"), "2\n2\n");
    python.may_not_write("Cargo.lock a/uv.lock", OUTSIDE);
    main.coder("a/**").may_write("Cargo.lock").may_not_write("uv.lock", OUTSIDE);
    main.coder("b/Cargo.toml, Cargo.lock").may_write("Cargo.lock");
    // This package has a lock file of its own, so it is no member of the workspace.
    main.coder("c/**").may_not_write("Cargo.lock", OUTSIDE);
}

#[test]
fn parallel_tasks_share_files_and_still_complete() {
    let repo = with_config("[guard]\nshared = ['CHANGELOG.md', 'NOTES.md']\n");
    let task = |id, folder| {
        format!(
            "- [ ] {id} Work\n  - Touch: {folder}/**, CHANGELOG.md, Cargo.lock\n  - Run: grep -q done {folder}/new\n"
        )
    };
    repo.write(TASKS, task("1.1", "a") + &task("1.2", "b")).commit("Plan");
    let main = repo.main();
    let [one, _] =
        ["1.1", "1.2"].map(|id| main.spawn("shepherd-coder", &format!("Task: csv#{id}")));
    one.put("a/new", "done\n").put("NOTES.md", "noted\n");
    one.sh("shepherd verify --change csv --task 1.1").ok();
    one.notify("SubagentStop");
    main.sh("shepherd gate task-complete --change csv --task 1.1").ok();
}

#[test]
fn samples_of_env_files_are_not_protected() {
    let repo = Repo::new();
    let coder = repo.main().coder("**");
    coder.may_write(".env.example a/.env.sample .env.template");
    coder.may_not_write(".env a/.env.local .env.example.bak", "protected-path");
}

#[test]
fn an_agent_of_the_users_may_have_a_roles_name() {
    let repo = Repo::new();
    repo.main().dispatch("engineer", "Fix the build.").silent();
    let own = repo.main().spawn("engineer", "Fix the build.");
    own.may_write("a/x b/x").bash("git commit -am mine").passes();
}

#[test]
fn a_scoped_agent_writes_its_own_memory_and_no_others() {
    let repo = with_config("[agents.reviewer]\nscope = []\n");
    let reviewer = repo.main().spawn("reviewer", "Look.");
    reviewer.may_write(
        ".claude/agent-memory/reviewer/MEMORY.md .claude/agent-memory-local/reviewer/a.md",
    );
    reviewer.write(repo.home().join(".claude/agent-memory/reviewer/MEMORY.md")).passes();
    reviewer
        .may_not_write(".claude/agent-memory/tester/MEMORY.md .claude/agents/reviewer.md", OUTSIDE);
    reviewer.call("Read", json!({"file_path": "a/one.txt"})).silent();
}
