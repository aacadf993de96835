//! Many writers at once, and writers that die.

use std::io::Write;
use std::process::{Command, Stdio};

use shepherd_project::ledger::{Error, Ledger};

use crate::{calls, decision, dispatch, new_ledger, subjects};

const WRITERS: usize = 16;
const ROUNDS: usize = 10;
/// Set in a copy of this test that acts as a writer: its name, a space, and the state folder.
const WRITER: &str = "LEDGER_TEST_WRITER";

fn write(name: &str, dir: &str) {
    for round in 0..ROUNDS {
        let (ledger, id) = (Ledger::open(dir.as_ref()).unwrap(), format!("{name}.{round}"));
        let count = || {
            ledger.set_kv("count", &(ledger.kv::<usize>("count")?.unwrap_or(0) + 1))?;
            ledger.save_dispatch(&mut dispatch(&id))?;
            ledger.log(&[decision(&format!("{id} within"))])
        };
        ledger.transaction(count).unwrap();
        // Large entries, so that the spool is moved into the database several times meanwhile.
        let bulky = |part| decision(&format!("{id} {part}")).because(&"x".repeat(4000));
        ledger.log(&(0..7).map(bulky).collect::<Vec<_>>()).unwrap();
    }
}

#[test]
fn processes_that_race_to_create_and_fill_it_lose_and_repeat_nothing() {
    if let Some((name, dir)) =
        std::env::var(WRITER).ok().as_deref().and_then(|job| job.split_once(' '))
    {
        return write(name, dir);
    }
    let dir = tempfile::tempdir().unwrap();
    let start = |name| {
        let mut copy = Command::new(std::env::current_exe().unwrap());
        copy.arg("processes_that_race").env(WRITER, format!("{name} {}", dir.path().display()));
        copy.stdout(Stdio::piped()).spawn().unwrap()
    };
    for writer in (0..WRITERS).map(start).collect::<Vec<_>>() {
        let output = writer.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    let ledger = Ledger::open(dir.path()).unwrap();
    assert_eq!(ledger.kv("count").unwrap(), Some(WRITERS * ROUNDS));
    for (mut found, each) in [(calls(&ledger), 1), (subjects(&ledger), 8)] {
        let count = found.len();
        found.sort();
        found.dedup();
        assert_eq!([count, found.len()], [WRITERS * ROUNDS * each; 2]);
    }
    assert!(dir.path().join("ledger.spool").metadata().unwrap().len() < 2 << 20);
}

#[test]
fn a_transaction_that_fails_leaves_nothing_even_of_one_within_it() {
    let (_dir, ledger) = new_ledger();
    let failed = ledger.transaction(|| {
        ledger.transaction(|| ledger.save_dispatch(&mut dispatch("undone")))?;
        Err::<(), _>(Error::Newer(0))
    });
    assert!(failed.is_err() && calls(&ledger).is_empty());
}

#[test]
fn a_torn_entry_spoils_no_other_and_a_move_that_is_cut_short_repeats_none() {
    let (dir, ledger) = new_ledger();
    let spool = dir.path().join("ledger.spool");
    ledger.log(&[decision("before")]).unwrap();
    std::fs::File::options()
        .append(true)
        .open(&spool)
        .unwrap()
        .write_all(b"\n[1,{\"at\":")
        .unwrap();
    ledger.log(&[decision("after")]).unwrap();
    let unmoved = std::fs::read(&spool).unwrap();
    for _ in 0..2 {
        ledger.prune(Default::default()).unwrap();
        std::fs::write(&spool, &unmoved).unwrap();
        assert_eq!(subjects(&ledger), ["before", "after"]);
    }
}
