//! Takes a change through plan, lanes, review and merge.
//!
//! The ledger holds only what files and git cannot tell. Where each lane and task stands is worked
//! out afresh, in `progress`, for every question, so a run can be killed at any moment. That one
//! answer is what [`next()`] words as steps, what [`step()`] acts on, and what [`Run::land_lane`] insists on.

mod admit;
mod advance;
mod advice;
mod checks;
mod chore;
mod compiled;
mod content;
mod contracts;
mod history;
mod item;
mod lane;
mod markdown;
mod merge;
mod moved;
mod next;
mod overview;
mod plan;
mod progress;
mod records;
mod review;
mod run;
mod schedule;
mod step;
mod suggest;
mod summary;
pub(crate) mod text;

pub(crate) use admit::{admit, readmit};
pub use advance::Advance;
pub use advice::runner_exclusions;
pub use checks::FailedCommand;
pub use chore::{Chore, Done};
pub use lane::{Landing, Prepared, Synced};
pub use next::{Next, Step, next};
pub use overview::{LaneOverview, LaneState, Overview, TaskOverview, TaskState, overviews};
pub use plan::{Verification, verify};
pub use review::require_review;
pub use run::Run;
pub use schedule::Lane;
pub use step::{Stepped, step, step_command, step_lanes};
pub use suggest::{setup_lines, suggested_setup};
pub use summary::{Summary, summary};
