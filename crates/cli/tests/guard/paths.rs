//! A path gets the verdict of the file that it really is.

use serde_json::json;

use crate::host::{CONFIG, Reply, Repo};

const OUTSIDE: &str = "path-in-declared-scope";

#[test]
fn new_spaced_bracketed_and_non_ascii_paths() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**, café.md, app/[id]/page.tsx, `my notes/`");
    coder.may_write("a/new/deep/file a/.hidden café.md app/[id]/page.tsx");
    coder.write("my notes/to do.txt").passes();
    coder.may_not_write("cafe.md app/i/page.tsx app/[id]/layout.tsx ab/x new/a/x", OUTSIDE);
    coder.write("b/é.txt").says("b/é.txt").says("SCOPE OVERFLOW").says("yours is: a/**, café.md");
}

#[test]
fn dots_and_symlinks_are_followed() {
    let repo = Repo::new();
    repo.symlink("../b", "a/folder").symlink("../b/two.txt", "a/file");
    repo.symlink("../b/none", "a/dangling").symlink("file", "a/chain");
    repo.symlink(repo.home(), "a/home").symlink("../a", "b/back");
    repo.mkdir("a/x/y").symlink("x/y", "a/deep").symlink("../README.md", repo.tmp().join("near"));
    repo.symlink(repo.path("README.md"), repo.tmp().join("link"));
    let coder = repo.main().coder("a/**");
    coder.may_write("b/../a/x.txt ./a//one.txt a/missing/../one.txt b/back/one.txt");
    coder.may_not_write("a/../b/two.txt a/missing/../../README.md ../elsewhere", OUTSIDE);
    coder.may_not_write(
        "a/folder/new a/file a/dangling a/chain a/home/.bashrc ../tmp/link",
        OUTSIDE,
    );
    // The first leaves the scope for the kernel, and the second for a host that tidies paths.
    coder.may_not_write("a/folder/../README.md a/deep/../../README.md", OUTSIDE);
}

#[test]
fn a_symlinked_root_is_guarded_by_either_name() {
    let repo = Repo::new();
    let alias = repo.root().join("alias");
    repo.symlink(repo.repo(), &alias);
    let coder = repo.main().within(&alias).coder(&format!("{}/a/**", alias.display()));
    for coder in [coder.within(&alias), coder.within(repo.repo())] {
        coder.may_write("a/x ../alias/a/x ../repo/a/x");
        coder.may_not_write("b/x ../alias/b/x ../repo/b/x", OUTSIDE);
    }
}

#[test]
fn scopes_start_at_the_root_wherever_the_agent_stands() {
    let repo = Repo::new();
    let coder = repo.main().within("b").coder("a/**");
    coder.may_write("../a/x").may_not_write("a/x two.txt", OUTSIDE);
    let relative = |path| coder.call("Write", json!({"file_path": path, "content": ""}));
    relative("../a/x").passes();
    relative("a/x").refused(OUTSIDE).says("b/a/x");

    repo.git(&["init", "-q", "b/vendored"]);
    coder.within("b/vendored").may_not_write("x", OUTSIDE);
    let away = coder.within(repo.tmp());
    let hook = || away.hook().env("CLAUDE_PROJECT_DIR", repo.repo());
    Reply::of(hook().stdin(away.writing(repo.path("b/x")).to_string())).refused(OUTSIDE);
    Reply::of(hook().stdin(away.writing(repo.path("a/x")).to_string())).passes();
}

#[test]
fn a_linked_work_tree_has_its_own_claims_and_cannot_reach_the_main_one() {
    let repo = Repo::new();
    let side = repo.linked_tree();
    let here = repo.main().coder("a/**");
    let there = repo.session("two").within(&side).coder("a/**");
    here.may_write("a/x").may_not_write("../side/a/x", "sealed-path");
    there.may_write("a/x").may_not_write("b/x", OUTSIDE).may_not_write(".git", "sealed-path");
    there.within(repo.repo()).may_not_write("a/x", "sealed-path");
    let own = side.join("a/x");
    there.write(repo.path("a/x")).refused("sealed-path").says(&format!("Write {}", own.display()));
    assert!(!side.join(".shepherd/state").exists());
}

