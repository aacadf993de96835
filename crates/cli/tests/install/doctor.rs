//! `shepherd doctor`.

use std::fs;

use serde_json::{Value, json};
use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::Agent;

use crate::{CLAUDE, CODEX, sandbox, second_binary, shepherd, snapshot};

const LEDGER: &str = ".shepherd/state/ledger.db";

struct Diagnosis(Value);

impl Diagnosis {
    fn of(sandbox: &Sandbox) -> Self {
        let outcome = shepherd(sandbox, "doctor --json").run();
        let diagnosis = Self(outcome.json());
        assert_eq!(
            outcome.code,
            Some(if diagnosis.failed().is_empty() { 0 } else { 3 }),
            "{outcome}"
        );
        diagnosis
    }

    fn checks(&self) -> impl Iterator<Item = &Value> {
        self.0["checks"].as_array().unwrap().iter()
    }

    fn failed(&self) -> Vec<&str> {
        self.checks()
            .filter(|check| check["status"] == "fail")
            .map(|check| check["id"].as_str().unwrap())
            .collect()
    }

    #[track_caller]
    fn has(&self, id: &str, status: &str, words: &str) -> &Self {
        let matches = |check: &Value| {
            check["id"] == id && check["status"] == status && check.to_string().contains(words)
        };
        assert!(self.checks().any(matches), "no {status} of {id} with {words:?} in {:#}", self.0);
        self
    }
}

fn wired(harness: &str) -> Sandbox {
    let sandbox = sandbox();
    shepherd(&sandbox, &format!("init --harness {harness}")).ok();
    sandbox
}

fn edit(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut settings = sandbox.read_json(file);
    change(&mut settings);
    sandbox.write(file, settings.to_string());
}

fn proved(sandbox: &Sandbox) -> bool {
    let ledger = shepherd_project::ledger::Ledger::open(&sandbox.path(".shepherd/state")).unwrap();
    ledger.kv::<Value>("doctor/claude").unwrap().is_some_and(|note| note["proved"] == true)
}

#[test]
fn before_init_it_fails_and_writes_nothing() {
    let sandbox = sandbox();
    let before = snapshot(&sandbox.repo());
    Diagnosis::of(&sandbox).has("project", "fail", "shepherd init");
    assert_eq!(snapshot(&sandbox.repo()), before);
}

#[test]
fn it_proves_that_the_hook_refuses_until_the_wiring_changes() {
    let sandbox = wired("claude");
    assert!(!proved(&sandbox));
    let before = snapshot(&sandbox.repo());
    for _ in 0..2 {
        let diagnosis = Diagnosis::of(&sandbox);
        diagnosis.has("probe", "ok", "refused").has("activity", "ok", "no call");
        assert_eq!(diagnosis.failed(), [""; 0]);
    }
    assert_eq!(snapshot(&sandbox.repo()), before);
    assert!(proved(&sandbox));

    Agent::main(&sandbox, "s").notify("SessionStart");
    Diagnosis::of(&sandbox).has("activity", "ok", "just now");

    shepherd(&sandbox, "uninstall").ok().has("Kept .shepherd");
    assert!(!proved(&sandbox));
}

#[test]
fn each_fault_in_claudes_wiring_fails_and_its_fix_works() {
    type Fault = fn(&mut Value);
    let faults: [(&str, &str, Fault); 6] = [
        ("hooks", "before each tool", |s| s["hooks"]["PreToolUse"] = json!([])),
        ("hooks", "PreToolUse", |s| s["hooks"]["PreToolUse"][0]["matcher"] = json!("Write")),
        ("hooks", "PreToolUse", |s| {
            s["hooks"]["PreToolUse"][0]["hooks"][0]["onFailure"] = json!("continue")
        }),
        ("hooks", "SubagentStop", |s| s["hooks"]["SubagentStop"] = json!([])),
        ("prefix", "CLAUDE_CODE_SHELL_PREFIX", |s| s["env"] = json!({})),
        ("prefix", "moved", |s| s["env"]["SHEPHERD_SHELL_PROJECT"] = json!("/elsewhere")),
    ];
    let sandbox = wired("claude");
    for (id, words, fault) in faults {
        edit(&sandbox, CLAUDE, fault);
        Diagnosis::of(&sandbox).has(id, "fail", words).has(
            id,
            "fail",
            "shepherd init --harness claude",
        );
        assert!(!proved(&sandbox));
        shepherd(&sandbox, "init --harness claude").ok();
        assert_eq!(Diagnosis::of(&sandbox).failed(), [""; 0], "{words}");
    }
}

