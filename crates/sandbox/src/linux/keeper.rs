//! The small process between Shepherd and a staged command.
//!
//! The keeper stays outside the view. It maps the command's ids, adopts whatever the command leaves
//! running, and holds the stage's lease until the last of those has ended. It never calls `exec`,
//! so like the code in `namespace` it makes system calls only.
#![expect(unsafe_code, reason = "forks, and works between `fork` and `exec`")]

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::CWD;
use rustix::io::Errno;
use rustix::process::{Signal, WaitOptions, getpid, setpgid, setsid, wait};

use super::namespace::{ENTER, Entrance, MAP_IDS, Step, UNSHARE, open_folder};
use super::plan::Plan;
use crate::fork::{all_signals, close_all_but, set_signal_mask};
use crate::process::{Exit, Launch, RunError, Running, readable, supervise};
use crate::signals::send;
use crate::store::KEEPER_NAME;

/// Tells the keeper that Shepherd has been killed.
const ORPHANED: Signal = Signal::TERM;

/// What Shepherd hears from the keeper and from the command's process before its `exec`.
enum Report {
    Started { pid: i32 },
    Failed { step: i32, errno: i32 },
    Ended { status: i32, lingering: bool },
}

impl Report {
    /// One short write is atomic. It fails only if Shepherd is gone, and then nobody needs it.
    fn send(self, mut pipe: &PipeWriter) {
        let words = match self {
            Self::Started { pid } => [0, pid, 0],
            Self::Failed { step, errno } => [1, step, errno],
            Self::Ended { status, lingering } => [2, status, lingering.into()],
        };
        let _ = pipe.write(words.map(i32::to_ne_bytes).as_flattened());
    }

    fn receive(pipe: &mut PipeReader) -> io::Result<Self> {
        let mut words = [[0; 4]; 3];
        pipe.read_exact(words.as_flattened_mut())?;
        Ok(match words.map(i32::from_ne_bytes) {
            [0, pid, _] => Self::Started { pid },
            [1, step, errno] => Self::Failed { step, errno },
            [_, status, lingering] => Self::Ended { status, lingering: lingering != 0 },
        })
    }
}

/// Runs a command, and gives its keeper's process id too.
pub(crate) fn run(
    stage: &Path,
    plan: Plan,
    lease: File,
    launch: &Launch,
) -> Result<(Exit, u32), RunError> {
    let entrance = Arc::new(Entrance::new(stage, plan, &launch.dir)?);
    let (mut reports, pipe) = io::pipe()?;
    let own_group = launch.limit.is_some();
    let keeper = Keeper { entrance: Arc::clone(&entrance), pipe, lease, own_group };
    let mut keeper_id = 0;
    let exit = supervise(launch, |mut command| {
        // SAFETY: `split` allocates nothing and takes no lock.
        unsafe { command.pre_exec(move || keeper.split()) };
        let spawned = command.spawn();
        keeper_id = spawned.as_ref().map_or(0, Child::id);
        // This closes Shepherd's own copies of the lease and of the pipe's writing end.
        drop(command);
        match (Report::receive(&mut reports), spawned) {
            (Ok(Report::Started { pid }), Ok(keeper)) => Ok(Kept { keeper, pid, reports }),
            (_, Ok(_)) => Err(io::Error::other("the command's keeper was killed").into()),
            (_, Err(error)) => Err(match Report::receive(&mut reports) {
                Ok(Report::Failed { step, errno }) => {
                    let (step, cause) = (entrance.describe(step), Errno::from_raw_os_error(errno));
                    RunError::Unavailable(format!("cannot {step}: {cause}"))
                }
                _ => RunError::Start(error),
            }),
        }
    })?;
    Ok((exit, keeper_id))
}

/// A command and its keeper, as Shepherd sees them.
struct Kept {
    keeper: Child,
    pid: i32,
    reports: PipeReader,
}

impl Running for Kept {
    fn pid(&self) -> i32 {
        self.pid
    }

    fn has_ended(&mut self) -> io::Result<bool> {
        readable(&self.reports, Duration::ZERO)
    }

    fn ends_within(&self, wait: Duration) -> io::Result<bool> {
        readable(&self.reports, wait)
    }

    fn finish(mut self) -> io::Result<(ExitStatus, bool)> {
        let Ok(Report::Ended { status, lingering }) = Report::receive(&mut self.reports) else {
            // The keeper was killed, and nothing says that the command was.
            return Ok((self.keeper.wait()?, false));
        };
        if !lingering {
            self.keeper.wait()?;
        }
        Ok((ExitStatus::from_raw(status), lingering))
    }
}

/// One side of the talk between the keeper and the command's process.
type Line = (PipeReader, PipeWriter);

