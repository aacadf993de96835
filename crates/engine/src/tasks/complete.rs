//! The `task-complete` gate.

use anyhow::{Result, ensure};
use shepherd_contract::{Capsule, Evidence, Problem, Status, Task, TaskKind, few};
use shepherd_policy::{Actor, RepoPath, Rule, Scope, TaskRef};
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::{Attempt, AttemptState};
use shepherd_project::{Project, at_a_glance};

use crate::confine::recover;
use crate::jobs::{
    active_attempt, drift, end, flags, keel, log, needs_ledger, not_started, stored_attempt,
    stored_capsule, was_completed,
};
use crate::tasks::attribution::{baseline, strays};
use crate::tasks::verify::{missing_reds, unproven};
use crate::tasks::{Change, GateReport, Selection, challenge, scope_of, tree};

/// Judges the selected task and, on a pass, ticks its box and frees its scope. With `base`, every
/// change since that commit must also fit its `Touch`, as under Keel.
pub fn task_complete(
    project: &Project,
    actor: &Actor,
    selection: &Selection,
    base: Option<&str>,
    progress: &dyn Fn(&str),
) -> Result<GateReport> {
    let task = selection.current(project, actor)?;
    let judged = stored_attempt(project, &task)?;
    let mut report = judge_completion(project, &task, selection.task.is_none(), base)?;
    if let Some(attempt) = judged.as_ref().filter(|_| report.status != Status::Fail) {
        challenge::judge(
            project,
            actor,
            attempt,
            challenge::Occasion::Gate,
            progress,
            &mut report,
        )?;
    }
    let capsule = report.contract.as_ref().and_then(|contract| contract.capsule.as_ref());
    if let Some(capsule) = capsule.filter(|_| report.passed()) {
        finish(project, actor, &task, capsule, judged)?;
    }
    Ok(report)
}

/// What `task-complete` would answer before the challenge, with nothing ticked or freed.
/// `inferred` says that the caller named no task.
pub(crate) fn judge_completion(
    project: &Project,
    task: &TaskRef,
    inferred: bool,
    base: Option<&str>,
) -> Result<GateReport> {
    let change = Change::load(project, &task.change)?;
    let (mut report, attempt) =
        (GateReport::about("task-complete", task), active_attempt(project, task)?);
    if let Some(attempt) = &attempt
        && let Some(refusal) = drift(project, attempt, &change)?
    {
        report.add([refusal]);
        return Ok(report);
    }
    let entry = change.task(&task.id)?;
    let Some(capsule) = report.compile(&change, entry) else { return Ok(report) };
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
            at_a_glance(|| {
                judge_runs(project, &change, attempt, &mut report)?;
                judge_scope(project, attempt, &mut report)
            })?;
        }
        None if entry.checked && was_completed(project, task, &capsule)? => {
            return Ok(report);
        }
        None if needs_ledger(entry, &capsule) => report.add([not_started(task)]),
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
    let anchor = evidence.anchor_problem(&change, capsule);
    anchor.into_iter().chain(evidence.problems(&change, capsule)).collect()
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
        report
            .warn("the task was committed as done before this start, so its red is self-reported");
    } else {
        report.lacks_red = !missing.is_empty();
        report.add(missing);
    }
    Ok(())
}

/// Work that was done in another clone can be checked again, but can no longer be seen to fail.
fn was_committed_ticked(project: &Project, change: &Change, attempt: &Attempt) -> Result<bool> {
    let text = project.git().file_at(&baseline(project, attempt)?.commit, &change.tasks_file());
    Ok(text.is_some_and(|text| change.reread(text).is_ok_and(|it| it.is_ticked(&attempt.task.id))))
}

fn judge_scope(project: &Project, attempt: &Attempt, report: &mut GateReport) -> Result<()> {
    let (strays, flags) = (strays(project, attempt)?, flags(&attempt.task));
    let [own, foreign, unattributed] = [strays.own, strays.foreign, strays.unattributed].map(few);
    let (unseen, accept) = (few(strays.unseen), format!("run `shepherd accept {flags}`"));
    if !own.is_empty() {
        let message = format!(
            "this task changed {own} outside its Touch; undo that, or have the user add the paths \
             to Touch and run `shepherd task amend {flags}`"
        );
        report.fail(Rule::OutsideTouch, message);
    }
    if !unseen.is_empty() {
        let message = format!(
            "an audit saw this task change {unseen}, which git does not track; have the user look \
             at that, then {accept}"
        );
        report.fail(Rule::UnreviewedFinding, message);
    }
    if !foreign.is_empty() {
        report.warn(format!(
            "{foreign} changed outside Touch since the start, but not by this task, all of whose \
             work was staged"
        ));
    }
    if !unattributed.is_empty() {
        let message = format!(
            "{unattributed} changed outside Touch since the start, and Shepherd did not see by \
             whom; undo it if it is this task's, or else have the user {accept}"
        );
        report.fail(Rule::UnattributedChange, message);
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
    let scope = project.folded(&scope_of(capsule)?).into_owned();
    let changed = tree::changed_since(project, &commit)?.into_iter();
    let is_record =
        |path: &RepoPath| change.location().holds(path) || path.as_ref().starts_with(REPORTS);
    let is_open = |path: &RepoPath| scope.contains(path) || project.shares_with(&scope, path);
    let outside = changed.filter(|path| !is_open(path) && !is_record(path));
    let ticked = change.plan().tasks().iter().filter(|task| task.checked);
    let siblings: Vec<_> = ticked
        .filter_map(|task| Some(project.folded(&Scope::new(task.touch()).ok()?).into_owned()))
        .collect();
    let (theirs, stray): (Vec<RepoPath>, Vec<_>) =
        outside.partition(|path| siblings.iter().any(|scope| scope.contains(path)));
    let changed = |paths| format!("{} changed outside Touch", few(paths));
    if !theirs.is_empty() {
        report.warn(format!("{}, within that of a completed task", changed(theirs)));
    }
    match base {
        _ if stray.is_empty() => {}
        Some(base) => {
            let fix = "undo that, or add the paths to Touch and have the task amended";
            report.fail(Rule::OutsideTouch, format!("{} since {base}; {fix}", changed(stray)));
        }
        None => report.warn(format!("{}; pass --base to have that judged", changed(stray))),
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
    // A tick whose completion is not in the ledger would pass for one made by hand.
    let _whole = shepherd_sandbox::tether::Uncut::begin();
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
            end(project, &mut attempt, AttemptState::Completed)?;
        }
        keel::release(project, task)?;
        log(project, actor, "task complete", task, &capsule.task.title)
    })
}
