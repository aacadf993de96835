//! Holds the copies of replaced files within `[log] keep_mb`. Held changes never make room for them.

use std::fs;
use std::path::Path;

use anyhow::Result;
use shepherd_project::Project;

use super::{Held, remove_set};

/// A file in each set of replaced files, which says when it was made and how many bytes it keeps.
/// It spares reading every manifest.
const EXTENT: &str = "extent.json";

/// Removes the oldest sets of replaced files until those that are left fit. `new`, which is in `dir`,
/// stays in any case: its command has just been told of it.
pub(super) fn make(dir: &Path, new: &Held, project: &Project) -> Result<()> {
    let entries = new.items.iter().filter_map(|item| item.change.after.as_ref());
    let mut total: u64 = entries.map(|entry| entry.stamp.size).sum();
    fs::write(dir.join(EXTENT), serde_json::to_vec(&(new.created.0, total))?)?;
    let extent = |entry: fs::DirEntry| {
        let bytes = fs::read(entry.path().join(EXTENT)).ok()?;
        Some((serde_json::from_slice::<(i64, u64)>(&bytes).ok()?, entry.path()))
    };
    let sets = fs::read_dir(dir.parent().unwrap_or(dir))?.flatten().filter_map(extent);
    let mut others: Vec<_> = sets.filter(|(_, other)| other != dir).collect();
    others.sort();
    // The record of changes shares this room, and may use half of it. Measuring the record is slow,
    // so that is done only once the sets need more than their own half.
    let mut room = u64::from(project.config()?.log.keep_mb) << 20;
    if total + others.iter().map(|((_, size), _)| size).sum::<u64>() > room / 2 {
        room -= crate::record::stored_bytes(project).min(room / 2);
    }
    for ((_, size), other) in others.into_iter().rev() {
        total += size;
        if total > room {
            remove_set(&other)?;
        }
    }
    Ok(())
}
