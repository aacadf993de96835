//! Challenging a task's checks, once they pass. `shepherd_contract::challenge` decides what the
//! results mean; `work` finds the files, and `stored` ties a result to a started task.

mod main_tree;
mod stored;
mod work;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use shepherd_contract::challenge::{
    Challenge, Strength, Variant, VariantRun, Variants, decide, default_tests,
};
use shepherd_policy::Scope;
use shepherd_project::ledger::CheckRun;
use shepherd_project::{ChallengeMode, Project, at_a_glance, is_file_in};

use self::main_tree::MainTree;
pub use self::stored::recorded_challenge;
pub(crate) use self::stored::{Occasion, accept, is_settled, judge, pending_review, told};
pub(crate) use self::work::{Work, keep_originals};
use crate::confine::Trial;
use crate::tasks::tree;

/// How many runs of the checks a challenge may cost, beside that on the main tree.
const MOST_RUNS: usize = 3;
/// What the run on the main tree gets, however low `[verify] challenge_seconds` is.
const LEAST_TIME: Duration = Duration::from_secs(60);

/// Whether a person, or a run's auditor, must look before the task is complete.
pub(crate) fn needs_review(strength: Strength, mode: ChallengeMode) -> bool {
    match strength {
        Strength::Proved | Strength::Exercised => false,
        Strength::Weakened => mode != ChallengeMode::Off,
        _ => mode == ChallengeMode::Require,
    }
}

/// Challenges the checks that passed in `runs`. Whatever keeps it from a sound result makes them
/// `unchallenged`, with that as the reason.
pub(crate) fn challenge(
    project: &Project,
    scope: &Scope,
    runs: &[CheckRun],
    work: impl FnOnce() -> Result<Work>,
    progress: &dyn Fn(&str),
) -> Challenge {
    try_challenge(project, scope, runs, work, progress)
        .unwrap_or_else(|cause| Challenge::skipped(format!("{cause:#}")))
}

fn try_challenge(
    project: &Project,
    scope: &Scope,
    runs: &[CheckRun],
    work: impl FnOnce() -> Result<Work>,
    progress: &dyn Fn(&str),
) -> Result<Challenge> {
    let config = &project.config()?.verify;
    let took = Duration::from_millis(runs.iter().map(|run| run.duration_ms).sum());
    let most = Duration::from_secs(config.challenge_seconds);
    ensure!(config.challenge != ChallengeMode::Off, "`[verify] challenge` is \"off\"");
    ensure!(!runs.is_empty(), "the task has no `Run:`");

    let commands: Vec<_> = runs.iter().map(|run| run.command.clone()).collect();
    let main_tree = MainTree::of(project, &commands)?;
    let too_slow =
        format!("the checks took {took:.1?}, which is over `[verify] challenge_seconds`");
    // However slow they are, checks that seem to test the main tree get the one run that tells.
    ensure!(took <= most || main_tree.as_ref().is_some_and(|it| it.install.is_some()), too_slow);
    let (work, state) = at_a_glance(|| (work(), tree::state(project)));
    let (work, tests) = (work?, config.tests.clone().map_or_else(default_tests, Ok)?);
    let had_tests = work.had_any(project, &tests)?;
    let mut variants = Variants::of(&work.revisions(project)?, &tests, had_tests, &commands)?;
    let is_file = |path: &str| is_file_in(project.root(), path);
    variants.may_change_only_tests = scope.beyond_given(&tests, &is_file).is_none();

    // A variant gets more time, since it may have to build what the real run found in a cache.
    let limit = (most.max(took) * 3).min(Duration::from_secs(config.timeout_seconds));
    let mut found = match took <= most {
        true => try_variants(project, &commands, &variants, state?, limit, progress)?,
        false => Challenge::skipped(too_slow),
    };
    if let Some(main_tree) = main_tree {
        main_tree.examine(&variants, limit.max(LEAST_TIME), progress, &mut found)?;
    }
    Ok(found)
}

/// `state` is that of the work tree from which the variants were made.
fn try_variants(
    project: &Project,
    commands: &[String],
    variants: &Variants,
    mut state: String,
    limit: Duration,
    progress: &dyn Fn(&str),
) -> Result<Challenge> {
    let mut trial = Trial::open(project, commands).context("the checks cannot be isolated")?;
    let is_copy = trial.is_copy();
    let mut runs_left = MOST_RUNS;
    let mut run = |variant| {
        let mut once = || {
            let spent = "others kept changing the work tree meanwhile";
            runs_left = runs_left.checked_sub(1).ok_or(spent)?;
            run_variant(&mut trial, variants, variant, limit, progress)
        };
        let first = once()?;
        if first.passed || is_copy {
            return Ok(first);
        }
        // A view shows other agents' edits as they are made, and a half-made one can fail the checks.
        let now = tree::state(project).map_err(|cause| format!("{cause:#}"))?;
        if std::mem::replace(&mut state, now) == state { Ok(first) } else { once() }
    };
    Ok(decide(variants, is_copy, &mut run))
}

/// An error says why the run shows nothing.
fn run_variant(
    trial: &mut Trial<'_>,
    variants: &Variants,
    variant: Variant,
    limit: Duration,
    progress: &dyn Fn(&str),
) -> Result<VariantRun, String> {
    progress(&format!("challenge, {variant}: {}", trial.commands().join("; ")));
    let started = Instant::now();
    let failure = trial.run(variants.edits(variant), limit).map_err(|cause| {
        format!("the checks gave no result on the {variant} variant: {cause:#}")
    })?;
    let duration_ms = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
    let (passed, output) = (failure.is_none(), failure.unwrap_or_default());
    Ok(VariantRun { variant, passed, duration_ms, output })
}
