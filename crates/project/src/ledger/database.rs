//! Opening the database, its schema and its transactions.
//!
//! It uses a rollback journal, not WAL. Most hook calls only read it, which then costs no shared
//! memory and no recovery, and works where the state folder is read-only.

use std::cell::RefCell;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::ledger::recent::Recent;
use crate::ledger::spool::Spool;

/// Entry `n` takes the schema from version `n` to `n + 1`. Released entries never change.
const MIGRATIONS: [&str; 2] = [
    concat!(
        include_str!("schema/core.sql"),
        include_str!("schema/tasks.sql"),
        include_str!("schema/runs.sql")
    ),
    include_str!("schema/version-2.sql"),
];

const PATIENCE: Duration = Duration::from_secs(15);

/// The result of using the ledger.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the ledger could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// SQLite failed.
    #[error("the ledger cannot be used: {0}")]
    Sqlite(rusqlite::Error),
    /// The file of recent decisions, or of recent dispatches, failed.
    #[error("a file of the ledger cannot be used: {0}")]
    File(std::io::Error),
    /// A later release wrote it.
    #[error("the ledger has schema version {0}, which needs a newer Shepherd")]
    Newer(usize),
}

impl Error {
    /// Whether the cause is a disk with no room left.
    pub fn is_disk_full(&self) -> bool {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code() == Some(ErrorCode::DiskFull),
            Self::File(error) => is_disk_full(error),
            Self::Newer(_) => false,
        }
    }

    /// Whether the cause is a state folder that this process may not write.
    pub fn is_read_only(&self) -> bool {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code() == Some(ErrorCode::ReadOnly),
            Self::File(error) => {
                matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
            }
            Self::Newer(_) => false,
        }
    }
}

/// Whether a write failed because the disk, or the user's share of it, has no room left.
pub fn is_disk_full(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

/// One connection to a repository's ledger.
#[derive(Debug)]
pub struct Ledger {
    pub(crate) db: Connection,
    pub(crate) spool: Spool,
    pub(crate) recent_file: PathBuf,
    /// That file as the transaction under way has it, once it has been read.
    pub(crate) recent: RefCell<Option<Recent>>,
}

impl Ledger {
    /// The database's file in a state folder.
    pub fn file(state_dir: &Path) -> PathBuf {
        state_dir.join("ledger.db")
    }

    /// The file of the latest changes to dispatches, in a state folder.
    pub fn recent_file(state_dir: &Path) -> PathBuf {
        state_dir.join("ledger.recent")
    }

    /// Opens the ledger in a folder that exists, creating or migrating it as needed.
    pub fn open(state_dir: &Path) -> Result<Self> {
        let db = Connection::open(Self::file(state_dir))?;
        db.busy_timeout(PATIENCE)?;
        let (spool, recent_file) = (Spool::new(state_dir), Self::recent_file(state_dir));
        let ledger = Self { db, spool, recent_file, recent: RefCell::default() };
        if ledger.version()? < MIGRATIONS.len() {
            ledger.transaction(|| ledger.migrate())?;
        }
        Ok(ledger)
    }

    /// Runs `work` as the only writer, and keeps its changes only if it succeeds. It may be nested.
    pub fn transaction<T, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        if !self.db.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)
            .map_err(Error::from)?;
        self.recent.take();
        let changes = self.db.total_changes();
        let value = work()?;
        if self.db.total_changes() != changes {
            // What is synced must not outlast the dispatches that it names.
            self.take_in_recent()?;
        } else if self.write_recent()? {
            // A commit would wait for every reader, even with nothing to write.
            return Ok(value);
        }
        transaction.commit().map_err(Error::from)?;
        Ok(value)
    }

    /// Reads the whole database, and gives the first damage that it finds.
    pub fn damage(&self) -> Result<Option<String>> {
        let report: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        Ok(Some(report).filter(|report| report != "ok"))
    }

    fn version(&self) -> Result<usize> {
        match self.db.query_row("PRAGMA user_version", [], |row| row.get(0))? {
            version if version > MIGRATIONS.len() => Err(Error::Newer(version)),
            version => Ok(version),
        }
    }

    fn migrate(&self) -> Result<()> {
        for migration in MIGRATIONS.iter().skip(self.version()?) {
            self.db.execute_batch(migration)?;
        }
        Ok(self.db.pragma_update(None, "user_version", MIGRATIONS.len())?)
    }
}
