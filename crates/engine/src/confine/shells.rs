//! Which shell runs a command, and whether its host hands it to Shepherd first.

use std::env;
use std::path::PathBuf;

use shepherd_hosts::host;
use shepherd_policy::Harness;
use shepherd_project::is_program;

/// The value of one of this process's environment variables.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok()
}

/// Whether this host has started this process, and runs every command through Shepherd.
pub fn has_prefix(harness: Harness) -> bool {
    host(harness).shell.prefix.is_some_and(|prefix| prefix.is_on(variable))
}

/// The first of these variables that names bash or zsh, which are all that hosts run commands with.
pub fn users_shell(variables: &[&str]) -> PathBuf {
    let supported = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (name.contains("bash") || name.contains("zsh")) && is_program(path)
    };
    variables
        .iter()
        .filter_map(env::var_os)
        .map(PathBuf::from)
        .find(supported)
        .unwrap_or_else(bash_or_sh)
}

/// Bash, where the system has it.
pub fn bash_or_sh() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut found = env::split_paths(&path)
        .filter(|dir| dir.is_absolute())
        .chain(["/bin".into()])
        .map(|dir| dir.join("bash"));
    found.find(|bash| is_program(bash)).unwrap_or_else(|| "/bin/sh".into())
}
