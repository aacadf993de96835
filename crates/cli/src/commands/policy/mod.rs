//! The policy engine and the shell reader, directly.

mod guard;
mod shell;

use shepherd_policy::Refusable;

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Ask the policy engine, or manage a task's guard
    Guard(guard::Args),
    /// Read shell text
    #[command(subcommand)]
    Shell(shell::Command),
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    match command {
        Command::Guard(args) => guard::run(args),
        Command::Shell(command) => Ok(shell::run(command)?),
    }
}
