//! Pi. It has no hooks: the extension in `packages/pi` asks `shepherd dispatch`.

mod content;
mod payloads;

use shepherd_policy::{Harness, ModelHint};

use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

pub(super) static HOST: Host = Host {
    harness: Harness::Pi,
    title: "Pi",
    adapter: &payloads::Pi,
    readers: &["read", "grep", "find", "ls"],
    project_variable: None,
    files: Files {
        folder: ".pi",
        sealed_in_folder: &["settings.json"],
        signs: &[],
        home: ".pi/agent",
        home_variable: "PI_CODING_AGENT_DIR",
        sealed_in_home: &["settings.json", "trust.json"],
        memory: &["plans", "memories"],
    },
    shell: Shell { variables: &[], prefix: None, bare_agent_variable: None },
    children: Children {
        tool: "subagent",
        role_field: "agent",
        role_prefix: "shepherd:",
        has_room_for_conductors: true,
    },
    models: ModelRules {
        default: |hint| (hint == ModelHint::InheritCaller).then_some(INHERIT),
        accepts: |name| name.split_once('/').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty()),
        form: "\"provider/model:thinking\"",
    },
    // The agents and skills come with the package, so a project gets none.
    package: content::package,
    project: |_, _| Ok(Vec::new()),
};
