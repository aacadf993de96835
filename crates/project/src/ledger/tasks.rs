//! Started tasks and their evidence.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rusqlite::{Params, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Scope, Session, TaskRef};

use crate::ledger::json::Json;
use crate::ledger::{Ledger, Result, Timestamp};

/// How many runs of one attempt are kept, apart from its reds.
const KEPT_RUNS: usize = 50;

/// One go at a task in one work tree, from its start to its completion or abandonment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attempt {
    /// Where it is recorded.
    #[serde(skip)]
    pub id: AttemptId,
    /// The task.
    pub task: TaskRef,
    /// The task's title.
    pub title: String,
    /// The work tree.
    pub tree: PathBuf,
    /// The fingerprint of the contract that it works under.
    pub fingerprint: String,
    /// That contract's `Touch`.
    pub scope: Scope,
    /// Whom it binds.
    pub holder: Holder,
    /// Where it is in its life.
    #[serde(rename = "stage")]
    pub state: AttemptState,
    /// When it started.
    pub started: Timestamp,
    /// When it stopped being active.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<Timestamp>,
}

/// Where an attempt is recorded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum AttemptId {
    /// Nowhere yet.
    #[default]
    Unsaved,
    /// In Keel's manifest alone, so the ledger has no contract, baseline or evidence for it.
    KeelManifest,
    /// In the ledger, under this number.
    Ledger(i64),
}

/// Who opened a task, which decides whom it binds.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Holder {
    /// A person: it binds every main agent in the work tree.
    Terminal,
    /// The main agent of this session, which it binds.
    Agent(Session),
    /// An agent of this session, for a delegate: it binds only the delegate.
    Dispatcher(Session),
}

/// Where an attempt is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum AttemptState {
    /// It holds its scope.
    Active,
    /// It passed `task-complete`.
    Completed,
    /// It was given up, and its files kept.
    Abandoned,
}

/// One run of one of a task's commands, by Shepherd itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckRun {
    /// When it ended.
    pub at: Timestamp,
    /// Who asked for it.
    pub actor: Actor,
    /// The `Verify` check that it backs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The shell text.
    pub command: String,
    /// Whether a failure was expected.
    pub red: bool,
    /// The exit status; none if it ran out of time.
    pub exit_status: Option<i32>,
    /// How long it took.
    pub duration_ms: u64,
    /// The end of its output.
    pub output: String,
    /// The contract's fingerprint.
    pub fingerprint: String,
    /// The hash of the files in `Touch`.
    pub content: String,
}

impl CheckRun {
    /// Whether the command succeeded.
    pub fn passed(&self) -> bool {
        self.exit_status == Some(0)
    }

    /// Whether it is a failure that was expected. Running out of time shows nothing.
    pub fn is_red(&self) -> bool {
        self.red && self.exit_status.is_some_and(|status| status != 0)
    }
}

/// A larger part of an attempt, which is read only when needed.
#[derive(Debug, Clone, Copy, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Part {
    /// The contract.
    Capsule,
    /// The tree at the start.
    Baseline,
    /// The changes outside `Touch` that the user has accepted.
    Accepted,
    /// The runs of its checks.
    Runs,
    /// The files in `Touch` that were uncommitted at the start.
    Originals,
    /// What its checks are worth.
    Challenge,
    /// A hash of the whole work tree, as it was when its checks last passed.
    PassedOn,
}

impl Attempt {
    /// Ends it in `state`.
    pub fn end(&mut self, state: AttemptState) {
        (self.state, self.ended) = (state, Some(Timestamp::now()));
    }

    /// Whether Keel started it, and the ledger has no record of it.
    pub fn is_keels(&self) -> bool {
        self.id == AttemptId::KeelManifest
    }

    fn number(&self) -> Option<i64> {
        if let AttemptId::Ledger(number) = self.id { Some(number) } else { None }
    }

    fn key(&self, part: Part) -> String {
        format!("task/{}/{part}", self.number().unwrap_or_default())
    }
}

