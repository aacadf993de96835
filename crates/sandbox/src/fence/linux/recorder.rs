//! Writes the journal and keeps copies, each before the change that it is about.
//!
//! The paths are on disk. Memory holds only a hash and a few flags for each, so that a command can
//! write millions of files.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::inbox::while_receiving;
use super::resolve::{Target, is_same};
use super::rules::Keep;
use crate::change::Stamp;
use crate::fence::journal::Line;
use crate::fence::{Basis, Journal, Refused, Trace};
use crate::files::copy_entry;

/// How many bytes one command's copies may take. Beyond it, only a file that loses its name is kept.
const COPY_BUDGET: u64 = 256 << 20;
/// The largest file that is copied just because it is opened for writing.
const SMALL: u64 = 20 << 20;
/// Copying more bytes than this takes longer than starting a thread.
const SLOW: u64 = 128 << 10;

/// What the command has done to one path.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mark {
    /// The highest basis that the journal has for it.
    basis: Option<Basis>,
    /// Nothing was there before the command.
    pub(super) is_new: bool,
    pub(super) is_emptied: bool,
    is_refused: bool,
    /// A refusal of it counts against the command.
    pub(super) is_counted: bool,
    /// The copy is a hard link to the file.
    is_linked: bool,
    /// The number of its copy, counted from one.
    copy: u32,
}

impl Mark {
    pub(super) fn is_provisional(self) -> bool {
        self.basis == Some(Basis::Provisional)
    }
}

pub(super) struct Recorder {
    /// None if it could not be made. All that needs a record is then refused.
    journal: Option<Journal>,
    marks: HashMap<u64, Mark>,
    hasher: RandomState,
    copies: u32,
    copied_bytes: u64,
    /// Refusals for which the disk had no room. A sweep needs them in order to undo half a move, so
    /// no change is recorded or allowed until they are written.
    unwritten: Vec<Line>,
}

impl Recorder {
    pub(super) fn new(journal: Option<Journal>) -> Self {
        let (marks, hasher) = (HashMap::new(), RandomState::new());
        Self { journal, marks, hasher, copies: 0, copied_bytes: 0, unwritten: Vec::new() }
    }

    pub(super) fn journal(&mut self) -> io::Result<&mut Journal> {
        self.journal.as_mut().ok_or_else(|| rustix::io::Errno::ROFS.into())
    }

    pub(super) fn into_journal(mut self) -> Option<Journal> {
        let _ = self.write_refusals();
        self.journal
    }

    fn key(&self, path: &Path) -> u64 {
        self.hasher.hash_one(path.as_os_str().as_bytes())
    }

    pub(super) fn mark(&self, path: &Path) -> Mark {
        self.marks.get(&self.key(path)).copied().unwrap_or_default()
    }

    fn mark_mut(&mut self, path: &Path) -> &mut Mark {
        self.marks.entry(self.key(path)).or_default()
    }

    /// Notes that the command is taking `path` out of its folder.
    pub(super) fn leave_folder(&mut self, path: &Path) {
        if let Some(folder) = path.parent() {
            self.mark_mut(folder).is_emptied = true;
        }
    }

    /// Records a change that is about to be made. `loses_name` says that the file will no longer be
    /// at this path.
    pub(super) fn trace(
        &mut self,
        target: &Target,
        basis: Basis,
        keep: Keep,
        loses_name: bool,
    ) -> io::Result<()> {
        let key = self.key(&target.path);
        let old = self.marks.get(&key).copied().unwrap_or_default();
        let is_new = if old.basis.is_none() { target.found.is_none() } else { old.is_new };
        let mut mark = Mark { basis: old.basis.max(Some(basis)), is_new, ..old };
        if let Some(found) = target.found.as_ref().filter(|_| keep != Keep::Nothing && !is_new) {
            if old.copy == 0 {
                self.keep(&target.path, found, keep, loses_name, &mut mark)?;
            } else if old.is_linked && !loses_name {
                self.detach(&target.path, found, &mut mark)?;
            }
        }
        if (mark.basis, mark.copy) != (old.basis, old.copy) {
            self.append_trace(target, basis, mark.copy)?;
        }
        self.marks.insert(key, mark);
        Ok(())
    }

