//! Which calls of Pi's tools Shepherd can answer for.
//!
//! The `subagent` tool can itself write files, run commands and start children that show no ticket,
//! and each release adds ways. So its fields and actions are listed, and all others refused.

use serde_json::{Map, Value};
use shepherd_policy::{Refusal, Rule};

use crate::exchange::Tool;
use crate::payload::MAX_TEXT_BYTES;

/// The tool that starts and steers children.
pub(super) const TOOL: &str = "subagent";

/// Each may be given at the top level or inside `options`.
const FIELDS: &[&str] = &[
    "action",
    "agent",
    "agentScope",
    "async",
    "capabilities",
    "checkpointBeforeDeadlineMs",
    "childId",
    "context",
    "cwd",
    "fast",
    "id",
    "includeProgress",
    "index",
    "lines",
    "maxOutput",
    "maxRuntimeMs",
    "message",
    "mode",
    "model",
    "search",
    "skill",
    "task",
    "timeoutMs",
    "toolBudget",
    "toolTimeoutMs",
    "topic",
    "usageBudget",
    "view",
];

/// These are read to tell what a call does, so a copy inside `options` would go unseen.
const TOP_LEVEL_ONLY: &[&str] = &["action", "agent", "id", "model", "task"];

/// These may only be switched off.
const OFF_ONLY: &[&str] = &["acceptance", "mission", "output", "share"];

const ACTIONS: &[&str] = &[
    "children.list",
    "command.cancel",
    "command.status",
    "command.yield",
    "dismiss",
    "doctor",
    "get",
    "guide",
    "interrupt",
    "list",
    "models",
    "resume",
    "status",
    "steer",
    "stop",
];

/// Refuses a call whose effects no hook would see.
pub(super) fn vet(tool: &Tool) -> Result<(), Refusal> {
    match tool.name.as_str() {
        TOOL => vet_subagent(tool.input.get()),
        "powershell" => Err(Refusal::new(
            Rule::UnguardedTool,
            "the powershell tool",
            "it reads and stages only POSIX shell commands",
            "Use the bash tool.",
        )),
        _ => Ok(()),
    }
}

fn vet_subagent(input: &str) -> Result<(), Refusal> {
    let input = Some(input).filter(|input| input.len() <= MAX_TEXT_BYTES);
    let input: Option<Map<String, Value>> =
        input.and_then(|input| serde_json::from_str(input).ok());
    let Some(input) = input else {
        let (reason, remedy) =
            ("its input is not an object of at most 4 MiB", "Give it a shorter task.");
        return Err(Refusal::new(Rule::UnguardedTool, "the subagent call", reason, remedy));
    };
    match input.get("action").filter(|action| !action.is_null()) {
        Some(action) if !action.as_str().is_some_and(|action| ACTIONS.contains(&action)) => {
            let remedy = format!("Use the other tools, or one of: {}.", ACTIONS.join(", "));
            return Err(unguarded(format!("the subagent action {action}"), &remedy));
        }
        _ => {}
    }
    for (name, value) in &input {
        match (name.as_str(), value) {
            ("options", Value::Object(options)) => {
                options.iter().try_for_each(|(name, value)| vet_field(name, value, false))?;
            }
            ("worktree", _) => {}
            _ => vet_field(name, value, true)?,
        }
    }
    Ok(())
}

fn vet_field(name: &str, value: &Value, at_top: bool) -> Result<(), Refusal> {
    let is_listed = FIELDS.contains(&name) && (at_top || !TOP_LEVEL_ONLY.contains(&name));
    if is_listed || value.is_null() || (OFF_ONLY.contains(&name) && *value == false) {
        return Ok(());
    }
    let remedy = match name {
        "workflow" | "args" | "chain" | "tasks" => {
            "Make one `subagent` call for each agent, with `async: true` to run them at once."
        }
        _ => "Leave it out. Let the child write its own files, and run any check with bash.",
    };
    Err(unguarded(format!("the subagent field `{name}`"), remedy))
}

fn unguarded(subject: String, remedy: &str) -> Refusal {
    let reason = "it may write files, run commands or start agents that no scope holds";
    Refusal::new(Rule::UnguardedTool, subject, reason, remedy)
}
