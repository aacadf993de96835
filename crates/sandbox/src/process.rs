//! Starts a command and waits for it, on a view or in place.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io::{self, PipeReader, Read};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::signals::{SignalGuard, send};

/// How often a command with a time limit or captured output is looked at.
const TICK: Duration = Duration::from_millis(5);
/// A command that ends sooner than this is spared the cost of a signal relay.
#[cfg(target_os = "linux")]
const BRIEF: Duration = Duration::from_millis(100);
/// The most that a pipe can hold, and so the most that a command can have left in it.
const PIPE_CAPACITY: usize = 1 << 20;

/// A command to run.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    /// The program, looked up in `PATH`.
    pub program: OsString,
    /// Its arguments.
    pub args: Vec<OsString>,
    /// The absolute folder that it starts in.
    pub dir: PathBuf,
    /// Variables added to this process's own.
    pub env: Vec<(OsString, OsString)>,
    /// After this long it is killed, with its process group.
    pub limit: Option<Duration>,
    /// Keep this many bytes from the end of its output, in place of sharing this process's streams.
    pub capture: Option<usize>,
}

/// How a command ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Exit {
    /// Its own status.
    pub status: ExitStatus,
    /// It was killed for passing its time limit.
    pub timed_out: bool,
    /// The end of its standard output and error, interleaved, if they were captured.
    pub tail: Vec<u8>,
    /// It left a process running on the view.
    pub lingering: bool,
}

impl Exit {
    /// The status as a shell gives it: 128 more than the signal, if one ended the command.
    pub fn code(&self) -> u8 {
        let code = self.status.code().or(self.status.signal().map(|signal| 128 + signal));
        code.and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX)
    }
}

/// Why a command did not run.
#[derive(Debug, thiserror::Error)]
pub enum RunError {
    /// This system cannot give it a view. It was not started.
    #[error("{0}")]
    Unavailable(String),
    /// The program could not be started.
    #[error(transparent)]
    Start(io::Error),
    /// Preparing for it or waiting for it failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

pub(crate) trait Running {
    fn pid(&self) -> i32;
    fn has_ended(&mut self) -> io::Result<bool>;
    #[cfg(target_os = "linux")]
    fn ends_within(&self, wait: Duration) -> io::Result<bool>;
    /// Its status, and whether it left a process on the view.
    fn finish(self) -> io::Result<(ExitStatus, bool)>;
}

impl Running for Child {
    fn pid(&self) -> i32 {
        self.id().cast_signed()
    }

    fn has_ended(&mut self) -> io::Result<bool> {
        Ok(self.try_wait()?.is_some())
    }

    #[cfg(target_os = "linux")]
    fn ends_within(&self, wait: Duration) -> io::Result<bool> {
        use rustix::process::{Pid, PidfdFlags, pidfd_open};
        readable(&pidfd_open(Pid::from_child(self), PidfdFlags::empty())?, wait)
    }

    fn finish(mut self) -> io::Result<(ExitStatus, bool)> {
        Ok((self.wait()?, false))
    }
}

/// Runs a command on the real tree.
pub fn run_in_place(launch: &Launch) -> Result<Exit, RunError> {
    supervise(launch, |mut command| {
        if launch.limit.is_some() {
            command.process_group(0);
        }
        command.spawn().map_err(RunError::Start)
    })
}

/// Runs `launch`. `start` gives the command a process group of its own if it has a time limit.
pub(crate) fn supervise<R: Running>(
    launch: &Launch,
    start: impl FnOnce(Command) -> Result<R, RunError>,
) -> Result<Exit, RunError> {
    let mut command = Command::new(&launch.program);
    command.args(&launch.args).current_dir(&launch.dir).envs(launch.env.iter().cloned());
    let mut tail = Tail { pipe: None, bytes: VecDeque::new(), keep: launch.capture.unwrap_or(0) };
    if launch.capture.is_some() {
        let (reader, writer) = io::pipe()?;
        command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        tail.pipe = Some(reader);
    }
    let guard = SignalGuard::raise();
    let mut running = start(command)?;
    let target = if launch.limit.is_some() { -running.pid() } else { running.pid() };
    guard.forward_to(target);
    // Without a relay, a signal sent to the whole process group reaches the command twice:
    // directly, and passed on by Shepherd.
    #[cfg(target_os = "linux")]
    let _relay = (target > 0 && tail.pipe.is_none() && !running.ends_within(BRIEF).unwrap_or(true))
        .then(|| crate::relay::SignalRelay::start(target).ok());
    let began = Instant::now();
    let mut timed_out = false;
    while (launch.limit.is_some() || tail.pipe.is_some()) && !running.has_ended()? {
        if !timed_out && launch.limit.is_some_and(|limit| began.elapsed() >= limit) {
            timed_out = true;
            send(target, libc::SIGKILL);
        }
        match tail.pipe {
            Some(_) => _ = tail.read(TICK)?,
            None => pause(&running),
        }
    }
    let ended = running.finish();
    guard.forward_to(0);
    let (status, lingering) = ended?;
    tail.drain()?;
    Ok(Exit { status, timed_out, tail: tail.bytes.into(), lingering })
}

/// Waits for a [`TICK`], or less if the system can tell that the command has ended.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn pause(running: &impl Running) {
    #[cfg(target_os = "linux")]
    if running.ends_within(TICK).is_ok() {
        return;
    }
    std::thread::sleep(TICK);
}

/// The end of a command's output.
struct Tail {
    pipe: Option<PipeReader>,
    bytes: VecDeque<u8>,
    keep: usize,
}

impl Tail {
    /// Takes what arrives within `wait`, and says how much that was.
    fn read(&mut self, wait: Duration) -> io::Result<usize> {
        let Some(pipe) = &mut self.pipe else { return Ok(0) };
        if !readable(pipe, wait)? {
            return Ok(0);
        }
        let mut buffer = [0; 1 << 16];
        let length = pipe.read(&mut buffer)?;
        if length == 0 {
            self.pipe = None;
        }
        self.bytes.extend(&buffer[..length]);
        self.bytes.drain(..self.bytes.len().saturating_sub(self.keep));
        Ok(length)
    }

    /// Does not wait for the pipe to close: a process left running may hold it open, and write on.
    fn drain(&mut self) -> io::Result<()> {
        let mut taken = 0;
        while let length @ 1.. = self.read(Duration::ZERO)?
            && taken + length < PIPE_CAPACITY
        {
            taken += length;
        }
        Ok(())
    }
}

pub(crate) fn readable(pipe: &impl AsFd, wait: Duration) -> io::Result<bool> {
    let wait = Timespec::try_from(wait).map_err(io::Error::other)?;
    let ready = || poll(&mut [PollFd::new(pipe, PollFlags::IN)], Some(&wait));
    Ok(rustix::io::retry_on_intr(ready)? > 0)
}
