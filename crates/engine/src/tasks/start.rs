//! Starting a task.

use anyhow::Result;
use shepherd_contract::{Capsule, Evidence, Problem, Task, TaskKind, invalidates};
use shepherd_policy::{Actor, Refusal, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptId, AttemptState, Holder, Part, Timestamp};

use crate::authority::{Agent, Claims};
use crate::jobs::{active_attempt, active_attempts, drift, flags, keel, log, plans};
use crate::tasks::baseline::Baseline;
use crate::tasks::challenge::keep_originals;
use crate::tasks::report::Recorded;
use crate::tasks::{Change, GateReport, GuardReport, main_scope, scope_of};

/// How `task-start` runs.
#[derive(Debug, Clone, Copy, Default)]
pub struct StartOptions {
    /// Write the fingerprint on the task's `Contract:` line.
    pub record: bool,
    /// Only judge the contract, and bind nobody.
    pub no_guard: bool,
}

/// Judges a task's contract and, if it holds, stores it with a baseline of the tree. Starting a
/// started task takes it over, and keeps its baseline and evidence.
pub fn task_start(
    project: &Project,
    actor: &Actor,
    task: &TaskRef,
    options: StartOptions,
) -> Result<GateReport> {
    let holder = match &actor.session {
        None => Holder::Terminal,
        Some(session) if actor.agent.is_some() || actor.dispatch.is_some() => {
            Holder::Dispatcher(session.clone())
        }
        Some(session) => Holder::Agent(session.clone()),
    };
    if options.no_guard && !options.record {
        return Ok(judge(project, &Change::load(project, &task.change)?, task, false)?.0);
    }
    open(project, actor, task, holder, options)
}

pub(crate) fn open(
    project: &Project,
    actor: &Actor,
    task: &TaskRef,
    holder: Holder,
    options: StartOptions,
) -> Result<GateReport> {
    let ledger = project.ledger()?;
    // Git may be slow, so the baseline is taken before the lock that every hook call waits on.
    let (started, baseline) = (Timestamp::now(), Baseline::take(project)?);
    ledger.transaction(|| {
        let change = Change::load(project, &task.change)?;
        let entry = change.task(&task.id)?;
        let (mut report, capsule) = judge(project, &change, task, !options.no_guard)?;
        let Some(capsule) = capsule else { return Ok(report) };
        let existing = active_attempt(project, task)?;
        if !options.no_guard {
            report.add(widening(project, task, &holder)?);
            if existing.is_none() {
                report.add(rival_dispatch(project, actor, task, &capsule)?);
            }
        }
        if options.record && report.passed() {
            report.record = record(&change, entry, &capsule)?;
            if report.record.is_none() && entry.kind() == TaskKind::Full {
                let fix = "add `- Contract: pending` under `Evidence:`";
                report.fail(Rule::RecordRefused, format!("{}: {fix}", change.place(entry)));
            }
        }
        if options.no_guard || !report.passed() {
            return Ok(report);
        }
        for spent in spent_manifests(project)? {
            keel::release(project, &spent)?;
        }
        plans::store(project, change.location())?;
        let mut attempt = Attempt {
            id: AttemptId::Unsaved,
            task: task.clone(),
            title: capsule.task.title.clone(),
            tree: project.root().into(),
            fingerprint: capsule.fingerprint().value,
            scope: scope_of(&capsule)?,
            holder: successor(existing.as_ref().map(|old| &old.holder), holder),
            state: AttemptState::Active,
            started,
            ended: None,
        };
        let verb = if let Some(old) = existing.filter(|old| !old.is_keels()) {
            (attempt.id, attempt.started) = (old.id, old.started);
            ledger.save_attempt(&mut attempt)?;
            "task resume"
        } else {
            ledger.save_attempt(&mut attempt)?;
            ledger.set_attempt_part(&attempt, Part::Capsule, &capsule)?;
            ledger.set_attempt_part(&attempt, Part::Baseline, &baseline)?;
            keep_originals(project, &attempt)?;
            "task start"
        };
        log(project, actor, verb, task, &attempt.title)?;
        report.guard = Some(GuardReport::new("started", &[attempt], Vec::new()));
        report.next = Some(steps(task, &capsule));
        Ok(report)
    })
}

/// Who holds a task after `new` has started it again. Restarting never frees an agent from a task
/// that binds it.
fn successor(old: Option<&Holder>, new: Holder) -> Holder {
    match (old, new) {
        (Some(Holder::Terminal), _) => Holder::Terminal,
        (Some(Holder::Agent(old)), Holder::Dispatcher(new)) if *old == new => Holder::Agent(new),
        (_, new) => new,
    }
}

/// What a task's worker does next.
pub(crate) fn steps(task: &TaskRef, capsule: &Capsule) -> String {
    format!("{}, then run `shepherd gate task-complete {}`.", work(task, capsule), flags(task))
}

