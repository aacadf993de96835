//! A work tree as it was when a task started, and what has become of it since.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shepherd_policy::RepoPath;
use shepherd_project::Project;

use crate::tasks::tree::{Digests, changed_since, digest, digests, head, paths};

/// A work tree at the start of a task.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Baseline {
    pub(crate) commit: String,
    last_move: Option<String>,
    pub(crate) dirty: Digests,
}

impl Baseline {
    pub(crate) fn take(project: &Project) -> Result<Self> {
        let commit = head(project)?;
        let dirty = digests(project, changed_since(project, &commit)?);
        Ok(Self { commit, last_move: moves(project, "1").pop(), dirty })
    }

    /// The paths whose content is not what it was.
    pub(crate) fn changes(&self, project: &Project) -> Result<BTreeSet<RepoPath>> {
        let mut changed = changed_since(project, &self.commit)?;
        changed.extend(self.dirty.keys().cloned());
        // A submodule that is recorded as one path has no file's earlier content.
        let whole =
            self.dirty.keys().filter(|path| project.root().join(path).join(".git").exists());
        let whole: BTreeSet<_> = whole.cloned().collect();
        changed.retain(|path| {
            !is_within(&whole, path)
                && self.dirty.get(path).is_none_or(|before| *before != digest(project, path))
        });
        Ok(changed)
    }

    /// The `changes` that came only because `HEAD` moved to commits which were not made here.
    pub(crate) fn pulled(
        &self,
        project: &Project,
        changes: &BTreeSet<RepoPath>,
    ) -> Result<BTreeSet<RepoPath>> {
        let now = head(project)?;
        if now == self.commit {
            return Ok(BTreeSet::new());
        }
        let is_new = |entry: &String| Some(entry) != self.last_move.as_ref();
        let recent = moves(project, "1000").into_iter().take_while(is_new).collect_vec();
        // With no reflog, a pull cannot be told from a commit.
        if recent.is_empty() {
            return Ok(BTreeSet::new());
        }
        let made_here = recent.iter().filter_map(|entry| {
            let (commit, _, cause) = entry.splitn(3, ' ').collect_tuple()?;
            let brought = ["pull", "merge", "rebase", "checkout", "reset"];
            // A rebase that has stopped goes on with whatever was edited meanwhile.
            let resumed = cause.split(": ").next().is_some_and(|verb| verb.ends_with("(continue)"));
            (resumed || !brought.iter().any(|verb| cause.starts_with(verb))).then_some(commit)
        });
        let edited = paths(edited_in(project, &made_here.collect::<Vec<_>>())?)?;
        let moved = paths(project.git().changed_between(&self.commit, &now)?)?;
        let mut pulled = changes - &changed_since(project, &now)?;
        pulled.retain(|path| is_within(&moved, path) && !is_within(&edited, path));
        Ok(pulled)
    }
}

/// Whether `listed` has `path`, or the submodule that holds it.
fn is_within(listed: &BTreeSet<RepoPath>, path: &RepoPath) -> bool {
    path.as_ref().ancestors().flat_map(RepoPath::new).any(|above| listed.contains(&above))
}

/// The files that the authors of `commits` edited. In a merge, those are the ones that differ from
/// what git makes of it alone.
fn edited_in(project: &Project, commits: &[&str]) -> Result<Vec<String>> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    let names = |options: &[&str]| {
        let log = ["log", "--no-walk", "--no-show-signature", "--format=", "--name-only", "-z"];
        project.git().items([&log, options, &["--no-renames"], commits, &["--"]].concat())
    };
    // Merging again takes two parents, git 2.36 and a writable `.git`. Failing that, every file
    // counts that is as no parent has it.
    match names(&["--remerge-diff", "--max-parents=2"]) {
        Ok(edited) => Ok([edited, names(&["-c", "--min-parents=3"])?].concat()),
        Err(_) => names(&["-c"]),
    }
}

/// The latest moves of `HEAD`, newest first, as commit, time and cause.
fn moves(project: &Project, count: &str) -> Vec<String> {
    let log = ["log", "--walk-reflogs", "--no-show-signature", "-z", "-n", count];
    let format = ["--date=unix", "--format=%H %gd %gs"];
    project.git().items(log.iter().chain(&format)).unwrap_or_default()
}
