//! Dispatches, evidence and decisions in SQLite, for many short-lived processes at once.

mod database;
mod decisions;
mod dispatch;
mod dispatches;
mod effect;
mod error;
mod json;
mod kv;
mod notices;
mod runs;
mod sessions;
mod spool;
mod subject;
mod tasks;
mod time;
mod upgrade;

pub use database::Ledger;
pub use decisions::{Action, Decision, Outcome};
pub use dispatch::{Dispatch, Driven, Ending, Grant, Process, State};
pub use dispatches::Scoped;
pub use effect::{Effect, GitWrite, Reach};
pub use error::{Error, Result, is_disk_full};
pub use kv::Labelled;
pub use notices::Notice;
pub use runs::*;
pub use sessions::{Activity, SessionRecord};
pub use subject::Subject;
pub use tasks::*;
pub use time::Timestamp;
