//! Handing a task to another agent.

use anyhow::{Context, Result};
use shepherd_contract::{Capsule, Evidence, NextStep, Problem, Projection, Task, TaskKind};
use shepherd_policy::{
    Actor, DelegationTier, Refusable, Refusal, Role, Rule, Scope, TIERS, TaskRef, refuse,
};
use shepherd_project::Project;
use shepherd_project::ledger::Holder;

use crate::jobs::{stored_attempt, stored_capsule};
use crate::tasks::report::refuse_any;
use crate::tasks::start::{StartOptions, judge, open, work};
use crate::tasks::{Change, scope_of};

/// A task that is fit to be delegated, and what its delegate gets.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Delegation {
    task: TaskRef,
    /// Its `Touch`.
    pub scope: Scope,
    /// The role that it asks for.
    pub role: Option<Role>,
    /// The tier that it, or else the repository, asks for.
    pub tier: Option<DelegationTier>,
    /// Why it may add a duplicate symbol.
    pub justify_new: Option<String>,
    /// What the delegate is told.
    pub brief: String,
    needs_anchor: bool,
}

const AGAIN: &str = "Then dispatch it again.";

/// A tier, of the repository or of the task, that names nothing. No other is put in its place.
pub(crate) fn unknown_tier(change: &Change, task: &Task, capsule: &Capsule) -> Option<Problem> {
    let message = match capsule.delegation.as_ref().map(|declared| declared.tier.as_str()) {
        Some(tier) if !TIERS.contains(&tier) => {
            format!(
                "{}: `{tier}` is no delegation tier; use {}",
                change.place(task),
                TIERS.join(", ")
            )
        }
        _ => change.defaults.unknown_tier()?.into(),
    };
    Some(Problem::new(Rule::UnknownTier, message))
}

impl Delegation {
    /// Judges a `Task:` dispatch, and changes nothing. The error is a [`Refusal`] if the task is
    /// unfit.
    pub fn prepare(project: &Project, task: &TaskRef) -> Refusable<Self> {
        let remedy = "Correct that, then dispatch it again.";
        let unknown = |fault| Refusal::new(Rule::UnknownTask, task, format!("{fault:#}"), remedy);
        let change = Change::load(project, &task.change).map_err(unknown)?;
        let entry = change.task(&task.id).map_err(unknown)?;
        if entry.checked {
            let remedy = "Untick it to have it done again, or dispatch another task.";
            refuse!(TaskTicked, task, "its box is already ticked", remedy);
        }
        let (mut report, capsule) = judge(project, &change, task, true)?;
        report.add(capsule.as_ref().and_then(|capsule| unknown_tier(&change, entry, capsule)));
        let anchor = Evidence::of(entry).anchor();
        if let Some(capsule) = capsule.as_ref().filter(|_| anchor.is_some() && report.passed()) {
            report.add(Evidence::of(entry).anchor_problem(&change.contract(), capsule));
        }
        refuse_any(task, report.problems, AGAIN)?;
        let capsule = capsule.with_context(|| format!("{task} does not compile"))?;
        Ok(Self {
            task: task.clone(),
            scope: scope_of(&capsule)?,
            role: capsule.role.as_deref().and_then(Role::from_address),
            tier: capsule.delegation.as_ref().and_then(|declared| declared.tier.parse().ok()),
            justify_new: capsule.justify_new.clone(),
            brief: brief_text(task, &capsule),
            // A delegate cannot write tasks.md, so the start records the anchor that completion
            // needs.
            needs_anchor: entry.kind() == TaskKind::Full && anchor.is_none(),
        })
    }

    /// Refuses a role other than the one that the task asks for.
    pub(crate) fn require_role(&self, role: Role) -> Result<(), Refusal> {
        let Some(wanted) = self.role.filter(|wanted| *wanted != role) else { return Ok(()) };
        let reason = format!("{} is a {wanted}'s task", self.task);
        Err(Refusal::new(Rule::TaskRole, &self.task, reason, format!("Give it to a {wanted}.")))
    }

    /// Starts the task for `dispatcher`, or resumes its active attempt.
    pub fn start(&self, project: &Project, dispatcher: &Actor) -> Refusable<()> {
        let holder = dispatcher.session.clone().map_or(Holder::Terminal, Holder::Dispatcher);
        let options = StartOptions { record: self.needs_anchor, no_guard: false };
        let report = open(project, dispatcher, &self.task, holder, options)?;
        Ok(refuse_any(&self.task, report.problems, AGAIN)?)
    }
}

fn brief_text(task: &TaskRef, capsule: &Capsule) -> String {
    let mut projection = Projection::new(capsule, NextStep::TaskComplete);
    projection.for_delegate = true;
    format!(
        "{}\n{}. Then report what you did and saw; whoever dispatched you completes the task. \
         If it needs a file outside Touch, stop and say which.",
        projection.text(),
        work(task, capsule)
    )
}

/// What the delegate of a started task is told: the contract as it was at the start.
pub(crate) fn delegate_brief(project: &Project, task: &TaskRef) -> Result<String> {
    match stored_attempt(project, task)? {
        Some(attempt) => Ok(brief_text(task, &stored_capsule(project, &attempt)?)),
        None => Ok(format!("Shepherd task {task} is not active, so you can only read and report.")),
    }
}

/// Whether `prompt` already holds all that a started task asks: its title, acceptance and commands.
pub(crate) fn restates(project: &Project, task: &TaskRef, prompt: &str) -> Result<bool> {
    let Some(attempt) = stored_attempt(project, task)? else { return Ok(false) };
    let capsule = stored_capsule(project, &attempt)?;
    let commands = capsule.run.iter().map(|run| &run.command);
    let mut asked = commands.chain(&capsule.acceptance).chain([&capsule.task.title]);
    let is_plain = Change::load(project, &task.change)?.task(&task.id)?.kind() != TaskKind::Full;
    Ok(is_plain && asked.all(|text| prompt.contains(text.as_str())))
}
