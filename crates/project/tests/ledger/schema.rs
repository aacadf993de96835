//! Ledgers that other releases wrote.

use rusqlite::Connection;
use serde_json::{Value, json};
use shepherd_policy::{DispatchId, Label};
use shepherd_project::ledger::{Error, Ledger, Timestamp};

use crate::{dispatch, new_ledger};

const DUMP: &str = include_str!("../data/version-1.sql");
const SPOOL: &str = include_str!("../data/version-1.spool");
const RECENT: &str = include_str!("../data/version-2.recent");

/// Whether `read` has all that was `stored`. A later release may add fields.
fn keeps(read: &Value, stored: &Value) -> bool {
    match (read, stored) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, value)| keeps(&read[key], value))
        }
        (Value::Array(read), Value::Array(stored)) => {
            read.len() == stored.len()
                && read.iter().zip(stored).all(|(read, stored)| keeps(read, stored))
        }
        _ => read == stored,
    }
}

#[test]
fn one_of_version_1_opens_whole_and_takes_more() {
    let dir = tempfile::tempdir().unwrap();
    Connection::open(Ledger::file(dir.path())).unwrap().execute_batch(DUMP).unwrap();
    std::fs::write(dir.path().join("ledger.spool"), SPOOL).unwrap();
    let original = Connection::open_in_memory().unwrap();
    original.execute_batch(DUMP).unwrap();
    let stored = |query: &str| -> Vec<Value> {
        let mut select = original.prepare(query).unwrap();
        let rows = select.query_map([], |row| row.get::<_, String>(0)).unwrap();
        rows.map(|body| body.unwrap().parse().unwrap()).collect()
    };
    let mut log = stored("SELECT body FROM decisions");
    log.extend(SPOOL.lines().skip(1).map(|line| line.parse::<Value>().unwrap()[1].take()));

    let ledger = Ledger::open(dir.path()).unwrap();
    let (attempts, (head, body)) =
        (ledger.all_attempts().unwrap(), ledger.run("csv").unwrap().unwrap());
    for (read, stored) in [
        (json!(ledger.all_dispatches().unwrap()), stored("SELECT body FROM dispatches")),
        (json!(ledger.decisions_since(Timestamp(0)).unwrap()), log),
        (json!(attempts), stored("SELECT body FROM tasks")),
        (json!([head, *body]), stored("SELECT head FROM runs UNION ALL SELECT body FROM runs")),
        (
            json!([
                ledger.label(&Label::new([1; 6])).unwrap(),
                ledger.check_runs(&attempts[2]).unwrap()
            ]),
            stored("SELECT body FROM notes ORDER BY key"),
        ),
    ] {
        let stored = json!(stored);
        assert!(keeps(&read, &stored), "read {read}\nstored {stored}");
    }
    let session = head.session.clone().unwrap();
    assert_eq!(ledger.dispatch_of_agent(&session, "a2").unwrap().unwrap().id, DispatchId(2));
    assert_eq!(ledger.holding_dispatches().unwrap().len(), 2);
    assert_eq!(ledger.active_attempts().unwrap(), attempts[2..]);
    assert_eq!(ledger.open_runs().unwrap(), [head]);
    let mut hosted = ledger.holding_dispatches().unwrap();
    hosted.retain(|dispatch| dispatch.host.is_some());
    assert_eq!(hosted.len(), 1);
    let mut next = dispatch("next");
    ledger.save_dispatch(&mut next).unwrap();
    assert_eq!(next.id, DispatchId(5));
}

fn version_2(recent: impl AsRef<[u8]>) -> tempfile::TempDir {
    let dir = tempfile::tempdir().unwrap();
    let database = Connection::open(Ledger::file(dir.path())).unwrap();
    database.execute_batch(DUMP).unwrap();
    database.execute_batch(include_str!("../../src/ledger/schema/version-2.sql")).unwrap();
    let stamp = "PRAGMA user_version = 2; UPDATE notes SET body = '7' WHERE key = 'generation'";
    database.execute_batch(stamp).unwrap();
    std::fs::write(dir.path().join("ledger.recent"), recent).unwrap();
    dir
}

#[test]
fn a_torn_last_line_of_the_recent_file_changes_nothing() {
    let last = RECENT.trim_end().rfind('\n').unwrap();
    let end = RECENT.trim_end().len();
    let tab = RECENT.rfind('\t').unwrap();
    for length in [last + 1, last + 2, last + 60, tab, tab + 1, tab + 4, end - 1] {
        let dir = version_2(&RECENT[..length]);
        assert_eq!(
            Ledger::open(dir.path()).unwrap().all_dispatches().unwrap().len(),
            4,
            "{length}"
        );
    }
}

#[test]
fn other_damage_to_the_recent_file_is_a_fault_until_it_is_salvaged() {
    let (whole, spoiled) = (RECENT.trim_end(), RECENT.replacen("\"call\"", "\0\0\0", 1));
    for (text, kept) in [("garbage", 4), (&spoiled, 5), (&format!("{whole}\ngarbage"), 5)] {
        let dir = version_2(text);
        let Err(Error::DamagedRecent(file)) = Ledger::open(dir.path()) else { panic!("{text}") };
        Ledger::salvage_recent(&file, &dir.path().join("aside")).unwrap();
        assert_eq!(Ledger::open(dir.path()).unwrap().all_dispatches().unwrap().len(), kept);
        assert_eq!(std::fs::read_to_string(dir.path().join("aside")).unwrap(), text);
    }
}

#[test]
fn the_recent_dispatches_of_version_2_are_taken_in_once() {
    let dir = version_2(RECENT);
    drop(Ledger::open(dir.path()).unwrap());
    assert!(!dir.path().join("ledger.recent").exists());
    let ledger = Ledger::open(dir.path()).unwrap();
    let (body, _) = RECENT.lines().last().unwrap().split_once('\t').unwrap();
    assert!(keeps(&json!(ledger.dispatch(DispatchId(5)).unwrap()), &body.parse().unwrap()));
    assert_eq!(ledger.all_dispatches().unwrap().len(), 5);
}

#[test]
fn a_newer_one_is_refused_and_left_as_it_is() {
    let (dir, _) = new_ledger();
    let file = Ledger::file(dir.path());
    Connection::open(&file).unwrap().pragma_update(None, "user_version", 1000).unwrap();
    let before = std::fs::read(&file).unwrap();
    assert!(matches!(Ledger::open(dir.path()), Err(Error::Newer(1000))));
    assert!(std::fs::read(&file).unwrap() == before);
}
