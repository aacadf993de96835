//! The challenge of a started task, which holds for as long as its evidence does.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_contract::Problem;
use shepherd_contract::challenge::{Challenge, Strength};
use shepherd_policy::{Actor, Rule, TaskRef};
use shepherd_project::ledger::{Attempt, Part, Timestamp};
use shepherd_project::{ChallengeMode, Project};

use super::{Work, challenge, needs_review};
use crate::jobs::{flags, log, stored_attempt};
use crate::tasks::{GateReport, tree};

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The contract, and the hash of `Touch`, that it holds for.
    evidence: (String, String),
    /// The settings that it was made under.
    settings: String,
    at: Timestamp,
    is_accepted: bool,
    challenge: Challenge,
}

impl Stored {
    /// Whether it can be reused in place of a new challenge. One that gave no result is reused only
    /// if it ran a variant, and `retry` is off.
    fn stands(&self, retry: bool) -> bool {
        let Challenge { strength, variants, tests_main_tree, .. } = &self.challenge;
        // What made the checks test the main tree lies outside the content, and may be gone.
        !tests_main_tree && (*strength != Strength::Unchallenged || !(retry || variants.is_empty()))
    }
}

/// The contract and content of the attempt's latest run.
fn evidence(project: &Project, attempt: &Attempt) -> Result<(String, String)> {
    let last = project.ledger()?.check_runs(attempt)?.pop();
    Ok((attempt.fingerprint.clone(), last.map(|run| run.content).unwrap_or_default()))
}

fn settings(project: &Project) -> Result<String> {
    let config = &project.config()?.verify;
    let tests = config.tests.as_ref().map(ToString::to_string).unwrap_or_default();
    Ok(format!("{} {tests}", config.challenge == ChallengeMode::Off))
}

fn read(project: &Project, attempt: &Attempt) -> Result<Option<Stored>> {
    let stored: Option<Stored> = project.ledger()?.attempt_part(attempt, Part::Challenge)?;
    let evidence = evidence(project, attempt)?;
    Ok(stored.filter(|stored| stored.evidence == evidence))
}

/// The challenge of the content that an attempt's checks last ran on. No git runs for this.
pub fn recorded_challenge(project: &Project, attempt: &Attempt) -> Result<Option<Challenge>> {
    Ok(read(project, attempt)?.map(|stored| stored.challenge))
}

/// Whether the task's gate would run no variant.
pub(crate) fn is_settled(project: &Project, task: &TaskRef) -> Result<bool> {
    let Some(attempt) = stored_attempt(project, task)? else { return Ok(true) };
    let settings = settings(project)?;
    Ok(project.config()?.verify.challenge == ChallengeMode::Off
        || read(project, &attempt)?.is_some_and(|it| it.settings == settings && it.stands(false)))
}

/// Why a challenge is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// To complete the task.
    Gate,
    /// Somebody asked for it, so one that gave no result is tried again.
    Asked,
    /// To inform a run's auditor. A weak result is only a warning, since the auditor decides.
    Review,
}

/// Adds the challenge of the passing `report.runs` to the report. One that has run a variant on
/// this content is not made again.
pub(crate) fn judge(
    project: &Project,
    actor: &Actor,
    attempt: &Attempt,
    occasion: Occasion,
    progress: &dyn Fn(&str),
    report: &mut GateReport,
) -> Result<()> {
    let (task, settings) = (&attempt.task, settings(project)?);
    let retry = occasion == Occasion::Asked;
    let stored = match read(project, attempt)?.filter(|stored| stored.settings == settings) {
        Some(stored) if stored.stands(retry) => stored,
        earlier => {
            let (evidence, work) = (evidence(project, attempt)?, || Work::of(project, attempt));
            let challenge = challenge(project, &attempt.scope, &report.runs, work, progress);
            let has_run = !challenge.variants.is_empty();
            if has_run && tree::hash(&tree::content(project, &attempt.scope)?) != evidence.1 {
                let fix = format!("run `shepherd verify {}` again", flags(task));
                let message = format!("files in Touch changed during the challenge; {fix}");
                report.fail(Rule::StaleEvidence, message);
                return Ok(());
            }
            let same = earlier.filter(|it| it.challenge.strength == challenge.strength);
            let (at, is_accepted) =
                same.map_or((Timestamp::now(), false), |it| (it.at, it.is_accepted));
            let stored = Stored { evidence, settings, at, is_accepted, challenge };
            project.ledger()?.set_attempt_part(attempt, Part::Challenge, &stored)?;
            if has_run {
                log(project, actor, "challenge", task, &stored.challenge.strength.to_string())?;
            }
            stored
        }
    };
    let problem = problem(project, task, &stored)?
        .filter(|problem| occasion != Occasion::Review || !problem.awaits_acceptance());
    report.challenged(task, stored.challenge, problem);
    Ok(())
}

fn problem(project: &Project, task: &TaskRef, stored: &Stored) -> Result<Option<Problem>> {
    let Challenge { strength, reason, .. } = &stored.challenge;
    if stored.challenge.tests_main_tree {
        let message = format!(
            "{reason}. No coder can mend that. Have the user give each lane an environment of its \
             own with `[lanes] setup`, which `shepherd run verify` suggests, and a `Run` that uses \
             it; then run `shepherd verify {}`",
            flags(task)
        );
        return Ok(Some(Problem::new(Rule::TestsMainTree, message)));
    }
    if stored.is_accepted || !needs_review(*strength, project.config()?.verify.challenge) {
        return Ok(None);
    }
    let fix = match strength {
        Strength::Weakened | Strength::ChangedTests => {
            "restore the tests and make the work pass them"
        }
        Strength::Blind => "add a check that fails without the work",
        _ => "clear that cause",
    };
    let message = format!(
        "the checks are {strength}: {reason}; {fix}, or if this is as it should be, have the user \
         run `shepherd accept {}`",
        flags(task)
    );
    Ok(Some(Problem::new(Rule::WeakChecks, message)))
}

/// Why the recorded challenge of an attempt needs review, if it does.
pub(crate) fn pending_review(project: &Project, attempt: &Attempt) -> Result<Option<Problem>> {
    read(project, attempt)?.map_or(Ok(None), |stored| problem(project, &attempt.task, &stored))
}

/// Accepts a challenge that needs review, if it was made before `known`, when whoever accepts it
/// could learn of it. Gives its strength.
pub(crate) fn accept(
    project: &Project,
    task: &TaskRef,
    known: Timestamp,
) -> Result<Option<Strength>> {
    let Some(attempt) = stored_attempt(project, task)? else { return Ok(None) };
    let Some(mut stored) = read(project, &attempt)? else { return Ok(None) };
    if stored.at > known
        || !problem(project, task, &stored)?.is_some_and(|it| it.awaits_acceptance())
    {
        return Ok(None);
    }
    stored.is_accepted = true;
    project.ledger()?.set_attempt_part(&attempt, Part::Challenge, &stored)?;
    Ok(Some(stored.challenge.strength))
}

/// What a task's auditor is told of its challenge.
pub(crate) fn told(project: &Project, task: &TaskRef) -> Result<Option<String>> {
    let Some(attempt) = stored_attempt(project, task)? else { return Ok(None) };
    let Some(stored) = read(project, &attempt)? else { return Ok(None) };
    let duty = match problem(project, task, &stored)? {
        Some(_) => " Your pass accepts this, so pass only if the task called for it.",
        None => "",
    };
    let Challenge { strength, reason, .. } = stored.challenge;
    let reason = reason.replace(char::is_control, " ");
    Ok(Some(format!("The strength of the task's checks is `{strength}`: {reason}.{duty}")))
}
