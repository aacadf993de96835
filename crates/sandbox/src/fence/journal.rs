//! What a fenced command has done, kept on disk for whichever process sweeps up.
//!
//! A journal is a file of JSON lines, with a folder of numbered copies beside it. The file is locked
//! for as long as a front or a supervisor looks after it, and the kernel frees the lock when they
//! die. A command that changes nothing leaves the file empty and makes no folder.

use std::cmp::Ordering;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, BufRead, BufReader, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::change::{Stamp, path_format};
use crate::files::remove_tree;

/// The extension of a command's own journal.
const OWN: &str = "journal";
/// The extension of the journal of the processes that a command left running.
const LATE: &str = "late";

/// A line of a journal, after the first, which is the caller's case.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Line {
    /// The supervisor that answers for the processes left running.
    Supervisor(u32),
    /// A call is about to change a path. It may yet fail.
    Trace(Trace),
    Refused(Refused),
    /// The name of a program whose calls could not be read.
    Unreadable(String),
}

/// Why a change was let through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The path is ignored.
    Ignored,
    /// The path is in the scope.
    InScope,
    /// The path is out of scope, and was free to create until the command ended.
    Provisional,
    /// The path is an out-of-scope lock file, and the change went to a private copy.
    Diverted,
}

/// A path that a command set out to change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// The absolute path.
    #[serde(with = "path_format")]
    pub path: PathBuf,
    /// Why that was let through.
    pub basis: Basis,
    /// What was there before the command's first change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<Stamp>,
    /// The number of a [copy](Journal::copy) of that or, if diverted, of the private copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub copy: Option<u32>,
}

/// A path that a command was not allowed to change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refused {
    /// The absolute path.
    #[serde(with = "path_format")]
    pub path: PathBuf,
    /// Whether it counts against the command.
    pub counts: bool,
    /// The [detail](super::Reason::detail) that the judge gave.
    pub detail: serde_json::Value,
}

/// All that a journal says.
#[derive(Debug, Default)]
pub struct Record {
    /// One for each path, sorted by path.
    pub traces: Vec<Trace>,
    /// In the order of the calls, at most one for each path that counts and one that does not.
    pub refused: Vec<Refused>,
    /// The programs that wrote unjudged.
    pub unreadable: Vec<String>,
}

/// Processes that a command left running.
#[derive(Debug)]
pub struct Lingering<Case> {
    /// The case that the command's journal was made with.
    pub case: Case,
    /// Their supervisor, of which the topmost are children.
    pub supervisor: u32,
}

/// The folder that holds journals.
#[derive(Debug, Clone)]
pub struct Journals {
    dir: PathBuf,
}

impl Journals {
    /// Names the folder, which is made when first needed.
    pub fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    /// Makes a journal. `case` is what another process would need in order to sweep it.
    pub fn create(&self, case: &impl Serialize) -> io::Result<Journal> {
        let mut heading = serde_json::to_vec(case)?;
        heading.push(b'\n');
        match Journal::create(&self.dir, OWN, &heading) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                DirBuilder::new().recursive(true).mode(0o700).create(&self.dir)?;
                Journal::create(&self.dir, OWN, &heading)
            }
            made => made,
        }
    }

    /// Takes over every journal that no process is looking after, oldest first.
    pub fn unattended(&self) -> io::Result<Vec<Journal>> {
        self.take_over(|_| false)
    }

    /// Does the same, but waits for the process that looks after a journal for as long as that
    /// `is_worth_waiting_for`. All lock the journals in one order, so no two wait for each other.
    pub fn take_over(
        &self,
        is_worth_waiting_for: impl Fn(&Journal) -> bool,
    ) -> io::Result<Vec<Journal>> {
        let mut found = Vec::new();
        for journal in self.open(&[OWN, LATE])? {
            let mut locked = journal.file.try_lock();
            while matches!(locked, Err(TryLockError::WouldBlock)) && is_worth_waiting_for(&journal)
            {
                std::thread::sleep(Duration::from_millis(10));
                locked = journal.file.try_lock();
            }
            match locked {
                Ok(()) if journal.file.metadata()?.nlink() > 0 => found.push(journal),
                Ok(()) | Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Ok(found)
    }

    /// The paths that commands have set out to change, and that no sweep has dealt with yet.
    pub fn paths_under_way(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for journal in self.open(&[OWN, LATE])? {
            paths.extend(journal.read()?.traces.into_iter().map(|trace| trace.path));
        }
        Ok(paths)
    }

    /// What commands have left running, oldest first.
    pub fn lingering<Case: DeserializeOwned>(&self) -> io::Result<Vec<Lingering<Case>>> {
        let mut found = Vec::new();
        for journal in self.open(&[LATE])? {
            if let Err(TryLockError::WouldBlock) = journal.file.try_lock_shared()
                && let Some(Ok(Line::Supervisor(supervisor))) = journal.entries().next()
                && let Some(case) = journal.case()?
            {
                found.push(Lingering { case, supervisor });
            }
        }
        Ok(found)
    }

    fn open(&self, extensions: &[&str]) -> io::Result<Vec<Journal>> {
        let entries = match fs::read_dir(&self.dir) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries?,
        };
        let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref())));
        paths.sort();
        // One that cannot be opened has just been removed, or is another user's.
        let open = |path| {
            Some(Journal { file: File::open(&path).ok()?, path, heading: Vec::new(), length: 0 })
        };
        Ok(paths.into_iter().filter_map(open).collect())
    }
}

/// One command's journal. Dropping it leaves it for [`Journals::unattended`] to find.
#[derive(Debug)]
pub struct Journal {
    path: PathBuf,
    file: File,
    /// The first line, which is written along with the second.
    heading: Vec<u8>,
    /// How much this process has written.
    length: u64,
}

