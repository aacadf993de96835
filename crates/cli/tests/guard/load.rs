//! Many agents at once, while their hooks are killed at random.

use std::collections::HashSet;
use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::Value;
use shepherd_project::ledger::{Action, Ledger, State, Timestamp};

use crate::host::{Agent, Reply, Repo, TASKS, fresh_id};

const AGENTS: u8 = 32;
/// How many calls each agent sees answered, at the least. Killed ones come on top.
const CALLS: usize = 20_000 / AGENTS as usize;
/// The agents with numbers below this work on tasks.
const DELEGATES: u8 = 4;
const CODER: &str = "shepherd-coder";

/// One agent's part of the load, and what it was told had been recorded.
struct Seat {
    random: TestRng,
    /// How long the last answer took, so that a kill can fall anywhere in a hook's life.
    pace: Duration,
    answered: usize,
    killed: usize,
    /// The id of each child, and of the call that dispatched it.
    children: Vec<(String, Value)>,
    writes: Vec<String>,
    verified: usize,
}

impl Seat {
    /// The hook's reply, unless it was killed first, as one in `odds` is meant to be.
    fn try_send(&mut self, agent: &Agent<'_>, payload: &Value, odds: u32) -> Option<Reply> {
        let (mut command, began) = (agent.hook().into_command(), Instant::now());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut hook = command.spawn().unwrap();
        hook.stdin.take().unwrap().write_all(payload.to_string().as_bytes()).unwrap();
        let is_doomed = self.random.random_ratio(1, odds);
        if is_doomed {
            std::thread::sleep(self.pace.mul_f64(self.random.random()));
            hook.kill().unwrap();
        }
        let output = hook.wait_with_output().unwrap();
        if is_doomed && output.status.code().is_none() {
            self.killed += 1;
            return None;
        }
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        (self.pace, self.answered) = (began.elapsed(), self.answered + 1);
        Some(Reply::parse(&output.stdout))
    }

    fn send(&mut self, agent: &Agent<'_>, payload: &Value, odds: u32) -> Reply {
        std::iter::repeat_with(|| self.try_send(agent, payload, odds)).flatten().next().unwrap()
    }

    /// A host blocks a call whose hook died. The model then tries again, with a new call.
    fn spawn<'a>(&mut self, main: &Agent<'a>, job: &str) -> Agent<'a> {
        loop {
            let call = main.dispatching(CODER, job);
            if let Some(reply) = self.try_send(main, &call, 2) {
                reply.passes();
                let child = main.child_of(&call);
                self.children.push((child.id().to_owned(), call["tool_use_id"].clone()));
                return child;
            }
            self.send(main, &main.event("PostToolBatch"), 3).passes();
        }
    }

    fn work(&mut self, repo: &Repo, number: u8) {
        let main = repo.session(&format!("s{}", number % 4));
        let (own, next) = (format!("f{number}"), format!("f{}", (number + 1) % AGENTS));
        let scope = format!("Scope: {own}/**");
        let job = if number < DELEGATES { format!("Task: csv#1.{number}") } else { scope.clone() };
        while self.answered < CALLS {
            let coder = self.spawn(&main, &job);
            for round in 0..12 {
                for (folder, is_own) in [(&own, true), (&next, false)] {
                    let path = format!("{folder}/{}", fresh_id());
                    let reply =
                        self.send(&coder, &coder.writing(&path), if round == 0 { 2 } else { 30 });
                    if is_own {
                        reply.silent()
                    } else {
                        _ = reply.refused("path-in-declared-scope")
                    }
                    self.writes.push(path);
                }
                match round % 4 {
                    0 => self.send(&coder, &coder.running("make"), 30).passes().says("ticket="),
                    1 => self
                        .send(&coder, &coder.running("git add ."), 30)
                        .refused("CODER-GIT-WRITE"),
                    2 => self.send(&main, &main.dispatching(CODER, &scope), 30).refused("overlap"),
                    _ => self.send(&coder, &coder.running("git diff"), 30).passes(),
                };
            }
            if number < DELEGATES {
                coder.sh("shepherd verify").ok();
                self.verified += 1;
            }
            self.send(&coder, &coder.event("SubagentStop"), 2).silent();
        }
    }
}

#[test]
fn killed_hooks_cause_no_wrong_verdict_and_lose_no_record() {
    let repo = Repo::new();
    let task = |number| format!("- [ ] 1.{number} Work\n  - Touch: f{number}/**\n  - Run: true\n");
    repo.write(TASKS, (0..DELEGATES).map(task).collect::<String>()).commit("Plan");
    let sit = |number| {
        let random = TestRng::from_seed(RngAlgorithm::ChaCha, &[number; 32]);
        let (pace, children, writes) = (Duration::from_millis(20), Vec::new(), Vec::new());
        let mut seat = Seat { random, pace, answered: 0, killed: 0, children, writes, verified: 0 };
        seat.work(&repo, number);
        seat
    };
    let seats: Vec<Seat> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..AGENTS).map(|number| scope.spawn(move || sit(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    let total = |count: fn(&Seat) -> usize| seats.iter().map(count).sum::<usize>();
    let (answered, killed) = (total(|seat| seat.answered), total(|seat| seat.killed));
    println!(
        "{answered} calls answered, {killed} killed, {} dispatches",
        total(|seat| seat.children.len())
    );
    assert!(answered >= 20_000 && killed >= 100);

    let ledger = Ledger::open(&repo.path(".shepherd/state")).unwrap();
    assert_eq!(ledger.damage().unwrap(), None);
    let dispatches = ledger.all_dispatches().unwrap();
    assert!(dispatches.iter().all(|dispatch| dispatch.state == State::Stopped));
    for (child, call) in seats.iter().flat_map(|seat| &seat.children) {
        let tied: Vec<_> =
            dispatches.iter().filter(|found| found.agent.as_ref() == Some(child)).collect();
        assert!(matches!(tied[..], [only] if only.call == *call), "{child}: {tied:?}");
    }
    let log = ledger.decisions_since(Timestamp::default()).unwrap();
    assert_eq!(
        log.iter().find(|entry| entry.outcome == shepherd_project::ledger::Outcome::Fault),
        None
    );
    let logged: HashSet<_> = log
        .iter()
        .filter(|entry| entry.action == Action::Edit)
        .map(|entry| &entry.subject)
        .collect();
    assert_eq!(
        seats.iter().flat_map(|seat| &seat.writes).find(|path| !logged.contains(path)),
        None
    );
    for (number, seat) in seats.iter().enumerate().take(DELEGATES.into()) {
        let task = format!("csv#1.{number}").parse().unwrap();
        let attempt = ledger.latest_attempt(&repo.repo(), &task).unwrap().unwrap();
        let runs = ledger.check_runs(&attempt).unwrap();
        assert_eq!(runs.iter().filter(|run| run.passed()).count(), seat.verified, "{task}");
    }
}
