//! The steps that move lanes on, for the root and for a conductor.

use anyhow::Result;
use shepherd_policy::Refusable;
use shepherd_project::ledger::{Dispatch, Lead, RunState};

use super::{Step, listed, wait};
use crate::runs::chore::Chore;
use crate::runs::item::Item;
use crate::runs::lane::Hindrance;
use crate::runs::plan::Plan;
use crate::runs::progress::{LaneProgress, TaskProgress, View};
use crate::runs::review::ReviewStatus::{Passed, Rejected, Revoked, Unreviewed};
use crate::runs::run::Run;

impl Run<'_> {
    /// The root's steps. There are none once every lane has landed.
    pub(super) fn lane_steps(&self, plan: &Plan) -> Refusable<Vec<Step>> {
        let (mut steps, mut landings) = (Vec::new(), Vec::new());
        let (places, live) = (&mut self.free_places()?, self.live()?);
        for lane in &plan.lanes {
            let name = lane.name.as_str();
            let act = |chore: fn(String) -> Chore, why| {
                self.due(chore(name.to_owned()), format!("Lane {name} {why}."))
            };
            if self.lane_tree(name).is_none() {
                let is_ready = matches!(self.lane_progress(plan, lane)?, LaneProgress::Unopened);
                steps.extend(is_ready.then(|| act(Chore::Open, "can start")));
                continue;
            }
            if self.state() == RunState::Planned {
                continue;
            }
            // Looking at a lane takes several runs of git, and one that has not begun needs a writer.
            if *places == 0 && !self.has_begun(name, &live)? {
                steps.push(no_place());
                continue;
            }
            let view = self.view(plan, name)?;
            if view.has_conductor() {
                steps.push(wait(&format!("The conductor of lane {name}")));
                continue;
            }
            let mut land = |steps_left, chore: fn(String) -> Chore, why| {
                landings.push((steps_left, act(chore, why)))
            };
            match view.progress()? {
                LaneProgress::Behind => {
                    land(2, Chore::Sync, "is complete, and lacks commits of the target branch")
                }
                LaneProgress::Unchecked => {
                    land(1, Chore::Check, "is synced, and its checks must pass on that tree")
                }
                LaneProgress::Ready(_) => land(0, Chore::Land, "is reviewed, synced and checked"),
                LaneProgress::Uncommitted => steps.push(act(Chore::Commit, "has work to commit")),
                LaneProgress::Tasks(open) => steps.extend(view.root_task_steps(&open, places)?),
                progress => steps.extend(view.remedy(progress, places)?),
            }
        }
        // Each landing puts every other lane behind, so only the one that is nearest moves.
        steps.extend(
            landings.into_iter().min_by_key(|(steps_left, _)| *steps_left).map(|(_, step)| step),
        );
        Ok(waits_last(steps))
    }

    /// Whether any agent is at work in the open lane `name`, or any of its tasks has been started.
    fn has_begun(&self, name: &str, live: &[Dispatch]) -> Result<bool> {
        let tree = self.lane_root(name);
        Ok(live.iter().any(|live| live.grant.lane.as_deref() == Some(name))
            || self.body.lanes.get(name).is_some_and(|lane| !lane.approved.is_empty())
            || self.project.ledger()?.active_attempts()?.iter().any(|it| it.tree == tree))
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
                vec![self.due(Chore::Commit(name.to_owned()), "Your lane has work to commit.")]
            }
            progress @ LaneProgress::Hindered(Hindrance::Unprepared) => {
                Vec::from_iter(view.remedy(progress, &mut 0)?)
            }
            LaneProgress::Hindered(_) if !view.is_in_use() => {
                return finish(format!("Lane {name} needs the root."));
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
    /// The step that mends the lane as a whole.
    fn remedy(&self, progress: LaneProgress, places: &mut usize) -> Result<Option<Step>> {
        let name = &self.lane.name;
        Ok(Some(match progress {
            LaneProgress::OffBranch(command) => Step::Run {
                why: format!("Lane {name} is not on its branch."),
                command,
                chore: None,
            },
            LaneProgress::Busy => wait(&format!("An agent in lane {name}")),
            LaneProgress::Hindered(Hindrance::Unprepared) => {
                let why = format!("Lane {name} has set-up or hooks to run.");
                self.run.due(Chore::Prepare(name.clone()), why)
            }
            LaneProgress::Hindered(Hindrance::Environment(why)) => Step::Ask { why },
            LaneProgress::Hindered(Hindrance::Hook(_)) if self.is_in_use() => {
                wait(&format!("An agent in lane {name}"))
            }
            LaneProgress::Hindered(Hindrance::Hook(failure)) => {
                in_a_place(places, || self.hook_mender(&failure))?
            }
            LaneProgress::Conflict(files) => in_a_place(places, || self.resolver(&files))?,
            LaneProgress::Altered(ids) => in_a_place(places, || self.restorer(&ids))?,
            LaneProgress::Failing(failures) => {
                in_a_place(places, || self.repairer(&failures, false))?
            }
            LaneProgress::Unreviewed(files, Unreviewed | Passed) => self.lane_auditor(&files)?,
            LaneProgress::Unreviewed(_, status) => {
                in_a_place(places, || self.repairer(&[], status == Revoked))?
            }
            _ => return Ok(None),
        }))
    }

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
                    return Ok(vec![self.run.due(Chore::Sync(name.to_owned()), why)]);
                }
                TaskProgress::Judged(Revoked) => {
                    steps.push(in_a_place(places, || self.writer(item, &[], true))?)
                }
                TaskProgress::Stuck(problems) => steps.push(self.unsticker(item, problems)?),
                _ => {}
            }
        }
        if !steps.is_empty() {
            return Ok(steps);
        }
        let is_idle = |(_, it): &(_, _)| matches!(it, TaskProgress::Blocked | TaskProgress::Busy);
        if self.run.lead(self.lane) == Lead::Root || open.iter().all(is_idle) {
            let steps = self.lead_steps(open, places)?;
            let why = format!("Lane {name} waits for another lane to land.");
            return Ok(if steps.is_empty() { vec![Step::Wait { why }] } else { steps });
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
            let act = |chore: fn(String) -> Chore, why| {
                self.run.due(chore(id.to_owned()), format!("Task {id} {why}."))
            };
            steps.push(match progress {
                TaskProgress::Blocked
                | TaskProgress::Outdated
                | TaskProgress::Stuck(_)
                | TaskProgress::Weak(_)
                | TaskProgress::Judged(Revoked) => continue,
                TaskProgress::Busy => wait(&format!("The agent on task {id}")),
                TaskProgress::Drifted => {
                    act(Chore::Amend, "has a new contract, which its writer must be held to")
                }
                TaskProgress::Unverified => act(
                    Chore::Verify,
                    "has work that its checks have not seen. If they fail, ask again",
                ),
                TaskProgress::Unchallenged => act(
                    Chore::Challenge,
                    "passes its checks, which are now challenged. Whatever comes of it, ask again",
                ),
                TaskProgress::Unwritten(problems) => {
                    in_a_place(places, || self.writer(item, problems, false))?
                }
                TaskProgress::Judged(Rejected) => {
                    in_a_place(places, || self.writer(item, &[], false))?
                }
                TaskProgress::Judged(Unreviewed) => self.task_auditor(item)?,
                TaskProgress::Judged(Passed) => {
                    act(Chore::Complete, "has passed its checks and its review")
                }
            });
        }
        Ok(steps)
    }
}

/// A writer's dispatch, if `max_parallel` leaves room for it.
fn in_a_place(places: &mut usize, dispatch: impl FnOnce() -> Result<Step>) -> Result<Step> {
    if *places == 0 {
        return Ok(no_place());
    }
    *places -= 1;
    dispatch()
}

fn no_place() -> Step {
    let why = "More is ready than `[spawn] max_parallel` allows at once. If no agent of yours \
            is at work, report that and return.";
    Step::Wait { why: why.to_owned() }
}

fn waits_last(mut steps: Vec<Step>) -> Vec<Step> {
    steps.sort_by_key(|step| matches!(step, Step::Wait { .. }));
    steps.dedup();
    steps
}
