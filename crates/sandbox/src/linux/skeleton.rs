//! Copies the top of a tree into memory, as the lower layer of a view that is pieced together.
//!
//! This runs between `fork` and `exec`, so it makes system calls only.

use std::ffi::{CStr, CString};
use std::os::fd::{AsFd, BorrowedFd};

use rustix::fs::{
    AtFlags, Gid, Mode, OFlags, Stat, Timespec, Timestamps, Uid, chmodat, chownat, fstat, mkdirat,
    openat, sendfile, statat, symlinkat, utimensat,
};
use rustix::io::{Errno, Result};

/// One step in building a skeleton, about a path relative to the root.
#[derive(Debug)]
pub(super) struct Piece(pub(super) CString, pub(super) Shape);

#[derive(Debug)]
pub(super) enum Shape {
    Folder,
    /// The folder is complete, and takes the real one's attributes.
    Filled,
    /// An empty file to mount on.
    Placeholder,
    Copy,
    Link(CString),
}

impl Piece {
    pub(super) fn build(&self, real: BorrowedFd, skeleton: BorrowedFd) -> Result<()> {
        let Self(path, shape) = self;
        let create = || {
            openat(skeleton, path, OFlags::WRONLY | OFlags::CREATE | OFlags::CLOEXEC, Mode::RUSR)
        };
        let like_real =
            || make_like(&statat(real, path, AtFlags::SYMLINK_NOFOLLOW)?, skeleton, path, shape);
        let built = match shape {
            Shape::Folder => mkdirat(skeleton, path, Mode::RWXU),
            Shape::Filled => like_real(),
            Shape::Placeholder => create().map(drop),
            Shape::Link(target) => symlinkat(target, skeleton, path).and_then(|()| like_real()),
            Shape::Copy => openat(real, path, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())
                .and_then(|from| {
                    let to = create()?;
                    while sendfile(to.as_fd(), from.as_fd(), None, 1 << 30)? > 0 {}
                    make_like(&fstat(from)?, skeleton, path, shape)
                }),
        };
        // The real one may have been removed since the plan was made.
        built.or_else(|error| if error == Errno::NOENT { Ok(()) } else { Err(error) })
    }
}

fn make_like(real: &Stat, skeleton: BorrowedFd, path: &CStr, shape: &Shape) -> Result<()> {
    let (owner, group) = (Uid::from_raw(real.st_uid), Gid::from_raw(real.st_gid));
    // An owner that the namespace does not map cannot be given.
    let _ = chownat(skeleton, path, Some(owner), Some(group), AtFlags::SYMLINK_NOFOLLOW);
    if !matches!(shape, Shape::Link(_)) {
        chmodat(skeleton, path, Mode::from_raw_mode(real.st_mode), AtFlags::empty())?;
    }
    let time = Timespec { tv_sec: real.st_mtime as _, tv_nsec: real.st_mtime_nsec as _ };
    let times = Timestamps { last_access: time, last_modification: time };
    utimensat(skeleton, path, &times, AtFlags::SYMLINK_NOFOLLOW)
}
