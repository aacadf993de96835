//! Runs, their lanes and their reviews.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Session};

use crate::ledger::json::Json;
use crate::ledger::{Ledger, Result, Subject, Timestamp};

/// Where a run is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RunState {
    /// The seed and the plan are being written.
    Planted,
    /// A critic has passed the plan.
    Planned,
    /// Lanes are at work.
    Executing,
    /// Every lane has landed, and the whole is under review.
    Closing,
    /// It is finished.
    Closed,
    /// It was given up.
    Abandoned,
}

impl RunState {
    /// Whether the run still binds a main agent.
    pub fn is_open(self) -> bool {
        !matches!(self, Self::Closed | Self::Abandoned)
    }
}

/// The part of a run that the hook reads on every call, which stays small.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunHead {
    /// The name of the run and of its change.
    pub name: String,
    /// Its state.
    pub state: RunState,
    /// The root's work tree.
    pub tree: PathBuf,
    /// The session that it binds; none if a person opened it.
    pub session: Option<Session>,
}

/// The rest of a run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunBody {
    /// The branch that lanes land on.
    pub target: String,
    /// The commit that the run began at.
    pub base: String,
    /// When it was opened.
    pub opened: Timestamp,
    /// When it was closed or abandoned.
    pub ended: Option<Timestamp>,
    /// Who leads its lanes, if that was chosen.
    pub lead: Option<Lead>,
    /// The tasks that have landed, or were ticked before the plan was passed.
    pub done: BTreeSet<String>,
    /// The lanes that have been opened.
    pub lanes: BTreeMap<String, LaneRecord>,
    /// The latest run of the checks on the target branch itself.
    pub checked: Option<Checked>,
    /// A digest of the `Touch` and `Run` lines of the plan that was last passed. A run that was
    /// planned before these were kept has none.
    pub passed_terms: Option<String>,
    /// Every verdict, oldest first.
    pub reviews: Vec<Review>,
    /// For each subject, the digest of the content that its reviewer was last given.
    pub shown: BTreeMap<String, String>,
}

/// Who leads a run's lanes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Lead {
    /// The root leads them all.
    Root,
    /// Each has a conductor.
    Conductors,
}

/// The facts about a lane that cannot be worked out from git.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LaneRecord {
    /// When it was opened.
    pub opened: Timestamp,
    /// When it landed.
    pub landed: Option<Timestamp>,
    /// The hash at which a review passed each changed file.
    pub approved: BTreeMap<String, String>,
    /// The latest run of its checks.
    pub checked: Option<Checked>,
}

/// One run of all the checks that a commit must pass.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checked {
    /// The commit.
    pub commit: String,
    /// Each command's result.
    pub results: Vec<CheckResult>,
}

impl Checked {
    /// The commands that failed.
    pub fn failures(&self) -> impl Iterator<Item = &CheckResult> {
        self.results.iter().filter(|result| !result.passed)
    }
}

/// What one command did.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    /// The first task that lists it.
    pub task: String,
    /// Shell text.
    pub command: String,
    /// Whether it passed.
    pub passed: bool,
    /// The end of its output, if it failed.
    pub output: String,
}

/// One verdict.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Review {
    /// What was reviewed.
    pub subject: Subject,
    /// What was decided.
    pub verdict: ReviewVerdict,
    /// The digest of the content that it holds for.
    pub content: String,
    /// The reviewer, or the person who waived the review.
    pub by: Actor,
    /// When it was recorded.
    pub at: Timestamp,
    /// What the reviewer found, or why the review was waived.
    pub findings: Option<String>,
    /// The path of the reviewer's report.
    pub report: Option<String>,
    /// Whether this rejection was one too many, and revoked the writer.
    pub revokes: bool,
}

/// What a review decided.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ReviewVerdict {
    /// Nothing blocks.
    Pass,
    /// The writer must try again.
    Redo,
    /// The user did without the review.
    Waived,
}

impl Ledger {
    /// The runs that are open.
    pub fn open_runs(&self) -> Result<Vec<RunHead>> {
        self.select("SELECT head FROM runs WHERE open", [], |row| self.read_head(row))
    }

    /// The run with this name.
    pub fn run(&self, name: &str) -> Result<Option<(RunHead, Arc<RunBody>)>> {
        let select = "SELECT head, body FROM runs WHERE name = ?";
        Ok(self.db.query_row(select, [name], |row| self.read_run(row)).optional()?)
    }

    /// Every run, newest first.
    pub fn all_runs(&self) -> Result<Vec<(RunHead, Arc<RunBody>)>> {
        let select = "SELECT head, body FROM runs ORDER BY body ->> 'opened' DESC";
        self.select(select, [], |row| self.read_run(row))
    }

    /// Stores a run, in place of any with its name.
    pub fn save_run(&self, head: &RunHead, body: &RunBody) -> Result<()> {
        let head = &RunHead { tree: self.tree_id(&head.tree), ..head.clone() };
        self.db.execute(
            "REPLACE INTO runs VALUES (?, ?, ?, ?)",
            params![head.name, head.state.is_open(), Json(head), Json(body)],
        )?;
        Ok(())
    }

    fn read_head(&self, row: &Row<'_>) -> rusqlite::Result<RunHead> {
        let stored: RunHead = row.get::<_, Json<_>>(0)?.0;
        Ok(RunHead { tree: self.locate_tree(&stored.tree), ..stored })
    }

    /// A long run's body is large, and is read many times for each change to it. So it is decoded
    /// only if its text differs from the last.
    fn read_run(&self, row: &Row<'_>) -> rusqlite::Result<(RunHead, Arc<RunBody>)> {
        let text = row.get_ref(1)?.as_bytes()?;
        let (text, body) = match self.last_run.take().filter(|(known, _)| known == text) {
            Some(known) => known,
            None => (text.to_owned(), Arc::new(row.get::<_, Json<_>>(1)?.0)),
        };
        self.last_run.replace(Some((text, Arc::clone(&body))));
        Ok((self.read_head(row)?, body))
    }
}
