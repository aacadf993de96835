//! `shepherd run drive` under real hosts, with the test as the model of each agent that it starts.

use std::cell::RefCell;
use std::os::unix::process::ExitStatusExt;
use std::rc::Rc;
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process};

use super::agent::{PATIENCE, TICK};
use super::process::Process;
use super::{Agent, Rig};

/// A driven agent's conversation is marked with this plus the number of its dispatch.
const FIRST_MARK: usize = 1000;

/// A driver that is running.
pub struct Driving<'r> {
    rigs: Vec<&'r Rig>,
    process: Rc<Process>,
    played: RefCell<Vec<usize>>,
}

/// A driven agent, which waits for its model's first answer.
pub struct Driven<'r> {
    /// The agent. Its paths are relative to the folder that its host was started in.
    pub agent: Agent<'r>,
    /// Its prompt.
    pub prompt: String,
    rig: &'r Rig,
    mark: usize,
    host: Pid,
}

impl Rig {
    /// Puts the pinned host on `PATH` under its own name. The script only adds the mark by which the
    /// model server knows a conversation, and notes the host's process, folder and prompt.
    pub fn put_host_on_path(&self) {
        let host = self.driver.program(self, &self.server.url()).into_command();
        let own = self.command("env").into_command();
        let set = host.get_envs().filter(|pair| own.get_envs().all(|other| other != *pair));
        let set = set.map(|(name, value)| {
            format!("{}={}", name.display(), value.unwrap_or_default().display())
        });
        let words = std::iter::once(host.get_program()).chain(host.get_args());
        let words: Vec<_> = set.chain(words.map(|word| word.display().to_string())).collect();
        let line = shlex::try_join(words.iter().map(String::as_str)).expect("no NUL");
        let script = format!(
            r#"#!/bin/sh
if [ "$SHEPHERD_DRIVEN" ]; then
    mark=$(({FIRST_MARK} + SHEPHERD_DRIVEN))
    {{ cat; echo "@@agent-$mark@@"; }} >"{root}/prompt-$mark"
    echo "$$ $PWD" >"{root}/host-$mark"
    exec <"{root}/prompt-$mark"
fi
exec env {line} "$@"
"#,
            root = self.root().display()
        );
        self.script(self.bin().join(self.harness()), &script);
    }

    /// Starts `shepherd run drive` with `args`. `others` are the rigs of its further hosts.
    pub fn drive<'r>(&'r self, args: &[&str], others: &[&'r Self]) -> Driving<'r> {
        let command = self.shepherd(&["run", "drive"]).args(args).into_command();
        let log = self.root().join(format!("drive-{}.log", self.next_agent()));
        let rigs = std::iter::once(self).chain(others.iter().copied()).collect();
        Driving {
            rigs,
            process: Process::spawn(command, log, false).into(),
            played: RefCell::default(),
        }
    }
}

impl<'r> Driving<'r> {
    /// The next agent to call its model, or none once the driver has ended.
    #[track_caller]
    pub fn next_agent(&self) -> Option<Driven<'r>> {
        let deadline = Instant::now() + PATIENCE;
        while self.process.status().is_none() {
            for rig in &self.rigs {
                let is_new = |mark: &usize| !self.played.borrow().contains(mark);
                let Some(mark) = rig.server.waiting().into_iter().find(is_new) else { continue };
                self.played.borrow_mut().push(mark);
                let noted = rig.read(rig.root().join(format!("host-{mark}")));
                let (pid, dir) = noted.trim_end().split_once(' ').expect("a process and a folder");
                return Some(Driven {
                    agent: Agent::main(rig, Rc::clone(&self.process), mark, dir.into()),
                    prompt: rig.read(rig.root().join(format!("prompt-{mark}"))),
                    host: pid.parse().ok().and_then(Pid::from_raw).expect("a process id"),
                    rig,
                    mark,
                });
            }
            assert!(Instant::now() < deadline, "no agent and no end:\n{}", self.process.output());
            std::thread::sleep(TICK);
        }
        None
    }

    /// Waits until the driver has printed `text`.
    #[track_caller]
    pub fn prints(&self, text: &str) -> &Self {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let (has_ended, output) = (self.process.status().is_some(), self.process.output());
            if output.contains(text) {
                return self;
            }
            assert!(!has_ended && Instant::now() < deadline, "no {text:?} in:\n{output}");
            std::thread::sleep(TICK);
        }
    }

    /// Requires that the driver has ended with `code`, and gives all that it printed.
    #[track_caller]
    pub fn ended(&self, code: i32) -> String {
        let (status, output) = (self.process.status(), self.process.output());
        let got = status.and_then(|status| status.code().or(status.signal()));
        assert_eq!(got, Some(code), "{output}");
        eprintln!("{output}");
        output
    }

    /// Kills the driver with `SIGKILL`, and forgets the requests of its agents.
    pub fn kill(self) {
        self.process.kill();
        for rig in self.rigs {
            rig.server.waiting().into_iter().for_each(|mark| rig.server.retire(mark, "Too late."));
        }
    }
}

impl Driven<'_> {
    /// Has the model say that it is done, which ends the host.
    pub fn finish(mut self) {
        self.agent.retire();
    }

    /// Kills its host.
    pub fn crash(self) {
        kill_process(self.host, Signal::KILL).expect("the host is running");
    }

    /// Answers this request and every later one with the provider's refusal for too many requests.
    pub fn limit(self) {
        self.rig.server.limit(self.mark);
        self.agent.refuse_as_too_many();
    }
}
