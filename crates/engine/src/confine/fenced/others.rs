//! Puts back the files in which a fenced command took a stranger's uncommitted lines.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::Refusal;
use shepherd_project::beneath;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::fence::{Changed, Journal, Swept};
use shepherd_sandbox::{Kind, Stamp};

use super::conclusion::is_work;
use crate::confine::terms::Bounds;
use crate::record::{Versions, copy_latest};

/// The command's own work in the tree at `root`, less the files that the fence has no copy of.
pub(super) fn versions(root: &Path, changes: &[Changed]) -> Vec<Versions> {
    let is_known =
        |it: &&Changed| it.kept.is_some() || it.before.is_none_or(|it| it.kind == Kind::Folder);
    let versions = changes.iter().filter(|it| is_work(it)).filter(is_known).filter_map(|changed| {
        let path = beneath(&changed.path, root)?;
        let after = changed.after.filter(|it| it.has_content()).map(|_| changed.path.clone());
        Some(Versions { path: path.into(), before: changed.kept.clone(), after })
    });
    versions.collect()
}

/// Undoes the changes that take a stranger's lines, and gives the reason for each by its absolute path.
pub(super) fn undo_others_work(
    bounds: &Bounds,
    journal: &Journal,
    swept: &mut Swept,
    started: Timestamp,
) -> Result<HashMap<PathBuf, Refusal>> {
    let refused = bounds.others_work(started, &versions(bounds.root(), &swept.changed));
    let refused: HashMap<_, _> =
        refused.into_iter().map(|(path, why)| (bounds.root().join(path), why)).collect();
    for (number, changed) in
        swept.changed.iter_mut().enumerate().filter(|(_, it)| refused.contains_key(&it.path))
    {
        // If another agent has edited the file since the fence copied it, that version goes back.
        let copy = journal.folder()?.join(format!("latest-{number}"));
        fs::remove_file(&copy).ok();
        if copy_latest(bounds.project, changed.path.strip_prefix(bounds.root())?, started, &copy)? {
            (changed.before, changed.kept) = (Stamp::at(&copy)?, Some(copy));
        }
    }
    swept.undo(journal, &|changed| refused.contains_key(&changed.path));
    Ok(refused)
}
