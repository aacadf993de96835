//! Codex.

mod content;
mod payloads;

use shepherd_policy::Harness;

use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

pub(super) static HOST: Host = Host {
    harness: Harness::Codex,
    title: "Codex",
    adapter: &payloads::Codex,
    readers: payloads::READERS,
    project_variable: None,
    files: Files {
        folder: ".codex",
        sealed_in_folder: &["hooks.json", "config.toml"],
        signs: &[],
        home: ".codex",
        home_variable: "CODEX_HOME",
        sealed_in_home: &["hooks.json", "config.toml"],
        memory: &["plans", "memories"],
    },
    shell: Shell {
        variables: &["SHELL"],
        prefix: None,
        // Writing to git needs the user's allow rule to lift the sandbox, and that rule does not
        // match a rewritten command.
        bare_agent_variable: Some("CODEX_THREAD_ID"),
    },
    children: Children {
        tool: "spawn_agent",
        role_field: "agent_type",
        role_prefix: "shepherd:",
        has_room_for_conductors: false,
    },
    models: ModelRules {
        default: |_| Some(INHERIT),
        accepts: |name| !name.is_empty(),
        form: "a model's name",
    },
    package: content::package,
    project: content::project,
};
