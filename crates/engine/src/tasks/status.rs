//! Keel's `guard start`, `status` and `clear`, over any number of started tasks.

use anyhow::Result;
use shepherd_contract::Problem;
use shepherd_policy::{Actor, Refusable, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::Attempt;

use crate::jobs::{active_attempts, invalid_manifest, keel, obstacle};
use crate::tasks::start::judge;
use crate::tasks::{Change, GuardReport, Selection, StartOptions, abandon, scope_of, task_start};

fn selected(project: &Project, selection: &Selection) -> Result<Vec<Attempt>> {
    let mut started = active_attempts(project)?;
    started.retain(|attempt| selection.admits(&attempt.task));
    Ok(started)
}

/// Starts a task. `force` first abandons the started tasks that overlap it.
pub fn guard_start(
    project: &Project,
    actor: &Actor,
    task: &TaskRef,
    force: bool,
) -> Refusable<GuardReport> {
    let change = Change::load(project, &task.change)?;
    if change.task(&task.id)?.checked {
        let message = format!("the box of {task} is ticked; untick it, or start another task");
        return Ok(GuardReport::new("refused", &[], vec![Problem::new(Rule::TaskTicked, message)]));
    }
    if force
        && let (report, Some(capsule)) = judge(project, &change, task, false)?
        && report.passed()
    {
        let scope = scope_of(&capsule)?;
        for other in active_attempts(project)? {
            if other.task != *task
                && project.config()?.clash(project.root(), &scope, &other.scope).is_some()
            {
                abandon(project, actor, &other.task)?;
            }
        }
    }
    let report = task_start(project, actor, task, StartOptions::default())?;
    Ok(report.guard.unwrap_or_else(|| GuardReport::new("refused", &[], report.problems)))
}

/// The started tasks, and whether each still allows writes.
pub fn guard_status(project: &Project, selection: &Selection) -> Result<GuardReport> {
    let started = selected(project, selection)?;
    let mut problems = Vec::from_iter(invalid_manifest(project).map(Problem::from));
    for attempt in &started {
        problems.extend(obstacle(project, attempt)?.map(Problem::from));
    }
    let status = match problems.first().map(|problem| problem.code) {
        Some(Rule::InvalidManifest) => "invalid",
        Some(Rule::TaskTicked) => "completed",
        Some(_) => "drifted",
        None if started.is_empty() => "absent",
        None => "active",
    };
    Ok(GuardReport::new(status, &started, problems))
}

/// Abandons the selected started tasks, and removes a manifest of Keel's that cannot be read.
pub fn guard_clear(
    project: &Project,
    actor: &Actor,
    selection: &Selection,
) -> Refusable<GuardReport> {
    let (started, invalid) = (selected(project, selection)?, invalid_manifest(project).is_some());
    if invalid {
        keel::remove(project)?;
    }
    for attempt in &started {
        abandon(project, actor, &attempt.task)?;
    }
    let status = if invalid || !started.is_empty() { "cleared" } else { "absent" };
    Ok(GuardReport::new(status, &started, Vec::new()))
}
