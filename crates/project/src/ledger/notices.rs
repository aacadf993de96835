//! What waits to be told to an agent, at its next event that can carry text.

use serde::{Deserialize, Serialize};
use shepherd_policy::{DispatchId, Session};

use crate::ledger::{Dispatch, Ledger, Result, Timestamp};

/// How many notices may wait for one agent. The oldest give way.
const MOST_WAITING: usize = 64;

/// One thing to tell an agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Notice {
    /// This text.
    Text(String),
    /// What a child that has ended was refused. That is worked out when it is told.
    ChildEnded(DispatchId),
}

#[derive(Default, Serialize, Deserialize)]
struct Waiting {
    at: Timestamp,
    notices: Vec<Notice>,
}

impl Ledger {
    /// Leaves a notice for the child of `session` that its host calls `agent`, or for the main agent.
    pub fn tell(&self, session: &Session, agent: Option<&str>, notice: Notice) -> Result<()> {
        let key = key(session, agent);
        self.transaction(|| {
            let Waiting { mut notices, .. } = self.kv(&key)?.unwrap_or_default();
            notices.retain(|earlier| *earlier != notice);
            notices.push(notice);
            notices.drain(..notices.len().saturating_sub(MOST_WAITING));
            self.set_kv(&key, &Waiting { at: Timestamp::now(), notices })
        })
    }

    /// Leaves a notice for the nearest of `child`'s ancestors that is still at work.
    pub fn tell_parent(&self, child: &Dispatch, notice: Notice) -> Result<()> {
        match child.parent.map(|id| self.dispatch(id)).transpose()?.flatten() {
            Some(parent) if !parent.holds() => self.tell_parent(&parent, notice),
            parent => self.tell(&child.session, parent.and_then(|it| it.agent).as_deref(), notice),
        }
    }

    /// Whether any notice waits for that agent. It takes no lock.
    pub fn has_notices(&self, session: &Session, agent: Option<&str>) -> Result<bool> {
        Ok(self.kv::<Waiting>(&key(session, agent))?.is_some())
    }

    /// Removes the notices that wait for that agent, and gives them, oldest first.
    pub fn take_notices(&self, session: &Session, agent: Option<&str>) -> Result<Vec<Notice>> {
        let key = key(session, agent);
        self.transaction(|| {
            let Waiting { notices, .. } = self.kv(&key)?.unwrap_or_default();
            self.db.execute("DELETE FROM notes WHERE key = ?", [&key])?;
            Ok(notices)
        })
    }

    /// When `topic` was last told, if that is still remembered.
    pub fn told(&self, topic: &str) -> Result<Option<Timestamp>> {
        Ok(self.kv::<Waiting>(&format!("notice/told/{topic}"))?.map(|told| told.at))
    }

    /// Notes that `topic` was told as it stood `at` that moment.
    pub fn set_told(&self, topic: &str, at: Timestamp) -> Result<()> {
        self.set_kv(&format!("notice/told/{topic}"), &Waiting { at, notices: Vec::new() })
    }
}

fn key(session: &Session, agent: Option<&str>) -> String {
    format!("notice/{}/{}/{}", session.harness, session.id, agent.unwrap_or_default())
}
