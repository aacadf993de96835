//! A stage with a process left running is settled twice: when the command exits, and when that
//! process ends. This keeps the second settlement to what happened in between.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use shepherd_sandbox::{Change, Stamp};

use crate::confine::journal::Seen;

/// Takes out of `changes` what has been seen, and stops the first landing from counting as a race.
pub(crate) fn since(seen: &[Seen], root: &Path, mut changes: Vec<Change>) -> Vec<Change> {
    let stamp = |change: &Change| change.after.as_ref().map(|entry| entry.stamp);
    let mut earlier: HashMap<&PathBuf, &Seen> =
        seen.iter().map(|seen| (&seen.change.path, seen)).collect();
    // The folders that the second settlement is to remove, and those that it is to leave.
    let (mut removed, mut left) = (HashSet::new(), HashSet::new());
    changes.retain_mut(|change| {
        let is_in =
            |set: &HashSet<PathBuf>| change.path.parent().is_some_and(|it| set.contains(it));
        let is_new = match earlier.remove(&change.path) {
            Some(seen) => {
                if seen.landed {
                    change.raced = change.before != seen.real;
                }
                stamp(change) != stamp(&seen.change) || change.unread.is_some()
            }
            // A file that someone else has since put in a folder that the command removed stays.
            None if change.implied => is_in(&removed) || !(is_in(&left) || change.raced),
            None => true,
        };
        if change.was_folder() && change.deletes() {
            if is_new { &mut removed } else { &mut left }.insert(change.path.clone());
        }
        is_new
    });
    // Look for files that have landed and that the command has since removed. The overlay records
    // no deletion for a file that the command itself made.
    for seen in earlier.into_values().filter(|seen| seen.landed) {
        let path = seen.change.path.clone();
        if let Some(entry) = &seen.change.after
            && matches!(Stamp::at(&entry.source), Ok(None))
            && let Ok(before @ Some(_)) = Stamp::at(&root.join(&path))
        {
            let raced = before != seen.real;
            changes.push(Change { raced, ..Change::new(path, before, None) });
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes
}
