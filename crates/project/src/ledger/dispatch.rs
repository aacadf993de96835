//! A dispatch: a child's job, and where it is in its life.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, DelegationTier, DispatchId, Role, Scope, Session, TaskRef};

use crate::ledger::Timestamp;
use crate::ledger::subject::Subject;

/// One call of a host's agent tool, and the child that it made.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dispatch {
    /// Its number, which the ledger gives it.
    #[serde(skip)]
    pub id: DispatchId,
    /// The session that it belongs to.
    pub session: Session,
    /// The host's id of the tool call, or the ticket that the child will show.
    pub call: String,
    /// The name that the host will know the child by, where it has such names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// What else the child may be addressed by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The host's id of the child, once the two are tied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The dispatch of the agent that made it; none for the main agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<DispatchId>,
    /// The agent type that was asked for.
    pub agent_type: String,
    /// What the child may do.
    pub grant: Grant,
    /// Where it is in its life.
    pub state: State,
    /// Whether the child works on while no call of its parent's waits for it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub in_background: bool,
    /// The process whose end is the child's end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Process>,
    /// The host's file of the child's turns, where only that shows that one has failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turns: Option<PathBuf>,
    /// Whether it had stopped by itself when its run released it, as a run does all its agents.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub had_stopped: bool,
    /// Set if `run drive` started it, as a host of its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub driven: Option<Driven>,
    /// When it was made.
    pub created: Timestamp,
    /// When it last stopped holding its job.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<Timestamp>,
}

/// The job that a dispatch was given.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grant {
    /// Its role; none for a host's own agent, which has its parent's.
    pub role: Option<Role>,
    /// What it may write; none for a host's own agent that inherits its parent's scope.
    pub scope: Option<Scope>,
    /// The work tree that it is bound to.
    pub tree: PathBuf,
    /// Whether the host gives it a work tree of its own, which is not yet known.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub awaits_tree: bool,
    /// Whether it, or an ancestor, was given a work tree of its own, and so stays out of the others.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub isolated: bool,
    /// Whether it is one of the host's agents that only look around, whose scope keeps nobody out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub explores: bool,
    /// The task that it writes for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskRef>,
    /// Whether its scope is a part of that task's `Touch`, and so does not follow an amendment.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub narrowed: bool,
    /// The run that it works in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// Its lane in that run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lane: Option<String>,
    /// The branch that it has custody of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// What it was dispatched to review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Subject>,
    /// The checks that its prompt gave it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<String>,
    /// Why it may add a duplicate symbol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub justify_new: Option<String>,
    /// Whether that reason is its task's, and so follows an amendment.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub justified_by_task: bool,
    /// The delegation tier that was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<DelegationTier>,
    /// The model that was asked for, which says nothing about what ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

impl Grant {
    /// Whether it is a writer's job.
    pub fn is_writer(&self) -> bool {
        self.role.is_some_and(Role::is_writer)
    }

    /// Whether the job is to write `subject`.
    pub fn writes(&self, subject: &Subject) -> bool {
        match subject {
            Subject::Plan | Subject::Whole => self.role == Some(Role::Engineer),
            _ if !self.is_writer() => false,
            Subject::Task(id) => self.task.as_ref().is_some_and(|task| task.id == *id),
            Subject::Lane(lane) => self.task.is_none() && self.lane.as_ref() == Some(lane),
        }
    }

    /// Whether the job is to review `subject`.
    pub fn reviews(&self, subject: &Subject) -> bool {
        self.role == Some(subject.reviewer()) && self.review.as_ref() == Some(subject)
    }
}

/// What is stored of a driven agent, beside its transcript.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Driven {
    /// How it ended; none while it works, or if its driver was killed.
    pub ending: Option<Ending>,
}

/// How a driven agent ended. Each is shown as a clause about it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    /// Its host ended well.
    #[strum(to_string = "finished")]
    Finished,
    /// Its host died, or reported an error.
    #[strum(to_string = "crashed")]
    Crashed,
    /// Its host gave up at a limit of the model's provider.
    #[strum(to_string = "was rate-limited")]
    RateLimited,
    /// It was ended at `[drive] minutes`.
    #[strum(to_string = "ran out of time")]
    TimedOut,
    /// It was ended with its driver.
    #[strum(to_string = "was interrupted")]
    Interrupted,
    /// It was ended because its host never called Shepherd.
    #[strum(to_string = "ran without its hooks")]
    Unguarded,
}

/// Where a dispatch is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum State {
    /// It was allowed, and the child has not been seen.
    Pending,
    /// The child is at work.
    Live,
    /// The child stopped, never started, or lost its host. It may be resumed.
    Stopped,
    /// Its job was taken away for good.
    Released,
}

/// A process, in a form that a reused id does not match.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Process {
    /// Its id.
    pub pid: u32,
    /// When it started, in the system's own unit; 0 where that cannot be read.
    pub started: u64,
    /// The process namespace in which `pid` means it; 0 where there are none.
    pub namespace: u64,
    /// The start of the id of the boot that it ran in, where that is known.
    pub boot: Option<u32>,
    /// The start of the id of the machine that it ran on, where that is known.
    pub machine: Option<u32>,
}

impl Process {
    /// Whether both describe one process. A record from an earlier version has no boot.
    pub fn is(self, other: Self) -> bool {
        (self.pid, self.started, self.namespace) == (other.pid, other.started, other.namespace)
            && self.boot.zip(other.boot).is_none_or(|(own, other)| own == other)
    }
}

impl Dispatch {
    /// A pending dispatch by the main agent, not yet stored.
    pub fn new(session: Session, call: String, agent_type: String, grant: Grant) -> Self {
        Self {
            id: DispatchId::default(),
            session,
            call,
            name: None,
            address: None,
            agent: None,
            parent: None,
            agent_type,
            grant,
            state: State::Pending,
            in_background: false,
            host: None,
            turns: None,
            had_stopped: false,
            driven: None,
            created: Timestamp::now(),
            ended: None,
        }
    }

    /// Whether it holds its job, as far as the ledger has been told.
    pub fn holds(&self) -> bool {
        matches!(self.state, State::Pending | State::Live)
    }

    /// The scope that it keeps others out of while it holds its job.
    pub fn claim(&self) -> Option<&Scope> {
        self.grant
            .scope
            .as_ref()
            .filter(|scope| !scope.is_empty() && !self.grant.awaits_tree && !self.grant.explores)
    }

    /// Whether it has limits of its own, beyond any that it inherits.
    pub fn is_bounded(&self) -> bool {
        self.grant.role.is_some() || self.grant.scope.is_some()
    }

    /// The child, as the log names it.
    pub fn actor(&self) -> Actor {
        Actor {
            session: Some(self.session.clone()),
            agent: self.agent.clone(),
            dispatch: Some(self.id),
            role: self.grant.role,
            task: self.grant.task.clone(),
        }
    }

    /// Moves it to `state`.
    pub fn enter(&mut self, state: State) {
        self.state = state;
        self.ended = (!self.holds()).then(Timestamp::now);
    }
}
