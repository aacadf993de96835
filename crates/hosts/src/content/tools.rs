//! Each host's tools for each capability.

use shepherd_policy::Capability::{self, *};
use shepherd_policy::RoleSpec;

type Table = &'static [(Capability, &'static [&'static str])];

const CLAUDE: Table = &[
    (Read, &["Read"]),
    (Search, &["Grep", "Glob"]),
    (Shell, &["Bash", "Monitor", "TaskStop"]),
    (SkillLoad, &["Skill"]),
    (ToolDiscovery, &["ToolSearch"]),
    (Write, &["Write", "Edit", "NotebookEdit"]),
    (ReportWrite, &["Write", "Edit"]),
    (Dispatch, &["Agent"]),
    (MessagePeer, &["SendMessage"]),
    (TaskTracking, &["TaskCreate", "TaskGet", "TaskList", "TaskUpdate"]),
    (WebResearch, &["WebFetch", "WebSearch"]),
    (AskOperator, &["AskUserQuestion"]),
    (ScheduleWakeup, &["ScheduleWakeup"]),
    (CodeIntelligence, &["LSP"]),
];

/// Claude's tools that start other agents or leave the work tree, which no capability grants.
const CLAUDE_NEVER: &[&str] = &["Workflow", "CronCreate", "EnterWorktree", "ExitWorktree"];

const PI: Table = &[
    (Read, &["read"]),
    (Search, &["grep", "find", "ls"]),
    (Shell, &["bash"]),
    (Write, &["edit", "write"]),
    (ReportWrite, &["edit", "write"]),
    // A child is never told that its own background children have ended.
    (Dispatch, &["bg_wait"]),
];

/// The front matter field that limits a Claude agent's tools, and its value.
///
/// A list of allowed tools also hides every MCP tool, and cannot name them all. So a role that
/// writes the product is given the tools that it lacks instead, and keeps the user's MCP servers.
pub(crate) fn claude(spec: &RoleSpec) -> (&'static str, String) {
    let granted = tools(CLAUDE, |capability| spec.can(capability));
    if !spec.can(Write) {
        return ("tools", granted.join(", "));
    }
    let mut withheld = tools(CLAUDE, |_| true);
    withheld.retain(|tool| !granted.contains(tool));
    withheld.extend(CLAUDE_NEVER);
    ("disallowedTools", withheld.join(", "))
}

/// A Pi agent's tools. Each has `subagent`, since the extension looks for it in every session.
pub(crate) fn pi(spec: &RoleSpec) -> String {
    format!("{}, subagent", tools(PI, |capability| spec.can(capability)).join(", "))
}

fn tools(table: Table, wanted: impl Fn(Capability) -> bool) -> Vec<&'static str> {
    let mut found = Vec::new();
    for tool in
        table.iter().filter(|(capability, _)| wanted(*capability)).flat_map(|(_, tools)| *tools)
    {
        if !found.contains(tool) {
            found.push(*tool);
        }
    }
    found
}
