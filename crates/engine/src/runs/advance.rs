//! Moving a run on by one state.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::{Problem, few};
use shepherd_policy::{Refusable, Rule};
use shepherd_project::layout::HOME;
use shepherd_project::ledger::{CheckResult, RunState, Subject};

use crate::jobs::seed;
use crate::runs::content::within;
use crate::runs::plan::Plan;
use crate::runs::progress::LaneProgress;
use crate::runs::review::ReviewStatus;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::runs::{checks, contracts};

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
        let gaps = seed::missing(&self.head, self.layout());
        let mut missing = Vec::from_iter(gaps.iter().map(|gap| Problem::new(Rule::Seed, gap)));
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
            if to == RunState::Closed {
                self.write_records()?;
            }
            self.update(|_, body| {
                body.done.clone_from(&plan.done);
                body.passed_terms = Some(plan.terms());
            })?;
            self.enter(to)?;
        }
        Ok(Advance { run: self.name().to_owned(), state: self.state(), missing })
    }

    fn judge_the_whole(
        &mut self,
        plan: &Plan,
        missing: &mut Vec<Problem>,
        watcher: &dyn Fn(&str),
    ) -> Refusable<()> {
        let mut lack = |rule, message: &str| missing.push(Problem::new(rule, message));
        if self.review_status(plan, &Subject::Whole)? != ReviewStatus::Passed {
            lack(Rule::RunReview, "no auditor has passed the merged result as it is now");
        }
        if let live @ [_, ..] = &self.live()?[..] {
            let agents = few(live.iter().map(|live| &live.agent_type));
            lack(Rule::AgentsAtWork, &format!("agents are still at work: {agents}"));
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
            for CheckResult { command, task, output, .. } in checked.failures() {
                let message =
                    format!("`{command}`, of task {task}, fails on the merged tree:\n{output}");
                missing.push(Problem::new(Rule::CheckFailed, message));
            }
            self.update(|_, body| body.checked = Some(checked))?;
        }
        Ok(())
    }

    /// Uncommitted changes that would make the closing review and checks differ from the commit.
    /// Those outside every `Touch` are ignored, if the checks have passed on that commit in a lane.
    pub(crate) fn uncommitted_work(&self, plan: &Plan) -> Result<Option<Problem>> {
        let mut dirty = self.work_since(&self.root, "HEAD", &plan.items)?;
        dirty.retain(|path| !Path::new(path).starts_with(HOME));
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
}
