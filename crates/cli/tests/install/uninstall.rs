//! `shepherd uninstall`.

use std::fs;
use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use shepherd_hosts::known::claude::prefix::setting_for;

use crate::{CLAUDE, CODEX, binary, sandbox, shepherd, snapshot};

const INIT: &str = "init --harness claude,codex,pi";

#[test]
fn it_restores_the_repository_byte_for_byte() {
    for settings in [
        None,
        Some(""),
        Some("{}"),
        Some("\u{feff}{ \"hooks\" : { \"Stop\":[] } ,\r\n \"env\":{}}\r\n\r\n"),
        Some(
            r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"\/opt\/audit"},"hooks":{"Stop":[{"hooks":[{"command":"x"}]}]}}"#,
        ),
    ] {
        let sandbox = sandbox();
        sandbox
            .mkdir(".agents")
            .write(sandbox.home().join(".pi/agent/settings.json"), r#"{"defaultModel":"p/m"}"#);
        if let Some(text) = settings {
            sandbox.write(CLAUDE, text).write(CODEX, text).write(".git/info/exclude", "*.log");
        }
        let before = snapshot(&sandbox.repo());
        shepherd(&sandbox, INIT).ok();
        shepherd(&sandbox, INIT).ok();
        assert_ne!(snapshot(&sandbox.repo()), before);
        shepherd(&sandbox, "uninstall").ok();
        assert_eq!(snapshot(&sandbox.repo()), before, "{settings:?}");
        shepherd(&sandbox, "uninstall").ok().has("nothing to unwire");
        assert_eq!(snapshot(&sandbox.repo()), before, "{settings:?}");
    }
}

#[test]
fn from_settings_changed_since_it_removes_exactly_ours() {
    let theirs = json!({ "type": "command", "command": "shepherd status" });
    for between in ["nothing", "init again", "lose the record"] {
        let sandbox = sandbox();
        sandbox.write(CLAUDE, r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/opt/audit"}}"#);
        shepherd(&sandbox, INIT).ok();
        let mut settings = sandbox.read_json(CLAUDE);
        settings["permissions"] = json!({ "allow": ["Bash(ls)"] });
        settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(theirs.clone());
        sandbox.write(CLAUDE, settings.to_string());
        sandbox.write(".git/info/exclude", sandbox.read(".git/info/exclude") + "*.log\n");
        match between {
            "init again" => drop(shepherd(&sandbox, INIT).ok()),
            "lose the record" => fs::remove_dir_all(sandbox.path(".shepherd/state")).unwrap(),
            _ => {}
        }

        shepherd(&sandbox, "uninstall").ok();
        let expected = json!({
            "env": { "CLAUDE_CODE_SHELL_PREFIX": "/opt/audit" },
            "hooks": { "Stop": [{ "hooks": [theirs] }] },
            "permissions": { "allow": ["Bash(ls)"] },
        });
        assert_eq!(sandbox.read_json(CLAUDE), expected, "{between}");
        assert_eq!(sandbox.read(".git/info/exclude"), "*.log\n", "{between}");
        assert!(!sandbox.exists(".codex") && !sandbox.exists(".claude/agents"), "{between}");
    }
}

#[test]
fn an_inherited_prefix_is_not_left_behind() {
    let sandbox = sandbox();
    sandbox.write(".claude/settings.json", r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/opt/audit"}}"#);
    shepherd(&sandbox, "init --harness claude").ok();
    sandbox.write(CLAUDE, sandbox.read(CLAUDE).replacen('{', "{\n  \"model\": \"opus\",", 1));
    shepherd(&sandbox, "uninstall").ok();
    assert_eq!(sandbox.read(CLAUDE), "{\n  \"model\": \"opus\"\n}\n");
}

#[test]
fn the_users_work_stays() {
    let sandbox = sandbox();
    shepherd(&sandbox, INIT).ok();
    sandbox
        .write(".claude/agents/shepherd-coder.md", "edited")
        .write(".shepherd/shepherd.toml", "# edited");
    sandbox.git(&["add", "-f", ".agents/skills/shepherd-plant"]);
    shepherd(&sandbox, "uninstall")
        .ok()
        .has("Kept .claude/agents/shepherd-coder.md")
        .has("Kept .shepherd")
        .has("pi remove");
    assert_eq!(sandbox.read(".claude/agents/shepherd-coder.md"), "edited");
    assert_eq!(sandbox.read(".shepherd/shepherd.toml"), "# edited");
    assert!(
        sandbox.exists(".agents/skills/shepherd-plant/SKILL.md")
            && !sandbox.exists(".agents/skills/spawn")
    );
}

#[test]
fn a_used_or_committed_folder_stays() {
    for work in [
        ".shepherd/state/held/1",
        ".shepherd/runs/export/seed.md",
        ".shepherd/shepherd.local.toml",
        "commit",
    ] {
        let sandbox = sandbox();
        shepherd(&sandbox, "init --harness claude").ok();
        if work == "commit" {
            sandbox.commit("Use Shepherd")
        } else {
            sandbox.write(work, "# mine")
        };
        shepherd(&sandbox, "uninstall").ok().has("Kept .shepherd");
        assert!(sandbox.exists(".shepherd/shepherd.toml") && !sandbox.exists(".claude"), "{work}");
    }
}

#[test]
fn one_host_can_go_alone() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude").ok();
    let before = snapshot(&sandbox.repo());
    shepherd(&sandbox, "init --harness codex").ok();
    assert_eq!(
        shepherd(&sandbox, "uninstall --harness codex --json").json()["hosts"],
        json!(["codex"])
    );
    assert_eq!(snapshot(&sandbox.repo()), before);
}

#[test]
fn settings_broken_since_are_left_until_they_are_fixed() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude").ok();
    let good = sandbox.read(CLAUDE);
    sandbox.write(CLAUDE, format!("{good},"));
    let before = snapshot(&sandbox.repo());
    shepherd(&sandbox, "uninstall").code(1).stderr_has("not valid JSON");
    assert_eq!(snapshot(&sandbox.repo()), before);

    sandbox.write(CLAUDE, good);
    shepherd(&sandbox, "uninstall").ok();
    assert!(!sandbox.exists(".claude") && !sandbox.exists(".shepherd"));
}

