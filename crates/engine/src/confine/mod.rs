//! Holds a shell command to a scope.
//!
//! [`run`] stages the command where it can: `standing` says how each change stands with the actor,
//! `judge` decides its fate, and `journal` carries that out. Elsewhere it runs in place and `audit`
//! compares the tree. Either way the log gets the mode, and each path that landed, was held or was
//! found.

mod audited;
use audited as audit;
mod caches;
pub mod held;
mod ignored;
mod journal;
mod judge;
mod late;
mod live;
mod mode;
mod removals;
mod run;
mod seals;
mod settle;
mod shared;
mod shells;
mod standing;
mod terms;
mod vanished;

pub use mode::{Probe, probe};
pub use run::{Finding, Report, check_launch, run, run_check};
pub use settle::{recover, settle_late};
pub use shells::{bash_or_sh, has_prefix, users_shell, variable};
pub use shepherd_project::Mode;
pub use shepherd_sandbox::{Exit, Launch, RunError, Shield, die_by, run_in_place};
pub use terms::Terms;
