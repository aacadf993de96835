//! The ledger's health, and its repair.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_ledger::{Error, Ledger, Timestamp};

use super::Check;
use crate::site::Site;

/// The ledger, if there is one that opens. `doctor` does not create it.
pub(super) fn existing(site: &Site) -> Option<&Ledger> {
    site.project.existing_ledger().ok().flatten()
}

pub(super) fn check(site: &Site, repair: bool) -> Check {
    let file = Ledger::file(&site.state);
    if !file.exists() {
        return Check::ok("none yet; the first use creates it");
    }
    let damage = match examine(site) {
        Ok(None) => return writable(site),
        Ok(Some(damage)) => damage,
        Err(error @ Error::Newer(_)) => {
            return Check::fail(error, "Upgrade Shepherd, then run `shepherd init`.");
        }
        Err(error) if file.is_file() && !is_damage(&error) => {
            return Check::fail(
                error,
                format_args!(
                    "Make {} readable and writable, then try again.",
                    site.state.display()
                ),
            );
        }
        Err(error) => error.to_string(),
    };
    if !repair {
        return Check::fail(
            format_args!("{} is damaged: {damage}", file.display()),
            "Run `shepherd doctor --repair`, which keeps that file aside and starts an empty \
             ledger.",
        );
    }
    match replace(site) {
        Ok(kept) => Check::warn(
            format_args!("repaired; the damaged file is now {}", kept.display()),
            "Start any open task again, and dispatch its agents afresh.",
        ),
        Err(error) => Check::fail(
            format_args!("{error:#}"),
            format_args!("Move {} away by hand.", file.display()),
        ),
    }
}

/// Uses a connection of its own, so that none stays open on a file that is then moved.
fn examine(site: &Site) -> Result<Option<String>, Error> {
    let ledger = Ledger::open(&site.state)?;
    let damage = ledger.damage()?;
    // A sound file can still lack its tables.
    ledger.last_decisions(Timestamp::default(), 1, |_| true)?;
    ledger.note::<serde_json::Value>("")?;
    ledger.holding_dispatches()?;
    Ok(damage)
}

/// A ledger that is only busy or out of reach must never be replaced.
fn is_damage(error: &Error) -> bool {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    let Error::Sqlite(cause) = error else { return false };
    matches!(cause.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown))
}

fn writable(site: &Site) -> Check {
    match tempfile::tempfile_in(&site.state)
        .and_then(|_| fs::OpenOptions::new().append(true).open(Ledger::file(&site.state)))
    {
        Ok(_) => Check::ok("sound"),
        Err(error) => Check::fail(
            format_args!("the ledger cannot be written: {error}"),
            format_args!("Make {} writable, in any sandbox too.", site.state.display()),
        ),
    }
}

fn replace(site: &Site) -> Result<PathBuf> {
    let file = Ledger::file(&site.state);
    let kept = file.with_added_extension(format!("damaged-{}", Timestamp::now().0));
    // SQLite would replay a journal left behind into the new file.
    for suffix in ["-journal", "-wal", "-shm", ""] {
        let [from, to] = [&file, &kept].map(|path| {
            let mut name = path.clone().into_os_string();
            name.push(suffix);
            PathBuf::from(name)
        });
        if from.exists() {
            fs::rename(&from, to).with_context(|| format!("cannot move {}", from.display()))?;
        }
    }
    Ledger::open(&site.state)?;
    Ok(kept)
}
