//! What every way of confining a command has to provide.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Refusal, Rule};
use shepherd_project::{Guarantee, Mode, Project};
use shepherd_sandbox::{Exit, Launch, SignalGuard};

use crate::confine::held::Held;
use crate::confine::terms::Bounds;

/// The exit status of a command that succeeded, but had a change refused, held or found.
const HELD_STATUS: u8 = 77;

/// One way to hold a command to its bounds. It logs each path that it lands, holds or finds; its
/// caller logs the command.
pub(crate) trait Backend {
    fn mode(&self) -> Mode;

    /// What it promises about a write that the actor may not make.
    fn guarantee(&self) -> Guarantee;

    /// The rule that refuses a command which must have this back end, where it is unavailable.
    fn rule_if_missing(&self) -> Rule {
        Rule::StagingRequired
    }

    /// Whether it can confine a command that may write git's own files.
    fn can_open_git(&self) -> bool {
        false
    }

    /// Tries a command that does nothing. It must not create the state folder.
    fn probe(&self, project: &Project) -> Result<Result<(), Unavailable>>;

    /// Runs a command. If the back end is unavailable, the command has not been started.
    fn run(
        &self,
        bounds: &Bounds,
        launch: &Launch,
        guard: &SignalGuard,
    ) -> Result<Result<Report, Unavailable>>;
}

/// Why a back end cannot work on this system.
#[derive(Debug)]
pub(crate) struct Unavailable {
    /// Completes "this system ...".
    pub(crate) cause: String,
    /// How to make it work, perhaps on several lines.
    pub(crate) fix: String,
}

/// What came of a command.
#[derive(Debug)]
pub struct Report {
    /// The mode that it ran in.
    pub mode: Mode,
    /// How it ended.
    pub exit: Exit,
    /// The files in its scope that it changed.
    pub landed: Vec<PathBuf>,
    /// What was kept back.
    pub held: Option<Held>,
    /// The paths that it was kept from changing.
    pub refused: Vec<Finding>,
    /// The files and refs that it changed and should not have.
    pub findings: Vec<Finding>,
    /// What else a person should know, such as why it was not staged.
    pub notices: Vec<String>,
    /// What was promised of this command, if that is less than its back end usually promises.
    pub guarantee: Option<Guarantee>,
}

/// A change outside the scope: one that was refused, or was found after it had been made.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Finding {
    /// The path, or the ref's full name.
    pub subject: String,
    /// The rule that it breaks.
    pub refusal: Refusal,
}

impl Report {
    /// The report of a command that did nothing but end.
    pub(crate) fn of(mode: Mode, exit: Exit) -> Self {
        let (landed, refused, findings, notices) = Default::default();
        Self { mode, exit, landed, held: None, refused, findings, notices, guarantee: None }
    }

    /// Whether anything was refused, held or found.
    fn overstepped(&self) -> bool {
        self.held.is_some() || !self.refused.is_empty() || !self.findings.is_empty()
    }

    /// The status as a shell gives it, or 77 in place of a success that overstepped.
    pub fn code(&self) -> u8 {
        match self.exit.code() {
            0 if self.overstepped() => HELD_STATUS,
            code => code,
        }
    }
}
