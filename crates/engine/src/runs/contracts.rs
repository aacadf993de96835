//! What a run asks of the task gates.

use std::time::Duration;

use anyhow::Result;
use shepherd_contract::{Capsule, Problem, Task};
use shepherd_policy::{Actor, Refusable, Role, Rule, Scope, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::tasks::AttemptState;

use crate::confine::Terms;
use crate::jobs::run_layout::Layout;
use crate::runs::schedule::Item;
use crate::runs::text::quoted;
use crate::tasks::{Change, CloseAction, scope_of};

/// How much of the end of a failed check's output goes into a brief.
const TAIL_BYTES: usize = 2048;

/// A `tasks.md`, compiled.
pub(crate) struct Contracts {
    pub(crate) items: Vec<Item>,
    /// Why tasks do not compile, each with the task's id.
    pub(crate) faults: Vec<(String, Problem)>,
    pub(crate) warnings: Vec<String>,
}

/// How near a task is to passing `task-complete`.
pub(crate) enum Readiness {
    Unstarted,
    Drifted,
    /// Its checks have not been run on the present content.
    Unverified,
    /// Its writer has more to do.
    Unfinished(Vec<Problem>),
    /// What is left is beyond its writer.
    Stuck(Vec<Problem>),
    Ready,
}

/// The plan of `change` in `tree`, if it is written.
pub(crate) fn read(tree: &Project, change: &str) -> Result<Option<Contracts>> {
    if !tree.root().join(Layout(change).plan()).is_file() {
        return Ok(None);
    }
    let (change, file) = (Change::load(tree, change)?, Layout(change).plan());
    let mut found =
        Contracts { items: Vec::new(), faults: Vec::new(), warnings: change.warnings(None) };
    for task in change.plan().tasks() {
        let compiled = change.compile(task);
        let mut faults = compiled.diagnostics;
        let item = item(task, compiled.capsule.as_ref()).or_else(|error| {
            faults.push(Problem::new(Rule::InvalidTouch, format!("{file}:{}: {error}", task.line)));
            item(task, None)
        });
        found.items.push(item?);
        found.faults.extend(faults.into_iter().map(|fault| (task.id.clone(), fault)));
        found.warnings.extend(compiled.warnings.iter().map(|warning| warning.located(&file)));
    }
    Ok(Some(found))
}

fn item(task: &Task, capsule: Option<&Capsule>) -> Result<Item> {
    let is_worker = capsule.is_some_and(|capsule| capsule.role.as_deref() == Some("worker"));
    Ok(Item {
        id: task.id.clone(),
        title: task.title.clone(),
        line: task.line,
        group: task.group.clone(),
        ticked: task.checked,
        scope: capsule.map(scope_of).transpose()?.unwrap_or_default(),
        after: capsule.map(|capsule| capsule.after.clone()).unwrap_or_default(),
        role: if is_worker { Role::Worker } else { Role::Coder },
        commands: capsule
            .iter()
            .flat_map(|capsule| &capsule.run)
            .map(|run| run.command.clone())
            .collect(),
        red_first: capsule.is_some_and(|capsule| capsule.verification.strategy.is_red_green()),
        fingerprint: capsule.map(|capsule| capsule.fingerprint().value),
    })
}

pub(crate) fn items(tree: &Project, change: &str) -> Result<Vec<Item>> {
    Ok(read(tree, change)?.map(|found| found.items).unwrap_or_default())
}

pub(crate) fn readiness(tree: &Project, task: &TaskRef) -> Result<Readiness> {
    if crate::tasks::active_attempt(tree, task)?.is_none() {
        return Ok(Readiness::Unstarted);
    }
    let report = crate::tasks::judge_completion(tree, task)?;
    let has = |codes: &[Rule]| report.problems.iter().any(|problem| codes.contains(&problem.code));
    Ok(if has(&[Rule::ContractDrift]) {
        Readiness::Drifted
    } else if has(&[Rule::RunFailed, Rule::OutsideTouch]) || report.lacks_red {
        Readiness::Unfinished(report.problems)
    } else if has(&[Rule::MissingRun, Rule::StaleEvidence]) {
        Readiness::Unverified
    } else if report.problems.is_empty() {
        Readiness::Ready
    } else {
        Readiness::Stuck(report.problems)
    })
}

/// Whether the task has passed `task-complete` in `tree`, and has not been started again.
pub(crate) fn was_completed(tree: &Project, task: &TaskRef) -> Result<bool> {
    let attempt = tree.ledger()?.latest_attempt(tree.root(), task)?;
    Ok(attempt.is_some_and(|attempt| attempt.state == AttemptState::Completed))
}

/// A task that is started in `tree`, or else one that was completed under another contract.
pub(crate) fn unsettled<'i>(
    tree: &Project,
    change: &str,
    items: &'i [Item],
) -> Result<Option<&'i Item>> {
    let mut attempts = tree.ledger()?.all_attempts()?;
    attempts.retain(|attempt| attempt.task.change == change);
    let of = |item: &'i Item| attempts.iter().rev().filter(|attempt| attempt.task.id == item.id);
    let is_started = |item: &&'i Item| {
        of(item).any(|it| it.state == AttemptState::Active && it.tree == tree.root())
    };
    let is_edited = |item: &&'i Item| {
        of(item).next().zip(item.fingerprint.as_ref()).is_some_and(|(last, fingerprint)| {
            last.state == AttemptState::Completed && last.fingerprint != *fingerprint
        })
    };
    let mut ticked = items.iter().filter(|item| item.ticked);
    Ok(ticked.clone().find(is_started).or_else(|| ticked.find(is_edited)))
}

