//! Keeps the record under `[log] keep_mb`.
//!
//! Histories are first woven into checkpoints, which loses nothing. If that is not enough, the oldest
//! go, but never one that a present agent is in. Nor does a present agent's pack.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use shepherd_policy::Actor;
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;

use super::archive::{Archive, BLOCK, CALLS, FILES, LISTINGS, OBJECTS, SESSIONS, TALLY};
use super::calls::Begun;
use super::history::{History, all_names};
use super::listing::Listing;
use super::replay::{Depth, replay_to_now};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// Long enough for a permission prompt that waits overnight.
const LONGEST_CALL: Duration = Duration::from_secs(2 * 24 * 60 * 60);
/// How many histories are woven at once, which bounds the memory that this takes.
const BATCH: usize = 100;

/// The room that the record takes on disk.
pub(crate) fn stored_bytes(project: &Project) -> u64 {
    size(&Archive::read(project).path(""))
}

fn size(path: &Path) -> u64 {
    let Ok(found) = path.symlink_metadata() else { return 0 };
    let inner =
        found.is_dir().then(|| fs::read_dir(path)).into_iter().flatten().flatten().flatten();
    found.size().next_multiple_of(BLOCK) + inner.map(|entry| size(&entry.path())).sum::<u64>()
}

fn cap(project: &Project) -> Result<u64> {
    Ok(u64::from(project.config()?.log.keep_mb) << 20)
}

/// Trims once a quarter of the cap has been written, which is the room that trimming leaves.
pub(super) fn trim_if_due(archive: &mut Archive, project: &Project) -> Result<()> {
    let written = archive.path(TALLY).metadata().map_or(0, |found| found.len() * BLOCK);
    if written > cap(project)? / 4 { trim_with(archive, project) } else { Ok(()) }
}

/// Forgets what has been committed, what is older than `[log] keep_days`, and what is over the cap.
pub(crate) fn trim(project: &Project) -> Result<()> {
    let exists = Archive::read(project).path("").exists();
    if exists { trim_with(&mut Archive::write(project)?, project) } else { Ok(()) }
}

fn trim_with(archive: &mut Archive, project: &Project) -> Result<()> {
    fs::remove_file(archive.path(TALLY)).ok();
    // On a full disk no checkpoint can be written, and making room matters all the more.
    checkpoint_all(archive, project).ok();
    archive.remove_spent_packs()?;
    let (cap, held) = (cap(project)?, size(&project.state_dir().join("held")));
    let room = (cap - held.min(cap / 2)).saturating_sub(cap / 4);
    let mut users: HashMap<String, usize> = HashMap::new();
    let mut count = |object: &str| *users.entry(object.to_owned()).or_default() += 1;
    for file in archive.names(CALLS).iter().map(|name| archive.path(CALLS).join(name)) {
        let age = file.metadata().and_then(|found| found.modified()).map(|at| at.elapsed());
        match Begun::read(&file).filter(|_| !matches!(age, Ok(Ok(age)) if age > LONGEST_CALL)) {
            Some(call) => call.objects().for_each(&mut count),
            None => drop(fs::remove_file(file)),
        }
    }
    // What may go, oldest first: its time, its file, and the objects that it needs.
    let mut spare: Vec<(Timestamp, PathBuf, Vec<String>)> = Vec::new();
    for file in archive.names(LISTINGS).iter().map(|name| archive.path(LISTINGS).join(name)) {
        let objects = Listing::read(&file).map(|it| it.objects().map(str::to_owned).collect());
        spare.extend(objects.map(|objects| (Timestamp::default(), file, objects)));
    }
    let ledger = project.ledger()?;
    let mut present = ledger.open_sessions()?;
    present.retain(|record| ledger.is_running(record));
    let is_present = |author: &Actor| {
        present.iter().any(|record| author.session.as_ref() == Some(&record.session))
    };
    // A pack is still there if its work tree is gone, or if the checkpoints could not all be made.
    for pack in archive.packs()? {
        if !pack.author()?.as_ref().is_some_and(is_present) {
            spare.push((pack.at, pack.path().to_owned(), Vec::new()));
        }
    }
    for name in archive.names(FILES) {
        let (file, history) = (archive.path(FILES).join(&name), History::named(archive, name)?);
        let entries: Vec<_> = history.entries().collect();
        let objects = entries.iter().flat_map(|entry| entry.step.objects());
        if entries.iter().any(|entry| is_present(&entry.author)) {
            objects.for_each(&mut count);
        } else {
            let last = entries.iter().map(|entry| entry.at).max().unwrap_or_default();
            spare.push((last, file, objects.map(str::to_owned).collect()));
        }
    }
    spare.iter().flat_map(|(_, _, objects)| objects).for_each(|object| count(object));
    for unused in archive.names(OBJECTS).iter().filter(|object| !users.contains_key(*object)) {
        fs::remove_file(archive.path(OBJECTS).join(unused))?;
    }
    spare.sort();
    let (mut total, cutoff) =
        (stored_bytes(project), Timestamp::ago(DAY * project.config()?.log.keep_days));
    for (last, file, objects) in spare {
        if total <= room && last >= cutoff {
            break;
        }
        let is_last_user = |object: &&String| {
            users.get_mut(*object).is_some_and(|count| {
                *count -= 1;
                *count == 0
            })
        };
        let freed = objects.iter().filter(is_last_user).map(|it| archive.path(OBJECTS).join(it));
        for file in std::iter::once(file).chain(freed) {
            total = total.saturating_sub(size(&file));
            fs::remove_file(file).ok();
        }
    }
    remove_stale_markers(archive);
    fs::remove_file(archive.path(TALLY)).ok();
    Ok(())
}

fn checkpoint_all(archive: &Archive, project: &Project) -> Result<()> {
    let mut trees: BTreeMap<PathBuf, Vec<String>> = BTreeMap::new();
    for name in all_names(archive)? {
        let history = History::named(archive, name)?;
        let first = history.entries().next();
        first
            .into_iter()
            .for_each(|it| trees.entry(it.tree).or_default().push(history.name.clone()));
    }
    for (id, names) in trees {
        let Ok(tree) = project.work_tree(&project.locate_tree(&id)) else { continue };
        for batch in names.chunks(BATCH) {
            let histories = batch.iter().map(|name| History::named(archive, name.clone()));
            for file in
                replay_to_now(archive, &tree, histories.collect::<Result<_, _>>()?, Depth::Marks)?
            {
                file.checkpoint(archive, &tree)?;
            }
        }
    }
    Ok(())
}

fn remove_stale_markers(archive: &Archive) {
    for folder in archive.names(SESSIONS).iter().map(|name| archive.path(SESSIONS).join(name)) {
        let stale =
            archive.names(&folder).into_iter().filter(|it| !archive.path(FILES).join(it).exists());
        stale.for_each(|name| drop(fs::remove_file(folder.join(name))));
        fs::remove_dir(folder).ok();
    }
}
