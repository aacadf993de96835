//! `shepherd init`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};
use shepherd_testkit::Sandbox;

use crate::{CLAUDE, CODEX, binary, sandbox, second_binary, shepherd, snapshot};

fn hosts(setup: &Value) -> Vec<&str> {
    setup["hosts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|host| host["harness"].as_str().unwrap())
        .collect()
}

#[test]
fn it_wires_both_hosts_and_leaves_only_the_config_to_commit() {
    let sandbox = sandbox();
    sandbox.mkdir("deep/er");
    shepherd(&sandbox, "init --harness claude --harness codex")
        .cwd("deep/er")
        .ok()
        .has("/hooks")
        .has("prefix_rule")
        .lacks("warning");

    let claude = sandbox.read_json(CLAUDE);
    let guard = json!({
        "type": "command", "command": binary(), "args": ["hook", "--harness", "claude"], "timeout": 30, "onFailure": "block"
    });
    assert_eq!(claude["hooks"]["PreToolUse"], json!([{ "hooks": [guard] }]));
    assert_eq!(
        claude["env"],
        json!({
            "CLAUDE_CODE_SHELL_PREFIX": binary().replace("/debug/shepherd", "/debug/././shepherd"),
            "SHEPHERD_SHELL_PROJECT": sandbox.repo(),
        })
    );
    assert_eq!(
        sandbox.read_json(CODEX)["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"],
        "block"
    );

    let conductor = sandbox.read(".claude/agents/shepherd-conductor.md");
    assert!(
        conductor.contains("`shepherd-coder`") && !conductor.contains("shepherd:"),
        "{conductor}"
    );
    assert!(
        sandbox.exists(".claude/skills/shepherd-context/SKILL.md")
            && !sandbox.exists(".claude/skills/context")
    );
    assert!(
        sandbox.exists(".agents/skills/spawn/SKILL.md")
            && sandbox.exists(".shepherd/state/ledger.db")
    );
    assert_eq!(
        sandbox.git(&["status", "--porcelain", "-uall"]),
        "?? .shepherd/.gitignore\n?? .shepherd/shepherd.toml"
    );
    assert!(!sandbox.home().join(".codex").exists(), "trust is the user's to give");
}

#[test]
fn the_prompt_to_try_names_the_projects_own_folder_of_tests() {
    let sandbox = sandbox();
    sandbox.mkdir("spec");
    shepherd(&sandbox, "init --harness claude").ok().has("Scope: spec/**");
}

#[test]
fn twice_gives_the_same_bytes() {
    let sandbox = sandbox();
    sandbox.write(CLAUDE, r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/opt/audit"}}"#);
    sandbox.write(
        sandbox.home().join(".pi/agent/settings.json"),
        r#"{"defaultProvider":"p","defaultModel":"m"}"#,
    );
    shepherd(&sandbox, "init --harness claude,codex,pi").ok();
    let first = snapshot(&sandbox.repo());
    shepherd(&sandbox, "init").ok();
    assert_eq!(snapshot(&sandbox.repo()), first);

    fs::remove_dir_all(sandbox.path(".shepherd/state")).unwrap();
    shepherd(&sandbox, "init").ok();
    assert_eq!(snapshot(&sandbox.repo()), first);
}

#[test]
fn it_finds_the_hosts_in_use() {
    let sandbox = sandbox();
    let only_ours = |line| shepherd(&sandbox, line).env("PATH", sandbox.bin());
    assert!(sandbox.add_tool("git"));
    let setup = only_ours("init --json").json();
    assert_eq!(hosts(&setup), ["claude"]);
    assert!(setup["warnings"][0].as_str().unwrap().contains("found no host"), "{setup}");

    only_ours("uninstall").ok();
    sandbox
        .script(sandbox.bin().join("codex"), "#!/bin/sh\n")
        .mkdir(sandbox.home().join(".pi/agent"));
    assert_eq!(hosts(&only_ours("init --json").json()), ["codex", "pi"]);
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn the_users_own_settings_keep_their_text_and_position() {
    let sandbox = sandbox();
    let head = "\u{feff}{\r\n\t\"z\": 1.50,\r\n\t\"permissions\": {\"deny\": [\"Bash(rm *)\", \
        \"\\u00e9\"]},\r\n";
    let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}"#;
    sandbox.write(
        CLAUDE,
        format!(
            "{head}\t\"hooks\": {{\r\n\t\t\"PreToolUse\": [\r\n\
             \t\t\t{theirs}\r\n\t\t]\r\n\t}}\r\n}}"
        ),
    );
    shepherd(&sandbox, "init --harness claude").ok();

    let text = sandbox.read(CLAUDE);
    assert!(
        text.starts_with(head) && text.contains(&format!("[\r\n\t\t\t{theirs},\r\n")),
        "{text}"
    );
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap();
    assert_eq!(settings["hooks"]["PreToolUse"][1]["hooks"][0]["command"], binary());
}

#[test]
fn an_earlier_shell_prefix_is_chained_wherever_it_was_set() {
    let prefix = r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/opt/audit -q"}}"#;
    for file in
        [Some(CLAUDE), Some(".claude/settings.json"), Some("../home/.claude/settings.json"), None]
    {
        let sandbox = sandbox();
        let init = shepherd(&sandbox, "init --harness claude");
        match file {
            Some(file) => {
                sandbox.write(file, prefix);
                init.ok()
            }
            None => init.env("CLAUDE_CODE_SHELL_PREFIX", "/opt/audit -q").ok(),
        };
        assert_eq!(
            sandbox.read_json(CLAUDE)["env"]["SHEPHERD_SHELL_NEXT"],
            "/opt/audit -q",
            "{file:?}"
        );
    }

    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude")
        .env("CLAUDE_CODE_SHELL_PREFIX", "/old/shepherd --shell")
        .ok();
    assert_eq!(sandbox.read_json(CLAUDE)["env"].get("SHEPHERD_SHELL_NEXT"), None);
}

#[test]
fn settings_that_cannot_be_read_one_way_are_reported_and_left_untouched() {
    let deep = "[".repeat(100_000);
    for (text, cause) in [
        (&b"{\n  \"a\": 1,\n}"[..], "line 3"),
        (b"{ // mine\n}", "no comments"),
        (b"[]", "must hold a JSON object"),
        (br#"{"hooks": []}"#, "\"hooks\" must be an object"),
        (br#"{"hooks": {"Stop": {}}}"#, "\"Stop\" must be a list"),
        (br#"{"hooks": {}, "hooks": {}}"#, "\"hooks\" twice"),
        (b"\xff\xfe{\0}\0", "UTF-8"),
        (deep.as_bytes(), "recursion limit"),
    ] {
        let sandbox = sandbox();
        sandbox.write(CLAUDE, text);
        shepherd(&sandbox, "init --harness claude,codex")
            .code(1)
            .stderr_has(CLAUDE)
            .stderr_has(cause);
        assert_eq!(fs::read(sandbox.path(CLAUDE)).unwrap(), text);
        assert!(!sandbox.exists(".claude/agents") && sandbox.exists(CODEX), "{cause}");
    }
}

#[test]
fn a_private_linked_settings_file_stays_private_and_linked() {
    let sandbox = sandbox();
    let real = sandbox.home().join("dotfiles/claude.json");
    sandbox.write(&real, r#"{"env":{"KEY":"secret"}}"#).mkdir(".claude").symlink(&real, CLAUDE);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    shepherd(&sandbox, "init --harness claude").ok();
    assert!(sandbox.path(CLAUDE).is_symlink() && sandbox.read(&real).contains("PreToolUse"));
    for file in [real, sandbox.path(".shepherd/state/install.json")] {
        assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn the_users_own_agents_skills_and_config_are_kept() {
    let sandbox = sandbox();
    sandbox
        .write(".claude/skills/shepherd-start/SKILL.md", "mine")
        .write(".shepherd/shepherd.toml", "# mine")
        .write(".shepherd/.gitignore", "/state");
    shepherd(&sandbox, "init --harness claude")
        .ok()
        .has("kept")
        .has("skills/shepherd-start/SKILL.md");
    sandbox.write(".claude/agents/shepherd-coder.md", "edited");
    shepherd(&sandbox, "init --harness claude").ok().has("shepherd-coder.md, which is edited");

    assert_eq!(sandbox.read(".claude/skills/shepherd-start/SKILL.md"), "mine");
    assert_eq!(sandbox.read(".claude/agents/shepherd-coder.md"), "edited");
    assert_eq!(sandbox.read(".shepherd/shepherd.toml"), "# mine");
    assert_eq!(sandbox.read(".shepherd/.gitignore"), "/state\nlanes/\nshepherd.local.toml\n");
    assert!(
        sandbox.git(&["status", "--porcelain", "-uall"]).contains("skills/shepherd-start/SKILL.md")
    );
}

#[test]
fn a_moved_binary_replaces_its_hooks_where_they_stand() {
    let sandbox = sandbox();
    let old = second_binary(&sandbox, "it's old");
    sandbox.command(&old).args(["init", "--harness", "claude,codex"]).ok();
    let mut codex = sandbox.read_json(CODEX);
    let command = codex["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(
        shlex::split(command).unwrap(),
        [old.to_str().unwrap(), "hook", "--harness", "codex"]
    );
    let theirs = json!({ "hooks": [{ "type": "command", "command": "lint" }] });
    codex["hooks"]["PreToolUse"].as_array_mut().unwrap().push(theirs.clone());
    sandbox.write(CODEX, codex.to_string());

    shepherd(&sandbox, "init --harness claude,codex").ok();
    assert!(!sandbox.read(CLAUDE).contains("s old") && !sandbox.read(CODEX).contains("s old"));
    let groups = &sandbox.read_json(CODEX)["hooks"]["PreToolUse"];
    assert_eq!((&groups[1], &groups[2]), (&theirs, &Value::Null));
}

#[test]
fn from_a_linked_work_tree_it_wires_the_main_one() {
    let sandbox = sandbox();
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    shepherd(&sandbox, "init --harness claude,codex").cwd("../linked").ok().has("writable_roots");
    assert!(
        sandbox.exists(CLAUDE)
            && sandbox.exists(CODEX)
            && sandbox.exists("../linked/.codex/agents/shepherd-coder.toml")
    );
    assert_eq!(sandbox.git(&["-C", "../linked", "status", "--porcelain"]), "");

    shepherd(&sandbox, "uninstall").ok();
    assert_eq!(snapshot(&sandbox.path("../linked")).into_keys().collect::<Vec<_>>(), [".git"]);
}

#[test]
fn a_bare_repositorys_work_tree_is_wired_itself() {
    let sandbox = sandbox();
    sandbox.git(&["clone", "-q", "--bare", ".", "../bare.git"]);
    sandbox.git(&["-C", "../bare.git", "worktree", "add", "-q", "../tree"]);
    let before = snapshot(&sandbox.path("../tree"));
    shepherd(&sandbox, "init --harness claude").cwd("../tree").ok();
    assert!(
        sandbox.exists(format!("../tree/{CLAUDE}"))
            && sandbox.exists("../tree/.shepherd/shepherd.toml")
    );
    shepherd(&sandbox, "uninstall").cwd("../tree").ok();
    assert_eq!(snapshot(&sandbox.path("../tree")), before);
}

#[test]
fn a_tracked_hooks_file_gets_a_warning() {
    let sandbox = sandbox();
    sandbox.write(CODEX, "{}").commit("Share hooks");
    shepherd(&sandbox, "init --harness codex").ok().has("git tracks .codex/hooks.json");
}

#[test]
fn pi_gets_targets_from_its_own_default_model() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness pi")
        .ok()
        .has("pi install ~/.pi/shepherd/node_modules/shepherd-guard-pi")
        .has("no default model");

    sandbox.write(
        sandbox.home().join(".pi/agent/settings.json"),
        r#"{"defaultProvider":"mock","defaultModel":"main"}"#,
    );
    sandbox.write(".shepherd/shepherd.toml", "[model_targets.pi]\neconomy = 'team/small'\n");
    sandbox.write(".shepherd/shepherd.local.toml", "# mine\n[spawn]\nmax_parallel = 2\n");
    shepherd(&sandbox, "init --harness pi").ok().lacks("no default model");
    let model =
        |role| shepherd(&sandbox, &format!("models resolve {role} --harness pi")).ok().stdout;
    assert_eq!(
        ["discovery", "coder", "engineer"].map(model),
        ["team/small\n", "mock/main:medium\n", "mock/main:high\n"]
    );
    assert!(
        sandbox
            .read(".shepherd/shepherd.local.toml")
            .starts_with("# mine\n[spawn]\nmax_parallel = 2\n")
    );
}

#[test]
fn every_setting_in_the_config_is_valid_once_uncommented() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude").ok();
    let config = sandbox.read(".shepherd/shepherd.toml");
    let is_setting = |line: &&str| line.starts_with('[') || line.split(' ').nth(1) == Some("=");
    let settings: Vec<_> =
        config.lines().filter_map(|line| line.strip_prefix("# ")).filter(is_setting).collect();
    assert!(settings.len() > 20, "{settings:?}");
    sandbox.write(".shepherd/shepherd.toml", settings.join("\n"));
    assert_eq!(
        shepherd(&sandbox, "models resolve coder --harness claude --json").json()["source"],
        "config"
    );
}

#[test]
fn outside_a_repository_it_writes_nothing() {
    let sandbox = Sandbox::without_git(crate::BINARY);
    shepherd(&sandbox, "init").code(1).stderr_has("git init");
    assert!(snapshot(&sandbox.repo()).is_empty());
}

#[test]
fn it_tells_the_roles_models_and_prints_allow_rules_without_adding_them() {
    let sandbox = sandbox();
    sandbox.write(".shepherd/shepherd.toml", "[models]\ncoder = 'economy'\n");
    let said = shepherd(&sandbox, "init --harness claude").ok();
    let models = said.stdout.lines().find(|line| line.contains("Models: ")).unwrap();
    let cheapest = models.split("; ").find(|group| group.contains("on haiku")).unwrap();
    assert!(cheapest.contains("coder"), "{models}");
    said.has(r#""Bash(shepherd status *)""#).lacks("shepherd doctor *").lacks("shepherd release");
    assert!(sandbox.read_json(CLAUDE)["permissions"].is_null());
}

#[test]
fn skills_get_a_prefix_and_leave_the_users_own_alone() {
    let sandbox = sandbox();
    let own = "---\nname: start\n---\nStart the dev server.\n";
    sandbox.write(".claude/skills/start/SKILL.md", own);
    shepherd(&sandbox, "init --harness claude,codex").ok().lacks("kept");
    assert_eq!(sandbox.read(".claude/skills/start/SKILL.md"), own);
    for skills in [".claude/skills", ".agents/skills"] {
        let read = |name: &str| sandbox.read(format!("{skills}/{name}/SKILL.md"));
        assert!(read("shepherd-start").starts_with("---\nname: shepherd-start\n"));
        assert!(read("spawn").contains("the `shepherd-plant` skill"));
        assert!(sandbox.exists(format!("{skills}/shepherd-plant/role.md")));
        assert!(
            sandbox.exists(format!("{skills}/shepherd"))
                && !sandbox.exists(format!("{skills}/plant"))
        );
    }
}

#[test]
fn an_upgrade_removes_the_skills_that_had_no_prefix_unless_they_were_edited() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude").ok();
    let record = ".shepherd/state/install.json";
    for name in ["start", "bridge"] {
        sandbox.sh(&format!("mv .claude/skills/shepherd-{name} .claude/skills/{name}")).ok();
        let older = sandbox.read(record).replace(&format!("/shepherd-{name}"), &format!("/{name}"));
        sandbox.write(record, older);
    }
    sandbox.write(".claude/skills/bridge/SKILL.md", "Mine now.\n");
    shepherd(&sandbox, "init").ok().has("bridge/SKILL.md, which was edited");
    assert!(
        !sandbox.exists(".claude/skills/start") && sandbox.exists(".claude/skills/shepherd-start")
    );
    assert_eq!(sandbox.read(".claude/skills/bridge/SKILL.md"), "Mine now.\n");
}

#[test]
fn the_users_prettier_still_passes() {
    let modules = match shepherd_testkit::npm::install(&["prettier@3.10.3"]) {
        Ok(modules) => modules,
        Err(why) => return shepherd_testkit::cannot_run(&why),
    };
    let sandbox = sandbox();
    assert!(sandbox.add_tool("node"));
    let options = "singleQuote: true\nproseWrap: always\n";
    sandbox.write(".prettierrc", options).write("own.md", "# Own\n");
    shepherd(&sandbox, "init --harness claude,codex").ok();
    let check = || {
        sandbox
            .command("node")
            .arg(modules.join("prettier/bin/prettier.cjs"))
            .args(["--check", "."])
    };
    check().ok();
    sandbox.write("own.md", "#  Own\n");
    check().code(1).has("own.md").lacks("SKILL.md");
}
