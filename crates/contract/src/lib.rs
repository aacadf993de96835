//! Task contracts: plans to capsules, gates and projections.
//!
//! [`Plan::read`] reads a plan of any format, and [`compile`] turns one of its tasks into a [`Capsule`]
//! whose [`Fingerprint`] equals Keel's for every task that Keel accepts. The crate does no I/O:
//! other files of the repository reach it through [`Sources`].

mod boundaries;
mod capsule;
pub mod challenge;
mod compile;
mod config;
mod covers;
mod difference;
mod evidence;
mod handoff;
pub mod layout;
mod plan;
mod problem;
mod projection;
mod run;
mod script;
mod sections;
mod text;
mod touch;
mod verification;

pub use capsule::{
    Authority, Boundaries, CAPSULE_SCHEMA, Capsule, Check, Delegation, Fingerprint, Mode, Run,
    TaskName, Verification,
};
use capsule::{Coupling, Strategy};
pub use compile::{ChangeView, Compilation, Sources, compile};
pub use config::{Defaults, KEEL_CONFIG};
pub use difference::Difference;
pub use evidence::Evidence;
pub use handoff::{HANDOFF, Handoff, NextStep};
pub use plan::{MAX_BYTES, MAX_TASKS, Plan, Task, TaskKind, TooLarge};
pub use problem::{Problem, Status, Warning, few};
pub use projection::Projection;
pub use sections::{expectation_coverage, invalidates};
pub use shepherd_policy::{change_flag, flags};
pub use touch::touch_globs;
