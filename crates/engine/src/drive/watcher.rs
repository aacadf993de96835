//! What the driver tells whoever shows the run to the user.

use std::time::Duration;

use super::agent::DrivenAgent;

/// Something that has happened.
#[derive(Debug)]
pub enum Event<'a> {
    /// A check starts.
    Check(&'a str),
    /// A chore was done, well or not, of which this is said.
    Did(bool, &'a str),
    /// An agent starts, for this reason.
    Started(&'a DrivenAgent, &'a str),
    /// An agent has ended. If its host failed, its job is tried again after this pause.
    Ended(&'a DrivenAgent, Option<Duration>),
}

/// What is going on.
#[derive(Debug)]
#[non_exhaustive]
pub struct Board<'a> {
    /// The agents at work.
    pub working: Vec<&'a DrivenAgent>,
    /// Those that have ended.
    pub ended: &'a [DrivenAgent],
    /// The check that is running.
    pub check: Option<&'a str>,
    /// How long the shortest pause still lasts.
    pub pause: Option<Duration>,
}

/// Whoever shows a driven run to the user.
pub trait Watcher {
    /// Hears of each event once.
    fn tell(&mut self, event: &Event<'_>);
    /// Is shown the present, several times a second.
    fn show(&mut self, board: &Board<'_>);
}
