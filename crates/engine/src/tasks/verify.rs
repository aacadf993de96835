//! Running a task's checks, and what the runs prove.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use shepherd_contract::{Capsule, Problem, Run};
use shepherd_policy::{Actor, Refusable, Role, Rule, TaskRef, refuse};
use shepherd_project::layout::CONFIG;
use shepherd_project::ledger::{Attempt, CheckRun, Holder, Part};
use shepherd_project::{Project, at_a_glance};

use crate::jobs::{active_attempt, drift, flags, log, not_started, stored_attempt, stored_capsule};
use crate::tasks::challenge::Occasion;
use crate::tasks::runner::{Runner, stray_writes};
use crate::tasks::start::{StartOptions, open};
use crate::tasks::{Change, GateReport, challenge, tree};

/// The status with which a shell says that it found no such program.
pub(crate) const NOT_FOUND: u8 = 127;

/// What `verify` is to show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VerifyFor {
    /// That the checks fail before the work.
    Red,
    /// That they pass.
    Pass,
    /// That they pass, and what that is worth.
    Strength,
}

/// Runs the `Run` commands that a task was started with, under its scope, and records each.
/// `progress` hears of each command before it starts.
pub fn verify(
    project: &Project,
    actor: &Actor,
    task: &TaskRef,
    aim: VerifyFor,
    progress: &dyn Fn(&str),
) -> Refusable<GateReport> {
    // Checks may write anywhere in the task's scope, so a writer with another job must not run
    // them.
    if actor.role.is_some_and(Role::is_writer) && actor.task.as_ref() != Some(task) {
        let remedy =
            "Run the commands that you need directly, or ask whoever dispatched you to verify it.";
        refuse!(TaskCustody, task, "it is not your task", remedy);
    }
    let (mut report, red) = (GateReport::about("verify", task), aim == VerifyFor::Red);
    if active_attempt(project, task)?.is_some_and(|attempt| attempt.is_keels()) {
        // Evidence belongs to an attempt in the ledger, so store one for the task that Keel started.
        report.add(open(project, actor, task, Holder::Terminal, StartOptions::default())?.problems);
    }
    let Some(attempt) = stored_attempt(project, task)? else {
        report.add(report.passed().then(|| not_started(task)));
        return Ok(report);
    };
    if let Some(refusal) = drift(project, &attempt, &Change::load(project, &task.change)?)? {
        report.add([refusal]);
        return Ok(report);
    }
    let capsule = stored_capsule(project, &attempt)?;
    report.label_self_reported(&capsule);
    let wanted: Vec<_> = capsule.run.iter().filter(|run| !red || capsule.may_be_red(run)).collect();
    let actor = Actor { task: Some(task.clone()), ..actor.clone() };
    let runner = Runner {
        project,
        actor: &actor,
        scope: &attempt.scope,
        fingerprint: &attempt.fingerprint,
        red,
        progress,
    };
    let content = || tree::content(project, &attempt.scope);
    let (state, before) = at_a_glance(|| (tree::state(project), content()));
    let (state, mut pass) = (state?, Pass::run(&runner, &wanted, before?)?);
    if pass.is_outdated_by_itself() && !red {
        // A later command rewrote files that an earlier one had passed on, as a formatter does.
        pass = Pass::run(&runner, &wanted, content()?)?;
        // What the commands still change on a second pass, such as a log, every pass would.
        if pass.is_outdated_by_itself() {
            pass.runs.iter_mut().for_each(|run| run.content.clone_from(&pass.content));
        }
    }
    project.ledger()?.add_check_runs(&attempt, &pass.runs)?;
    report.warnings.extend(pass.notes);
    if !red {
        for (wanted, run) in wanted.iter().zip(&pass.runs) {
            report.add(unproven(task, wanted, Some(run), &pass.content));
        }
    } else if !pass.runs.iter().any(CheckRun::is_red) {
        let message = "no `Run` command failed within its time limit; write a check that fails \
            without the change, and run `shepherd verify --red` before making it";
        report.fail(Rule::RedNotObserved, message);
    }
    let lacks_a_program = pass.runs.iter().any(|run| run.exit_status == Some(NOT_FOUND.into()));
    if lacks_a_program && project.lane_mark().is_some() {
        report.warn(
            "a lane has only what is committed, what `.worktreeinclude` names and what \
             `[lanes] setup` installs; if the missing program is not this task's to make, report that",
        );
    }
    report.runs = pass.runs;
    let passed = report.runs.iter().filter(|run| run.passed()).count();
    let outcome = format!("{passed} of {} passed", report.runs.len());
    log(project, &actor, if red { "verify --red" } else { "verify" }, task, &outcome)?;
    if report.passed() && !red {
        project.ledger()?.set_attempt_part(&attempt, Part::PassedOn, &state)?;
    }
    // In a run, the task's auditor is told the strength, and is the one to judge it.
    let is_in_a_run = project.ledger()?.open_runs()?.iter().any(|run| run.name == task.change);
    if report.passed() && !red && (aim == VerifyFor::Strength || is_in_a_run) {
        let occasion = if aim == VerifyFor::Strength { Occasion::Asked } else { Occasion::Review };
        challenge::judge(project, &actor, &attempt, occasion, progress, &mut report)?;
    }
    if report.passed() {
        let flags = flags(task);
        report.next = Some(match actor.role {
            _ if red => format!("Make it pass, then run `shepherd verify {flags}`."),
            Some(Role::Coder | Role::Worker | Role::Auditor) => {
                "Report this to whoever dispatched you.".into()
            }
            _ if is_in_a_run => "Run `shepherd run step`, which has it reviewed first.".into(),
            _ => format!("Run `shepherd gate task-complete {flags}`."),
        });
    }
    Ok(report)
}

