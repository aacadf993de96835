//! Takes calls from the kernel as early as it can, which is what keeps `EINTR` rare.
//!
//! A signal interrupts a trapped call until the supervisor has received it, and from Linux 5.19 not
//! afterwards. So the supervisor asks to be scheduled promptly, and while it does something slow a
//! second thread receives for it. Using that thread for every call would double a call's cost.
#![expect(unsafe_code, reason = "`sched_setattr` has no safe form")]

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::{io, thread};

use libc::seccomp_notif;
use rustix::event::{PollFd, PollFlags, poll};

use super::listener::Listener;

/// The shortest time slice that Linux grants, in nanoseconds.
const SHORTEST_SLICE: u64 = 100_000;

/// Set only in a supervisor, which is a process with one listener.
static LISTENER: OnceLock<Listener> = OnceLock::new();
/// Calls that have been received and not yet answered, oldest first.
static WAITING: Mutex<VecDeque<seccomp_notif>> = Mutex::new(VecDeque::new());

/// Makes this process the one that answers `listener`.
pub(super) fn open(listener: Listener) -> &'static Listener {
    listener.wake_in_step();
    shorten_time_slice();
    LISTENER.get_or_init(|| listener)
}

/// From Linux 6.12, a process with a short slice preempts others when it wakes. That needs no
/// privilege, and gives it no larger share of the processor.
fn shorten_time_slice() {
    let size = size_of::<libc::sched_attr>() as u32;
    // SAFETY: the structure is plain numbers, and each call is told its size.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size, 0) == 0 {
            attributes.sched_runtime = SHORTEST_SLICE;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        }
    }
}

fn waiting() -> MutexGuard<'static, VecDeque<seccomp_notif>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The oldest call that was received during slow work.
pub(super) fn take() -> Option<seccomp_notif> {
    waiting().pop_front()
}

/// Does `work`, while another thread receives calls. If that cannot be started, they just wait.
pub(in crate::fence) fn while_receiving<T>(work: impl FnOnce() -> T) -> T {
    /// Two threads could both see one call, and the second would wait for ever to receive it.
    static RECEIVER: Mutex<()> = Mutex::new(());
    let (Some(listener), Ok(_alone)) = (LISTENER.get(), RECEIVER.try_lock()) else { return work() };
    let Ok((finished, unfinished)) = io::pipe() else { return work() };
    let receive = move || {
        let mut sources =
            [PollFd::new(listener, PollFlags::IN), PollFd::new(&finished, PollFlags::IN)];
        while poll(&mut sources, None).is_ok()
            && sources[0].revents().contains(PollFlags::IN)
            && sources[1].revents().is_empty()
        {
            let call = listener.receive();
            waiting().extend(call);
        }
    };
    thread::scope(|scope| {
        let _unfinished = unfinished;
        let _ = thread::Builder::new().spawn_scoped(scope, receive);
        work()
    })
}
