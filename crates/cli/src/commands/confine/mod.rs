//! The confined shell and the changes that it holds.

pub(super) mod exec;
pub(super) mod held;
mod lost_ticket;
mod routed;

use std::ffi::OsString;

use clap::Parser;
use shepherd_policy::Refusable;

pub(crate) use self::routed::try_prefix;
use crate::output::Exit;

/// Runs `exec` without building every other command's parser first. `words` start with its name.
/// If they do not parse, the whole parser is left to say why.
pub(crate) fn try_exec(words: &[OsString]) -> Option<Refusable<Exit>> {
    exec::Args::try_parse_from(words).ok().map(exec::run)
}
