//! The fence as the process that asked for it sees it.
#![expect(unsafe_code, reason = "works between `fork` and `exec`")]

use std::cell::Cell;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, ExitStatus};
use std::time::Duration;

use super::calls::{ABIS, Calls};
use super::filter;
use super::start::{Failure, Setup, split};
use crate::fence::{Exiting, Fenced, Journal, Judge};
use crate::process::{Launch, RunError, Running, readable, supervise};
use crate::signals::send;

/// What the front hears from the supervisor.
pub(super) enum Report {
    /// The probe has passed, and the command is about to start.
    Started {
        pid: i32,
    },
    /// The command will not be started.
    Failed(Failure),
    Ended {
        status: i32,
        lingering: bool,
    },
}

impl Report {
    /// One short write is atomic. It fails only if the front is gone.
    pub(super) fn send(self, mut pipe: &PipeWriter) -> io::Result<()> {
        let words = match self {
            Self::Started { pid } => [0, pid, 0],
            Self::Failed(failure) => [1, failure.step as i32, failure.errno],
            Self::Ended { status, lingering } => [2, status, lingering.into()],
        };
        pipe.write_all(words.map(i32::to_ne_bytes).as_flattened())
    }

    fn receive(pipe: &mut PipeReader) -> io::Result<Self> {
        let mut words = [[0; 4]; 3];
        pipe.read_exact(words.as_flattened_mut())?;
        Ok(match words.map(i32::from_ne_bytes) {
            [0, pid, _] => Self::Started { pid },
            [1, step, errno] => Self::Failed(Failure::from_words(step, errno)),
            [_, status, lingering] => Self::Ended { status, lingering: lingering != 0 },
        })
    }
}

pub(in crate::fence) fn run(
    root: &Path,
    journal: &Journal,
    judge: &mut dyn Judge,
    launch: &Launch,
) -> Result<Fenced, RunError> {
    let abis = ABIS.map(Calls::of);
    let (mut reports, pipe) = io::pipe()?;
    let own_group = launch.limit.is_some();
    let program = filter::compile(&abis);
    let mut setup = Setup { root, journal, judge, abis: &abis, program, pipe, own_group };
    let after = Cell::new((None, false));
    let exit = supervise(launch, |mut command| {
        let address = (&raw mut setup).expose_provenance();
        // SAFETY: the closure runs only in the fork that `spawn` makes just below. That has its own
        // copy of `setup` at the same address, and of all that it borrows, and never leaves `spawn`.
        unsafe {
            command.pre_exec(move || split(&mut *std::ptr::with_exposed_provenance_mut(address)))
        };
        let spawned = command.spawn();
        // This closes the front's own copies of the pipes' writing ends.
        drop((command, setup));
        match (Report::receive(&mut reports), spawned) {
            (Ok(Report::Failed(failure)), spawned) => {
                drop(Exiting(spawned.ok()));
                Err(RunError::Unavailable(failure.to_string()))
            }
            (Ok(Report::Started { pid }), Ok(supervisor)) => {
                Ok(Supervised { supervisor, pid, own_group, reports, after: &after })
            }
            (_, Err(error)) => Err(RunError::Start(error)),
            // The report comes before the probe's answer, so the command has not started.
            (_, Ok(supervisor)) => {
                drop(Exiting(Some(supervisor)));
                Err(RunError::Unavailable("killed the fence's supervisor as it started".to_owned()))
            }
        }
    });
    let (supervisor, unsupervised) = after.into_inner();
    let _supervisor = Exiting(supervisor);
    Ok(Fenced { exit: exit?, unsupervised, _supervisor })
}

/// A command and its supervisor.
struct Supervised<'a> {
    supervisor: Child,
    pid: i32,
    own_group: bool,
    reports: PipeReader,
    /// Takes the supervisor if that is exiting, and whether it was killed.
    after: &'a Cell<(Option<Child>, bool)>,
}

impl Running for Supervised<'_> {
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
        if let Ok(Report::Ended { status, lingering }) = Report::receive(&mut self.reports) {
            self.after.set(((!lingering).then_some(self.supervisor), false));
            return Ok((ExitStatus::from_raw(status), lingering));
        }
        // The kernel kills the command. What that started can open nothing more for writing.
        if self.own_group {
            send(-self.pid, libc::SIGKILL);
        }
        self.after.set((Some(self.supervisor), true));
        Ok((ExitStatus::from_raw(libc::SIGKILL), false))
    }
}
