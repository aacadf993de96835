//! The `task-complete` gate.

use anyhow::{Result, ensure};
use shepherd_contract::{Capsule, Evidence, Plan, Problem, Task, TaskKind, few};
use shepherd_policy::{Actor, RepoPath, Rule, Scope, TaskRef};
use shepherd_project::Project;
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::tasks::{Attempt, AttemptState};

use crate::confine::recover;
use crate::jobs::attempts::{
    active_attempt, log, needs_ledger, not_started, stored_attempt, stored_capsule, was_completed,
};
use crate::jobs::change::flags;
use crate::jobs::drift::drift;
use crate::jobs::keel;
use crate::tasks::attribution::{baseline, in_folder, strays};
use crate::tasks::report::as_problem;
use crate::tasks::verify::{missing_reds, unproven};
use crate::tasks::{Change, GateReport, Selection, scope_of, tree};

/// Judges the selected task and, on a pass, ticks its box and frees its scope. With `base`, every
/// change since that commit must also fit its `Touch`, as under Keel.
pub fn task_complete(
    project: &Project,
    actor: &Actor,
    selection: &Selection,
    base: Option<&str>,
) -> Result<GateReport> {
    let task = selection.current(project, actor)?;
    let judged = stored_attempt(project, &task)?;
    let report = judge(project, &task, selection.task.is_none(), base)?;
    if let Some(capsule) = report
        .contract
        .as_ref()
        .and_then(|contract| contract.capsule.as_ref())
        .filter(|_| report.passed())
    {
        finish(project, actor, &task, capsule, judged)?;
    }
    Ok(report)
}

/// What `task-complete` would answer, with nothing ticked or freed.
pub(crate) fn judge_completion(project: &Project, task: &TaskRef) -> Result<GateReport> {
    judge(project, task, false, None)
}

fn judge(
    project: &Project,
    task: &TaskRef,
    inferred: bool,
    base: Option<&str>,
) -> Result<GateReport> {
    let change = Change::load(project, &task.change)?;
    let (mut report, attempt) =
        (GateReport::about("task-complete", task), active_attempt(project, task)?);
    if let Some(refusal) =
        attempt.as_ref().map(|attempt| drift(project, attempt, &change)).transpose()?.flatten()
    {
        report.add([as_problem(refusal)]);
        return Ok(report);
    }
    let entry = change.task(&task.id)?;
    let compilation = change.compile(entry);
    report.add(compilation.diagnostics.clone());
    report.warnings = change.warnings(Some(&compilation));
    let capsule = report.contract.insert(compilation).capsule.clone();
    let Some(capsule) = capsule else { return Ok(report) };
    report.label_self_reported(&capsule);
    if entry.kind() == TaskKind::Full {
        if inferred && attempt.is_none() && Evidence::of(entry).anchor().is_none() {
            let message = format!(
                "task {} is only the first open one, and was never started; name the task with \
                 --task",
                task.id
            );
            report.fail(Rule::AmbiguousCompletionSelection, message);
            return Ok(report);
        }
        report.add(reported(&change, entry, &capsule));
    }
    let attempt = attempt.filter(|attempt| !attempt.is_keels());
    match &attempt {
        Some(attempt) => {
            // A landing that was cut short is part of the work being judged.
            report.warnings.extend(recover(project));
            judge_runs(project, &change, attempt, &mut report)?;
            judge_scope(project, attempt, &mut report)?;
        }
        None if entry.checked && was_completed(project, task, &capsule)? => {
            return Ok(report);
        }
        None if needs_ledger(entry, &capsule) => report.add([as_problem(not_started(task))]),
        None => {}
    }
    if base.is_some() || (attempt.is_none() && report.passed()) {
        judge_as_keel(project, &change, &capsule, base, &mut report)?;
    }
    Ok(report)
}

/// Keel's rules for what a full task reports about itself.
pub(crate) fn reported(change: &Change, task: &Task, capsule: &Capsule) -> Vec<Problem> {
    let (evidence, change) = (Evidence::of(task), change.contract());
    evidence
        .anchor_problem(&change, capsule)
        .into_iter()
        .chain(evidence.problems(&change, capsule))
        .collect()
}

/// Judges the stored commands, as `verify` runs them. A script may since have been laid out anew.
pub(crate) fn judge_runs(
    project: &Project,
    change: &Change,
    attempt: &Attempt,
    report: &mut GateReport,
) -> Result<()> {
    let capsule = stored_capsule(project, attempt)?;
    if capsule.run.is_empty() {
        return Ok(());
    }
    let mut runs = project.ledger()?.check_runs(attempt)?;
    runs.retain(|run| run.fingerprint == attempt.fingerprint);
    let content = tree::hash(&tree::content(project, &attempt.scope)?);
    for wanted in &capsule.run {
        let last =
            runs.iter().rfind(|run| run.command == wanted.command && run.label == wanted.label);
        report.add(unproven(&attempt.task, wanted, last, &content));
        report.runs.extend(last.cloned());
    }
    let missing = missing_reds(&attempt.task, &capsule, &runs);
    if !missing.is_empty() && was_committed_ticked(project, change, attempt)? {
        report.warnings.push(
            "the task was committed as done before this start, so its red is self-reported".into(),
        );
    } else {
        report.lacks_red = !missing.is_empty();
        report.add(missing);
    }
    Ok(())
}