/// The part of [`steps`] that a delegate does too.
pub(crate) fn work(task: &TaskRef, capsule: &Capsule) -> String {
    let flags = flags(task);
    if capsule.run.is_empty() {
        "Do the work".into()
    } else if capsule.is_red_green() {
        format!(
            "Write the check and run `shepherd verify --red {flags}`; do the work until \
             `shepherd verify {flags}` passes"
        )
    } else {
        format!("Do the work until `shepherd verify {flags}` passes")
    }
}

/// The start gate, with no side effect. `guarded` adds what only matters if the scope is to be
/// held.
pub(crate) fn judge(
    project: &Project,
    change: &Change,
    task: &TaskRef,
    guarded: bool,
) -> Result<(GateReport, Option<Capsule>)> {
    let (mut report, entry) = (GateReport::about("task-start", task), change.task(&task.id)?);
    let capsule = report.compile(change, entry);
    if entry.kind() == TaskKind::Full {
        report.add(invalidates(&change.contract()));
    }
    let Some(capsule) = capsule else { return Ok((report, None)) };
    for id in &capsule.after {
        let place = change.place(entry);
        if *id == task.id || change.plan().task(id).is_none() {
            let message =
                format!("{place}: `After:` names {id}, which is no other task; fix the id");
            report.fail(Rule::UnknownAfter, message);
        } else if !change.plan().is_ticked(id) {
            let message =
                format!("{place}: task {} comes after {id}; complete that first", task.id);
            report.fail(Rule::AfterIncomplete, message);
        }
    }
    report.warnings.extend(shared_touch(change, entry, &capsule));
    if entry.checked {
        report.warn(format!(
            "task {} is already ticked; untick it before changing its files",
            task.id
        ));
    }
    if let Some(attempt) = active_attempt(project, task)? {
        report.add(drift(project, &attempt, change)?);
    }
    if guarded {
        let mut except = spent_manifests(project)?;
        except.push(task.clone());
        report.add(Claims::of(project).rival_task(
            project.root(),
            &scope_of(&capsule)?,
            &except,
        )?);
    }
    Ok((report, Some(capsule)))
}

/// Keel leaves its manifest behind when a task is ticked, and the next start replaces it.
fn spent_manifests(project: &Project) -> Result<Vec<TaskRef>> {
    let ticked = |task: &TaskRef| {
        Change::load(project, &task.change).map_or(true, |it| it.plan().is_ticked(&task.id))
    };
    let keels = active_attempts(project)?.into_iter().filter(Attempt::is_keels);
    Ok(keels.map(|attempt| attempt.task).filter(ticked).collect())
}

/// Refuses a second task to a main agent that one already binds, since that would widen its scope.
fn widening(project: &Project, task: &TaskRef, holder: &Holder) -> Result<Option<Problem>> {
    let Holder::Agent(session) = holder else { return Ok(None) };
    let bound = main_scope(project, session)?.map(|allowed| allowed.tasks).unwrap_or_default();
    let spent = spent_manifests(project)?;
    let other = bound.iter().find(|other| !spent.contains(other)).filter(|_| !bound.contains(task));
    Ok(other.map(|other| {
        let fix = format!("finish it first with `shepherd gate task-complete {}`", flags(other));
        Problem::new(Rule::TaskInProgress, format!("you are on task {other}; {fix}"))
    }))
}

/// A live agent, other than the caller or one on this task, whose claim overlaps the task's
/// `Touch`.
pub(crate) fn rival_dispatch(
    project: &Project,
    actor: &Actor,
    task: &TaskRef,
    capsule: &Capsule,
) -> Result<Option<Refusal>> {
    let kin = Agent::present(project, actor)?.lineage;
    Claims::of(project).rival_agent(project.root(), &scope_of(capsule)?, |other| {
        Ok(other.grant.task.as_ref() == Some(task) || kin.contains(&other.id))
    })
}

/// Two red-green tasks with the same files are often one behaviour, split into test and code.
fn shared_touch(change: &Change, task: &Task, capsule: &Capsule) -> Option<String> {
    let globs = capsule.is_red_green().then(|| task.touch())?;
    let twin =
        change.plan().tasks().iter().find(|it| it.line != task.line && it.touch() == globs)?;
    Some(format!(
        "red-green task {} has the same Touch as {}; check that each can go from red to green \
         alone",
        task.id, twin.id
    ))
}

/// Writes the anchor, if the task has a `Contract:` line.
pub(crate) fn record(change: &Change, task: &Task, capsule: &Capsule) -> Result<Option<Recorded>> {
    let Some(text) = change.plan().anchored(task, &capsule.fingerprint().anchor()) else {
        return Ok(None);
    };
    let previous = Evidence::of(task).anchor();
    let is_current = previous.as_ref().is_some_and(|anchor| capsule.is_anchored_by(anchor));
    let status = match previous {
        Some(_) if is_current => "unchanged",
        Some(_) => "rerecorded",
        None => "recorded",
    };
    if !is_current {
        change.rewrite(&text)?;
    }
    Ok(Some(Recorded { status, path: change.tasks_file(), previous }))
}
