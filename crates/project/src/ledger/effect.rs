//! What a tool call or an unconfined command can have changed, as the hook read it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// What a call can change. The default is nothing; a log entry with no `Effect` can have changed
/// anything.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effect {
    /// The files and folders that it names for writing. A relative one starts at some folder of
    /// the work tree, since the hook cannot be sure where the host's shell stands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// Its git writes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub git: Vec<GitWrite>,
    /// It may write other files too.
    pub unknown: bool,
    /// It was given a ticket, which shows whether it has started and whether it has ended.
    pub ticketed: bool,
}

impl Effect {
    /// The effect of a call that may write any file.
    pub fn unknown() -> Self {
        Self { unknown: true, ..Self::default() }
    }

    /// Whether it changes nothing.
    pub fn is_empty(&self) -> bool {
        !self.unknown && self.paths.is_empty() && self.git.is_empty()
    }
}

/// One git command that writes, in this repository or a submodule of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GitWrite {
    /// The work tree that it runs in.
    pub tree: PathBuf,
    /// That tree is a submodule's.
    pub nested: bool,
    /// The verb, with which git starts its entries in the reflog.
    pub verb: String,
    /// The kinds of thing that it can change.
    pub reach: Vec<Reach>,
    /// The paths that it overwrites. `None` stands for a pattern.
    pub paths: Vec<Option<String>>,
    /// The words that may name a branch or a tag. `None` stands for a computed one.
    pub names: Vec<Option<String>>,
    /// The first line of its commit message, if the command spells that out.
    pub message: Option<String>,
}

/// A kind of thing that a git command can change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    /// The files that differ between the commits before and after.
    CommittedFiles,
    /// Any file, by putting it back as the index has it.
    RestoredFiles,
    /// Any file, in any way.
    AllFiles,
    /// Git's config.
    Config,
    /// The stash.
    Stash,
    /// What is checked out.
    Head,
    /// It makes one commit.
    Commit,
    /// The branch that is checked out.
    CurrentBranch,
    /// The branches that it names.
    NamedBranches,
    /// It renames a branch, perhaps without naming it.
    Rename,
    /// Any branch.
    AllBranches,
    /// The tags that it names.
    NamedTags,
    /// Any tag.
    AllTags,
}

impl GitWrite {
    /// Whether it can change this kind of thing.
    pub fn reaches(&self, reach: Reach) -> bool {
        self.reach.contains(&reach)
    }
}
