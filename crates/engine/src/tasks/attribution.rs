//! Whose each change outside a task's `Touch` is.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_policy::RepoPath;
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, Decision, Outcome, Part, Timestamp};

use crate::jobs::plans;
use crate::record::{Author, Evidence, GitSigns, Record, Side, unconfined, written_path};
use crate::tasks::baseline::Baseline;
use crate::tasks::tree::{Digests, digest};

/// The changes outside `Touch` since a task started, less those that are known to be others'.
#[derive(Debug, Default)]
pub(crate) struct Strays {
    /// The ledger ties these to the task.
    pub(crate) own: Vec<RepoPath>,
    /// The task could have changed these, nobody else is known to have, and the user has not
    /// accepted them.
    pub(crate) unattributed: Vec<RepoPath>,
    /// Nobody accounts for these either, but every write of the task's is on record.
    pub(crate) foreign: Vec<RepoPath>,
    /// An audit saw the task change these, and git cannot show whether that was undone.
    pub(crate) unseen: BTreeSet<String>,
}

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

pub(crate) fn baseline(project: &Project, attempt: &Attempt) -> Result<Baseline> {
    let baseline = project.ledger()?.attempt_part(attempt, Part::Baseline)?;
    baseline.with_context(|| {
        format!("the ledger has lost the baseline of {}; abandon it and start again", attempt.task)
    })
}

pub(crate) fn strays(project: &Project, attempt: &Attempt) -> Result<Strays> {
    let (ledger, baseline) = (project.ledger()?, baseline(project, attempt)?);
    let changes = baseline.changes(project)?;
    let pulled = baseline.pulled(project, &changes)?;
    let location = plans::worked_on(project, &attempt.task.change)?;
    let changes = changes.into_iter().filter(|path| !location.holds(path));
    let scope = project.folded(&attempt.scope);
    let is_shared = |path: &RepoPath| project.shares_with(&scope, path);
    let changes = changes.filter(|path| scope.contains(path) || !is_shared(path));
    let (inside, outside): (BTreeSet<_>, BTreeSet<_>) =
        changes.partition(|path| scope.contains(path));
    let log =
        ledger.last_decisions(attempt.started, usize::MAX, |entry| entry.tree == attempt.tree)?;
    let mine = |entry: &Decision| entry.actor.task.as_ref() == Some(&attempt.task);
    let found = |entry: &Decision| entry.outcome == Outcome::Found;
    let mut record = record(attempt, &log);
    // If a change inside `Touch` is missing from the log, the task has some unlogged way to write,
    // and may have used it outside too.
    let is_logged = |path: &RepoPath| {
        matches!(record.author_of(path, GitSigns::default()),
            Author::Own(how) | Author::Other(how) | Author::Either(how) if how == Evidence::Logged)
    };
    let is_watched =
        !inside.is_empty() || log.iter().any(|entry| mine(entry) && entry.actor.session.is_some());
    if !is_watched || !inside.iter().all(|path| is_logged(path) || pulled.contains(path)) {
        record.add_call(Side::Own, &attempt.tree, None);
    }
    // Paths that another task claimed are that task's, even if the log puts the write under this
    // one. An agent that several tasks bind is logged under only one of them.
    for other in ledger.attempts_since(attempt.started)? {
        if other.tree == attempt.tree && other.task != attempt.task {
            let theirs = plans::worked_on(project, &other.task.change)?;
            record.add_path(Side::Other, theirs.records(), Evidence::Claimed);
            record.add_claim(project.folded(&other.scope).into_owned());
        }
    }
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
        let is_accepted = || accepted.files.get(&path) == Some(&digest(project, &path));
        match record.author_of(&path, GitSigns::default()) {
            Author::Other(_) => {}
            Author::Own(how) | Author::Either(how) if how >= Evidence::Logged => {
                strays.own.push(path)
            }
            _ if is_accepted() => {}
            Author::Own(_) | Author::Either(_) => strays.unattributed.push(path),
            Author::Nobody => strays.foreign.push(path),
        }
    }
    Ok(strays)
}

/// The evidence in `log` about who changed what. Other agents' unconfined commands are left out:
/// that they could have made a change does not clear this task.
fn record(attempt: &Attempt, log: &[Decision]) -> Record {
    let is_own = |entry: &Decision| entry.actor.task.as_ref() == Some(&attempt.task);
    let mut record = Record::new(&attempt.tree);
    for entry in log {
        let side = if is_own(entry) { Side::Own } else { Side::Other };
        let found = if is_own(entry) { Evidence::Found } else { Evidence::Logged };
        if let Some(path) = written_path(entry) {
            record.add_path(side, path, Evidence::Logged);
        } else if entry.outcome == Outcome::Found {
            record.add_path(side, &entry.subject, found);
        }
    }
    // A person's commands count as the task's own, since they may be doing it by hand.
    for entry in unconfined(log).into_iter().filter(|it| is_own(it) || it.actor.session.is_none()) {
        record.add_call(Side::Own, &entry.tree, entry.effect.clone());
    }
    record
}
