//! A tool call in its host's own words, and the event that a request stands for.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shepherd_policy::{Refusal, Rule, Session, Target};

use crate::exchange::{Ask, Operation, Request, Resolution};
use crate::payload::{kept_input, with_usable_paths};
use crate::{Call, Child, Event, Kind, Link, PayloadError, Reply, host, vocabulary};

/// A tool call.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tool {
    /// The tool's name.
    pub name: String,
    /// Its input, as the model wrote it.
    pub input: Box<RawValue>,
    /// The folder that `~` stands for.
    pub home: Option<PathBuf>,
}

/// Why the files that a call writes cannot be told.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// The input has no path.
    #[error("the call names no file")]
    Missing,
    /// The path is a URL or starts with `~`, and might be read in more than one way.
    #[error("`{0}` does not plainly name one file")]
    Unclear(String),
}

impl From<PathError> for PayloadError {
    fn from(error: PathError) -> Self {
        let remedy = "Give the file's plain path.";
        Self::Unguarded(Refusal::new(Rule::UnclearPath, "this call", error.to_string(), remedy))
    }
}

/// The tools of a host that asks through `shepherd dispatch`.
pub trait Vocabulary: Sync {
    /// The tool that starts and steers children, and the field of its input that holds the prompt.
    fn dispatch_tool(&self) -> (&'static str, &'static str);

    /// The absolute paths that the call writes.
    fn written(&self, tool: &Tool, cwd: &Path) -> Result<Vec<PathBuf>, PathError>;

    /// What the call does.
    fn read(&self, tool: &Tool, cwd: &Path) -> Result<crate::Tool, PayloadError>;
}

impl Request {
    /// What has happened to the agent that asks. None if the request is about another agent.
    pub fn event(&self) -> Result<Option<Event>, PayloadError> {
        let Self { actor, cwd, .. } = self;
        let (kind, child_ticket) = match &self.operation {
            Operation::Bind(_) => (Kind::SessionStart, None),
            Operation::Resolve(asked) => {
                let tool = vocabulary(actor.harness).read(asked, cwd)?;
                let input = kept_input(&tool, asked.input.get())?;
                let id = self.call.clone().unwrap_or_default();
                (Kind::Call(Call { id, name: asked.name.clone(), tool, input }), None)
            }
            Operation::Start(start) => (Kind::ChildStart, Some(start.ticket.clone())),
            Operation::Stop(stop) if stop.child.is_some() && stop.child == actor.agent => {
                (Kind::ChildStop, None)
            }
            Operation::Resume(_) | Operation::Stop(_) => return Ok(None),
        };
        let address = |role| host(actor.harness).children.address(role);
        let child = actor.agent.clone().map(|id| Child {
            id,
            agent_type: actor.role.map(address).unwrap_or_default(),
            // Never `Foreign`, which could be left unrestricted: an adapter gives every child a
            // ticket, so one without it has no authority.
            target: actor.role.map_or(Target::OffFlock, Target::Role),
            link: Some(Link { call: child_ticket, ..Link::default() }),
            record: None,
        });
        let session = Session { harness: actor.harness, id: actor.session.clone() };
        with_usable_paths(Event { session, child, cwd: cwd.clone(), kind }).map(Some)
    }

    /// The terms that `reply` sets for this request's `call`, apart from the child to launch.
    pub fn resolution(&self, call: &Call, reply: &Reply) -> Resolution {
        let edits = if let crate::Tool::Edit(edits) = &call.tool { &edits[..] } else { &[] };
        let ask = match reply.clone() {
            Reply::Ask { question, refusal, .. } => Some(Ask { question, refusal }),
            _ => None,
        };
        Resolution {
            tool: call.name.clone(),
            paths: edits.iter().map(|edit| edit.path.display().to_string()).collect(),
            ask,
            command: reply.command(call),
            prompt: reply.prompt(call, vocabulary(self.actor.harness).dispatch_tool().1),
            launch: None,
        }
    }
}
