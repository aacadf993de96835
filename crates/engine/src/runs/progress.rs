//! Where a lane and each of its tasks stand.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use shepherd_contract::{Problem, few};
use shepherd_policy::{Refusable, Role, refuse};
use shepherd_project::ledger::{
    Attempt, AttemptState, CheckResult, Dispatch, Ending, LaneRecord, State, Subject, Timestamp,
};
use shepherd_project::{Project, cached};

use crate::runs::contracts::{self};
use crate::runs::item::Item;
use crate::runs::lane::Hindrance;
use crate::runs::merge::{conflicts, marked, merge_began};
use crate::runs::plan::Plan;
use crate::runs::review::ReviewStatus;
use crate::runs::run::{FOLLOW_NEXT, Run};
use crate::runs::schedule::Lane;

/// The first thing that a lane lacks, in the order in which they are mended.
#[derive(Debug)]
pub(crate) enum LaneProgress {
    Landed,
    /// Lanes that it comes after have not landed.
    Waiting,
    Unopened,
    /// Holds the command that puts its work tree back on its branch.
    OffBranch(String),
    /// An agent is at work on the lane as a whole.
    Busy,
    Conflict(Vec<String>),
    /// Holds the tasks that somebody has ticked or reworded in the lane's copy of the plan.
    Altered(Vec<String>),
    Hindered(Hindrance),
    Uncommitted,
    /// Holds each task that is not complete.
    Tasks(Vec<(Item, TaskProgress)>),
    Behind,
    Unchecked,
    Failing(Vec<CheckResult>),
    /// Holds the files that no review has passed.
    Unreviewed(Vec<String>, ReviewStatus),
    /// Holds the commit to land.
    Ready(String),
}

/// The first thing that a task lacks.
#[derive(Debug)]
pub(crate) enum TaskProgress {
    /// A task that it comes after is not complete.
    Blocked,
    Busy,
    /// The lane's copy of the plan is older than the root's.
    Outdated,
    /// Its contract has changed since it was started.
    Drifted,
    /// Holds what a writer who has been at it left undone.
    Unwritten(Vec<Problem>),
    /// The checks have not been run on the work as it is.
    Unverified,
    /// They pass, and its auditor is to be told what that is worth.
    Unchallenged,
    /// The challenge needs review, which its auditor or else the user gives.
    Weak(Problem),
    /// Only the user or the plan's keeper can mend these.
    Stuck(Vec<Problem>),
    Judged(ReviewStatus),
}

impl LaneProgress {
    /// Why the lane cannot land, as a clause.
    pub(crate) fn in_words(&self, lane: &Lane) -> String {
        match self {
            Self::Landed => "it has landed already".to_owned(),
            Self::Waiting => format!("it comes after {}, which must land first", few(&lane.after)),
            Self::Unopened => "it is not open".to_owned(),
            Self::OffBranch(_) => "its work tree is not on its branch".to_owned(),
            Self::Busy => "an agent is still at work in it".to_owned(),
            Self::Conflict(files) => format!("its merge conflicts in {}", few(files)),
            Self::Altered(ids) => {
                format!("its copy of the plan was edited by hand at {}", few(ids))
            }
            Self::Hindered(Hindrance::Unprepared) => "it has yet to be prepared".to_owned(),
            Self::Hindered(Hindrance::Hook(_)) => "a hook refuses its commit".to_owned(),
            Self::Hindered(Hindrance::Environment(_)) => "it needs the user".to_owned(),
            Self::Uncommitted => "it has uncommitted work".to_owned(),
            Self::Tasks(open) => {
                format!("these tasks are open: {}", few(open.iter().map(|(item, _)| &item.id)))
            }
            Self::Behind => "it lacks commits of the target branch".to_owned(),
            Self::Unchecked => "its checks have not been run on the synced tree".to_owned(),
            Self::Failing(failures) => {
                let commands = failures.iter().map(|failure| format!("`{}`", failure.command));
                format!("{} failed on the synced tree", few(commands))
            }
            Self::Unreviewed(files, _) => format!("no review has passed {}", few(files)),
            Self::Ready(_) => "it is ready, and has not landed yet".to_owned(),
        }
    }
}

/// Reads HEAD from git's files. Only if that fails does it start git, whose error says why.
pub(crate) fn head_of(tree: &Project) -> Result<String> {
    tree.head().map_or_else(|| tree.git().head(), Ok)
}

