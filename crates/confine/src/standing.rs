//! Works out how each change stands: in the scope, in a cache, ignored or refused.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Refusal, RepoPath};
use shepherd_stage::{Change, Kind, Stage};

use crate::caches::Caches;
use crate::ignored::untracked_and_ignored;
use crate::judge::Standing;
use crate::terms::{Bounds, Candidate, Veto};

/// The changes in a stage, with each new cache as a single one.
pub(crate) fn read_changes(stage: &Stage, bounds: &Bounds, caches: &Caches) -> Result<Vec<Change>> {
    let root = bounds.root();
    let changes =
        stage.changes(root, &mut |path, staged| caches.looks_like_one(path, Some(staged)))?;
    let doubtful: Vec<_> = changes
        .iter()
        .filter(|change| change.whole && !ignores_itself(change))
        .map(|change| (change.path.as_path(), true))
        .collect();
    let ignored = untracked_and_ignored(root, &doubtful)?;
    if ignored.len() == doubtful.len() {
        return Ok(changes);
    }
    let confirmed = changes.iter().filter(|change| {
        change.whole && (ignored.contains(&change.path) || ignores_itself(change))
    });
    let confirmed: HashSet<&Path> = confirmed.map(|change| change.path.as_path()).collect();
    Ok(stage.changes(root, &mut |path, _| confirmed.contains(path))?)
}

/// Many tools put a `.gitignore` of `*` in a cache that they make. Git cannot see a staged one.
fn ignores_itself(change: &Change) -> bool {
    let rules = change.after.as_ref().filter(|_| change.before.is_none() && change.is_folder());
    let rules = rules.and_then(|entry| fs::read_to_string(entry.source.join(".gitignore")).ok());
    rules.is_some_and(|rules| rules.lines().any(|line| line.trim() == "*"))
}

/// The standing of each change, and the caches that were written.
pub(crate) fn standings(
    changes: &[Change],
    bounds: &Bounds,
    caches: &Caches,
) -> Result<(Vec<Standing>, BTreeSet<PathBuf>)> {
    let by_path: HashMap<&Path, &Change> =
        changes.iter().map(|change| (change.path.as_path(), change)).collect();
    let mut known = HashMap::new();
    let mut is_cache = |folder: &'_ Path| {
        *known.entry(folder.to_path_buf()).or_insert_with(|| {
            let staged = by_path.get(folder).and_then(|change| change.after.as_ref());
            caches.looks_like_one(folder, staged.map(|entry| entry.source.as_path()))
        })
    };
    // The outermost folder round each change that looks like a cache.
    let mut homes = Vec::with_capacity(changes.len());
    for change in changes {
        let folders: Vec<_> =
            change.path.ancestors().skip(usize::from(!is_about_folder(change))).collect();
        homes.push(folders.into_iter().rev().skip(1).find(|folder| is_cache(folder)));
    }
    let verdicts: Vec<_> = changes.iter().map(|change| bounds.check(&change.path)).collect();
    // Git is not started for the usual command, which changes only its own files.
    let matters = |at: &usize| {
        !changes[*at].whole
            && (homes[*at].is_some() || changes[*at].raced || verdicts[*at].is_err())
    };
    let queries: Vec<_> = (0..changes.len())
        .filter(matters)
        .map(|at| (changes[at].path.as_path(), is_about_folder(&changes[at])))
        .collect();
    let ignored = untracked_and_ignored(bounds.root(), &queries)?;

    let mut written: BTreeSet<&Path> = homes.iter().flatten().copied().collect();
    let self_ignoring: HashSet<&Path> = written
        .iter()
        .copied()
        .filter(|home| by_path.get(home).is_some_and(|change| ignores_itself(change)))
        .collect();
    written.clear();
    let mut standings = Vec::with_capacity(changes.len());
    for ((change, home), verdict) in changes.iter().zip(homes).zip(verdicts) {
        let ignored = change.whole || ignored.contains(&change.path);
        let cache = home.filter(|home| ignored || self_ignoring.contains(home));
        written.extend(cache);
        standings.push(match verdict {
            _ if cache.is_some() => Standing::Cache,
            Ok(()) if !(ignored && change.raced) => Standing::InScope,
            Err(refusal) if !ignored || bounds.is_protected(&change.path) => {
                Standing::Refused(refusal)
            }
            _ => Standing::Ignored,
        });
    }
    Ok((standings, written.into_iter().map(PathBuf::from).collect()))
}

fn is_about_folder(change: &Change) -> bool {
    let kinds = [change.before, change.after.as_ref().map(|entry| entry.stamp)];
    kinds.iter().flatten().all(|stamp| stamp.kind == Kind::Folder)
}

/// Lets `veto` refuse files that are in the scope.
pub(crate) fn apply_veto(
    changes: &[Change],
    standings: &mut [Standing],
    bounds: &Bounds,
    veto: Veto,
) {
    let mut places = HashMap::new();
    let mut candidates = Vec::new();
    for (at, change) in changes.iter().enumerate() {
        let is_file = change
            .after
            .as_ref()
            .map(|entry| entry.stamp)
            .or(change.before)
            .is_some_and(|stamp| stamp.kind == Kind::File);
        if let (Standing::InScope, true, Ok(path)) =
            (&standings[at], is_file && !change.touched, RepoPath::new(&change.path))
        {
            places.insert(path.clone(), at);
            candidates.push(Candidate {
                path,
                content: change.after.as_ref().map(|entry| entry.source.clone()),
            });
        }
    }
    if candidates.is_empty() {
        return;
    }
    for (path, refusal) in veto(bounds.project, &bounds.terms.actor, &candidates) {
        if let Some(&at) = places.get(&path) {
            standings[at] = Standing::Refused(refusal);
        }
    }
}

/// Refuses all that is in the scope, because any of it may be half-written.
pub(crate) fn distrust(changes: &[Change], standings: &mut [Standing], cause: &str) {
    for (change, standing) in changes.iter().zip(standings) {
        if matches!(standing, Standing::InScope) {
            let reason = format!("{cause}, so it may be half-written");
            *standing = Standing::Refused(Refusal::new(
                "cut-short",
                change.path.display(),
                reason,
                "Run the command again.",
            ));
        }
    }
}
