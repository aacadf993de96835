//! Reads an overlay's upper layer into changes. The cost follows the changes, not the tree.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Entry, FolderAttributes, Kind, Stamp, Time, look, path_format};
use crate::files::{alike, set_mode};
use crate::marks::{adds_attributes, is_copy, is_opaque};

/// The id that a user namespace shows for any that it does not map.
const UNMAPPED: u32 = 65534;

/// One overlay of a view.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Layer {
    /// The folder that it covers, relative to the root.
    #[serde(with = "path_format")]
    pub(crate) at: PathBuf,
    /// That folder's mode at the start.
    pub(crate) mode: u32,
}

/// The name of a layer's upper folder within its stage.
pub(crate) fn upper_name(index: usize) -> String {
    format!("u{index}")
}

/// The same for one of [`View::additive`](crate::View::additive).
pub(crate) fn additions_name(index: usize) -> String {
    format!("a{index}")
}

fn names(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
}

/// How a folder in a layer stands to the real tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Beneath {
    /// There is no real folder.
    Nothing,
    /// There was one, which someone else has since moved or deleted.
    Vanished,
    /// The real folder shows through.
    Shown,
    /// The command removed the real folder, and made this one.
    Hidden,
}

/// Compares upper layers with the real tree.
pub(crate) struct Reader<'a> {
    root: &'a Path,
    started: Time,
    whole: &'a mut dyn FnMut(&Path, &Path) -> bool,
    changes: Vec<Change>,
    /// Changes that began as a copy of a real file, in a folder that has since changed and lacks
    /// it.
    orphans: Vec<usize>,
    /// Copies that were not written, of files that someone else has changed since.
    stale: Vec<usize>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        root: &'a Path,
        started: Time,
        whole: &'a mut dyn FnMut(&Path, &Path) -> bool,
    ) -> Self {
        Self { root, started, whole, changes: Vec::new(), orphans: Vec::new(), stale: Vec::new() }
    }

    pub(crate) fn read(&mut self, layer: &Layer, upper: &Path) -> io::Result<()> {
        let real = look(&self.root.join(&layer.at))?.filter(Metadata::is_dir);
        let metadata = fs::symlink_metadata(upper)?;
        let entry = Entry::new(upper.into(), &metadata);
        let stamp = entry.stamp;
        match &real {
            _ if layer.at.as_os_str().is_empty() => {}
            // Here the mode at the start is known, so a difference need not be guessed at.
            Some(real) if stamp.mode == layer.mode && Stamp::of(real) != stamp => {}
            Some(real) => self.kept_folder(&layer.at, entry, &metadata, real),
            None if stamp.mode == layer.mode => {}
            None => self.push(&layer.at, None, Some(entry)).raced = true,
        }
        let beneath = if real.is_some() { Beneath::Shown } else { Beneath::Vanished };
        self.folder(&layer.at, upper, stamp, beneath)
    }

    /// The changes, each folder before what is in it.
    pub(crate) fn finish(mut self) -> Vec<Change> {
        // A renamed file carries the same mark as one that was only opened, or that was deleted
        // under the command. Only what the command removed shows which it was.
        let removed: BTreeSet<_> = (self.changes.iter().filter(|change| change.deletes()))
            .filter_map(|change| change.before.filter(|stamp| stamp.kind != Kind::Folder))
            .map(|stamp| (stamp.size, stamp.modified))
            .collect();
        if removed.is_empty() {
            for index in self.orphans {
                self.changes[index].raced = true;
            }
        }
        for index in self.stale.into_iter().rev() {
            let stamp = self.changes[index].after.as_ref().map(|entry| entry.stamp);
            if stamp.is_some_and(|stamp| !removed.contains(&(stamp.size, stamp.modified))) {
                self.changes.swap_remove(index);
            }
        }
        self.changes.sort_by(|a, b| a.path.cmp(&b.path));
        self.changes
    }

    fn folder(
        &mut self,
        path: &Path,
        upper: &Path,
        stamp: Stamp,
        beneath: Beneath,
    ) -> io::Result<()> {
        // The folder's mode is in `stamp` by now, and its entries have to be read and moved out.
        if stamp.mode & 0o700 != 0o700 {
            set_mode(upper, stamp.mode | 0o700)?;
        }
        let (present, first) = (names(upper)?, self.changes.len());
        let in_real = matches!(beneath, Beneath::Shown | Beneath::Hidden);
        for name in &present {
            let path = path.join(name);
            let real = if in_real { look(&self.root.join(&path))? } else { None };
            self.entry(&path, upper.join(name), real, beneath == Beneath::Hidden)?;
        }
        match beneath {
            Beneath::Hidden => self.emptied(path, &present),
            Beneath::Vanished => self.changes[first..].iter_mut().for_each(|it| it.raced = true),
            Beneath::Nothing | Beneath::Shown => {}
        }
        Ok(())
    }

    fn entry(
        &mut self,
        path: &Path,
        source: PathBuf,
        real: Option<Metadata>,
        opaque: bool,
    ) -> io::Result<()> {
        // A process that is still running may remove an entry at any time.
        let Some(upper) = look(&source)? else { return Ok(()) };
        if upper.file_type().is_char_device() && upper.rdev() == 0 {
            if let Some(real) = real {
                self.deleted(path, &real, false);
            }
            return Ok(());
        }
        if upper.file_type().is_socket() {
            return Ok(());
        }
        let entry = Entry::new(source, &upper);
        if !upper.is_dir() {
            return self.file(path, entry, &upper, real);
        }
        let first = self.changes.len();
        if let Err(error) = self.subfolder(path, entry.clone(), &upper, real.as_ref(), opaque) {
            // One folder that cannot be read must not keep the rest from being judged.
            self.changes.truncate(first);
            self.orphans.retain(|index| *index < first);
            self.stale.retain(|index| *index < first);
            if error.kind() != io::ErrorKind::NotFound {
                let change = self.push(path, real.as_ref(), Some(entry));
                (change.whole, change.unread) = (true, Some(error.to_string()));
            }
        }
        Ok(())
    }

    fn subfolder(
        &mut self,
        path: &Path,
        entry: Entry,
        upper: &Metadata,
        real: Option<&Metadata>,
        opaque: bool,
    ) -> io::Result<()> {
        if real.is_none() && (self.whole)(path, &entry.source) {
            self.push(path, None, Some(entry)).whole = true;
            return Ok(());
        }
        let (source, stamp) = (entry.source.clone(), entry.stamp);
        if stamp.mode & 0o400 == 0 {
            set_mode(&source, stamp.mode | 0o700)?;
        }
        let beneath = match real.filter(|real| real.is_dir()) {
            Some(real) => {
                self.kept_folder(path, entry, upper, real);
                // When two commands make the same new folder, neither has deleted the other's files.
                let existed = Time::born(real).is_none_or(|born| born <= self.started);
                let hidden = existed && (opaque || is_opaque(&source));
                if hidden { Beneath::Hidden } else { Beneath::Shown }
            }
            // A view cannot rename a real folder, so a copy of one is still at its first path.
            None if is_copy(&source) => {
                self.push(path, real, Some(entry)).raced = true;
                Beneath::Vanished
            }
            None => {
                self.push(path, real, Some(entry));
                Beneath::Nothing
            }
        };
        self.folder(path, &source, stamp, beneath)
    }

    /// A folder that both the view and the real tree have.
    fn kept_folder(&mut self, path: &Path, mut entry: Entry, upper: &Metadata, real: &Metadata) {
        let disturbed = Time::changed(real) > self.started;
        let (time, real_time) = (Time::modified(upper), Time::modified(real));
        let attributes = FolderAttributes {
            owner: is_given_away(upper, real).then(|| (upper.uid(), upper.gid())),
            modified: (!disturbed).then_some(time),
        };
        let touched = entry.stamp == Stamp::of(real) && attributes.owner.is_none();
        // With no entry changed, what someone else changed is the mode or the owner. Theirs stands
        // if it came last, or if the last thing that the command did here was to change an entry.
        let theirs = disturbed
            && real_time <= self.started
            && (Time::changed(real) >= Time::changed(upper) || Time::changed(upper) == time);
        if theirs || (touched && (disturbed || time == real_time)) {
            return;
        }
        entry.folder = Some(attributes);
        let change = self.push(path, Some(real), Some(entry));
        (change.touched, change.raced) = (touched, disturbed);
    }

    fn file(
        &mut self,
        path: &Path,
        entry: Entry,
        upper: &Metadata,
        real: Option<Metadata>,
    ) -> io::Result<()> {
        let target = self.root.join(path);
        let Some(real) = real else {
            if upper.nlink() == 1 && is_copy(&entry.source) {
                let parent = target.parent().map(look).transpose()?.flatten();
                if parent.is_some_and(|parent| Time::changed(&parent) > self.started) {
                    self.orphans.push(self.changes.len());
                }
            }
            self.push(path, None, Some(entry));
            return Ok(());
        };
        let before = Stamp::of(&real);
        let same_owner = (upper.uid(), upper.gid()) == (real.uid(), real.gid());
        let touched = same_owner
            && alike((&entry.source, entry.stamp), (&target, before))
            && !adds_attributes(&entry.source, &target);
        if touched && entry.stamp.modified == before.modified && upper.nlink() == 1 {
            return Ok(());
        }
        // Opening a file for writing copies it with its time. A write would have set a later one.
        if Time::changed(&real) > self.started
            && Time::changed(&real) >= Time::changed(upper)
            && entry.stamp.modified < Time::born(upper).unwrap_or(self.started)
            && (same_owner, upper.nlink(), upper.mode()) == (true, 1, real.mode())
            && is_copy(&entry.source)
        {
            self.stale.push(self.changes.len());
        }
        self.push(path, Some(&real), Some(entry)).touched = touched;
        if real.is_dir() {
            self.emptied(path, &BTreeSet::new());
        }
        Ok(())
    }

    fn deleted(&mut self, path: &Path, real: &Metadata, implied: bool) {
        let disturbed = Time::changed(real) > self.started;
        let change = self.push(path, Some(real), None);
        change.implied = implied;
        change.raced |= implied && disturbed;
        if real.is_dir() {
            self.emptied(path, &BTreeSet::new());
        }
    }

    /// Deletes all that a real folder holds but `kept`. What cannot be looked at stays, and then
    /// the folder cannot be removed, which the landing reports.
    fn emptied(&mut self, folder: &Path, kept: &BTreeSet<OsString>) {
        for name in names(&self.root.join(folder)).unwrap_or_default().difference(kept) {
            let path = folder.join(name);
            if let Ok(Some(real)) = look(&self.root.join(&path)) {
                self.deleted(&path, &real, true);
            }
        }
    }

    fn push(&mut self, path: &Path, real: Option<&Metadata>, after: Option<Entry>) -> &mut Change {
        let raced = real.is_some_and(|real| !real.is_dir() && Time::changed(real) > self.started);
        // A time from before the command, or from the future, is one that the command chose.
        let run = self.started..=Time::of(SystemTime::now());
        let keeps_time = after.as_ref().is_some_and(|it| !run.contains(&it.stamp.modified));
        let change = Change::new(path.into(), real.map(Stamp::of), after);
        self.changes.push_mut(Change { raced, keeps_time, ..change })
    }
}

/// Whether the command changed a folder's owner, as only root can. A view shows a folder as root's
/// own if it cannot be given the real one's owner.
fn is_given_away(upper: &Metadata, real: &Metadata) -> bool {
    let differs = |new: u32, old: u32| new != old && (new, old) != (0, UNMAPPED);
    (differs(upper.uid(), real.uid()) || differs(upper.gid(), real.gid()))
        && rustix::process::geteuid().is_root()
}
