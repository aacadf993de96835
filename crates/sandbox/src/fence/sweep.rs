//! Clears up after a fenced command. Every step can be repeated, so a sweep that was cut short is
//! finished by sweeping again.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, UTIME_OMIT, utimensat};

use super::journal::{Basis, Journal, Record, Trace};
use crate::change::{Change, Entry, Kind, Stamp, look};
use crate::files::{alike, copy_entry, move_entry, set_mode};
use crate::in_parallel;

/// What a sweep found and did. Each list is sorted by path, and the paths are absolute.
#[derive(Debug, Default)]
pub struct Swept {
    /// What stays changed in the tree.
    pub changed: Vec<Changed>,
    /// What is not in the tree: new files that were taken out, and diverted lock files. The content
    /// is in the journal's folder.
    pub withheld: Vec<Change>,
    /// The deletions that were [undone](Self::undo_deletions).
    pub put_back: Vec<Change>,
}

/// A path that a command changed in the tree.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Changed {
    /// The absolute path.
    pub path: PathBuf,
    /// Why the change was let through.
    pub basis: Basis,
    /// What was there before the command's first change to it.
    pub before: Option<Stamp>,
    /// A copy of that, which lasts as long as the journal. There is none of a folder, of a file
    /// whose content was not at stake, or of one that was too large.
    pub kept: Option<PathBuf>,
    /// What is there now.
    pub after: Option<Stamp>,
    /// Content and mode are as they were.
    pub is_only_touched: bool,
    /// The place of its trace in the record.
    number: usize,
}

impl Record {
    /// Takes out what may not stay. `is_stray` is asked of each path that the command made outside
    /// its scope and that is still there, ignored ones included.
    pub fn sweep(
        &self,
        journal: &Journal,
        is_stray: &mut dyn FnMut(&Trace, Kind) -> bool,
    ) -> io::Result<Swept> {
        let mut swept = Swept::default();
        let (mut stray_folders, mut tree) = (Vec::new(), Tree::default());
        let seen = in_parallel(&self.traces, |traces| {
            let mut tree = Tree::default();
            Vec::from_iter(traces.iter().map(|trace| {
                (trace.basis == Basis::InScope).then(|| tree.stamp(&trace.path).ok()?).flatten()
            }))
        });
        for (number, (trace, seen)) in self.traces.iter().zip(seen.iter().flatten()).enumerate() {
            // What was not seen may be in a stray folder that has been unlocked since.
            let now = if seen.is_some() { *seen } else { tree.stamp(&trace.path)? };
            if trace.basis == Basis::Diverted {
                swept.withheld.extend(diverted(journal, trace, now)?);
                continue;
            }
            let aside = || journal.aside(number);
            match now {
                Some(now) if trace.is_unscoped_creation() && is_stray(trace, now.kind) => {
                    if now.kind == Kind::Folder {
                        // Its files could not be taken out of a read-only folder.
                        let entry = entry_at(&trace.path)?;
                        let _ = set_mode(&trace.path, now.mode | 0o700);
                        stray_folders.push((trace, now, entry));
                        continue;
                    }
                    journal.folder()?;
                    move_entry(&trace.path, &aside(), now.kind)?;
                    swept.withheld.extend(entry_at(&aside())?.map(|it| creation(trace, it)));
                }
                _ => match Changed::of(journal, trace, now, number) {
                    Some(changed) if !changed.is_only_touched => swept.changed.push(changed),
                    // An earlier sweep, which was cut short, may have taken it out.
                    touched => match entry_at(&aside())? {
                        Some(entry) => {
                            swept.withheld.push(Change::new(trace.path.clone(), now, Some(entry)));
                        }
                        None => swept.changed.extend(touched),
                    },
                },
            }
        }
        for (trace, stamp, entry) in stray_folders.into_iter().rev() {
            // One that still holds something holds what may stay.
            match fs::remove_dir(&trace.path) {
                Ok(()) => swept.withheld.extend(entry.map(|entry| creation(trace, entry))),
                Err(_) => drop(set_mode(&trace.path, stamp.mode)),
            }
        }
        swept.withheld.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(swept)
    }
}

impl Trace {
    /// Whether the command made the path outside its scope, so that it may be a stray.
    pub fn is_unscoped_creation(&self) -> bool {
        self.basis == Basis::Provisional || (self.basis == Basis::Ignored && self.before.is_none())
    }
}

impl Changed {
    /// None if the call failed, or what it did was undone.
    fn of(journal: &Journal, trace: &Trace, after: Option<Stamp>, number: usize) -> Option<Self> {
        let kept = trace.copy.map(|copy| journal.copy(copy));
        // A write can leave the size and the time as they were, so the content decides.
        let is_alike = match (trace.before, after) {
            (Some(before), Some(after)) => match &kept {
                Some(kept) => alike((kept, before), (&trace.path, after)),
                None => before == after,
            },
            (before, after) => before == after,
        };
        (!is_alike || after != trace.before).then(|| Self {
            path: trace.path.clone(),
            basis: trace.basis,
            before: trace.before,
            kept,
            after,
            is_only_touched: is_alike,
            number,
        })
    }

