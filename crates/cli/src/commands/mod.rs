//! The command line.

pub(crate) mod confine;
mod dispatch;
mod install;
mod runs;
mod tasks;

use std::ffi::OsString;

use anyhow::Result;
use clap::Parser;

use crate::output::{Exit, note};

/// Keeps a team of AI coding agents inside the jobs they were given
#[derive(Parser)]
#[command(name = "shepherd", version)]
enum Cli {
    #[command(flatten)]
    Install(install::Command),
    #[command(flatten)]
    Confine(confine::Command),
    #[command(flatten)]
    Tasks(tasks::Command),
    #[command(flatten)]
    Runs(runs::Command),
    #[command(flatten)]
    Dispatch(dispatch::Command),
}

pub(crate) fn run(args: &[OsString]) -> Result<Exit> {
    match Cli::parse_from(args) {
        Cli::Install(command) => install::run(command),
        Cli::Confine(command) => confine::run(command),
        Cli::Tasks(command) => tasks::run(command),
        Cli::Runs(command) => runs::run(command),
        Cli::Dispatch(command) => dispatch::run(command),
    }
}

/// Checks that a command line is well formed, and does nothing else.
pub(crate) fn parse_only(program: &OsString, args: &[OsString]) -> Exit {
    match Cli::try_parse_from(std::iter::once(program).chain(args)) {
        Err(error) if error.use_stderr() => {
            note(error);
            Exit::USAGE
        }
        _ => Exit::FINE,
    }
}
