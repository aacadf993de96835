//! Which session an event belongs to.
//!
//! A host names a conversation in each payload, and usually that is the session. But a user who
//! clears or branches a conversation gets a new id, with the same children at work and the same job
//! to do. And a child that runs in a process of its own has a conversation of its own. One
//! host names only a child's parent, which for a child's child is not the main agent.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_hosts::{Child, Event, Kind, MAIN_IN_ROLE};
use shepherd_policy::{Session, Target};
use shepherd_project::ledger::{Activity, Process, Timestamp};
use shepherd_project::{arguments_of, host_process, seen_running};

use crate::authority::Agent;
use crate::hook::Hook;
use crate::hook::driven::{DRIVEN, as_driven};

/// The key of the sessions whose hosts are between two conversations.
const LEFT: &str = "sessions-left";

/// What is stored of a conversation that is not a session by itself.
#[derive(Serialize, Deserialize)]
struct Conversation {
    /// When it last started. Old ones are pruned.
    at: Timestamp,
    /// The id of its session.
    session: String,
    /// The id and type of the child whose conversation it is; none for the main agent's.
    child: Option<(String, String)>,
    /// The host that has left this conversation, and taken the session along.
    taken_by: Option<Process>,
    /// For a session's first conversation: the later one whose end is the session's end.
    last: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Left {
    host: Process,
    session: Session,
}

impl Conversation {
    fn of(session: String) -> Self {
        Self { at: Timestamp::now(), session, child: None, taken_by: None, last: None }
    }

    fn is_driven(&self) -> bool {
        self.child.as_ref().is_some_and(|(id, _)| id == DRIVEN)
    }
}

impl Hook<'_> {
    /// The event under the id of its session, if that differs from the id that the host gave.
    pub(super) fn in_its_session(&self) -> Result<Option<Event>> {
        let given = &self.event.session;
        let known = match self.ledger()?.kv::<Conversation>(&self.key(&given.id))? {
            None if let Some(driven) = self.tie_driven()? => {
                let child = Some((DRIVEN.to_owned(), driven.agent_type));
                self.store(Conversation { child, ..Conversation::of(driven.session.id) })?
            }
            known => known,
        };
        let conversation = match (&self.event.kind, &self.event.child, known) {
            (_, _, Some(known)) if known.is_driven() => Some(known),
            (Kind::SessionStart, None, known) => self.begin(known)?,
            (Kind::Cleared, None, None) => self.follow_cleared()?,
            (Kind::SessionEnd, None, known) if self.is_superseded(known.as_ref())? => {
                return Ok(Some(Event { kind: Kind::Settled, ..self.event.clone() }));
            }
            (Kind::SessionLeft, _, known) => {
                let known = known.unwrap_or_else(|| Conversation::of(given.id.clone()));
                self.store(Conversation { taken_by: Some(host_process()), ..known })?
            }
            // A child may act under the new id before the hook for its start has run.
            (_, Some(_), None) => self.left_here()?.map(|left| Conversation::of(left.id)),
            (_, _, known) => known,
        };
        Ok(conversation.map(|Conversation { session, child, .. }| {
            let mut event = self.event.clone();
            event.session.id = session;
            if let Some((_, agent_type)) = child.as_ref().filter(|(id, _)| id == DRIVEN) {
                as_driven(&mut event, agent_type.clone());
            } else if let Some((id, agent_type)) = child
                && event.child.as_ref().is_none_or(|named| named.id == MAIN_IN_ROLE)
            {
                let target = Target::of_agent(&agent_type);
                event.child = Some(Child { id, agent_type, target, link: None, record: None });
                if matches!(event.kind, Kind::SessionEnd | Kind::SessionLeft) {
                    event.kind = Kind::ChildFailed;
                }
            }
            event
        }))
    }

    /// Lets the children of this event's child find its session, if they will name only their parent.
    pub(super) fn note_as_parent(&self) -> Result<()> {
        if let Some(child) = &self.event.child
            && self.host().adapter.names_only_parents()
        {
            let conversation = Conversation::of(self.event.session.id.clone());
            self.ledger()?.set_kv(&self.key(&child.id), &conversation)?;
        }
        Ok(())
    }

    /// Keeps the session for the next conversation that this host starts.
    pub(super) fn session_left(&self) -> Result<()> {
        let left = Left { host: host_process(), session: self.event.session.clone() };
        self.set_left(Some(left))
    }

