//! The started tasks of a work tree, and whether each still matches its contract.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_contract::{Capsule, Problem};
use shepherd_policy::{Actor, Refusal, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::tasks::{Attempt, Part};
use shepherd_project::ledger::{Decision, Ledger, Timestamp};

use crate::tasks::Change;
use crate::tasks::change::{flags, folder};
use crate::tasks::keel::{MANIFEST, Manifest};
use crate::tasks::stamp::Stamp;

/// The active attempts in any work tree.
pub(crate) fn active_anywhere(project: &Project) -> Result<Vec<Attempt>> {
    Ok(project.existing_ledger()?.map(Ledger::active_attempts).transpose()?.unwrap_or_default())
}

/// The started tasks of this work tree. One that only Keel's manifest records has no id.
pub(crate) fn guards(project: &Project) -> Result<Vec<Attempt>> {
    Ok(guards_among(project, active_anywhere(project)?))
}

pub(crate) fn guards_among(project: &Project, mut active: Vec<Attempt>) -> Vec<Attempt> {
    active.retain(|attempt| attempt.tree == project.root());
    if let Ok(Some((_, keel))) = Manifest::read(project)
        && active.iter().all(|attempt| attempt.task != keel.task)
    {
        active.push(keel);
    }
    active
}

/// The active attempt at `task` in this work tree, if it is started here.
pub fn guard_of(project: &Project, task: &TaskRef) -> Result<Option<Attempt>> {
    Ok(guards(project)?.into_iter().find(|guard| guard.task == *task))
}

/// Why Keel's manifest cannot be used, if there is one and it cannot.
pub fn invalid_manifest(project: &Project) -> Option<Refusal> {
    let fault = Manifest::read(project).err()?;
    let remedy = "Have the user run `shepherd guard clear`, then start the task again.";
    Some(Refusal::new(
        Rule::InvalidManifest,
        MANIFEST,
        format!("{MANIFEST} is invalid: {fault:#}"),
        remedy,
    ))
}

/// The contract that a stored attempt works under.
pub(crate) fn stored_capsule(project: &Project, attempt: &Attempt) -> Result<Capsule> {
    let capsule = project.ledger()?.attempt_part(attempt, Part::Capsule)?;
    capsule.with_context(|| {
        format!("the ledger has lost the contract of {}; run `shepherd task amend`", attempt.task)
    })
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

pub(crate) fn as_problem(code: Rule, refusal: &Refusal) -> Problem {
    Problem::new(code, format!("{}. {}", refusal.reason(), refusal.remedy()))
}

/// How the contract of a started task has changed, if it has.
pub(crate) fn drift(
    project: &Project,
    guard: &Attempt,
    change: &Change,
) -> Result<Option<Refusal>> {
    let compilation = change.plan().task(&guard.task.id).map(|task| change.compile(task));
    let now = compilation.as_ref().and_then(|compilation| compilation.capsule.as_ref());
    let matches = now.is_some_and(|now| now.is_anchored_by(&guard.fingerprint));
    let mut details = Vec::new();
    if guard.id.is_none() {
        let Some((manifest, _)) = Manifest::read(project)? else { return Ok(None) };
        let changed = manifest.changed_sources(project);
        // Keel lets the change's own files move, as they do when evidence is written.
        let own = format!("{}/", folder(&guard.task.change));
        if changed.is_empty()
            || (matches && changed.iter().all(|path| path.as_str().starts_with(&own)))
        {
            return Ok(None);
        }
        details.extend(changed.iter().map(|path| format!("{path} was edited")));
    } else if matches {
        return Ok(None);
    } else if let Some(now) = now {
        details.extend(
            stored_capsule(project, guard)?.differences(now).iter().map(ToString::to_string),
        );
    }
    match &compilation {
        Some(compilation) => {
            details.extend(compilation.diagnostics.iter().map(|problem| problem.message.clone()))
        }
        None => details.push(format!("{} no longer has it", change.tasks_file())),
    }
    Ok(Some(drifted(&guard.task, &details.join("; "))))
}

fn drifted(task: &TaskRef, details: &str) -> Refusal {
    let flags = flags(task);
    Refusal::new(
        Rule::ContractDrift,
        task,
        format!("the contract of {task} changed after it was started ({details})"),
        format!(
            "Undo that edit, or ask the user, or the agent that dispatched you, to run `shepherd task amend {flags}` \
             (or `shepherd task abandon {flags}`)."
        ),
    )
}

/// The state of a contract's files when they were last found to match it.
#[derive(Serialize, Deserialize)]
struct Vouched {
    fingerprint: String,
    files: Vec<(PathBuf, Stamp)>,
}

fn vouched_key(guard: &Attempt) -> String {
    format!("task/vouched/{}/{}", guard.task, guard.tree.display())
}

fn are_unchanged(files: &[(PathBuf, Stamp)]) -> bool {
    files.iter().all(|(file, stamp)| Stamp::of(file) == *stamp)
}

/// The contract's files, if they are as they were when last found to match it.
fn vouched(project: &Project, guard: &Attempt) -> Result<Option<Vec<(PathBuf, Stamp)>>> {
    let Some(ledger) = project.existing_ledger()? else { return Ok(None) };
    let note = ledger.note::<Vouched>(&vouched_key(guard))?;
    let note = note.filter(|note| note.fingerprint == guard.fingerprint);
    Ok(note.map(|note| note.files).filter(|files| are_unchanged(files)))
}

/// Why a started task allows no writes, if it does not. This is on the hook's path, so it reads the
/// contract's files only when a `stat` shows that one has changed.
pub(crate) fn obstacle(project: &Project, guard: &Attempt) -> Result<Option<Refusal>> {
    let (task, ledger) = (&guard.task, project.existing_ledger()?);
    if vouched(project, guard)?.is_some() {
        return Ok(None);
    }
    let (read, mut files) = (Timestamp::now(), Vec::new());
    if guard.id.is_none()
        && let Some((manifest, _)) = Manifest::read(project)?
    {
        let paths = manifest.sources().map(|path| path.as_str()).chain([MANIFEST]);
        files.extend(
            paths
                .map(|path| project.root().join(path))
                .map(|file| (file.clone(), Stamp::of(&file))),
        );
    }
    let change = match Change::load(project, &task.change) {
        Ok(change) => change,
        Err(fault) => return Ok(Some(drifted(task, &format!("{fault:#}")))),
    };
    if let Some(refusal) = drift(project, guard, &change)? {
        return Ok(Some(refusal));
    }
    if change.plan().task(&task.id).is_some_and(|task| task.checked) {
        let remedy = format!(
            "Run `shepherd verify {0}` and `shepherd gate task-complete {0}` to finish it, or untick it to go on working.",
            flags(task)
        );
        return Ok(Some(Refusal::new(
            Rule::TaskTicked,
            task,
            format!("the box of {task} is ticked"),
            remedy,
        )));
    }
    files.extend(change.stamps());
    if let Some(ledger) =
        ledger.filter(|_| files.iter().all(|(_, stamp)| stamp.is_settled_at(read)))
    {
        // Only a cache: where the state folder is read-only, the files are read again next time.
        let note = Vouched { fingerprint: guard.fingerprint.clone(), files };
        ledger.set_note(&vouched_key(guard), &note).ok();
    }
    Ok(None)
}
