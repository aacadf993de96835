//! Which shell runs a command, and whether its host hands it to Shepherd first.

use std::env;
use std::path::{Path, PathBuf};

use shepherd_hosts::host;
use shepherd_policy::Harness;
use shepherd_project::{is_program, on_path, resolve};

/// The value of one of this process's environment variables.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok()
}

/// Whether this host has started this process, and runs every command through Shepherd.
pub fn has_prefix(harness: Harness) -> bool {
    host(harness).shell.prefix.is_some_and(|prefix| prefix.is_on(variable))
}

/// How a routed command of this host's names this program.
pub fn own_program(harness: Harness) -> std::io::Result<PathBuf> {
    const NAME: &str = "shepherd";
    let own = env::current_exe()?;
    let is_on_path = || {
        on_path(NAME).is_some_and(|first| first.is_absolute() && resolve(&first) == resolve(&own))
    };
    Ok(if host(harness).shell.vets_routing && is_on_path() { NAME.into() } else { own })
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

/// The shell for a command that `harness` has rerouted to this process.
pub fn shell_of(harness: Harness) -> PathBuf {
    let is_this = |path: &str| env::current_exe().is_ok_and(|own| own == resolve(path.as_ref()));
    let usual = users_shell(host(harness).shell.variables);
    let is_other = |name: &&str| usual.file_name().is_none_or(|usual| usual != *name);
    let picked = host(harness).adapter.calling_shell(variable, is_this).filter(is_other);
    picked.and_then(shell_named).unwrap_or(usual)
}

/// Bash, where the system has it.
pub fn bash_or_sh() -> PathBuf {
    shell_named("bash").unwrap_or_else(|| "/bin/sh".into())
}

fn shell_named(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut found = env::split_paths(&path)
        .filter(|dir| dir.is_absolute())
        .chain(["/bin".into()])
        .map(|dir| dir.join(name));
    found.find(|shell| is_program(shell))
}

/// What [`bash_or_sh`] is given to run a check, in which a pipe to `tail` must hide no failure.
pub(crate) fn check_text(command: &str) -> String {
    let is_bash = Path::new(&bash_or_sh()).ends_with("bash");
    if is_bash { shepherd_shell::unmask_pipes(command) } else { command.to_owned() }
}
