//! Keeps a landing from undoing the work of a process that shares a file with the command.
//!
//! A command writes to a private copy, which shares no lock with the real file, and landing puts
//! that copy in the real file's place. Whoever has the real file open then writes to nothing.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use shepherd_policy::{Refusal, Rule};
use shepherd_sandbox::{Change, Kind, has_writer, is_copy};

use crate::confine::fate::{PathClass, changed_meanwhile};

/// What SQLite adds to a database's name for the files that are part of it.
const COMPANIONS: [&str; 3] = ["-wal", "-shm", "-journal"];
const SQLITE_HEADER: &[u8; 16] = b"SQLite format 3\0";

/// Refuses changes to a file that another process is writing, or to a SQLite database in use. A
/// `late` settlement happens after the command has returned, so no notice can be given; it
/// therefore also refuses to replace an ignored file that someone else has changed.
pub(crate) fn protect(root: &Path, changes: &mut [Change], classes: &mut [PathClass], late: bool) {
    let is_at_stake = |change: &Change, class: &PathClass| {
        matches!(class, PathClass::InScope | PathClass::Ignored)
            && !(change.touched || change.implied || change.was_folder() || change.is_folder())
    };
    let mut databases = HashMap::new();
    for (at, class) in classes.iter_mut().enumerate() {
        let change = &changes[at];
        if !is_at_stake(change, class) || change.appends.is_some() {
            continue;
        }
        let edits_copy = change.after.as_ref().is_some_and(|entry| is_copy(&entry.source));
        let database = database_of(&change.path);
        let is_open = (edits_copy || database != change.path) && is_in_use(root, change);
        let refusal = match (is_open, change.raced) {
            (true, _) => in_use(change),
            (false, true) => changed_meanwhile(change),
            (false, false) => continue,
        };
        let deleted = changes.binary_search_by(|other| other.path.cmp(&database));
        let deleted = deleted.is_ok_and(|at| changes[at].after.is_none());
        if !deleted && is_database(&root.join(&database)) {
            databases.insert(database, refusal);
        } else if late && change.raced {
            *class = PathClass::Refused(refusal);
        } else if edits_copy && is_open {
            match added_lines(root, change) {
                None => *class = PathClass::Refused(refusal),
                offset => changes[at].appends = offset,
            }
        }
    }
    if databases.is_empty() {
        return;
    }
    // A database's files land together or not at all.
    for (change, class) in changes.iter_mut().zip(classes) {
        if let Some(refusal) = databases.get(&database_of(&change.path))
            && is_at_stake(change, class)
        {
            *class = PathClass::Refused(refusal.clone().with_subject(change.path.display()));
            // SQLite's `-shm` file is written by every reader and rebuilt when needed, so a change
            // to it is dropped, not held.
            change.touched = change.path.to_str().is_some_and(|path| path.ends_with("-shm"));
        }
    }
}

/// Has the lines that the command added to an ignored log appended to the real one, so that commands
/// which ran at once lose none of each other's.
pub(crate) fn merge_logs(
    root: &Path,
    changes: &mut [Change],
    classes: &[PathClass],
    length_at_start: impl Fn(&Path) -> Option<u64>,
) {
    for (change, class) in changes.iter_mut().zip(classes) {
        let are_files = [change.before, change.after.as_ref().map(|entry| entry.stamp)]
            .iter()
            .all(|stamp| stamp.is_some_and(|stamp| stamp.kind == Kind::File));
        if !(matches!(class, PathClass::Ignored) && are_files && is_log(&change.path)) {
            continue;
        }
        // Prefer the log's recorded length at the command's start. Comparing content would go wrong
        // if two commands added the same line.
        let known =
            length_at_start(&root.join(&change.path)).filter(|it| adds_to(root, change, *it));
        // An offset of 0 means that the command rewrote the file, and did not append to it.
        let guessed = || added_lines(root, change).filter(|offset| *offset > 0);
        if let Some(offset) = known.or_else(guessed) {
            (change.appends, change.touched) = (Some(offset), false);
        }
    }
}

/// Whether the command's version is longer than `length`, and agrees with the real one that far.
fn adds_to(root: &Path, change: &Change, length: u64) -> bool {
    let start = |file: &Path| {
        let mut hasher = Sha256::new();
        let read = std::io::copy(&mut File::open(file).ok()?.take(length), &mut hasher).ok()?;
        (read == length).then(|| hasher.finalize())
    };
    let own = change.after.as_ref().filter(|entry| entry.stamp.size > length);
    own.and_then(|entry| start(&entry.source))
        .is_some_and(|own| Some(own) == start(&root.join(&change.path)))
}

pub(crate) fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "log")
        || path.file_stem().is_some_and(|it| it == "log")
}

/// Where the lines start that the command added to a text file, if that is all that it did. Once
/// both sides have lines of their own, only a log is taken to have been added to.
fn added_lines(root: &Path, change: &Change) -> Option<u64> {
    let entry = change.after.as_ref().filter(|entry| entry.stamp.kind == Kind::File)?;
    let open = |file: &Path| File::open(file).ok().map(BufReader::new);
    let (mut real, mut copy) = (open(&root.join(&change.path))?, open(&entry.source)?);
    let (mut theirs, mut own, mut offset) = (String::new(), String::new(), 0);
    while theirs == own {
        offset += own.len() as u64;
        theirs.clear();
        own.clear();
        real.read_line(&mut theirs).ok()?;
        copy.read_line(&mut own).ok().filter(|length| *length > 0)?;
    }
    (theirs.is_empty() || (is_log(&change.path) && change.raced)).then_some(offset)
}

/// Whether another process has the real file open for writing.
pub(crate) fn is_in_use(root: &Path, change: &Change) -> bool {
    change.before.is_some_and(|stamp| stamp.kind == Kind::File)
        && has_writer(&root.join(&change.path))
}

pub(crate) fn in_use(change: &Change) -> Refusal {
    Refusal::new(
        Rule::FileInUse,
        change.path.display(),
        "another process has it open for writing, and the command had only a private copy",
        "Stop that process and run the command again, or have the command listed in `[shell] \
         audit_only`. To read a database, open it read-only, as `sqlite3 -readonly` does.",
    )
}

/// The path itself, unless it is named like a database's companion.
fn database_of(path: &Path) -> PathBuf {
    let stem = |end| path.to_str()?.strip_suffix(end);
    COMPANIONS.into_iter().find_map(stem).map_or(path, Path::new).to_owned()
}

fn is_database(file: &Path) -> bool {
    let mut header = [0; 16];
    file.symlink_metadata().is_ok_and(|found| found.is_file())
        && File::open(file).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && header == *SQLITE_HEADER
}
