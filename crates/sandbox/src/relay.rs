//! Passes a signal on to the command only if it was sent to Shepherd alone. One that was sent to
//! the process group has reached the command already.
//!
//! The two look the same to the process that gets them. So an idle process joins the group with
//! every signal blocked, and passes on only those that it has not been sent itself.
#![expect(unsafe_code, reason = "forks, and works in the copy of a threaded process")]

use std::io::{self, PipeReader, PipeWriter, Read};
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::{fs, mem, ptr};

use rustix::process::{Pid, WaitOptions, waitpid};

use crate::fork::{all_signals, close_all_but, set_signal_mask};
use crate::signals::{relay_through, send};

/// The idle process, which ends when this is dropped or Shepherd is killed.
pub(crate) struct SignalRelay {
    pid: i32,
    _pipe: PipeWriter,
}

impl SignalRelay {
    /// Takes over passing signals on to `command`.
    pub(crate) fn start(command: i32) -> io::Result<Self> {
        let (signals, pipe) = io::pipe()?;
        let arguments = arguments().ok_or(io::ErrorKind::NotFound)?;
        let mask = set_signal_mask(&all_signals());
        // SAFETY: the child makes system calls only, and never returns.
        let started = match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => relay(signals, command, arguments),
            pid => {
                relay_through(Some(pipe.as_raw_fd()));
                Ok(Self { pid, _pipe: pipe })
            }
        };
        set_signal_mask(&mask);
        started
    }
}

impl Drop for SignalRelay {
    fn drop(&mut self) {
        relay_through(None);
        send(self.pid, libc::SIGKILL);
        let reap = || waitpid(Pid::from_raw(self.pid), WaitOptions::empty());
        let _ = rustix::io::retry_on_intr(reap);
    }
}

/// The addresses of this process's command line.
fn arguments() -> Option<Range<usize>> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ').skip(45).map(str::parse);
    Some(fields.next()?.ok()?..fields.next()?.ok()?).filter(|range| range.start != 0)
}

fn relay(mut signals: PipeReader, command: i32, arguments: Range<usize>) -> ! {
    close_all_but([signals.as_raw_fd(); 2]);
    // It takes another name and command line. Otherwise `pkill shepherd` would signal it too, and
    // would look like a signal to the group.
    let _ = rustix::thread::set_name(c"signal-relay");
    // SAFETY: the kernel gave these addresses, which are on the stack and are not read again.
    unsafe {
        ptr::write_bytes(
            ptr::with_exposed_provenance_mut::<u8>(arguments.start),
            0,
            arguments.len(),
        );
    }
    let mut signal = [0];
    while signals.read_exact(&mut signal).is_ok() {
        let signal = signal[0].into();
        // SAFETY: the set and the time are initialised, and the details are not asked for.
        let reached_command = unsafe {
            let mut set = mem::zeroed();
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, signal);
            // A group's newer members are signalled first, so there is nothing to wait for.
            libc::sigtimedwait(&set, ptr::null_mut(), &mem::zeroed()) == signal
                && libc::getpgid(command) == libc::getpgrp()
        };
        if !reached_command {
            send(command, signal);
        }
    }
    // SAFETY: ends the process without running anything of Shepherd's.
    unsafe { libc::_exit(0) }
}
