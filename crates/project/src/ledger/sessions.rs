//! Sessions, each under a short number.
//!
//! Open and ended sessions have different keys, so that a hook reads only the few that are open.

use serde::{Deserialize, Serialize};
use shepherd_policy::Session;

use crate::ledger::json::Json;
use crate::ledger::{Ledger, Process, Result, Timestamp};

const OPEN: &str = "session/open/";
const ENDED: &str = "session/ended/";

/// What is known of one session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SessionRecord {
    /// The number in its id, `s1`.
    pub number: u32,
    /// The host's name for it.
    pub session: Session,
    /// The process whose end is its end.
    pub host: Option<Process>,
    /// The start of its first prompt.
    pub title: Option<String>,
    /// What it was last heard to do.
    pub activity: Activity,
    /// When that was.
    pub heard: Timestamp,
    /// Its work from before this moment has been given up.
    pub released: Option<Timestamp>,
}

/// What an agent is doing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Activity {
    /// It is in a turn.
    #[strum(to_string = "at work")]
    AtWork,
    /// It waits for the user.
    #[strum(to_string = "idle")]
    Idle,
    /// It is over, unless it is resumed.
    #[strum(to_string = "ended")]
    Ended,
}

impl SessionRecord {
    /// Its id in commands and messages.
    pub fn id(&self) -> String {
        format!("s{}", self.number)
    }
}

fn key(prefix: &str, session: &Session) -> String {
    format!("{prefix}{}/{}", session.harness, session.id)
}

impl Ledger {
    /// A session's record, unless it is unknown or has ended.
    pub fn open_session(&self, session: &Session) -> Result<Option<SessionRecord>> {
        self.kv(&key(OPEN, session))
    }

    /// The sessions that have not been seen to end. Their hosts may have died since.
    pub fn open_sessions(&self) -> Result<Vec<SessionRecord>> {
        self.sessions_under(OPEN)
    }

    /// Every session that the ledger still has, oldest first.
    pub fn all_sessions(&self) -> Result<Vec<SessionRecord>> {
        self.sessions_under("session/")
    }

    fn sessions_under(&self, prefix: &str) -> Result<Vec<SessionRecord>> {
        let query = "SELECT body FROM notes WHERE key > ?1 AND key < ?1 || '~'";
        let mut found =
            self.select(query, [prefix], |row| Ok(row.get::<_, Json<SessionRecord>>(0)?.0))?;
        found.sort_by_key(|record| record.number);
        Ok(found)
    }

    /// Changes a session's record. One that is new gets the next number.
    pub fn amend_session(
        &self,
        session: &Session,
        change: impl FnOnce(&mut SessionRecord),
    ) -> Result<SessionRecord> {
        self.transaction(|| {
            let keys = [key(OPEN, session), key(ENDED, session)];
            let mut record = match self.kv(&keys[0])?.or(self.kv(&keys[1])?) {
                Some(record) => record,
                None => SessionRecord {
                    number: self.next_number("sessions")?,
                    session: session.clone(),
                    host: None,
                    title: None,
                    activity: Activity::Idle,
                    heard: Timestamp::now(),
                    released: None,
                },
            };
            record.heard = Timestamp::now();
            change(&mut record);
            self.db.execute("DELETE FROM notes WHERE key IN (?, ?)", [&keys[0], &keys[1]])?;
            self.set_kv(&keys[usize::from(record.activity == Activity::Ended)], &record)?;
            Ok(record)
        })
    }

    /// The next number, from 1 up, in the series with this name.
    pub fn next_number(&self, series: &str) -> Result<u32> {
        self.transaction(|| {
            let key = format!("last/{series}");
            let number = self.kv::<u32>(&key)?.unwrap_or(0) + 1;
            self.set_kv(&key, &number).map(|()| number)
        })
    }

    /// Records the end of the sessions whose hosts are gone, and forgets those that ended before
    /// `cutoff`.
    pub fn bury_sessions(&self, cutoff: Timestamp) -> Result<()> {
        for gone in self.open_sessions()?.iter().filter(|record| !self.is_running(record)) {
            self.amend_session(&gone.session, |record| record.activity = Activity::Ended)?;
        }
        let old = "DELETE FROM notes WHERE key > ?1 AND key < ?1 || '~' AND body ->> 'heard' < ?2";
        self.db.execute(old, (ENDED, cutoff.0))?;
        Ok(())
    }
}
