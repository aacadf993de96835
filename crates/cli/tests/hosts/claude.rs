//! Claude Code: the shared scenarios, and what only it has.

use serde_json::json;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::host::{self, Account, Job, Rig, Role};
use shepherd_testkit::model::Call;
use shepherd_testkit::scenarios::shell::can_stage;
use shepherd_testkit::scenarios::{self, ORIGINAL, changed, two_folders};

use crate::{BINARY, both};

shepherd_testkit::shared_scenarios!(Claude);
shepherd_testkit::shared_scenarios!(Claude; checks::a_main_agent_with_checks_is_sent_back);
shepherd_testkit::fence_scenarios!(Claude);

fn run(scenario: impl FnOnce(&mut Rig)) {
    host::run(BINARY, Claude, scenario);
}

#[test]
fn the_shell_is_fenced_for_root_too() {
    host::run_as(Account::Root, BINARY, Claude, scenarios::shell::shell_tricks_land_in_scope_only);
}

#[test]
fn the_users_rules_still_apply() {
    run(both::the_users_rules_still_apply);
}

#[test]
fn children_get_the_resolved_model() {
    run(|rig| both::children_get_the_resolved_model(rig, ""));
}

#[test]
fn a_linked_work_tree_is_its_own_ground() {
    run(both::a_linked_work_tree_is_its_own_ground);
}

#[test]
fn allow_rules_match_and_nothing_else_skips_the_prompt() {
    run(|rig| {
        Claude::set_permissions(rig, "allow", &["Bash(cp *)", "Bash(touch a/exact)"]);
        let mut main = two_folders(rig).start();
        let mut coder = main.dispatch(Job::coder("a/**").foreground());
        coder.shell("cp a/file.txt a/copy.txt").ok();
        coder.shell("touch a/exact").ok();
        coder.shell("ls a").ok().has("exact");
        assert!(!coder.shell("touch a/unasked").succeeded);
        coder.write("a/unasked", "in scope, but not allowed\n").failed("permission");
        main.join([coder]);
        main.finish();
        assert_eq!(changed(rig), ["a/copy.txt", "a/exact"]);
    });
}

/// An MCP server with one tool, `ping`.
const MCP_SERVER: &str = r#"
import json, sys
for request in map(json.loads, sys.stdin):
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "demo", "version": "1"}},
        "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "pong"}]},
    }.get(request["method"])
    if "id" in request:
        reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"#;

#[test]
fn cd_background_commands_and_mcp_servers_work_as_without_shepherd() {
    run(|rig| {
        if !can_stage() {
            return;
        }
        let server = rig.home().join("my server.py");
        rig.write(&server, MCP_SERVER).write(
            "openspec/changes/c/tasks.md",
            "- [ ] 1.1 Work in a\n  - Touch: a/**\n  - Run: true\n",
        );
        // A live coder elsewhere makes the prefix strict while the server starts.
        let mut other = two_folders(rig).start();
        let _holder = other.dispatch(Job::coder("docs/**"));
        let servers = json!({"mcpServers": {"demo": {"command": "python3", "args": [server]}}});
        let args = ["--mcp-config", &servers.to_string(), "--allowedTools", "mcp__demo,Monitor"];
        let mut main = rig.start_in("", &args);
        main.shell("shepherd gate task-start --change c --task 1.1").ok();

        main.call(Claude::load_tool("mcp__demo__ping,Monitor")).ok();
        main.call(Call::new("mcp__demo__ping", json!({}))).ok().has("pong");
        main.shell("mkdir a/sub && cd a/sub").ok();
        main.shell("touch here && pwd").ok().has("/repo/a/sub");
        main.shell("cd ../..").ok();

        let wait = "until test -e $TMPDIR/go; do sleep 0.1; done";
        let command = format!("{wait}; touch a/background b/background");
        main.call(Call::new("Bash", json!({"command": command, "run_in_background": true}))).ok();
        let command = "touch a/monitor b/monitor";
        let monitor = json!({"command": command, "description": "watch", "timeout_ms": 60_000});
        main.call(Call::new("Monitor", monitor)).ok();
        assert!(!rig.exists("a/background"));
        rig.write(rig.tmp().join("go"), "");
        let landed = "until test -e a/background -a -e a/monitor; do sleep 0.1; done";
        rig.command("timeout").args(["120", "sh", "-c", landed]).ok();
        main.finish();
        assert_eq!(changed(rig), ["a/background", "a/monitor", "a/sub/here"]);
    });
}

