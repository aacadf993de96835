//! Looking up attempts, in the ledger and in Keel's manifest.

use anyhow::{Context, Result};
use shepherd_contract::challenge::Edits;
use shepherd_contract::{Capsule, Task, TaskKind};
use shepherd_policy::{Actor, Refusal, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptState, Decision, Ledger, Part};

use crate::jobs::change::{Change, flags};
use crate::jobs::keel::{MANIFEST, Manifest};

/// The active attempts in any work tree.
pub(crate) fn active_anywhere(project: &Project) -> Result<Vec<Attempt>> {
    Ok(project.existing_ledger()?.map(Ledger::active_attempts).transpose()?.unwrap_or_default())
}

/// The started tasks of this work tree. They include the one in Keel's manifest.
pub(crate) fn active_attempts(project: &Project) -> Result<Vec<Attempt>> {
    Ok(active_among(project, active_anywhere(project)?))
}

pub(crate) fn active_among(project: &Project, mut active: Vec<Attempt>) -> Vec<Attempt> {
    active.retain(|attempt| attempt.tree == project.root());
    if let Ok(Some((_, keel))) = Manifest::read(project)
        && active.iter().all(|attempt| attempt.task != keel.task)
    {
        active.push(keel);
    }
    active
}

/// The active attempt at `task` in this work tree, if it is started here.
pub fn active_attempt(project: &Project, task: &TaskRef) -> Result<Option<Attempt>> {
    Ok(active_attempts(project)?.into_iter().find(|attempt| attempt.task == *task))
}

/// Why Keel's manifest cannot be used, if there is one and it cannot.
pub fn invalid_manifest(project: &Project) -> Option<Refusal> {
    let fault = Manifest::read(project).err()?;
    let remedy = "Have the user run `shepherd guard clear`, then start the task again.";
    let reason = format!("{MANIFEST} is invalid: {fault:#}");
    Some(Refusal::new(Rule::InvalidManifest, MANIFEST, reason, remedy))
}

/// The contract that a stored attempt works under. The project's checks are no part of a contract,
/// so a task with none of its own has them as they are now.
pub(crate) fn stored_capsule(project: &Project, attempt: &Attempt) -> Result<Capsule> {
    let capsule = project.ledger()?.attempt_part::<Capsule>(attempt, Part::Capsule)?;
    let stored = capsule.with_context(|| {
        format!("the ledger has lost the contract of {}; run `shepherd task amend`", attempt.task)
    })?;
    let may_gain_checks = stored.run.is_empty() && !project.config()?.verify.run.is_empty();
    let now = || {
        let change = Change::load(project, &attempt.task.change).ok()?;
        let now = change.compile(change.plan().task(&attempt.task.id)?).capsule?;
        now.is_anchored_by(&attempt.fingerprint).then_some(now)
    };
    Ok((stored.runs_project_checks || may_gain_checks).then(now).flatten().unwrap_or(stored))
}

/// Ends an attempt, and drops the copies of files that were kept for its challenge.
pub(crate) fn end(project: &Project, attempt: &mut Attempt, state: AttemptState) -> Result<()> {
    attempt.end(state);
    project.ledger()?.save_attempt(attempt)?;
    Ok(project.ledger()?.set_attempt_part(attempt, Part::Originals, &Edits::new())?)
}

/// Logs a command that changed a task.
pub(crate) fn log(
    project: &Project,
    actor: &Actor,
    verb: &str,
    task: &TaskRef,
    detail: &str,
) -> Result<()> {
    let entry = Decision::command(actor.clone(), project.root(), &format!("{verb} {task}"));
    Ok(project.ledger()?.log(&[entry.because(detail)])?)
}

/// The active attempt at `task` in this work tree, unless only Keel's manifest records it.
pub(crate) fn stored_attempt(project: &Project, task: &TaskRef) -> Result<Option<Attempt>> {
    Ok(active_attempt(project, task)?.filter(|attempt| !attempt.is_keels()))
}

pub(crate) fn attempts(project: &Project) -> Result<Vec<Attempt>> {
    Ok(project.existing_ledger()?.map(Ledger::all_attempts).transpose()?.unwrap_or_default())
}

/// Whether the newest attempt at `task`, in any work tree, passed `task-complete` under `capsule`.
pub(crate) fn was_completed(project: &Project, task: &TaskRef, capsule: &Capsule) -> Result<bool> {
    let newest = attempts(project)?.into_iter().rfind(|attempt| attempt.task == *task);
    Ok(newest.is_some_and(|last| {
        last.state == AttemptState::Completed && last.fingerprint == capsule.fingerprint().value
    }))
}

/// Whether only the ledger can show that a task is done. Keel's tasks carry their evidence with
/// them.
pub(crate) fn needs_ledger(task: &Task, capsule: &Capsule) -> bool {
    task.kind() == TaskKind::Light || !capsule.run.is_empty()
}

pub(crate) fn not_started(task: &TaskRef) -> Refusal {
    let remedy = format!("Run `shepherd gate task-start {}` first.", flags(task));
    let reason = format!("{task} is not started in this work tree");
    Refusal::new(Rule::TaskNotStarted, task, reason, remedy)
}
