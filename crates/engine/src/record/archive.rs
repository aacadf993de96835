//! The record's folder, and the content that it keeps, once for each hash.
//!
//! It is plain files and not the ledger, because a hook has no time for a transaction. Nothing is
//! synced: content is checked against its hash when it is read, and what a power cut has spoilt
//! counts as never recorded.

use std::cell::OnceCell;
use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shepherd_project::ledger::Timestamp;
use shepherd_project::{FileStamp, Project, cached};
use shepherd_sandbox::if_present;

use super::pack::{self, Draft, Key, Kind, Pack};
use super::version::Version;

/// Content, named by its hash.
pub(super) const OBJECTS: &str = "objects";
/// One history for each file of each work tree.
pub(super) const FILES: &str = "files";
/// A folder for each session in each work tree, with an empty file for each history that it is in.
pub(super) const SESSIONS: &str = "sessions";
/// One file for each large command, with lines of histories and the content that they name.
pub(super) const PACKS: &str = "packs";
/// The tool calls that have begun and not returned.
pub(super) const CALLS: &str = "calls";
/// What each work tree's uncommitted files held when they were last compared.
pub(super) const LISTINGS: &str = "listings";
/// Gains one byte for each [`BLOCK`] that is written, so that its length tells when to trim.
pub(super) const TALLY: &str = "tally";
pub(super) const BLOCK: u64 = 4096;
/// From this size on the system is asked to copy a file, which shares its blocks where it can.
const SMALLEST_CLONED: usize = 256 << 10;

/// A [`Version`] whose bytes are in the archive.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Content {
    Absent,
    File(String),
    Program(String),
    Link(String),
    Large(String),
}

impl Content {
    pub(super) fn of(version: &Version) -> Self {
        match version {
            Version::Absent => Self::Absent,
            Version::File { bytes, executable: false } => Self::File(hash(bytes)),
            Version::File { bytes, executable: true } => Self::Program(hash(bytes)),
            Version::Link(target) => Self::Link(hash(target)),
            Version::Large(stamp) => Self::Large(stamp.clone()),
        }
    }

    pub(super) fn object(&self) -> Option<&str> {
        match self {
            Self::File(hash) | Self::Program(hash) | Self::Link(hash) => Some(hash),
            Self::Absent | Self::Large(_) => None,
        }
    }
}

