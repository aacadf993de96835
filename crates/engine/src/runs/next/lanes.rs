//! The steps that move lanes on, for the root and for a conductor.

use anyhow::Result;
use shepherd_policy::{Refusable, Role};
use shepherd_project::ledger::runs::{Lead, RunState};

use super::{Step, listed, shepherd, wait};
use crate::runs::plan::Plan;
use crate::runs::progress::{LaneStage, TaskStage, View};
use crate::runs::review::Standing;
use crate::runs::run::Run;
use crate::runs::schedule::Item;

impl Run<'_> {
    /// The root's steps. There are none once every lane has landed.
    pub(super) fn lane_steps(&self, plan: &Plan) -> Refusable<Vec<Step>> {
        let (mut steps, mut landings) = (Vec::new(), Vec::new());
        let mut places = self.free_places()?;
        for lane in &plan.lanes {
            let name = lane.name.as_str();
            if self.lane_tree(name).is_none() {
                if matches!(self.lane_stage(plan, lane)?, LaneStage::Unopened) {
                    steps
                        .push(shepherd(format!("Lane {name} can start."), &["lane", "open", name]));
                }
                continue;
            }
            if self.state() == RunState::Planned {
                continue;
            }
            let view = self.view(plan, name)?;
            if view.live.iter().any(|live| live.grant.role == Some(Role::Conductor)) {
                steps.push(wait(&format!("The conductor of lane {name}")));
                continue;
            }
            let act =
                |verb, why: &str| shepherd(format!("Lane {name} {why}."), &["lane", verb, name]);
            match view.stage()? {
                LaneStage::Landed | LaneStage::Waiting | LaneStage::Unopened => {}
                LaneStage::OffBranch(command) => {
                    steps.push(Step::Run {
                        why: format!("Lane {name} is not on its branch."),
                        command,
                    });
                }
                LaneStage::Busy => steps.push(wait(&format!("An agent in lane {name}"))),
                LaneStage::Uncommitted => steps.push(act("commit", "has work to commit")),
                LaneStage::Tasks(open) => steps.extend(view.root_task_steps(&open, &mut places)?),
                LaneStage::Conflict(files) => {
                    steps.push(in_a_place(&mut places, || view.resolver(&files))?)
                }
                LaneStage::Altered(ids) => {
                    steps.push(in_a_place(&mut places, || view.restorer(&ids))?)
                }
                LaneStage::Failing(failures) => {
                    steps.push(in_a_place(&mut places, || view.repairer(&failures, false))?)
                }
                LaneStage::Unreviewed(files, Standing::Unreviewed | Standing::Passed) => {
                    steps.push(view.lane_auditor(&files)?)
                }
                LaneStage::Unreviewed(_, standing) => {
                    steps.push(in_a_place(&mut places, || {
                        view.repairer(&[], standing == Standing::Revoked)
                    })?);
                }
                LaneStage::Behind => landings
                    .push((2, act("sync", "is complete, and lacks commits of the target branch"))),
                LaneStage::Unchecked => landings
                    .push((1, act("check", "is synced, and its checks must pass on that tree"))),
                LaneStage::Ready(_) => {
                    landings.push((0, act("land", "is reviewed, synced and checked")))
                }
            }
        }
        // Each landing puts every other lane behind, so only the one that is nearest moves.
        steps.extend(
            landings.into_iter().min_by_key(|(steps_left, _)| *steps_left).map(|(_, step)| step),
        );
        Ok(waits_last(steps))
    }

    pub(super) fn conductor_steps(&self, plan: &Plan, name: &str) -> Refusable<Vec<Step>> {
        let finish = |why: String| {
            Ok(vec![Step::Finish { why: format!("{why} Report to the root, and return.") }])
        };
        if !plan.problems.is_empty() {
            return finish(format!("The plan does not verify:\n{}\n", listed(&plan.problems)));
        }
        let view = self.view(plan, name)?;
        let steps = match view.stage()? {
            stage @ LaneStage::Altered(_) if !view.is_in_use() => {
                return finish(format!(
                    "Lane {name} needs the root: {}.",
                    stage.in_words(view.lane)
                ));
            }
            LaneStage::Uncommitted => {
                vec![shepherd("Your lane has work to commit.", &["lane", "commit", name])]
            }
            LaneStage::Tasks(open) => view.lead_steps(&open, &mut self.free_places()?)?,
            _ if view.is_in_use() => vec![wait("One of your agents")],
            _ => Vec::new(),
        };
        match (steps.is_empty(), view.own_items().all(|item| item.ticked)) {
            (false, _) => Ok(waits_last(steps)),
            (true, true) => finish(format!("Every task of lane {name} is complete and committed.")),
            (true, false) => finish(format!("What is left of lane {name} needs the root.")),
        }
    }
}