fn settings() -> impl Strategy<Value = Value> {
    let group = "[a-z \"\\\\é]{0,6}"
        .prop_map(|command| json!({ "hooks": [{ "type": "command", "command": command }] }));
    let hooks = prop::collection::btree_map(
        "PreToolUse|Stop|Notification",
        prop::collection::vec(group, 0..3),
        0..3,
    );
    let env = prop::collection::btree_map("A|CLAUDE_CODE_SHELL_PREFIX", "[a-z/ ]{0,6}", 0..3);
    let parts = [
        hooks.prop_map(|hooks| ("hooks", json!(hooks))).boxed(),
        env.prop_map(|env| ("env", json!(env))).boxed(),
    ];
    parts.map(prop::option::of).prop_map(|parts| parts.into_iter().flatten().collect())
}

proptest! {
    #![proptest_config(Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_settings_survive_even_when_reformatted_in_between(original in settings(), pretty: bool) {
        let sandbox = sandbox();
        sandbox.write(CLAUDE, if pretty { format!("{original:#}") } else { original.to_string() });
        shepherd(&sandbox, "init --harness claude").ok();
        sandbox.write(CLAUDE, sandbox.read_json(CLAUDE).to_string());
        shepherd(&sandbox, "uninstall").ok();
        prop_assert_eq!(sandbox.read_json(CLAUDE), original);
    }
}

#[test]
fn in_an_inner_repository_it_leaves_the_outer_one_wired() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude").ok();
    sandbox.git(&["init", "-q", "inner"]);
    let before = sandbox.read(CLAUDE);
    shepherd(&sandbox, "uninstall").cwd(sandbox.path("inner")).ok().has("nothing to unwire");
    assert_eq!(sandbox.read(CLAUDE), before);
}