/// One run of each command, in order.
#[derive(Default)]
struct Pass {
    runs: Vec<CheckRun>,
    notes: Vec<String>,
    /// The hash of `Touch` at the end.
    content: String,
    /// Something other than the commands changed `Touch` meanwhile.
    disturbed: bool,
}

impl Pass {
    /// `before` is what `Touch` holds now.
    fn run(runner: &Runner<'_>, wanted: &[&Run], mut before: tree::Digests) -> Refusable<Self> {
        let mut pass = Self { content: tree::hash(&before), ..Self::default() };
        for wanted in wanted {
            let (mut run, did) = runner.run(wanted)?;
            let after = tree::content(runner.project, runner.scope)?;
            let paths = before.keys().chain(after.keys());
            let mut changed = paths.filter(|path| before.get(path) != after.get(path));
            let own_work =
                changed.all(|path| did.landed.iter().any(|it| path.as_ref().starts_with(it)));
            pass.disturbed |= !own_work;
            pass.content = tree::hash(&after);
            // If only the command changed files, its result holds for the content that it left. If
            // anyone else did, tie it to the content before, so that it is stale.
            run.content = tree::hash(if own_work { &after } else { &before });
            pass.runs.push(run);
            pass.notes.extend(stray_writes(&wanted.command, &did));
            before = after;
        }
        Ok(pass)
    }

    fn is_outdated_by_itself(&self) -> bool {
        !self.disturbed
            && self.runs.iter().all(CheckRun::passed)
            && self.runs.iter().any(|run| run.content != self.content)
    }
}

/// The commands of `task` that last passed on the whole work tree just as it is now.
pub(crate) fn standing_passes(project: &Project, task: &TaskRef) -> Result<Vec<String>> {
    let ledger = project.ledger()?;
    let Some(attempt) = ledger.latest_attempt(project.root(), task)? else { return Ok(Vec::new()) };
    let state: Option<String> = ledger.attempt_part(&attempt, Part::PassedOn)?;
    if !state.map_or(Ok(false), |state| tree::is_unchanged(project, &state))? {
        return Ok(Vec::new());
    }
    let last = ledger.check_runs(&attempt)?.into_iter().rev().unique_by(|run| run.command.clone());
    Ok(last.filter(CheckRun::passed).map(|run| run.command).collect())
}

/// How many writers have seen the attempt's checks fail on the work just as it is now.
pub(crate) fn failed_writers(project: &Project, attempt: &Attempt) -> Result<usize> {
    let content = tree::hash(&tree::content(project, &attempt.scope)?);
    let runs = project.ledger()?.check_runs(attempt)?;
    let failed = runs.iter().filter(|run| !run.passed() && !run.red && run.content == content);
    let by_writers = failed.filter(|run| run.actor.role.is_some_and(Role::is_writer));
    Ok(BTreeSet::from_iter(by_writers.map(|run| run.actor.dispatch)).len())
}

/// How a run that did not pass ended.
pub(crate) fn failure(run: &CheckRun) -> String {
    match run.exit_status {
        Some(status) if status == i32::from(NOT_FOUND) => {
            format!(
                "`{}` failed with exit status {status}, so a program was not found",
                run.command
            )
        }
        Some(status) => format!("`{}` failed with exit status {status}", run.command),
        None => {
            format!("`{}` ran out of time (`[verify] timeout_seconds` in {CONFIG})", run.command)
        }
    }
}

/// Why the `last` run of a command does not show that it passes on `content`.
pub(crate) fn unproven(
    task: &TaskRef,
    wanted: &Run,
    last: Option<&CheckRun>,
    content: &str,
) -> Option<Problem> {
    let (command, verify) = (&wanted.command, format!("run `shepherd verify {}`", flags(task)));
    let (code, message) = match last {
        None => (
            Rule::MissingRun,
            format!("`{command}` has not been run under this contract; {verify}"),
        ),
        Some(run) if !run.passed() => {
            (Rule::RunFailed, format!("{}; fix that, then {verify}", failure(run)))
        }
        Some(run) if run.content == content => return None,
        _ => (
            Rule::StaleEvidence,
            format!("files in Touch changed after `{command}` passed; {verify} again"),
        ),
    };
    Some(Problem::new(code, message))
}

/// The reds that a red-green task lacks: one for each new check that a `Run` backs, or else any
/// one.
pub(crate) fn missing_reds(task: &TaskRef, capsule: &Capsule, runs: &[CheckRun]) -> Vec<Problem> {
    let eligible = capsule.run.iter().filter(|it| capsule.is_red_green() && capsule.may_be_red(it));
    let mut labels: BTreeSet<_> = eligible.map(|run| &run.label).collect();
    if labels.iter().any(|label| label.is_some()) {
        labels.remove(&None);
    }
    labels.retain(|label| !runs.iter().any(|run| run.is_red() && run.label == **label));
    let fix = format!(
        "take the fix out, run `shepherd verify --red {0}`, put it back, and run \
         `shepherd verify {0}`",
        flags(task)
    );
    let problem = |label: &Option<String>| {
        let check = label.as_deref().unwrap_or("its check");
        Problem::new(
            Rule::MissingStrategyEvidence,
            format!("the task is red-green, and no red is recorded for {check}; {fix}"),
        )
    };
    labels.into_iter().map(problem).collect()
}
