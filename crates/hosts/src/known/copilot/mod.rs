//! GitHub's Copilot CLI.

mod content;
mod headless;
mod payloads;

use serde_json::json;
use shepherd_policy::Harness;

use crate::content::DISPATCH_BY_PROMPT;
use crate::hooks::{Hook, TIMEOUT_SECONDS};
use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

/// The personal settings, which Copilot reads from the root of the work tree that it starts in.
pub const SETTINGS: &str = ".github/copilot/settings.local.json";
/// The settings that a repository commits.
pub const SHARED_SETTINGS: &str = ".github/copilot/settings.json";

/// Copilot runs the tool when its hook runs out of time, so the hook before a tool is given long.
const GUARD_TIMEOUT_SECONDS: u32 = 600;

pub(super) static HOST: Host = Host {
    harness: Harness::Copilot,
    title: "Copilot CLI",
    adapter: &payloads::Copilot,
    headless: &payloads::Copilot,
    vocabulary: None,
    hooks,
    readers: &["Read", "Grep", "Glob", "TodoWrite", "AskUserQuestion", "tool_search_tool"],
    is_harmless: |tool| {
        matches!(tool, "read_agent" | "write_agent" | "list_agents" | "skill" | "report_intent")
            || matches!(tool, "read_bash" | "stop_bash" | "list_bash" | "WebFetch" | "WebSearch")
            || matches!(tool, "sql" | "session_store_sql" | "fetch_copilot_cli_documentation")
    },
    project_variable: Some("COPILOT_PROJECT_DIR"),
    files: Files {
        folder: ".github",
        sealed_in_folder: &["copilot/settings.json", "copilot/settings.local.json"],
        signs: &[".github/copilot"],
        skills: &[".agents/skills", ".claude/skills"],
        home: ".copilot",
        home_variable: "COPILOT_HOME",
        sealed_in_home: &["config.json", "settings.json", "hooks"],
        hook_keys: &["hooks", "disableAllHooks", "enabledPlugins"],
        memory: &["session-state/*"],
    },
    shell: Shell {
        variables: &[],
        prefix: None,
        bare_agent_variable: None,
        temp_prefix: None,
        vets_routing: true,
    },
    children: Children {
        role_field: "agent_type",
        role_prefix: "shepherd-",
        how_to_dispatch: DISPATCH_BY_PROMPT,
        has_room_for_conductors: true,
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

/// Under these names of the events, a payload says which event it is of, and calls the common tools
/// by Claude Code's names. Under Copilot's own names, which start in lower case, it does neither.
fn hooks(program: &str) -> Vec<Hook> {
    let args = HOST.hook_arguments();
    let handler =
        |timeout| json!({ "type": "command", "exec": program, "args": args, "timeout": timeout });
    let on = |event, matcher| Hook::new(event, matcher, handler(TIMEOUT_SECONDS));
    let followed = Some("Agent|Bash|Edit|Write|read_agent");
    vec![
        Hook::new(Hook::GUARD, None, handler(GUARD_TIMEOUT_SECONDS)),
        on("PostToolUse", followed),
        on("PostToolUseFailure", followed),
        on("SessionStart", None),
        on("SessionEnd", None),
        on("PreCompact", None),
        // A child's start, and the only event that shows which dispatch it came from.
        on("UserPromptSubmit", None),
        on("SubagentStop", None),
        on("Stop", None),
        // The only sign of a background child that an error of the API has ended.
        on("ErrorOccurred", None),
    ]
}
