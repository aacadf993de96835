//! `shepherd hook`.

use std::io::{self, IsTerminal, Write};

use shepherd_hosts::{DEFAULT_HOST, MAX_PAYLOAD_BYTES, host};
use shepherd_policy::Harness;

use crate::commands::input::read_stdin;
use crate::output::Exit;
use crate::panics;

/// Hosts block the tool on this exit code, whatever else they make of a hook that failed.
const BLOCK: Exit = Exit(2);

/// The host whose hook this is, if a process with no arguments is a hook at all. Other programs read
/// the default host's settings and drop a hook's `args`. They would take a usage error for a refusal.
pub(crate) fn called_without_arguments() -> Option<Harness> {
    let is_hook = std::env::var_os(host(DEFAULT_HOST).project_variable?).is_some();
    (is_hook && !io::stdin().is_terminal()).then_some(DEFAULT_HOST)
}

/// The help of `--harness`, which lists every host.
pub(super) fn harness_help() -> String {
    let mut names: Vec<_> = Harness::ALL.iter().map(|harness| harness.as_str()).collect();
    let last = names.pop().unwrap_or_default();
    format!("The host: {} or {last}", names.join(", "))
}

pub(crate) fn run(harness: Harness) -> Exit {
    // A read error gives an empty payload, which then gets the answer for one that does not parse.
    let payload: &[u8] = read_stdin(MAX_PAYLOAD_BYTES).unwrap_or_default().leak();
    // Read the rest of an oversized payload. A host that meets a broken pipe may count the hook as
    // failed, and run the tool.
    if payload.len() > MAX_PAYLOAD_BYTES {
        io::copy(&mut io::stdin().lock(), &mut io::sink()).ok();
    }
    // A host runs the tool if its hook crashes, so a panic must still end in an answer.
    panics::restart_on(payload, BLOCK);
    match shepherd_engine::hook::respond(harness, payload, &panics::earlier())
        .map(|reply| writeln!(io::stdout(), "{reply}"))
    {
        Some(Err(_)) => BLOCK,
        _ => Exit::FINE,
    }
}
