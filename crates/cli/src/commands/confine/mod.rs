//! The staged shell and the changes that it holds.

mod exec;
mod held;
mod routed;

use anyhow::Result;
use shepherd_confine::Veto;

pub(crate) use self::routed::prefix;
use crate::output::Exit;

/// The duplicate gate has a say in single files before they land.
const VETO: Veto = &|project, actor, files| {
    shepherd_dups::check_staged(
        project,
        actor,
        files.iter().map(|file| (&file.path, file.content.as_ref())),
    )
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Run a command so that only its changes within a scope land
    Exec(exec::Args),
    /// Look at, apply or drop the changes that were held back
    #[command(subcommand)]
    Held(held::Command),
}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Exec(args) => exec::run(args),
        Command::Held(command) => held::run(command),
    }
}
