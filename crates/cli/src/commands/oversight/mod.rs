//! Who is doing what, and what was decided.

pub(crate) mod dups;
mod log;
mod release;
mod report;
mod status;

use anyhow::Result;

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show the agents at work, with their tasks, scopes and state
    Status(status::Args),
    /// Show Shepherd's decisions, and why
    Log(log::Args),
    /// Write one HTML page with the agents' timeline, the evidence and every refusal
    Report(report::Args),
    /// List the public symbols that a package declares twice, or search for one
    Dups(dups::Args),
    /// Take a dead or stuck agent's job away, which frees its scope
    Release(release::Args),
}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Status(args) => status::run(args),
        Command::Log(args) => log::run(args),
        Command::Report(args) => report::run(args),
        Command::Dups(args) => dups::run(args),
        Command::Release(args) => release::run(args),
    }
}
