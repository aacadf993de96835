//! The descriptor through which the kernel hands over trapped calls, and takes the answers.
#![expect(unsafe_code, reason = "seccomp has no safe form")]

use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::{io, mem};

use libc::{seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp, sock_filter};
use rustix::io::Errno;

/// Asks that the supervisor be woken on the caller's processor, and the caller on the supervisor's.
const SYNC_WAKE_UP: libc::c_ulong = 1;

/// How a trapped call ends.
#[derive(Debug)]
pub(super) enum Answer {
    /// The kernel carries it out.
    Run,
    /// It succeeds without being carried out.
    Done,
    Fail(Errno),
    /// It returns a descriptor for this file.
    Open {
        file: OwnedFd,
        close_on_exec: bool,
    },
}

impl From<io::Error> for Answer {
    fn from(error: io::Error) -> Self {
        Self::Fail(Errno::from_io_error(&error).unwrap_or(Errno::IO))
    }
}

pub(super) struct Listener(OwnedFd);

impl Listener {
    /// Puts this thread, and all that it starts, under `program`.
    pub(super) fn install(program: &[sock_filter]) -> io::Result<Self> {
        rustix::thread::set_no_new_privs(true)?;
        let program =
            libc::sock_fprog { len: program.len() as u16, filter: program.as_ptr().cast_mut() };
        let install = |flags: libc::c_ulong| {
            // Before Linux 5.16, a filter would otherwise turn on costly speculation mitigations.
            let flags = flags
                | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
                | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
            // SAFETY: the kernel only reads the program, and on success returns a new descriptor.
            unsafe {
                match libc::syscall(
                    libc::SYS_seccomp,
                    libc::SECCOMP_SET_MODE_FILTER,
                    flags,
                    &program,
                ) {
                    -1 => Err(io::Error::last_os_error()),
                    descriptor => Ok(Self::from_raw(descriptor as i32)),
                }
            }
        };
        // From Linux 5.19, a signal does not interrupt a call once the supervisor has received it.
        match install(libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV) {
            Err(error) if error.raw_os_error() == Some(libc::EINVAL) => install(0),
            installed => installed,
        }
    }

    /// # Safety
    ///
    /// The descriptor is an open listener that nothing else owns.
    pub(super) unsafe fn from_raw(descriptor: i32) -> Self {
        // SAFETY: the caller vouches for it.
        Self(unsafe { OwnedFd::from_raw_fd(descriptor) })
    }

    /// # Safety
    ///
    /// `argument` is what `request` takes.
    unsafe fn control<T>(&self, request: libc::Ioctl, argument: T) -> Result<(), Errno> {
        // SAFETY: the caller vouches for the argument.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, argument) } {
            -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
            _ => Ok(()),
        }
    }

    /// Makes each round trip several times quicker, from Linux 6.6.
    pub(super) fn wake_in_step(&self) {
        // SAFETY: the request takes the flags by value.
        let _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
    }

    /// The next call. It fails if a signal has interrupted that call meanwhile.
    pub(super) fn receive(&self) -> Result<seccomp_notif, Errno> {
        // SAFETY: the structure is plain numbers, and the kernel wants it zeroed.
        unsafe {
            let mut call: seccomp_notif = mem::zeroed();
            self.control(libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call).map(|()| call)
        }
    }

    /// Whether the caller still waits. If so, all that was read by its thread id was its own.
    pub(super) fn is_waiting(&self, id: u64) -> bool {
        // SAFETY: the request reads one number.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const id) }.is_ok()
    }

    /// Ends a call. A caller that has been killed needs no answer.
    pub(super) fn answer(&self, id: u64, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Run => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done => (0, 0),
            Answer::Fail(errno) => (-errno.raw_os_error(), 0),
            Answer::Open { file, close_on_exec } => {
                match self.hand_over(id, file.as_fd(), close_on_exec) {
                    Ok(()) => return,
                    Err(errno) => (-errno.raw_os_error(), 0),
                }
            }
        };
        let mut response = seccomp_notif_resp { id, val: 0, error, flags };
        // SAFETY: the request takes this structure.
        let _ = unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response) };
    }

    /// Whether a call can be answered with a descriptor, as it can from Linux 5.14. Such a kernel
    /// gets as far as looking for the call, whose id here is one that is not `waiting`.
    pub(super) fn can_hand_over(&self, waiting: u64) -> bool {
        self.hand_over(!waiting, self.0.as_fd(), true) == Err(Errno::NOENT)
    }

    fn hand_over(&self, id: u64, file: BorrowedFd, close_on_exec: bool) -> Result<(), Errno> {
        let request = seccomp_notif_addfd {
            id,
            flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
            srcfd: file.as_raw_fd().cast_unsigned(),
            newfd: 0,
            newfd_flags: if close_on_exec { libc::O_CLOEXEC.cast_unsigned() } else { 0 },
        };
        // SAFETY: the request reads this structure.
        unsafe { self.control(libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const request) }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
