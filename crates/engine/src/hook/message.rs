//! A message to a child, whose `Scope:` line takes the place of the child's scope.

use anyhow::Result;
use shepherd_policy::{Reading, Refusable, Unread};
use shepherd_project::job_in;
use shepherd_project::ledger::Dispatch;

use crate::authority::{Agent, Rescope, is_dispatcher, rescope};
use crate::hook::Hook;
use crate::hook::grant::unclear_job;

impl Hook<'_> {
    pub(super) fn message(&self, sender: &Agent, to: &str, text: &str) -> Refusable<()> {
        if !text.to_ascii_lowercase().contains("scope") {
            return Ok(());
        }
        let Some(mut child) = self.recipient(sender, to)? else { return Ok(()) };
        // Only a dispatcher's message can change the job. A `Scope:` line from anyone else is
        // ordinary text.
        let may_change = is_dispatcher(self.project, &sender.actor, &child)?;
        let needs_job = may_change && self.needs_job(child.grant.role);
        let Reading { job, mut unread } = match job_in(&child.grant.tree, text, needs_job) {
            Err(error) if needs_job => {
                return Err(unclear_job(error).with_subject("the message").into());
            }
            read => read.unwrap_or_default(),
        };
        let mut entries = job.scope.as_deref();
        if let Some(entries) = entries.filter(|_| may_change) {
            child = rescope(self.project, &sender.actor, child.id, Rescope::Replace(entries))?;
        } else if let Some(entries) = entries.take() {
            let line = format!("Scope: {}", entries.join(", "));
            unread = Some(Unread::new(&line, "you did not dispatch that agent"));
        }
        Ok(self.tell_understood(sender, &child, entries, unread.as_ref())?)
    }

    /// The child that a message is for. It may have stopped, and is then about to be resumed.
    fn recipient(&self, sender: &Agent, to: &str) -> Result<Option<Dispatch>> {
        if let Some(found) = self.addressed(sender, to)? {
            return Ok(Some(found));
        }
        let is_it = |it: &Dispatch| it.call == to || it.address.as_deref() == Some(to);
        let mut all = self.ledger()?.all_dispatches()?.into_iter();
        Ok(all.rfind(|it| it.session == self.event.session && is_it(it)))
    }
}
