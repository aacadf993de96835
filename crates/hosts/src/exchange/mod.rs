//! What an adapter asks the native binary, and whether an answer fits.
//!
//! The binary reads and writes these types as JSON. An adapter reaches the same functions through
//! the component, so both sides hold an exchange to one definition.
//!
//! A `ticket` here is a child ticket: the random id that ties one child to its dispatch. It has
//! nothing to do with a command ticket, which lets one shell command run.

mod check;
mod identity;
mod message;
mod plan;
mod provider;
mod tool;

pub use check::{Mismatch, check};
pub use identity::{Identity, IdentityError, Place};
pub use message::{
    Answer, Ask, Bind, Launch, Mode, Operation, Outcome, Request, Resolution, Response, Resume,
    Start, Stop,
};
pub use plan::{Child, Opening, Report, Signal, Step, plan};
pub use provider::{Envelope, Need, unmet_needs};
pub use tool::{PathError, Tool, Vocabulary};
