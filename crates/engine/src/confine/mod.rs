//! Holds a shell command to a scope.
//!
//! [`run`] picks a back end (`fenced`, `staged` or `audited`) and logs what it guaranteed. A back
//! end that keeps changes apart has `classify` sort them, `fate` decide what becomes of each, and
//! `journal` carry that out.

mod apply;
mod audited;
mod backend;
mod caches;
mod classify;
mod company;
mod desk;
mod fate;
mod fenced;
pub mod held;
mod history;
mod ignored;
mod journal;
mod lane_variables;
mod live;
mod recording;
mod run;
mod shared;
mod shells;
mod staged;
mod terms;
mod trial;

pub use apply::apply as apply_held;
pub(crate) use apply::require_appliable;
pub use backend::{Finding, Report};
pub(crate) use desk::Desk;
pub(crate) use fenced::take_in;
pub use fenced::{LeftRunning, left_running};
pub use journal::Settled;
pub(crate) use lane_variables::lane_variables;
pub use run::{Probe, check_launch, probe, recover, run, run_check};
pub use shells::{bash_or_sh, has_prefix, own_program, shell_of, users_shell, variable};
pub use shepherd_project::{Guarantee, Mode};
pub use shepherd_sandbox::fence::MOST_TOLD;
pub use shepherd_sandbox::{Exit, Launch, RunError, SignalGuard, die_by, run_in_place};
pub use staged::settle_late;
pub use terms::Terms;
pub(crate) use trial::{Trial, read_version};
