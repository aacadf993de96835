//! Who is doing what, and what was decided.

use anyhow::Result;

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {}
}
