//! Codex.

mod content;
mod headless;
mod payloads;

use serde_json::json;
use shepherd_policy::Harness;

use crate::hooks::{Hook, TIMEOUT_SECONDS};
use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

pub(super) static HOST: Host = Host {
    harness: Harness::Codex,
    title: "Codex",
    adapter: &payloads::Codex,
    headless: &payloads::Codex,
    vocabulary: None,
    hooks,
    readers: &["view_image", "update_plan", "tool_search"],
    is_harmless: |tool| {
        ["wait_agent", "followup_task", "send_input"].iter().any(|own| payloads::is_own(tool, own))
    },
    project_variable: None,
    files: Files {
        folder: ".codex",
        sealed_in_folder: &["hooks.json", "config.toml"],
        signs: &[".codex"],
        skills: &[".agents/skills"],
        home: ".codex",
        home_variable: "CODEX_HOME",
        sealed_in_home: &["hooks.json", "config.toml"],
        hook_keys: &["hooks", "features", "plugins", "notify", "shell_environment_policy"],
        memory: &["plans", "memories"],
    },
    shell: Shell {
        variables: &["SHELL"],
        prefix: None,
        // Writing to git needs the user's allow rule to lift the sandbox, and that rule does not
        // match a rewritten command.
        bare_agent_variable: Some("CODEX_THREAD_ID"),
        temp_prefix: None,
        vets_routing: false,
    },
    children: Children {
        role_field: "agent_type",
        role_prefix: "shepherd:",
        how_to_dispatch: include_str!("dispatch.md"),
        has_room_for_conductors: false,
        holds_stop: true,
    },
    models: ModelRules {
        default: |_| Some(INHERIT),
        accepts: |name| !name.is_empty(),
        form: "a model's name",
    },
    package: content::package,
    project: content::project,
};

fn hooks(program: &str) -> Vec<Hook> {
    let program = shlex::try_quote(program).unwrap_or(program.into());
    let command = format!("{program} {}", HOST.hook_arguments().join(" "));
    let handler = |timeout| json!({ "type": "command", "command": command, "timeout": timeout });
    let on = |event, matcher| Hook::new(event, matcher, handler(TIMEOUT_SECONDS));
    vec![
        on("PreToolUse", None),
        // The second generation of the tool is named `collaborationspawn_agent`.
        on("PostToolUse", Some(".*spawn_agent")),
        // The tools whose changes are recorded once they have run.
        Hook { is_optional: true, ..on("PostToolUse", Some("apply_patch|Bash")) },
        Hook { is_optional: true, ..on("UserPromptSubmit", None) },
        on("Stop", None),
        on("SessionStart", None),
        // Codex allows no more seconds at the end of a session.
        Hook::new("SessionEnd", None, handler(3)),
        on("SubagentStart", None),
        on("SubagentStop", None),
        // Without it, a parent hears what its child was refused only at its next call.
        Hook { is_optional: true, ..on("PostToolUse", Some(".*wait_agent")) },
    ]
}
