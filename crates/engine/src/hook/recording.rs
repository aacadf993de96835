//! What the hook adds to the record of changes. A failure to record never stands in a call's way:
//! the change then counts as nobody's.

use std::time::Duration;

use anyhow::Result;
use shepherd_hosts::{Call, Kind, MAIN_IN_ROLE};
use shepherd_policy::judge::Passage;
use shepherd_project::host_process;
use shepherd_project::ledger::{Action, Activity, Decision, Outcome};

use crate::authority::Agent;
use crate::hook::Hook;
use crate::record::{self, CallId, Target};

/// The most characters of a first prompt that are kept as a session's title.
const TITLE_LENGTH: usize = 60;

impl Hook<'_> {
    /// Notes that the session runs in this host, and what it is doing if that is told.
    pub(super) fn note_session(
        &self,
        activity: Option<Activity>,
        prompt: Option<&str>,
    ) -> Result<()> {
        let (ledger, session) = (self.ledger()?, &self.event.session);
        let known = ledger.open_session(session)?;
        let title = prompt
            .and_then(|it| it.trim().lines().next())
            .map(|it| it.chars().take(TITLE_LENGTH).collect());
        let is_news = known.is_none_or(|known| {
            activity.is_some_and(|it| it != known.activity)
                || title.is_some() && known.title.is_none()
        });
        if is_news {
            ledger.amend_session(session, |record| {
                record.activity = activity.unwrap_or(Activity::AtWork);
                record.title = record.title.take().or(title);
                record.host = self.main_host().or(record.host);
            })?;
        }
        Ok(())
    }

    /// A session that starts or is resumed may be in another process than before.
    pub(super) fn note_session_start(&self) -> Result<()> {
        let keep = Duration::from_secs(24 * 60 * 60) * self.project.config()?.log.keep_days;
        let ledger = self.ledger()?;
        ledger.transaction(|| {
            ledger.bury_sessions(shepherd_project::ledger::Timestamp::ago(keep))?;
            ledger.amend_session(&self.event.session, |record| {
                if record.activity == Activity::Ended {
                    record.activity = Activity::Idle;
                }
                record.host = self.main_host();
            })?;
            Ok(())
        })
    }

    pub(super) fn note_session_end(&self) -> Result<()> {
        if self.event.child.is_none() && self.ledger()?.open_session(&self.event.session)?.is_some()
        {
            self.ledger()?
                .amend_session(&self.event.session, |it| it.activity = Activity::Ended)?;
        }
        Ok(())
    }

    /// A child may run in a process of its own.
    fn main_host(&self) -> Option<shepherd_project::ledger::Process> {
        self.event.child.as_ref().is_none_or(|child| child.id == MAIN_IN_ROLE).then(host_process)
    }

    fn child_id(&self) -> Option<&str> {
        self.event.child.as_ref().map(|child| child.id.as_str())
    }

    fn call_id(&self, call: &str) -> CallId {
        CallId::new(&self.event.session, self.child_id(), call)
    }

    pub(super) fn before_edit(&self, agent: &Agent, call: &Call, targets: Vec<Target>) {
        if !targets.is_empty() {
            self.record(|| {
                record::begin_edit(self.project, &self.call_id(&call.id), &agent.actor, targets)
            });
        }
    }

    /// A back end records the command that it runs. Any other that may write is compared here.
    pub(super) fn before_command(&self, agent: &Agent, call: &Call, passage: Passage) {
        match passage {
            Passage::ReadOnly => {}
            Passage::Cleared if !record::is_too_large_to_compare(self.project) => {
                self.record(|| {
                    record::begin_command(self.project, &self.call_id(&call.id), &agent.actor)
                });
            }
            _ => self.record(|| Ok(())),
        }
    }

    pub(super) fn returned(&self, call: &str, took: Option<Duration>) {
        self.log_failure(record::finish(self.project, &self.call_id(call), took, None).map(drop));
    }

    /// Records an edit that has returned, if that is all that the event needs, and says whether it
    /// was. An edit that began under the host's own ids needs no ledger to find its session, and
    /// notices can wait for the agent's next call.
    pub(super) fn finish_plain_edit(&self) -> bool {
        let (Kind::Returned { call, .. }, adapter) = (&self.event.kind, self.host().adapter) else {
            return false;
        };
        if adapter.hears_only_after_tools() || adapter.compacts_silently() {
            return false;
        }
        record::finish_edit(self.project, &self.call_id(call))
            .map(|it| self.log_failure(it))
            .is_some()
    }

    /// The agent has no call outstanding, so one that has not returned never will.
    pub(super) fn close_calls(&self) {
        self.log_failure(record::close_calls(self.project, &self.event.session, self.child_id()));
    }

    fn record(&self, begin: impl FnOnce() -> Result<()>) {
        if self.project.config().is_ok_and(|config| config.log.changes) {
            self.log_failure(
                self.note_session(self.event.child.is_none().then_some(Activity::AtWork), None)
                    .and_then(|()| begin()),
            );
        }
    }

    pub(super) fn log_failure(&self, recorded: Result<()>) {
        if let (Err(error), subject) = (recorded, "the record of changes")
            && let Ok(ledger) = self.ledger()
        {
            let entry = Decision::new(
                self.session_actor(),
                self.project.root(),
                Action::Tool,
                subject,
                Outcome::Fault,
            );
            ledger.log(&[entry.because(&format!("{error:#}"))]).ok();
        }
    }
}
