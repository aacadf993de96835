//! Starting hooks and commands, and killing some of them at a random moment.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;
use shepherd_testkit::Cmd;

use crate::host::{Agent, Reply};

/// Runs one kind of process.
pub(super) struct Killer {
    random: TestRng,
    /// How long the last one took, so that a kill can fall anywhere in the next one's life.
    pace: Duration,
    pub(super) finished: usize,
    pub(super) killed: usize,
}

impl Killer {
    pub(super) fn new(seed: u8) -> Self {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
        Self { random, pace: Duration::from_millis(20), finished: 0, killed: 0 }
    }

    /// Its output, unless it was killed first, as one in `odds` is meant to be.
    pub(super) fn run(&mut self, command: Cmd, input: &str, odds: u32) -> Option<Output> {
        let (mut command, began) = (command.into_command(), Instant::now());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.process_group(0).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let is_doomed = self.random.random_ratio(1, odds);
        if is_doomed {
            std::thread::sleep(self.pace.mul_f64(self.random.random()));
            let kill = if self.random.random() { kill_process } else { kill_process_group };
            // It may have ended already.
            kill(Pid::from_child(&child), Signal::KILL).ok();
        }
        let output = child.wait_with_output().unwrap();
        if is_doomed && output.status.code().is_none() {
            self.killed += 1;
            return None;
        }
        (self.pace, self.finished) = (began.elapsed(), self.finished + 1);
        Some(output)
    }

    /// The hook's reply, unless it was killed first.
    pub(super) fn try_send(&mut self, agent: &Agent, payload: &Value, odds: u32) -> Option<Reply> {
        let output = self.run(agent.hook(), &payload.to_string(), odds)?;
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        Some(Reply::parse(&output.stdout))
    }

    /// The reply of the first hook that lives to give one.
    pub(super) fn send(&mut self, agent: &Agent, payload: &Value, odds: u32) -> Reply {
        std::iter::repeat_with(|| self.try_send(agent, payload, odds)).flatten().next().unwrap()
    }
}
