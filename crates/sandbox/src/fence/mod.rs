//! Runs a command on the real tree, and has the kernel ask before each of its writes.
//!
//! There are three processes. The *front* is the one that calls [`run`]. It forks a *supervisor*,
//! which starts the *command* under a seccomp filter and answers for it and all its descendants.
//!
//! ```text
//! system call -> resolved path -> Judge -> rules -> Journal -> the call goes on, or fails
//! ```
//!
//! The fence knows nothing of scopes: a [`Judge`] says how each path stands. Whatever may have to
//! be told or undone is in the [`Journal`] before the call goes on. So any process can
//! [sweep](Record::sweep) afterwards, even if the front and the supervisor were killed.
//!
//! It needs Linux 5.14 on x86-64 or arm64. Elsewhere [`run`] gives [`RunError::Unavailable`].
#![cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    expect(dead_code, reason = "only the supervisor writes a journal")
)]

mod journal;
mod judge;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod linux;
mod probe;
mod sweep;

use std::path::Path;
use std::process::Child;

pub use self::journal::{Basis, Journal, Journals, Lingering, Record, Refused, Trace};
pub use self::judge::{Judge, Question, Reason, Standing, Touch};
pub use self::probe::probe;
pub use self::sweep::{Changed, Swept};
use crate::process::{Exit, Launch, RunError};

/// How many refusals a command is told of as they happen. The journal has them all.
pub const MOST_TOLD: usize = 20;
/// The name under which the supervisor of processes left running shows among the processes.
pub const SUPERVISOR_NAME: &str = "shepherd-fence";

/// A fenced command that has ended.
#[derive(Debug)]
pub struct Fenced {
    /// How it ended.
    pub exit: Exit,
    /// Its supervisor was killed, and took the command with it.
    pub unsupervised: bool,
    _supervisor: Exiting,
}

/// A supervisor with nothing left to do. It is collected on drop, so that the caller's own work
/// overlaps with its exit.
#[derive(Debug)]
struct Exiting(Option<Child>);

impl Drop for Exiting {
    fn drop(&mut self) {
        drop(self.0.take().map(|mut supervisor| supervisor.wait()));
    }
}

/// Runs a command inside the fence. With [`RunError::Unavailable`] it has not been started.
///
/// `root` is the work tree, in which a hard-linked file's other names are looked for. The caller
/// sweeps `journal` afterwards, and removes it.
///
/// The supervisor is a fork of this process that closes every descriptor, and then uses its own copy
/// of `judge`. So `judge` must hold no open file or database yet, and no other thread may hold a
/// lock that it needs.
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn run(
    root: &Path,
    journal: &Journal,
    judge: &mut dyn Judge,
    launch: &Launch,
) -> Result<Fenced, RunError> {
    linux::run(root, journal, judge, launch)
}

/// Runs a command inside the fence, which this system does not have.
#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
pub fn run(_: &Path, _: &Journal, _: &mut dyn Judge, _: &Launch) -> Result<Fenced, RunError> {
    Err(RunError::Unavailable("is not Linux on x86-64 or arm64".to_owned()))
}

/// Does slow work of a [`Judge`]'s, such as running git, so that a signal does not meanwhile fail
/// another process's write with `EINTR`.
pub fn while_receiving<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    let work = || linux::while_receiving(work);
    work()
}
