//! Committing the plan, and a lane's finished work.

use std::path::PathBuf;

use anyhow::Result;
use shepherd_contract::few;
use shepherd_policy::{Refusable, Rule, refuse};
use shepherd_project::Project;

use super::{git, not_yours, refuse_to};
use crate::runs::content::within;
use crate::runs::merge::{conflicts, marked, merge_began};
use crate::runs::progress::{View, head_of};
use crate::runs::run::{FOLLOW_NEXT, Run, WAIT};

/// Keeps a command line well under any system's limit.
const PATHS_AT_ONCE: usize = 200;

impl Run<'_> {
    /// Commits the change's folder on the target branch and, once they are due, the run's records.
    /// Returns the commit, if there was anything to commit.
    pub fn commit_plan(&self, message: Option<&str>) -> Refusable<Option<String>> {
        if self.calling_child()?.is_some() {
            return not_yours("the plan");
        }
        let plan = self.plan()?;
        if let Some(problem) = self.off_target().or(plan.problems.first().cloned()) {
            refuse!(LaneCommit, "to commit the plan", problem.message, FOLLOW_NEXT);
        }
        let (mut paths, is_last) = (self.uncommitted_plan()?, self.records_are_due(&plan)?);
        if is_last {
            self.write_records()?;
            paths.extend(self.uncommitted_records()?);
        }
        if paths.is_empty() {
            return Ok(None);
        }
        let paths = add_to_index(&self.root, &paths)?;
        let subject = match (is_last, self.body.lanes.is_empty()) {
            (true, _) => self.records_subject(),
            (false, true) => self.plan_subject(),
            (false, false) => self.revision_subject(),
        };
        let commit =
            ["commit", "--quiet", "--only", "--message", message.unwrap_or(&subject), "--"];
        git(&self.root, commit.into_iter().map(PathBuf::from).chain(paths))?;
        if is_last {
            self.fold_own_commits()?;
        }
        self.log("lane commit --plan")?;
        Ok(self.root.git().head().map(Some)?)
    }

    /// Commits a lane's completed tasks, or the merge whose conflicts are resolved. With `all`, or
    /// once no task is open, it commits everything. Returns the commit, if it made one.
    pub fn commit_lane(
        &self,
        name: &str,
        message: Option<&str>,
        all: bool,
    ) -> Refusable<Option<String>> {
        let plan = self.plan()?;
        let view = self.view_to(Rule::LaneCommit, &plan, name)?;
        let is_merging = merge_began(&view.tree).is_some();
        let made =
            if is_merging { view.commit_merge()? } else { view.commit_finished(message, all)? };
        self.log(&format!("lane commit {name}"))?;
        Ok(made.then(|| head_of(&view.tree)).transpose()?)
    }
}

impl View<'_> {
    fn commit_merge(&self) -> Refusable<bool> {
        let name = &self.lane.name;
        let paths = conflicts(&self.tree)?;
        let unresolved = marked(&self.tree, &paths);
        if !unresolved.is_empty() {
            let reason = format!("conflict markers remain in {}", few(unresolved));
            return refuse_to(Rule::LaneCommit, name, reason, FOLLOW_NEXT);
        }
        if self.live.iter().any(|live| live.grant.is_writer()) {
            return refuse_to(
                Rule::LaneCommit,
                name,
                "a writer is still at work on the merge",
                WAIT,
            );
        }
        self.pass_hooks(&paths, "")?;
        add_to_index(&self.tree, &paths)?;
        git(&self.tree, ["commit", "--quiet", "--no-edit", "--cleanup=strip"])?;
        Ok(true)
    }

    pub(super) fn commit_finished(&self, message: Option<&str>, all: bool) -> Refusable<bool> {
        let (ticked, open): (Vec<_>, Vec<_>) = self.own_items().partition(|item| item.ticked);
        let at_work = |path: &str| {
            let mut writers = self.live.iter().filter(|live| live.grant.is_writer());
            writers.any(|live| live.claim().is_some_and(|scope| within(scope, path)))
        };
        let finished = |path: &str| {
            open.is_empty()
                || self.run.layout().is_record(path, &self.items)
                || ticked.iter().any(|item| within(&item.scope, path))
        };
        let mut paths = Vec::from_iter(self.dirty()?);
        paths.retain(|path| all || (finished(path) && !at_work(path)));
        let subject = match &self.newly_ticked()?[..] {
            [] => format!("Update lane {} of {}", self.lane.name, self.run.name()),
            [item] => self.task_message(item),
            items => items.iter().fold(
                format!("Complete {} tasks of {}\n", items.len(), self.run.name()),
                |text, item| format!("{text}\n{} {}", item.id, item.title),
            ),
        };
        let message = self.pass_hooks(&paths, message.unwrap_or(&subject))?;
        add_to_index(&self.tree, &paths)?;
        if self.tree.git().text(["diff", "--cached", "--name-only"])?.is_empty() {
            return Ok(false);
        }
        git(&self.tree, ["commit", "--quiet", "--message", &message])?;
        Ok(true)
    }
}

/// Adds `paths` to git's index, and gives them as git spells them.
pub(super) fn add_to_index(tree: &Project, paths: &[String]) -> Result<Vec<PathBuf>> {
    let paths = Vec::from_iter(tree.git().exact_names(paths)?);
    for paths in paths.chunks(PATHS_AT_ONCE) {
        let update = ["update-index", "--add", "--remove", "--replace", "--"].map(PathBuf::from);
        git(tree, update.iter().chain(paths))?;
    }
    Ok(paths)
}