#[test]
fn the_hooks_of_a_renamed_binary_go_once_it_has_gone() {
    let sandbox = sandbox();
    sandbox.write(CLAUDE, "{}");
    shepherd(&sandbox, "init --harness claude").ok();
    let text = sandbox.read(CLAUDE).replace(&binary(), "/gone/guard");
    sandbox.write(CLAUDE, text.replace(&setting_for(&binary()), "/gone/././guard"));
    shepherd(&sandbox, "init --harness claude").ok();
    assert!(!sandbox.read(CLAUDE).contains("/gone/"));
    shepherd(&sandbox, "uninstall").ok();
    assert_eq!(sandbox.read_json(CLAUDE), json!({}));
}

#[test]
fn a_shared_prefix_is_followed_and_never_becomes_the_users_own() {
    let sandbox = sandbox();
    let share = |prefix: &str| {
        let settings = json!({ "env": { "CLAUDE_CODE_SHELL_PREFIX": prefix } });
        sandbox.write(".claude/settings.json", settings.to_string());
    };
    share("/opt/old");
    shepherd(&sandbox, "init --harness claude").ok();
    share("/opt/new");
    shepherd(&sandbox, "init --harness claude").ok();
    assert_eq!(sandbox.read_json(CLAUDE)["env"]["SHEPHERD_SHELL_NEXT"], "/opt/new");
    share("/opt/newer");
    fs::remove_dir_all(sandbox.path(".shepherd/state")).unwrap();
    shepherd(&sandbox, "uninstall").ok();
    assert!(!sandbox.exists(CLAUDE));
}

#[test]
fn symlinked_settings_are_hidden_from_git_and_stay() {
    let sandbox = sandbox();
    sandbox.write("tools/claude/local.json", "{}").commit("Keep the settings elsewhere");
    symlink("tools/claude", sandbox.path(".claude")).unwrap();
    symlink("local.json", sandbox.path(CLAUDE)).unwrap();
    sandbox.commit("Link them");
    shepherd(&sandbox, "init --harness claude").ok();
    assert_eq!(sandbox.git(&["ls-files", "--others", "--exclude-standard", "tools"]), "");
    fs::remove_dir_all(sandbox.path(".shepherd/state")).unwrap();
    shepherd(&sandbox, "uninstall").ok();
    assert!(sandbox.path(CLAUDE).is_symlink());
    assert_eq!(sandbox.read_json(CLAUDE), json!({}));
}

#[test]
fn a_copy_leaves_the_originals_work_trees_alone() {
    let sandbox = sandbox();
    let (linked, copy) = (sandbox.root().join("linked"), sandbox.root().join("copy"));
    sandbox.write("a", "").commit("Start");
    sandbox.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    shepherd(&sandbox, "init --harness codex").cwd(&linked).ok();
    sandbox.command("cp").arg("-a").arg(sandbox.repo()).arg(&copy).ok();
    let before = snapshot(&linked);
    shepherd(&sandbox, "uninstall").cwd(&copy).ok();
    assert_eq!(snapshot(&linked), before);
    assert!(!copy.join(CODEX).exists());
}

#[test]
fn every_work_tree_of_a_bare_repository_is_unwired() {
    let sandbox = sandbox();
    sandbox.write("a", "").commit("Start");
    sandbox.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    let trees = ["one", "two"].map(|name| sandbox.root().join(name));
    for tree in &trees {
        sandbox.git(&["-C", "../bare.git", "worktree", "add", "-q", tree.to_str().unwrap()]);
        shepherd(&sandbox, "init --harness claude").cwd(tree).ok();
    }
    shepherd(&sandbox, "uninstall").cwd(&trees[0]).ok();
    assert!(trees.iter().all(|tree| !tree.join(".claude").exists()));
}

#[test]
fn pis_models_keep_the_local_configs_line_ends() {
    let (sandbox, local) = (sandbox(), ".shepherd/shepherd.local.toml");
    let before = "\u{feff}[log]\r\nkeep_days = 3\r\n";
    sandbox.write(sandbox.home().join(".pi/agent/settings.json"), r#"{"defaultModel":"p/m"}"#);
    sandbox.write(local, before);
    shepherd(&sandbox, "init --harness pi").ok();
    let after = sandbox.read(local);
    assert!(after.starts_with(before) && after.ends_with("\"p/m:high\"\r\n"), "{after:?}");
}
