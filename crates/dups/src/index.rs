//! The index's file, and what the gate asks of it.
//!
//! All work trees share it. Symbols belong to a digest of a file's path and text, so a new work
//! tree parses only what no other has.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Result, params};
use sha2::{Digest, Sha256};
use shepherd_project::Project;

use crate::symbols::REVISION;
use crate::tree::{Stamp, is_folder};

pub(crate) const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS entries (
        tree INTEGER, folder INTEGER, path TEXT, stamp INTEGER, digest INTEGER,
        PRIMARY KEY (tree, folder, path)) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS symbols (
        name TEXT, path TEXT, digest INTEGER, kind TEXT, line INTEGER, condition TEXT,
        PRIMARY KEY (name, path, digest, kind)) WITHOUT ROWID;";

/// How long a write waits for an update to commit before it does without the index.
const PATIENCE: Duration = Duration::from_millis(500);

/// The public symbols of one work tree.
#[derive(Debug)]
pub struct Index {
    pub(crate) db: Connection,
    pub(crate) tree: i64,
}

pub(crate) fn folder(project: &Project) -> PathBuf {
    project.state_dir().join("symbols")
}

/// Each release and revision has its own, since it may find other symbols in the same text.
pub(crate) fn file(project: &Project) -> PathBuf {
    folder(project).join(format!("index-{}-{REVISION}.db", env!("CARGO_PKG_VERSION")))
}

pub(crate) fn digest(parts: &[&[u8]]) -> i64 {
    let hash =
        parts.iter().fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]));
    hash.finalize().iter().take(8).fold(0, |digest, byte| digest << 8 | i64::from(*byte))
}

pub(crate) fn tree_id(root: &std::path::Path) -> i64 {
    digest(&[root.as_os_str().as_encoded_bytes()])
}

/// Sorts after every path beneath `folder`.
fn end_of(folder: &str) -> String {
    format!("{folder}{}", char::MAX)
}

impl Index {
    /// The index as it is, if there is one that can be read.
    pub(crate) fn existing(project: &Project) -> Option<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(file(project), flags).ok()?;
        db.busy_timeout(PATIENCE).ok()?;
        // A read transaction takes SQLite's lock once, instead of once for each query.
        db.execute_batch("BEGIN").ok()?;
        let index = Self { db, tree: tree_id(project.root()) };
        index.stamp("").ok().map(|_| index)
    }

    /// The files beneath `folder` that have declared `name`, in any work tree.
    pub(crate) fn declaring(&self, name: &str, folder: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT path FROM symbols WHERE name = ? AND path >= ? AND path < ?";
        let mut select = self.db.prepare_cached(sql)?;
        select.query_map([name, folder, &end_of(folder)], |row| row.get(0))?.collect()
    }

    /// The stamp that a file or folder had when it was indexed.
    pub(crate) fn stamp(&self, path: &str) -> Result<Option<Stamp>> {
        let sql = "SELECT stamp FROM entries WHERE tree = ? AND folder = ? AND path = ?";
        let keys = params![self.tree, is_folder(path), path];
        self.db.prepare_cached(sql)?.query_row(keys, |row| row.get(0)).optional()
    }

    /// Up to `limit` of the folders, or of the files, that are in `outer` but not in `inner`.
    pub(crate) fn between(
        &self,
        outer: &str,
        inner: Option<&str>,
        folders: bool,
        limit: usize,
    ) -> Result<Vec<(String, Stamp)>> {
        let sql = "SELECT path, stamp FROM entries
                WHERE tree = ?1 AND folder = ?2 AND path >= ?3 AND path < ?4
            UNION ALL SELECT path, stamp FROM entries
                WHERE tree = ?1 AND folder = ?2 AND path >= ?5 AND path < ?6 LIMIT ?7";
        let (end, limit) = (end_of(outer), i64::try_from(limit).unwrap_or(i64::MAX));
        let inner = inner.unwrap_or(&end);
        let keys = params![self.tree, folders, outer, inner, end_of(inner), end, limit];
        self.db.prepare_cached(sql)?.query_map(keys, |row| row.try_into())?.collect()
    }
}
