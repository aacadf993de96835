//! Who changed what.
//!
//! Each agent's changes are kept with their content. `calls` and `comparison` observe tools that
//! run in place, and `changes` takes what a back end saw. All add to a file's `history` in the
//! `archive`, where `bulk` puts a large command's changes in one `pack`. `replay` turns a history
//! into a `weave`, from which `strangers` tells whose lines a write would take, and `work`, `undo`
//! and `commit` answer for one agent. `upkeep` keeps it all small.
//!
//! For a path whose change was not observed, [`Record::author_of`] weighs typed facts: the log's
//! entries, and the claims in force. It does no I/O and reads no command's text. The audit, the
//! landing of a staged command and the task gate differ only in which facts they put in, and on
//! whose side.

mod archive;
mod bulk;
mod calls;
mod changes;
mod commit;
mod committed;
mod comparison;
mod effect;
mod history;
mod lines;
mod listing;
mod pack;
mod patch;
pub(crate) mod pathspec;
#[cfg(test)]
mod property;
mod refs;
mod replay;
mod roster;
mod stakes;
mod strangers;
#[cfg(test)]
mod tests;
mod undo;
mod upkeep;
mod version;
mod weave;
mod work;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use shepherd_policy::{RepoPath, Scope};
use shepherd_project::Guarantee;
use shepherd_project::ledger::{Action, Decision, Effect, GitWrite, Outcome, Reach};

pub(crate) use self::calls::{CallId, Target, begin_edit, close_calls, finish, finish_edit};
pub(crate) use self::changes::{Versions, copy_latest, last_change_by_others, record};
pub use self::commit::{Commit, Committed, commit};
pub(crate) use self::comparison::{Overwrite, begin_command, journals_in};
pub(crate) use self::effect::effect_of;
pub use self::listing::is_too_large_to_compare;
pub(crate) use self::refs::{RefMove, could_move};
pub use self::roster::{Roster, Who, release_work};
pub(crate) use self::strangers::Strangers;
pub use self::undo::{Undo, Undone, undo};
pub(crate) use self::upkeep::{stored_bytes, trim};
pub(crate) use self::version::Version;
pub use self::work::{AgentWork, Blamed, FileChange, Work, blame};

/// Whose fact it is: the command's or task's that is being judged, or anyone else's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Own,
    Other,
}

/// How strongly a fact ties a path to a side, from the weakest to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Evidence {
    /// It ran something that could write any file.
    Possible,
    /// It ran a command that names the path.
    Named,
    /// It is on record as having written the path.
    Logged,
    /// It holds a scope that has the path.
    Claimed,
    /// An audit found that it changed the path.
    Found,
}

/// The side with the stronger evidence, and that evidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    Own(Evidence),
    Other(Evidence),
    Either(Evidence),
    /// Nothing on record can have changed it. A person may have.
    Nobody,
}

/// What git shows of a changed file, which tells whether a git command can have changed it.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct GitSigns {
    /// It is now as the index has it, or is gone and was never tracked.
    pub(crate) restored: bool,
    /// It differs between the commits that were checked out before and after.
    pub(crate) committed: bool,
}

/// What one side did. Paths are absolute.
#[derive(Debug, Default)]
struct Deeds {
    /// A folder stands for all that is in it.
    paths: HashMap<PathBuf, Evidence>,
    scopes: Vec<Scope>,
    /// What ran unconfined, and in which work tree.
    effects: Vec<(PathBuf, Effect)>,
}

/// What was done in one work tree over some time.
#[derive(Debug)]
pub(crate) struct Record {
    root: PathBuf,
    own: Deeds,
    other: Deeds,
}

impl Record {
    pub(crate) fn new(root: &Path) -> Self {
        Self { root: root.into(), own: Deeds::default(), other: Deeds::default() }
    }

    fn side(&mut self, side: Side) -> &mut Deeds {
        match side {
            Side::Own => &mut self.own,
            Side::Other => &mut self.other,
        }
    }

    /// Adds evidence about a file or a folder, which is absolute or relative to the root.
    pub(crate) fn add_path(&mut self, side: Side, path: impl AsRef<Path>, evidence: Evidence) {
        let path = self.root.join(path);
        let known = self.side(side).paths.entry(path).or_insert(evidence);
        *known = evidence.max(*known);
    }

    /// Adds a scope that someone else holds.
    pub(crate) fn add_claim(&mut self, scope: Scope) {
        self.other.scopes.push(scope);
    }

    /// Adds something that ran unconfined in `tree`. With no effect, it may have written anything.
    pub(crate) fn add_call(&mut self, side: Side, tree: &Path, effect: Option<Effect>) {
        self.side(side).effects.push((tree.into(), effect.unwrap_or_else(Effect::unknown)));
    }

