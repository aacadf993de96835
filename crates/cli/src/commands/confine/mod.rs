//! The staged shell and the changes that it holds.

mod exec;
mod held;
mod routed;

use std::ffi::OsString;

use clap::Parser;
use shepherd_policy::Refusable;

pub(crate) use self::routed::try_prefix;
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Run a command so that only its changes within a scope land
    Exec(exec::Args),
    /// Look at, apply or drop the changes that were held back
    #[command(subcommand)]
    Held(held::Command),
}

/// Runs `exec` without building every other command's parser first. `words` start with its name.
/// If they do not parse, the whole parser is left to say why.
pub(crate) fn try_exec(words: &[OsString]) -> Option<Refusable<Exit>> {
    exec::Args::try_parse_from(words).ok().map(exec::run)
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    match command {
        Command::Exec(args) => exec::run(args),
        Command::Held(command) => held::run(command),
    }
}
