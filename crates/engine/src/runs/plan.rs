//! A change's plan, read from a work tree, and what stands between it and the lanes.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::Serialize;
use shepherd_contract::layout::{Format, Location};
use shepherd_contract::{Problem, few};
use shepherd_policy::{Refusable, Rule};
use shepherd_project::Project;
use shepherd_project::ledger::{RunState, Subject};

use crate::jobs::{Layout, plans};
use crate::runs::advice::check_warnings;
use crate::runs::compiled::{self, Compiled};
use crate::runs::content::within;
use crate::runs::contracts::{self};
use crate::runs::item::Item;
use crate::runs::merge::merge_began;
use crate::runs::review::ReviewStatus;
use crate::runs::run::Run;
use crate::runs::schedule::Lane;
use crate::runs::suggest::suggested_setup;
use crate::tasks::Change;

#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) exists: bool,
    /// Whether tasks that share a path go in the file's order. Only OpenSpec's plans are written to
    /// say each such order themselves.
    pub(crate) keeps_file_order: bool,
    pub(crate) items: Vec<Item>,
    /// The tasks that need no lane any more.
    pub(crate) done: BTreeSet<String>,
    pub(crate) lanes: Vec<Lane>,
    pub(crate) problems: Vec<Problem>,
    /// The open tasks that can be worked on together, earliest first.
    pub(crate) waves: Vec<Vec<String>>,
    pub(crate) warnings: Vec<String>,
}

/// What `run verify` finds.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// The change's name.
    pub change: String,
    /// Whether the plan can be run.
    pub ok: bool,
    /// Its lanes.
    pub lanes: Vec<Lane>,
    /// The open tasks that can be worked on together, earliest first.
    pub waves: Vec<Vec<String>>,
    /// Why it cannot be run.
    pub problems: Vec<Problem>,
    /// Lines that may not mean what their author thinks.
    pub warnings: Vec<String>,
    /// The `[lanes] setup` that the lock files call for, if none is set.
    pub suggested_setup: Vec<String>,
}

/// Verifies the plan of `change`, which needs no run, or else that of the open run.
pub fn verify(project: &Project, change: Option<&str>) -> Result<Verification> {
    let run = if project.is_initialised() { Run::here(project)? } else { None };
    let run = run.filter(|run| change.is_none_or(|name| name == run.name()));
    let unnamed = "no run is open; name the change, as in `shepherd run verify csv-export`";
    let change = run.as_ref().map(Run::name).or(change).context(unnamed)?.to_owned();
    plans::require_plain(project, &change)?;
    let (root, location, plan) = match &run {
        Some(run) => (&run.root, run.location.clone(), run.plan()?),
        None => {
            let location = plans::find_or_new(project, &change)?;
            (project, location.clone(), Plan::read(project, &location, |_| true)?)
        }
    };
    let Plan { lanes, waves, problems, mut warnings, items, .. } = plan;
    warnings.extend(check_warnings(root, &Layout(&location).plan(), &items)?);
    let (ok, suggested_setup) = (problems.is_empty(), suggested_setup(root)?);
    Ok(Verification { change, ok, lanes, waves, problems, warnings, suggested_setup })
}

impl Plan {
    /// A ticked task counts as done if `believed` says so.
    pub(super) fn read(
        tree: &Project,
        location: &Location,
        believed: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let file = Layout(location).plan();
        let mut plan = Self { exists: tree.root().join(&file).is_file(), ..Self::default() };
        if !plan.exists {
            plan.reject(Rule::MissingPlan, format!("{file} is not written yet"));
            return Ok(plan);
        }
        let change = Change::at(tree, location.clone())?;
        plan.keeps_file_order = change.plan().format() != Format::OpenSpec;
        plan.warnings = change.warnings(None);
        for Compiled { item, diagnostics, warnings } in compiled::tasks(tree, &change)? {
            plan.warnings.extend(warnings);
            if item.ticked && believed(&item.id) {
                plan.done.insert(item.id.clone());
            } else {
                plan.problems.extend(diagnostics);
            }
            plan.items.push(item);
        }
        compiled::schedule_in(tree, &file, &mut plan)?;
        if plan.items.is_empty() {
            plan.reject(
                Rule::NoTasks,
                format!("{file} has no task; write each as `- [ ] 1.1 Title`"),
            );
        }
        Ok(plan)
    }

    fn reject(&mut self, rule: Rule, message: String) {
        self.problems.push(Problem::new(rule, message));
    }

    /// A digest of what each task may change and what proves it: its `Touch` and `Run` lines.
    pub(crate) fn terms(&self) -> String {
        crate::digest::of_texts(BTreeSet::from_iter(self.items.iter().map(|it| it.terms.as_str())))
    }

    pub(crate) fn item(&self, id: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.id == id)
    }

    pub(crate) fn lane(&self, name: &str) -> Result<&Lane> {
        self.lanes.iter().find(|lane| lane.name == name).with_context(|| {
            let names = few(self.lanes.iter().map(|lane| &lane.name));
            format!("the plan has no lane `{name}`; its lanes are: {names}")
        })
    }

    pub(crate) fn lane_of(&self, id: &str) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.tasks.iter().any(|own| own == id))
    }

    pub(crate) fn has_landed(&self, lane: &Lane) -> bool {
        lane.tasks.iter().all(|id| self.done.contains(id))
    }
}

