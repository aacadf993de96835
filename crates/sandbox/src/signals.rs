//! Passes the signals that end a process on to the command, so that Shepherd outlives it.
#![expect(unsafe_code, reason = "the standard library has no signal handlers")]

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};
use std::{mem, ptr};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};

const FORWARDED: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// Where signals go, as `kill` takes it: a process, a negated group, or zero for nowhere.
static TARGET: AtomicI32 = AtomicI32::new(0);
/// A pipe to a process that passes signals on in this one's place, or -1.
static RELAY: AtomicI32 = AtomicI32::new(-1);
/// The last signal that arrived.
static RECEIVED: AtomicI32 = AtomicI32::new(0);
/// A signal that arrived while there was nowhere to send it.
static PENDING: AtomicI32 = AtomicI32::new(0);
/// How many guards are up, and the actions that the first one replaced.
static RAISED: Mutex<(usize, Vec<(c_int, libc::sigaction)>)> = Mutex::new((0, Vec::new()));

/// While one exists, a signal that would end this process goes to the running command instead, or
/// waits if there is none. Hold one across a run and its landing.
#[derive(Debug)]
pub struct SignalGuard(());

impl SignalGuard {
    /// Starts catching signals.
    pub fn raise() -> Self {
        let mut raised = RAISED.lock().unwrap_or_else(PoisonError::into_inner);
        if raised.0 == 0 {
            RECEIVED.store(0, SeqCst);
            PENDING.store(0, SeqCst);
            raised.1 = FORWARDED.into_iter().filter_map(catch).collect();
        }
        raised.0 += 1;
        Self(())
    }

    /// The last signal caught.
    pub fn received(&self) -> Option<i32> {
        Some(RECEIVED.load(SeqCst)).filter(|signal| *signal != 0)
    }

    pub(crate) fn forward_to(&self, target: i32) {
        TARGET.store(target, SeqCst);
        let pending = PENDING.swap(0, SeqCst);
        if target != 0 && pending != 0 {
            send(target, pending);
        }
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        let mut raised = RAISED.lock().unwrap_or_else(PoisonError::into_inner);
        raised.0 -= 1;
        if raised.0 == 0 {
            for (signal, action) in raised.1.drain(..) {
                // SAFETY: the action is one that `sigaction` returned for this signal.
                unsafe { libc::sigaction(signal, &action, ptr::null_mut()) };
            }
        }
    }
}

/// Ends a process of Shepherd's when its tether is cut. A forwarded signal would go to the check
/// that it is running, which would then be recorded as failed.
pub(crate) const CUT: c_int = libc::SIGALRM;

/// While one exists, a cut of this process's tether waits. Hold one across what must not be left
/// half done.
#[derive(Debug)]
pub struct Uncut {
    is_outermost: bool,
}

impl Uncut {
    /// Begins to put a cut off.
    pub fn begin() -> Self {
        Self { is_outermost: !Self::mask(libc::SIG_BLOCK) }
    }

    /// Gives whether the signal was blocked before.
    fn mask(how: c_int) -> bool {
        // SAFETY: both sets are valid for the calls, and `sigemptyset` initialises the one that is read.
        unsafe {
            let (mut set, mut old) = (mem::zeroed(), mem::zeroed());
            libc::sigemptyset(&mut set);
            libc::sigaddset(&mut set, CUT);
            libc::pthread_sigmask(how, &set, &mut old);
            libc::sigismember(&old, CUT) == 1
        }
    }
}

impl Drop for Uncut {
    fn drop(&mut self) {
        if self.is_outermost {
            Self::mask(libc::SIG_UNBLOCK);
        }
    }
}

/// Installs the handler and returns the action that it replaced. An ignored signal stays ignored,
/// so that the command inherits that, as under `nohup`.
fn catch(signal: c_int) -> Option<(c_int, libc::sigaction)> {
    // SAFETY: a zeroed `sigaction` is valid, and the handler is async-signal-safe.
    unsafe {
        let mut old: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut old);
        if old.sa_sigaction == libc::SIG_IGN {
            return None;
        }
        let mut new: libc::sigaction = mem::zeroed();
        new.sa_sigaction = forward as *const () as libc::sighandler_t;
        new.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(signal, &new, ptr::null_mut());
        Some((signal, old))
    }
}

/// Takes the handlers off in a fork that is about to become the command, so that a signal which
/// comes before its `exec` ends it.
#[cfg(target_os = "linux")]
pub(crate) fn restore_defaults() {
    for signal in FORWARDED {
        // SAFETY: neither action runs any code.
        unsafe {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
}

extern "C" fn forward(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    RECEIVED.store(signal, SeqCst);
    // SAFETY: with `SA_SIGINFO` the kernel passes a valid `siginfo_t`.
    let typed = matches!(signal, SIGINT | SIGQUIT) && unsafe { (*info).si_pid() } == 0;
    match TARGET.load(SeqCst) {
        0 => PENDING.store(signal, SeqCst),
        1.. if relay(signal) => {}
        // The terminal has signalled the whole foreground group, the command included.
        1.. if typed => {}
        target => send(target, signal),
    }
}

#[cfg(target_os = "linux")]
pub(crate) fn relay_through(pipe: Option<i32>) {
    RELAY.store(pipe.unwrap_or(-1), SeqCst);
}

/// Whether there is a relay, and it has been told.
fn relay(signal: c_int) -> bool {
    let (pipe, byte) = (RELAY.load(SeqCst), [signal as u8]);
    // SAFETY: `write` reads the one byte.
    pipe >= 0 && unsafe { libc::write(pipe, byte.as_ptr().cast(), 1) } == 1
}

pub(crate) fn send(target: i32, signal: c_int) {
    // SAFETY: `kill` touches no memory.
    unsafe { libc::kill(target, signal) };
}

/// Ends this process by `signal`, so that its parent sees what it would have seen of the command.
pub fn die_by(signal: i32) -> ! {
    let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: these calls read only `no_core`, and install no handler.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &no_core);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    std::process::exit(128 + signal)
}
