//! Sorts each change into a class: in the scope, in a cache, ignored or refused.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::RepoPath;
use shepherd_project::{Place, Seal};
use shepherd_sandbox::{Change, Kind, Stage};

use crate::confine::caches::Caches;
use crate::confine::fate::{Fate, PathClass, cannot_land, held_together};
use crate::confine::ignored::{Ask, ignores_itself, is_never_excused, untracked_and_ignored};
use crate::confine::terms::Bounds;

/// The changes in a stage, with each new cache or ignored repository as a single one.
pub(crate) fn read_changes(stage: &Stage, bounds: &Bounds, caches: &Caches) -> Result<Vec<Change>> {
    let (root, boundary) = (bounds.root(), &bounds.boundary);
    let changes = stage.changes(root, &mut |path, staged| {
        let is_repository = || staged.join(".git").is_dir() && !bounds.is_protected(path);
        (caches.looks_like_one(path, Some(staged)) || is_repository())
            && !boundary.protects_part_of(path)
            && !boundary.seals_part_of(&root.join(path))
    })?;
    let ask = |change| if hides_itself(change) { Ask::Untracked } else { Ask::Whole };
    let wholes = changes.iter().filter(|change| change.whole && change.unread.is_none());
    let doubtful: Vec<_> = wholes.map(|change| (change.path.as_path(), ask(change))).collect();
    let confirmed = untracked_and_ignored(root, &doubtful)?;
    if confirmed.len() == doubtful.len() {
        return Ok(changes);
    }
    Ok(stage.changes(root, &mut |path, _| confirmed.contains(path))?)
}

/// Whether it is a new folder that ignores itself. Git cannot see a staged `.gitignore`.
fn hides_itself(change: &Change) -> bool {
    is_new_folder(change) && change.after.as_ref().is_some_and(|new| ignores_itself(&new.source))
}

fn is_new_folder(change: &Change) -> bool {
    change.before.is_none() && change.is_folder()
}

/// The class of each change, and the caches that were written.
pub(crate) fn classify(
    changes: &[Change],
    bounds: &Bounds,
    caches: &Caches,
) -> Result<(Vec<PathClass>, BTreeSet<PathBuf>)> {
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
            change.path.ancestors().skip(usize::from(!change.is_only_a_folder())).collect();
        homes.push(folders.into_iter().rev().skip(1).find(|folder| is_cache(folder)));
    }
    let verdicts: Vec<_> = changes.iter().map(|change| bounds.check(&change.path)).collect();
    // Only for these does it matter whether git ignores them.
    let matters = |at: &usize| {
        let only_a_time = changes[*at].touched && changes[*at].is_folder();
        !(changes[*at].whole || only_a_time)
            && (homes[*at].is_some() || changes[*at].raced || verdicts[*at].is_err())
    };
    let hiding = changes.iter().filter(|change| hides_itself(change));
    let hiding: HashSet<&Path> = hiding.map(|change| change.path.as_path()).collect();
    // A file in a nested repository's `.git` is ignored if that repository's folder is.
    let repositories: Vec<_> =
        changes.iter().map(|change| nested_repository(bounds, &change.path)).collect();
    let subject = |at: usize| repositories[at].unwrap_or(&changes[at].path);
    let query = |at: usize| match subject(at) {
        path if path.ancestors().any(|folder| hiding.contains(folder)) => (path, Ask::Untracked),
        path if repositories[at].is_some() || changes[at].is_only_a_folder() => (path, Ask::Folder),
        path => (path, Ask::File),
    };
    let mut queries: Vec<_> = (0..changes.len()).filter(matters).map(query).collect();
    queries.dedup();
    let ignored = untracked_and_ignored(bounds.root(), &queries)?;

    let new_files =
        changes.iter().zip(&homes).filter(|(it, _)| it.after.is_some() && !it.is_folder());
    let built: HashSet<_> = new_files.map(|(_, home)| *home).collect();
    let mut written = BTreeSet::new();
    let mut classes = Vec::with_capacity(changes.len());
    for (at, (change, verdict)) in changes.iter().zip(verdicts).enumerate() {
        if let Some(cause) = &change.unread {
            let reason = format!("what is in this folder cannot be read: {cause}");
            classes.push(PathClass::Refused(cannot_land(change, &reason)));
            continue;
        }
        let may_be_excused = homes[at].is_some() || !is_never_excused(&change.path);
        let ignored = change.whole || (may_be_excused && ignored.contains(subject(at)));
        let cache = homes[at].filter(|_| ignored);
        written.extend(cache);
        let guard = || match cache {
            _ if repositories[at].is_some() => Guard::None,
            Some(cache) if caches.is_open(cache) => Guard::None,
            Some(cache) => guard_in_cache(bounds, change, cache, &by_path),
            None if bounds.is_protected(&change.path) => Guard::Hold,
            None => Guard::None,
        };
        // Scopes name files, so the folder for one may be made ahead of it.
        let is_awaited = || {
            is_new_folder(change)
                && !changes.get(at + 1).is_some_and(|next| next.path.starts_with(&change.path))
                && bounds.boundary.leads_into_scope(&bounds.root().join(&change.path))
        };
        classes.push(match verdict {
            _ if change.before.is_none()
                && cache.is_none()
                && let Some(refusal) = caches.declaring(&change.path) =>
            {
                PathClass::Refused(refusal)
            }
            Err(_) if !ignored && is_awaited() => PathClass::InScope,
            Err(refusal) if !ignored => PathClass::Refused(refusal),
            Err(refusal) => match guard() {
                Guard::Hold => PathClass::Refused(refusal),
                // A read-only role may delete in a cache only if the same command also wrote there,
                // as a build does.
                Guard::None if cache.is_some() && caches.is_for_reader && change.deletes() => {
                    if built.contains(&cache) {
                        PathClass::Ignored
                    } else {
                        PathClass::Refused(refusal)
                    }
                }
                Guard::None if cache.is_some() => PathClass::Cache,
                Guard::None | Guard::KeepCopy => PathClass::Ignored,
            },
            Ok(()) if cache.is_some() => PathClass::Cache,
            Ok(()) if ignored && change.raced => PathClass::Ignored,
            Ok(()) => PathClass::InScope,
        });
    }
    Ok((classes, written.into_iter().map(PathBuf::from).collect()))
}

