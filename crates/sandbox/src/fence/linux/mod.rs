//! The fence, built on seccomp's user notification.
//!
//! `front` starts the `supervisor`, which installs the `filter` in the command and takes its calls
//! from the `listener`. For each, `calls` says what it does, `caller` and `resolve` find the paths,
//! and `gate` puts them to the judge and the `rules`, and has the `recorder` write the journal.

mod caller;
mod calls;
mod filter;
mod front;
mod gate;
mod inbox;
mod links;
mod listener;
mod mounts;
mod recorder;
mod resolve;
mod rules;
mod start;
mod supervisor;

pub(super) use front::run;
pub(super) use inbox::while_receiving;
