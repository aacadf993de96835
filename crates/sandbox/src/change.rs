//! What a command did to one path. These types are stored in journals and in held changes.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// One path that differs between a view and the real tree.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The path, relative to the work tree's root. None of its parents is a symlink in the view.
    #[serde(with = "path_format")]
    pub path: PathBuf,
    /// What the real tree has there.
    pub before: Option<Stamp>,
    /// What the command left there.
    pub after: Option<Entry>,
    /// Someone else changed the real path while the command ran.
    pub raced: bool,
    /// Content and mode are as they were: only the time or the number of links differs.
    pub touched: bool,
    /// A folder that stands for all that is in it.
    pub whole: bool,
    /// A deletion that follows from that of a folder round it. The command may never have seen it.
    #[serde(default)]
    pub implied: bool,
    /// Why a [whole](Self::whole) folder could not be read, so that nothing in it can be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
    /// The real file is to stay in place, and gain what the stored one has from this offset on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub appends: Option<u64>,
    /// The file lands with the time that it has, and not with the time of landing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub keeps_time: bool,
}

impl Change {
    /// A plain change, with which nobody has raced.
    pub fn new(path: PathBuf, before: Option<Stamp>, after: Option<Entry>) -> Self {
        Self { path, before, after, ..Self::default() }
    }

    /// Whether the real tree has a folder here.
    pub fn was_folder(&self) -> bool {
        self.before.is_some_and(|stamp| stamp.kind == Kind::Folder)
    }

    /// Whether the command left a folder here.
    pub fn is_folder(&self) -> bool {
        self.after.as_ref().is_some_and(|entry| entry.stamp.kind == Kind::Folder)
    }

    /// Whether there is nothing but a folder here, before and after.
    pub fn is_only_a_folder(&self) -> bool {
        (self.before.is_none() || self.was_folder()) && (self.after.is_none() || self.is_folder())
    }

    /// Whether landing takes something away, rather than adding to it or writing a new version.
    pub fn deletes(&self) -> bool {
        self.before.is_some() && (self.after.is_none() || self.was_folder() != self.is_folder())
    }
}

/// A file, folder or link that is waiting to land.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// Where it is stored.
    #[serde(with = "path_format")]
    pub source: PathBuf,
    /// What it is.
    pub stamp: Stamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) folder: Option<FolderAttributes>,
}

impl Entry {
    /// The entry that is stored at `source`.
    pub fn new(source: PathBuf, metadata: &Metadata) -> Self {
        let folder = metadata.is_dir().then(|| FolderAttributes {
            owner: Some((metadata.uid(), metadata.gid())),
            modified: Some(Time::modified(metadata)),
        });
        Self { source, stamp: Stamp::of(metadata), folder }
    }
}

/// What a folder lands with besides its mode. A file carries these with it, but a folder is made
/// anew. What is absent stays as the real folder has it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderAttributes {
    pub(crate) owner: Option<(u32, u32)>,
    pub(crate) modified: Option<Time>,
}

/// The type of a directory entry.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// A regular file.
    File,
    /// A directory.
    Folder,
    /// A symbolic link.
    Symlink,
    /// A named pipe, socket or device.
    Special,
}

/// A file time: seconds and nanoseconds since the epoch.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64, pub i64);

impl Time {
    /// When the inode last changed. Unlike the modification time, no program can set it back.
    pub fn changed(metadata: &Metadata) -> Self {
        Self(metadata.ctime(), metadata.ctime_nsec())
    }

    pub(crate) fn modified(metadata: &Metadata) -> Self {
        Self(metadata.mtime(), metadata.mtime_nsec())
    }

    /// When the inode was made, if the file system records that.
    pub fn born(metadata: &Metadata) -> Option<Self> {
        metadata.created().ok().map(Self::of)
    }

    pub(crate) fn of(time: SystemTime) -> Self {
        let since = time.duration_since(UNIX_EPOCH).unwrap_or_default();
        Self(since.as_secs().cast_signed(), since.subsec_nanos().into())
    }
}

/// Enough about a directory entry to tell that it was replaced or written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// Its type.
    pub kind: Kind,
    /// Its permission bits.
    pub mode: u32,
    /// Its length; zero for a folder.
    pub size: u64,
    inode: u64,
    pub(crate) modified: Time,
}

impl Stamp {
    /// A folder's stamp leaves out whatever changes with its content.
    pub fn of(metadata: &Metadata) -> Self {
        let mode = metadata.mode() & 0o7777;
        let kind = match metadata.file_type() {
            kind if kind.is_dir() => {
                return Self { kind: Kind::Folder, mode, size: 0, inode: 0, modified: Time(0, 0) };
            }
            kind if kind.is_file() => Kind::File,
            kind if kind.is_symlink() => Kind::Symlink,
            _ => Kind::Special,
        };
        let modified = Time::modified(metadata);
        Self { kind, mode, size: metadata.len(), inode: metadata.ino(), modified }
    }

    /// Whether it is a file or a symlink, which are all that git and the record keep.
    pub fn has_content(self) -> bool {
        matches!(self.kind, Kind::File | Kind::Symlink)
    }

    /// `now`, if that differs from this stamp in its inode alone, as a faithful copy does.
    #[must_use]
    pub fn or_copy(self, now: Option<Self>) -> Self {
        now.filter(|now| Self { inode: now.inode, ..self } == *now).unwrap_or(self)
    }

    /// The stamp of whatever is at `path`, not following a final symlink.
    pub fn at(path: &Path) -> io::Result<Option<Self>> {
        Ok(look(path)?.as_ref().map(Self::of))
    }
}

/// `lstat`, with absence as a value.
pub(crate) fn look(path: &Path) -> io::Result<Option<Metadata>> {
    if_present(fs::symlink_metadata(path))
}

/// The result of a call about a path, or `None` if there is no such path.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match result {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

/// Stores a path as text, or as bytes when it is not UTF-8. For `#[serde(with)]`.
pub mod path_format {
    use std::ffi::OsString;
    use std::fmt;
    use std::os::unix::ffi::{OsStrExt, OsStringExt};
    use std::path::{Path, PathBuf};

    use serde::de::value::SeqAccessDeserializer;
    use serde::de::{SeqAccess, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    /// Writes the path.
    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => text.serialize(serializer),
            None => path.as_os_str().as_bytes().serialize(serializer),
        }
    }

    /// Reads the path.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        deserializer.deserialize_any(TextOrBytes)
    }

    struct TextOrBytes;

    impl<'de> Visitor<'de> for TextOrBytes {
        type Value = PathBuf;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a path, as text or as a list of bytes")
        }

        fn visit_str<E>(self, text: &str) -> Result<PathBuf, E> {
            Ok(text.into())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, bytes: A) -> Result<PathBuf, A::Error> {
            Ok(OsString::from_vec(Vec::deserialize(SeqAccessDeserializer::new(bytes))?).into())
        }
    }
}
