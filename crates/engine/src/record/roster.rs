//! The agents by their ids: `s1` for a session, `3` for a child, and `u1` for an undo.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use shepherd_policy::{Actor, DispatchId, Harness, Refusal, Rule, Session};
use shepherd_project::Project;
use shepherd_project::ledger::{Decision, Dispatch, SessionRecord, Timestamp};

/// Whose changes are meant.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Who {
    /// A session, with all its children.
    Session(Session),
    /// A child, with its descendants.
    Child(DispatchId),
    /// What an undo did.
    Undo(u32),
}

/// Every agent that the ledger still has.
pub struct Roster {
    sessions: Vec<SessionRecord>,
    children: BTreeMap<DispatchId, Dispatch>,
}

impl Roster {
    /// Reads the ledger.
    pub fn read(project: &Project) -> Result<Self> {
        let ledger = project.ledger()?;
        let children = ledger.all_dispatches()?.into_iter().map(|it| (it.id, it)).collect();
        Ok(Self { sessions: ledger.all_sessions()?, children })
    }

    /// The sessions, oldest first.
    pub fn sessions(&self) -> &[SessionRecord] {
        &self.sessions
    }

    /// The agent with this id, or with this id in its host.
    pub fn find(&self, name: &str) -> Result<Who> {
        let session = self.sessions.iter().find(|it| it.id() == name || it.session.id == name);
        let is_named = |child: &&Dispatch| {
            child.id.to_string() == name.trim_start_matches('#')
                || child.agent.as_deref() == Some(name)
        };
        let undo = name.strip_prefix('u').and_then(|number| number.parse().ok());
        (session.map(|it| Who::Session(it.session.clone())))
            .or_else(|| self.children.values().rfind(is_named).map(|it| Who::Child(it.id)))
            .or(undo.map(Who::Undo))
            .with_context(|| {
                format!("there is no agent {name}; `shepherd status --all` lists them")
            })
    }

    /// Who runs this command. A host that starts it with no ticket may name the agent itself.
    pub fn caller(&self, project: &Project) -> Result<Actor> {
        let named = |harness: &Harness| {
            let id =
                std::env::var(shepherd_hosts::host(*harness).shell.bare_agent_variable?).ok()?;
            let child = self.children.values().rfind(|it| it.agent.as_ref() == Some(&id));
            let session = self
                .sessions
                .iter()
                .find(|it| it.session == Session { harness: *harness, id: id.clone() });
            let main =
                session.map(|it| Actor { session: Some(it.session.clone()), ..Actor::default() });
            child.map(Dispatch::actor).or(main)
        };
        let ticketed = project.own_ticket()?.map(|ticket| ticket.actor);
        Ok(ticketed.or_else(|| Harness::ALL.iter().find_map(named)).unwrap_or_default())
    }

    /// What `--mine` stands for.
    pub fn mine(&self, project: &Project) -> Result<Who> {
        Self::own(&self.caller(project)?).context(
            "`--mine` means the agent that runs this command, and none is known to; name one from \
             `shepherd status`, or as an agent, run this as a command of its own",
        )
    }

    fn own(actor: &Actor) -> Option<Who> {
        let main = actor.session.clone().filter(|_| actor.agent.is_none());
        actor.dispatch.map(Who::Child).or(main.map(Who::Session))
    }

    /// Whether `actor` is `who` or one of its descendants.
    pub fn covers(&self, who: &Who, actor: &Actor) -> bool {
        let parent = |id: &DispatchId| self.children.get(id)?.parent;
        match who {
            Who::Session(session) => actor.session.as_ref() == Some(session),
            Who::Child(id) => std::iter::successors(actor.dispatch, parent).any(|it| it == *id),
            Who::Undo(_) => false,
        }
    }

    /// The agent that `who` names; none for an undo.
    pub fn actor(&self, who: &Who) -> Option<Actor> {
        match who {
            Who::Session(session) => {
                Some(Actor { session: Some(session.clone()), ..Actor::default() })
            }
            Who::Child(id) => self.children.get(id).map(Dispatch::actor),
            Who::Undo(_) => None,
        }
    }

    /// The work tree of a child that was bound to one.
    pub fn tree(&self, who: &Who) -> Option<&Path> {
        let Who::Child(id) = who else { return None };
        self.children.get(id).map(|child| &*child.grant.tree)
    }

    /// An agent's id; none for a person. A child that no dispatch is known for has its session's.
    pub fn id(&self, actor: &Actor) -> Option<String> {
        let session = actor.session.as_ref()?;
        let child =
            actor.dispatch.filter(|id| self.children.contains_key(id)).map(|id| id.to_string());
        let known =
            || self.sessions.iter().find(|it| it.session == *session).map(SessionRecord::id);
        Some(child.or_else(known).unwrap_or_else(|| session.id.clone()))
    }

    /// An agent in a sentence.
    pub(super) fn in_words(&self, actor: &Actor) -> String {
        match self.id(actor) {
            Some(id) if actor.dispatch.is_some_and(|it| it.to_string() == id) => {
                format!("agent {id}")
            }
            Some(id) => format!("session {id}"),
            None => "a person or a program".to_owned(),
        }
    }

    /// An agent's host or type, and its first prompt or description.
    pub fn describe(&self, actor: &Actor) -> String {
        let child = actor.dispatch.and_then(|id| self.children.get(&id));
        let session = self.sessions.iter().find(|it| Some(&it.session) == actor.session.as_ref());
        let (kind, title) = match (child, session) {
            (Some(child), _) => (
                child.grant.role.map_or(child.agent_type.clone(), |it| it.to_string()),
                &child.name,
            ),
            (None, Some(record)) => (record.session.harness.to_string(), &record.title),
            (None, None) => return String::new(),
        };
        title.as_ref().map_or(kind.clone(), |title| format!("{kind} \"{title}\""))
    }

    /// Refuses unless `caller` is a person, or `author` is the caller or one of its descendants.
    /// `verb` is what the caller wants to do with that agent's work.
    pub fn require_own(&self, caller: &Actor, author: &Actor, verb: &str) -> Result<(), Refusal> {
        if caller.session.is_none()
            || Self::own(caller).is_some_and(|own| self.covers(&own, author))
        {
            return Ok(());
        }
        let reason = format!(
            "it would {verb} the work of {}, which is not this agent's own",
            self.in_words(author)
        );
        let remedy = "Say in your reply that it is needed, so that the user can run it.";
        Err(Refusal::new(Rule::NotOwnWork, format!("`shepherd {verb}`"), reason, remedy))
    }

    /// Who runs this command and needs no consent for it: a person, if the user has agreed to it.
    pub fn authorised(&self, project: &Project) -> Result<Actor> {
        let is_agreed = project.own_ticket()?.is_some_and(|ticket| ticket.asked);
        if is_agreed { Ok(Actor::default()) } else { self.caller(project) }
    }
}

/// Gives up a session's uncommitted work so far, and gives its id. The lines stay, unprotected.
pub fn release_work(project: &Project, session: &Session) -> Result<String> {
    let ledger = project.ledger()?;
    let id = ledger.amend_session(session, |record| record.released = Some(Timestamp::now()))?.id();
    ledger.log(&[Decision::command(
        project.caller()?,
        project.root(),
        &format!("release {id}"),
    )])?;
    Ok(id)
}
