//! Opening the database, and its transactions.
//!
//! It uses a rollback journal, not WAL. Most hook calls only read it, which then costs no shared
//! memory and no recovery, and works where the state folder is read-only.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior};

use crate::layout::STATE;
use crate::ledger::spool::Spool;
use crate::ledger::{Error, Result, RunBody};
use crate::tree_id::TreeId;

const PATIENCE: Duration = Duration::from_secs(15);

/// One connection to a repository's ledger.
#[derive(Debug)]
pub struct Ledger {
    pub(crate) db: Connection,
    pub(crate) spool: Spool,
    /// The root of the main work tree.
    pub(crate) main: PathBuf,
    /// That root's path under schema version 2, once it has been looked up.
    pub(crate) old_main: OnceCell<Option<PathBuf>>,
    /// The body of the run that was read last, as stored and decoded.
    pub(crate) last_run: RefCell<Option<(Vec<u8>, Arc<RunBody>)>>,
}

impl Ledger {
    /// The database's file in a state folder.
    pub fn file(state_dir: &Path) -> PathBuf {
        state_dir.join("ledger.db")
    }

    /// Opens the ledger in a folder that exists, creating or migrating it as needed.
    pub fn open(state_dir: &Path) -> Result<Self> {
        let db = Connection::open(Self::file(state_dir))?;
        db.busy_timeout(PATIENCE)?;
        let main = state_dir.ancestors().find(|root| root.join(STATE) == state_dir);
        let (spool, main) = (Spool::new(state_dir), main.unwrap_or(state_dir).to_owned());
        let ledger =
            Self { db, spool, main, old_main: OnceCell::new(), last_run: RefCell::default() };
        ledger.upgrade(state_dir)?;
        Ok(ledger)
    }

    /// Runs `work` as the only writer, and keeps its changes only if it succeeds. A nested call that
    /// fails undoes its own changes alone.
    pub fn transaction<T, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let run = |sql| self.db.execute_batch(sql).map_err(Error::from);
        if !self.db.is_autocommit() {
            run("SAVEPOINT nested")?;
            // The undoing fails only where SQLite has already rolled everything back.
            let value = work().inspect_err(|_| drop(run("ROLLBACK TO nested; RELEASE nested")))?;
            return Ok(run("RELEASE nested").map(|()| value)?);
        }
        // The journal is synced once, not twice. Its checksums show a part that was not written.
        run("PRAGMA synchronous = NORMAL")?;
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)
            .map_err(Error::from)?;
        let value = work()?;
        transaction.commit().map_err(Error::from)?;
        Ok(value)
    }

    /// Every row that `query` gives, as `read` takes it.
    pub(super) fn select<T>(
        &self,
        query: &str,
        keys: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .db
            .prepare_cached(query)?
            .query_map(keys, read)?
            .collect::<rusqlite::Result<_>>()?)
    }

    /// The name under which the work tree `tree` is stored.
    pub(crate) fn tree_id(&self, tree: &Path) -> PathBuf {
        TreeId::of(&self.main, tree)
    }

    /// Where the work tree that was stored as `id` is now.
    pub(crate) fn locate_tree(&self, id: &Path) -> PathBuf {
        TreeId::parse(id).locate(&self.main, || self.old_main())
    }

    /// Reads the whole database, and gives the first damage that it finds.
    pub fn damage(&self) -> Result<Option<String>> {
        let report: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        Ok(Some(report).filter(|report| report != "ok"))
    }
}
