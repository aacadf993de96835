//! What to do now, for whoever asks.

mod briefs;
mod lanes;

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::Problem;
use shepherd_policy::{Job, Label, Refusable, Role};
use shepherd_project::ledger::{RunHead, RunState, Subject};
use shepherd_project::{Project, at_a_glance};

use crate::jobs::{active_attempt, reaches, seed};
use crate::runs::chore::Chore;
use crate::runs::contracts;
use crate::runs::plan::Plan;
use crate::runs::progress::TaskProgress;
use crate::runs::review::ReviewStatus;
use crate::runs::run::{NONE_IS_OPEN, Run};
use crate::runs::text::command;

/// The answer of `run next`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Next {
    /// The run's name.
    pub run: String,
    /// Its state.
    pub state: RunState,
    /// Whom the steps are for.
    #[serde(rename = "for")]
    pub role: Role,
    /// None depends on another, so all can be taken before asking again.
    pub steps: Vec<Step>,
}

/// One thing to do. `why` is whole sentences.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each variant's description covers its fields")]
pub enum Step {
    /// Run a command, by itself. `chore` is what it does, if `run step` can do that too.
    Run {
        why: String,
        command: String,
        #[serde(skip)]
        chore: Option<Chore>,
    },
    /// Dispatch an agent with this label and brief. `job` is what the label stands for.
    Dispatch { why: String, role: Role, label: Label, job: Job, brief: String },
    /// Write these files yourself.
    Write { why: String, paths: Vec<String> },
    /// Put a decision to the user.
    Ask { why: String },
    /// Wait for agents that are at work.
    Wait { why: String },
    /// There is nothing more for you here: report.
    Finish { why: String },
}

impl Step {
    pub(crate) fn chore(&self) -> Option<&Chore> {
        match self {
            Self::Run { chore, .. } => chore.as_ref(),
            _ => None,
        }
    }
}

impl Next {
    /// Stores what each dispatch's label stands for, so that the hook knows it.
    pub(crate) fn issued(self, project: &Project) -> Result<Self> {
        for step in &self.steps {
            if let Step::Dispatch { label, role, job, .. } = step {
                project.ledger()?.add_label(label, *role, job.clone())?;
            }
        }
        Ok(self)
    }
}

fn wait(whom: &str) -> Step {
    let why =
        format!("{whom} is at work. If it is gone, `shepherd status` shows how to release it.");
    Step::Wait { why }
}

fn listed(problems: &[Problem]) -> String {
    problems.iter().map(|problem| format!("- {}", problem.message)).join("\n")
}

/// What the caller should do now in the run that is open here, or that ended here last. It stores a
/// label for each dispatch, and changes nothing else.
pub fn next(project: &Project) -> Refusable<Next> {
    Ok(upcoming(project)?.issued(project)?)
}

/// [`next()`], with labels that stand for nothing yet.
pub(crate) fn upcoming(project: &Project) -> Refusable<Next> {
    let only = |head: RunHead, step| {
        Ok(Next { run: head.name, state: head.state, role: Role::Shepherd, steps: vec![step] })
    };
    match Run::here(project)? {
        Some(run) if run.moved_lanes().is_empty() => at_a_glance(|| run.next()),
        Some(run) => {
            let why = "The run has moved. This carries it on here.";
            only(run.head.clone(), run.takeover(why))
        }
        None => {
            let mut runs = project.ledger()?.all_runs()?.into_iter().map(|(head, _)| head);
            let head = runs.find(|head| reaches(head, project.root())).context(NONE_IS_OPEN)?;
            let why = "No run is open. Tell the user what landed and what is left; \
                `shepherd run show` has the record.";
            only(head, Step::Finish { why: why.to_owned() })
        }
    }
}

