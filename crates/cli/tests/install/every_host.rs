//! Every host wired in one repository, where they read and share one another's files.

use std::path::Path;

use shepherd_policy::Harness;
use shepherd_testkit::Sandbox;

use crate::{sandbox, shepherd, snapshot};

const SKILL: &str = "skills/spawn/SKILL.md";

fn init_all(sandbox: &Sandbox) {
    let all: Vec<_> = Harness::ALL.iter().map(|harness| harness.as_str()).collect();
    sandbox.shepherd(&["init", "--harness", &all.join(",")]).ok().lacks("kept");
}

fn status(sandbox: &Sandbox, id: &str, harness: Option<&str>) -> Option<String> {
    let found = shepherd(sandbox, "doctor --json").run().json();
    let mut checks = found["checks"].as_array().unwrap().iter();
    let check = checks.find(|check| check["id"] == id && check["harness"].as_str() == harness)?;
    Some(format!("{}: {}", check["status"].as_str()?, check["summary"].as_str()?))
}

#[test]
fn linked_settings_with_other_tools_hooks_come_back_byte_for_byte() {
    let nested = "{\r\n\t\"hooks\": {\"PreToolUse\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"lint\"}]}]}\r\n}";
    let flat = "{ \"hooks\": { \"PreToolUse\": [{ \"bash\": \"lint\" }], \"preToolUse\": [{ \"bash\": \"x\" }] } }\n";
    let files = [
        (".claude/settings.local.json", nested),
        (".codex/hooks.json", nested),
        (".github/copilot/settings.local.json", flat),
    ];
    let sandbox = sandbox();
    let real = |name: &str| sandbox.home().join("dotfiles").join(name);
    for (name, text) in files {
        sandbox.write(real(name), text).symlink(real(name), name);
    }
    sandbox
        .write(".opencode/plugins/theirs.js", "export {};\n")
        .write("opencode.json", "{ // x\n}");
    let before = snapshot(&sandbox.repo());

    init_all(&sandbox);
    for (name, _) in files {
        let text = sandbox.read(real(name));
        assert!(text.contains("\"lint\"") && text.contains("--harness"), "{text}");
    }
    shepherd(&sandbox, "uninstall").ok();
    assert_eq!(snapshot(&sandbox.repo()), before);
    assert!(files.iter().all(|(name, _)| sandbox.path(name).is_symlink()));
}

#[test]
fn hosts_share_a_linked_folder_of_skills() {
    for has_target in [true, false] {
        let sandbox = sandbox();
        sandbox.symlink("../.agents/skills", ".claude/skills").commit("Link the skills");
        if has_target {
            sandbox.mkdir(".agents/skills");
        }
        let before = snapshot(&sandbox.repo());
        init_all(&sandbox);
        init_all(&sandbox);
        assert_eq!(sandbox.git(&["status", "--porcelain"]).trim(), "?? .shepherd/");
        let skill = sandbox.read(Path::new(".claude").join(SKILL));
        assert!(skill.contains("`spawn_agent`") && skill.contains("`Agent` or `task`"), "{skill}");

        shepherd(&sandbox, "uninstall --harness claude,copilot,opencode,pi").ok();
        assert_eq!(
            status(&sandbox, "agents", Some("codex")).unwrap(),
            "ok: the roles and skills are current"
        );
        shepherd(&sandbox, "uninstall").ok();
        assert!(!sandbox.exists(Path::new(".agents").join(SKILL)));
        assert_eq!(sandbox.exists(".agents/skills"), has_target);
        assert_eq!(
            snapshot(&sandbox.repo())
                .into_keys()
                .filter(|it| !before.contains_key(it) && !it.starts_with(".shepherd"))
                .count(),
            0
        );
    }
}

#[test]
fn doctor_names_a_host_that_would_read_the_skills_unguarded() {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude").ok();
    sandbox.mkdir(sandbox.home().join(".codex"));
    assert_eq!(status(&sandbox, "skills", None), None);
    sandbox.mkdir(sandbox.home().join(".config/opencode"));
    sandbox.script(sandbox.bin().join("cursor-agent"), "#!/bin/sh\n");
    let warning = |hosts| Some(format!("warn: {hosts} would read Shepherd's skills with no guard"));
    assert_eq!(status(&sandbox, "skills", None), warning("OpenCode, Cursor"));
    shepherd(&sandbox, "init").ok();
    assert_eq!(status(&sandbox, "skills", None), warning("Cursor"));
}

#[test]
fn doctor_checks_copilots_trust_and_switches() {
    let sandbox = sandbox();
    let check = |id| status(&sandbox, id, Some("copilot")).unwrap();
    shepherd(&sandbox, "init --harness copilot").ok().has("trust the folder");
    assert!(check("probe").starts_with("ok") && check("trust").starts_with("warn"));
    let config =
        format!("// Managed.\n{}", serde_json::json!({"trustedFolders": [sandbox.root()]}));
    sandbox.write(sandbox.home().join(".copilot/config.json"), config);
    assert!(check("trust").starts_with("ok"));
    sandbox.write(".github/copilot/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(check("switches").starts_with("fail"));
}
