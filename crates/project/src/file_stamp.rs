//! Telling from a `stat` that a file has not changed.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::Stat;
use serde::{Deserialize, Serialize};

/// A file's inode, size and change time in microseconds; all zero if it is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileStamp(u64, i64, u64);

impl From<Stat> for FileStamp {
    fn from(stat: Stat) -> Self {
        let changed = Duration::new(stat.st_ctime as u64, stat.st_ctime_nsec as u32);
        Self(stat.st_ino, stat.st_size, changed.as_micros() as u64)
    }
}

impl FileStamp {
    /// The stamp of the file that `path` leads to.
    pub fn of(path: &Path) -> Self {
        rustix::fs::stat(path).map(Self::from).unwrap_or_default()
    }

    /// Whether any change after the file was `read` must give it another stamp. File times move in
    /// ticks, which are long on a file system that keeps whole seconds.
    pub fn is_settled_at(self, read: SystemTime) -> bool {
        let changed = Duration::from_micros(self.2);
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 20 });
        read.duration_since(UNIX_EPOCH).is_ok_and(|read| changed + tick < read)
    }
}
