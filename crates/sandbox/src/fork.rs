//! System calls for a helper process that is forked and never runs another program.
#![expect(unsafe_code, reason = "the standard library has none of these calls")]

use std::mem;

/// A host waits for the output pipes to close, so a helper must hold none of them.
pub(crate) fn close_all_but(mut kept: [i32; 2]) {
    kept.sort_unstable();
    let [low, high] = kept;
    for (first, last) in [(0, low - 1), (low + 1, high - 1), (high + 1, i32::MAX)] {
        if first <= last {
            // SAFETY: the helper never returns to the code that owns these descriptors.
            unsafe { libc::syscall(libc::SYS_close_range, first, last, 0) };
        }
    }
}

pub(crate) fn all_signals() -> libc::sigset_t {
    // SAFETY: `sigfillset` initialises the set.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigfillset(&mut set);
        set
    }
}

/// Returns the mask that was replaced.
pub(crate) fn set_signal_mask(mask: &libc::sigset_t) -> libc::sigset_t {
    // SAFETY: both sets are valid for the call.
    unsafe {
        let mut old = mem::zeroed();
        libc::sigprocmask(libc::SIG_SETMASK, mask, &mut old);
        old
    }
}
