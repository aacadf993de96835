//! Telling from a `stat` that a file has not changed.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shepherd_ledger::Timestamp;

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
        let whole_seconds = self.2 % 1_000_000 == 0;
        let tick = Duration::from_millis(if whole_seconds { 2000 } else { 20 });
        u128::try_from(read.0 - self.2).is_ok_and(|age| age > tick.as_micros())
    }
}
