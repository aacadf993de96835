//! Telling from a `stat` that a file has not changed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shepherd_project::has_settled;
use shepherd_project::ledger::Timestamp;

/// A file's inode, size and change time in microseconds; all zero if it is absent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64, u64, i64);

impl Stamp {
    pub(crate) fn of(file: &Path) -> Self {
        file.metadata().map_or_else(
            |_| Self::default(),
            |found| {
                Self(
                    found.ino(),
                    found.size(),
                    found.ctime() * 1_000_000 + found.ctime_nsec() / 1000,
                )
            },
        )
    }

    /// File times move in ticks, so a stamp says nothing about an edit in the same tick as `read`.
    pub(crate) fn is_settled_at(self, read: Timestamp) -> bool {
        let since_epoch = |micros: i64| Duration::from_micros(micros.try_into().unwrap_or(0));
        has_settled(since_epoch(self.2), since_epoch(read.0))
    }
}
