//! Identity as JSON, for adapters.

use clap::ValueEnum;
use shepherd_hosts::MAX_PAYLOAD_BYTES;
use shepherd_hosts::exchange::Outcome;
use shepherd_policy::Refusable;

use crate::commands::input::read_stdin;
use crate::output::{Exit, print};
use crate::panics;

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

pub(crate) fn run(operation: Operation) -> Refusable<Exit> {
    let operation = operation.to_possible_value().unwrap_or_default();
    let payload: &[u8] = read_stdin(MAX_PAYLOAD_BYTES)?.leak();
    panics::restart_on(payload, Exit::ERROR);
    let outcome =
        shepherd_engine::hook::exchange::answer(operation.get_name(), payload, &panics::earlier());
    let json = serde_json::to_string(&outcome)?;
    print(|out| writeln!(out, "{json}"))?;
    Ok(match outcome {
        Outcome::Answered(_) | Outcome::Outside => Exit::FINE,
        Outcome::Refused { .. } => Exit::REFUSED,
        Outcome::Failed { .. } => Exit::ERROR,
    })
}