/// An open lane, as it is now.
pub(crate) struct View<'a> {
    pub(crate) run: &'a Run<'a>,
    pub(crate) plan: &'a Plan,
    pub(crate) lane: &'a Lane,
    pub(crate) tree: Project,
    /// The tasks in the lane's own copy of the plan.
    pub(crate) items: Vec<Item>,
    /// The agents at work in it.
    pub(crate) live: Vec<Dispatch>,
    /// The tasks that are started in it.
    started: Vec<Attempt>,
    changed: OnceCell<Vec<String>>,
    base: OnceCell<String>,
    pub(crate) kept: &'a LaneRecord,
}

impl Run<'_> {
    pub(crate) fn view<'a>(&'a self, plan: &'a Plan, name: &str) -> Refusable<View<'a>> {
        let lane = plan.lane(name)?;
        let (Some(tree), Some(kept)) = (self.lane_tree(name), self.body.lanes.get(name)) else {
            let reason = if plan.has_landed(lane) { "it has landed" } else { "it is not open" };
            refuse!(LaneNotOpen, "work in lane {name}", reason, FOLLOW_NEXT);
        };
        let mut live = self.live()?;
        live.retain(|dispatch| dispatch.grant.lane.as_deref() == Some(name));
        let items = contracts::items(&tree, self.name())?;
        let started = crate::jobs::active_attempts(&tree)?;
        let (changed, base) = Default::default();
        Ok(View { run: self, plan, lane, tree, items, live, started, changed, base, kept })
    }

    fn target_commit(&self) -> Result<String> {
        match self.root.branch() {
            Some(branch) if branch == self.body.target => head_of(&self.root),
            _ => self.root.git().text(["rev-parse", "--verify", &self.target_ref()]),
        }
    }

    pub(crate) fn lane_progress(&self, plan: &Plan, lane: &Lane) -> Refusable<LaneProgress> {
        if self.lane_tree(&lane.name).is_some() {
            Ok(self.view(plan, &lane.name)?.progress()?)
        } else if plan.has_landed(lane) {
            Ok(LaneProgress::Landed)
        } else if lane.after.is_empty() {
            Ok(LaneProgress::Unopened)
        } else {
            Ok(LaneProgress::Waiting)
        }
    }
}

