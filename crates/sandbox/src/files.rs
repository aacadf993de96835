//! File operations that the standard library lacks.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, lchown, symlink};
use std::path::Path;

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT};

use crate::change::{Kind, Stamp, Time, if_present};
use crate::marks::copy_attributes;

/// Copies a file, symlink or named pipe to a free name, with its mode, modification time, owner and
/// extended attributes.
pub fn copy_entry(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = fs::symlink_metadata(from)?;
    let stamp = Stamp::of(&metadata);
    match stamp.kind {
        Kind::File => {
            fs::copy(from, to)?;
            copy_attributes(from, to);
        }
        #[cfg(target_os = "linux")]
        Kind::Special if std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type()) => {
            rustix::fs::mkfifoat(CWD, to, rustix::fs::Mode::empty())?;
            set_mode(to, stamp.mode)?;
        }
        Kind::Symlink => symlink(fs::read_link(from)?, to)?,
        Kind::Folder | Kind::Special => {
            return Err(io::Error::new(io::ErrorKind::Unsupported, "not a file or a symlink"));
        }
    }
    copy_owner(&metadata, to);
    set_modified(to, stamp.modified)
}

/// Moves an entry of this `kind`, to another file system if need be.
pub fn move_entry(from: &Path, to: &Path, kind: Kind) -> io::Result<()> {
    match fs::rename(from, to) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices => {
            let _ = fs::remove_file(to);
            // A socket or a pipe has no content to lose.
            if kind != Kind::Special {
                copy_entry(from, to)?;
            }
            fs::remove_file(from)
        }
        moved => moved,
    }
}

/// Adds to `to` what `from` has from `offset` on.
pub(crate) fn append(from: &Path, offset: u64, to: &Path) -> io::Result<()> {
    let mut from = File::open(from)?;
    from.seek(SeekFrom::Start(offset))?;
    io::copy(&mut from, &mut File::options().append(true).open(to)?).map(drop)
}

/// The content and mode of a plain file of up to `limit` bytes, in four system calls. None if it is
/// anything else or another user's, cannot be read, or changes its length meanwhile.
pub fn read_small(path: &Path, limit: u64) -> Option<(Vec<u8>, u32)> {
    let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
    // Otherwise reading a new file also writes its time of access. Only its owner may ask this.
    #[cfg(target_os = "linux")]
    let flags = flags | libc::O_NOATIME;
    let mut file = File::options().read(true).custom_flags(flags).open(path).ok()?;
    let found = file.metadata().ok().filter(|it| it.is_file() && it.len() <= limit)?;
    // Asking for one byte more shows that the end has been reached.
    let mut bytes = vec![0; found.len() as usize + 1];
    let length = file.read(&mut bytes).ok().filter(|length| *length as u64 == found.len())?;
    bytes.truncate(length);
    Some((bytes, found.mode()))
}

/// The user that this process's files belong to.
pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Only root can give a file away. For anyone else the copy is theirs, as with `cp -p`.
pub(crate) fn copy_owner(from: &Metadata, to: &Path) {
    let own = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    if (from.uid(), from.gid()) != own {
        let _ = lchown(to, Some(from.uid()), Some(from.gid()));
    }
}

pub(crate) fn set_modified(path: &Path, Time(tv_sec, nanoseconds): Time) -> io::Result<()> {
    let times = Timestamps {
        last_access: Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT },
        last_modification: Timespec { tv_sec, tv_nsec: nanoseconds as _ },
    };
    Ok(rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

/// Gives a file the present as its modification time.
pub fn set_modified_now(path: &Path) -> io::Result<()> {
    set_modified(path, Time::of(std::time::SystemTime::now()))
}

pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Whether two entries have the same type, mode and content. What cannot be read counts as
/// different.
pub(crate) fn alike((a, a_stamp): (&Path, Stamp), (b, b_stamp): (&Path, Stamp)) -> bool {
    let outline = |stamp: Stamp| (stamp.kind, stamp.mode, stamp.size);
    outline(a_stamp) == outline(b_stamp)
        && match a_stamp.kind {
            Kind::File => same_bytes(a, b).unwrap_or(false),
            Kind::Symlink => fs::read_link(a).is_ok_and(|a| fs::read_link(b).is_ok_and(|b| a == b)),
            Kind::Folder | Kind::Special => true,
        }
}

fn same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
    let (mut a, mut b) = (open(a)?, open(b)?);
    loop {
        let (left, right) = (a.fill_buf()?, b.fill_buf()?);
        let length = left.len().min(right.len());
        if length == 0 || left[..length] != right[..length] {
            return Ok(left.is_empty() && right.is_empty());
        }
        a.consume(length);
        b.consume(length);
    }
}

/// Removes a folder and all in it, even subfolders whose mode forbids that. Absence is success.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    if_present(fs::remove_dir_all(path)).map(drop).or_else(|error| match error.kind() {
        io::ErrorKind::PermissionDenied => unlock(path).and_then(|()| fs::remove_dir_all(path)),
        _ => Err(error),
    })
}

fn unlock(folder: &Path) -> io::Result<()> {
    set_mode(folder, 0o700)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            unlock(&entry.path())?;
        }
    }
    Ok(())
}

/// How to write a file so that a reader, or the next process after a crash, finds all of it or none.
#[derive(Debug, Clone, Copy)]
pub struct AtomicWrite {
    /// The mode of a new file, before the umask. An existing file keeps its own.
    pub new_mode: u32,
    /// Whether the content is on the disk before it takes the file's place.
    pub sync: bool,
}

impl AtomicWrite {
    /// Writes `content` to `path`. A symlink there is replaced, not followed.
    pub fn write(self, path: &Path, content: &[u8]) -> io::Result<()> {
        let mut draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(self.new_mode))
            .tempfile_in(path.parent().unwrap_or(path))?;
        if let Some(existing) = fs::symlink_metadata(path).ok().filter(Metadata::is_file) {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        io::Write::write_all(draft.as_file_mut(), content)?;
        if self.sync {
            draft.as_file().sync_all()?;
        }
        Ok(draft.persist(path).map(drop)?)
    }
}

/// An [`AtomicWrite`] with the usual mode and no sync.
pub fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    AtomicWrite { new_mode: 0o666, sync: false }.write(path, content)
}
