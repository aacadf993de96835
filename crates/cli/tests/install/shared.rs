//! `shepherd init --shared`.

use std::path::{Path, PathBuf};

use serde_json::Value;
use shepherd_testkit::stand_in::{self, Agent, Reply};
use shepherd_testkit::{Cmd, Sandbox};

use crate::{CODEX, binary, sandbox, shepherd, snapshot};

const SHARED: &str = ".claude/settings.json";
const USERS: &str = "{\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"say done\"}]}]}\n}";

/// A repository with committed shared wiring, and a fresh clone of it.
fn cloned() -> (Sandbox, PathBuf) {
    let sandbox = sandbox();
    shepherd(&sandbox, "init --harness claude,codex").ok();
    shepherd(&sandbox, "init --shared").ok().stdout_has("Commit .codex/hooks.json");
    sandbox.commit("Share Shepherd").git(&["clone", "-q", ".", "../clone"]);
    let clone = sandbox.root().join("clone");
    (sandbox, clone)
}

/// The one hook that `file` has for the payload's event, as a host runs it in `root`.
fn hook(sandbox: &Sandbox, root: &Path, file: &str, payload: &Value) -> Cmd {
    let settings = sandbox.read_json(root.join(file));
    let groups = &settings["hooks"][payload["hook_event_name"].as_str().unwrap()];
    assert_eq!(groups.as_array().unwrap().len(), 1);
    let command = groups[0]["hooks"][0]["command"].as_str().unwrap();
    sandbox.command("/bin/sh").args(["-c", command]).cwd(root).stdin(payload.to_string())
}

fn critics_write(sandbox: &Sandbox, root: &Path) -> Value {
    Agent::main(sandbox, "one").within(root).stray("shepherd-critic").writing("x")
}

#[test]
fn a_clone_is_guarded_by_files_that_name_no_path_of_this_machine() {
    let (sandbox, clone) = cloned();
    for (file, text) in snapshot(&clone) {
        let text = text.unwrap_or_default();
        assert!(
            !text.contains(&binary()) && !text.contains(sandbox.root().to_str().unwrap()),
            "{file}"
        );
    }
    assert!(clone.join(".claude/agents/shepherd-coder.md").exists());
    Reply::of(hook(&sandbox, &clone, SHARED, &critics_write(&sandbox, &clone))).says("deny");

    let diagnosis = shepherd(&sandbox, "doctor --json").cwd(&clone).run().json();
    let checks = diagnosis["checks"].as_array().unwrap().iter();
    let failed = checks.filter(|check| check["status"] == "fail").map(|check| &check["id"]);
    assert_eq!(failed.collect::<Vec<_>>(), ["trust"], "{diagnosis:#}");

    shepherd(&sandbox, "init").cwd(&clone).ok();
    shepherd(&sandbox, "uninstall").cwd(&clone).ok().stdout_has("uninstall --shared");
    assert_eq!(sandbox.git(&["-C", "../clone", "status", "--short"]), "");
    shepherd(&sandbox, "uninstall --shared").cwd(&clone).ok();
    assert!(!clone.join(SHARED).exists() && !clone.join(CODEX).exists());
}

#[test]
fn someone_without_the_binary_is_told_once_and_not_locked_out() {
    let (sandbox, clone) = cloned();
    let tools = sandbox.root().join("tools");
    for tool in ["git", "mkdir"] {
        sandbox.symlink(shepherd_testkit::which(tool).unwrap(), tools.join(tool));
    }
    let run =
        |file, payload: &Value| hook(&sandbox, &clone, file, payload).env("PATH", &tools).ok();
    let start = Agent::main(&sandbox, "one").event("SessionStart");
    let notice = run(SHARED, &start).json();
    assert!(notice["systemMessage"].as_str().unwrap().contains("install --global shepherd-guard"));
    for file in [SHARED, CODEX] {
        run(file, &start).silent();
        run(file, &critics_write(&sandbox, &clone)).silent();
    }
}

#[test]
fn the_shared_hook_is_silent_beside_this_repositorys_personal_one() {
    let (mut sandbox, clone) = cloned();
    for (name, value) in stand_in::variables(&sandbox) {
        sandbox.set_env(&name, value);
    }
    let repo = sandbox.repo();
    hook(&sandbox, &repo, SHARED, &critics_write(&sandbox, &repo)).ok().silent();
    Reply::of(hook(&sandbox, &clone, SHARED, &critics_write(&sandbox, &clone))).says("deny");
}

#[test]
fn the_users_settings_survive_byte_for_byte() {
    let sandbox = sandbox();
    sandbox.write(SHARED, USERS).write(CODEX, USERS).commit("Add hooks");
    let before = snapshot(&sandbox.repo());
    for line in ["init --harness claude,codex", "init --shared", "init", "uninstall"] {
        shepherd(&sandbox, line).ok();
    }
    assert_eq!(snapshot(&sandbox.repo()), before);
}
