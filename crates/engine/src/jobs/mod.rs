//! What the started tasks and open runs give an agent to do. The hook asks on every call, so nothing
//! here starts a process.
//!
//! `change` reads a plan, and `attempts` the tasks that are started, `keel` those that Keel started.
//! `drift` says whether one still matches its contract, and `task_scope` what it lets an agent
//! write. `root` says the same of a run's main agent, from `run_layout` and `seed`.

pub(crate) mod attempts;
pub(crate) mod change;
pub(crate) mod drift;
pub(crate) mod keel;
pub(crate) mod root;
pub(crate) mod run_layout;
pub(crate) mod seed;
pub(crate) mod task_scope;
