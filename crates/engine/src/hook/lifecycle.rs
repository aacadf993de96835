//! Sessions and children starting and stopping.

use std::time::Duration;

use anyhow::Result;
use shepherd_hosts::Reply;
use shepherd_policy::{Actor, DispatchId};
use shepherd_project::ledger::{Decision, Dispatch, State, Timestamp};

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
        self.prune()?;
        let (actor, tree) = (self.session_actor(), self.project.root());
        self.ledger()?.log(&[Decision::lifecycle(actor, tree, "session started")])?;
        Ok(self.session_context()?.map_or(Reply::Silent, Reply::Context))
    }

    pub(crate) fn session_end(&self) -> Result<()> {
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
            None => self.brief(&dispatch.grant, None)?.map_or(Reply::Silent, Reply::Context),
        })
    }

    pub(crate) fn child_stop(&self) -> Result<()> {
        let Some(dispatch) = self.tied()? else { return Ok(()) };
        self.claims().stop(&dispatch, "stopped")?;
        self.abandon_pending(Some(dispatch.id))
    }

    pub(crate) fn settled(&self) -> Result<()> {
        match &self.event.child {
            None => self.abandon_pending(None),
            Some(_) => {
                self.tied()?.map_or(Ok(()), |dispatch| self.abandon_pending(Some(dispatch.id)))
            }
        }
    }

    /// This may come after the child has already acted, or even stopped.
    pub(crate) fn launched(&self, call: &str, agent: Option<&str>, running: bool) -> Result<()> {
        let holding = self.ledger()?.holders_in(&self.event.session, Some(call))?;
        let Some(seen) = holding.last() else { return Ok(()) };
        // One transaction, so that the disk is waited for once.
        self.ledger()?.transaction(|| {
            let dispatch = self.amend(seen, |dispatch| {
                dispatch.agent = dispatch.agent.take().or(agent.map(str::to_owned));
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

    fn tied(&self) -> Result<Option<Dispatch>> {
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
        }
        Ok(())
    }

    pub(crate) fn session_actor(&self) -> Actor {
        let agent = self.event.child.as_ref().map(|child| child.id.clone());
        Actor { session: Some(self.event.session.clone()), agent, ..Actor::default() }
    }
}
