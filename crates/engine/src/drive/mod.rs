//! `run drive`: Shepherd as the root of a run, with one of the user's hosts for each dispatch.
//!
//! `goal` finds and opens the run, and `driver` is the loop. Through `rounds` it has another process
//! take the run's chores and list the `needs` that are left, and starts an `agent` for each that
//! `tries` allows, in the host that the `cast` gives its role. A `transcript` is what a host printed,
//! and a `watcher` shows the run.
//!
//! Every process is on a tether, so none outlives the driver. And the driver stores nothing that it
//! needs again but the wish, so it can be killed at any moment.

mod agent;
mod cast;
mod driver;
mod files;
mod goal;
mod needs;
mod rounds;
mod transcript;
mod tries;
mod watcher;

pub use agent::DrivenAgent;
pub use cast::{Cast, DRIVEN_ROLES};
pub use driver::{Outcome, Stop, drive};
pub use goal::Goal;
pub use needs::{STEP_FLAG, take_steps};
pub use transcript::Transcript;
pub use watcher::{Board, Event, Watcher};

/// The one argument with which `shepherd` is a tether.
pub const TETHER_FLAG: &str = "--tether";
