//! Claude Code.

mod content;
mod headless;
mod payloads;
pub mod prefix;

use serde_json::json;
use shepherd_policy::{Harness, ModelHint};

use crate::content::DISPATCH_BY_PROMPT;
use crate::hooks::{Hook, TIMEOUT_SECONDS};
use crate::host::{Children, Files, Host, INHERIT, ModelRules, Shell};

/// The tools whose changes are recorded once they have run.
const WRITING_TOOLS: &str = "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor";

pub(super) static HOST: Host = Host {
    harness: Harness::Claude,
    title: "Claude Code",
    adapter: &payloads::Claude,
    headless: &payloads::Claude,
    vocabulary: None,
    hooks,
    readers: &[
        "Read",
        "Grep",
        "Glob",
        "LS",
        "LSP",
        "ToolSearch",
        "TodoWrite",
        "AskUserQuestion",
        "TaskOutput",
    ],
    is_harmless: |tool| {
        matches!(tool, "SendMessage" | "ScheduleWakeup" | "WebFetch" | "WebSearch")
            || matches!(tool, "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate")
    },
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    files: Files {
        folder: ".claude",
        sealed_in_folder: &["settings.json", "settings.local.json"],
        signs: &[".claude", "CLAUDE.md"],
        skills: &[".claude/skills"],
        home: ".claude",
        home_variable: "CLAUDE_CONFIG_DIR",
        sealed_in_home: &["settings.json", "settings.local.json", "plugins"],
        hook_keys: &["hooks", "disableAllHooks", "env", "enabledPlugins", "sandbox"],
        memory: &["plans", "memories", "projects/*/memory"],
    },
    shell: Shell {
        variables: &["CLAUDE_CODE_SHELL", "SHELL"],
        prefix: Some(&prefix::Prefix),
        bare_agent_variable: None,
        temp_prefix: Some("claude-"),
        vets_routing: false,
    },
    children: Children {
        role_field: "subagent_type",
        // A project's agent whose name holds a colon is not loaded.
        role_prefix: "shepherd-",
        how_to_dispatch: DISPATCH_BY_PROMPT,
        has_room_for_conductors: true,
        holds_stop: true,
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

fn hooks(program: &str) -> Vec<Hook> {
    // With `args`, the hook runs without the shell prefix, so it works even when that is broken.
    let args = HOST.hook_arguments();
    let handler =
        json!({ "type": "command", "command": program, "args": args, "timeout": TIMEOUT_SECONDS });
    let on = |event, matcher| Hook::new(event, matcher, handler.clone());
    let optional = |event| Hook { is_optional: true, ..on(event, None) };
    vec![
        on("PreToolUse", None),
        on("PostToolUse", Some("Agent|Task")),
        on("PostToolUseFailure", Some("Agent|Task")),
        Hook { is_optional: true, ..on("PostToolUse", Some(WRITING_TOOLS)) },
        Hook { is_optional: true, ..on("PostToolUseFailure", Some(WRITING_TOOLS)) },
        // The only sign of a dispatch that the user's own rules denied.
        on("PostToolBatch", None),
        on("SessionStart", None),
        on("SessionEnd", None),
        on("SubagentStart", None),
        on("SubagentStop", None),
        on("Stop", None),
        // The only sign of a background child that an error of the API has ended.
        optional("StopFailure"),
        // The only sign of a foreground child that Esc has ended.
        optional("Interrupt"),
        // The only sign of whose command a skill's `!` line is.
        optional("PreSkillShellCommand"),
        // Gives a main agent that was started in a role its job.
        optional("UserPromptSubmit"),
    ]
}
