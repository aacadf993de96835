//! Merging two copies of a plan whose ticks lie too near each other's changes for git.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use shepherd_contract::layout::Location;
use shepherd_contract::{Defaults, Plan};
use shepherd_project::Project;

/// Merges the conflicted plan at `path` again with the same boxes ticked on every side, so that
/// only other edits can conflict. Says whether none did.
pub(super) fn merge(tree: &Project, path: &str) -> Result<bool> {
    let read = |text| Plan::read(text, Location::of(path).format(), &Defaults::default());
    let side = |stage: u8| {
        let bytes = tree.git().bytes(["cat-file", "blob", &format!(":{stage}:{path}")]).ok()?;
        read(String::from_utf8(bytes).ok()?).ok()
    };
    let (Some(base), Some(ours), Some(theirs)) = (side(1), side(2), side(3)) else {
        return Ok(false);
    };
    let ticked = |plan: &Plan| -> BTreeSet<String> {
        plan.tasks().iter().filter(|task| task.checked).map(|task| task.id.clone()).collect()
    };
    // A box that one side cleared must stay clear, so only new ticks spread.
    let new = &(&ticked(&ours) | &ticked(&theirs)) - &ticked(&base);
    let folder = tempfile::tempdir_in(tree.ensure_state_dir()?)?;
    let mut command = tree.git().command(["merge-file", "--stdout"]);
    for (name, mut plan) in [("ours", ours), ("base", base), ("theirs", theirs)] {
        for id in &new {
            if let Some(task) = plan.task(id) {
                plan = read(plan.ticked(task))?;
            }
        }
        fs::write(folder.path().join(name), plan.text())?;
        command.arg(folder.path().join(name));
    }
    let merged = command.output()?;
    if merged.status.success() {
        fs::write(tree.root().join(path), merged.stdout)?;
    }
    Ok(merged.status.success())
}
