//! From the library to one host's files. Each host's module lays them out, with these helpers.

use serde_json::json;
use shepherd_policy::{Capability, Role, RoleSpec};

use crate::content::{ContentError, File, Library};

/// The main agent's profiles cannot be agents, so each goes beside the skill that takes it on.
const PROFILE_SKILLS: [(Role, &str); 2] = [(Role::Shepherd, "spawn"), (Role::Planter, "plant")];

/// Some of a host's files.
pub(crate) type Compiled = Result<Vec<File>, ContentError>;

/// A role that runs as a child.
pub(crate) struct Agent<'a> {
    pub(crate) role: Role,
    pub(crate) spec: &'a RoleSpec,
    pub(crate) description: &'a str,
    pub(crate) body: &'a str,
}

/// A host's tools for each capability.
pub(crate) type Tools = [(Capability, &'static [&'static str])];

impl Library {
    /// The skills, in the folder `skills`, and the agents, whose path and text `agent` gives.
    /// `dispatch` is the paragraph on how the host dispatches an agent.
    pub(crate) fn files(
        &self,
        skills: &str,
        dispatch: &str,
        agent: impl Fn(Agent<'_>) -> (String, String),
    ) -> Compiled {
        let mut files = Vec::new();
        for (name, skill) in &self.skills {
            let fields = [("name", name.clone()), ("description", quoted(&skill.description))];
            let text = markdown(&fields, &skill.body(dispatch)?);
            files.push(File::new(format!("{skills}/{name}/SKILL.md"), &skill.source, text));
        }
        for (&role, prompt) in &self.prompts {
            let (spec, description) = (self.roles.spec(role), &prompt.description);
            let body = prompt.body(dispatch)?;
            let (path, text) = match PROFILE_SKILLS.iter().find(|(profile, _)| *profile == role) {
                Some((_, skill)) => (format!("{skills}/{skill}/role.md"), body),
                None => agent(Agent { role, spec, description, body: &body }),
            };
            files.push(File::new(path, &prompt.source, text));
        }
        Ok(files)
    }
}

/// The tools of the `wanted` capabilities, each once.
pub(crate) fn tools(table: &Tools, wanted: impl Fn(Capability) -> bool) -> Vec<&'static str> {
    let mut found = Vec::new();
    for tool in table.iter().filter(|(capability, _)| wanted(*capability)).flat_map(|row| row.1) {
        if !found.contains(tool) {
            found.push(*tool);
        }
    }
    found
}

pub(crate) fn markdown(fields: &[(&str, String)], body: &str) -> String {
    let front: String = fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
    format!("---\n{front}---\n\n{body}")
}

/// A JSON string is also a YAML one, whatever it holds.
pub(crate) fn quoted(text: &str) -> String {
    json!(text).to_string()
}
