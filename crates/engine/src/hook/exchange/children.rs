//! A child's start, resumption and stop. Each is checked against the ledger before it changes
//! anything.

use anyhow::Result;
use shepherd_hosts::exchange::{Answer, Outcome, Response, Resume, Start, Stop, check};
use shepherd_policy::{Refusable, Refusal, Rule};
use shepherd_project::ledger::{Dispatch, State};

use super::{Exchange, answered, context, model, no_child_ticket};
use crate::hook::Hook;

impl Exchange<'_> {
    pub(super) fn start(&self, start: &Start) -> Refusable<Outcome> {
        // A child that crashed may still be recorded as live, and could then not start again.
        self.hook.project.bury_orphans()?;
        let (agent, event) = (&self.request.actor.agent, self.event()?);
        let hook = Hook::new(self.hook.project, &event);
        hook.ledger()?.transaction(|| {
            let found = self.ticketed(&start.ticket, agent.as_deref())?.filter(|_| agent.is_some());
            let mut dispatch = found.ok_or_else(|| no_child_ticket("its ticket is unknown"))?;
            let returns = dispatch.agent.is_some() && dispatch.state == State::Stopped;
            dispatch.agent = dispatch.agent.or_else(|| agent.clone());
            let answer = Start {
                ticket: dispatch.call.clone(),
                carrier: dispatch.agent_type.clone(),
                parent: self.parent_of(&dispatch)?,
                model: model(&dispatch),
                revision: self.revision(&dispatch, returns)?,
            };
            let response = self.response(Some(&dispatch), Answer::Start(answer));
            check(self.request, &response).map_err(|mismatch| {
                no_child_ticket(format_args!("its ticket is for another {}", mismatch.0))
            })?;
            let context = context(hook.try_decide()?);
            Ok(answered(Response { context, ..response }))
        })
    }

    pub(super) fn resume(&self, resume: &Resume) -> Refusable<Outcome> {
        let refuse =
            |reason: &str, remedy| Refusal::new(Rule::NotResumable, "the resume", reason, remedy);
        self.hook.project.bury_orphans()?;
        self.hook.ledger()?.transaction(|| {
            let mut child = self.own_child(&resume.ticket, resume.resumed.as_deref())?;
            if child.holds() {
                let remedy = "Steer it, or wait until it has finished.";
                return Err(refuse("that agent is still at work", remedy).into());
            }
            let revision = self.revision(&child, true)?;
            let answer =
                Resume { ticket: child.call.clone(), resumed: child.agent.clone(), revision };
            let response = self.checked(Answer::Resume(answer))?;
            if let Some(refusal) = self.hook.take_job(&mut child)? {
                let remedy = "Wait until that scope is free, or dispatch a new agent.";
                return Err(refusal.with_subject("the resume").with_remedy(remedy).into());
            }
            // It holds its claim now, and becomes live when its new process sends `start`.
            self.hook.amend(&child, |child| child.enter(State::Pending))?;
            Ok(answered(response))
        })
    }

    pub(super) fn stop(&self, stop: &Stop) -> Refusable<Outcome> {
        let (child, response) = self.hook.ledger()?.transaction(|| {
            let child = match self.asker()? {
                Some(asker) if asker.call == stop.ticket => asker,
                _ => self.own_child(&stop.ticket, stop.child.as_deref())?,
            };
            let response = self.checked(Answer::Stop(Stop {
                ticket: child.call.clone(),
                carrier: child.agent_type.clone(),
                child: child.agent.clone(),
                revision: self.revision(&child, false)?,
            }))?;
            let how = match child.state {
                _ if stop.child.is_some() => "stopped",
                State::Live if self.hook.ledger()?.is_hosted(&child) => {
                    return Err(disbelieved("its process is still running").into());
                }
                State::Live => "lost its process",
                _ => "never started",
            };
            self.hook.claims().stop(&child, how)?;
            Refusable::Ok((child, response))
        })?;
        // The gate asks git, so it runs outside the lock that every hook call waits on.
        self.hook.gate_child(&child, false)?;
        // Notices go only to a parent. A child that reports its own stop would never read them.
        let listener = self.request.actor.agent.as_deref();
        let is_parent = listener.is_none() || listener != child.agent.as_deref();
        let context = is_parent.then(|| self.hook.waiting_notices(listener)).flatten();
        Ok(answered(Response { context, ..response }))
    }

    /// The response to a parent or a child about to stop, unless the request is at odds with it.
    fn checked(&self, answer: Answer) -> Refusable<Response> {
        let response = self.response(self.asker()?.as_ref(), answer);
        check(self.request, &response)
            .map_err(|mismatch| disbelieved(format!("the ledger has another {}", mismatch.0)))?;
        Ok(response)
    }

    fn own_child(&self, ticket: &str, agent: Option<&str>) -> Refusable<Dispatch> {
        let parent = self.asker()?.map(|asker| asker.id);
        let child = self.ticketed(ticket, agent)?.filter(|child| child.parent == parent);
        Ok(child.ok_or_else(|| disbelieved("this agent dispatched no such child"))?)
    }

    /// The session's dispatch with this child ticket. `agent` only makes the search shorter.
    pub(super) fn ticketed(&self, ticket: &str, agent: Option<&str>) -> Result<Option<Dispatch>> {
        let (ledger, session) = (self.hook.ledger()?, &self.hook.event.session);
        let is_it = |dispatch: &Dispatch| dispatch.call == ticket && dispatch.session == *session;
        let tied = agent.map(|agent| ledger.dispatch_of_agent(session, agent)).transpose()?;
        Ok(match tied.into_iter().flatten().chain(ledger.holding_dispatches()?).find(is_it) {
            None => ledger.all_dispatches()?.into_iter().find(is_it),
            found => found,
        })
    }

    pub(super) fn parent_of(&self, dispatch: &Dispatch) -> Result<Option<String>> {
        let Some(parent) = dispatch.parent else { return Ok(None) };
        Ok(self.hook.ledger()?.dispatch(parent)?.and_then(|parent| parent.agent))
    }

    /// How often a child has been resumed, counting one more time if it `returns` now.
    fn revision(&self, dispatch: &Dispatch, returns: bool) -> Result<u32> {
        let (ledger, key) = (self.hook.ledger()?, format!("revision/{}", dispatch.call));
        let revision = ledger.kv::<u32>(&key)?.unwrap_or(0) + u32::from(returns);
        if returns {
            ledger.set_kv(&key, &revision)?;
        }
        Ok(revision)
    }
}

fn disbelieved(reason: impl Into<String>) -> Refusal {
    let remedy = "`shepherd status` shows who is at work.";
    Refusal::new(Rule::UnconfirmedReport, "this report of a child", reason, remedy)
}
