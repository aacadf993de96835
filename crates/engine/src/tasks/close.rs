//! The `change-close` gate.

use std::collections::HashMap;

use anyhow::Result;
use shepherd_contract::layout::Format;
use shepherd_contract::{Capsule, Problem, Task, TaskKind, expectation_coverage};
use shepherd_policy::{Actor, Refusable, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptState, Part};

use crate::jobs::{attempts, flags, needs_ledger, stored_capsule};
use crate::tasks::complete::reported;
use crate::tasks::report::TaskContract;
use crate::tasks::runner::Runner;
use crate::tasks::verify::failure;
use crate::tasks::{Change, GateReport, tree};

/// What a change is being closed for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CloseAction {
    /// Merging its delta specs into the living ones.
    Sync,
    /// Moving it to the archive.
    Archive,
}

/// Judges whether every task of a change is done, and runs the checks again of each that passed on
/// other files than the work tree has now. `progress` hears of each command before it starts.
pub fn change_close(
    project: &Project,
    change: &Change,
    action: CloseAction,
    progress: &dyn Fn(&str),
) -> Refusable<GateReport> {
    let mut report = judge_change(project, change, action)?;
    if !report.passed() {
        return Ok(report);
    }
    let (attempts, state) = (attempts(project)?, tree::state(project)?);
    let actor = &Actor { task: None, ..project.caller()? };
    for task in change.plan().tasks().iter().map(|task| change.reference(task)) {
        let newest = attempts.iter().rfind(|attempt| attempt.task == task);
        let Some(attempt) = newest.filter(|it| it.state == AttemptState::Completed) else {
            continue;
        };
        let ledger = project.ledger()?;
        if ledger.attempt_part(attempt, Part::PassedOn)?.as_ref() == Some(&state) {
            continue;
        }
        let (scope, fingerprint) = (&attempt.scope, &attempt.fingerprint);
        let runner = Runner { project, actor, scope, fingerprint, red: false, progress };
        let mut holds = true;
        for wanted in stored_capsule(project, attempt)?.run {
            // Tasks often share a command, which need run only once.
            let run = match report.runs.iter().position(|run| run.command == wanted.command) {
                Some(at) => &report.runs[at],
                None => report.runs.push_mut(runner.run(&wanted)?.0),
            };
            if !run.passed() {
                let message = format!(
                    "task {} is ticked, but files have changed since, and {}; fix that, or untick it",
                    task.id,
                    failure(run)
                );
                report.fail(Rule::RunFailed, message);
                holds = false;
            }
        }
        if holds {
            ledger.set_attempt_part(attempt, Part::PassedOn, &state)?;
        }
    }
    Ok(report)
}

/// The part of `change-close` that runs nothing. A tick alone proves nothing: a task with a
/// contract must have passed `task-complete` under that contract, in any work tree.
pub(crate) fn judge_change(
    project: &Project,
    change: &Change,
    action: CloseAction,
) -> Result<GateReport> {
    let (mut report, tasks) =
        (GateReport::new("change-close", Some(change.name())), change.plan().tasks());
    if tasks.is_empty() {
        report.fail(Rule::MissingTasks, no_task(change));
    }
    let attempts = attempts(project)?;
    let newest: HashMap<_, _> = attempts.iter().map(|attempt| (&attempt.task, attempt)).collect();
    let mut plain = 0;
    for task in tasks {
        let name = change.reference(task);
        report.selection.tasks.push(task.id.clone());
        if !task.checked && task.optional {
            report.warn(format!("task {} is optional, and is not done", task.id));
        } else if !task.checked {
            let message = format!("task {} is not complete; finish it first", task.id);
            report.fail(Rule::IncompleteTask, format!("{}: {message}", change.place(task)));
        } else if task.kind() == TaskKind::Plain
            && newest.get(&name).is_none_or(|last| last.state == AttemptState::Abandoned)
        {
            plain += 1;
        } else {
            let contract = change.compile(task);
            report.add(contract.diagnostics.clone());
            if let Some(capsule) = &contract.capsule {
                report.label_self_reported(capsule);
                if task.kind() == TaskKind::Full {
                    report.add(reported(change, task, capsule));
                }
                report.add(unearned(&name, task, capsule, newest.get(&name).copied()));
            }
            report.contracts.push(TaskContract { task: task.id.clone(), contract });
        }
    }
    report.warnings.extend(change.warnings(None));
    if plain > 0 {
        report.warn(format!(
            "{plain} of the ticks are self-reported: those tasks have no `Touch:` or `Run:`"
        ));
    }
    if change.plan().format() != Format::OpenSpec {
        return Ok(report);
    }
    let mut missing = Vec::new();
    if !change.has_specs() {
        missing.push((Rule::MissingDeltaSpec, "specs/<capability>/spec.md"));
    }
    for name in ["proposal.md", "design.md"] {
        if action == CloseAction::Archive && !change.has(name) {
            missing.push((Rule::MissingArtifact, name));
        }
    }
    let missing = missing.into_iter().map(|(code, name)| {
        Problem::new(code, format!("{} has no {name}; add it", change.location().records()))
    });
    // Keel's rules for a whole change apply only if it has a full task.
    if tasks.iter().any(|task| task.kind() == TaskKind::Full) {
        report.add(expectation_coverage(&change.contract()).into_iter().chain(missing));
    } else {
        report.warnings.extend(missing.map(|problem| problem.message));
    }
    Ok(report)
}

pub(crate) fn no_task(change: &Change) -> String {
    format!("{} has no task; add a `- [ ] 1.1 ...` line", change.tasks_file())
}

/// Why a ticked box does not show that the task passed its gate.
fn unearned(
    name: &TaskRef,
    task: &Task,
    capsule: &Capsule,
    newest: Option<&Attempt>,
) -> Option<Problem> {
    let (code, reason) = match newest.map(|attempt| (attempt.state, &attempt.fingerprint)) {
        Some((AttemptState::Completed, passed)) if *passed == capsule.fingerprint().value => {
            return None;
        }
        Some((AttemptState::Completed, _)) => {
            (Rule::ContractDrift, "its contract has changed since it was completed")
        }
        Some((AttemptState::Active, _)) => (Rule::UnverifiedCompletion, "it is still started"),
        _ if needs_ledger(task, capsule) => {
            (Rule::UnverifiedCompletion, "this clone has no record that it passed task-complete")
        }
        _ => return None,
    };
    let flags = flags(name);
    let fix = format!(
        "run `shepherd gate task-start {flags}`, `shepherd verify {flags}` and \
         `shepherd gate task-complete {flags}`"
    );
    Some(Problem::new(code, format!("task {} is ticked, but {reason}; {fix}", task.id)))
}
