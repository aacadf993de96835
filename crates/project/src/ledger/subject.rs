//! The subject of a review, which is stored and shown as text.

use std::fmt;

use serde::{Deserialize, Serialize};
use shepherd_policy::Role;

/// What a review is of.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Subject {
    /// The seed and the plan.
    Plan,
    /// The work of the task with this id.
    Task(String),
    /// What a lane changed that no task's review saw, such as a resolved conflict.
    Lane(String),
    /// The merged result.
    Whole,
}

impl Subject {
    /// Reads `plan`, `run`, `lane/NAME` or a task.
    pub fn parse(text: &str) -> Self {
        match (text, text.strip_prefix("lane/")) {
            ("plan", _) => Self::Plan,
            ("run", _) => Self::Whole,
            (_, Some(lane)) => Self::Lane(lane.to_owned()),
            _ => Self::Task(text.rsplit('#').next().unwrap_or(text).to_owned()),
        }
    }

    /// The role that reviews it.
    pub fn reviewer(&self) -> Role {
        if *self == Self::Plan { Role::Critic } else { Role::Auditor }
    }

    /// How a message names it.
    pub fn in_words(&self) -> String {
        match self {
            Self::Plan => "the plan".to_owned(),
            Self::Task(id) => format!("task {id}"),
            Self::Lane(lane) => format!("lane {lane}"),
            Self::Whole => "the whole run".to_owned(),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plan => f.write_str("plan"),
            Self::Task(id) => f.write_str(id),
            Self::Lane(lane) => write!(f, "lane/{lane}"),
            Self::Whole => f.write_str("run"),
        }
    }
}

impl From<String> for Subject {
    fn from(text: String) -> Self {
        Self::parse(&text)
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> Self {
        subject.to_string()
    }
}
