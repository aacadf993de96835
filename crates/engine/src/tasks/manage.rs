//! What the user, or a task's dispatcher, does to a started task: amend, abandon, accept.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::{Difference, Evidence, Fingerprint, few};
use shepherd_policy::{Actor, Refusable, Refusal, Rule, TaskRef, refuse};
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptState, CheckRun, Holder, Part, Timestamp};

use crate::authority::Claims;
use crate::jobs::{active_attempt, end, keel, log, not_started, stored_attempt, stored_capsule};
use crate::tasks::attribution::{Accepted, strays};
use crate::tasks::report::refuse_any;
use crate::tasks::start::{StartOptions, judge, open, record, rival_dispatch};
use crate::tasks::tree::digests;
use crate::tasks::{Change, challenge, scope_of};

/// Refuses an agent of another session than the holder. The hook refuses the bound agents itself.
fn check_custody(actor: &Actor, attempt: &Attempt) -> Result<(), Refusal> {
    if let (Some(session), Holder::Agent(holder)) = (&actor.session, &attempt.holder)
        && session != holder
    {
        let remedy = "Ask the user to run this command in a terminal.";
        refuse!(TaskCustody, &attempt.task, "another session is working on it", remedy);
    }
    Ok(())
}

const AGAIN: &str = "Then amend it again.";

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
        refuse_any(task, compilation.diagnostics.first().cloned(), AGAIN)?;
        let capsule = compilation.capsule.with_context(|| format!("{task} does not compile"))?;
        let (attempt, anchor) = (active_attempt(project, task)?, Evidence::of(entry).anchor());
        let (fingerprint, scope) = (capsule.fingerprint(), scope_of(&capsule)?);
        let mut amended = Amended {
            task: task.clone(),
            status: "amended",
            fingerprint,
            differences: Vec::new(),
            voided_runs: 0,
        };
        if let Some(attempt) = &attempt {
            check_custody(actor, attempt)?;
            let (claims, except) = (Claims::of(project), std::slice::from_ref(task));
            refuse_any(task, claims.rival_task(project.root(), &scope, except)?, AGAIN)?;
        }
        match attempt {
            None if anchor.is_none() => return Err(not_started(task).into()),
            None => {}
            Some(attempt) if attempt.is_keels() => {
                // The checks come before the manifest is removed, since a rollback would not
                // restore that file.
                refuse_any(task, rival_dispatch(project, actor, task, &capsule)?, AGAIN)?;
                let mut problems = judge(project, &change, task, true)?.0.problems.into_iter();
                refuse_any(task, problems.find(|it| it.code != Rule::ContractDrift), AGAIN)?;
                keel::release(project, task)?;
                let opened = open(project, actor, task, Holder::Terminal, StartOptions::default())?;
                refuse_any(task, opened.problems.into_iter().next(), AGAIN)?;
            }
            // A script's layout is no part of the fingerprint, and may matter to what it runs.
            Some(attempt)
                if attempt.fingerprint == amended.fingerprint.value
                    && stored_capsule(project, &attempt)
                        .is_ok_and(|old| old.run == capsule.run) =>
            {
                amended.status = "unchanged"
            }
            Some(mut attempt) => {
                if !shepherd_project::is_within(project.root(), &scope, &attempt.scope) {
                    refuse_any(task, rival_dispatch(project, actor, task, &capsule)?, AGAIN)?;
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
                challenge::keep_originals(project, &attempt)?;
                keel::release(project, task)?;
            }
        }
        if anchor.is_some() {
            record(&change, entry, &capsule)?;
        }
        log(project, actor, "task amend", task, &amended.differences.iter().join("; "))?;
        Ok(amended)
    })
}

/// Gives a task up: its scope is freed and its files stay as they are.
pub fn abandon(project: &Project, actor: &Actor, task: &TaskRef) -> Refusable<()> {
    let ledger = project.ledger()?;
    ledger.transaction(|| -> Refusable<_> {
        let mut attempt = active_attempt(project, task)?.ok_or_else(|| {
            not_started(task).with_remedy("`shepherd guard status` lists the started tasks.")
        })?;
        check_custody(actor, &attempt)?;
        end(project, &mut attempt, AttemptState::Abandoned)?;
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
    accepted.files.extend(digests(project, strays.unattributed.clone()));
    ledger.set_attempt_part(&attempt, Part::Accepted, &Accepted { until, ..accepted })?;
    let weak =
        challenge::accept(project, task, until)?.map(|strength| format!("{strength} checks"));
    let subjects = strays.unattributed.into_iter().map(String::from).chain(strays.unseen);
    let subjects: Vec<_> = subjects.chain(weak).collect();
    log(project, actor, "accept", task, &few(&subjects))?;
    Ok(subjects)
}
