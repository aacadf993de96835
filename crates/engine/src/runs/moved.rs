//! Carrying a run on after its work tree was moved or copied. The ledger follows by itself, but
//! git's files still hold the lanes' old paths.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::runs::run::Run;

impl Run<'_> {
    /// The lanes' work trees that git has on record somewhere else.
    pub(crate) fn moved_lanes(&self) -> Vec<PathBuf> {
        let known = self.root.work_trees();
        let open = self.body.lanes.iter().filter(|(_, lane)| lane.landed.is_none());
        let trees = open.map(|(name, _)| self.lane_root(name));
        trees.filter(|tree| tree.join(".git").is_file() && !known.contains(tree)).collect()
    }

    /// Points git at the moved lanes, and releases the run's agents, which were given the old paths.
    pub(crate) fn follow_move(&self) -> Result<()> {
        let moved = self.moved_lanes();
        for tree in &moved {
            let linked = self.root.relink(tree);
            linked.with_context(|| format!("git cannot be pointed at {}", tree.display()))?;
        }
        self.project.ledger()?.transaction(|| self.release(|_| !moved.is_empty()))
    }
}
