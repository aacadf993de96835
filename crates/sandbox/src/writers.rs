//! Tells whether a file is being written through a descriptor, which a rename would cut off.
#![cfg_attr(target_os = "linux", expect(unsafe_code, reason = "leases have no safe form"))]

use std::path::Path;

/// Whether some process has this file open for writing. False where that cannot be told, as for
/// another user's file.
#[cfg(target_os = "linux")]
pub fn has_writer(path: &Path) -> bool {
    use std::os::fd::AsRawFd;

    use rustix::fs::{Mode, OFlags, open};

    const F_SETSIG: libc::c_int = 10;
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let Ok(file) = open(path, flags, Mode::empty()) else { return false };
    // The kernel grants a read lease only if there is no writer. It ends when the file is closed;
    // a writer that comes before then raises a signal, so that has to be one that does nothing.
    // SAFETY: the descriptor is open, and neither call touches memory.
    let refused = unsafe {
        libc::fcntl(file.as_raw_fd(), F_SETSIG, libc::SIGURG) == 0
            && libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, libc::F_RDLCK) != 0
    };
    refused && std::io::Error::last_os_error().raw_os_error() == Some(libc::EAGAIN)
}

/// Whether some process has this file open for writing, which only Linux tells.
#[cfg(not(target_os = "linux"))]
pub fn has_writer(_: &Path) -> bool {
    false
}
