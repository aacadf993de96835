//! The requests and responses of `shepherd dispatch`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::exchange::{Identity, Place, Tool};

/// One question to the binary.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    /// Who asks.
    pub actor: Identity,
    /// Where it believes that it works.
    #[serde(default)]
    pub place: Place,
    /// The host's id of the tool call, if there is one.
    pub call: Option<String>,
    /// The agent's working directory.
    pub cwd: PathBuf,
    /// What is asked.
    pub operation: Operation,
}

/// What an adapter can ask.
#[derive(Debug, Clone, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Operation {
    /// The main agent's session opens.
    Bind(Bind),
    /// An agent is about to use a tool.
    Resolve(Tool),
    /// A child shows its ticket.
    Start(Start),
    /// A parent wakes a stopped child.
    Resume(Resume),
    /// A child has ended.
    Stop(Stop),
}

/// Why a session is bound.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// It is new.
    Startup,
    /// An earlier conversation goes on.
    Resume,
    /// Its conversation was replaced by a summary.
    Compact,
}

/// The fields of `bind`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bind {
    /// Why.
    pub mode: Mode,
}

/// The fields of `start`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    /// The child ticket.
    pub ticket: String,
    /// The agent definition that it runs.
    pub carrier: String,
    /// The child that dispatched it; none for the main agent.
    pub parent: Option<String>,
    /// The model that it was launched with.
    pub model: Option<String>,
    /// In an answer, how often the child has been resumed.
    #[serde(default)]
    pub revision: u32,
}

/// The fields of `resume`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resume {
    /// The child ticket.
    pub ticket: String,
    /// The child's id, if it is known.
    pub resumed: Option<String>,
    /// In an answer, how often the child has been resumed, this time included.
    #[serde(default)]
    pub revision: u32,
}

/// The fields of `stop`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stop {
    /// The child ticket.
    pub ticket: String,
    /// The agent definition that it ran.
    pub carrier: String,
    /// The child's id. Without it, only a child that never started or has no process is stopped.
    pub child: Option<String>,
    /// How often it had been resumed, so that a late report cannot stop a child that was resumed
    /// since.
    #[serde(default)]
    pub revision: u32,
}

/// What the binary prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Outcome {
    /// It is done, or allowed.
    Answered(Box<Response>),
    /// It is not allowed, and asking again changes nothing.
    Refused {
        /// The rule, the subject and a next step.
        reason: String,
    },
    /// Shepherd could not decide, and a later try may.
    Failed {
        /// The fault, and how to repair it.
        reason: String,
    },
    /// The folder is in no repository that uses Shepherd.
    Outside,
}

/// An answer. Its actor and place are the ledger's, and not copied from the request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Response {
    /// Who asked.
    pub actor: Identity,
    /// Where that agent works.
    pub place: Place,
    /// The tool call.
    pub call: Option<String>,
    /// What the agent should be told.
    pub context: Option<String>,
    /// The operation's own fields.
    pub operation: Answer,
}

/// The part of a [`Response`] that differs by operation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "each answers the operation of the same name")]
pub enum Answer {
    Bind(Bind),
    Resolve(Box<Resolution>),
    Start(Start),
    Resume(Resume),
    Stop(Stop),
}

/// The terms on which a tool call goes ahead.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    /// The tool's name.
    pub tool: String,
    /// The absolute paths that were judged.
    pub paths: Vec<String>,
    /// A question to which the user must first say yes.
    pub ask: Option<Ask>,
    /// The shell command to run in place of the agent's.
    pub command: Option<String>,
    /// The prompt to give the child in place of the agent's.
    pub prompt: Option<String>,
    /// The child that may be started.
    pub launch: Option<Launch>,
}

/// A call that needs the user's consent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ask {
    /// What the user reads.
    pub question: String,
    /// What the agent reads if the user declines or cannot be asked.
    pub refusal: String,
}

/// An allowed dispatch. The parent keeps it, and the child is handed a copy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// The child ticket: an unguessable id that ties one child to the dispatch.
    pub ticket: String,
    /// The agent definition to run.
    pub carrier: String,
    /// The main agent's session.
    pub session: String,
    /// The child that dispatched it; none for the main agent.
    pub parent: Option<String>,
    /// The model to run it on.
    pub model: Option<String>,
    /// Where it works.
    pub place: Place,
    /// The work tree in which the child must start the binary, wherever it works itself.
    pub project: String,
}
