//! May this agent's git command discard, move or commit a stranger's uncommitted work?

use super::{Authority, Owner};
use crate::{Refusal, Rule};

/// A refusal names at most this many files.
const MOST_NAMED: usize = 3;

/// What git would do to the work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deed {
    /// Throw it away, or move it to the stash or another name.
    Discard,
    /// Put it in the index or in a commit.
    Commit,
    /// Change the branch under it.
    Switch,
    /// Take it out of the stash.
    Unstash,
}

/// A stranger's work that a git command would reach.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WorkAtStake {
    /// What would become of it.
    pub deed: Deed,
    /// Whose it is.
    pub owner: Owner,
    /// The files that it is in, or the stash's entry.
    pub files: Vec<String>,
}

impl WorkAtStake {
    /// The refusal of the command.
    pub fn refusal(&self) -> Refusal {
        let (verb, way) = match self.deed {
            Deed::Discard => (
                "discard or move",
                "To take back only your own changes, run `shepherd undo --mine`.",
            ),
            Deed::Commit => {
                ("commit", "To commit only your own changes, run `shepherd commit --mine -m TEXT`.")
            }
            Deed::Switch => (
                "change the branch under",
                "Work on another branch in a work tree of its own, from `git worktree add`.",
            ),
            Deed::Unstash => ("take", "`git stash list` shows the entries; name one of your own."),
        };
        let mut files = self.files[..self.files.len().min(MOST_NAMED)].join(", ");
        if self.files.len() > MOST_NAMED {
            files += &format!(" and {} more", self.files.len() - MOST_NAMED);
        }
        let reason = format!("it would {verb} the uncommitted work of {} in {files}", self.owner);
        Refusal::new(Rule::OthersWork, "the command", reason, way)
    }
}

/// Judges a git command by whose work it reaches. For a main agent the answer is a reason to ask the
/// user.
pub fn git_work(
    authority: &Authority,
    work: Option<&WorkAtStake>,
) -> Result<Option<String>, Refusal> {
    match work.map(WorkAtStake::refusal) {
        None => Ok(None),
        Some(refusal) if authority.is_main => {
            Ok(Some(refusal.explanation().trim_end_matches('.').to_owned()))
        }
        Some(refusal) => Err(refusal),
    }
}
