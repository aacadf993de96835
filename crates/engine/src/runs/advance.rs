//! Moving a run on by one state.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::{Problem, few};
use shepherd_policy::{Refusable, Rule};
use shepherd_project::layout::HOME;
use shepherd_project::ledger::Subject;
use shepherd_project::ledger::runs::{Checked, RunState};

use crate::jobs::seed;
use crate::runs::checks::{self, Watcher};
use crate::runs::content::within;
use crate::runs::contracts;
use crate::runs::plan::Plan;
use crate::runs::progress::LaneProgress;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::runs::verdict::ReviewStatus;

/// What came of `run advance`.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Advance {
    /// The run's name.
    pub run: String,
    /// The state that it is in now.
    pub state: RunState,
    /// What kept it where it was. Empty if it moved.
    pub missing: Vec<Problem>,
}

impl Run<'_> {
    /// Moves to the next state, if nothing is missing. Closing runs the project's checks, and
    /// tells `watcher` each command as it starts.
    pub fn advance(&mut self, watcher: &dyn Fn(&str)) -> Refusable<Advance> {
        let plan = self.plan()?;
        let mut missing: Vec<_> = match self.state() {
            RunState::Planted => seed::missing(self.root.root(), self.layout()),
            _ => Vec::new(),
        }
        .into_iter()
        .map(|message| Problem::new(Rule::Seed, message))
        .collect();
        missing.extend(self.plan_obstacles(&plan)?);
        missing.extend(self.ignored_plan()?);
        let to = match self.state() {
            RunState::Planted => RunState::Planned,
            RunState::Planned => RunState::Executing,
            RunState::Executing => RunState::Closing,
            _ => RunState::Closed,
        };
        for lane in plan.lanes.iter().filter(|_| to != RunState::Planned) {
            let name = &lane.name;
            missing.push(match (to, self.lane_progress(&plan, lane)?) {
                (RunState::Executing, LaneProgress::Unopened) => Problem::new(
                    Rule::LaneNotOpen,
                    format!("lane {name} is not open; run `shepherd lane open {name}`"),
                ),
                (RunState::Executing, _) | (_, LaneProgress::Landed) => continue,
                (_, progress) => Problem::new(
                    Rule::LaneNotLanded,
                    format!("lane {name} has not landed: {}", progress.in_words(lane)),
                ),
            });
        }
        if to == RunState::Closed && plan.exists {
            self.judge_the_whole(&plan, &mut missing, watcher)?;
        }
        if missing.is_empty() {
            self.update(|_, body| body.done.clone_from(&plan.done))?;
            self.enter(to)?;
        }
        Ok(Advance { run: self.name().to_owned(), state: self.state(), missing })
    }

    fn judge_the_whole(
        &mut self,
        plan: &Plan,
        missing: &mut Vec<Problem>,
        watcher: Watcher<'_>,
    ) -> Refusable<()> {
        if self.review_status(plan, &Subject::Whole)? != ReviewStatus::Passed {
            missing.push(Problem::new(
                Rule::RunReview,
                "no auditor has passed the merged result as it is now",
            ));
        }
        let live = self.live()?;
        if !live.is_empty() {
            let message = format!(
                "agents are still at work: {}",
                few(live.iter().map(|live| &live.agent_type))
            );
            missing.push(Problem::new(Rule::AgentsAtWork, message));
        }
        missing.extend(self.uncommitted_work(plan)?);
        if let Some(item) = contracts::unsettled(&self.root, self.name(), &plan.items)? {
            let message = format!(
                "task {} was edited or started again after it was completed. {FOLLOW_NEXT}",
                item.id
            );
            missing.push(Problem::new(Rule::ContractDrift, message));
        } else {
            missing.extend(contracts::change_close(&self.root, self.name())?);
        }
        // A pass in a lane is not enough, since the two trees differ in what git does not carry.
        if missing.is_empty() {
            let checked = checks::run_all(&self.root, &plan.items, watcher)?;
            missing.extend(checked.failures().map(|failure| {
                let message = format!(
                    "`{}`, of task {}, fails on the merged tree:\n{}",
                    failure.command, failure.task, failure.output
                );
                Problem::new(Rule::CheckFailed, message)
            }));
            self.update(|_, body| body.checked = Some(checked))?;
        }
        Ok(())
    }

    /// Uncommitted changes that would make the closing review and checks differ from the commit.
    /// Those outside every `Touch` are ignored, if the checks have passed on that commit in a lane.
    pub(crate) fn uncommitted_work(&self, plan: &Plan) -> Result<Option<Problem>> {
        let mut dirty = self.root.git().changed_since("HEAD", &[])?;
        dirty.retain(|path| {
            !self.layout().is_record(path, &plan.items) && !Path::new(path).starts_with(HOME)
        });
        let last = self.body.lanes.values().max_by_key(|lane| lane.landed);
        let checked = last.and_then(|lane| lane.checked.as_ref());
        let checked = self.still_true(&self.root, &plan.items, checked)?;
        if checked.is_some_and(|checked| checked.failures().count() == 0) {
            dirty.retain(|path| plan.items.iter().any(|item| within(&item.scope, path)));
        }
        Ok((!dirty.is_empty()).then(|| {
            let message = format!(
                "the checks must pass on what is committed, and these differ from it: {}; have \
                 the user commit or stash them",
                few(dirty)
            );
            Problem::new(Rule::UncommittedWork, message)
        }))
    }

    /// The results of the last attempt to close, unless the target branch has changed since.
    pub(crate) fn final_checks(&self, plan: &Plan) -> Result<Option<&Checked>> {
        self.still_true(&self.root, &plan.items, self.body.checked.as_ref())
    }
}
