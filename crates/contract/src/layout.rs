//! Where OpenSpec keeps a change's files, from the work tree's root.

/// The folder that holds every change.
pub const CHANGES: &str = "openspec/changes";
/// The folder of the living specs.
pub const SPECS: &str = "openspec/specs";

/// The folder of the change called `name`.
pub fn folder(name: &str) -> String {
    format!("{CHANGES}/{name}")
}

/// The plan of the change called `name`.
pub fn tasks_file(name: &str) -> String {
    format!("{CHANGES}/{name}/tasks.md")
}
