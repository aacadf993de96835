//! `shepherd hook`.

use std::io::{self, Write};

use shepherd_hosts::MAX_PAYLOAD_BYTES;
use shepherd_policy::Harness;

use crate::commands::input::read_stdin;
use crate::output::Exit;

/// Hosts block the tool on this exit code, whatever else they make of a hook that failed.
const BLOCK: Exit = Exit(2);

pub(crate) fn run(harness: Harness) -> Exit {
    // A payload that cannot be read does not parse, and is answered as such.
    let payload = read_stdin(MAX_PAYLOAD_BYTES).unwrap_or_default();
    // A host whose write is cut off may count the hook as failed, and run the tool.
    if payload.len() > MAX_PAYLOAD_BYTES {
        io::copy(&mut io::stdin().lock(), &mut io::sink()).ok();
    }
    match shepherd_engine::hook::respond(harness, &payload)
        .map(|reply| writeln!(io::stdout(), "{reply}"))
    {
        Some(Err(_)) => BLOCK,
        _ => Exit::FINE,
    }
}
