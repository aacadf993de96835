//! Splits the front's fork into the supervisor and the command, and proves that the fence works
//! before the command starts.
//!
//! The proof is one trapped call, which the supervisor must receive, read and answer. If any of that
//! fails, nothing has run, and the caller can try another way.
#![expect(unsafe_code, reason = "forks, and works between `fork` and `exec`")]

use std::ffi::CStr;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::{fmt, mem, ptr};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::{CWD, Mode, mkdirat};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, Signal, WaitOptions, getpid, waitpid};

use super::caller::Caller;
use super::calls::Calls;
use super::front::Report;
use super::gate::Gate;
use super::inbox;
use super::listener::{Answer, Listener};
use super::recorder::Recorder;
use super::supervisor::Supervisor;
use crate::fence::{Journal, Judge};
use crate::fork::{all_signals, set_signal_mask};
use crate::signals::{restore_defaults, send};

/// The path of the probe's call, which would fail if it were carried out.
const PROBE: &CStr = c"/dev/null/probe";

/// All that the front's fork needs.
pub(super) struct Setup<'a> {
    pub(super) root: &'a Path,
    pub(super) journal: &'a Journal,
    pub(super) judge: &'a mut dyn Judge,
    pub(super) abis: &'a [Calls],
    pub(super) program: Vec<libc::sock_filter>,
    /// To the front.
    pub(super) pipe: PipeWriter,
    pub(super) own_group: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Fork,
    Filter,
    Kernel,
    Read,
    Proc,
}

/// Why there can be no fence here.
#[derive(Debug, Clone, Copy)]
pub(super) struct Failure {
    pub(super) step: Step,
    pub(super) errno: i32,
}

impl Failure {
    pub(super) fn from_words(step: i32, errno: i32) -> Self {
        let steps = [Step::Filter, Step::Kernel, Step::Read, Step::Proc];
        Self { step: steps.into_iter().find(|it| *it as i32 == step).unwrap_or(Step::Fork), errno }
    }
}

impl Step {
    fn failed(self, error: impl Into<io::Error>) -> Failure {
        Failure { step: self, errno: error.into().raw_os_error().unwrap_or(libc::EIO) }
    }
}

/// Ends a sentence that starts "this system".
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = io::Error::from_raw_os_error(self.errno);
        match self.step {
            Step::Fork => write!(f, "cannot start the fence's supervisor: {cause}"),
            Step::Filter if self.errno == libc::EBUSY => {
                f.write_str("already has another program answering this process's system calls")
            }
            Step::Filter => write!(f, "cannot install a seccomp filter with a listener: {cause}"),
            Step::Kernel => f.write_str("lacks the seccomp notifications of Linux 5.14"),
            Step::Read => f.write_str("does not let a process read its own child's memory"),
            Step::Proc => f.write_str("has no `/proc` that shows this process's children"),
        }
    }
}

/// Forks. The parent stays as the supervisor; the child returns, inside the fence, to be `exec`ed.
pub(super) fn split(setup: &mut Setup) -> io::Result<()> {
    let mask = set_signal_mask(&all_signals());
    let (mut from_command, to_supervisor) = io::pipe()?;
    // SAFETY: the default action runs no code. If the signal were ignored, no child could be waited for.
    let on_child = unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    let forked = rustix::process::set_child_subreaper(Some(getpid()))
        .map_err(io::Error::from)
        .and_then(|()| Ok((child_signals()?, setup.journal.duplicate()?, fork_sharing_files()?)));
    let (signals, journal, command) = match forked {
        Ok((signals, journal, Some(command))) => (signals, journal, command),
        Ok((signals, journal, None)) => {
            // Until the descriptors are its own, closing one would close the supervisor's.
            mem::forget((signals, journal, from_command));
            become_command(setup, to_supervisor);
            restore_defaults();
            // SAFETY: this is the action that the signal had.
            unsafe { libc::signal(libc::SIGCHLD, on_child) };
            set_signal_mask(&mask);
            return Ok(());
        }
        Err(error) => give_up(setup, Step::Fork.failed(error), None),
    };
    let (listener, probe) = match prove(&mut from_command, &signals) {
        Ok(proven) => proven,
        Err(failure) => give_up(setup, failure, Some(command)),
    };
    let _ = Report::Started { pid: command.as_raw_pid() }.send(&setup.pipe);
    // A host ends a command by killing its group or closing its terminal. The supervisor has to
    // answer for whatever survives that.
    let _ = rustix::process::setsid();
    listener.answer(probe, Answer::Done);
    let listener = inbox::open(listener);
    let stderr = io::stderr().as_fd().try_clone_to_owned().ok().map(File::from);
    drop((from_command, to_supervisor));
    let kept = [listener.as_fd(), signals.as_fd(), setup.pipe.as_fd(), journal.descriptor()];
    detach(kept.into_iter().chain(stderr.as_ref().map(File::as_fd)).map(|fd| fd.as_raw_fd()));
    let recorder = Recorder::new(Some(journal));
    let mut gate = Gate::new(setup.root, setup.abis, listener, setup.judge, recorder);
    gate.stderr = stderr;
    let supervisor =
        Supervisor { gate, signals, front: &setup.pipe, command, own_group: setup.own_group };
    // A panic must not unwind into the copy of the front's code that this process was forked from.
    exit(catch_unwind(AssertUnwindSafe(|| supervisor.serve())).is_err().into())
}