#[test]
fn every_writing_tool_meets_the_scope() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    for (tool, key) in
        [("Edit", "file_path"), ("MultiEdit", "file_path"), ("NotebookEdit", "notebook_path")]
    {
        coder.call(tool, json!({key: repo.path("a/one.txt")})).passes();
        coder.call(tool, json!({key: repo.path("b/two.txt")})).refused(OUTSIDE);
    }
    coder.call("Monitor", json!({"command": "make"})).says("# shepherd-ticket=");
    coder.call("Monitor", json!({"command": "git stash"})).refused("never-writes-git");
}

#[test]
fn codexs_patch_meets_the_scope_at_every_path_and_is_refused_in_json() {
    let repo = Repo::new();
    repo.symlink("../b/two.txt", "a/link");
    repo.cmd("gate task-start --task 1.1").ok();
    let patch = |body: &str| {
        let input = json!({"command": format!("*** Begin Patch\n{body}\n*** End Patch\n")});
        let payload = repo.main().payload("apply_patch", input);
        Reply::of(repo.cmd("hook --harness codex").stdin(payload.to_string()))
    };
    patch("*** Add File: a/x\n+x\n*** Delete File: a/link").silent();
    patch("*** Add File: a/x\n+x\n*** Delete File: b/two.txt").refused(OUTSIDE).says("b/two.txt");
    patch("*** Update File: a/one.txt\n*** Move to: b/one.txt").refused(OUTSIDE);
    patch("*** Update File: b/two.txt\n*** Move to: a/two.txt").refused(OUTSIDE);
    patch("*** Update File: a/link\n@@\n+x").refused(OUTSIDE);
}

#[test]
fn no_scope_reaches_git_state_settings_or_the_binary() {
    let repo = Repo::new();
    let sealed = ".git/config .git/hooks/pre-commit a/vendored/.git/HEAD .shepherd/state/ledger.db \
        .shepherd/shepherd.toml .shepherd/shepherd.local.toml .claude/settings.json \
        .claude/settings.local.json .codex/hooks.json .codex/config.toml .pi/settings.json \
        ../home/.claude/settings.json ../home/.codex/hooks.json ../bin/shepherd a/door/config";
    repo.symlink("../.git", "a/door");
    let coder = repo.main().coder(&format!("**, .git/config, {CONFIG}"));
    coder.may_not_write(sealed, "sealed-path");
    coder.may_write(".gitignore .github/workflows/ci.yml .claude/commands/x.md a/settings.json");
}

#[test]
fn a_protected_path_needs_naming_exactly() {
    let repo = Repo::new();
    let coder = repo.main().coder("**");
    coder.may_not_write(".env a/.env.local .env.d/key", "protected-path").may_write("a/env.txt");
    let named = coder.write("a/.env").advice().to_owned();
    coder.notify("SubagentStop");
    let coder = repo.main().coder(&format!("**, {named}"));
    coder.may_write("a/.env").may_not_write(".env", "protected-path");

    repo.write(CONFIG, "[guard]\nprotect = ['*.pem', 'keys/', 'secret*.md', '!secretary.md']\n");
    coder.may_not_write("a/x.pem b/keys/k secrets.md c.pem/d/e", "protected-path");
    coder.may_write(".env secretary.md secretary.md/notes");
}

#[test]
fn the_temp_folder_is_open_and_the_hosts_memory_only_to_the_main_agent() {
    let repo = Repo::new();
    let memory = "../home/.claude/plans/p.md ../home/.claude/projects/-repo/memory/MEMORY.md";
    let coder = repo.main().coder("b/**");
    coder.may_write("../tmp/scratch.py").may_not_write(memory, OUTSIDE);
    repo.main().sh("shepherd gate task-start --task 1.1").ok();
    repo.main().may_write(memory).may_write("../tmp/x").may_not_write("../home/.bashrc", OUTSIDE);
}
