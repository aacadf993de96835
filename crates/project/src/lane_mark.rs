//! The file in a work tree's git folder which says that the tree is a lane, wherever it lies.

use std::fs;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::Project;

const FILE: &str = "shepherd-lane.json";

/// Which lane a work tree is. Git removes it with the tree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneMark {
    /// The run's name.
    pub run: String,
    /// The lane's name.
    pub lane: String,
    /// A number from 1 that no other open lane of the repository has.
    pub index: usize,
}

impl Project {
    /// Which lane this work tree is, if it is one.
    pub fn lane_mark(&self) -> Option<LaneMark> {
        serde_json::from_slice(&fs::read(self.git_dir().join(FILE)).ok()?).ok()
    }

    /// Marks this work tree as a lane, with the lowest free index, unless it is marked already.
    pub fn mark_lane(&self, run: &str, lane: &str) -> Result<()> {
        // The ledger's lock keeps two lanes that open at once from taking the same index.
        self.ledger()?.transaction(|| {
            if self.lane_mark().is_some() {
                return Ok(());
            }
            let marks = self.work_trees().into_iter().filter_map(|it| Self::at(&it)?.lane_mark());
            let taken: Vec<_> = marks.map(|mark| mark.index).collect();
            let index = (1..=taken.len()).find(|it| !taken.contains(it)).unwrap_or(taken.len() + 1);
            let mark = serde_json::to_vec(&LaneMark { run: run.into(), lane: lane.into(), index })?;
            let file = self.git_dir().join(FILE);
            fs::write(&file, mark).with_context(|| format!("{} cannot be written", file.display()))
        })
    }
}
