//! What the ledger knows of a task's attempts.

use anyhow::Result;
use shepherd_contract::{Capsule, Kind, Task};
use shepherd_policy::{Refusal, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::tasks::{Attempt, Stage};

use crate::tasks::change::flags;
use crate::tasks::guard::guard_of;

/// The active attempt at `task` in this work tree, unless only Keel's manifest records it.
pub(crate) fn stored_attempt(project: &Project, task: &TaskRef) -> Result<Option<Attempt>> {
    Ok(guard_of(project, task)?.filter(|guard| guard.id.is_some()))
}

pub(crate) fn attempts(project: &Project) -> Result<Vec<Attempt>> {
    Ok(project
        .existing_ledger()?
        .map(|ledger| ledger.all_attempts())
        .transpose()?
        .unwrap_or_default())
}

/// Whether the newest attempt at `task`, in any work tree, passed `task-complete` under `capsule`.
pub(crate) fn was_completed(project: &Project, task: &TaskRef, capsule: &Capsule) -> Result<bool> {
    let newest = attempts(project)?.into_iter().rfind(|attempt| attempt.task == *task);
    Ok(newest.is_some_and(|last| {
        last.stage == Stage::Completed && last.fingerprint == capsule.fingerprint().value
    }))
}

/// Whether only the ledger can show that a task is done. Keel's tasks carry their evidence with
/// them.
pub(crate) fn needs_ledger(task: &Task, capsule: &Capsule) -> bool {
    task.kind() == Kind::Light || !capsule.run.is_empty()
}

pub(crate) fn not_started(task: &TaskRef) -> Refusal {
    let remedy = format!("Run `shepherd gate task-start {}` first.", flags(task));
    Refusal::new(
        Rule::TaskNotStarted,
        task,
        format!("{task} is not started in this work tree"),
        remedy,
    )
}
