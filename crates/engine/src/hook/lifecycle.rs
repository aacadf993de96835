//! Sessions and children starting and stopping.

use std::time::Duration;

use anyhow::{Error, Result};
use shepherd_hosts::Reply;
use shepherd_policy::{Actor, DispatchId};
use shepherd_project::ledger::{Activity, Decision, Dispatch, State, Timestamp};
use shepherd_project::{OpenTicket, Ticket};

use crate::hook::Hook;
use crate::hook::tie::Origin;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const LAST_PRUNED: &str = "pruned";

impl Hook<'_> {
    pub(crate) fn session_start(&self) -> Result<Reply> {
        if self.event.child.is_some() {
            return self.child_start();
        }
        self.project.bury_orphans()?;
        self.note_session_start()?;
        self.prune()?;
        let (actor, tree) = (self.session_actor(), self.project.root());
        self.ledger()?.log(&[Decision::lifecycle(actor, tree, "session started")])?;
        Ok(self.session_context()?.map_or(Reply::Silent, Reply::Context))
    }

    pub(crate) fn session_end(&self) -> Result<()> {
        self.note_session_end()?;
        for dispatch in self.ledger()?.holders_in(&self.event.session, None)? {
            self.claims().stop(&dispatch, "ended with its session")?;
        }
        Ok(())
    }

    pub(crate) fn child_start(&self) -> Result<Reply> {
        let Some(mut dispatch) = self.tied()? else { return Ok(Reply::Silent) };
        Ok(match self.take_job(&mut dispatch)? {
            Some(refusal) => Reply::Context(format!(
                "Shepherd will refuse your writes: {}. {}",
                refusal.reason(),
                refusal.remedy()
            )),
            None => self.brief(&dispatch, None)?.map_or(Reply::Silent, Reply::Context),
        })
    }

    pub(crate) fn child_stop(&self) -> Result<()> {
        self.close_calls();
        let Some(dispatch) = self.tied()? else { return Ok(()) };
        // A driven agent holds its job until its driver has seen its last process end.
        if dispatch.driven.is_none() {
            self.claims().stop(&dispatch, "stopped")?;
        }
        self.abandon_pending(Some(dispatch.id))?;
        self.lapse_tickets()
    }

    pub(crate) fn settled(&self) -> Result<()> {
        self.close_calls();
        self.as_parent()?.map_or(Ok(()), |parent| self.abandon_pending(parent))?;
        self.lapse_tickets()
    }

    /// The host reports no stop of the children that end with an interrupted turn.
    pub(super) fn interrupted(&self) -> Result<()> {
        let Some(parent) = self.as_parent()? else { return Ok(()) };
        self.end_children("interrupted", |child| child.parent == parent && !child.in_background)?;
        self.turn_ended(None)
    }

    /// Ends the background children that are missing from the host's list. The host sends no event
    /// when the user kills one.
    pub(super) fn turn_ended(&self, background: Option<&[String]>) -> Result<()> {
        if let (Some(running), Some(parent)) = (background, self.as_parent()?) {
            // The list covers the whole process, but may be out of date for the children of an
            // agent that is still at work.
            let holders = self.ledger()?.holders_in(&self.event.session, None)?;
            let has_idle_parent = |child: &Dispatch| {
                child.parent == parent
                    || (parent.is_none() && holders.iter().all(|it| Some(it.id) != child.parent))
            };
            self.end_children("stopped by the user", |child| {
                let mut names = [&child.agent, &child.name].into_iter().flatten();
                child.in_background
                    && has_idle_parent(child)
                    && !names.any(|it| running.contains(it))
            })?;
        }
        // A child with a process of its own has turns as a main agent does, and rests between them.
        if self.event.child.is_some() {
            return self.child_stop();
        }
        self.settled()?;
        self.note_session(Some(Activity::Idle), None)
    }

    /// Stops the children that have `ended`, and with each the children that it was waiting for.
    pub(super) fn end_children(&self, how: &str, ended: impl Fn(&Dispatch) -> bool) -> Result<()> {
        let mut gone = Vec::new();
        // A child is always numbered after its parent.
        for child in self.ledger()?.holders_in(&self.event.session, None)? {
            if ended(&child) || (!child.in_background && gone.contains(&child.parent)) {
                self.claims().stop(&child, how)?;
                gone.push(Some(child.id));
            }
        }
        Ok(())
    }

    /// What the `parent` of this agent's children is, unless it is an untied child.
    fn as_parent(&self) -> Result<Option<Option<DispatchId>>> {
        match &self.event.child {
            None => Ok(Some(None)),
            Some(_) => Ok(self.tied()?.map(|dispatch| Some(dispatch.id))),
        }
    }

    /// Tells the shell prefix to expect no more commands from this agent's calls so far, nor from
    /// those of a child that has stopped.
    fn lapse_tickets(&self) -> Result<()> {
        if !self.has_prefix() {
            return Ok(());
        }
        let own = self.session_actor();
        for OpenTicket { id, ticket: Ticket { actor, .. }, .. } in self.project.awaited_tickets() {
            let dispatch =
                actor.dispatch.map(|id| self.ledger()?.dispatch(id).map_err(Error::from));
            let has_stopped = dispatch.transpose()?.flatten().is_some_and(|it| !it.holds());
            if has_stopped || (&actor.session, &actor.agent) == (&own.session, &own.agent) {
                self.project.lapse_ticket(&id)?;
            }
        }
        Ok(())
    }

    /// This may come after the child has already acted, or even stopped.
    pub(crate) fn launched(&self, call: &str, agent: Option<&str>, running: bool) -> Result<()> {
        let holding = self.ledger()?.holders_in(&self.event.session, Some(call))?;
        let Some(seen) = holding.last() else { return Ok(()) };
        // One transaction, so that the disk is waited for once.
        self.ledger()?.transaction(|| {
            let dispatch = self.amend(seen, |dispatch| {
                dispatch.agent = dispatch.agent.take().or(agent.map(str::to_owned));
                dispatch.in_background = running;
                if dispatch.state == State::Pending {
                    dispatch.enter(State::Live);
                }
            })?;
            if running { Ok(()) } else { self.claims().stop(&dispatch, "ended with its call") }
        })
    }

    /// Frees the claims of the children of `parent` that never started.
    pub(crate) fn abandon_pending(&self, parent: Option<DispatchId>) -> Result<()> {
        for dispatch in self.ledger()?.holders_in(&self.event.session, None)? {
            let is_pending = |dispatch: &Dispatch| dispatch.state == State::Pending;
            if is_pending(&dispatch) && dispatch.agent.is_none() && dispatch.parent == parent {
                self.claims().stop_if(&dispatch, is_pending, "never started")?;
            }
        }
        Ok(())
    }

    pub(super) fn tied(&self) -> Result<Option<Dispatch>> {
        match self.event.child.as_ref().map(|child| self.origin(child)).transpose()? {
            Some(Origin::Tied(dispatch)) => Ok(Some(*dispatch)),
            _ => Ok(None),
        }
    }

    /// Once a day, forgets what is older than `[log] keep_days`.
    fn prune(&self) -> Result<()> {
        let (ledger, days) = (self.ledger()?, self.project.config()?.log.keep_days);
        if ledger.kv::<Timestamp>(LAST_PRUNED)?.is_none_or(|last| last < Timestamp::ago(DAY)) {
            ledger.set_kv(LAST_PRUNED, &Timestamp::now())?;
            ledger.prune(Timestamp::ago(DAY * days))?;
            self.project.prune_tickets();
            self.log_failure(crate::record::trim(self.project));
        }
        Ok(())
    }

    pub(crate) fn session_actor(&self) -> Actor {
        let agent = self.event.child.as_ref().map(|child| child.id.clone());
        Actor { session: Some(self.event.session.clone()), agent, ..Actor::default() }
    }
}