/// The last run of each of a completed task's checks, as Markdown.
pub(crate) fn evidence(tree: &Project, task: &TaskRef) -> Result<Vec<String>> {
    let ledger = tree.ledger()?;
    let Some(attempt) = ledger.latest_attempt(tree.root(), task)? else { return Ok(Vec::new()) };
    let mut runs = ledger.check_runs(&attempt)?;
    let mut seen = std::collections::BTreeSet::new();
    runs.reverse();
    runs.retain(|run| run.passed() && seen.insert(run.command.clone()));
    let told = runs.iter().rev().map(|run| {
        let (contract, content) = (&run.fingerprint, &run.content);
        format!(
            "Shepherd ran this, and it passed (contract {contract:.12}, content {content:.12}):\n\
             \n{}",
            quoted(&run.command)
        )
    });
    Ok(told.collect())
}

/// Runs a check so that only ignored files can change. Gives the end of its output if it fails.
pub(crate) fn run_check(tree: &Project, command: &str) -> Refusable<Option<String>> {
    let terms = Terms::check(Actor { task: None, ..tree.caller()? }, Scope::default(), command);
    let seconds = tree.config()?.verify.timeout_seconds;
    let exit =
        crate::confine::run_check(tree, &terms, Duration::from_secs(seconds), TAIL_BYTES)?.exit;
    let tail = String::from_utf8_lossy(&exit.tail);
    Ok(match exit.code() {
        _ if exit.timed_out => {
            Some(format!("{tail}[stopped after {seconds} s; see `[verify] timeout_seconds`]"))
        }
        0 => None,
        code => Some(format!("{tail}[exit status {code}]")),
    })
}

/// What `change-close` finds. A tick from another clone has no evidence here, which is no problem
/// for a run: it runs the checks of every ticked task itself.
pub(crate) fn change_close(tree: &Project, change: &str) -> Result<Vec<Problem>> {
    let mut report =
        crate::tasks::change_close(tree, &Change::load(tree, change)?, CloseAction::Sync)?;
    report.problems.retain(|problem| problem.code != Rule::UnverifiedCompletion);
    Ok(report.problems)
}

/// Frees the scopes of the tasks that are started in `tree`, and keeps their files.
pub(crate) fn abandon_all(tree: &Project) -> Refusable<()> {
    let actor = tree.caller()?;
    crate::jobs::attempts::active_attempts(tree)?
        .iter()
        .try_for_each(|attempt| crate::tasks::abandon(tree, &actor, &attempt.task))
}
