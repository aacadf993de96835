//! Ledgers that other releases wrote.

use rusqlite::Connection;
use shepherd_ledger::{Error, Ledger};

use crate::new_ledger;

#[test]
fn a_newer_one_is_refused_and_left_as_it_is() {
    let (dir, _) = new_ledger();
    let file = Ledger::file(dir.path());
    Connection::open(&file).unwrap().pragma_update(None, "user_version", 1000).unwrap();
    let before = std::fs::read(&file).unwrap();
    assert!(matches!(Ledger::open(dir.path()), Err(Error::Newer(1000))));
    assert!(std::fs::read(&file).unwrap() == before);
}
