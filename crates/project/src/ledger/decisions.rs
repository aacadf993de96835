//! The log: every decision, and every change that a shell command made or tried.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

use rusqlite::params;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Refusal};

use crate::ledger::json::Json;
use crate::ledger::{Effect, Error, Ledger, Result, Timestamp};
use crate::{Guarantee, Mode};

/// Past this size, whoever appends to the spool moves it into the database. Every reader of the log
/// decodes the whole spool, so it is kept small.
const SPOOL_LIMIT: u64 = 128 << 10;
/// More entries than this would fill the spool, so they go straight to the database.
const MOST_SPOOLED: usize = 1000;
/// Parts the paths of a [`Decision::landed`] as it is stored. No path holds this character.
const BETWEEN_PATHS: char = '\0';
/// How many paths one stored entry stands for at most.
const MOST_PATHS: usize = 1000;
const YEAR_MICROS: i64 = 365 * 24 * 60 * 60 * 1_000_000;
const MAX_TEXT_BYTES: usize = 4096;

/// One entry of the log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// When it was made.
    pub at: Timestamp,
    /// Whom it concerns.
    pub actor: Actor,
    /// The work tree.
    pub tree: PathBuf,
    /// What was tried.
    pub action: Action,
    /// The command, the agent type, or the path: relative to `tree` if it is inside.
    pub subject: String,
    /// What came of it.
    pub outcome: Outcome,
    /// The rule that refused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// That rule's halt code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub halt_code: Option<String>,
    /// Why, or any other particulars.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What an unconfined command or a tool can have changed. If absent, that is unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub effect: Option<Effect>,
    /// What the back end that ran a command promised. If absent, nothing was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub guarantee: Option<Guarantee>,
}

/// The kind of thing that was tried.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// An editing tool writes a path.
    Edit,
    /// A shell command.
    Shell,
    /// A shell command changed a path.
    Change,
    /// A dispatch.
    Dispatch,
    /// A tool that Shepherd cannot see into.
    Tool,
    /// A session or a child starts or stops.
    Lifecycle,
    /// A `shepherd` command changed a task, a run or a claim.
    Command,
}

/// What came of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Outcome {
    /// It went ahead. A shell command with this outcome ran unconfined.
    Allowed,
    /// A shell command went ahead, and provably writes nothing.
    ReadOnly,
    /// A shell command was handed to a back end, which logs it again once it has run.
    Routed,
    /// It was refused.
    Refused,
    /// It would have been refused, or the user asked, but `[guard] mode` is `"observe"`.
    Observed,
    /// The user was asked.
    Asked,
    /// Shepherd itself failed.
    Fault,
    /// A change reached the tree, within the scope.
    Landed,
    /// A change was kept back.
    Held,
    /// An audit found a change outside the scope.
    Found,
    /// An audit found a change outside the scope, which another's command could have made too.
    Suspected,
    /// A back end ran a shell command. The log spells this as the mode's name.
    #[serde(untagged)]
    #[strum(transparent)]
    Ran(Mode),
}

impl Decision {
    /// An entry for the present moment. A very long subject is cut.
    pub fn new(
        actor: Actor,
        tree: impl Into<PathBuf>,
        action: Action,
        subject: &str,
        outcome: Outcome,
    ) -> Self {
        let (at, tree, subject) = (Timestamp::now(), tree.into(), clip(subject).into());
        Self {
            at,
            actor,
            tree,
            action,
            subject,
            outcome,
            rule: None,
            halt_code: None,
            reason: None,
            effect: None,
            guarantee: None,
        }
    }

    /// An entry for a `shepherd` command that changed a task, a run or a claim.
    pub fn command(actor: Actor, tree: impl Into<PathBuf>, what: &str) -> Self {
        Self::new(actor, tree, Action::Command, what, Outcome::Allowed)
    }

    /// An entry for a session's or a child's start or stop.
    pub fn lifecycle(actor: Actor, tree: impl Into<PathBuf>, what: &str) -> Self {
        Self::new(actor, tree, Action::Lifecycle, what, Outcome::Allowed)
    }

    /// What to log when changes to these paths have landed. Each is read back as an entry of its
    /// own, but many are stored as one, since a command can change tens of thousands.
    pub fn landed(actor: &Actor, tree: &Path, paths: &[PathBuf]) -> Vec<Self> {
        let entry = |paths: &[PathBuf]| {
            let mut subject = String::new();
            for path in paths {
                subject.extend((!subject.is_empty()).then_some(BETWEEN_PATHS));
                subject += clip(&path.to_string_lossy());
            }
            Self { subject, ..Self::new(actor.clone(), tree, Action::Change, "", Outcome::Landed) }
        };
        paths.chunks(MOST_PATHS).map(entry).collect()
    }

    /// The entries that a stored one stands for.
    fn unfold(mut self) -> Vec<Self> {
        if self.outcome != Outcome::Landed {
            return vec![self];
        }
        let paths = std::mem::take(&mut self.subject);
        paths
            .split(BETWEEN_PATHS)
            .map(|path| Self { subject: path.into(), ..self.clone() })
            .collect()
    }

    /// Adds what the call can change.
    #[must_use]
    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// Adds particulars.
    #[must_use]
    pub fn because(self, reason: &str) -> Self {
        Self { reason: Some(clip(reason).into()), ..self }
    }

    /// Adds the rule and reason of a refusal.
    #[must_use]
    pub fn refused_by(self, refusal: &Refusal) -> Self {
        let (rule, halt_code) =
            (Some(refusal.ids().to_owned()), refusal.halt_code().map(str::to_owned));
        Self { rule, halt_code, ..self }.because(refusal.reason())
    }
}

fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// A number that, with the time, identifies an entry. After a crash an entry may be moved from the
/// spool to the database twice, and the second copy is then ignored.
fn next_origin() -> i64 {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    (i64::from(std::process::id()) << 31)
        | i64::from(COUNT.fetch_add(1, Ordering::Relaxed) & (u32::MAX >> 1))
}

impl Ledger {
    /// Adds entries to the log.
    pub fn log(&self, decisions: &[Decision]) -> Result<()> {
        let stored = |it: &Decision| Decision { tree: self.tree_id(&it.tree), ..it.clone() };
        let entries = decisions.iter().map(|decision| (next_origin(), stored(decision)));
        if decisions.len() > MOST_SPOOLED {
            return self.transaction(|| self.insert(entries));
        }
        if self.spool.append(entries).map_err(Error::File)? > SPOOL_LIMIT && self.db.is_autocommit()
        {
            self.drain_spool()?;
        }
        Ok(())
    }

    /// Every entry from `since` on, oldest first.
    pub fn decisions_since(&self, since: Timestamp) -> Result<Vec<Decision>> {
        self.last_decisions(since, usize::MAX, |_| true)
    }

    /// The last `limit` entries from `since` on that `wanted` accepts, oldest first.
    pub fn last_decisions(
        &self,
        since: Timestamp,
        limit: usize,
        wanted: impl Fn(&Decision) -> bool,
    ) -> Result<Vec<Decision>> {
        let locate = |it: Decision| Decision { tree: self.locate_tree(&it.tree), ..it };
        self.read_decisions(since, limit, locate, wanted)
    }

    /// [`Ledger::last_decisions`], with `convert` applied to each entry as it is read.
    pub(super) fn read_decisions(
        &self,
        since: Timestamp,
        limit: usize,
        convert: impl Fn(Decision) -> Decision,
        wanted: impl Fn(&Decision) -> bool,
    ) -> Result<Vec<Decision>> {
        // Read the spool before the database. An entry that is moved in between is then seen twice,
        // instead of being missed.
        let spooled = self.spool.entries::<(i64, Decision)>().map_err(Error::File)?.into_iter();
        let mut found = BTreeMap::new();
        // Gives how many of the entries that a stored one stands for are wanted.
        let mut add = |origin: i64, stored: Decision| {
            let entries = convert(stored).unfold().into_iter().enumerate();
            let entries = entries.filter(|(_, entry)| wanted(entry));
            entries.map(|(place, entry)| found.insert((entry.at, origin, place), entry)).count()
        };
        for (origin, stored) in spooled.filter(|(_, stored)| stored.at >= since) {
            add(origin, stored);
        }
        let mut select =
            self.db.prepare("SELECT origin, body FROM decisions WHERE at >= ? ORDER BY at DESC")?;
        let (mut rows, mut taken) = (select.query([since.0])?, 0);
        while taken < limit
            && let Some(row) = rows.next()?
        {
            taken += add(row.get(0)?, row.get::<_, Json<_>>(1)?.0);
        }
        let surplus = found.len().saturating_sub(limit);
        Ok(found.into_values().skip(surplus).collect())
    }

    /// Forgets the entries, and the dispatches that ended, before `cutoff`. What has happened since
    /// the start of a task or run that is still open is spared, since its gates go by that.
    pub fn prune(&self, cutoff: Timestamp) -> Result<()> {
        self.drain_spool()?;
        self.transaction(|| {
            let mut cutoff =
                self.active_attempts()?.iter().map(|task| task.started).fold(cutoff, Ord::min);
            for run in self.open_runs()? {
                cutoff = self.run(&run.name)?.map_or(cutoff, |(_, body)| body.opened.min(cutoff));
            }
            self.db.execute("DELETE FROM decisions WHERE at < ?", [cutoff.0])?;
            // Keep a child's ancestors, and the newest row, whose number SQLite would otherwise
            // reuse. A host's own agent with limits is kept longer, since it would count as
            // unrestricted once forgotten.
            self.db.execute(
                "WITH RECURSIVE kept(id) AS (
                     SELECT id FROM dispatches WHERE holds OR body ->> 'ended' >= ?1
                     UNION SELECT id FROM dispatches
                         WHERE agent NOT NULL AND body ->> '$.grant.role' IS NULL
                         AND (body ->> 'state' = 'released'
                             OR body ->> '$.grant.scope' NOT NULL AND body ->> 'ended' >= ?2)
                     UNION SELECT max(id) FROM dispatches
                     UNION SELECT body ->> 'parent' FROM dispatches JOIN kept USING (id))
                 DELETE FROM dispatches WHERE id NOT IN (SELECT id FROM kept WHERE id NOT NULL)",
                [cutoff.0, cutoff.0.saturating_sub(YEAR_MICROS)],
            )?;
            self.prune_kv(cutoff)
        })
    }

    /// Locks the database before the spool, as a process that logs inside a transaction does.
    fn drain_spool(&self) -> Result<()> {
        let spool = self.transaction(|| {
            let spool = self.spool.lock().map_err(Error::File)?;
            self.insert(spool.entries().map_err(Error::File)?)?;
            Ok::<_, Error>(spool)
        })?;
        spool.clear().map_err(Error::File)
    }

    fn insert(&self, entries: impl IntoIterator<Item = (i64, Decision)>) -> Result<()> {
        let mut insert = self.db.prepare("INSERT OR IGNORE INTO decisions VALUES (?, ?, ?)")?;
        for (origin, decision) in entries {
            insert.execute(params![decision.at.0, origin, Json(&decision)])?;
        }
        Ok(())
    }
}
