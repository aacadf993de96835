//! Identity as JSON, for adapters.

use anyhow::Result;

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {}
}
