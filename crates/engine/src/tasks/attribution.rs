//! Whose each change outside a task's `Touch` is.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_policy::RepoPath;
use shepherd_project::Project;
use shepherd_project::ledger::tasks::{Attempt, Part};
use shepherd_project::ledger::{Action, Decision, Outcome, Timestamp};

use crate::tasks::baseline::Baseline;
use crate::tasks::change::folder;
use crate::tasks::tree::{Digests, digest};

/// The changes outside `Touch` since a task started, less those that are known to be others'.
#[derive(Debug, Default)]
pub(crate) struct Strays {
    /// The ledger ties these to the task.
    pub(crate) own: Vec<RepoPath>,
    /// Nobody accounts for these, and the user has not accepted them.
    pub(crate) unattributed: Vec<RepoPath>,
    /// An audit saw the task change these, and git cannot show whether that was undone.
    pub(crate) unseen: BTreeSet<String>,
    /// Every write of the task's went through Shepherd, so it cannot have made the unattributed
    /// ones.
    pub(crate) all_staged: bool,
}

/// What the user has accepted.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Accepted {
    /// Files, each as it then was.
    pub(crate) files: Digests,
    /// The findings that git cannot show, up to this moment.
    pub(crate) until: Timestamp,
}

/// Whether an audit's finding is a ref, or a file that `git status` never lists.
fn is_beyond_git(project: &Project, subject: &str) -> bool {
    subject == "HEAD"
        || ["/", "refs/", ".git/"].iter().any(|start| subject.starts_with(start))
        || project.git().ignores(subject).unwrap_or(false)
}

pub(crate) fn in_folder(path: &RepoPath, change: &str) -> bool {
    Path::new(path.as_str()).starts_with(folder(change))
}

pub(crate) fn baseline(project: &Project, attempt: &Attempt) -> Result<Baseline> {
    let baseline = project.ledger()?.attempt_part(attempt, Part::Baseline)?;
    baseline.with_context(|| {
        format!("the ledger has lost the baseline of {}; abandon it and start again", attempt.task)
    })
}

/// The paths that some log entries name. An entry for a folder stands for all beneath it.
struct Named<'a>(HashSet<&'a Path>);

impl<'a> Named<'a> {
    fn by(log: &'a [Decision], wanted: impl Fn(&Decision) -> bool) -> Self {
        Self(
            log.iter()
                .filter(|entry| wanted(entry))
                .map(|entry| Path::new(&entry.subject))
                .collect(),
        )
    }

    fn has(&self, path: &RepoPath) -> bool {
        Path::new(path.as_str()).ancestors().any(|named| self.0.contains(named))
    }
}

fn wrote(entry: &Decision) -> bool {
    matches!(
        (entry.action, entry.outcome),
        (Action::Edit, Outcome::Allowed) | (Action::Change, Outcome::Landed)
    )
}

/// Whether a shell command could have written anywhere. One of Shepherd's own, alone, could not.
fn ran_in_place(entry: &Decision) -> bool {
    let own_command = entry.subject.starts_with("shepherd ")
        && !entry.subject.contains([';', '&', '|', '>', '`', '$', '\n']);
    entry.action == Action::Shell
        && matches!(entry.outcome, Outcome::Allowed | Outcome::Asked | Outcome::Audited)
        && !own_command
}

pub(crate) fn strays(project: &Project, attempt: &Attempt) -> Result<Strays> {
    let (ledger, baseline) = (project.ledger()?, baseline(project, attempt)?);
    let changes = baseline.changes(project)?;
    let pulled = baseline.pulled(project, &changes)?;
    let changes = changes.into_iter().filter(|path| !in_folder(path, &attempt.task.change));
    let (inside, outside): (BTreeSet<_>, BTreeSet<_>) =
        changes.partition(|path| attempt.scope.contains(path));
    let log =
        ledger.last_decisions(attempt.started, usize::MAX, |entry| entry.tree == attempt.tree)?;
    let mine = |entry: &Decision| entry.actor.task.as_ref() == Some(&attempt.task);
    let found = |entry: &Decision| entry.outcome == Outcome::Found;
    let found_mine = Named::by(&log, |entry| mine(entry) && found(entry));
    let written_mine = Named::by(&log, |entry| mine(entry) && wrote(entry));
    let others = Named::by(&log, |entry| !mine(entry) && (wrote(entry) || found(entry)));
    let mut siblings = ledger.all_attempts()?;
    siblings.retain(|other| {
        other.tree == attempt.tree
            && other.task != attempt.task
            && other.ended.is_none_or(|end| end > attempt.started)
    });
    let accepted: Accepted = ledger.attempt_part(attempt, Part::Accepted)?.unwrap_or_default();

    let unseen =
        log.iter().filter(|entry| mine(entry) && found(entry) && entry.at > accepted.until);
    let mut unseen: BTreeSet<_> = unseen.map(|entry| entry.subject.clone()).collect();
    // A finding that git lists is judged below, and one that it no longer lists was undone.
    unseen.retain(|subject| {
        !RepoPath::new(subject).is_ok_and(|path| outside.contains(&path))
            && is_beyond_git(project, subject)
    });
    let mut strays = Strays { unseen, ..Strays::default() };
    for path in outside.into_iter().filter(|path| !pulled.contains(path)) {
        // An agent that several tasks bind is logged under one of them, so a sibling's scope comes
        // first.
        let siblings = siblings
            .iter()
            .any(|other| other.scope.contains(&path) || in_folder(&path, &other.task.change));
        if found_mine.has(&path) || (!siblings && written_mine.has(&path)) {
            strays.own.push(path);
        } else if !siblings
            && !others.has(&path)
            && accepted.files.get(&path) != Some(&digest(project, &path))
        {
            strays.unattributed.push(path);
        }
    }
    let written = Named::by(&log, wrote);
    let observed =
        !inside.is_empty() || log.iter().any(|entry| mine(entry) && entry.actor.session.is_some());
    strays.all_staged = observed
        && inside.iter().all(|path| written.has(path) || pulled.contains(path))
        && !log
            .iter()
            .any(|entry| (mine(entry) || entry.actor.session.is_none()) && ran_in_place(entry));
    Ok(strays)
}