impl Run<'_> {
    /// The plan in the root's work tree, which is the one that counts.
    pub(crate) fn plan(&self) -> Result<Plan> {
        let planted = self.state() == RunState::Planted;
        let mut plan =
            Plan::read(&self.root, &self.location, |id| planted || self.body.done.contains(id))?;
        let file = self.layout().plan();
        for item in plan
            .items
            .iter()
            .filter(|it| it.ticked && !plan.done.contains(&it.id))
            .cloned()
            .collect::<Vec<_>>()
        {
            let (line, id) = (item.line, &item.id);
            // A landing that was cut short leaves the lane's own ticks here.
            if !self.is_ticked_in_lane(&plan, id)? {
                let fault = format!("task {id} is ticked, but has not landed; clear its box");
                plan.reject(Rule::TickedByHand, format!("{file}:{line}: {fault}"));
            }
        }
        for name in self.body.lanes.keys() {
            if let (Err(_), Some(tree)) = (plan.lane(name), self.lane_tree(name)) {
                let message = format!(
                    "{file}: lane {name} is open, and no `##` group has its name any more; restore \
                     the heading, or drop the lane with `git worktree remove {}`",
                    tree.root().display()
                );
                plan.reject(Rule::LaneWithoutGroup, message);
            }
        }
        Ok(plan)
    }

    fn is_ticked_in_lane(&self, plan: &Plan, id: &str) -> Result<bool> {
        let tree = plan.lane_of(id).and_then(|lane| self.lane_tree(&lane.name));
        let copy = tree.map(|tree| contracts::items(&tree, self.name())).transpose()?;
        Ok(copy.iter().flatten().any(|own| own.id == id && own.ticked))
    }

    /// Why no lane may open or land now, the first thing to mend first.
    pub(crate) fn plan_obstacles(&self, plan: &Plan) -> Refusable<Vec<Problem>> {
        let mut obstacles: Vec<_> =
            self.off_target().into_iter().chain(plan.problems.clone()).collect();
        if plan.exists && self.awaits_critic(plan)?.is_some() {
            obstacles
                .push(Problem::new(Rule::PlanReview, "no critic has passed the plan as it is now"));
        }
        if self.state() != RunState::Planted && self.needs_plan_commit(plan)? {
            let message = "the plan or the run's records are not committed; run \
                `shepherd lane commit --plan`";
            obstacles.push(Problem::new(Rule::PlanUncommitted, message));
        }
        Ok(obstacles)
    }

    /// The plan's review status, unless it is passed. Once lanes are at work, only an edit that
    /// changes its [terms](Plan::terms) needs the critic again.
    pub(crate) fn awaits_critic(&self, plan: &Plan) -> Refusable<Option<ReviewStatus>> {
        let is_at_work = !matches!(self.state(), RunState::Planted | RunState::Planned);
        if is_at_work && self.body.passed_terms.as_ref().is_none_or(|it| *it == plan.terms()) {
            return Ok(None);
        }
        let status = self.review_status(plan, &Subject::Plan)?;
        Ok(Some(status).filter(|status| *status != ReviewStatus::Passed))
    }

    pub(crate) fn off_target(&self) -> Option<Problem> {
        let (target, root) = (&self.body.target, self.root.root().display());
        let message = if merge_began(&self.root).is_some() {
            format!("a merge is under way in {root}; commit it, or run `git merge --abort` there")
        } else if self.root.branch().as_ref() != Some(target) {
            format!(
                "the run lands on `{target}`, which is not checked out in {root}; run \
                 `git switch {target}` there"
            )
        } else {
            return None;
        };
        Some(Problem::new(Rule::OffTarget, message))
    }

    pub(crate) fn needs_plan_commit(&self, plan: &Plan) -> Refusable<bool> {
        Ok(!self.uncommitted_plan()?.is_empty() || self.needs_records_commit(plan)?)
    }

    pub(crate) fn uncommitted_plan(&self) -> Result<Vec<String>> {
        Ok(self.root.git().uncommitted_in(&self.layout().change())?.into_iter().collect())
    }

    /// What has changed in `tree` since `commit`, but for records.
    pub(crate) fn work_since(
        &self,
        tree: &Project,
        commit: &str,
        items: &[Item],
    ) -> Result<Vec<String>> {
        let changed = tree.git().changed_since(commit, &[])?.into_iter();
        Ok(changed.filter(|path| !self.layout().is_record(path, items)).collect())
    }

    /// A plan that git ignores would reach no lane.
    pub(crate) fn ignored_plan(&self) -> Result<Option<Problem>> {
        // In these states the plan is committed already.
        if matches!(self.state(), RunState::Executing | RunState::Closing) {
            return Ok(None);
        }
        let file = self.layout().plan();
        let fix = format!("run `git add --force {file}`");
        let message = format!("git ignores {file}, so no lane would have it; {fix}");
        Ok(self.root.git().ignores(&file)?.then(|| Problem::new(Rule::PlanIgnored, message)))
    }
}

impl Layout<'_> {
    /// Whether `path` is a record, such as the plan or a report, which reviews and checks ignore.
    /// Another file of the change is no record if one of `items` may write it.
    pub(crate) fn is_record(self, path: &str, items: &[Item]) -> bool {
        let under = |folder: String| std::path::Path::new(path).starts_with(folder);
        let is_work = || path != self.plan() && items.iter().any(|item| within(&item.scope, path));
        under(self.folder()) || (under(self.change()) && !is_work())
    }
}