/// Has a copy kept of each ignored file that a change in the scope replaces or deletes, since git
/// has none.
pub(crate) fn keep_ignored(root: &Path, changes: &[Change], fates: &mut [Fate]) -> Result<()> {
    let mut steps: Vec<_> = changes.iter().zip(fates).collect();
    steps.retain(|(change, fate)| {
        let loses = change.before.is_some() && !change.touched && change.appends.is_none();
        **fate == Fate::Land && loses && !change.was_folder()
    });
    let queries: Vec<_> = steps.iter().map(|(change, _)| (&*change.path, Ask::File)).collect();
    let ignored = untracked_and_ignored(root, &queries)?;
    for (_, fate) in steps.into_iter().filter(|(change, _)| ignored.contains(&change.path)) {
        *fate = Fate::LandAndKeep;
    }
    Ok(())
}

/// What protection does to a change that the ignore rules would excuse.
enum Guard {
    None,
    KeepCopy,
    Hold,
}

/// Packages bring files such as `.env.example`, which have to come and go with them.
fn guard_in_cache(
    bounds: &Bounds,
    change: &Change,
    cache: &Path,
    by_path: &HashMap<&Path, &Change>,
) -> Guard {
    let goes_with_its_folder = || {
        let folder = change.path.parent().filter(|folder| *folder != cache);
        folder.and_then(|folder| by_path.get(folder)).is_some_and(|folder| folder.deletes())
    };
    match bounds.boundary.place(&bounds.root().join(&change.path)) {
        Place::Sealed(Seal::Git) => Guard::None,
        Place::Sealed(_) => Guard::Hold,
        // A Python environment is protected only by its name.
        Place::Protected if bounds.is_protected(cache) => Guard::None,
        Place::Protected if bounds.boundary.protects_part_of(cache) => Guard::Hold,
        Place::Protected if change.before.is_none() => Guard::None,
        Place::Protected if goes_with_its_folder() => Guard::KeepCopy,
        Place::Protected => Guard::Hold,
        _ => Guard::None,
    }
}

/// The folder of another repository inside the tree, if `path` is in its `.git`.
fn nested_repository<'a>(bounds: &Bounds, path: &'a Path) -> Option<&'a Path> {
    let folder = path.ancestors().filter(|part| part.ends_with(".git")).last()?.parent()?;
    (!folder.as_os_str().is_empty() && !bounds.is_protected(folder)).then_some(folder)
}

/// Holds the files that add a duplicate symbol, and with them the command's other edits, any of
/// which may be the other half of a move or a rename.
pub(crate) fn hold_duplicates(changes: &[Change], classes: &mut [PathClass], bounds: &Bounds) {
    let is_file = |change: &Change| {
        let stamp = change.after.as_ref().map(|entry| entry.stamp).or(change.before);
        !change.touched && stamp.is_some_and(|stamp| stamp.kind == Kind::File)
    };
    let files: Vec<_> = (0..changes.len())
        .filter(|&at| matches!(classes[at], PathClass::InScope) && is_file(&changes[at]))
        .filter_map(|at| Some((at, RepoPath::new(&changes[at].path).ok()?)))
        .collect();
    if files.is_empty() {
        return;
    }
    let content = |at: usize| {
        let Change { path, after, .. } = &changes[at];
        [Some(bounds.root().join(path)), after.as_ref().map(|entry| entry.source.clone())]
    };
    let duplicates = bounds.duplicates(files.iter().map(|(at, path)| (path, content(*at))));
    let Some((first, _)) = duplicates.first() else { return };
    let reason = format!("it may be half of a move or a rename, and {first} was held");
    for (at, path) in files {
        match duplicates.iter().find(|(duplicate, _)| *duplicate == path) {
            Some((_, refusal)) => classes[at] = PathClass::Refused(refusal.clone()),
            // A new file can land: it cannot be the half of a move that removes the symbol.
            None if changes[at].before.is_none() => {}
            None => classes[at] = PathClass::Refused(held_together(&changes[at], &reason)),
        }
    }
}
