//! Reads shell text into the effects that it shows.

mod reading;

pub use reading::{Command, GitCall, GitEffect, Reading, Word, Worktree};

/// Reads `text` as bash. Text that cannot be read has an unknown effect and says why.
pub fn read(_text: &str) -> Reading {
    Reading { git: GitEffect::Unknown, read_only: false, commands: Vec::new(), problem: None }
}
