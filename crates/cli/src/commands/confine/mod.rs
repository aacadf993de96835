//! The staged shell and the changes that it holds.

use anyhow::Result;

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {}
}

/// `shepherd --shell SCRIPT`: Claude Code's shell prefix.
pub(crate) fn prefix(_script: &std::ffi::OsStr) -> Result<Exit> {
    anyhow::bail!("the shell prefix is not built")
}
