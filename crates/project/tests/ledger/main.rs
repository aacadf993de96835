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
fn landed_paths_are_read_back_one_by_one_from_the_spool_and_the_database() {
    for count in [1, 1001, 30_000] {
        let (_dir, ledger) = new_ledger();
        let names: Vec<_> = (0..count).map(|number| format!("a b/{number}\n")).collect();
        let paths: Vec<_> = names.iter().map(Into::into).collect();
        ledger.log(&Decision::landed(&Actor::default(), "/project".as_ref(), &paths)).unwrap();
        assert_eq!(subjects(&ledger), names);
        let is_wanted = |entry: &Decision| entry.subject.ends_with("0\n");
        let last = ledger.last_decisions(Timestamp::default(), 150, is_wanted).unwrap();
        let expected = names.iter().step_by(10).rev().take(150).rev();
        assert!(last.iter().map(|entry| &entry.subject).eq(expected), "{count}");
        assert!(last.iter().all(|it| (it.action, it.outcome) == (Action::Change, Outcome::Landed)));
    }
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