struct Keeper {
    entrance: Arc<Entrance>,
    pipe: PipeWriter,
    lease: File,
    own_group: bool,
}

impl Keeper {
    /// Forks. The parent stays as the keeper; the child returns, inside the view, to be `exec`ed.
    fn split(&self) -> io::Result<()> {
        rustix::process::set_child_subreaper(Some(getpid()))?;
        // Pipes, because Codex's sandbox refuses `send` on any socket.
        let ((from_command, to_keeper), (from_keeper, to_command)) = (io::pipe()?, io::pipe()?);
        let (outer, inner) = ((from_command, to_command), (from_keeper, to_keeper));
        let mask = set_signal_mask(&all_signals());
        rustix::process::set_parent_process_death_signal(Some(ORPHANED))?;
        // SAFETY: this process has one thread, and both sides go on with system calls only.
        match unsafe { libc::fork() } {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                drop(outer);
                self.become_command(inner).map_err(|(step, errno)| {
                    Report::Failed { step, errno: errno.raw_os_error() }.send(&self.pipe);
                    io::Error::from(errno)
                })?;
                set_signal_mask(&mask);
                Ok(())
            }
            command => {
                drop(inner);
                Report::Started { pid: command }.send(&self.pipe);
                self.map_ids(outer);
                self.keep(command)
            }
        }
    }

    fn become_command(&self, (mut from, mut to): Line) -> Result<(), (Step, Errno)> {
        let unshared = self.entrance.unshare();
        // Always waits for the keeper's answer, so that its report comes before any from here.
        // `/proc` may number processes differently from this process's own pid namespace.
        let mut name = [0; 16];
        let _ = rustix::fs::readlinkat_raw(CWD, c"/proc/self", &mut name[..15]);
        let mut answer = libc::EIO.to_ne_bytes();
        let _ = to.write_all(&name).and_then(|()| from.read_exact(&mut answer));
        unshared.map_err(|errno| (UNSHARE, errno))?;
        if let errno @ 1.. = i32::from_ne_bytes(answer) {
            return Err((MAP_IDS, Errno::from_raw_os_error(errno)));
        }
        if self.own_group {
            setpgid(None, None).map_err(|errno| (ENTER, errno))?;
        }
        self.entrance.enter()?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))
            .map_err(|errno| (ENTER, errno))
    }

    fn map_ids(&self, (mut from, mut to): Line) {
        let mut name = [0; 16];
        let mapped = from.read_exact(&mut name).map_err(|_| Errno::IO).and_then(|()| {
            let name = CStr::from_bytes_until_nul(&name).map_err(|_| Errno::INVAL)?;
            self.entrance.map_ids(open_folder(open_folder(CWD, c"/proc")?, name)?.as_fd())
        });
        let _ = to.write_all(&mapped.err().map_or(0, Errno::raw_os_error).to_ne_bytes());
    }

    fn keep(&self, command: i32) -> ! {
        // A host ends a command by killing its group. The keeper has to see what survives that.
        let _ = setsid();
        let _ = rustix::thread::set_name(KEEPER_NAME);
        let _ = rustix::process::chdir(c"/");
        close_all_but([self.pipe.as_raw_fd(), self.lease.as_raw_fd()]);
        let mut running = true;
        loop {
            let (status, lingering) = reap(command);
            if let Some(status) = status {
                running = false;
                Report::Ended { status, lingering }.send(&self.pipe);
            }
            if !lingering {
                // SAFETY: ends the process without running anything of Shepherd's.
                unsafe { libc::_exit(0) }
            }
            // SAFETY: the set is initialised, and the details are not asked for.
            let signal = unsafe { libc::sigwaitinfo(&all_signals(), ptr::null_mut()) };
            if running && signal == ORPHANED.as_raw() && self.is_orphaned() {
                send(if self.own_group { -command } else { command }, libc::SIGKILL);
            }
        }
    }

    /// Others may send the same signal, but only Shepherd's end closes the pipe.
    fn is_orphaned(&self) -> bool {
        // The writing end of a pipe is never readable, so this is true only of its error.
        readable(&self.pipe, Duration::ZERO).unwrap_or(false)
    }
}

/// Collects every child that has ended: the command's status if it is one, and whether any remain.
fn reap(command: i32) -> (Option<i32>, bool) {
    let mut found = None;
    loop {
        match wait(WaitOptions::NOHANG) {
            Ok(Some((pid, status))) if pid.as_raw_pid() == command => found = Some(status.as_raw()),
            Ok(Some(_)) => {}
            Ok(None) => return (found, true),
            Err(_) => return (found, false),
        }
    }
}