    pub(crate) fn git_writes(&self) -> impl Iterator<Item = &GitWrite> + Clone {
        self.other.effects.iter().flat_map(|(_, effect)| &effect.git)
    }

    /// Who changed `path`, which is absolute or relative to the root.
    pub(crate) fn author_of(&self, path: impl AsRef<Path>, signs: GitSigns) -> Author {
        let path = self.root.join(path);
        // Any command that writes at all may have written this path, whatever it names: even `git
        // commit` runs hooks.
        let ran = self.own.effects.iter().any(|(_, effect)| !effect.is_empty());
        let own = self.own.evidence(&self.root, &path).max(ran.then_some(Evidence::Possible));
        // Finder writes one in any folder that a person looks at.
        if path.ends_with(".DS_Store") && own < Some(Evidence::Named) {
            return Author::Other(Evidence::Possible);
        }
        let by_git = self.git_writes().any(|write| git_wrote(write, &self.root, &path, signs));
        let other = self.other.evidence(&self.root, &path).max(by_git.then_some(Evidence::Logged));
        match own.max(other) {
            None => Author::Nobody,
            Some(evidence) if own == other => Author::Either(evidence),
            Some(evidence) if own > other => Author::Own(evidence),
            Some(evidence) => Author::Other(evidence),
        }
    }
}

impl Deeds {
    fn evidence(&self, root: &Path, path: &Path) -> Option<Evidence> {
        let is_claimed = path.strip_prefix(root).is_ok_and(|inside| {
            RepoPath::new(inside)
                .is_ok_and(|it| self.scopes.iter().any(|scope| scope.contains(&it)))
        });
        let by_effect = self.effects.iter().filter_map(|(tree, effect)| {
            let is_named = |part: &Path| {
                effect.paths.iter().any(|named| {
                    part == Path::new(named)
                        || part.strip_prefix(tree).is_ok_and(|part| part.ends_with(named))
                })
            };
            if path.ancestors().take_while(|part| part != tree).any(is_named) {
                return Some(Evidence::Named);
            }
            (effect.unknown && path.starts_with(tree)).then_some(Evidence::Possible)
        });
        let by_path = path.ancestors().filter_map(|part| self.paths.get(part).copied());
        by_path.chain(by_effect).chain(is_claimed.then_some(Evidence::Claimed)).max()
    }
}

fn git_wrote(write: &GitWrite, root: &Path, path: &Path, signs: GitSigns) -> bool {
    let is_named = |named: &Option<String>| {
        named.as_ref().map_or(signs.restored, |it| path.ancestors().any(|part| part.ends_with(it)))
    };
    // A `shepherd lane` command reaches other work trees than the one that it starts in.
    let is_here = write.tree == root || write.reaches(Reach::AllBranches) && !write.nested;
    (is_here || write.nested && path.starts_with(&write.tree))
        // A submodule's own path stands for its commit.
        && (path == write.tree
            || write.paths.iter().any(is_named)
            || write.reaches(Reach::AllFiles)
            || write.reaches(Reach::CommittedFiles) && signs.committed
            || write.reaches(Reach::RestoredFiles) && signs.restored)
}

/// The absolute path that an entry says was written, by an editing tool or by a confined command.
pub(crate) fn written_path(entry: &Decision) -> Option<PathBuf> {
    let writes = [
        (Action::Edit, Outcome::Allowed),
        (Action::Edit, Outcome::Asked),
        (Action::Change, Outcome::Landed),
    ];
    writes.contains(&(entry.action, entry.outcome)).then(|| entry.tree.join(&entry.subject))
}

/// The commands and tool calls in `log` that went ahead, and are not known to have been confined.
/// That includes a command that was handed to a back end, if no back end says that it ran it.
pub(crate) fn unconfined(log: &[Decision]) -> Vec<&Decision> {
    let mut found: Vec<&Decision> = Vec::new();
    for entry in log.iter().filter(|entry| matches!(entry.action, Action::Shell | Action::Tool)) {
        if entry.guarantee.is_some()
            && let Some(at) = found.iter().rposition(|it| {
                it.outcome == Outcome::Routed
                    && it.actor == entry.actor
                    && it.subject == entry.subject
            })
        {
            found.remove(at);
        }
        let is_harmless = matches!(entry.outcome, Outcome::ReadOnly | Outcome::Refused);
        if !is_harmless && entry.guarantee != Some(Guarantee::Prevented) {
            found.push(entry);
        }
    }
    found
}
