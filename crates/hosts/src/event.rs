//! What happened, in terms that are the same for every host.

use std::path::PathBuf;

use serde_json::{Map, Value};
use shepherd_policy::{Refusal, Session, Target};

/// One thing that a host reports.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    /// The main agent's session.
    pub session: Session,
    /// The child that it concerns; none for the main agent.
    pub child: Option<Child>,
    /// The folder that relative paths start from.
    pub cwd: PathBuf,
    /// What it is.
    pub kind: Kind,
}

impl Event {
    /// The tool call that is about to run, if that is what it is.
    pub fn call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { Some(call) } else { None }
    }
}

/// The [`Child::id`] of a main agent that the user started in a role. Shepherd treats it as its
/// session's child, whose dispatch is the user's prompt.
pub const MAIN_IN_ROLE: &str = "main-in-role";

/// A child agent, as its host describes it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Child {
    /// The host's id for it.
    pub id: String,
    /// Its agent type.
    pub agent_type: String,
    /// What that type is to Shepherd.
    pub target: Target,
    /// Its link, if the payload holds that.
    pub link: Option<Link>,
    /// Otherwise, the host's file that does.
    pub record: Option<PathBuf>,
}

/// What a host knows of where a child came from.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Link {
    /// The [`Call::id`] of its dispatch.
    pub call: Option<String>,
    /// The [`Launch::name`] of its dispatch.
    pub name: Option<String>,
    /// The id of the child that started it; none for the main agent.
    pub parent: Option<String>,
    /// Whether it has no dispatch call at all, as when a skill runs in an agent of its own.
    pub has_no_call: bool,
    /// The work tree that the host made for it.
    pub tree: Option<PathBuf>,
}

/// The kinds of event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// The session starts, is resumed, or has been compacted.
    SessionStart,
    /// The session is about to be compacted.
    Compacting,
    /// A conversation starts in place of one that the user has cleared, and the host does not say which.
    Cleared,
    /// The session ends.
    SessionEnd,
    /// The user leaves the conversation for another. The host and its children go on, under a new id.
    SessionLeft,
    /// The user sends this prompt.
    Prompted(String),
    /// The user has cut the agent's turn short, which ends the children that it was waiting for.
    Interrupted,
    /// The agent has finished its turn.
    TurnEnded {
        /// The ids or [names](Launch::name) of all that still runs in the background, if the host
        /// lists that.
        background: Option<Vec<String>>,
    },
    /// The child starts or is resumed.
    ChildStart,
    /// The child stops, unless it is [sent back](crate::Reply::SendBack).
    ChildStop,
    /// The child has ended and cannot be sent back, as after an error of the API.
    ChildFailed,
    /// The agent has no tool call outstanding, so a child of its that has not started never will.
    Settled,
    /// The agent is about to read news that it has waited for, such as a child's report.
    Woken,
    /// A dispatch call returned.
    Launched {
        /// The call's id.
        call: String,
        /// The child's id, if the host tells it.
        agent: Option<String>,
        /// Whether the child works on; otherwise it has ended or failed to start.
        running: bool,
    },
    /// An editing tool or a shell command has run, whether or not it failed.
    Returned {
        /// The call's id.
        call: String,
        /// How long it ran, if the host tells that.
        took: Option<std::time::Duration>,
    },
    /// A tool is about to run.
    Call(Call),
}

/// A tool call that has not run yet.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// The host's id for the call.
    pub id: String,
    /// The tool's name in that host.
    pub name: String,
    /// What it does.
    pub tool: Tool,
    /// Its input, kept only for tools whose input a reply may rewrite.
    pub input: Map<String, Value>,
}

impl Call {
    /// Whether it is a shell command that its host runs as it stands, whatever the reply.
    pub fn is_fixed_command(&self) -> bool {
        matches!(self.tool, Tool::Shell(_)) && self.input.is_empty()
    }
}

/// What a tool does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tool {
    /// It writes these paths, all or none.
    Edit(Vec<Edit>),
    /// It runs this shell text.
    Shell(String),
    /// It starts a child.
    Dispatch(Launch),
    /// It starts children that the host does not tie to the call.
    Workflow,
    /// It ends the child with this id, or with this path of [names](crate::Adapter::names_children).
    Stop(String),
    /// It moves the agent to another work tree.
    ChangeTree,
    /// It could write in ways that Shepherd cannot judge, and this is its refusal.
    Unguarded(Refusal),
    /// It sends an agent a message that Shepherd can read, and resumes it if it has stopped.
    Message {
        /// The agent, named as for [`Tool::Stop`] or by the [`Call::id`] of its dispatch.
        to: String,
        /// The message.
        text: String,
    },
    /// Shepherd cannot see into it.
    Opaque,
}

/// One path that a tool writes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    /// The path, absolute or relative to [`Event::cwd`].
    pub path: PathBuf,
    /// What becomes of it.
    pub change: Change,
}

/// What becomes of a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// It gets this content.
    Write(String),
    /// Parts of it are replaced, in order.
    Replace(Vec<Replacement>),
    /// It gets the content of another file, with parts replaced.
    MoveFrom(PathBuf, Vec<Replacement>),
    /// It is removed. If it is a symlink, that is what goes.
    Delete,
    /// It is written with content that is too large to keep, or not text.
    Unread,
}

/// One replacement in a file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Replacement {
    /// The text to find; empty to add at the end.
    pub old: String,
    /// The text in its place.
    pub new: String,
    /// Whether every occurrence is replaced, not only the first.
    pub all: bool,
}

/// A request for a child.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    /// The agent type asked for.
    pub agent_type: String,
    /// What that type is to Shepherd.
    pub target: Target,
    /// Whether the caller named no type, so that the host picked it.
    pub is_default: bool,
    /// Set if the host will keep no record of which dispatch the child came from. It is the refusal
    /// for a child that needs such a record.
    pub untraceable: Option<Refusal>,
    /// Whether it is one of the host's own agents that are meant only to look around.
    pub explores: bool,
    /// The name or title that the caller gave it, which may be a label.
    pub name: Option<String>,
    /// Its prompt, where that can be read.
    pub prompt: Option<String>,
    /// Whether the host gives it a work tree of its own.
    pub isolated: bool,
    /// Whether the host finishes each of an agent's dispatch calls before it begins the next.
    pub serial: bool,
}