impl Journal {
    fn create(dir: &Path, extension: &str, heading: &[u8]) -> io::Result<Self> {
        loop {
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            let path = dir.join(format!("{:x}.{extension}", now.as_nanos()));
            let mut options = File::options();
            let file = match options.read(true).write(true).create_new(true).mode(0o600).open(&path)
            {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                file => file?,
            };
            file.lock()?;
            // Until it was locked, another process could take it for unattended and remove it.
            if file.metadata()?.nlink() > 0 {
                return Ok(Self { path, file, heading: heading.to_owned(), length: 0 });
            }
        }
    }

    /// The same journal through another descriptor, which shares the lock.
    pub(super) fn duplicate(&self) -> io::Result<Self> {
        let (path, heading) = (self.path.clone(), self.heading.clone());
        Ok(Self { path, file: self.file.try_clone()?, heading, length: self.length })
    }

    /// A journal with the same case, for the processes that the command left running.
    pub(super) fn successor(&self) -> io::Result<Self> {
        let dir = self.path.parent().unwrap_or(&self.path);
        let mut next = Self::create(dir, LATE, &self.heading)?;
        // On a full disk the processes go unlisted, and each later line has its own try.
        let _ = next.append(&Line::Supervisor(std::process::id()));
        Ok(next)
    }

    pub(super) fn descriptor(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }

    /// Adds a line. What a failed write leaves has no line end, and the next one overwrites it.
    pub(super) fn append(&mut self, line: &Line) -> io::Result<()> {
        let mut bytes = Vec::with_capacity(256);
        if self.length == 0 {
            bytes.extend(&self.heading);
        }
        serde_json::to_writer(&mut bytes, line)?;
        bytes.push(b'\n');
        self.file.write_all_at(&bytes, self.length).inspect_err(|_| {
            let _ = self.file.set_len(self.length);
        })?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it is that of processes which a command left running.
    pub fn is_late(&self) -> bool {
        self.path.extension() == Some(LATE.as_ref())
    }

    /// Its folder, which is made if need be, and is removed with it.
    pub fn folder(&self) -> io::Result<PathBuf> {
        let folder = self.folder_path();
        match DirBuilder::new().mode(0o700).create(&folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
            _ => Ok(folder),
        }
    }

    fn folder_path(&self) -> PathBuf {
        self.path.with_extension("files")
    }

    /// Where the copy with this number is.
    pub fn copy(&self, number: u32) -> PathBuf {
        self.folder_path().join(number.to_string())
    }

    /// Where the command's version of a path goes if it is taken out, by the place of its trace.
    pub(super) fn aside(&self, number: usize) -> PathBuf {
        self.folder_path().join(format!("aside-{number}"))
    }

    /// The case that it was made with, or none if it has nothing to tell.
    pub fn case<Case: DeserializeOwned>(&self) -> io::Result<Option<Case>> {
        self.lines().next().map(|line| Ok(serde_json::from_slice(&line?)?)).transpose()
    }

    /// Reads it.
    pub fn read(&self) -> io::Result<Record> {
        let mut record = Record::default();
        for entry in self.entries() {
            match entry? {
                Line::Supervisor(_) => {}
                Line::Refused(refused) => record.refused.push(refused),
                Line::Unreadable(program) => record.unreadable.push(program),
                Line::Trace(trace) => record.traces.push(trace),
            }
        }
        record.traces.sort_by(|a, b| in_path_order(&a.path, &b.path));
        record.traces.dedup_by(|later, first| {
            let is_same = later.path.as_os_str() == first.path.as_os_str();
            if is_same {
                (first.basis, first.copy) =
                    (first.basis.max(later.basis), later.copy.or(first.copy));
            }
            is_same
        });
        Ok(record)
    }

    fn entries(&self) -> impl Iterator<Item = io::Result<Line>> {
        self.lines().skip(1).map(|line| Ok(serde_json::from_slice(&line?)?))
    }

    /// The whole lines. The call that a torn line is about never went on.
    fn lines(&self) -> impl Iterator<Item = io::Result<Vec<u8>>> {
        let mut reader = BufReader::with_capacity(64 << 10, ReadAt { file: &self.file, offset: 0 });
        std::iter::from_fn(move || {
            let mut line = Vec::new();
            let read = reader.read_until(b'\n', &mut line);
            read.map(|_| line.ends_with(b"\n").then_some(line)).transpose()
        })
    }

    /// Discards it, with its copies.
    pub fn remove(self) -> io::Result<()> {
        // First, so that a journal is never swept with half of its copies gone.
        fs::remove_file(&self.path)?;
        remove_tree(&self.folder_path())
    }
}

/// What `Path::cmp` gives for resolved paths, without taking them apart.
fn in_path_order(a: &Path, b: &Path) -> Ordering {
    let [a, b] = [a, b].map(|path| path.as_os_str().as_encoded_bytes());
    let shared = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    // A name comes before every longer one that starts with it.
    let rank = |path: &[u8]| path.get(shared).map(|byte| (*byte != b'/', *byte));
    rank(a).cmp(&rank(b))
}

/// Reads without the descriptor's own offset, which other processes share.
struct ReadAt<'a> {
    file: &'a File,
    offset: u64,
}

impl io::Read for ReadAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read_at(buffer, self.offset)?;
        self.offset += length as u64;
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn traces_are_sorted_as_paths_are() {
        let paths = ["/a", "/a/b", "/a/b/c", "/a b", "/a.b", "/a-/b", "/ab", "/a/é", "/b", "/a/b!"];
        for (a, b) in paths.iter().flat_map(|a| paths.map(|b| (Path::new(a), Path::new(b)))) {
            assert_eq!(in_path_order(a, b), a.cmp(b), "{a:?} and {b:?}");
        }
    }
}
