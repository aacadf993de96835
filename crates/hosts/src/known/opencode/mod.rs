//! OpenCode. It has no hooks of its own: `plugin.js` calls Shepherd as a host with hooks would.

mod content;
mod headless;
mod payloads;

use serde_json::json;
use shepherd_policy::Harness;

use crate::content::DISPATCH_BY_PROMPT;
use crate::hooks::Hook;
use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

/// Where the plugin goes in a work tree.
pub const PLUGIN: &str = ".opencode/plugins/shepherd.js";
/// The file in which the plugin finds the command to run.
pub const SETTINGS: &str = ".opencode/shepherd.local.json";
/// The file that it reads if that one is missing, and which a repository commits.
pub const SHARED_SETTINGS: &str = ".opencode/shepherd.json";
/// With this variable set, the plugin prints the variable's value once OpenCode has loaded it.
pub const PROBE_VARIABLE: &str = "SHEPHERD_PLUGIN_PROBE";

pub(super) static HOST: Host = Host {
    harness: Harness::Opencode,
    title: "OpenCode",
    adapter: &payloads::Opencode,
    headless: &payloads::Opencode,
    vocabulary: None,
    hooks,
    readers: &["read", "grep", "glob", "list", "lsp", "todowrite", "question", "invalid"],
    is_harmless: |tool| matches!(tool, "skill" | "task" | "webfetch" | "websearch" | "codesearch"),
    project_variable: None,
    files: Files {
        folder: ".opencode",
        sealed_in_folder: &["plugins/shepherd.js", "shepherd.json", "shepherd.local.json"],
        signs: &[".opencode", "opencode.json", "opencode.jsonc"],
        skills: &[".agents/skills", ".claude/skills"],
        home: ".config/opencode",
        home_variable: "OPENCODE_CONFIG_DIR",
        sealed_in_home: &["plugins"],
        hook_keys: &[],
        memory: &[],
    },
    shell: Shell {
        variables: &["SHELL"],
        prefix: None,
        bare_agent_variable: None,
        temp_prefix: None,
        vets_routing: true,
    },
    children: Children {
        role_field: "subagent_type",
        role_prefix: "shepherd-",
        how_to_dispatch: DISPATCH_BY_PROMPT,
        // The plugin raises the default limit on nesting.
        has_room_for_conductors: true,
        holds_stop: false,
    },
    models: ModelRules {
        default: |_| Some(INHERIT),
        accepts: |name| name.split_once('/').is_some_and(|(a, b)| !a.is_empty() && !b.is_empty()),
        form: "\"provider/model\"",
    },
    package: content::package,
    project: content::project,
};

/// The plugin sends an event that has no entry of its own to the first.
fn hooks(program: &str) -> Vec<Hook> {
    let handler = json!({ "command": program, "args": HOST.hook_arguments() });
    [Hook::GUARD, "SessionStart"].map(|event| Hook::new(event, None, handler.clone())).into()
}
