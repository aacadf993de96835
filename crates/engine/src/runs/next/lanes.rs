//! The steps that move lanes on, for the root and for a conductor.

use anyhow::Result;
use shepherd_policy::{Refusable, Role};
use shepherd_project::ledger::runs::{Lead, RunState};

use super::{Step, listed, shepherd, wait};
use crate::runs::plan::Plan;
use crate::runs::progress::{LaneProgress, TaskProgress, View};
use crate::runs::run::Run;
use crate::runs::schedule::Item;
use crate::runs::verdict::ReviewStatus;

impl Run<'_> {
    /// The root's steps. There are none once every lane has landed.
    pub(super) fn lane_steps(&self, plan: &Plan) -> Refusable<Vec<Step>> {
        let (mut steps, mut landings) = (Vec::new(), Vec::new());
        let mut places = self.free_places()?;
        for lane in &plan.lanes {
            let name = lane.name.as_str();
            if self.lane_tree(name).is_none() {
                if matches!(self.lane_progress(plan, lane)?, LaneProgress::Unopened) {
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
            match view.progress()? {
                LaneProgress::Landed | LaneProgress::Waiting | LaneProgress::Unopened => {}
                LaneProgress::OffBranch(command) => {
                    steps.push(Step::Run {
                        why: format!("Lane {name} is not on its branch."),
                        command,
                    });
                }
                LaneProgress::Busy => steps.push(wait(&format!("An agent in lane {name}"))),
                LaneProgress::Uncommitted => steps.push(act("commit", "has work to commit")),
                LaneProgress::Tasks(open) => {
                    steps.extend(view.root_task_steps(&open, &mut places)?)
                }
                LaneProgress::Conflict(files) => {
                    steps.push(in_a_place(&mut places, || view.resolver(&files))?)
                }
                LaneProgress::Altered(ids) => {
                    steps.push(in_a_place(&mut places, || view.restorer(&ids))?)
                }
                LaneProgress::Failing(failures) => {
                    steps.push(in_a_place(&mut places, || view.repairer(&failures, false))?)
                }
                LaneProgress::Unreviewed(
                    files,
                    ReviewStatus::Unreviewed | ReviewStatus::Passed,
                ) => steps.push(view.lane_auditor(&files)?),
                LaneProgress::Unreviewed(_, status) => {
                    steps.push(in_a_place(&mut places, || {
                        view.repairer(&[], status == ReviewStatus::Revoked)
                    })?);
                }
                LaneProgress::Behind => landings
                    .push((2, act("sync", "is complete, and lacks commits of the target branch"))),
                LaneProgress::Unchecked => landings
                    .push((1, act("check", "is synced, and its checks must pass on that tree"))),
                LaneProgress::Ready(_) => {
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
        let steps = match view.progress()? {
            progress @ LaneProgress::Altered(_) if !view.is_in_use() => {
                return finish(format!(
                    "Lane {name} needs the root: {}.",
                    progress.in_words(view.lane)
                ));
            }
            LaneProgress::Uncommitted => {
                vec![shepherd("Your lane has work to commit.", &["lane", "commit", name])]
            }
            LaneProgress::Tasks(open) => view.lead_steps(&open, &mut self.free_places()?)?,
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
    fn root_task_steps(
        &self,
        open: &[(Item, TaskProgress)],
        places: &mut usize,
    ) -> Result<Vec<Step>> {
        let name = self.lane.name.as_str();
        let mut steps = Vec::new();
        for (item, progress) in open {
            match progress {
                TaskProgress::Outdated if self.is_in_use() => {
                    return Ok(vec![wait(&format!("An agent in lane {name}"))]);
                }
                TaskProgress::Outdated => {
                    let why = format!("The target branch has changes that task {} needs.", item.id);
                    return Ok(vec![shepherd(why, &["lane", "sync", name])]);
                }
                TaskProgress::Judged(ReviewStatus::Revoked) => {
                    steps.push(in_a_place(places, || self.writer(item, &[], true))?)
                }
                TaskProgress::Stuck(problems) => steps.push(self.unsticker(item, problems)?),
                _ => {}
            }
        }
        if !steps.is_empty() {
            return Ok(steps);
        }
        let is_idle = |progress: &TaskProgress| {
            matches!(progress, TaskProgress::Blocked | TaskProgress::Busy)
        };
        if self.run.lead(self.plan) == Lead::Root
            || open.iter().all(|(_, progress)| is_idle(progress))
        {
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

    fn lead_steps(&self, open: &[(Item, TaskProgress)], places: &mut usize) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        for (item, progress) in open {
            let id = item.id.as_str();
            let on_task = |why: &str, words: &[&str]| {
                shepherd(
                    format!("Task {id} {why}."),
                    &[words, &["--change", self.run.name(), "--task", id]].concat(),
                )
            };
            steps.push(match progress {
                TaskProgress::Blocked
                | TaskProgress::Outdated
                | TaskProgress::Stuck(_)
                | TaskProgress::Judged(ReviewStatus::Revoked) => continue,
                TaskProgress::Busy => wait(&format!("The agent on task {id}")),
                TaskProgress::Drifted => on_task(
                    "has a new contract, which its writer must be held to",
                    &["task", "amend"],
                ),
                TaskProgress::Unverified => on_task(
                    "has work that its checks have not seen. If they fail, ask again",
                    &["verify"],
                ),
                TaskProgress::Unwritten(problems) => {
                    in_a_place(places, || self.writer(item, problems, false))?
                }
                TaskProgress::Judged(ReviewStatus::Rejected) => {
                    in_a_place(places, || self.writer(item, &[], false))?
                }
                TaskProgress::Judged(ReviewStatus::Unreviewed) => self.task_auditor(item)?,
                TaskProgress::Judged(ReviewStatus::Passed) => {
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
