//! Looks into the thread whose call is waiting: its memory, and its entry in `/proc`.
#![expect(unsafe_code, reason = "reading another process has no safe form")]

use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::fs::FileExt;

use rustix::fs::{Mode, OFlags, open, openat, readlinkat_raw};
use rustix::io::Errno;

const PATH_MAX: usize = libc::PATH_MAX as usize;
/// No read crosses a multiple of this, so none reaches into a page that is not mapped.
const PAGE: u64 = 4096;
/// Most paths are shorter than this.
pub(super) const USUAL_PATH: usize = 256;

/// Why a call's path was not found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Miss {
    /// The call changes no file that has a name here: it fails by itself, or is about a pipe, a
    /// deleted file or a file system of the caller's own.
    Harmless,
    /// The supervisor cannot follow the path, for this reason, so the caller may not either.
    Failed(Errno),
    /// The supervisor cannot tell what the call is about.
    Unreadable,
}

/// The thread that is being answered.
pub(super) struct Caller {
    thread: u32,
    /// Its folder in `/proc`, kept open since one thread makes many calls in a row.
    folder: Option<OwnedFd>,
    /// Codex's sandbox denies `process_vm_readv`, and leaves only `/proc`.
    reads_by_file: bool,
}

impl Caller {
    pub(super) fn new() -> Self {
        Self { thread: 0, folder: None, reads_by_file: false }
    }

    pub(super) fn turn_to(&mut self, thread: u32) {
        if thread != self.thread {
            (self.thread, self.folder) = (thread, None);
        }
    }

    pub(super) fn thread(&self) -> u32 {
        self.thread
    }

    /// The name of its program.
    pub(super) fn program(&self) -> String {
        let name = fs::read(format!("/proc/{}/comm", self.thread)).unwrap_or_default();
        String::from_utf8_lossy(&name).trim_end().to_owned()
    }

    /// Does something in its folder in `/proc`.
    pub(super) fn in_folder<T>(
        &mut self,
        mut action: impl FnMut(BorrowedFd) -> Result<T, Errno>,
    ) -> Result<T, Errno> {
        // The open folder may be that of an earlier thread with the same id.
        if let Some(Ok(done)) = self.folder.as_ref().map(|folder| action(folder.as_fd())) {
            return Ok(done);
        }
        let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
        let folder = open(format!("/proc/{}", self.thread), flags, Mode::empty())?;
        action(self.folder.insert(folder).as_fd())
    }

    /// Opens what a link in its folder, such as `cwd`, leads to.
    pub(super) fn follow(&mut self, link: &str) -> Result<OwnedFd, Miss> {
        let flags = OFlags::PATH | OFlags::CLOEXEC;
        self.in_folder(|folder| openat(folder, link, flags, Mode::empty())).map_err(|errno| {
            match errno {
                // The descriptor is not open, or the thread is gone.
                Errno::NOENT | Errno::SRCH => Miss::Harmless,
                Errno::ACCESS | Errno::PERM => Miss::Unreadable,
                errno => Miss::Failed(errno),
            }
        })
    }

    /// Adds the text of a link in its folder to `path`.
    pub(super) fn read_link(&mut self, link: &str, path: &mut Vec<u8>) -> Result<(), Errno> {
        let mut text = [std::mem::MaybeUninit::uninit(); PATH_MAX];
        self.in_folder(|folder| {
            let (text, _) = readlinkat_raw(folder, link, &mut text)?;
            path.extend_from_slice(text);
            Ok(())
        })
    }

    /// The text at `address`, up to its terminator.
    pub(super) fn read_text(&mut self, address: u64) -> Result<Vec<u8>, Miss> {
        let mut text = Vec::new();
        while text.len() < PATH_MAX {
            let (from, at) = (text.len(), address.wrapping_add(text.len() as u64));
            let wanted = if from == 0 { USUAL_PATH } else { PATH_MAX - from };
            text.resize(from + wanted.min((PAGE - at % PAGE) as usize), 0);
            self.read(at, &mut text[from..])?;
            if let Some(end) = text[from..].iter().position(|byte| *byte == 0) {
                text.truncate(from + end);
                return Ok(text);
            }
        }
        Err(Miss::Failed(Errno::NAMETOOLONG))
    }

    pub(super) fn read(&mut self, address: u64, buffer: &mut [u8]) -> Result<(), Miss> {
        // On arm64 the kernel ignores a tag in an address's top byte.
        let address =
            if cfg!(target_arch = "aarch64") { address & (u64::MAX >> 8) } else { address };
        if !self.reads_by_file {
            match self.read_directly(address, buffer) {
                Ok(length) if length == buffer.len() => return Ok(()),
                Ok(_) | Err(Errno::FAULT) => return Err(Miss::Failed(Errno::FAULT)),
                Err(_) => {}
            }
        }
        // It is opened for each read, since after an `exec` it would show the old program.
        let flags = OFlags::RDONLY | OFlags::CLOEXEC;
        let memory = match self.in_folder(|folder| openat(folder, c"mem", flags, Mode::empty())) {
            Ok(memory) => File::from(memory),
            Err(errno @ (Errno::MFILE | Errno::NFILE | Errno::NOMEM)) => {
                return Err(Miss::Failed(errno));
            }
            Err(_) => return Err(Miss::Unreadable),
        };
        self.reads_by_file = true;
        memory.read_exact_at(buffer, address).map_err(|_| Miss::Failed(Errno::FAULT))
    }

    fn read_directly(&self, address: u64, buffer: &mut [u8]) -> Result<usize, Errno> {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec {
            iov_base: std::ptr::without_provenance_mut(address as usize),
            iov_len: buffer.len(),
        };
        // SAFETY: the kernel writes no more than the buffer holds.
        let length =
            unsafe { libc::process_vm_readv(self.thread.cast_signed(), &local, 1, &remote, 1, 0) };
        usize::try_from(length)
            .map_err(|_| Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO))
    }
}