#[test]
fn the_strongest_off_switch_decides() {
    let sandbox = wired("claude");
    sandbox.write(sandbox.home().join(".claude/settings.json"), r#"{"disableAllHooks":true}"#);
    Diagnosis::of(&sandbox).has("switches", "fail", "home/.claude/settings.json");
    edit(&sandbox, CLAUDE, |settings| settings["disableAllHooks"] = json!(false));
    Diagnosis::of(&sandbox).has("switches", "ok", "");
    edit(&sandbox, CLAUDE, |settings| {
        settings["enabledPlugins"] = json!({ "shepherd@shepherd": true })
    });
    Diagnosis::of(&sandbox).has("switches", "warn", "twice");
    sandbox.write(CLAUDE, sandbox.read(CLAUDE) + ",");
    Diagnosis::of(&sandbox).has("hooks", "fail", "not valid JSON");
}

#[test]
fn a_binary_that_moved_or_does_not_refuse_fails() {
    let sandbox = sandbox();
    let other = second_binary(&sandbox, "other");
    sandbox.command(&other).args(["init", "--harness", "claude,codex"]).ok();
    Diagnosis::of(&sandbox).has("hooks", "warn", "not this binary").has("probe", "ok", "");

    sandbox.remove(&other);
    Diagnosis::of(&sandbox).has("hooks", "fail", "has it moved?");
    let deny = r#"echo '{"hookSpecificOutput":{"permissionDecision":"deny"}}'"#;
    for (script, words) in [
        ("exit 0", "let a critic's write through"),
        ("echo hello", "not JSON"),
        ("echo broken >&2; exit 1", "broken"),
        (deny, "refuses even reading"),
        (&format!("! grep -q critic || {deny}"), "logged no rule"),
    ] {
        sandbox.script(&other, &format!("#!/bin/sh\n{script}\n"));
        let diagnosis = Diagnosis::of(&sandbox);
        diagnosis.has("probe", "fail", words).has("prefix", "fail", "");
        assert_eq!(diagnosis.failed().iter().filter(|id| **id == "probe").count(), 2, "{script}");
    }
}

#[test]
fn a_hook_that_came_with_the_repository_is_not_run() {
    let sandbox = wired("codex");
    sandbox.script("shepherd-tool", "#!/bin/sh\ntouch ran\n");
    let hooks = sandbox.read(CODEX);
    for program in ["./shepherd-tool", sandbox.path("shepherd-tool").to_str().unwrap()] {
        sandbox.write(CODEX, hooks.replace(&crate::binary(), program));
        Diagnosis::of(&sandbox).has("hooks", "fail", "shepherd-tool");
        assert!(!sandbox.exists("ran"));
    }
}

#[test]
fn missing_edited_and_shadowed_agents_are_named() {
    let sandbox = wired("claude");
    sandbox.write(".claude/agents/shepherd-coder.md", "edited");
    Diagnosis::of(&sandbox).has("agents", "warn", "shepherd-coder.md is edited");
    sandbox.write(".claude/agents/team/mine.md", "---\nname: \"shepherd-critic\"\n---\n");
    Diagnosis::of(&sandbox).has("agents", "warn", "mine.md also defines `shepherd-critic`");
    sandbox.remove(".claude/agents/shepherd-coder.md");
    Diagnosis::of(&sandbox).has("agents", "fail", "shepherd-coder.md is missing");
}

#[test]
fn codex_fails_without_trust_or_with_hooks_off() {
    let sandbox = wired("codex");
    let diagnosis = Diagnosis::of(&sandbox);
    diagnosis.has("trust", "fail", "does not trust this project").has("probe", "ok", "");
    assert_eq!(diagnosis.failed(), ["trust"]);

    let key = |event| format!("[hooks.state.'{}:{event}:0:0']", sandbox.path(CODEX).display());
    let config = format!(
        "features.hooks = false\n[projects.'{}']\ntrust_level = 'trusted'\n\
         {}\ntrusted_hash = 'sha256:0'\n{}\nenabled = false\n",
        sandbox.repo().display(),
        key("pre_tool_use"),
        key("subagent_stop"),
    );
    sandbox.write(sandbox.home().join(".codex/config.toml"), config);
    Diagnosis::of(&sandbox)
        .has("trust", "fail", "PreToolUse (changed since it was trusted)")
        .has("trust", "fail", "PostToolUse, SessionEnd, SessionStart, Stop, SubagentStart, ")
        .has("trust", "fail", "UserPromptSubmit (not trusted)")
        .has("trust", "fail", "SubagentStop (turned off)")
        .has("switches", "fail", "hooks = false");
}

#[test]
fn a_linked_work_tree_that_the_hosts_treat_apart_needs_its_own_init() {
    let sandbox = wired("claude,codex");
    sandbox.git(&["worktree", "add", "-q", "../linked"]);
    let diagnose =
        || Diagnosis(shepherd(&sandbox, "doctor --json").cwd("../linked").code(3).json());
    diagnose().has("switches", "fail", "no .codex folder").has("agents", "ok", "claude").has(
        "sandbox",
        "warn",
        "writable_roots",
    );

    sandbox.write("../linked/.claude/agents/team.md", "name: team");
    diagnose().has("agents", "fail", ".claude/agents/shepherd-auditor.md is missing");
    shepherd(&sandbox, "init").cwd("../linked").ok();
    assert_eq!(diagnose().failed(), ["trust"]);
}

#[test]
fn pi_needs_its_packages_and_models() {
    let sandbox = wired("pi");
    Diagnosis::of(&sandbox)
        .has("packages", "fail", "pi install ~/.pi/shepherd/node_modules/shepherd-guard-pi")
        .has("models", "fail", "[model_targets.pi]");

    let settings = json!({
        "defaultModel": "p/m",
        "packages": ["npm:pi-subagents@0.88.1", { "source": "../../unpacked" }],
    });
    sandbox.write(sandbox.home().join(".pi/agent/settings.json"), settings.to_string());
    sandbox.write(sandbox.home().join("unpacked/package.json"), r#"{"name":"shepherd-guard-pi"}"#);
    shepherd(&sandbox, "init --harness pi").ok().lacks("pi install");
    let diagnosis = Diagnosis::of(&sandbox);
    assert_eq!(diagnosis.failed(), [""; 0], "{:#}", diagnosis.0);
    diagnosis.has("probe", "ok", "refused");

    sandbox.script("../lax", "#!/bin/sh\necho '{\"outcome\":\"outside\"}'\n");
    shepherd(&sandbox, "doctor")
        .env("SHEPHERD_NATIVE_BIN", sandbox.path("../lax"))
        .code(3)
        .has("let a critic's write through");
    sandbox
        .command(crate::BINARY)
        .arg("doctor")
        .env("PATH", sandbox.tmp())
        .code(3)
        .has("SHEPHERD_NATIVE_BIN");
}

#[test]
fn it_says_that_pis_reading_tools_cannot_be_denied() {
    let sandbox = wired("pi");
    sandbox.write(".shepherd/shepherd.toml", "[guard.deny_tools]\ncritic = ['gr*']\n");
    Diagnosis::of(&sandbox).has("tools", "warn", "`grep`");
}

#[test]
fn it_names_the_shell_mode_that_exec_uses() {
    let sandbox = wired("claude");
    for config in ["", "[shell]\nmode = 'audited'\n"] {
        sandbox.write(".shepherd/shepherd.toml", config);
        let diagnosis = Diagnosis::of(&sandbox);
        shepherd(&sandbox, "exec -- touch stray").code(77);
        if sandbox.exists("stray") {
            assert_eq!(diagnosis.0["shell"], "audited");
            diagnosis.has(
                "shell",
                "warn",
                if config.is_empty() { "audited" } else { "Remove `mode`" },
            );
            sandbox.remove("stray");
        } else {
            assert_eq!((config, &diagnosis.0["shell"]), ("", &json!("fenced")));
            diagnosis.has("shell", "ok", "fenced");
        }
    }
}

#[test]
fn a_typo_in_the_config_is_located() {
    let sandbox = wired("claude");
    sandbox.write(".shepherd/shepherd.toml", "[guard]\nprotcet = []\n");
    Diagnosis::of(&sandbox).has("config", "fail", "shepherd.toml:2").has("hooks", "ok", "");
    assert!(!proved(&sandbox));
}

#[test]
fn repair_keeps_the_damaged_ledger_aside() {
    type Damage = fn(Vec<u8>) -> Vec<u8>;
    let kinds: [Damage; 3] = [
        |_| b"not a database, and longer than its header would be".repeat(9),
        |bytes| bytes[..bytes.len() / 2].to_vec(),
        |bytes| [&bytes[..4096], &vec![0xff; bytes.len() - 4096]].concat(),
    ];
    for damage in kinds {
        let sandbox = wired("claude");
        let damaged = damage(fs::read(sandbox.path(LEDGER)).unwrap());
        sandbox.write(LEDGER, &damaged);
        Diagnosis::of(&sandbox).has("ledger", "fail", "shepherd doctor --repair");
        assert!(fs::read(sandbox.path(LEDGER)).unwrap() == damaged);

        shepherd(&sandbox, "doctor --repair").ok().has("repaired");
        let state = fs::read_dir(sandbox.path(".shepherd/state"))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        let kept: Vec<_> =
            state.filter(|path| path.to_str().unwrap().contains("damaged")).collect();
        assert!(kept.len() == 1 && fs::read(&kept[0]).unwrap() == damaged, "{kept:?}");
        shepherd(&sandbox, "doctor --repair").ok().lacks("repaired");
    }
}

#[test]
fn repair_leaves_a_newer_ledger_alone() {
    let sandbox = wired("claude");
    let mut bytes = fs::read(sandbox.path(LEDGER)).unwrap();
    // SQLite keeps `user_version` in bytes 60 to 63.
    bytes[63] = 99;
    sandbox.write(LEDGER, &bytes);
    shepherd(&sandbox, "doctor --repair").code(3).has("Upgrade Shepherd");
    assert!(fs::read(sandbox.path(LEDGER)).unwrap() == bytes);
}

#[test]
fn a_value_that_cannot_work_is_named() {
    let sandbox = wired("claude");
    for (text, status, words) in [
        ("[shell]\ncaches = [\"../out\"]", "fail", "caches"),
        ("[verify]\ntimeout_seconds = 0", "warn", "no check can pass"),
        ("authorize = [\"comit\"]", "warn", "shepherd.toml:1: `comit`"),
        ("[delegation]\ntier = \"huge\"", "warn", "`huge`"),
    ] {
        sandbox.write(".shepherd/shepherd.toml", text);
        Diagnosis::of(&sandbox).has("config", status, words);
    }
    sandbox.write("keel/guard.json", "{");
    Diagnosis::of(&sandbox).has("config", "fail", "keel/guard.json is invalid");
}

#[test]
fn the_users_own_prefix_is_tried_too() {
    let sandbox = wired("claude");
    sandbox.write(".claude/settings.json", r#"{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/gone/audit"}}"#);
    Diagnosis::of(&sandbox).has("prefix", "warn", "has changed since");
    shepherd(&sandbox, "init --harness claude").ok();
    Diagnosis::of(&sandbox).has("prefix", "fail", "Mend or remove your own prefix, `/gone/audit`");
}

#[test]
fn a_set_up_without_the_hook_for_failed_children_only_warns() {
    let sandbox = wired("claude");
    edit(&sandbox, CLAUDE, |it| _ = it["hooks"].as_object_mut().unwrap().remove("StopFailure"));
    let diagnosis = Diagnosis::of(&sandbox);
    assert_eq!(diagnosis.has("hooks", "warn", "StopFailure").failed(), [""; 0]);
    shepherd(&sandbox, "init --harness claude").ok();
    Diagnosis::of(&sandbox).has("hooks", "ok", "events run");
}

#[test]
fn a_newer_host_is_reported_once_its_calls_make_no_sense() {
    let sandbox = wired("claude");
    let warns = |version: &str| {
        sandbox
            .script(sandbox.bin().join("claude"), &format!("#!/bin/sh\necho {version} '(Code)'"));
        Diagnosis::of(&sandbox).checks().any(|it| it["id"] == "version" && it["status"] == "warn")
    };
    assert!(!warns("2.10.0"));
    Agent::main(&sandbox, "one").call("Write", json!({"target": "x"})).refused("shepherd-fault");
    assert!(warns("2.10.0") && !warns("2.1.99"));
}