    fn append_trace(&mut self, target: &Target, basis: Basis, copy: u32) -> io::Result<()> {
        let (path, before) = (target.path.clone(), target.found.as_ref().map(Stamp::of));
        let trace = Trace { path, basis, before, copy: (copy > 0).then_some(copy) };
        self.write_refusals()?;
        self.journal()?.append(&Line::Trace(trace))
    }

    fn write_refusals(&mut self) -> io::Result<()> {
        while let (Some(line), Some(journal)) = (self.unwritten.first(), &mut self.journal) {
            journal.append(line)?;
            self.unwritten.remove(0);
        }
        Ok(())
    }

    fn next_copy(&mut self) -> io::Result<(u32, PathBuf)> {
        if self.copies == 0 {
            self.journal()?.folder()?;
        }
        self.copies += 1;
        let number = self.copies;
        Ok((number, self.journal()?.copy(number)))
    }

    fn keep(
        &mut self,
        path: &Path,
        found: &Metadata,
        keep: Keep,
        loses_name: bool,
        mark: &mut Mark,
    ) -> io::Result<()> {
        let fits = self.copied_bytes + found.len() <= COPY_BUDGET
            && (keep != Keep::CopyIfSmall || found.len() <= SMALL);
        if !fits && !loses_name {
            return Ok(());
        }
        let (number, copy) = self.next_copy()?;
        // A link would follow later writes through the file's other names.
        let may_link = !fits || (keep == Keep::Link && found.nlink() == 1);
        mark.is_linked = may_link && fs::hard_link(path, &copy).is_ok();
        if !mark.is_linked {
            let copying = || copy_entry(path, &copy);
            match if found.len() > SLOW { while_receiving(copying) } else { copying() } {
                Ok(()) => self.copied_bytes += found.len(),
                Err(error) => {
                    let _ = fs::remove_file(&copy);
                    return match error.kind() {
                        // Another thread has removed it, or not even its owner can read it.
                        io::ErrorKind::NotFound => Ok(()),
                        io::ErrorKind::PermissionDenied if fs::File::open(path).is_err() => Ok(()),
                        _ => Err(error),
                    };
                }
            }
        }
        mark.copy = number;
        Ok(())
    }

    /// Makes a real copy of a file that was linked for a call which then failed.
    fn detach(&mut self, path: &Path, found: &Metadata, mark: &mut Mark) -> io::Result<()> {
        let link = self.journal()?.copy(mark.copy);
        if link.symlink_metadata().is_ok_and(|linked| is_same(&linked, found)) {
            let draft = link.with_extension("draft");
            copy_entry(path, &draft)?;
            fs::rename(draft, link)?;
        }
        mark.is_linked = false;
        Ok(())
    }

    /// The private copy of a lock file, which starts as the real one.
    pub(super) fn private_copy(&mut self, target: &Target) -> io::Result<PathBuf> {
        let mark = self.mark(&target.path);
        if mark.basis == Some(Basis::Diverted) {
            return Ok(self.journal()?.copy(mark.copy));
        }
        let (number, copy) = self.next_copy()?;
        copy_entry(&target.path, &copy)?;
        self.append_trace(target, Basis::Diverted, number)?;
        *self.mark_mut(&target.path) = Mark { basis: Some(Basis::Diverted), copy: number, ..mark };
        Ok(copy)
    }

    /// The call is refused even if the journal has no room to say so.
    pub(super) fn refuse(&mut self, refused: Refused) {
        let mark = self.mark_mut(&refused.path);
        if mark.is_refused && !refused.counts {
            return;
        }
        (mark.is_refused, mark.is_counted) = (true, refused.counts);
        self.unwritten.push(Line::Refused(refused));
        let _ = self.write_refusals();
    }
}
