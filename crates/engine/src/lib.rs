//! Gathers the facts, asks the judge in `shepherd_policy`, and acts on its answer.
//!
//! Each module uses only those before it. `jobs` reads what tasks and runs give an agent, and
//! `authority` works out what it may do now. `record` keeps who changed what. `confine` holds a
//! shell command to a job, `tasks` takes a task through its gates, `runs` takes a change through its
//! lanes, and `hook` decides one host event. `drive` leads a run through the user's own hosts.

pub mod authority;
mod caches;
pub mod confine;
mod digest;
pub mod drive;
pub mod hook;
mod jobs;
pub mod record;
pub mod runs;
pub mod tasks;
