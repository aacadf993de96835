//! Why the ledger could not be used.

use std::io::ErrorKind;
use std::path::PathBuf;

use rusqlite::ErrorCode;

/// The result of using the ledger.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the ledger could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// SQLite failed.
    #[error("the ledger cannot be used: {0}")]
    Sqlite(rusqlite::Error),
    /// A file beside the database failed.
    #[error("a file of the ledger cannot be used: {0}")]
    File(std::io::Error),
    /// The file in which schema version 2 kept its latest dispatches cannot be taken in whole.
    #[error("{} is damaged, so some agents' limits may be lost", .0.display())]
    DamagedRecent(PathBuf),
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
            Self::Newer(_) | Self::DamagedRecent(_) => false,
        }
    }

    /// Whether the cause is a state folder that this process may not write.
    pub fn is_read_only(&self) -> bool {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code() == Some(ErrorCode::ReadOnly),
            Self::File(error) => {
                matches!(error.kind(), ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
            }
            Self::Newer(_) | Self::DamagedRecent(_) => false,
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
