//! What an actor may do right now, and what others have claimed: the facts that the judge needs.
//!
//! `agent` works an [`Agent`] out from the ledger, with `limit` for a delegate, whose scope follows
//! its task. [`Claims`] keeps jobs apart, and [`rescope`] changes one.
//! `present` does the same for an actor that is not making a
//! hook call, such as the owner of a running command. [`Writes`] puts an agent's paths to the judge.

mod agent;
mod claims;
mod limit;
mod present;
mod rescope;
mod writes;

pub use self::agent::Agent;
pub(crate) use self::agent::lineage;
pub use self::claims::Claims;
pub(crate) use self::claims::give_up;
pub(crate) use self::limit::released;
pub(crate) use self::rescope::is_dispatcher;
pub use self::rescope::{Rescope, rescope};
pub(crate) use self::writes::Writes;
