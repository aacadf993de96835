//! The roles and skills as a plugin, and as a project's own files.

use serde_json::json;
use shepherd_policy::Capability::*;
use shepherd_policy::RoleSpec;

use crate::content::{Agent, Compiled, File, Library, Tools, markdown, quoted, tools};
use crate::{Host, INHERIT};

const DISPATCH: &str = include_str!("dispatch.md");

const ABOUT: &str =
    "Keeps a team of coding agents inside the jobs they were given. Needs `shepherd` on PATH.";

const TOOLS: &Tools = &[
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

/// The tools that start other agents or leave the work tree, which no capability grants.
const NEVER: &[&str] = &["Workflow", "CronCreate", "EnterWorktree", "ExitWorktree"];

/// Plugins are installed only from a marketplace, so the tree is also a marketplace of one.
pub(super) fn plugin(host: &Host, library: &Library) -> Compiled {
    let manifest = json!({
        "name": "shepherd",
        "version": env!("CARGO_PKG_VERSION"),
        "description": ABOUT,
        "author": { "name": "Shepherd" },
        "license": env!("CARGO_PKG_LICENSE"),
    });
    let marketplace = json!({
        "name": "shepherd",
        "owner": { "name": "Shepherd" },
        "metadata": { "description": ABOUT },
        "plugins": [{ "name": "shepherd", "source": "./", "description": ABOUT }],
    });
    let mut files =
        library.files("skills", DISPATCH, |it| agent(host, "agents", it.role.as_str(), it))?;
    files.extend([
        File::json(".claude-plugin/plugin.json", &manifest),
        File::json(".claude-plugin/marketplace.json", &marketplace),
        File::json("hooks/hooks.json", &host.hooks_file()),
    ]);
    Ok(files)
}

/// Outside a plugin, names have no namespace, so the roles get a prefix.
pub(super) fn project(host: &Host, library: &Library) -> Compiled {
    library.project_files(host, ".claude/skills", |it| {
        agent(host, ".claude/agents", &host.children.address(it.role), it)
    })
}

fn agent(host: &Host, folder: &str, name: &str, agent: Agent<'_>) -> (String, String) {
    let fields = [
        ("name", name.to_owned()),
        ("description", quoted(agent.description)),
        tool_field(agent.spec),
        ("model", (host.models.default)(agent.spec.model_hint).unwrap_or(INHERIT).to_owned()),
    ];
    (format!("{folder}/{name}.md"), markdown(&fields, agent.body))
}

/// The front matter field that limits an agent's tools, and its value.
///
/// A list of allowed tools also hides every MCP tool, and cannot name them all. So a role that
/// writes the product is given the tools that it lacks instead, and keeps the user's MCP servers.
fn tool_field(spec: &RoleSpec) -> (&'static str, String) {
    let granted = tools(TOOLS, |capability| spec.can(capability));
    if !spec.can(Write) {
        return ("tools", granted.join(", "));
    }
    let mut withheld = tools(TOOLS, |_| true);
    withheld.retain(|tool| !granted.contains(tool));
    withheld.extend(NEVER);
    ("disallowedTools", withheld.join(", "))
}
