//! Claude Code.

mod content;
mod payloads;
pub(super) mod prefix;

use shepherd_policy::{Harness, ModelHint};

use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

pub(super) static HOST: Host = Host {
    harness: Harness::Claude,
    title: "Claude Code",
    adapter: &payloads::Claude,
    readers: payloads::READERS,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    files: Files {
        folder: ".claude",
        sealed_in_folder: &["settings.json", "settings.local.json"],
        signs: &["CLAUDE.md"],
        home: ".claude",
        home_variable: "CLAUDE_CONFIG_DIR",
        sealed_in_home: &["settings.json", "settings.local.json", "plugins"],
        memory: &["plans", "memories", "projects/*/memory"],
    },
    shell: Shell {
        variables: &["CLAUDE_CODE_SHELL", "SHELL"],
        prefix: Some(&prefix::Prefix),
        bare_agent_variable: None,
    },
    children: Children {
        tool: "Agent",
        role_field: "subagent_type",
        // A project's agent whose name holds a colon is not loaded.
        role_prefix: "shepherd-",
        has_room_for_conductors: true,
    },
    models: ModelRules {
        default: |hint| match hint {
            ModelHint::InheritCaller => Some(INHERIT),
            ModelHint::Economy => Some("haiku"),
            ModelHint::Standard => Some("sonnet"),
            ModelHint::ReasoningHigh => Some("opus"),
        },
        // A dispatch that names its model in any other way fails.
        accepts: |name| ["haiku", "sonnet", "opus", "fable"].contains(&name),
        form: "haiku, sonnet, opus or fable",
    },
    package: content::plugin,
    project: content::project,
};
