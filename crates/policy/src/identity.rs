//! Who is acting.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::{Role, TaskRef};

words! {
    /// A host: a program that runs agents. Flags and JSON call it a harness.
    pub enum Harness {
        /// Claude Code.
        Claude,
        /// Codex.
        Codex,
        /// Pi.
        Pi,
        /// OpenCode.
        Opencode,
        /// GitHub's Copilot CLI.
        Copilot,
    }
}

impl Harness {
    /// Every host.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The name used in flags and config.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// One main agent's conversation in one host. Its children share it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Session {
    /// The host.
    pub harness: Harness,
    /// The host's id for it.
    pub id: String,
}

/// A dispatch's number in the ledger. The default is that of one not yet stored.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct DispatchId(pub i64);

impl std::fmt::Display for DispatchId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// Who did something. The default is a person in a terminal.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Actor {
    /// The host session, for an agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<Session>,
    /// The host's id of a child; none for the main agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The dispatch that the child is tied to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dispatch: Option<DispatchId>,
    /// The role whose authority it has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The task that it works on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskRef>,
}

impl std::fmt::Display for Actor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.dispatch, self.role) {
            (Some(id), Some(role)) if !role.is_root_profile() => write!(f, "{role} #{id}"),
            (Some(id), _) => write!(f, "agent #{id}"),
            (None, _) if self.agent.is_some() => f.write_str("untied agent"),
            (None, _) if self.session.is_some() => f.write_str("main"),
            (None, _) => f.write_str("user"),
        }
    }
}
