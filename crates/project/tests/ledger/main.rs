//! The ledger, through its public interface.
#![cfg(test)]

mod dispatches;
mod processes;
mod pruning;
mod schema;

use shepherd_policy::{Actor, Harness, Session};
use shepherd_project::ledger::{Action, Decision, Dispatch, Grant, Ledger, Outcome, Timestamp};

fn new_ledger() -> (tempfile::TempDir, Ledger) {
    let dir = tempfile::tempdir().unwrap();
    let ledger = Ledger::open(dir.path()).unwrap();
    (dir, ledger)
}

fn dispatch(call: &str) -> Dispatch {
    let session = Session { harness: Harness::Claude, id: "s".into() };
    Dispatch::new(session, call.into(), "shepherd-coder".into(), Grant::default())
}

fn decision(subject: &str) -> Decision {
    Decision::new(Actor::default(), "/project", Action::Edit, subject, Outcome::Allowed)
}

fn subjects(ledger: &Ledger) -> Vec<String> {
    let log = ledger.decisions_since(Timestamp::default()).unwrap();
    log.into_iter().map(|entry| entry.subject).collect()
}

fn calls(ledger: &Ledger) -> Vec<String> {
    ledger.all_dispatches().unwrap().into_iter().map(|dispatch| dispatch.call).collect()
}