impl Run<'_> {
    fn due(&self, chore: Chore, why: impl Into<String>) -> Step {
        Step::Run { why: why.into(), command: chore.command(self.name()), chore: Some(chore) }
    }

    /// Taking a run over changes who is bound by it, so that is never done unasked.
    fn takeover(&self, why: &str) -> Step {
        let command = command(["shepherd", "run", "open", self.name()]);
        Step::Run { why: why.to_owned(), command, chore: None }
    }

    fn next(&self) -> Refusable<Next> {
        let child = self.calling_child()?.map(|child| child.grant);
        let mut role = child.as_ref().and_then(|grant| grant.role).unwrap_or(Role::Shepherd);
        let seed = seed::missing(&self.head, self.layout());
        let steps = match child {
            Some(grant) => match grant.lane.filter(|_| role == Role::Conductor) {
                Some(lane) => self.conductor_steps(&self.plan()?, &lane)?,
                None => {
                    let why = "Finish the job in your brief, and report. The run's steps are for \
                               its leads.";
                    vec![Step::Finish { why: why.to_owned() }]
                }
            },
            None if self.caller_is_stranger()? => {
                let why = "Another session has this run. To carry it on here, take it over.";
                vec![self.takeover(why)]
            }
            None if !seed.is_empty() => {
                role = Role::Planter;
                let why = format!("Turn the wish into a seed: {}.", seed.join(", and "));
                vec![Step::Write { why, paths: vec![self.layout().mesh(), self.layout().seed()] }]
            }
            None => self.root_steps(&self.plan()?)?,
        };
        Ok(Next { run: self.name().to_owned(), state: self.state(), role, steps })
    }

    fn root_steps(&self, plan: &Plan) -> Refusable<Vec<Step>> {
        if let Some(step) = self.plan_step(plan)? {
            return Ok(vec![step]);
        }
        let steps = self.lane_steps(plan)?;
        Ok(vec![match self.state() {
            _ if !steps.is_empty() => return Ok(steps),
            RunState::Planned => self.due(Chore::Advance, "The first lanes are open."),
            RunState::Executing => self.due(Chore::Advance, "Every lane has landed."),
            _ => self.closing_step(plan)?,
        }])
    }

    /// What the plan needs before any lane can move.
    fn plan_step(&self, plan: &Plan) -> Refusable<Option<Step>> {
        let (planted, live) = (self.state() == RunState::Planted, self.live()?);
        let on_the_whole = live.iter().find(|live| {
            live.grant.lane.is_none()
                && (live.grant.role == Some(Role::Engineer) || live.grant.review.is_some())
        });
        if let Some(role) = on_the_whole.and_then(|live| live.grant.role) {
            return Ok(Some(wait(&format!("The {role}"))));
        }
        if let Some(Problem { message, .. }) = self.off_target().or(self.ignored_plan()?) {
            return Ok(Some(Step::Ask {
                why: format!("The repository is not as the run needs it: {message}."),
            }));
        }
        if !plan.problems.is_empty() && !planted {
            let why = format!("The plan does not verify:\n{}", listed(&plan.problems));
            return Ok(Some(Step::Write { why, paths: vec![self.layout().plan()] }));
        } else if !plan.problems.is_empty() {
            return Ok(Some(self.engineer(plan, false)?));
        }
        let uncommitted = "The plan or the run's records are not committed.";
        Ok(Some(match self.awaits_critic(plan)? {
            Some(ReviewStatus::Unreviewed) => self.critic()?,
            Some(status) => self.engineer(plan, status == ReviewStatus::Revoked)?,
            None if planted => {
                self.due(Chore::Advance, "The plan verifies, and has passed its review.")
            }
            None if self.needs_plan_commit(plan)? => self.due(Chore::CommitPlan, uncommitted),
            None => return Ok(None),
        }))
    }

    /// A task that was edited after its completion earns its tick again: in a lane, unless the
    /// user has started it on the target branch.
    fn recompletion(&self, plan: &Plan) -> Result<Option<Step>> {
        let Some(item) = contracts::unsettled(&self.root, self.name(), &plan.items)? else {
            return Ok(None);
        };
        let id = &item.id;
        let Some(attempt) = active_attempt(&self.root, &self.task_ref(id))? else {
            let why = format!(
                "Task {id} was edited after it was completed. Undo the edit, or clear its box so \
                 that a lane does it again."
            );
            return Ok(Some(Step::Write { why, paths: vec![self.layout().plan()] }));
        };
        let left = "cannot be completed again as it is, so it is left to the closing checks";
        let (why, chore): (_, fn(String) -> Chore) =
            match contracts::readiness(&self.root, &attempt)? {
                TaskProgress::Drifted => ("has a new contract", Chore::Amend),
                TaskProgress::Unverified => {
                    ("needs its checks. If they fail, ask again", Chore::Verify)
                }
                TaskProgress::Weak(problem) => {
                    let why = format!("Task {id} needs the user:\n{}", listed(&[problem]));
                    return Ok(Some(Step::Ask { why }));
                }
                TaskProgress::Judged(_) | TaskProgress::Unchallenged => {
                    ("has passed its checks again", Chore::Complete)
                }
                _ => (left, Chore::Abandon),
            };
        Ok(Some(self.due(chore(id.clone()), format!("Task {id} {why}."))))
    }

    fn closing_step(&self, plan: &Plan) -> Refusable<Step> {
        if let Some(Problem { message, .. }) = self.uncommitted_work(plan)? {
            return Ok(Step::Ask { why: format!("The run cannot close: {message}.") });
        }
        if let Some(step) = self.recompletion(plan)? {
            return Ok(step);
        }
        let problems = contracts::change_close(&self.root, self.name())?;
        if !problems.is_empty() {
            let why = format!("`change-close` does not pass:\n{}", listed(&problems));
            return Ok(Step::Write { why, paths: vec![self.layout().change()] });
        }
        let last_try = self.still_true(&self.root, &plan.items, self.body.checked.as_ref())?;
        let failures = last_try.iter().flat_map(|it| it.failures()).cloned().collect_vec();
        Ok(match self.review_status(plan, &Subject::Whole)? {
            _ if !failures.is_empty() => self.replanner(&failures, false)?,
            ReviewStatus::Unreviewed => self.closing_auditor()?,
            ReviewStatus::Passed if !self.live()?.is_empty() => wait("An agent"),
            ReviewStatus::Passed => self.due(
                Chore::Advance,
                "The merged result has passed its review. This closes the run.",
            ),
            status => self.replanner(&[], status == ReviewStatus::Revoked)?,
        })
    }
}
