//! Moves changes into the real tree. Each file appears at once, by a rename, and every step can be
//! repeated, so that replaying a journal finishes a landing that was cut short.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, lchown};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Entry, Kind, Stamp, Time, look};
use crate::files::{
    alike, append, copy_entry, copy_owner, set_mode, set_modified, set_modified_now,
};
use crate::marks::{unmark, unmark_beneath};

/// What becomes of the stored entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Transfer {
    /// They are moved, which takes no time and no space.
    Move,
    /// They stay, because a running process still sees them.
    Copy,
}

/// Where and how changes land.
#[derive(Debug, Clone, Copy)]
pub struct Landing<'a> {
    /// The work tree.
    pub root: &'a Path,
    /// A folder of this landing's own, in which copies are drafted.
    pub drafts: &'a Path,
    /// Whether entries are moved or copied.
    pub transfer: Transfer,
}

impl Landing<'_> {
    /// Lands `changes`, which are sorted by path, and returns the index of each that could not
    /// land, with the cause. Once one has failed nothing more is deleted: it may have been a move.
    pub fn land(&self, changes: &[&Change]) -> Vec<(usize, io::Error)> {
        // What is inside a folder that a file replaces has to be deleted first.
        let replaced = changes.iter().filter(|it| it.was_folder() && it.deletes());
        let replaced: HashSet<_> =
            replaced.filter(|it| it.after.is_some()).map(|it| it.path.as_path()).collect();
        let in_the_way = |it: &Change| it.path.ancestors().skip(1).any(|up| replaced.contains(up));
        let all = || changes.iter().copied().enumerate();
        let mut failures = Vec::new();
        for (index, change) in all().rev().filter(|(_, change)| in_the_way(change)) {
            failures.extend(self.step(change).err().map(|error| (index, error)));
        }
        for (index, change) in all().filter(|(_, change)| change.after.is_some()) {
            failures.extend(self.step(change).err().map(|error| (index, error)));
        }
        let (intact, deletes) = (failures.is_empty(), changes.iter().any(|it| it.deletes()));
        for (index, change) in all().rev().filter(|(_, change)| !in_the_way(change)) {
            let result = match &change.after {
                None if intact => self.step(change),
                None => Err(io::Error::other("another change could not land")),
                // Last, and deepest first, since a mode may forbid writing in the folder.
                Some(entry) if change.is_folder() && !failures.iter().any(|(i, _)| *i == index) => {
                    self.finish_folder(change, entry, deletes)
                }
                Some(_) => Ok(()),
            };
            failures.extend(result.err().map(|error| (index, error)));
        }
        // Landed files get new times. Otherwise a build that ran meanwhile would see a source older
        // than its output, and skip it. Their order in time is kept, so a file edited after a build
        // still looks newer.
        let mut written: Vec<_> = all()
            .filter(|(index, it)| {
                !it.keeps_time
                    && it.appends.is_none()
                    && failures.iter().all(|(failed, _)| failed != index)
            })
            .filter_map(|(_, it)| Some((it.after.as_ref()?.stamp, &it.path)))
            .filter(|(stamp, _)| stamp.kind == Kind::File)
            .collect();
        written.sort_by_key(|(stamp, _)| stamp.modified);
        for (_, path) in written {
            let _ = set_modified_now(&self.root.join(path));
        }
        failures
    }

    /// Only a command that `deletes` something can have moved a real file into a whole folder.
    fn finish_folder(&self, change: &Change, entry: &Entry, deletes: bool) -> io::Result<()> {
        let target = self.root.join(&change.path);
        let Some(now) = look(&target)?.filter(fs::Metadata::is_dir) else { return Ok(()) };
        if change.path.ancestors().skip(1).any(|parent| self.root.join(parent).is_symlink()) {
            return Ok(());
        }
        if change.whole && deletes {
            unmark_beneath(&target);
        }
        // As with `cp -p`, an owner or a time that this user may not set is no failure.
        let attributes = entry.folder.unwrap_or_default();
        if let Some((user, group)) = attributes.owner.filter(|it| *it != (now.uid(), now.gid())) {
            let _ = lchown(&target, Some(user), Some(group));
        }
        if let Some(time) = attributes.modified {
            let _ = set_modified(&target, time);
        }
        if change.touched || Stamp::of(&now).mode == entry.stamp.mode {
            return Ok(());
        }
        set_mode(&target, entry.stamp.mode)
    }

    fn step(&self, change: &Change) -> io::Result<()> {
        if (change.touched && change.is_folder()) || !self.reach(change)? {
            return Ok(());
        }
        let target = self.root.join(&change.path);
        let result = self.apply(change, &target);
        let Some(parent) = target.parent() else { return result };
        // The command may have opened a read-only folder and closed it again.
        if result.as_ref().is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
            && let Some(Stamp { mode, .. }) = Stamp::at(parent)?
            && mode & 0o300 != 0o300
            && set_mode(parent, mode | 0o300).is_ok()
        {
            let result = self.apply(change, &target);
            set_mode(parent, mode)?;
            return result;
        }
        result
    }

    /// Makes sure that every parent is a real folder, so that no symlink can lead a change
    /// elsewhere.
    /// False for a deletion whose path is gone already.
    fn reach(&self, change: &Change) -> io::Result<bool> {
        let mut folder = self.root.to_path_buf();
        for name in change.path.parent().into_iter().flatten() {
            folder.push(name);
            match look(&folder)? {
                Some(found) if found.is_dir() => {}
                _ if change.after.is_none() => return Ok(false),
                None => fs::create_dir(&folder)?,
                Some(_) => {
                    return Err(io::Error::other(format!("{} is not a folder", folder.display())));
                }
            }
        }
        Ok(true)
    }

    fn apply(&self, change: &Change, target: &Path) -> io::Result<()> {
        let now = Stamp::at(target)?;
        let Some(entry) = &change.after else {
            return if now.is_some() { clear(change, target, now) } else { Ok(()) };
        };
        let stored = look(&entry.source)?;
        if change.is_folder() {
            if now.is_some_and(|now| now.kind != Kind::Folder) {
                clear(change, target, now)?;
            }
            return match stored {
                Some(_) if change.whole => self.put_tree(&entry.source, target),
                stored => make_folder(target, stored.as_ref()),
            };
        }
        // A stored entry leaves its place only by landing.
        let Some(stored) = stored else { return Ok(()) };
        if let Some(now) = now {
            if Some(now) != change.before && alike((&entry.source, entry.stamp), (target, now)) {
                return Ok(());
            }
            if let Some(offset) = change.appends.filter(|_| now.kind == Kind::File) {
                return append(&entry.source, offset, target);
            }
            expect(change, Some(now))?;
            if change.touched && stored.nlink() == 1 {
                return set_modified(target, entry.stamp.modified);
            }
            if now.kind == Kind::Folder {
                fs::remove_dir(target)?;
            }
        }
        self.put_file(&entry.source, target)
    }

    /// One rename if that can be done; otherwise entry by entry, over whatever is there.
    fn put_tree(&self, source: &Path, target: &Path) -> io::Result<()> {
        let Some(stored) = look(source)? else { return Ok(()) };
        match Stamp::of(&stored).kind {
            Kind::Folder => {}
            Kind::Special => return Ok(()),
            Kind::File | Kind::Symlink => return self.put_file(source, target),
        }
        let mode = Stamp::of(&stored).mode;
        if self.transfer == Transfer::Move {
            // Neither a read-only folder nor what is in it can be moved.
            let shut = mode & 0o700 != 0o700;
            if shut {
                set_mode(source, mode | 0o700)?;
            }
            if fs::rename(source, target).is_ok() {
                unmark(target);
                return if shut { set_mode(target, mode) } else { Ok(()) };
            }
        }
        let is_new = look(target)?.is_none();
        make_folder(target, Some(&stored))?;
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            self.put_tree(&entry.path(), &target.join(entry.file_name()))?;
        }
        if is_new {
            set_modified(target, Time::modified(&stored))?;
            set_mode(target, mode)?;
        }
        Ok(())
    }

    fn put_file(&self, source: &Path, target: &Path) -> io::Result<()> {
        let result = match self.transfer {
            Transfer::Move => fs::rename(source, target).inspect(|()| unmark(target)),
            Transfer::Copy => copy_through(source, &self.drafts.join("draft"), target),
        };
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::CrossesDevices) {
            return result;
        }
        // The name is the same on a replay, which therefore clears up after a crash.
        let owner = self.drafts.file_name().unwrap_or_default().to_string_lossy();
        copy_through(source, &target.with_file_name(format!(".shepherd-draft-{owner}")), target)
    }
}

fn expect(change: &Change, now: Option<Stamp>) -> io::Result<()> {
    let both_folders = change.was_folder() && now.is_some_and(|now| now.kind == Kind::Folder);
    if now == change.before || both_folders {
        Ok(())
    } else {
        Err(io::Error::other("it changed meanwhile"))
    }
}

fn clear(change: &Change, target: &Path, now: Option<Stamp>) -> io::Result<()> {
    expect(change, now)?;
    if change.was_folder() { fs::remove_dir(target) } else { fs::remove_file(target) }
}

fn make_folder(target: &Path, like: Option<&fs::Metadata>) -> io::Result<()> {
    if look(target)?.is_some_and(|found| found.is_dir()) {
        return Ok(());
    }
    fs::create_dir(target)?;
    if let Some(like) = like {
        copy_owner(like, target);
    }
    Ok(())
}

/// Copies `source` to `draft` and renames that to `target`, which so appears whole or not at all.
pub fn copy_through(source: &Path, draft: &Path, target: &Path) -> io::Result<()> {
    let _ = fs::remove_file(draft);
    copy_entry(source, draft).and_then(|()| fs::rename(draft, target)).inspect_err(|_| {
        let _ = fs::remove_file(draft);
    })
}