/// Work that was done in another clone can be checked again, but can no longer be seen to fail.
fn was_committed_ticked(project: &Project, change: &Change, attempt: &Attempt) -> Result<bool> {
    let text = project.git().file_at(&baseline(project, attempt)?.commit, &change.tasks_file());
    let plan = text.and_then(|text| Plan::parse(text).ok());
    Ok(plan.is_some_and(|plan| plan.task(&attempt.task.id).is_some_and(|task| task.checked)))
}

fn judge_scope(project: &Project, attempt: &Attempt, report: &mut GateReport) -> Result<()> {
    let (strays, flags) = (strays(project, attempt)?, flags(&attempt.task));
    if !strays.own.is_empty() {
        let fix = format!(
            "undo that, or have the user add the paths to Touch and run \
             `shepherd task amend {flags}`"
        );
        report.fail(
            Rule::OutsideTouch,
            format!("this task changed {} outside its Touch; {fix}", few(&strays.own)),
        );
    }
    if !strays.unseen.is_empty() {
        let subjects = few(&strays.unseen);
        let fix = format!("have the user look at that, then run `shepherd accept {flags}`");
        report.fail(
            Rule::UnreviewedFinding,
            format!("an audit saw this task change {subjects}, which git does not track; {fix}"),
        );
    }
    let changed = |paths| format!("{} changed outside Touch since the start", few(paths));
    if !strays.foreign.is_empty() {
        let changed = changed(&strays.foreign);
        report
            .warnings
            .push(format!("{changed}, but not by this task, all of whose work was staged"));
    }
    if !strays.unattributed.is_empty() {
        let changed = changed(&strays.unattributed);
        let fix = format!(
            "undo it if it is this task's, or else have the user run `shepherd accept {flags}`"
        );
        report.fail(
            Rule::UnattributedChange,
            format!("{changed}, and Shepherd did not see by whom; {fix}"),
        );
    }
    Ok(())
}

/// Keel's scope check, which has no baseline and so can fail only against a given commit.
fn judge_as_keel(
    project: &Project,
    change: &Change,
    capsule: &Capsule,
    base: Option<&str>,
    report: &mut GateReport,
) -> Result<()> {
    let commit =
        base.map_or_else(|| tree::head(project), |base| tree::fork_point(project, base))?;
    let scope = scope_of(capsule)?;
    let changed = tree::changed_since(project, &commit)?.into_iter();
    let is_record =
        |path: &RepoPath| in_folder(path, change.name()) || path.as_ref().starts_with(REPORTS);
    let outside = changed.filter(|path| !scope.contains(path) && !is_record(path));
    let ticked = change.plan().tasks().iter().filter(|task| task.checked);
    let siblings: Vec<_> = ticked.filter_map(|task| Scope::new(task.touch()).ok()).collect();
    let (theirs, stray): (Vec<RepoPath>, Vec<_>) =
        outside.partition(|path| siblings.iter().any(|scope| scope.contains(path)));
    if !theirs.is_empty() {
        report.warnings.push(format!(
            "{} changed outside Touch, within that of a completed task",
            few(&theirs)
        ));
    }
    match base {
        _ if stray.is_empty() => {}
        Some(base) => {
            let fix = "undo that, or add the paths to Touch and have the task amended";
            report.fail(
                Rule::OutsideTouch,
                format!("{} changed outside Touch since {base}; {fix}", few(&stray)),
            );
        }
        None => report.warnings.push(format!(
            "{} changed outside Touch; pass --base to have that judged",
            few(&stray)
        )),
    }
    Ok(())
}

fn finish(
    project: &Project,
    actor: &Actor,
    task: &TaskRef,
    capsule: &Capsule,
    judged: Option<Attempt>,
) -> Result<()> {
    let ledger = project.ledger()?;
    ledger.transaction(|| {
        let change = Change::load(project, &task.change)?;
        let entry = change.task(&task.id)?;
        let attempt = stored_attempt(project, task)?;
        if attempt.is_none() && entry.checked && was_completed(project, task, capsule)? {
            return Ok(());
        }
        let same = attempt.as_ref().map(|attempt| attempt.id) == judged.map(|judged| judged.id);
        ensure!(
            same && change.compile(entry).capsule.as_ref() == Some(capsule),
            "{task} changed while it was being judged; run the gate again"
        );
        change.rewrite(&change.plan().ticked(entry))?;
        if let Some(mut attempt) = attempt {
            attempt.end(AttemptState::Completed);
            ledger.save_attempt(&mut attempt)?;
        }
        keel::release(project, task)?;
        log(project, actor, "task complete", task, &capsule.task.title)
    })
}
