//! Whether a started task still matches its contract, and so allows writes.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Refusal, Rule, TaskRef};
use shepherd_project::ledger::Attempt;
use shepherd_project::{FileStamp, Project};

use crate::jobs::attempts::stored_capsule;
use crate::jobs::change::{Change, flags};
use crate::jobs::keel::Manifest;

/// How the contract of a started task has changed, if it has.
pub(crate) fn drift(
    project: &Project,
    attempt: &Attempt,
    change: &Change,
) -> Result<Option<Refusal>> {
    let compilation = change.plan().task(&attempt.task.id).map(|task| change.compile(task));
    let now = compilation.as_ref().and_then(|compilation| compilation.capsule.as_ref());
    let matches = now.is_some_and(|now| now.is_anchored_by(&attempt.fingerprint));
    let mut details = Vec::new();
    if attempt.is_keels() {
        let Some((manifest, _)) = Manifest::read(project)? else { return Ok(None) };
        let changed = manifest.changed_sources(project);
        // Keel allows edits to the change's own files, since evidence is written there.
        if changed.is_empty()
            || (matches && changed.iter().all(|path| change.location().holds(path)))
        {
            return Ok(None);
        }
        details.extend(changed.iter().map(|path| format!("{path} was edited")));
    } else if matches {
        return Ok(None);
    } else if let Some(now) = now {
        let differences = stored_capsule(project, attempt)?.differences(now);
        details.extend(differences.iter().map(ToString::to_string));
    }
    match &compilation {
        Some(compilation) => {
            details.extend(compilation.diagnostics.iter().map(|problem| problem.message.clone()))
        }
        None => details.push(format!("{} no longer has it", change.tasks_file())),
    }
    Ok(Some(drifted(&attempt.task, &details.join("; "))))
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

/// The stamps that a contract's files had when they were last found to match it.
#[derive(Serialize, Deserialize)]
struct ContractCache {
    fingerprint: String,
    files: Vec<(PathBuf, FileStamp)>,
}

impl ContractCache {
    /// The key holds the tree's path, so a moved or copied repository starts with no cache.
    fn key(attempt: &Attempt) -> String {
        format!("task/vouched/{}/{}", attempt.task, attempt.tree.display())
    }

    fn is_current(&self, attempt: &Attempt) -> bool {
        self.fingerprint == attempt.fingerprint
            && self.files.iter().all(|(file, stamp)| FileStamp::of(file) == *stamp)
    }
}

/// Why a started task allows no writes, if it does not. This is on the hook's path, so it reads the
/// contract's files only when a `stat` shows that one has changed.
pub(crate) fn obstacle(project: &Project, attempt: &Attempt) -> Result<Option<Refusal>> {
    let (task, ledger) = (&attempt.task, project.existing_ledger()?);
    let key = ContractCache::key(attempt);
    let cache = ledger.map(|ledger| ledger.kv::<ContractCache>(&key)).transpose()?.flatten();
    if cache.is_some_and(|cache| cache.is_current(attempt)) {
        return Ok(None);
    }
    let (read, mut files) = (SystemTime::now(), Vec::new());
    if attempt.is_keels()
        && let Some((manifest, _)) = Manifest::read(project)?
    {
        let paths = manifest.files(project.root()).into_iter();
        files.extend(paths.map(|file| (file.clone(), FileStamp::of(&file))));
    }
    let change = match Change::load(project, &task.change) {
        Ok(change) => change,
        Err(fault) => return Ok(Some(drifted(task, &format!("{fault:#}")))),
    };
    if let Some(refusal) = drift(project, attempt, &change)? {
        return Ok(Some(refusal));
    }
    if change.plan().is_ticked(&task.id) {
        let remedy = format!(
            "Run `shepherd verify {0}` and `shepherd gate task-complete {0}` to finish it, or untick it to go on working.",
            flags(task)
        );
        let reason = format!("the box of {task} is ticked");
        return Ok(Some(Refusal::new(Rule::TaskTicked, task, reason, remedy)));
    }
    files.extend(change.stamps());
    if let Some(ledger) =
        ledger.filter(|_| files.iter().all(|(_, stamp)| stamp.is_settled_at(read)))
    {
        // Only a cache: where the state folder is read-only, the files are read again next time.
        let cache = ContractCache { fingerprint: attempt.fingerprint.clone(), files };
        ledger.set_kv(&key, &cache).ok();
    }
    Ok(None)
}
