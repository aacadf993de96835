//! Reads an overlay's upper layer into changes. The cost follows the changes, not the tree.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Entry, Stamp, Time, look, path_format};
use crate::files::{alike, set_mode};

/// Marks a folder that hides the real one of the same name.
const OPAQUE: &str = "user.overlay.opaque";
/// Marks an entry that began as a copy of a real one.
const ORIGIN: &str = "user.overlay.origin";
/// Marks a folder that holds such copies.
const IMPURE: &str = "user.overlay.impure";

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

/// Takes the overlay's own marks off an entry that has left its layer.
pub(crate) fn unmark(path: &Path) {
    for mark in [OPAQUE, ORIGIN, IMPURE] {
        // Usually it has none, and one that stays does no harm.
        let _ = rustix::fs::lremovexattr(path, mark);
    }
}

fn mark(path: &Path, name: &str) -> Option<u8> {
    let mut value = [0; 256];
    rustix::fs::lgetxattr(path, name, &mut value[..]).ok().map(|_| value[0])
}

fn names(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name())).collect()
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
}

impl<'a> Reader<'a> {
    pub(crate) fn new(
        root: &'a Path,
        started: Time,
        whole: &'a mut dyn FnMut(&Path, &Path) -> bool,
    ) -> Self {
        Self { root, started, whole, changes: Vec::new(), orphans: Vec::new() }
    }

    pub(crate) fn read(&mut self, layer: &Layer, upper: &Path) -> io::Result<()> {
        let real = look(&self.root.join(&layer.at))?.filter(Metadata::is_dir);
        let stamp = Stamp::of(&fs::symlink_metadata(upper)?);
        if stamp.mode != layer.mode && !layer.at.as_os_str().is_empty() {
            self.push(&layer.at, real.as_ref(), Some(Entry { source: upper.into(), stamp }));
        }
        self.folder(&layer.at, upper, stamp, real.is_some(), false)
    }

    /// The changes, each folder before what is in it.
    pub(crate) fn finish(mut self) -> Vec<Change> {
        // A renamed file carries the same mark as one that was deleted under the command, so only
        // a command that removed nothing shows which it was.
        if !self.changes.iter().any(Change::deletes) {
            for index in self.orphans {
                self.changes[index].raced = true;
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
        in_real: bool,
        opaque: bool,
    ) -> io::Result<()> {
        // The folder's mode is in `stamp` by now, and its entries have to be read and moved out.
        if stamp.mode & 0o700 != 0o700 {
            set_mode(upper, stamp.mode | 0o700)?;
        }
        let present = names(upper)?;
        for name in &present {
            let path = path.join(name);
            let real = if in_real { look(&self.root.join(&path))? } else { None };
            self.entry(&path, upper.join(name), real, opaque)?;
        }
        if in_real && opaque {
            for name in names(&self.root.join(path))?.difference(&present) {
                self.deleted(&path.join(name))?;
            }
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
            return if real.is_some() { self.deleted(path) } else { Ok(()) };
        }
        if upper.file_type().is_socket() {
            return Ok(());
        }
        let entry = Entry { source, stamp: Stamp::of(&upper) };
        if upper.is_dir() {
            self.subfolder(path, entry, real, opaque)
        } else {
            self.file(path, entry, &upper, real)
        }
    }

    fn subfolder(
        &mut self,
        path: &Path,
        entry: Entry,
        real: Option<Metadata>,
        opaque: bool,
    ) -> io::Result<()> {
        if real.is_none() && (self.whole)(path, &entry.source) {
            self.push(path, None, Some(entry)).whole = true;
            return Ok(());
        }
        if real.as_ref().map(Stamp::of) != Some(entry.stamp) {
            self.push(path, real.as_ref(), Some(entry.clone()));
        }
        let real = real.filter(Metadata::is_dir);
        // When two commands make the same new folder, neither has deleted the other's files.
        let existed = real.as_ref().is_some_and(|real| !self.born_since_start(real));
        if entry.stamp.mode & 0o400 == 0 {
            set_mode(&entry.source, entry.stamp.mode | 0o700)?;
        }
        let opaque = existed && (opaque || mark(&entry.source, OPAQUE) == Some(b'y'));
        self.folder(path, &entry.source, entry.stamp, real.is_some(), opaque)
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
            if upper.nlink() == 1 && mark(&entry.source, ORIGIN).is_some() {
                let parent = target.parent().map(look).transpose()?.flatten();
                if parent.is_some_and(|parent| Time::changed(&parent) > self.started) {
                    self.orphans.push(self.changes.len());
                }
            }
            self.push(path, None, Some(entry));
            return Ok(());
        };
        let before = Stamp::of(&real);
        let touched = (upper.uid(), upper.gid()) == (real.uid(), real.gid())
            && alike((&entry.source, entry.stamp), (&target, before));
        if touched && entry.stamp.modified == before.modified && upper.nlink() == 1 {
            return Ok(());
        }
        self.push(path, Some(&real), Some(entry)).touched = touched;
        if real.is_dir() { self.emptied(path) } else { Ok(()) }
    }

    fn deleted(&mut self, path: &Path) -> io::Result<()> {
        let Some(real) = look(&self.root.join(path))? else { return Ok(()) };
        self.push(path, Some(&real), None);
        if real.is_dir() { self.emptied(path) } else { Ok(()) }
    }

    fn emptied(&mut self, folder: &Path) -> io::Result<()> {
        names(&self.root.join(folder))?.iter().try_for_each(|name| self.deleted(&folder.join(name)))
    }

    fn born_since_start(&self, real: &Metadata) -> bool {
        let born = real.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        born.is_some_and(|born| {
            Time(born.as_secs().cast_signed(), born.subsec_nanos().into()) > self.started
        })
    }

    fn push(&mut self, path: &Path, real: Option<&Metadata>, after: Option<Entry>) -> &mut Change {
        let raced = real.is_some_and(|real| !real.is_dir() && Time::changed(real) > self.started);
        let before = real.map(Stamp::of);
        let change =
            Change { path: path.into(), before, after, raced, touched: false, whole: false };
        self.changes.push_mut(change)
    }
}
