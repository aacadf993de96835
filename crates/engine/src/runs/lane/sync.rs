//! Merging the target branch into a lane.

use serde::Serialize;
use shepherd_policy::{Refusable, Rule};

use super::commit::add_to_index;
use super::{git, refuse_to, ticks};
use crate::runs::content;
use crate::runs::merge::{conflicts, merge_began};
use crate::runs::run::{FOLLOW_NEXT, Run, WAIT};

/// What came of merging the target branch into a lane.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Synced {
    /// The lane already held it.
    Current,
    /// It merged cleanly.
    Merged,
    /// The merge waits for a coder.
    Conflict {
        /// The files that conflict.
        files: Vec<String>,
    },
}

impl Run<'_> {
    /// Commits the lane's finished work, and merges the target branch into it.
    pub fn sync_lane(&mut self, name: &str) -> Refusable<Synced> {
        let plan = self.plan()?;
        let view = self.view_to(Rule::LaneSync, &plan, name)?;
        if merge_began(&view.tree).is_some() {
            return refuse_to(Rule::LaneSync, name, "its last merge is not finished", FOLLOW_NEXT);
        }
        if view.is_in_use() {
            return refuse_to(Rule::LaneSync, name, "an agent is at work in it", WAIT);
        }
        // Both are as before the merge.
        let (changed, unreviewed) = (view.changed()?, view.unreviewed()?);
        view.commit_finished(None, false)?;
        if view.is_synced()? {
            return Ok(Synced::Current);
        }
        let message = format!("Merge {} into {}", self.body.target, self.layout().branch(name));
        let merge =
            ["merge", "--quiet", "--ff", "--no-autostash", "--no-rerere-autoupdate", "--message"];
        let merged = git(&view.tree, merge.into_iter().chain([&*message, &self.target_ref()]));
        if let (Err(error), None) = (&merged, merge_began(&view.tree)) {
            let remedy = format!(
                "Nothing was lost. If unfinished work is in the way, run \
                 `shepherd lane commit {name} --all` and sync again."
            );
            return refuse_to(Rule::LaneSync, name, format!("{error:#}"), &remedy);
        }
        let (mut files, tasks) = (conflicts(&view.tree)?, self.layout().plan());
        if files.contains(&tasks) && ticks::merge(&view.tree, &tasks)? {
            files.retain(|path| *path != tasks);
            add_to_index(&view.tree, &[tasks])?;
        }
        if merged.is_err() && files.is_empty() {
            git(&view.tree, ["commit", "--quiet", "--message", &message])?;
        }
        self.furnish(&view.tree)?;
        // What git merged by itself into a reviewed file needs no second review.
        let reviewed =
            changed.iter().filter(|path| !unreviewed.contains(path) && !files.contains(path));
        let carried = content::hashed(view.tree.root(), reviewed.cloned())?;
        self.update_lane(name, |lane| lane.approved.extend(carried))?;
        self.log(&format!("lane sync {name}"))?;
        Ok(if files.is_empty() { Synced::Merged } else { Synced::Conflict { files } })
    }
}