impl View<'_> {
    /// The newest commit of the target branch that it holds, as when this was first asked.
    pub(crate) fn base(&self) -> Result<&String> {
        cached(&self.base, || {
            let (head, target) = (head_of(&self.tree)?, self.run.target_commit()?);
            if head == target {
                Ok(head)
            } else {
                self.tree.git().fact(&["merge-base", &head, &target])
            }
        })
    }

    /// All that it would change on the target branch, committed or not, but for records, as when
    /// this was first asked.
    pub(crate) fn changed(&self) -> Result<&Vec<String>> {
        cached(&self.changed, || self.run.work_since(&self.tree, self.base()?, &self.plan.items))
    }

    pub(crate) fn progress(&self) -> Result<LaneProgress> {
        let subject = Subject::Lane(self.lane.name.clone());
        if let Some(command) = self.way_back_to_branch() {
            return Ok(LaneProgress::OffBranch(command));
        }
        if self.is_busy(&subject) {
            return Ok(LaneProgress::Busy);
        }
        if let Some(began) = merge_began(&self.tree) {
            let files = conflicts(&self.tree)?;
            // A deleted or binary file has no conflict markers. So a merge counts as resolved only
            // once a coder has also worked in the lane since it began.
            let worked = |it: &Dispatch| it.grant.writes(&subject) && it.ended > Some(began);
            let visited = files.is_empty() || self.run.dispatches()?.iter().any(worked);
            if visited && marked(&self.tree, &files).is_empty() {
                return Ok(LaneProgress::Uncommitted);
            }
            return Ok(LaneProgress::Conflict(files));
        }
        let altered = self.altered()?;
        if !altered.is_empty() {
            return Ok(LaneProgress::Altered(altered));
        }
        if let Some(hindrance) = self.hindrance()? {
            return Ok(LaneProgress::Hindered(hindrance));
        }
        if !self.newly_ticked()?.is_empty() {
            return Ok(LaneProgress::Uncommitted);
        }
        let mut open = Vec::new();
        for item in self.lane.tasks.iter().filter_map(|id| self.plan.item(id)) {
            if !self.is_ticked(&item.id) {
                open.push((item.clone(), self.task_progress(item)?));
            }
        }
        if !open.is_empty() {
            return Ok(LaneProgress::Tasks(open));
        }
        if !self.live.is_empty() {
            return Ok(LaneProgress::Busy);
        }
        if !self.dirty()?.is_empty() {
            return Ok(LaneProgress::Uncommitted);
        }
        if !self.is_synced()? {
            return Ok(LaneProgress::Behind);
        }
        let checked = self.run.still_true(&self.tree, &self.items, self.kept.checked.as_ref())?;
        let failures = checked.map(|checked| Vec::from_iter(checked.failures().cloned()));
        Ok(match (failures, self.unreviewed()?) {
            (None, _) => LaneProgress::Unchecked,
            (Some(failures), _) if !failures.is_empty() => LaneProgress::Failing(failures),
            (_, files) if files.is_empty() => LaneProgress::Ready(head_of(&self.tree)?),
            (_, files) => LaneProgress::Unreviewed(
                files,
                self.run.status_of(&subject, &self.lane_content()?)?,
            ),
        })
    }

    /// The tasks in which the lane's copy of the plan differs from the root's, other than by a tick
    /// that the gate made. The copy lands with the lane, and no review covers it.
    fn altered(&self) -> Result<Vec<String>> {
        let (mut ticked, mut differing) = (Vec::new(), BTreeSet::new());
        let planned: HashMap<_, _> = self.plan.items.iter().map(|it| (&it.id, it)).collect();
        let is_new_tick =
            |own: &Item| own.ticked && !planned.get(&own.id).is_some_and(|it| it.ticked);
        let new_ticks = self.items.iter().filter(|own| is_new_tick(own));
        let new_ticks: Vec<_> = new_ticks.map(|own| self.run.task_ref(&own.id)).collect();
        let states = self.tree.ledger()?.latest_states(self.tree.root(), &new_ticks)?;
        for own in &self.items {
            let planned = planned.get(&own.id);
            let is_ticked_by_hand = is_new_tick(own)
                && states.get(&self.run.task_ref(&own.id)) != Some(&AttemptState::Completed);
            if is_ticked_by_hand && self.lane.tasks.contains(&own.id) {
                ticked.push(own.id.clone());
            } else if is_ticked_by_hand || planned.is_none_or(|item| !item.has_contract_of(own)) {
                differing.insert(own.id.clone());
            }
        }
        let kept: HashSet<_> = self.items.iter().map(|own| &own.id).collect();
        differing.extend(planned.into_keys().filter(|id| !kept.contains(id)).cloned());
        // Until the lane holds the root's plan, a difference may be the root's own edit.
        if !differing.is_empty() && self.is_synced()? && self.run.uncommitted_plan()?.is_empty() {
            ticked.extend(differing);
        }
        Ok(ticked)
    }

    fn task_progress(&self, item: &Item) -> Result<TaskProgress> {
        let subject = Subject::Task(item.id.clone());
        if self.is_busy(&subject) {
            return Ok(TaskProgress::Busy);
        }
        if let Some(progress) = self.not_yet(item) {
            return Ok(progress);
        }
        let readiness =
            self.attempt_at(item).map(|it| contracts::readiness(&self.tree, it)).transpose()?;
        if readiness.is_none() && self.run.last_review(&subject).is_none() {
            return Ok(TaskProgress::Unwritten(Vec::new()));
        }
        let status = self.run.status_of(&subject, &self.task_content(&item.id)?)?;
        let has_work = self.has_work_on(item)?;
        Ok(match readiness {
            Some(TaskProgress::Drifted) => TaskProgress::Drifted,
            _ if matches!(status, ReviewStatus::Rejected | ReviewStatus::Revoked) => {
                TaskProgress::Judged(status)
            }
            // With no check to fail, only the files show that nothing was written.
            _ if item.checked_with.is_some() && !has_work => TaskProgress::Unwritten(Vec::new()),
            Some(TaskProgress::Weak(problem)) if status == ReviewStatus::Passed => {
                TaskProgress::Stuck(vec![problem])
            }
            Some(TaskProgress::Unchallenged) if status == ReviewStatus::Passed => {
                TaskProgress::Judged(status)
            }
            Some(TaskProgress::Judged(_) | TaskProgress::Weak(_)) => TaskProgress::Judged(status),
            Some(TaskProgress::Unverified) if !has_work => TaskProgress::Unwritten(Vec::new()),
            progress => progress.unwrap_or(TaskProgress::Unwritten(Vec::new())),
        })
    }

    /// Why no writer may take up `item`, a task of the root's plan, in this lane yet.
    pub(crate) fn not_yet(&self, item: &Item) -> Option<TaskProgress> {
        let mut earlier = item.after.iter().filter(|id| !self.is_ticked(id)).peekable();
        let is_current = self.own(&item.id).is_some_and(|own| own.has_contract_of(item));
        if !is_current || earlier.clone().any(|id| self.plan.done.contains(id)) {
            Some(TaskProgress::Outdated)
        } else {
            earlier.peek().map(|_| TaskProgress::Blocked)
        }
    }

    /// How many writers were sent to mend the lane as a whole after its last commit, and returned.
    pub(crate) fn repairs_since_head(&self) -> Result<usize> {
        let time = self.tree.git().text(["log", "-1", "--no-show-signature", "--format=%ct"])?;
        let since = Timestamp(format!("{time}000000").parse()?);
        let subject = Subject::Lane(self.lane.name.clone());
        let sent = self.run.dispatches()?.into_iter().filter(|it| it.grant.writes(&subject));
        let has_returned = |it: &Dispatch| {
            let ending = it.driven.as_ref().map(|driven| driven.ending);
            it.state == State::Stopped && matches!(ending, None | Some(Some(Ending::Finished)))
        };
        Ok(sent.filter(|it| it.created > since && has_returned(it)).count())
    }

    fn is_busy(&self, subject: &Subject) -> bool {
        self.live.iter().any(|live| live.grant.writes(subject) || live.grant.reviews(subject))
    }

    /// Whether a writer or a reviewer is at work, so that a merge must wait.
    pub(crate) fn is_in_use(&self) -> bool {
        self.live.iter().any(|live| live.grant.is_writer() || live.grant.review.is_some())
    }

    pub(crate) fn has_conductor(&self) -> bool {
        self.live.iter().any(|live| live.grant.role == Some(Role::Conductor))
    }

    pub(crate) fn attempt_at(&self, item: &Item) -> Option<&Attempt> {
        self.started.iter().find(|it| it.task.id == item.id && it.task.change == self.run.name())
    }

    pub(crate) fn own(&self, id: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.id == id)
    }

    pub(crate) fn is_ticked(&self, id: &str) -> bool {
        self.own(id).is_some_and(|item| item.ticked)
    }

    /// The lane's tasks, as its own copy of the plan has them.
    pub(crate) fn own_items(&self) -> impl Iterator<Item = &Item> {
        self.lane.tasks.iter().filter_map(|id| self.own(id))
    }

    /// The tasks whose ticks are not committed.
    pub(crate) fn newly_ticked(&self) -> Result<Vec<&Item>> {
        if !self.own_items().any(|item| item.ticked) {
            return Ok(Vec::new());
        }
        let file = format!("{}:{}", head_of(&self.tree)?, self.run.layout().plan());
        let text = self.tree.git().fact(&["cat-file", "blob", &file]).unwrap_or_default();
        let committed = crate::jobs::parsed(text, self.run.location.format(), &Default::default())?;
        Ok(self.own_items().filter(|item| item.ticked && !committed.is_ticked(&item.id)).collect())
    }

    /// What is not committed, but for new reports, which are handed over when the lane lands.
    pub(crate) fn dirty(&self) -> Result<BTreeSet<String>> {
        let mut dirty = self.tree.git().changed_since("HEAD", &[])?;
        if dirty.iter().any(|path| Path::new(path).starts_with(self.run.layout().folder())) {
            self.new_reports()?.iter().for_each(|path| _ = dirty.remove(&*path.to_string_lossy()));
        }
        Ok(dirty)
    }

    pub(crate) fn is_synced(&self) -> Result<bool> {
        Ok(*self.base()? == self.run.target_commit()?)
    }

    pub(crate) fn way_back_to_branch(&self) -> Option<String> {
        let branch = self.run.layout().branch(&self.lane.name);
        let tree = self.tree.root().to_string_lossy();
        (self.tree.branch().as_ref() != Some(&branch))
            .then(|| crate::runs::text::command(["git", "-C", &tree, "switch", &branch]))
    }
}
