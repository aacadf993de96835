//! The roles and skills as a project's own files.

use toml::Value;

use crate::Host;
use crate::content::{Agent, Compiled, File, Library};

const SKILLS: &str = ".agents/skills";

pub(super) fn package(host: &Host, library: &Library) -> Compiled {
    let mut files = library.files(SKILLS, host.children.how_to_dispatch, |it| agent(host, it))?;
    files.push(File::json(".codex/hooks.json", &host.hooks_file()));
    Ok(files)
}

pub(super) fn project(host: &Host, library: &Library) -> Compiled {
    library.project_files(host, SKILLS, |it| agent(host, it))
}

/// An agent names no `model`, which would beat the one that the hook gives each dispatch.
fn agent(host: &Host, Agent { role, description, body, .. }: Agent<'_>) -> (String, String) {
    let (description, body) = (Value::from(description), Value::from(body));
    let name = host.children.address(role);
    let text = format!(
        "name = \"{name}\"\ndescription = {description}\n\
         developer_instructions = {body}\n"
    );
    (format!(".codex/agents/shepherd-{role}.toml"), text)
}