/// A descriptor that is readable when a child has ended.
fn child_signals() -> io::Result<OwnedFd> {
    // SAFETY: the set is initialised, and on success the descriptor is new.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        libc::sigaddset(&mut set, libc::SIGCHLD);
        match libc::signalfd(-1, &set, libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(OwnedFd::from_raw_fd(descriptor)),
        }
    }
}

/// The listener is born in the child. Sharing descriptors is the one way to pass it that both
/// Docker, which denies `pidfd_getfd`, and Codex's sandbox, which denies `sendmsg`, allow.
fn fork_sharing_files() -> io::Result<Option<Pid>> {
    let (flags, none) = (libc::CLONE_FILES | libc::SIGCHLD, ptr::null_mut::<u8>());
    // SAFETY: with no stack given this is a `fork`, of a process that has one thread.
    match unsafe {
        libc::syscall(libc::SYS_clone, libc::c_long::from(flags), none, none, none, none)
    } {
        -1 => Err(io::Error::last_os_error()),
        pid => Ok(Pid::from_raw(pid as i32)),
    }
}

/// Returns once the supervisor has answered the probe, and otherwise exits.
fn become_command(setup: &Setup, mut supervisor: PipeWriter) {
    let _ = rustix::process::set_parent_process_death_signal(Some(Signal::KILL));
    if setup.own_group {
        let _ = rustix::process::setpgid(None, None);
    }
    let words = match Listener::install(&setup.program) {
        // SAFETY: the range is empty, so this only gives the process its own descriptors.
        Ok(listener) => match unsafe {
            libc::syscall(libc::SYS_close_range, u32::MAX, u32::MAX, libc::CLOSE_RANGE_UNSHARE)
        } {
            0 => [-1, listener.as_fd().as_raw_fd()],
            _ => [Step::Kernel as i32, 0],
        },
        Err(error) => [Step::Filter as i32, Step::Filter.failed(error).errno],
    };
    let is_told = supervisor.write_all(words.map(i32::to_ne_bytes).as_flattened()).is_ok();
    if !(is_told && words[0] < 0 && mkdirat(CWD, PROBE, Mode::empty()).is_ok()) {
        exit(1);
    }
}

/// Takes the listener, and reads the probe. Returns the id of that call, which is still waiting.
fn prove(command: &mut PipeReader, signals: &OwnedFd) -> Result<(Listener, u64), Failure> {
    // Another filter may answer a call by killing the child.
    let wait_for = |source: &dyn AsFd| {
        let mut sources =
            [PollFd::new(&source, PollFlags::IN), PollFd::new(signals, PollFlags::IN)];
        retry_on_intr(|| poll(&mut sources, None))?;
        sources[0].revents().contains(PollFlags::IN).then_some(()).ok_or(Errno::PERM)
    };
    wait_for(command).map_err(|errno| Step::Filter.failed(errno))?;
    let mut words = [[0; 4]; 2];
    command.read_exact(words.as_flattened_mut()).map_err(|error| Step::Fork.failed(error))?;
    let listener = match words.map(i32::from_ne_bytes) {
        // SAFETY: the child made it while the descriptors were shared, and has since left them.
        [-1, descriptor] => unsafe { Listener::from_raw(descriptor) },
        [step, errno] => return Err(Failure::from_words(step, errno)),
    };
    let probe = wait_for(&listener).and_then(|()| listener.receive());
    let probe = probe.map_err(|errno| Step::Kernel.failed(errno))?;
    let require = |holds: bool, step: Step| holds.then_some(()).ok_or(step.failed(Errno::PERM));
    require(listener.can_hand_over(probe.id), Step::Kernel)?;
    // A sandbox with its own process ids may still show its parent's `/proc`.
    let own_name = std::fs::read_link("/proc/self").unwrap_or_default();
    require(own_name.as_os_str() == getpid().as_raw_pid().to_string().as_str(), Step::Proc)?;
    let mut caller = Caller::new();
    caller.turn_to(probe.pid);
    require(
        caller.read_text(probe.data.args[1]).is_ok_and(|it| it == PROBE.to_bytes()),
        Step::Read,
    )?;
    require(caller.follow("cwd").is_ok(), Step::Proc)?;
    Ok((listener, probe.id))
}

fn give_up(setup: &Setup, failure: Failure, command: Option<Pid>) -> ! {
    if let Some(command) = command {
        send(command.as_raw_pid(), libc::SIGKILL);
        let _ = waitpid(Some(command), WaitOptions::empty());
    }
    let _ = Report::Failed(failure).send(&setup.pipe);
    exit(1)
}

/// Lets go of the command's folder and of every descriptor but `kept`. A host waits for the output
/// pipes to close, and the front for the pipe that tells of a failed `exec`.
fn detach(kept: impl Iterator<Item = i32>) {
    let _ = rustix::process::chdir(c"/");
    let mut kept: Vec<_> = kept.chain([-1, i32::MAX]).collect();
    kept.sort_unstable();
    for pair in kept.windows(2).filter(|pair| pair[0] + 1 < pair[1]) {
        // SAFETY: the supervisor never returns to the code that owns these descriptors.
        unsafe { libc::syscall(libc::SYS_close_range, pair[0] + 1, pair[1] - 1, 0) };
    }
    // Otherwise the next files to be opened would take the standard streams' numbers.
    if let Ok(null) = File::options().read(true).write(true).open("/dev/null") {
        mem::forget((rustix::io::dup(&null), rustix::io::dup(&null), null));
    }
}

fn exit(status: i32) -> ! {
    // SAFETY: ends the process without running anything of the front's.
    unsafe { libc::_exit(status) }
}
