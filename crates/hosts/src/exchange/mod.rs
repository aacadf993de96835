//! What an adapter asks the native binary, and whether an answer fits.
//!
//! The binary reads and writes these types as JSON. An adapter reaches the same functions through
//! the component, so both sides hold an exchange to one definition.

mod check;
mod identity;
mod message;
mod plan;
mod provider;
mod subagent;
mod tool;

pub use check::{Mismatch, check};
pub use identity::{Identity, IdentityError, Place, carrier_of};
pub use message::{
    Answer, Ask, Bind, Launch, Mode, Operation, Outcome, Request, Resolution, Response, Resume,
    Start, Stop,
};
pub use plan::{Child, Opening, Report, Signal, Step, plan};
pub use provider::{Envelope, Need, unmet_needs};
pub use tool::{PathError, Tool};
