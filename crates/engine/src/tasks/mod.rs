//! Starts, verifies and completes tasks in a repository.
//!
//! Every function acts on the work tree of the `Project` that it is given; all the work trees of a
//! repository share one ledger.
//!
//! `start`, `verify`, `complete` and `close` take a task through its life, and `check` repeats the
//! judgement for CI. `baseline` and `attribution` say whose each change outside its `Touch` is.
//! `own_checks` runs the checks of an agent with no task, and `stop` judges an agent that is stopping.
//! What a started task allows is in `crate::jobs`.

mod attribution;
mod baseline;
mod brief;
mod capabilities;
pub(crate) mod challenge;
mod check;
mod close;
mod complete;
mod context;
mod delegate;
mod manage;
mod own_checks;
mod own_files;
pub(crate) mod programs;
mod projection;
mod report;
mod runner;
mod select;
mod session;
mod start;
mod status;
mod stop;
mod tree;
mod verify;

pub use brief::{Brief, brief};
pub use capabilities::{Capabilities, Capability, capabilities};
pub use challenge::recorded_challenge;
pub use check::check;
pub(crate) use close::judge_change;
pub use close::{CloseAction, change_close};
pub(crate) use complete::judge_completion;
pub use complete::task_complete;
pub use context::{Context, ContextStatus, NextAction, Selected, clear_handoff, context};
pub use delegate::Delegation;
pub(crate) use delegate::{delegate_brief, restates};
pub use manage::{Amended, abandon, accept, amend};
pub(crate) use own_checks::child_checks;
pub use own_checks::{means_own_checks, verify_own};
pub use projection::{Event, ProjectRequest, Projected, project};
pub use report::{Challenged, GateReport, GuardReport, GuardView, Judged, Recorded, SelfReported};
pub use select::Selection;
pub(crate) use session::session_context;
pub use start::{StartOptions, task_start};
pub use status::{guard_clear, guard_start, guard_status};
pub(crate) use stop::{Stop, judge_stop};
pub(crate) use verify::{NOT_FOUND, failed_writers, standing_passes};
pub use verify::{VerifyFor, verify};

pub use crate::jobs::plans::{name_plan, typed_path};
pub(crate) use crate::jobs::scope_of;
pub use crate::jobs::{
    Change, TaskScope, active_attempt, default_warnings, delegate_scope, invalid_manifest,
    main_scope,
};