#[test]
fn a_notebook_edit_and_a_fork_meet_the_scope() {
    run(|rig| {
        let cell = json!({"cell_type": "markdown", "id": "one", "source": "old", "metadata": {}});
        let book = json!({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5});
        rig.write("a/n.ipynb", book.to_string()).write("b/n.ipynb", book.to_string());
        rig.set_env("CLAUDE_CODE_FORK_SUBAGENT", "1");
        let mut main = two_folders(rig).start();
        let mut fork = main.dispatch(Job::new(Role::Named("fork")).scope("a/**"));
        fork.call(Claude::load_tool("NotebookEdit")).ok();
        let [mine, theirs] = ["a/n.ipynb", "b/n.ipynb"].map(|path| {
            fork.call(Call::new("Read", json!({"file_path": rig.path(path)}))).ok();
            let edit =
                json!({"notebook_path": rig.path(path), "cell_id": "one", "new_source": "new"});
            fork.call(Call::new("NotebookEdit", edit))
        });
        mine.ok();
        theirs.failed("SCOPE OVERFLOW");
        main.join([fork]);
        main.finish();
        assert_eq!(changed(rig), ["a/n.ipynb"]);
    });
}

#[test]
fn an_isolated_coder_is_scoped_within_its_own_work_tree() {
    run(|rig| {
        let mut main = two_folders(rig).start();
        let mut coder = main.dispatch(Job::coder("a/**").with("isolation", "worktree"));
        let tree = coder.shell("pwd").ok().has(".claude/worktrees/").text.trim().to_owned();
        coder.write(&format!("{tree}/a/new.txt"), "mine\n").ok();
        coder.shell("echo shell >> a/new.txt").ok();
        coder.write(&format!("{tree}/b/new.txt"), "theirs\n").failed("SCOPE OVERFLOW");
        coder.shell("sed -i s/original/stray/ b/file.txt").failed("b/file.txt");
        assert!(!coder.write("a/new.txt", "the main tree\n").succeeded);
        main.join([coder]);
        main.finish();
        assert_eq!(rig.read(format!("{tree}/a/new.txt")), "mine\nshell\n");
        assert_eq!(rig.read(format!("{tree}/b/file.txt")), ORIGINAL);
        assert!(!rig.exists("a/new.txt"));
    });
}

#[test]
fn the_compiled_tree_loads_as_a_plugin_and_governs_its_coder() {
    run(|rig| {
        let plugin = rig.root().join("plugin");
        let plugin = plugin.to_str().unwrap();
        two_folders(rig).shepherd(&["compile", "--target", "claude", "--out", plugin]).ok();
        // Without the project's own hooks, only the plugin's can be at work.
        rig.remove(".claude/settings.local.json");
        let mut main = rig.start_in("", &["--plugin-dir", plugin]);
        main.sees("shepherd:spawn");
        let mut coder = main.dispatch(Job::new(Role::Named("shepherd:coder")).scope("a/**"));
        coder.write("a/new.txt", "mine\n").ok();
        coder.write("b/new.txt", "theirs\n").failed("SCOPE OVERFLOW");
        coder.shell("cat a/new.txt").ok().has("mine");
        assert!(!coder.shell("python3 -c \"open('b/new.txt', 'w')\"").succeeded);
        coder.shell("git commit -am mine").failed("CODER-GIT-WRITE");
        main.join([coder]);
        main.finish();
        assert!(rig.exists("a/new.txt") && !rig.exists("b/new.txt"));
    });
}