    /// Puts back what was there, and gives the change that would redo the command's. It fails, and
    /// changes nothing, if there is no copy or if someone has changed the path since the sweep.
    fn undo(&self, journal: &Journal) -> io::Result<Change> {
        let is_restorable =
            self.kept.is_some() || self.before.is_none_or(|it| it.kind == Kind::Folder);
        if !is_restorable || Tree::default().stamp(&self.path)? != self.after {
            return Err(ErrorKind::NotFound.into());
        }
        let mut entry = entry_at(&self.path)?;
        match self.after.map(|after| after.kind) {
            None => {}
            Some(Kind::Folder) => fs::remove_dir(&self.path)?,
            Some(kind) => {
                journal.folder()?;
                let aside = journal.aside(self.number);
                move_entry(&self.path, &aside, kind)?;
                entry = entry_at(&aside)?;
            }
        }
        if let Err(error) = self.restore() {
            if let Some(entry) = &entry {
                move_entry(&entry.source, &self.path, entry.stamp.kind)?;
            }
            return Err(error);
        }
        Ok(Change::new(self.path.clone(), Stamp::at(&self.path)?, entry))
    }

    /// Never overwrites anything.
    fn restore(&self) -> io::Result<()> {
        let Some(before) = self.before else { return Ok(()) };
        let (path, parent) = (&self.path, self.path.parent().unwrap_or(&self.path));
        if !parent.ancestors().find(|it| it.symlink_metadata().is_ok()).is_some_and(is_real_folder)
        {
            return Err(ErrorKind::NotADirectory.into());
        }
        let Some(copy) = &self.kept else {
            fs::create_dir_all(path)?;
            return set_mode(path, before.mode | 0o700);
        };
        fs::create_dir_all(parent)?;
        // A link needs no room on a full disk.
        match fs::hard_link(copy, path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => copy_entry(copy, path)?,
            linked => linked?,
        }
        if before.kind == Kind::File {
            // A file that was too large to copy for a `chmod` may have been kept later.
            set_mode(path, before.mode)?;
        }
        // A build may have seen the command's version, and must find this one newer.
        set_modified_to_now(path)
    }
}

impl Swept {
    /// Undoes the changes that are `chosen`, and withholds the command's version of each. One that
    /// cannot be undone stays among the changes.
    pub fn undo(&mut self, journal: &Journal, chosen: &dyn Fn(&Changed) -> bool) {
        let undone = undo_each(&mut self.changed, journal, chosen);
        self.withheld.extend(undone);
        self.withheld.sort_by(|a, b| a.path.cmp(&b.path));
    }

    /// Puts back what was deleted in the scope. When something was refused or withheld, each
    /// deletion may have been half of a move.
    pub fn undo_deletions(&mut self, journal: &Journal) {
        let is_deletion = |it: &Changed| it.basis == Basis::InScope && it.after.is_none();
        self.put_back.extend(undo_each(&mut self.changed, journal, &is_deletion));
    }
}

fn undo_each(
    changes: &mut Vec<Changed>,
    journal: &Journal,
    chosen: &dyn Fn(&Changed) -> bool,
) -> Vec<Change> {
    let mut undone = Vec::new();
    changes.retain(|changed| {
        let change = chosen(changed).then(|| changed.undo(journal).ok()).flatten();
        change.map(|change| undone.push(change)).is_none()
    });
    undone
}

/// Looks at paths in sorted order, asking about each folder once.
#[derive(Default)]
struct Tree<'a> {
    folder: Option<(&'a Path, bool)>,
}

impl<'a> Tree<'a> {
    /// What is at `path` itself. A file that is reached through a symlink is some other path's.
    fn stamp(&mut self, path: &'a Path) -> io::Result<Option<Stamp>> {
        let parent = path.parent().unwrap_or(path);
        let is_real = match self.folder {
            Some((folder, is_real)) if folder.as_os_str() == parent.as_os_str() => is_real,
            _ => self.folder.insert((parent, is_real_folder(parent))).1,
        };
        match is_real.then(|| Stamp::at(path)) {
            Some(Err(error)) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
            found => found.unwrap_or(Ok(None)),
        }
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

fn entry_at(path: &Path) -> io::Result<Option<Entry>> {
    Ok(look(path)?.map(|metadata| Entry::new(path.to_owned(), &metadata)))
}

fn creation(trace: &Trace, entry: Entry) -> Change {
    Change::new(trace.path.clone(), None, Some(entry))
}

/// The change that a lock file's private copy stands for, if it differs from the real file.
fn diverted(journal: &Journal, trace: &Trace, now: Option<Stamp>) -> io::Result<Option<Change>> {
    let copy = trace.copy.map(|number| entry_at(&journal.copy(number))).transpose()?.flatten();
    let differs = |copy: &Entry| {
        !now.is_some_and(|now| alike((&trace.path, now), (&copy.source, copy.stamp)))
    };
    Ok(copy.filter(differs).map(|copy| Change::new(trace.path.clone(), trace.before, Some(copy))))
}

fn set_modified_to_now(path: &Path) -> io::Result<()> {
    let time = |tv_nsec| Timespec { tv_sec: 0, tv_nsec };
    let times = Timestamps { last_access: time(UTIME_OMIT), last_modification: time(UTIME_NOW) };
    Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}
