//! Identity as JSON, for adapters.

use anyhow::Result;
use clap::ValueEnum;
use shepherd_hosts::MAX_PAYLOAD_BYTES;
use shepherd_hosts::exchange::Outcome;

use crate::commands::input::read_stdin;
use crate::output::{Exit, Format, print};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Answer one adapter request, as JSON, from standard input
    Dispatch {
        /// What the request asks
        operation: Operation,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Operation {
    /// Open the main agent's session
    Bind,
    /// Judge a tool call
    Resolve,
    /// Tie a child to its dispatch by its ticket
    Start,
    /// Give a stopped child its job again
    Resume,
    /// Record that a child has ended
    Stop,
}

pub(crate) fn run(Command::Dispatch { operation, format: _ }: Command) -> Result<Exit> {
    let operation = operation.to_possible_value().unwrap_or_default();
    let payload = read_stdin(MAX_PAYLOAD_BYTES)?;
    let outcome = shepherd_engine::hook::exchange::answer(operation.get_name(), &payload);
    let json = serde_json::to_string(&outcome)?;
    print(|out| writeln!(out, "{json}"))?;
    Ok(match outcome {
        Outcome::Answered(_) | Outcome::Outside => Exit::FINE,
        Outcome::Refused { .. } => Exit::REFUSED,
        Outcome::Failed { .. } => Exit::ERROR,
    })
}
