//! Tying a child to its own dispatch, and its hold on that job.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use shepherd_hosts::{Child, Kind, Link, adapter};
use shepherd_policy::{Refusable, Refusal, Rule, Target};
use shepherd_project::ledger::{Dispatch, Grant, State};
use shepherd_project::{has_ended_its_turn, host_process, resolve};

use crate::authority::{Agent, give_up, released};
use crate::hook::Hook;

/// How long a host is given to write down where a child came from.
const PATIENCE: Duration = Duration::from_millis(1500);
const MAX_RECORD_BYTES: u64 = 1 << 20;

pub(crate) enum Origin {
    Tied(Box<Dispatch>),
    /// `may_be_bounded`: it may belong to a dispatch with limits, or descend from an agent that has
    /// them.
    Untied {
        may_be_bounded: bool,
    },
}

impl Hook<'_> {
    pub(crate) fn origin(&self, child: &Child) -> Result<Origin> {
        let (ledger, session) = (self.ledger()?, &self.event.session);
        let waits = matches!(self.event.kind, Kind::Call(_) | Kind::ChildStop | Kind::ChildFailed);
        let deadline = Instant::now() + if waits { PATIENCE } else { Duration::ZERO };
        loop {
            if let Some(dispatch) = ledger.dispatch_of_agent(session, &child.id)? {
                return Ok(Origin::Tied(dispatch.into()));
            }
            let untied = ledger.untied_dispatches(session)?;
            let link = child.link.clone().or_else(|| self.read_link(child)).unwrap_or_default();
            let parent = link.parent.as_deref().map(|it| ledger.dispatch_of_agent(session, it));
            let parent = parent.transpose()?.flatten();
            let is_other_role = |dispatch: &Dispatch| match child.target {
                Target::Role(role) => dispatch.grant.role != Some(role),
                _ => false,
            };
            let fits = |dispatch: &&Dispatch| match (&link.call, &link.name) {
                _ if is_other_role(dispatch) => false,
                (Some(call), _) => dispatch.call == *call,
                (None, Some(_)) => {
                    dispatch.name == link.name
                        && dispatch.parent == parent.as_ref().map(|parent| parent.id)
                }
                (None, None) => false,
            };
            // A dispatch that failed may have had the same name as its retry.
            let rank = |dispatch: &&Dispatch| (dispatch.state != State::Live, !dispatch.holds());
            if let Some(found) = untied.iter().filter(fits).min_by_key(rank) {
                self.amend(found, |dispatch| {
                    dispatch.agent.get_or_insert_with(|| child.id.clone());
                    dispatch.turns = self.turns().cloned();
                })?;
            }
            // Look again even if nothing fitted: another hook may have tied this child meanwhile.
            if let Some(dispatch) = ledger.dispatch_of_agent(session, &child.id)? {
                return Ok(Origin::Tied(dispatch.into()));
            }
            // A child is adopted only if its parent is known, since it inherits the parent's
            // authority.
            let has_known_parent = link.parent.is_none() || parent.is_some();
            if link.has_no_call && has_known_parent && child.target == Target::Foreign {
                return Ok(Origin::Tied(self.adopt(child, parent.as_ref())?.into()));
            }
            let is_unlinked = link.call.is_none() && link.name.is_none();
            let mut awaited = untied;
            awaited.retain(|it| is_unlinked && it.holds() && it.agent_type == child.agent_type);
            if awaited.is_empty() || Instant::now() >= deadline {
                let parent = parent.map(|it| Agent::child(self.project, &it)).transpose()?;
                let may_be_bounded = parent.is_some_and(|parent| !parent.authority.is_free())
                    || awaited.iter().any(|it| it.is_bounded() || it.parent.is_some());
                return Ok(Origin::Untied { may_be_bounded });
            }
            std::thread::sleep(Duration::from_millis(15));
        }
    }

    /// Records a child that no call dispatched as a helper of its parent's.
    fn adopt(&self, child: &Child, parent: Option<&Dispatch>) -> Result<Dispatch> {
        let (ledger, session) = (self.ledger()?, &self.event.session);
        let Grant { tree, run, lane, .. } = match parent {
            Some(parent) => parent.grant.clone(),
            None => Agent::main(self.project, session)?.grant,
        };
        let grant = Grant { tree, run, lane, ..Grant::default() };
        let mut dispatch =
            Dispatch::new(session.clone(), child.id.clone(), child.agent_type.clone(), grant);
        (dispatch.agent, dispatch.parent) = (Some(child.id.clone()), parent.map(|it| it.id));
        dispatch.host = Some(host_process());
        ledger.transaction(|| {
            if let Some(adopted) = ledger.dispatch_of_agent(session, &child.id)? {
                return Ok(adopted);
            }
            ledger.save_dispatch(&mut dispatch)?;
            Ok(dispatch)
        })
    }

    /// The child that `caller` means by an id, by the address that its dispatch gave it or, where
    /// children have names, by a path of those: `a/b` from itself, or `/root/a/b` from the main agent.
    pub(crate) fn addressed(&self, caller: &Agent, address: &str) -> Result<Option<Dispatch>> {
        let (ledger, session) = (self.ledger()?, &self.event.session);
        let by_id = ledger.dispatch_of_agent(session, address)?;
        if by_id.is_some() {
            return Ok(by_id);
        }
        if !adapter(session.harness).names_children() {
            let mut holders = ledger.holders_in(session, None)?.into_iter();
            return Ok(holders.rfind(|holder| holder.address.as_deref() == Some(address)));
        }
        let (start, path) = match address.strip_prefix("/root/") {
            Some(path) => (None, path),
            None => (caller.actor.dispatch, address),
        };
        'holders: for holder in ledger.holders_in(session, None)? {
            let mut next = Some(holder.id);
            for name in path.rsplit('/') {
                match next.map(|id| ledger.dispatch(id)).transpose()?.flatten() {
                    Some(step) if step.name.as_deref() == Some(name) => next = step.parent,
                    _ => continue 'holders,
                }
            }
            if next == start {
                return Ok(Some(holder));
            }
        }
        Ok(None)
    }

    /// The host's file of the turns of the event's child, if it keeps one.
    fn turns(&self) -> Option<&PathBuf> {
        let record = self.event.child.as_ref()?.record.as_ref();
        record.filter(|_| adapter(self.event.session.harness).records_turns())
    }

    /// A record is one line, or else a small file.
    fn read_link(&self, child: &Child) -> Option<Link> {
        let path = child.record.as_ref().filter(|path| path.is_file())?;
        let mut file = BufReader::new(File::open(path).ok()?.take(MAX_RECORD_BYTES));
        let (adapter, mut record) = (adapter(self.event.session.harness), Vec::new());
        file.read_until(b'\n', &mut record).ok()?;
        adapter
            .link(&record)
            .or_else(|| file.read_to_end(&mut record).ok().and_then(|_| adapter.link(&record)))
    }

    /// Changes a dispatch as it now stands in the ledger, which another hook may have written since
    /// it was read.
    pub(crate) fn amend(
        &self,
        seen: &Dispatch,
        change: impl FnOnce(&mut Dispatch),
    ) -> Result<Dispatch> {
        let ledger = self.ledger()?;
        ledger.transaction(|| {
            let before =
                ledger.dispatch(seen.id)?.context("a dispatch has gone from the ledger")?;
            let mut after = before.clone();
            change(&mut after);
            if after != before {
                ledger.save_dispatch(&mut after)?;
            }
            Ok(after)
        })
    }

    /// Whether the host has made the child a work tree of its own, though its dispatch asked for none.
    fn was_moved(&self, dispatch: &Dispatch) -> bool {
        let is_away = |_: &&Child| dispatch.grant.tree != self.project.root();
        let link = self.event.child.as_ref().filter(is_away).and_then(|it| self.read_link(it));
        link.and_then(|link| link.tree).is_some_and(|tree| resolve(&tree) == self.project.root())
    }

    /// Marks a child as at work. One that had stopped takes its claim again, unless that is now
    /// another's.
    pub(crate) fn take_job(&self, dispatch: &mut Dispatch) -> Result<Option<Refusal>> {
        // The stored dispatch may be out of date: the transcript's path changes on `/clear`, and a
        // new session start may be in another process.
        let has_news = self.turns().is_some_and(|turns| dispatch.turns.as_ref() != Some(turns))
            || self.event.kind == Kind::SessionStart;
        let moves = dispatch.grant.awaits_tree || self.was_moved(dispatch);
        let Grant { task, run, role, .. } = &dispatch.grant;
        match dispatch.state {
            State::Released => return Ok(Some(released())),
            State::Stopped if dispatch.driven.is_some() => return Ok(Some(released())),
            _ if moves && (task.is_some() || (run.is_some() && role.is_some())) => {
                return Ok(Some(moved_from_its_job()));
            }
            State::Live if !moves && !has_news => return Ok(None),
            _ => {}
        }
        let taken = self.ledger()?.transaction(|| {
            let mut wanted = self.amend(dispatch, |_| {})?;
            let lost_claim = wanted.state == State::Stopped || moves;
            if wanted.state == State::Released {
                return Err(released().into());
            }
            // A resumed child always runs in the background.
            wanted.in_background |= wanted.state == State::Stopped;
            if moves {
                wanted.grant.awaits_tree = false;
                self.project.root().clone_into(&mut wanted.grant.tree);
            }
            if lost_claim {
                crate::runs::readmit(self.project, &wanted)
                    .map_err(|failure| failure.reword(give_up))?;
                self.claims().require_still_free(&wanted)?;
            }
            if wanted.driven.is_none() {
                wanted.host = Some(host_process());
            }
            wanted.turns = self.turns().cloned();
            // The child is making a call, so a transcript that says its turn is over is wrong. Stop
            // consulting it.
            if matches!(self.event.kind, Kind::Call(_)) && has_ended_its_turn(&wanted) {
                wanted.turns = None;
            }
            wanted.enter(State::Live);
            self.ledger()?.save_dispatch(&mut wanted)?;
            Refusable::Ok(wanted)
        });
        match taken {
            Ok(taken) => *dispatch = taken,
            Err(error) => return error.refusal().map(Some),
        }
        Ok(None)
    }
}

fn moved_from_its_job() -> Refusal {
    let reason = "the host has given you a new work tree, but your job is tied to an existing one";
    let remedy = "Stop, and ask that the job goes to an agent whose definition has no `isolation`.";
    Refusal::new(Rule::JobHasATree, "this call", reason, remedy)
}
