//! Running the checks of every completed task on one tree, so that lanes cannot break each other.

use anyhow::Result;
use itertools::Itertools;
use shepherd_contract::few;
use shepherd_policy::{Refusable, Rule};
use shepherd_project::Project;
use shepherd_project::ledger::{CheckResult, Checked};

use crate::runs::contracts;
use crate::runs::lane::refuse_to;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::runs::schedule::Item;

/// Each distinct command of the ticked tasks, with the first task that lists it.
fn commands(items: &[Item]) -> impl Iterator<Item = (&Item, &String)> {
    let ticked = items.iter().filter(|item| item.ticked);
    let all = ticked.flat_map(|item| item.commands.iter().map(move |command| (item, command)));
    all.unique_by(|(_, command)| *command)
}

pub(crate) fn run_all(
    tree: &Project,
    items: &[Item],
    watcher: &dyn Fn(&str),
) -> Refusable<Checked> {
    let commit = tree.git().head()?;
    let mut results = Vec::new();
    for (item, command) in commands(items) {
        watcher(command);
        let failure = contracts::run_check(tree, command)?;
        let (task, command, passed) = (item.id.clone(), command.clone(), failure.is_none());
        results.push(CheckResult { task, command, passed, output: failure.unwrap_or_default() });
    }
    Ok(Checked { commit, results })
}

impl Run<'_> {
    /// Runs the checks of every task that is complete in a lane, other lanes' too, on its commit.
    pub fn check_lane(&mut self, name: &str, watcher: &dyn Fn(&str)) -> Refusable<Checked> {
        let plan = self.plan()?;
        let view = self.view(&plan, name)?;
        let require_clean = || -> Refusable<()> {
            let dirty = self.work_since(&view.tree, "HEAD", &view.items)?;
            if dirty.is_empty() {
                return Ok(());
            }
            let reason =
                format!("checks vouch for a commit, and these differ from it: {}", few(dirty));
            refuse_to(Rule::LaneCheck, name, reason, FOLLOW_NEXT)
        };
        require_clean()?;
        let checked = run_all(&view.tree, &view.items, watcher)?;
        require_clean()?;
        self.update_lane(name, |lane| lane.checked = Some(checked.clone()))?;
        self.log(&format!("lane check {name}: {} failed", checked.failures().count()))?;
        Ok(checked)
    }

    /// `checked`, if it ran the same commands on the same work as `tree` has at its head.
    pub(crate) fn still_true<'c>(
        &self,
        tree: &Project,
        items: &[Item],
        checked: Option<&'c Checked>,
    ) -> Result<Option<&'c Checked>> {
        let wanted = commands(items).map(|(_, command)| command);
        let checked = checked.filter(|it| wanted.eq(it.results.iter().map(|ran| &ran.command)));
        let Some(checked) = checked else { return Ok(None) };
        // The commit may have been rewritten and pruned, and then the checks must run again.
        let Ok(paths) = tree.git().changed_between(&checked.commit, "HEAD") else {
            return Ok(None);
        };
        Ok(paths.iter().all(|path| self.layout().is_record(path, items)).then_some(checked))
    }
}