    /// Finds the session of a conversation that starts, or starts again.
    fn begin(&self, known: Option<Conversation>) -> Result<Option<Conversation>> {
        let (given, host) = (&self.event.session, host_process());
        if let Some((parent, child)) = self.host().adapter.detached_child(&arguments_of(host)) {
            let parents = self.ledger()?.kv::<Conversation>(&self.key(&parent))?;
            let conversation = Conversation::of(parents.map_or(parent, |it| it.session));
            let child = Some((child.id, child.agent_type));
            return self.store(Conversation { child, ..conversation });
        }
        let is_elsewhere = |other: Process| !other.is(host) && seen_running(other) == Some(true);
        let own = known.map(|known| match known.taken_by {
            // The user has branched this conversation, and now resumes it in a second terminal.
            Some(other) if is_elsewhere(other) => format!("{}+{}", given.id, host.pid),
            _ => known.session,
        });
        let Some(left) = self.left_here()? else {
            return own.map_or(Ok(None), |own| self.store(Conversation::of(own)));
        };
        let own = Session { id: own.unwrap_or_else(|| given.id.clone()), ..given.clone() };
        let session = if self.has_job(&own)? { self.move_children(&left, own)? } else { left };
        let stored = self.store(Conversation::of(session.id))?;
        self.set_left(None)?;
        Ok(stored)
    }

    /// One host process may serve several terminals, so the cleared session is known only if it is
    /// the host's only one.
    fn follow_cleared(&self) -> Result<Option<Conversation>> {
        let (ledger, given, host) = (self.ledger()?, &self.event.session, host_process());
        let mut open = ledger.open_sessions()?;
        open.retain(|it| {
            it.session.harness == given.harness && it.host.is_some_and(|it| it.is(host))
        });
        let [only] = &open[..] else { return Ok(None) };
        // A user cannot clear a terminal in mid-turn, so a session that is at work is not the
        // cleared one.
        if only.activity == Activity::AtWork {
            return Ok(None);
        }
        let first = Conversation::of(only.session.id.clone());
        ledger.set_kv(
            &self.key(&only.session.id),
            &Conversation { last: Some(given.id.clone()), ..first },
        )?;
        self.store(Conversation::of(only.session.id.clone()))
    }

    /// Whether the session goes on in a later conversation than the event's.
    fn is_superseded(&self, known: Option<&Conversation>) -> Result<bool> {
        let Some(known) = known else { return Ok(false) };
        let first = self.ledger()?.kv::<Conversation>(&self.key(&known.session))?;
        Ok(first.and_then(|it| it.last).is_some_and(|last| last != self.event.session.id))
    }

    /// Whether a task or a run binds this session, and not just whoever stands in the work tree.
    fn has_job(&self, session: &Session) -> Result<bool> {
        let stranger = Session { id: String::new(), ..session.clone() };
        let authority = |session| Agent::main(self.project, session).map(|main| main.authority);
        Ok(authority(session)? != authority(&stranger)?)
    }

    /// A resumed conversation that has a job of its own stays the session that it was, so the
    /// children that are at work join it.
    fn move_children(&self, from: &Session, to: Session) -> Result<Session> {
        for dispatch in self.ledger()?.holders_in(from, None)? {
            self.amend(&dispatch, |dispatch| dispatch.session = to.clone())?;
        }
        Ok(to)
    }

    /// The session that this event's host has just left.
    fn left_here(&self) -> Result<Option<Session>> {
        let mut all = self.ledger()?.kv::<Vec<Left>>(LEFT)?.into_iter().flatten();
        Ok(all.find(|left| left.host.is(host_process())).map(|left| left.session))
    }

    fn set_left(&self, left: Option<Left>) -> Result<()> {
        let (ledger, host) = (self.ledger()?, host_process());
        ledger.transaction(|| {
            let mut all: Vec<Left> = ledger.kv(LEFT)?.unwrap_or_default();
            all.retain(|other| !other.host.is(host) && seen_running(other.host) != Some(false));
            all.extend(left);
            Ok(ledger.set_kv(LEFT, &all)?)
        })
    }

    fn store(&self, conversation: Conversation) -> Result<Option<Conversation>> {
        self.ledger()?.set_kv(&self.key(&self.event.session.id), &conversation)?;
        Ok(Some(conversation))
    }

    fn key(&self, conversation: &str) -> String {
        format!("conversation/{}/{conversation}", self.event.session.harness)
    }
}
