//! A task's address.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::JobError;

/// A task's address: `csv-export#1.1`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct TaskRef {
    /// The change's name.
    pub change: String,
    /// The task's id within it.
    pub id: String,
}

impl FromStr for TaskRef {
    type Err = JobError;

    fn from_str(text: &str) -> Result<Self, JobError> {
        let (change, id) = text.split_once('#').unwrap_or_default();
        if matches!(change, "" | "." | "..") || change.contains('/') || id.is_empty() {
            return Err(JobError::NotATask(text.to_owned()));
        }
        Ok(Self { change: change.to_owned(), id: id.to_owned() })
    }
}

impl fmt::Display for TaskRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.change, self.id)
    }
}

impl TryFrom<String> for TaskRef {
    type Error = JobError;

    fn try_from(text: String) -> Result<Self, JobError> {
        text.parse()
    }
}

impl From<TaskRef> for String {
    fn from(task: TaskRef) -> Self {
        task.to_string()
    }
}
