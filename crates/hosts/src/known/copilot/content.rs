//! The roles and skills as a project's own files.

use serde_json::json;
use shepherd_policy::Capability::*;

use crate::Host;
use crate::content::{Agent, Compiled, File, Library, Tools, markdown, quoted, tools};

/// Copilot's groups of tools, which hold whichever tools the model in use is given.
const TOOLS: &Tools = &[
    (Read, &["read"]),
    (Search, &["grep", "glob"]),
    (Shell, &["execute"]),
    (SkillLoad, &["skill"]),
    (ReportWrite, &["edit"]),
    (WebResearch, &["web"]),
    (CodeIntelligence, &["lsp"]),
];

pub(super) fn package(host: &Host, library: &Library) -> Compiled {
    let mut files = project(host, library)?;
    files.push(File::json(super::SHARED_SETTINGS, &host.hooks_file()));
    Ok(files)
}

/// Copilot loads Claude Code's agents too, but prefers these to any of the same name.
pub(super) fn project(host: &Host, library: &Library) -> Compiled {
    library.project_files(host, ".agents/skills", |Agent { role, spec, description, body }| {
        let name = host.children.address(role);
        let mut fields = vec![("name", name.clone()), ("description", quoted(description))];
        // A list of tools hides every MCP tool, which a role that writes the product should keep.
        // And a child gets no tool that its parent lacks.
        if !spec.can(Write) && !spec.can(Dispatch) {
            fields.push(("tools", json!(tools(TOOLS, |it| spec.can(it))).to_string()));
        }
        (format!(".github/agents/{name}.agent.md"), markdown(&fields, body))
    })
}
