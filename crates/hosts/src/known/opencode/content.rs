//! The plugin, the roles and the skills as a project's own files.

use serde_json::{Map, Value, json};
use shepherd_policy::Capability::*;
use shepherd_policy::{Role, RoleSpec};

use super::{PLUGIN, SHARED_SETTINGS};
use crate::Host;
use crate::content::{Agent, Compiled, File, Library, Tools, markdown, quoted, tools};

/// The permissions that some role lacks.
const PERMISSIONS: &Tools = &[
    (Write, &["edit"]),
    (ReportWrite, &["edit"]),
    (Dispatch, &["task"]),
    (WebResearch, &["webfetch", "websearch"]),
];

pub(super) fn package(host: &Host, library: &Library) -> Compiled {
    let mut files = project(host, library)?;
    files.push(File::json(SHARED_SETTINGS, &host.hooks_file()));
    Ok(files)
}

pub(super) fn project(host: &Host, library: &Library) -> Compiled {
    let agent = |Agent { role, spec, description, body }: Agent<'_>| {
        let fields = [
            ("description", quoted(description)),
            ("mode", "subagent".to_owned()),
            ("permission", permission(host, spec).to_string()),
        ];
        (format!(".opencode/agents/{}.md", host.children.address(role)), markdown(&fields, body))
    };
    let mut files = library.project_files(host, ".agents/skills", agent)?;
    // A project's own lint rules are not for this file.
    let plugin = concat!("/* eslint-disable */\n", include_str!("plugin.js"));
    files.push(File::new(PLUGIN.to_owned(), "compiler", plugin.to_owned()));
    Ok(files)
}

/// An agent's permissions beat the user's, so these only ever deny.
fn permission(host: &Host, spec: &RoleSpec) -> Value {
    let granted = tools(PERMISSIONS, |capability| spec.can(capability));
    let withheld = tools(PERMISSIONS, |_| true).into_iter().filter(|it| !granted.contains(it));
    let mut permission: Map<_, _> = withheld.map(|it| (it.to_owned(), json!("deny"))).collect();
    // A child may dispatch only if it has some rule about `task`. This one costs it nothing, since
    // the main agent's role is no agent.
    if spec.can(Dispatch) {
        permission.insert("task".into(), json!({ host.children.address(Role::Shepherd): "deny" }));
    }
    permission.into()
}
