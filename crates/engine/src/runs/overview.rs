//! A run at a glance, from the ledger and the plan alone. No git runs here, so it is quick enough
//! to watch.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::challenge::Strength;
use shepherd_policy::Session;
use shepherd_project::Project;
use shepherd_project::ledger::{
    Checked, Dispatch, Lead, Review, RunBody, RunHead, RunState, Subject, Timestamp,
};

use crate::runs::contracts;
use crate::runs::merge::merge_began;
use crate::runs::plan::Plan;
use crate::runs::run::Run;
use crate::runs::schedule::Lane;
use crate::tasks::recorded_challenge;

/// In a shorter lane, a conductor costs more turns than it saves the root.
const TASKS_FOR_A_CONDUCTOR: usize = 4;

/// A run, its lanes, tasks and reviews.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Overview {
    /// The name of the run and of its change.
    pub name: String,
    /// Its state.
    pub state: RunState,
    /// The branch that lanes land on.
    pub target: String,
    /// The root's work tree.
    pub tree: PathBuf,
    /// The session that it binds; none if a person opened it.
    pub session: Option<Session>,
    /// Who leads its lanes: conductors, if any lane has one.
    pub lead: Lead,
    /// When it was opened.
    pub opened: Timestamp,
    /// When it was closed or abandoned.
    pub ended: Option<Timestamp>,
    /// Its lanes, in the plan's order. None once the plan is archived.
    pub lanes: Vec<LaneOverview>,
    /// Every verdict, oldest first.
    pub reviews: Vec<Review>,
}

/// One lane.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct LaneOverview {
    /// Its name.
    pub name: String,
    /// Its state.
    pub state: LaneState,
    /// Its branch.
    pub branch: String,
    /// Its work tree, while it is open.
    pub tree: Option<PathBuf>,
    /// The lanes that must still land before it opens.
    pub after: Vec<String>,
    /// When it was opened.
    pub opened: Option<Timestamp>,
    /// When it landed.
    pub landed: Option<Timestamp>,
    /// The latest run of its checks.
    pub checked: Option<Checked>,
    /// Its tasks.
    pub tasks: Vec<TaskOverview>,
}

/// Where a lane is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum LaneState {
    /// It has no work tree yet.
    Planned,
    /// It has a work tree.
    Open,
    /// A merge of the target branch is not finished.
    Conflict,
    /// Its tasks are on the target branch.
    Landed,
}

/// One task.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TaskOverview {
    /// Its id.
    pub id: String,
    /// Its title.
    pub title: String,
    /// Its state.
    pub state: TaskState,
    /// What its checks are worth, once they have been challenged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strength: Option<Strength>,
}

/// Where a task is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum TaskState {
    /// Nobody is at work on it.
    Open,
    /// A writer is at work.
    Writing,
    /// An auditor is at work.
    Reviewing,
    /// Its last review asked for a redo.
    Redo,
    /// Its box is ticked in its lane.
    Complete,
    /// It is on the target branch.
    Landed,
}

/// Every run of the repository whose work tree still exists, newest first.
pub fn overviews(project: &Project) -> Result<Vec<Overview>> {
    let runs = project.ledger()?.all_runs()?.into_iter();
    runs.filter_map(|(head, body)| Run::new(project, head, body).ok())
        .map(|run| run.overview())
        .collect()
}

impl Run<'_> {
    /// The run at a glance.
    pub fn overview(&self) -> Result<Overview> {
        let (plan, live) = (self.plan()?, self.live()?);
        let RunHead { name, state, tree, session } = self.head.clone();
        let RunBody { target, opened, ended, reviews, .. } = RunBody::clone(&self.body);
        let lanes = plan.lanes.iter().map(|lane| self.lane_overview(&plan, lane, &live));
        let lanes = lanes.collect::<Result<_>>()?;
        let mut leads = plan.lanes.iter().map(|lane| self.lead(lane)).chain(self.body.lead);
        let lead = leads.find(|lead| *lead == Lead::Conductors).unwrap_or(Lead::Root);
        Ok(Overview { name, state, target, tree, session, lead, opened, ended, lanes, reviews })
    }

    /// Who leads a lane. Unless the user chose, a conductor does if the lane is long, and the host's
    /// default limit on agents has room for both conductors and their writers.
    pub(crate) fn lead(&self, lane: &Lane) -> Lead {
        let session = self.head.session.clone().or_else(|| self.project.caller().ok()?.session);
        let has_room = session
            .is_none_or(|it| shepherd_hosts::host(it.harness).children.has_room_for_conductors);
        let fitting = if lane.tasks.len() >= TASKS_FOR_A_CONDUCTOR && has_room {
            Lead::Conductors
        } else {
            Lead::Root
        };
        self.body.lead.unwrap_or(fitting)
    }

    fn lane_overview(&self, plan: &Plan, lane: &Lane, live: &[Dispatch]) -> Result<LaneOverview> {
        let (tree, kept) = (self.lane_tree(&lane.name), self.body.lanes.get(&lane.name));
        let copy = tree.as_ref().map(|tree| contracts::items(tree, self.name())).transpose()?;
        let attempts = self.project.ledger()?.all_attempts()?;
        let tasks = lane.tasks.iter().filter_map(|id| plan.item(id)).map(|item| {
            let subject = Subject::Task(item.id.clone());
            let state = if plan.done.contains(&item.id) {
                TaskState::Landed
            } else if copy.iter().flatten().any(|own| own.id == item.id && own.ticked) {
                TaskState::Complete
            } else if live.iter().any(|live| live.grant.writes(&subject)) {
                TaskState::Writing
            } else if live.iter().any(|live| live.grant.reviews(&subject)) {
                TaskState::Reviewing
            } else if self.rejection(&subject).is_some() {
                TaskState::Redo
            } else {
                TaskState::Open
            };
            let task = self.task_ref(&item.id);
            let attempt = attempts.iter().rfind(|attempt| attempt.task == task);
            let found = attempt.map(|it| recorded_challenge(self.project, it)).transpose()?;
            let strength = found.flatten().map(|challenge| challenge.strength);
            Ok(TaskOverview { id: item.id.clone(), title: item.title.clone(), state, strength })
        });
        Ok(LaneOverview {
            name: lane.name.clone(),
            state: match &tree {
                Some(tree) if merge_began(tree).is_some() => LaneState::Conflict,
                Some(_) => LaneState::Open,
                None if plan.has_landed(lane) => LaneState::Landed,
                None => LaneState::Planned,
            },
            branch: self.layout().branch(&lane.name),
            tasks: tasks.collect::<Result<_>>()?,
            tree: tree.map(|tree| tree.root().to_owned()),
            after: lane.after.clone(),
            opened: kept.map(|kept| kept.opened),
            landed: kept.and_then(|kept| kept.landed),
            checked: kept.and_then(|kept| kept.checked.clone()),
        })
    }
}
