//! The ledger's health, and its repair.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_project::ledger::{Error, Ledger, Timestamp, is_disk_full};

use super::Check;
use crate::install::site::Site;

const RESTART: &str = "Stop every running agent, since a host's own agents have lost their limits. \
    Then start any open task again, and dispatch its agents afresh.";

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
        Err(error) if error.is_disk_full() => return disk_full(site),
        Err(ref error @ Error::DamagedRecent(ref recent)) => {
            return damaged_recent(recent, error, repair);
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
    repaired(&file, replace(site))
}

/// Uses a connection of its own, so that none stays open on a file that is then moved.
fn examine(site: &Site) -> Result<Option<String>, Error> {
    let ledger = Ledger::open(&site.state)?;
    let damage = ledger.damage()?;
    // A sound file can still lack its tables.
    ledger.last_decisions(Timestamp::default(), 1, |_| true)?;
    ledger.kv::<serde_json::Value>("")?;
    ledger.holding_dispatches()?;
    Ok(damage)
}

/// A ledger that is only busy or out of reach must never be replaced.
fn is_damage(error: &Error) -> bool {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase, Unknown};
    let Error::Sqlite(cause) = error else { return false };
    matches!(cause.sqlite_error_code(), None | Some(DatabaseCorrupt | NotADatabase | Unknown))
}

/// The database itself is sound, and so are the file's other lines.
fn damaged_recent(recent: &Path, error: &Error, repair: bool) -> Check {
    if !repair {
        return Check::fail(
            error,
            "Run `shepherd doctor --repair`, which keeps that file aside and takes in the lines \
             that can be read.",
        );
    }
    let kept = aside(recent);
    repaired(recent, Ledger::salvage_recent(recent, &kept).map(|()| kept).map_err(Into::into))
}

fn repaired(file: &Path, kept: Result<PathBuf>) -> Check {
    match kept {
        Ok(kept) => Check::warn(
            format_args!("repaired; the damaged file is now {}", kept.display()),
            RESTART,
        ),
        Err(error) => Check::fail(
            format_args!("{error:#}"),
            format_args!("Move {} away by hand.", file.display()),
        ),
    }
}

fn aside(path: &Path) -> PathBuf {
    path.with_added_extension(format!("damaged-{}", Timestamp::now().0))
}

fn disk_full(site: &Site) -> Check {
    Check::fail(
        format_args!("the disk that holds {} is full", site.state.display()),
        "Free some space before any other fix. Then release each agent that `shepherd status` \
         still lists though it has stopped.",
    )
}

fn writable(site: &Site) -> Check {
    // An empty file fits on a full disk, and a small one may fit in its inode.
    match tempfile::tempfile_in(&site.state)
        .and_then(|mut file| file.write_all(&[1; 16 << 10]))
        .and_then(|()| fs::OpenOptions::new().append(true).open(Ledger::file(&site.state)))
    {
        Ok(_) => Check::ok("sound"),
        Err(error) if is_disk_full(&error) => disk_full(site),
        Err(error) => Check::fail(
            format_args!("the ledger cannot be written: {error}"),
            format_args!("Make {} writable, in any sandbox too.", site.state.display()),
        ),
    }
}

fn replace(site: &Site) -> Result<PathBuf> {
    let file = Ledger::file(&site.state);
    let kept = aside(&file);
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
