//! Moving a run on by one state.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::{Problem, few};
use shepherd_policy::{Refusable, Rule};
use shepherd_project::layout::HOME;
use shepherd_project::ledger::{CheckResult, Checked, RunState, Subject};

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
    /// What the user should know although it moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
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
        let mut warning = None;
        if to == RunState::Closed && plan.exists {
            warning = self.judge_the_whole(&plan, &mut missing, watcher)?;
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
        Ok(Advance { run: self.name().to_owned(), state: self.state(), missing, warning })
    }

    /// Adds what keeps the run from closing to `missing`, and may give a warning.
    fn judge_the_whole(
        &mut self,
        plan: &Plan,
        missing: &mut Vec<Problem>,
        watcher: &dyn Fn(&str),
    ) -> Refusable<Option<String>> {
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
            if let Some(warning) = self.excuse(plan, &checked)? {
                return Ok(Some(warning));
            }
            for CheckResult { command, task, output, .. } in checked.failures() {
                let message =
                    format!("`{command}`, of task {task}, fails on the merged tree:\n{output}");
                missing.push(Problem::new(Rule::CheckFailed, message));
            }
            self.update(|_, body| body.checked = Some(checked))?;
        }
        Ok(None)
    }

    /// Lets the run close, with a warning, if checks fail in the user's own tree but passed on the
    /// same commit in a lane. Shepherd installs nothing in that tree, so it may lack a package or a
    /// submodule's commit that the lane had.
    fn excuse(&mut self, plan: &Plan, checked: &Checked) -> Result<Option<String>> {
        let failed = few(checked.failures().map(|it| format!("`{}`", it.command)));
        let fix = match &self.root.config()?.lanes.setup[..] {
            _ if failed.is_empty() => return Ok(None),
            [] if self.root.root().join(".gitmodules").exists() => "update its submodules",
            [] => return Ok(None),
            _ => "install there what `[lanes] setup` installs",
        };
        let Some(passed) = self.passed_in_last_lane(plan)?.cloned() else { return Ok(None) };
        self.update(|_, body| body.checked = Some(passed))?;
        Ok(Some(format!(
            "{failed} failed in the main tree, but passed on the same commit in a prepared lane. \
             The main tree may be out of date; tell the user to {fix}."
        )))
    }

    /// The last lane's checks, if they passed on the work that the target branch now has.
    fn passed_in_last_lane(&self, plan: &Plan) -> Result<Option<&Checked>> {
        let last = self.body.lanes.values().max_by_key(|lane| lane.landed);
        let checked = last.and_then(|lane| lane.checked.as_ref());
        let checked = self.still_true(&self.root, &plan.items, checked)?;
        Ok(checked.filter(|checked| checked.failures().count() == 0))
    }

    /// Uncommitted changes that would make the closing review and checks differ from the commit.
    /// Those outside every `Touch` are ignored, if the checks have passed on that commit in a lane.
    pub(crate) fn uncommitted_work(&self, plan: &Plan) -> Result<Option<Problem>> {
        let mut dirty = self.work_since(&self.root, "HEAD", &plan.items)?;
        dirty.retain(|path| !Path::new(path).starts_with(HOME));
        if self.passed_in_last_lane(plan)?.is_some() {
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
