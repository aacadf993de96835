//! What a run asks of the task gates.

use anyhow::Result;
use itertools::Itertools;
use shepherd_contract::Problem;
use shepherd_policy::{Refusable, Rule, TaskRef};
use shepherd_project::ledger::{Attempt, AttemptState};
use shepherd_project::{ChallengeMode, Project};

use crate::jobs::{active_attempts, plans};
use crate::runs::item::Item;
use crate::runs::lane::is_prepared_since;
use crate::runs::progress::TaskProgress;
use crate::runs::review::ReviewStatus;
use crate::runs::text::quoted;
use crate::tasks::{
    Change, CloseAction, abandon, challenge, failed_writers, judge_completion, recorded_challenge,
};

/// Once this many writers have left the same work with the same failure, another would too.
pub(crate) const FRUITLESS_WRITERS: usize = 2;

/// The tasks of `change` in `tree`. There are none until its plan is written.
pub(crate) fn items(tree: &Project, change: &str) -> Result<Vec<Item>> {
    let change = Change::at(tree, plans::worked_on(tree, change)?)?;
    Ok(super::compiled::tasks(tree, &change)?.into_iter().map(|compiled| compiled.item).collect())
}

/// What keeps a started task from passing `task-complete`, its review aside.
pub(crate) fn readiness(tree: &Project, attempt: &Attempt) -> Result<TaskProgress> {
    let report = judge_completion(tree, &attempt.task, false, None)?;
    let is_challenging = tree.config()?.verify.challenge != ChallengeMode::Off;
    let has = |codes: &[Rule]| report.problems.iter().any(|problem| codes.contains(&problem.code));
    let weakness = challenge::pending_review(tree, attempt)?;
    let tests_main_tree = weakness.as_ref().is_some_and(|it| it.code == Rule::TestsMainTree);
    // What went wrong may have been the environment, which a later set-up has changed.
    let is_worth_a_retry = match report.runs.iter().map(|run| run.at).max() {
        Some(at) if has(&[Rule::RunFailed]) || tests_main_tree => is_prepared_since(tree, at)?,
        _ => false,
    };
    Ok(if has(&[Rule::ContractDrift]) {
        TaskProgress::Drifted
    } else if is_worth_a_retry {
        TaskProgress::Unverified
    } else if has(&[Rule::RunFailed]) && failed_writers(tree, attempt)? >= FRUITLESS_WRITERS {
        TaskProgress::Stuck(report.problems)
    } else if has(&[Rule::RunFailed, Rule::OutsideTouch]) || report.lacks_red {
        TaskProgress::Unwritten(report.problems)
    } else if has(&[Rule::MissingRun, Rule::StaleEvidence]) {
        TaskProgress::Unverified
    } else if !report.problems.is_empty() {
        TaskProgress::Stuck(report.problems)
    } else if let Some(problem) = weakness {
        if tests_main_tree {
            TaskProgress::Stuck(vec![problem])
        } else {
            TaskProgress::Weak(problem)
        }
    } else if is_challenging && recorded_challenge(tree, attempt)?.is_none() {
        TaskProgress::Unchallenged
    } else {
        TaskProgress::Judged(ReviewStatus::Unreviewed)
    })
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
        of(item).next().zip(item.fingerprint()).is_some_and(|(last, fingerprint)| {
            last.state == AttemptState::Completed && last.fingerprint != fingerprint
        })
    };
    let mut ticked = items.iter().filter(|item| item.ticked);
    Ok(ticked.clone().find(is_started).or_else(|| ticked.find(is_edited)))
}

/// The last run of each of a completed task's checks, as Markdown.
pub(crate) fn evidence(tree: &Project, task: &TaskRef) -> Result<Vec<String>> {
    let ledger = tree.ledger()?;
    let Some(attempt) = ledger.latest_attempt(tree.root(), task)? else { return Ok(Vec::new()) };
    let runs = ledger.check_runs(&attempt)?;
    let last = runs.iter().rev().filter(|run| run.passed()).unique_by(|run| &run.command);
    let told = last.collect_vec().into_iter().rev().map(|run| {
        let (contract, content) = (&run.fingerprint, &run.content);
        format!(
            "Shepherd ran this, and it passed (contract {contract:.12}, content {content:.12}):\n\
             \n{}",
            quoted(&run.command)
        )
    });
    let strength = recorded_challenge(tree, &attempt)?.map(|found| {
        format!(
            "The strength of the checks is **{}**:\n\n{}",
            found.strength,
            quoted(&found.reason)
        )
    });
    Ok(told.chain(strength).collect())
}

/// What `change-close` finds. A tick from another clone has no evidence here, which is no problem
/// for a run: it runs the checks of every ticked task itself.
pub(crate) fn change_close(tree: &Project, change: &str) -> Result<Vec<Problem>> {
    let mut report =
        crate::tasks::judge_change(tree, &Change::load(tree, change)?, CloseAction::Sync)?;
    report.problems.retain(|problem| problem.code != Rule::UnverifiedCompletion);
    Ok(report.problems)
}

/// Frees the scopes of the tasks that are started in `tree`, and keeps their files.
pub(crate) fn abandon_all(tree: &Project) -> Refusable<()> {
    let actor = tree.caller()?;
    active_attempts(tree)?.iter().try_for_each(|attempt| abandon(tree, &actor, &attempt.task))
}
