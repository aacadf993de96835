//! What the started tasks and open runs give an agent to do. The hook asks on every call, so nothing
//! that it asks starts a process.
//!
//! `plans` finds a plan, `change` reads it, and `attempts` the tasks that are started, `keel` those
//! that Keel started. `drift` says whether one still matches its contract, and `task_scope` what it
//! lets an agent write. `root` says the same of a run's main agent, from `run_layout` and `seed`.

mod attempts;
mod change;
mod drift;
pub(crate) mod keel;
pub(crate) mod plans;
mod root;
mod run_layout;
pub(crate) mod seed;
mod task_scope;

pub use self::attempts::*;
pub use self::change::*;
pub(crate) use self::drift::*;
pub(crate) use self::root::*;
pub(crate) use self::run_layout::*;
pub use self::task_scope::*;
