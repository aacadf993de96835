//! Keel's `guard start`, `status` and `clear`, over any number of started tasks.

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::{Fingerprint, Problem};
use shepherd_policy::{Actor, Refusable, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::tasks::{Attempt, Holder};

use crate::tasks::guard::{as_problem, guards, invalid_manifest, obstacle};
use crate::tasks::start::judge;
use crate::tasks::{Change, Selection, StartOptions, abandon, keel, scope_of, task_start};

/// The state of a work tree's guards.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GuardReport {
    schema_version: u32,
    /// `started`, `active`, `absent` or `cleared`; or `refused`, `invalid`, `drifted` or
    /// `completed`.
    pub status: &'static str,
    /// The tasks concerned.
    pub guards: Vec<GuardView>,
    /// What is wrong; empty exactly for the first four statuses.
    pub problems: Vec<Problem>,
}

/// One started task.
#[derive(Debug, Serialize)]
pub struct GuardView {
    /// Its change.
    pub change: String,
    /// Its id.
    pub task: String,
    fingerprint: Fingerprint,
    /// Its scope.
    pub touch: Vec<String>,
    holder: Holder,
}

impl GuardReport {
    fn new(status: &'static str, guards: &[Attempt], problems: Vec<Problem>) -> Self {
        let view = |guard: &Attempt| GuardView {
            change: guard.task.change.clone(),
            task: guard.task.id.clone(),
            fingerprint: Fingerprint {
                algorithm: "sha256".into(),
                value: guard.fingerprint.clone(),
            },
            touch: guard.scope.globs().map(Into::into).collect(),
            holder: guard.holder.clone(),
        };
        Self { schema_version: 1, status, guards: guards.iter().map(view).collect(), problems }
    }

    pub(crate) fn started(attempt: &Attempt) -> Self {
        Self::new("started", std::slice::from_ref(attempt), Vec::new())
    }
}

fn selected(project: &Project, selection: &Selection) -> Result<Vec<Attempt>> {
    Ok(guards(project)?.into_iter().filter(|guard| selection.admits(&guard.task)).collect())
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
        let problem = Problem::new(
            Rule::TaskTicked,
            format!("the box of {task} is ticked; untick it, or start another task"),
        );
        return Ok(GuardReport::new("refused", &[], vec![problem]));
    }
    if force
        && let (report, Some(capsule)) = judge(project, &change, task, false)?
        && report.passed()
    {
        let scope = scope_of(&capsule)?;
        for other in guards(project)? {
            if other.task != *task
                && shepherd_project::overlap_in(project.root(), &scope, &other.scope).is_some()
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
    let guards = selected(project, selection)?;
    let mut problems: Vec<_> = invalid_manifest(project)
        .iter()
        .map(|refusal| as_problem(Rule::InvalidManifest, refusal))
        .collect();
    for guard in &guards {
        problems.extend(obstacle(project, guard)?.map(|refusal| {
            as_problem(
                if refusal.rule() == Rule::TaskTicked {
                    Rule::TaskTicked
                } else {
                    Rule::ContractDrift
                },
                &refusal,
            )
        }));
    }
    let status = match problems.first().map(|problem| problem.code) {
        Some(Rule::InvalidManifest) => "invalid",
        Some(Rule::TaskTicked) => "completed",
        Some(_) => "drifted",
        None if guards.is_empty() => "absent",
        None => "active",
    };
    Ok(GuardReport::new(status, &guards, problems))
}

/// Abandons the selected started tasks, and removes a manifest of Keel's that cannot be read.
pub fn guard_clear(
    project: &Project,
    actor: &Actor,
    selection: &Selection,
) -> Refusable<GuardReport> {
    let (guards, invalid) = (selected(project, selection)?, invalid_manifest(project).is_some());
    if invalid {
        keel::remove(project)?;
    }
    for guard in &guards {
        abandon(project, actor, &guard.task)?;
    }
    Ok(GuardReport::new(
        if invalid || !guards.is_empty() { "cleared" } else { "absent" },
        &guards,
        Vec::new(),
    ))
}