impl View<'_> {
    /// What only the root can mend comes first; the rest goes to the lane's lead.
    fn root_task_steps(&self, open: &[(Item, TaskStage)], places: &mut usize) -> Result<Vec<Step>> {
        let name = self.lane.name.as_str();
        let mut steps = Vec::new();
        for (item, stage) in open {
            match stage {
                TaskStage::Outdated if self.is_in_use() => {
                    return Ok(vec![wait(&format!("An agent in lane {name}"))]);
                }
                TaskStage::Outdated => {
                    let why = format!("The target branch has changes that task {} needs.", item.id);
                    return Ok(vec![shepherd(why, &["lane", "sync", name])]);
                }
                TaskStage::Judged(Standing::Revoked) => {
                    steps.push(in_a_place(places, || self.writer(item, &[], true))?)
                }
                TaskStage::Stuck(problems) => steps.push(self.unsticker(item, problems)?),
                _ => {}
            }
        }
        if !steps.is_empty() {
            return Ok(steps);
        }
        let is_idle = |stage: &TaskStage| matches!(stage, TaskStage::Blocked | TaskStage::Busy);
        if self.run.lead(self.plan) == Lead::Root || open.iter().all(|(_, stage)| is_idle(stage)) {
            let steps = self.lead_steps(open, places)?;
            return Ok(if steps.is_empty() {
                vec![Step::Wait { why: format!("Lane {name} waits for another lane to land.") }]
            } else {
                steps
            });
        }
        // A conductor cannot wait for agents that are not its own, so it is sent once it can start.
        if self.is_in_use() || *places == 0 {
            return Ok(vec![wait(&format!("An agent that lane {name} waits for"))]);
        }
        *places -= 1;
        Ok(vec![self.conductor()?])
    }

    fn lead_steps(&self, open: &[(Item, TaskStage)], places: &mut usize) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for (item, stage) in open {
            let id = item.id.as_str();
            let on_task = |why: &str, words: &[&str]| {
                shepherd(
                    format!("Task {id} {why}."),
                    &[words, &["--change", self.run.name(), "--task", id]].concat(),
                )
            };
            steps.push(match stage {
                TaskStage::Blocked
                | TaskStage::Outdated
                | TaskStage::Stuck(_)
                | TaskStage::Judged(Standing::Revoked) => continue,
                TaskStage::Busy => wait(&format!("The agent on task {id}")),
                TaskStage::Drifted => on_task(
                    "has a new contract, which its writer must be held to",
                    &["task", "amend"],
                ),
                TaskStage::Unverified => on_task(
                    "has work that its checks have not seen. If they fail, ask again",
                    &["verify"],
                ),
                TaskStage::Unwritten(problems) => {
                    in_a_place(places, || self.writer(item, problems, false))?
                }
                TaskStage::Judged(Standing::Rejected) => {
                    in_a_place(places, || self.writer(item, &[], false))?
                }
                TaskStage::Judged(Standing::Unreviewed) => self.task_auditor(item)?,
                TaskStage::Judged(Standing::Passed) => {
                    on_task("has passed its checks and its review", &["gate", "task-complete"])
                }
            });
        }
        Ok(steps)
    }
}

/// A writer's dispatch, if `max_parallel` leaves room for it.
fn in_a_place(places: &mut usize, dispatch: impl FnOnce() -> Result<Step>) -> Result<Step> {
    if *places == 0 {
        let why = "More is ready than `[spawn] max_parallel` allows at once. If no agent of yours \
            is at work, report that and return.";
        return Ok(Step::Wait { why: why.to_owned() });
    }
    *places -= 1;
    dispatch()
}

fn waits_last(mut steps: Vec<Step>) -> Vec<Step> {
    steps.sort_by_key(|step| matches!(step, Step::Wait { .. }));
    steps.dedup();
    steps
}
