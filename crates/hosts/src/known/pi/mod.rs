//! Pi. It has no hooks: the extension in `packages/pi` asks `shepherd dispatch`.

mod content;
mod headless;
mod path;
mod payloads;
mod subagent;

use shepherd_policy::{Harness, ModelHint};

pub(super) use self::payloads::Pi;
use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

pub(super) static HOST: Host = Host {
    harness: Harness::Pi,
    title: "Pi",
    adapter: &Pi,
    headless: &Pi,
    vocabulary: Some(&Pi),
    hooks: |_| Vec::new(),
    readers: &["read", "grep", "find", "ls"],
    is_harmless: |tool| matches!(tool, "bg_wait" | subagent::TOOL),
    project_variable: None,
    files: Files {
        folder: ".pi",
        sealed_in_folder: &["settings.json"],
        signs: &[".pi"],
        skills: &[".agents/skills"],
        home: ".pi/agent",
        home_variable: "PI_CODING_AGENT_DIR",
        sealed_in_home: &["settings.json", "trust.json"],
        hook_keys: &["extensions", "packages", "shellPath", "shellCommandPrefix"],
        memory: &["plans", "memories"],
    },
    shell: Shell {
        variables: &[],
        prefix: None,
        bare_agent_variable: None,
        temp_prefix: None,
        vets_routing: false,
    },
    children: Children {
        role_field: "agent",
        role_prefix: "shepherd:",
        how_to_dispatch: include_str!("dispatch.md"),
        has_room_for_conductors: true,
        holds_stop: false,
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
