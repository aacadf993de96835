//! The ledger, through its public interface.
#![cfg(test)]

mod dispatches;
mod processes;
mod pruning;
mod schema;

use shepherd_policy::{Actor, Harness, Session};
use shepherd_project::ledger::{
    Action, Decision, Dispatch, Grant, Ledger, Outcome, RunBody, RunHead, RunState, Timestamp,
};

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

#[test]
fn a_batch_too_large_for_the_spool_keeps_its_place_in_the_log() {
    let (_dir, ledger) = new_ledger();
    let names: Vec<_> = (0..3002).map(|number| number.to_string()).collect();
    for batch in [&names[..1], &names[1..3001], &names[3001..]] {
        ledger.log(&Vec::from_iter(batch.iter().map(|name| decision(name)))).unwrap();
    }
    assert_eq!(subjects(&ledger), names);
}

#[test]
fn a_run_is_read_as_another_connection_left_it() {
    let (dir, ledger) = new_ledger();
    let other = Ledger::open(dir.path()).unwrap();
    let head = RunHead {
        name: "csv".into(),
        state: RunState::Planted,
        tree: dir.path().into(),
        session: None,
    };
    for target in ["main", "next", "main"] {
        other.save_run(&head, &RunBody { target: target.into(), ..RunBody::default() }).unwrap();
        assert_eq!(ledger.run("csv").unwrap().unwrap().1.target, target);
    }
}
