//! Holding an agent that would stop with its work unchecked.

use anyhow::Result;
use shepherd_hosts::{Kind, Reply};
use shepherd_policy::{Actor, Clearance, clearance};
use shepherd_project::MAIN_AGENT;
use shepherd_project::ledger::{Action, Decision, Dispatch, Notice, Outcome};

use crate::authority::Agent;
use crate::hook::Hook;
use crate::tasks::{Stop, child_checks, judge_stop};

impl Hook<'_> {
    /// Answers an agent's stop. `end` records it, unless a child is sent back.
    pub(super) fn stop(&self, end: impl FnOnce() -> Result<()>) -> Result<Reply> {
        let holds = self.host().children.holds_stop && self.event.kind != Kind::ChildFailed;
        if self.event.child.is_none() {
            end()?;
            return Ok(self.gate_main(holds)?.unwrap_or(Reply::Silent));
        }
        match self.tied()?.map(|child| self.gate_child(&child, holds)) {
            Some(Ok(Some(reply))) => Ok(reply),
            judged => end().and(judged.transpose()).map(|_| Reply::Silent),
        }
    }

    fn gate_main(&self, holds: bool) -> Result<Option<Reply>> {
        let has_checks =
            self.project.config()?.agent(MAIN_AGENT).is_some_and(|it| !it.run.is_empty());
        // An agent that waits for its children ends a turn, and is not done.
        if !holds
            || !has_checks
            || !self.ledger()?.holders_in(&self.event.session, None)?.is_empty()
        {
            return Ok(None);
        }
        let Agent { actor, grant, .. } = Agent::main(self.project, &self.event.session)?;
        let stop = self.project.in_tree(&grant.tree, |tree| {
            judge_stop(tree, &actor, None, !tree.config()?.observes())
        })?;
        self.logged(actor, stop)
    }

    /// Judges a child's stop, and tells its parent if it ends without passing evidence. A fault here
    /// must not keep the child's claim alive, so it counts as such an end.
    pub(super) fn gate_child(
        &self,
        child: &Dispatch,
        can_send_back: bool,
    ) -> Result<Option<Reply>> {
        let has_checks = || {
            child_checks(self.project, &child.agent_type, &child.grant)
                .is_ok_and(|it| !it.is_empty())
        };
        if !child.holds() || (child.grant.task.is_none() && !has_checks()) {
            return Ok(None);
        }
        let judge = || {
            let Agent { actor, authority, grant, .. } = Agent::child(self.project, child)?;
            // Do not send back an agent that cannot write or cannot run `verify`: it could fix
            // nothing.
            let can_work = can_send_back
                && authority.scope().is_ok()
                && clearance(&[Some("verify".into())], authority.rank) == Clearance::Granted
                && !self.project.config()?.observes();
            self.project.in_tree(&grant.tree, |tree| {
                judge_stop(tree, &actor, grant.task.as_ref(), can_work)
            })
        };
        let stop = judge().unwrap_or_else(|fault| {
            Stop::Unproven(format!(
                "stopped, and Shepherd cannot tell whether its work is checked: {fault:#}."
            ))
        });
        if let Stop::Unproven(text) = &stop {
            let notice = format!("Shepherd: {} #{} {text}", child.agent_type, child.id);
            self.ledger()?.tell_parent(child, Notice::Text(notice))?;
        }
        self.logged(child.actor(), stop)
    }

    fn logged(&self, actor: Actor, stop: Stop) -> Result<Option<Reply>> {
        let (what, reply) = match stop {
            Stop::Clear => return Ok(None),
            Stop::Unproven(text) => (text, None),
            Stop::SentBack(text) => {
                ("sent back to run its checks".into(), Some(Reply::SendBack(text)))
            }
        };
        let entry =
            Decision::new(actor, self.project.root(), Action::Lifecycle, &what, Outcome::Allowed);
        self.ledger()?.log(&[entry])?;
        Ok(reply)
    }
}
