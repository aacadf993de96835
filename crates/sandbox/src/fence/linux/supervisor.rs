//! Answers calls and collects children, until no process is left inside the fence.
//!
//! The supervisor adopts whatever the command leaves running. Those processes need it for every
//! write, and under Yama only an ancestor may read their memory.

use std::ffi::CString;
use std::io::PipeWriter;
use std::mem;
use std::os::fd::OwnedFd;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, WaitOptions, wait};

use super::front::Report;
use super::gate::Gate;
use super::inbox;
use super::recorder::Recorder;
use crate::fence::SUPERVISOR_NAME;
use crate::signals::send;

pub(super) struct Supervisor<'a> {
    pub(super) gate: Gate<'a>,
    /// Readable when a child has ended.
    pub(super) signals: OwnedFd,
    pub(super) front: &'a PipeWriter,
    pub(super) command: Pid,
    pub(super) own_group: bool,
}

impl Supervisor<'_> {
    pub(super) fn serve(mut self) {
        let listener = self.gate.listener;
        let (mut listens, mut has_front) = (true, true);
        loop {
            while let Some(notice) = inbox::take() {
                self.gate.answer(&notice);
            }
            let mut sources = [
                PollFd::new(listener, PollFlags::IN),
                PollFd::new(&self.signals, PollFlags::IN),
                PollFd::new(self.front, PollFlags::empty()),
            ];
            let watched = usize::from(!listens)..2 + usize::from(has_front && !self.gate.is_late);
            if poll(&mut sources[watched], None).is_err() {
                continue;
            }
            let [calls, children, front] = sources.map(|source| source.revents());
            if calls.contains(PollFlags::IN) {
                if let Ok(notice) = listener.receive() {
                    self.gate.answer(&notice);
                }
            } else if calls.contains(PollFlags::HUP) {
                listens = false;
            }
            if !front.is_empty() {
                // The front has been killed, and the command goes with it.
                has_front = false;
                let command = self.command.as_raw_pid();
                send(if self.own_group { -command } else { command }, libc::SIGKILL);
            }
            if !children.is_empty() && !self.collect() {
                break;
            }
        }
        if let Some(journal) = self.gate.recorder.into_journal() {
            self.gate.judge.close(&journal);
            self.gate.judge.conclude(journal);
        }
    }

    /// Collects every child that has ended, and says whether any is left.
    fn collect(&mut self) -> bool {
        let _ = rustix::io::read(&self.signals, &mut [0; size_of::<libc::signalfd_siginfo>()]);
        let mut ended = None;
        let has_children = loop {
            match wait(WaitOptions::NOHANG) {
                Ok(Some((pid, status))) if pid == self.command => ended = Some(status.as_raw()),
                Ok(Some(_)) => {}
                Ok(None) => break true,
                Err(_) => break false,
            }
        };
        let lingering = has_children && !self.is_deserted();
        if let Some(status) = ended.filter(|_| !self.gate.is_late) {
            self.hand_over(status, lingering);
        }
        lingering || !self.gate.is_late
    }

    /// Whether no process is inside the fence. A child may also be one that the judge left behind.
    fn is_deserted(&self) -> bool {
        let mut sources = [PollFd::new(self.gate.listener, PollFlags::IN)];
        poll(&mut sources, Some(&Timespec::default())).is_ok()
            && sources[0].revents().contains(PollFlags::HUP)
    }

    /// Leaves the command's journal to the front, and starts another for what is still running.
    fn hand_over(&mut self, status: i32, lingering: bool) {
        let gate = &mut self.gate;
        let next = lingering.then(|| gate.recorder.journal().ok()?.successor().ok()).flatten();
        let journal = mem::replace(&mut gate.recorder, Recorder::new(next)).into_journal();
        journal.iter().for_each(|journal| gate.judge.close(journal));
        if lingering && let Ok(name) = CString::new(SUPERVISOR_NAME) {
            let _ = rustix::thread::set_name(&name);
        }
        gate.is_late = true;
        gate.unreadable.clear();
        let is_heard = Report::Ended { status, lingering }.send(self.front).is_ok();
        // Only after the report, since a front that captures the output wakes when this closes.
        gate.stderr = None;
        if let Some(journal) = journal.filter(|_| !is_heard) {
            gate.judge.conclude(journal);
        }
    }
}
