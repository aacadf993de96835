//! JSON values under text keys, in the table `notes`, and the jobs that labels stand for.

use rusqlite::{Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Job, Label, Role, Session};

use crate::ledger::json::Json;
use crate::ledger::{Ledger, Result, Timestamp};

/// The job that a label stands for. It grants nothing: it is judged when it is dispatched.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Labelled {
    /// When the label was made.
    pub at: Timestamp,
    /// The role that it is for.
    pub role: Role,
    /// The job.
    pub job: Job,
}

impl Ledger {
    /// The value under `key`.
    pub fn kv<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let read = |row: &Row<'_>| Ok(row.get::<_, Json<T>>(0)?.0);
        Ok(self.select("SELECT body FROM notes WHERE key = ?", [key], read)?.pop())
    }

    /// Keeps `value` under `key`, in place of any earlier one.
    pub fn set_kv(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.db.execute("REPLACE INTO notes VALUES (?, ?)", params![key, Json(value)])?;
        Ok(())
    }

    /// Stores a job under `label`.
    pub fn add_label(&self, label: &Label, role: Role, job: Job) -> Result<()> {
        self.set_kv(&label_key(label), &Labelled { at: Timestamp::now(), role, job })
    }

    /// The job under `label`.
    pub fn label(&self, label: &Label) -> Result<Option<Labelled>> {
        self.kv(&label_key(label))
    }

    /// Notes that a session is being compacted.
    pub fn note_compaction(&self, session: &Session) -> Result<()> {
        self.set_kv(&compaction_key(session), &Timestamp::now())
    }

    /// Whether a compaction has been noted since this was last asked.
    pub fn take_compaction(&self, session: &Session) -> Result<bool> {
        // Read first, so that the usual answer takes no lock.
        let key = compaction_key(session);
        Ok(self.kv::<Timestamp>(&key)?.is_some()
            && self.db.execute("DELETE FROM notes WHERE key = ?", [key])? > 0)
    }

    /// Removes old labels, conversations and compactions, and the resume counts of dispatches that were pruned.
    pub(crate) fn prune_kv(&self, cutoff: Timestamp) -> Result<()> {
        self.db.execute(
            "DELETE FROM notes WHERE (key GLOB 'label/*' OR key GLOB 'conversation/*'
             OR key GLOB 'notice/*' OR key GLOB 'checks/*')
             AND body ->> 'at' < ?",
            [cutoff.0],
        )?;
        self.db.execute(
            "DELETE FROM notes WHERE key GLOB 'revision/*'
             AND key NOT IN (SELECT 'revision/' || call FROM dispatches)",
            [],
        )?;
        self.db.execute(
            "DELETE FROM notes WHERE key GLOB 'compaction/*' AND CAST(body AS INTEGER) < ?",
            [cutoff.0],
        )?;
        Ok(())
    }
}

fn compaction_key(session: &Session) -> String {
    format!("compaction/{}/{}", session.harness, session.id)
}

fn label_key(label: &Label) -> String {
    format!("label/{}", label.as_str())
}
