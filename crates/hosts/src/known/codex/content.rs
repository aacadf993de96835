//! The roles and skills as a project's own files.

use toml::Value;

use crate::Host;
use crate::content::{Agent, Compiled, File, Library};

pub(super) fn package(host: &Host, library: &Library) -> Compiled {
    let mut files = project(host, library)?;
    files.push(File::json(".codex/hooks.json", &host.hooks_file()));
    Ok(files)
}

/// An agent names no `model`, which would beat the one that the hook gives each dispatch.
pub(super) fn project(host: &Host, library: &Library) -> Compiled {
    let agent = |Agent { role, description, body, .. }: Agent<'_>| {
        let (description, body) = (Value::from(description), Value::from(body));
        let name = host.children.address(role);
        let text = format!(
            "name = \"{name}\"\ndescription = {description}\n\
             developer_instructions = {body}\n"
        );
        (format!(".codex/agents/shepherd-{role}.toml"), text)
    };
    library.files(".agents/skills", include_str!("dispatch.md"), agent)
}
