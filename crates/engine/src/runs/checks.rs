//! Running the checks of every completed task on one tree, so that lanes cannot break each other.

use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shepherd_contract::few;
use shepherd_policy::{Actor, Refusable, Rule, Scope};
use shepherd_project::Project;
use shepherd_project::ledger::{CheckResult, Checked};

use crate::confine::{Terms, run_check};
use crate::runs::item::Item;
use crate::runs::lane::refuse_to;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::tasks::NOT_FOUND;

/// How much of the end of a failed command's output goes into a brief.
const TAIL_BYTES: usize = 2048;

/// A command of the project's that did not pass.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FailedCommand {
    /// The command.
    pub command: String,
    /// Its exit status, unless it ran out of time.
    pub status: Option<u8>,
    /// The end of its output, and how it ended.
    pub output: String,
}

/// What came of a command of the project's.
pub(crate) struct Ran {
    pub(crate) failure: Option<FailedCommand>,
    /// The paths that it changed, or tried to, and may not.
    pub(crate) strays: Vec<String>,
}

/// Runs `command` after the shell text `prelude`, so that only `scope` and ignored files can change.
pub(crate) fn run_confined(
    tree: &Project,
    scope: Scope,
    prelude: &str,
    command: &str,
) -> Refusable<Ran> {
    let actor = Actor { task: None, ..tree.caller()? };
    let terms = Terms::check(actor, scope, &[prelude, command].concat());
    let seconds = tree.config()?.verify.timeout_seconds;
    let report = run_check(tree, &terms, Duration::from_secs(seconds), TAIL_BYTES)?;
    let held = report.held.iter().flat_map(|set| set.shown());
    let found = report.refused.iter().chain(&report.findings).map(|it| it.subject.clone());
    let strays = held.map(|it| it.path().display().to_string()).chain(found).unique().collect();
    let status = (!report.exit.timed_out).then(|| report.exit.code());
    let ending = match status {
        None => format!("stopped after {seconds} s; see `[verify] timeout_seconds`"),
        Some(0) => return Ok(Ran { failure: None, strays }),
        Some(NOT_FOUND) => format!("exit status {NOT_FOUND}, so a program was not found"),
        Some(code) => format!("exit status {code}"),
    };
    let output = format!("{}[{ending}]", String::from_utf8_lossy(&report.exit.tail));
    Ok(Ran { failure: Some(FailedCommand { command: command.to_owned(), status, output }), strays })
}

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
        let failure =
            run_confined(tree, Scope::default(), "", command)?.failure.map(|it| it.output);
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

    /// What [`Run::check_lane`] would find, if `verify` has passed every one of those commands on
    /// the very files that the lane has committed.
    pub(crate) fn verified_already(&self, name: &str) -> Refusable<Option<Checked>> {
        let plan = self.plan()?;
        let view = self.view(&plan, name)?;
        let mut passes = Vec::new();
        for item in view.own_items() {
            passes.extend(crate::tasks::standing_passes(&view.tree, &self.task_ref(&item.id))?);
        }
        let result = |(item, command): (&Item, &String)| {
            let (task, command) = (item.id.clone(), command.clone());
            let result = CheckResult { task, command, passed: true, output: String::new() };
            passes.contains(&result.command).then_some(result)
        };
        let results: Option<_> = commands(&view.items).map(result).collect();
        let (commit, is_clean) = (view.tree.git().head()?, view.dirty()?.is_empty());
        Ok(results.filter(|_| is_clean).map(|results| Checked { commit, results }))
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