pub(super) fn hash(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A short name for a file that stands for `parts`.
pub(super) fn key(parts: &[&[u8]]) -> String {
    hex::encode(key_bytes(parts))
}

/// What a [`key`] spells in hexadecimal.
pub(super) fn key_bytes(parts: &[&[u8]]) -> Key {
    let parts = parts.iter().flat_map(|part| [*part, b"\0"]);
    let hash = parts.fold(Sha256::new(), Sha256::chain_update).finalize();
    std::array::from_fn(|at| hash[at])
}

/// The name that a work tree has in the archive.
pub(super) fn tree_key(tree: &Project) -> String {
    key(&[tree.tree_id(tree.root()).as_os_str().as_bytes()])
}

/// The record's folder. Whoever writes there holds its lock; a reader needs none.
pub(super) struct Archive {
    dir: PathBuf,
    packs: OnceCell<Vec<Pack>>,
    _lock: Option<File>,
}

impl Archive {
    /// For reading only. The folder need not exist.
    pub(super) fn read(project: &Project) -> Self {
        Self { dir: project.state_dir().join("record"), packs: OnceCell::new(), _lock: None }
    }

    /// Waits for the lock, and makes the folder, for the user alone, if there is none.
    pub(super) fn write(project: &Project) -> io::Result<Self> {
        let dir = Self::read(project).dir;
        let lock = File::open(&dir).or_else(|_| {
            project.ensure_state_dir().map_err(io::Error::other)?;
            DirBuilder::new().recursive(true).mode(0o700).create(&dir)?;
            File::open(&dir)
        })?;
        lock.lock()?;
        Ok(Self { dir, packs: OnceCell::new(), _lock: Some(lock) })
    }

    pub(super) fn path(&self, part: &str) -> PathBuf {
        self.dir.join(part)
    }

    /// The names in one of its folders.
    pub(super) fn names(&self, folder: impl AsRef<Path>) -> Vec<String> {
        list(&self.dir.join(folder)).unwrap_or_default()
    }

    /// The packs of every work tree, oldest first.
    pub(super) fn packs(&self) -> io::Result<&[Pack]> {
        Ok(cached(&self.packs, || Pack::all_in(&self.path(PACKS)))?)
    }

    /// The packs of the work tree with this key, oldest first.
    pub(super) fn packs_of(&self, tree: &str) -> io::Result<impl Iterator<Item = &Pack>> {
        Ok(self.packs()?.iter().filter(move |pack| pack.tree == tree))
    }

    pub(super) fn add_pack(&mut self, draft: Draft, tree: &str, at: Timestamp) -> io::Result<()> {
        self.packs.take();
        self.count(draft.publish(tree, at)?)
    }

    pub(super) fn remove_spent_packs(&mut self) -> io::Result<()> {
        self.packs.take();
        pack::remove_spent(&self.path(PACKS))
    }

    /// Keeps what is at `path` now.
    pub(super) fn keep_file(&self, path: &Path) -> io::Result<Content> {
        let (stamp, version) = (FileStamp::of(path), Version::at(path)?);
        let content = Content::of(&version);
        if let Some(object) = self.missing(&content, &version) {
            let is_cloned = version.bytes().len() >= SMALLEST_CLONED
                && in_folder(&object, || fs::copy(path, &object)).is_ok()
                && FileStamp::of(path) == stamp;
            self.finish(&object, version.bytes(), is_cloned)?;
        }
        Ok(content)
    }

    pub(super) fn keep(&self, version: &Version) -> io::Result<Content> {
        let content = Content::of(version);
        if let Some(object) = self.missing(&content, version) {
            self.finish(&object, version.bytes(), false)?;
        }
        Ok(content)
    }

    /// Where `content` belongs, unless it is there. One that was cut short has the wrong size.
    fn missing(&self, content: &Content, version: &Version) -> Option<PathBuf> {
        let object = self.path(OBJECTS).join(content.object()?);
        let size = object.metadata().map(|found| found.len()).ok();
        (size != Some(version.bytes().len() as u64)).then_some(object)
    }

    fn finish(&self, object: &Path, bytes: &[u8], is_written: bool) -> io::Result<()> {
        if !is_written {
            let written = in_folder(object, || fs::write(object, bytes));
            written.inspect_err(|_| drop(fs::remove_file(object)))?;
        }
        self.count(bytes.len() as u64)
    }

    /// Adds a file of this length to the [`TALLY`].
    fn count(&self, length: u64) -> io::Result<()> {
        append(&self.path(TALLY), &vec![0; length.div_ceil(BLOCK) as usize + 1]).map(drop)
    }

    /// The version that `content` names, unless it has been lost or spoilt.
    pub(super) fn load(&self, content: &Content) -> Option<Version> {
        let read = |name: &String| {
            let own = fs::read(self.path(OBJECTS).join(name)).ok();
            let in_pack = |pack: &Pack| pack.get(Kind::Object, &pack::key_of(name)?).ok()?;
            let is_whole = |bytes: &Vec<u8>| hash(bytes) == *name;
            own.filter(is_whole)
                .or_else(|| self.packs().ok()?.iter().filter_map(in_pack).find(is_whole))
        };
        Some(match content {
            Content::Absent => Version::Absent,
            Content::File(name) => Version::text(read(name)?),
            Content::Program(name) => Version::File { bytes: read(name)?, executable: true },
            Content::Link(name) => Version::Link(read(name)?),
            Content::Large(stamp) => Version::Large(stamp.clone()),
        })
    }
}

/// The names in a folder, which need not exist.
pub(super) fn list(folder: &Path) -> io::Result<Vec<String>> {
    let entries = if_present(fs::read_dir(folder))?.into_iter().flatten();
    entries.filter_map_ok(|entry| entry.file_name().into_string().ok()).collect()
}

/// Runs `write`, making the folder of `file` first if that turns out to be missing.
pub(super) fn in_folder<T>(file: &Path, write: impl Fn() -> io::Result<T>) -> io::Result<T> {
    match (write(), file.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(folder).and_then(|()| write())
        }
        (written, _) => written,
    }
}

/// Adds to a file, and gives its length.
pub(super) fn append(file: &Path, bytes: &[u8]) -> io::Result<u64> {
    let mut file = in_folder(file, || File::options().append(true).create(true).open(file))?;
    file.write_all(bytes)?;
    file.stream_position()
}
