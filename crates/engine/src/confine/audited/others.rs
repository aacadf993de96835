//! Gathers what others did while an audited command ran.

use std::time::Duration;

use anyhow::Result;
use shepherd_project::ledger::{Action, Effect, Outcome, Timestamp};
use shepherd_project::{OpenTicket, Route};
use shepherd_sandbox::Time;

use super::presence::Presence;
use crate::confine::desk::Desk;
use crate::confine::terms::Bounds;
use crate::record::{Evidence, Record, Side, effect_of, written_path};

/// The hook logs a call before the host carries it out. A call with no ticket that was logged up to
/// this long before the audit may therefore write during it.
const LEAD_TIME: Duration = Duration::from_secs(2);
/// A command that has run longer than this is assumed to be a server. Otherwise it would be a
/// suspect for every stray change, and no audit beside it could give a finding.
const LONGEST_COMMAND: Duration = Duration::from_secs(10 * 60);
/// A file older than this never counts as a temp file, however long another command has run.
const TEMP_SECONDS: i64 = 10;

pub(crate) struct Watch<'a> {
    bounds: &'a Bounds<'a>,
    presence: Presence,
    since: Timestamp,
    started: Timestamp,
    tickets: Vec<OpenTicket>,
    /// The same start, by the clock that stamps files.
    pub(crate) began: Time,
    /// A file made after this, and before the command, may be another audited command's temp file.
    pub(crate) busy_since: Time,
}

impl<'a> Watch<'a> {
    pub(crate) fn start(bounds: &'a Bounds<'a>) -> Result<Self> {
        let presence = Presence::announce(bounds)?;
        let (since, started) = (Timestamp::ago(LEAD_TIME), Timestamp::now());
        let tickets = bounds.project.open_tickets(LONGEST_COMMAND);
        let starts = presence.others(bounds.root()).into_iter().map(|(_, started)| started);
        let began = presence.started()?;
        let busy_since = starts.fold(began, Time::min).max(Time(began.0 - TEMP_SECONDS, began.1));
        Ok(Self { bounds, presence, since, started, tickets, began, busy_since })
    }

    /// Whether another audited command is running in the same work tree.
    pub(crate) fn has_company(&self) -> bool {
        !self.presence.others(self.bounds.root()).is_empty()
    }

    /// The record from the start of the audit until now.
    pub(crate) fn record(&self) -> Result<Record> {
        let (project, terms) = (self.bounds.project, self.bounds.terms);
        let read = |tree, text| effect_of(project, tree, &shepherd_shell::read(text));
        let mut record = Record::new(project.root());
        let own = Effect { unknown: true, ..read(project.root(), &terms.text) };
        record.add_call(Side::Own, project.root(), Some(own));
        // Read the running commands before the log. A command logs its changes before it removes
        // its presence file, so one that ends in between shows in at least one of the two.
        for (scope, _) in self.presence.others(project.root()) {
            record.add_claim(project.folded(&scope).into_owned());
        }
        // An unreadable journal only means that its command's changes are not excused.
        for path in Desk::in_state(project).journals().paths_under_way().unwrap_or_default() {
            if !path.is_dir() {
                record.add_path(Side::Other, path, Evidence::Logged);
            }
        }
        let mut log = project.ledger()?.decisions_since(self.since)?;
        // Drop this actor's own entries. All commands from a terminal share one actor, so those are
        // kept, as if they were someone else's.
        log.retain(|entry| entry.actor != terms.actor || terms.actor.session.is_none());

        // A command whose ticket is neither spent nor running has not started, and wrote nothing.
        let mut unstarted = project.open_tickets(Duration::MAX);
        unstarted.retain(|open| !open.is_running);
        for OpenTicket { id, ticket, .. } in &self.tickets {
            let has_started = unstarted.iter().all(|open| open.id != *id);
            if has_started && ticket.route == Route::Pass && ticket.actor != terms.actor {
                let effect = read(&ticket.tree, &ticket.command);
                record.add_call(Side::Other, &ticket.tree, Some(effect));
            }
        }
        unstarted.retain(|open| open.issued >= self.since);
        for entry in log {
            let is_early = entry.at < self.started;
            if let Some(path) = written_path(&entry) {
                // Of the entries from before the audit began, only edits count: an edit is logged
                // before it is made, whereas a command's change is logged afterwards.
                if !is_early || entry.action == Action::Edit {
                    record.add_path(Side::Other, path, Evidence::Logged);
                }
            } else if entry.action == Action::Shell
                && matches!(entry.outcome, Outcome::Allowed | Outcome::Asked)
            {
                let is_ticketed = entry.effect.as_ref().is_some_and(|effect| effect.ticketed);
                let is_unstarted = unstarted.iter().any(|OpenTicket { ticket, .. }| {
                    ticket.actor == entry.actor && ticket.command.starts_with(&entry.subject)
                });
                // Skip a ticketed command that never started. Skip one from before the audit too:
                // the loop over tickets has added it, unless it had already ended.
                if !(is_ticketed && (is_early || is_unstarted)) {
                    record.add_call(Side::Other, &entry.tree, entry.effect);
                }
            }
        }
        Ok(record)
    }
}
