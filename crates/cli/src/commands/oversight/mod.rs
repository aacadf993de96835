//! Who is doing what, and what was decided.

mod log;
mod release;
mod status;

use anyhow::Result;

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the agents at work, with their tasks, scopes and state
    Status(status::Args),
    /// Show Shepherd's decisions, and why
    Log(log::Args),
    /// Take a dead or stuck agent's job away, which frees its scope
    Release(release::Args),
}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Status(args) => status::run(args),
        Command::Log(args) => log::run(args),
        Command::Release(args) => release::run(args),
    }
}