impl Ledger {
    /// Stores a new attempt, which gets its number, or the changes to a stored one.
    pub fn save_attempt(&self, attempt: &mut Attempt) -> Result<()> {
        let stored = Attempt { tree: self.tree_id(&attempt.tree), ..attempt.clone() };
        let row = params![
            attempt.number(),
            attempt.task.to_string(),
            attempt.state == AttemptState::Active,
            Json(stored)
        ];
        self.db.execute("REPLACE INTO tasks VALUES (?, ?, ?, ?)", row)?;
        attempt.id = AttemptId::Ledger(self.db.last_insert_rowid());
        Ok(())
    }

    /// The attempts that hold their scopes, in any work tree, oldest first.
    pub fn active_attempts(&self) -> Result<Vec<Attempt>> {
        self.select_attempts("active", [])
    }

    /// Every attempt, oldest first.
    pub fn all_attempts(&self) -> Result<Vec<Attempt>> {
        self.select_attempts("1", [])
    }

    /// The newest attempt at `task` in `tree`.
    pub fn latest_attempt(&self, tree: &Path, task: &TaskRef) -> Result<Option<Attempt>> {
        let all = self.select_attempts("task = ?", [task.to_string()])?;
        Ok(all.into_iter().rfind(|attempt| attempt.tree == tree))
    }

    /// The state of the newest attempt in `tree` at each of `tasks` that has one.
    pub fn latest_states(
        &self,
        tree: &Path,
        tasks: &[TaskRef],
    ) -> Result<BTreeMap<TaskRef, AttemptState>> {
        let select = "SELECT json_quote(task), body -> 'stage', body -> 'tree' FROM tasks
            WHERE task IN (SELECT value FROM json_each(?)) ORDER BY id";
        let rows = self.select(select, [Json(tasks)], |row| {
            let (Json(task), Json(state), Json::<PathBuf>(own)) = row.try_into()?;
            Ok((self.locate_tree(&own) == tree).then_some((task, state)))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// The attempts that are active, or that ended after `moment`.
    pub fn attempts_since(&self, moment: Timestamp) -> Result<Vec<Attempt>> {
        self.select_attempts("coalesce(body ->> 'ended' > ?, TRUE)", [moment.0])
    }

    /// A part of a stored attempt.
    pub fn attempt_part<T: DeserializeOwned>(
        &self,
        attempt: &Attempt,
        part: Part,
    ) -> Result<Option<T>> {
        self.kv(&attempt.key(part))
    }

    /// Sets a part of a stored attempt.
    pub fn set_attempt_part(
        &self,
        attempt: &Attempt,
        part: Part,
        value: &impl Serialize,
    ) -> Result<()> {
        self.set_kv(&attempt.key(part), value)
    }

    /// The evidence of an attempt, oldest first.
    pub fn check_runs(&self, attempt: &Attempt) -> Result<Vec<CheckRun>> {
        Ok(self.attempt_part(attempt, Part::Runs)?.unwrap_or_default())
    }

    /// Adds evidence. Older runs are dropped, but never the last run or last red of a command.
    pub fn add_check_runs(&self, attempt: &Attempt, new: &[CheckRun]) -> Result<()> {
        self.transaction(|| {
            let mut runs = self.check_runs(attempt)?;
            runs.extend_from_slice(new);
            let mut seen = std::collections::HashSet::new();
            let newest_first = runs.iter().rev().enumerate();
            let mut kept: Vec<_> = newest_first
                .filter(|(age, run)| {
                    seen.insert((&run.label, &run.command, run.is_red())) || *age < KEPT_RUNS
                })
                .map(|(_, run)| run)
                .collect();
            kept.reverse();
            self.set_attempt_part(attempt, Part::Runs, &kept)
        })
    }

    fn select_attempts(&self, condition: &str, keys: impl Params) -> Result<Vec<Attempt>> {
        let select = format!("SELECT id, body FROM tasks WHERE {condition}");
        let mut attempts = self.select(&select, keys, |row| {
            let stored: Attempt = row.get::<_, Json<_>>(1)?.0;
            Ok(Attempt {
                id: AttemptId::Ledger(row.get(0)?),
                tree: self.locate_tree(&stored.tree),
                ..stored
            })
        })?;
        attempts.sort_by_key(|attempt| attempt.id);
        Ok(attempts)
    }
}
