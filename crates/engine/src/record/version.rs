//! What a path holds at one moment, as far as git would track it.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use shepherd_sandbox::read_small;

/// A larger file is listed, but its content is not kept.
pub(super) const LARGEST_KEPT: u64 = 20 << 20;

/// A path's content, in memory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Version {
    /// Nothing, a folder or a special file.
    Absent,
    File {
        bytes: Vec<u8>,
        executable: bool,
    },
    /// A symlink, with its target.
    Link(Vec<u8>),
    /// A file over [`LARGEST_KEPT`], with its size and time as text.
    Large(String),
}

impl Version {
    /// Reads `path`, without following a final symlink.
    pub(crate) fn at(path: &Path) -> io::Result<Self> {
        let is_absent = |error: &io::Error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        };
        match path.symlink_metadata().and_then(|found| Self::read(path, &found)) {
            Err(error) if is_absent(&error) => Ok(Self::Absent),
            read => read,
        }
    }

    fn read(path: &Path, found: &Metadata) -> io::Result<Self> {
        Ok(if found.is_symlink() {
            Self::Link(fs::read_link(path)?.into_os_string().into_vec())
        } else if !found.is_file() {
            Self::Absent
        } else if found.len() > LARGEST_KEPT {
            Self::Large(format!("{} {}.{}", found.len(), found.mtime(), found.mtime_nsec()))
        } else {
            Self::File { bytes: fs::read(path)?, executable: found.mode() & 0o100 != 0 }
        })
    }

    /// [`Version::at`], in as few system calls as can be, for a plain file of up to `limit` bytes.
    pub(super) fn if_small(path: &Path, limit: u64) -> Option<Self> {
        let (bytes, mode) = read_small(path, limit)?;
        Some(Self::File { bytes, executable: mode & 0o100 != 0 })
    }

    /// What the work tree at `root` has at `path`. A file behind a symlinked folder is another
    /// path's.
    pub(super) fn in_tree(root: &Path, path: &Path) -> io::Result<Self> {
        if is_behind_link(root, path) { Ok(Self::Absent) } else { Self::at(&root.join(path)) }
    }

    /// A plain file.
    pub(crate) fn text(bytes: impl Into<Vec<u8>>) -> Self {
        Self::File { bytes: bytes.into(), executable: false }
    }

    /// A file's content or a link's target; nothing for the rest.
    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::File { bytes, .. } | Self::Link(bytes) => bytes,
            Self::Absent | Self::Large(_) => &[],
        }
    }

    /// Whether it has no lines to compare, going by a zero byte as git does.
    pub(super) fn is_binary(&self) -> bool {
        self.bytes().contains(&0)
    }

    /// Its mode, as git writes it.
    pub(super) fn git_mode(&self) -> &'static str {
        match self {
            Self::Absent => "0",
            Self::Link(_) => "120000",
            Self::File { executable: true, .. } => "100755",
            Self::File { .. } | Self::Large(_) => "100644",
        }
    }
}

pub(super) fn is_behind_link(root: &Path, path: &Path) -> bool {
    let mut folders = path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
    folders.any(|folder| root.join(folder).is_symlink())
}
