//! `run drive`: Shepherd as the root of a run, with one of the user's hosts for each dispatch.
//!
//! `goal` finds and opens the run, and `driver` is the loop. Each round it has a process of its own
//! take the run's chores and list the `needs` that are left, and starts an `agent` for each that
//! `tries` allows. A `transcript` is what a host printed.
//!
//! Every process is on a tether, so none outlives the driver. And the driver stores nothing that it
//! needs again but the wish, so it can be killed at any moment.

mod agent;
mod driver;
mod files;
mod goal;
mod needs;
mod transcript;
mod tries;

pub use agent::DrivenAgent;
pub use driver::{Board, Cast, DRIVEN_ROLES, Event, Outcome, Stop, Watcher, drive};
pub use goal::Goal;
pub use needs::{STEP_FLAG, take_steps};
pub use transcript::Transcript;

/// The one argument with which `shepherd` is a tether.
pub const TETHER_FLAG: &str = "--tether";
