//! What the user, or a task's dispatcher, does to a started task: amend, abandon, accept.

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_contract::{Difference, Evidence, Fingerprint, Problem, few};
use shepherd_policy::{Actor, Refusable, Refusal, Rule, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_project::ledger::tasks::{Attempt, CheckRun, Holder, Part, Stage};

use crate::authority::Claims;
use crate::tasks::attempts::{not_started, stored_attempt};
use crate::tasks::attribution::{Accepted, strays};
use crate::tasks::guard::{as_problem, guard_of, log, stored_capsule};
use crate::tasks::start::{StartOptions, judge, open, record, rival_dispatch};
use crate::tasks::tree::digest;
use crate::tasks::{Change, keel, scope_of};

/// The hook keeps out the agents that a task binds. This keeps out those of other sessions.
fn check_custody(actor: &Actor, guard: &Attempt) -> Result<(), Refusal> {
    match (&actor.session, &guard.holder) {
        (Some(session), Holder::Agent(holder)) if session != holder => {
            let remedy = "Ask the user to run this command in a terminal.";
            Err(Refusal::new(
                Rule::TaskCustody,
                &guard.task,
                "another session is working on it",
                remedy,
            ))
        }
        _ => Ok(()),
    }
}

fn refuse(task: &TaskRef, problem: Option<&Problem>) -> Result<(), Refusal> {
    problem.map_or(Ok(()), |problem| {
        Err(Refusal::new(
            problem.code,
            task,
            problem.message.trim_end_matches('.'),
            "Then amend it again.",
        ))
    })
}

/// What an amendment did.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Amended {
    /// The task.
    pub task: TaskRef,
    /// `amended` or `unchanged`.
    pub status: &'static str,
    /// The fingerprint now.
    pub fingerprint: Fingerprint,
    /// How the contract changed, where the old one is known.
    pub differences: Vec<Difference>,
    /// How many runs no longer count.
    pub voided_runs: usize,
}

/// Makes the contract as it is now the task's own. Its evidence is void, and its baseline is kept.
pub fn amend(project: &Project, actor: &Actor, task: &TaskRef) -> Refusable<Amended> {
    let ledger = project.ledger()?;
    ledger.transaction(|| -> Refusable<_> {
        let change = Change::load(project, &task.change)?;
        let entry = change.task(&task.id)?;
        let compilation = change.compile(entry);
        refuse(task, compilation.diagnostics.first())?;
        let capsule = compilation.capsule.with_context(|| format!("{task} does not compile"))?;
        let (guard, anchor) = (guard_of(project, task)?, Evidence::of(entry).anchor());
        let (fingerprint, scope) = (capsule.fingerprint(), scope_of(&capsule)?);
        let mut amended = Amended {
            task: task.clone(),
            status: "amended",
            fingerprint,
            differences: Vec::new(),
            voided_runs: 0,
        };
        if let Some(guard) = &guard {
            check_custody(actor, guard)?;
            let rival = Claims::of(project).rival_task(
                project.root(),
                &scope,
                std::slice::from_ref(task),
            )?;
            refuse(task, rival.map(|rival| as_problem(Rule::ScopeOverlap, &rival)).as_ref())?;
        }
        match guard {
            None if anchor.is_none() => return Err(not_started(task).into()),
            None => {}
            Some(Attempt { id: None, .. }) => {
                // The manifest goes last of all that can refuse, since a rollback would not bring
                // it back.
                refuse(task, rival_dispatch(project, actor, task, &capsule)?.as_ref())?;
                let mut problems = judge(project, &change, task, true)?.0.problems.into_iter();
                refuse(
                    task,
                    problems.find(|problem| problem.code != Rule::ContractDrift).as_ref(),
                )?;
                keel::release(project, task)?;
                refuse(
                    task,
                    open(project, actor, task, Holder::Terminal, StartOptions::default())?
                        .problems
                        .first(),
                )?;
            }
            // A script's layout is no part of the fingerprint, and may matter to what it runs.
            Some(guard)
                if guard.fingerprint == amended.fingerprint.value
                    && stored_capsule(project, &guard).is_ok_and(|old| old.run == capsule.run) =>
            {
                amended.status = "unchanged"
            }
            Some(mut attempt) => {
                if scope.beyond(&attempt.scope).is_some() {
                    refuse(task, rival_dispatch(project, actor, task, &capsule)?.as_ref())?;
                }
                amended.differences = stored_capsule(project, &attempt)
                    .map(|old| old.differences(&capsule))
                    .unwrap_or_default();
                amended.voided_runs = ledger.check_runs(&attempt)?.len();
                (attempt.fingerprint, attempt.scope) = (amended.fingerprint.value.clone(), scope);
                attempt.title.clone_from(&capsule.task.title);
                ledger.save_attempt(&mut attempt)?;
                ledger.set_attempt_part(&attempt, Part::Capsule, &capsule)?;
                ledger.set_attempt_part(&attempt, Part::Runs, &Vec::<CheckRun>::new())?;
                keel::release(project, task)?;
            }
        }
        if anchor.is_some() {
            record(&change, entry, &capsule)?;
        }
        let differences: Vec<_> = amended.differences.iter().map(ToString::to_string).collect();
        log(project, actor, "task amend", task, &differences.join("; "))?;
        Ok(amended)
    })
}

/// Gives a task up: its scope is freed and its files stay as they are.
pub fn abandon(project: &Project, actor: &Actor, task: &TaskRef) -> Refusable<()> {
    let ledger = project.ledger()?;
    ledger.transaction(|| -> Refusable<_> {
        let mut guard = guard_of(project, task)?.ok_or_else(|| {
            not_started(task).with_remedy("`shepherd guard status` lists the started tasks.")
        })?;
        check_custody(actor, &guard)?;
        guard.end(Stage::Abandoned);
        ledger.save_attempt(&mut guard)?;
        keel::release(project, task)?;
        Ok(log(project, actor, "task abandon", task, "its files are kept")?)
    })
}

/// Accepts, as they are now, the changes that `task-complete` would ask a review of, and gives
/// them.
pub fn accept(project: &Project, actor: &Actor, task: &TaskRef) -> Refusable<Vec<String>> {
    let attempt = stored_attempt(project, task)?.ok_or_else(|| not_started(task))?;
    let (ledger, until, strays) = (project.ledger()?, Timestamp::now(), strays(project, &attempt)?);
    let mut accepted: Accepted = ledger.attempt_part(&attempt, Part::Accepted)?.unwrap_or_default();
    accepted
        .files
        .extend(strays.unattributed.iter().map(|path| (path.clone(), digest(project, path))));
    ledger.set_attempt_part(&attempt, Part::Accepted, &Accepted { until, ..accepted })?;
    let subjects: Vec<_> =
        strays.unattributed.into_iter().map(String::from).chain(strays.unseen).collect();
    log(project, actor, "accept", task, &few(&subjects))?;
    Ok(subjects)
}
