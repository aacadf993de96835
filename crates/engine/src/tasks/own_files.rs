//! The files that one agent has changed, which its own checks are evidence for.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;

use anyhow::Result;
use shepherd_policy::{Actor, RepoPath};
use shepherd_project::Project;
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::{Decision, Timestamp};

use crate::record::{
    Author, Evidence, GitSigns, Record, Side, last_change_by_others, unconfined, written_path,
};
use crate::tasks::tree::{self, Digests};

/// A file's time comes from a coarser clock than the ledger's, and may lag it by this many microseconds.
const CLOCK_LAG: i64 = 20_000;

/// The digest of each file that `actor` or one of its descendants has changed after `since`, and that
/// git does not ignore.
pub(super) fn changed_by(project: &Project, actor: &Actor, since: Timestamp) -> Result<Digests> {
    if actor.session.is_none() {
        return Ok(Digests::new());
    }
    let ledger = project.ledger()?;
    let (mut family, mut since) = (BTreeSet::from_iter(actor.dispatch), since);
    // A child is always numbered after its parent.
    for dispatch in ledger.all_dispatches()?.iter().filter(|_| actor.dispatch.is_some()) {
        if Some(dispatch.id) == actor.dispatch {
            since = since.max(dispatch.created);
        } else if dispatch.parent.is_some_and(|parent| family.contains(&parent)) {
            family.insert(dispatch.id);
        }
    }
    let is_family = |author: &Actor| match actor.dispatch {
        Some(_) => author.dispatch.is_some_and(|id| family.contains(&id)),
        None => author.session == actor.session,
    };
    let is_own = |entry: &Decision| is_family(&entry.actor);
    let log = ledger.last_decisions(since, usize::MAX, |entry| entry.tree == project.root())?;
    let (mut record, mut first) = (Record::new(project.root()), None);
    for entry in &log {
        let Some(path) = written_path(entry) else { continue };
        record.add_path(
            if is_own(entry) { Side::Own } else { Side::Other },
            path,
            Evidence::Logged,
        );
        first = first.or(is_own(entry).then_some(entry.at));
    }
    let may_write = |entry: &Decision| entry.effect.as_ref().is_none_or(|it| !it.is_empty());
    for entry in unconfined(&log).into_iter().filter(|entry| is_own(entry) && may_write(entry)) {
        record.add_call(Side::Own, &entry.tree, entry.effect.clone());
        first = Some(first.map_or(entry.at, |first| first.min(entry.at)));
    }
    let Some(first) = first else { return Ok(Digests::new()) };
    // An unconfined command may have written any newer file, unless another was seen to write it.
    let may_have_written = |path: &RepoPath| {
        let by_others =
            || last_change_by_others(project, path.as_ref(), first, |it| !is_family(it));
        changed_at(project, path).is_none_or(|at| {
            at + CLOCK_LAG >= first.0 && by_others().is_none_or(|seen| at > seen.0)
        })
    };
    let changed = differing(project, first)?.into_iter().filter(|path| {
        match record.author_of(path, GitSigns::default()) {
            Author::Own(how) | Author::Either(how) => {
                how >= Evidence::Logged || may_have_written(path)
            }
            Author::Other(_) | Author::Nobody => false,
        }
    });
    Ok(tree::digests(project, changed))
}

/// The paths that are uncommitted, or were committed after `moment`. A report is no work to check.
fn differing(project: &Project, moment: Timestamp) -> Result<BTreeSet<RepoPath>> {
    let mut paths = tree::changed_since(project, &tree::head(project)?)?;
    let since = format!("--since=@{}", moment.0 / 1_000_000);
    let committed =
        project.git().items(["log", &since, "--format=", "--name-only", "--no-renames", "-z"]);
    // Before the first commit there is no log.
    paths.extend(tree::paths(committed.unwrap_or_default())?);
    paths.retain(|path| !path.as_ref().starts_with(REPORTS));
    Ok(paths)
}

/// When `path` last changed, in microseconds. A deletion shows in the time of the folder above it.
fn changed_at(project: &Project, path: &RepoPath) -> Option<i64> {
    let nearest =
        project.root().join(path).ancestors().find_map(|it| it.symlink_metadata().ok())?;
    Some(nearest.ctime() * 1_000_000 + nearest.ctime_nsec() / 1000)
}
