//! What a started task lets an agent write.

use std::path::PathBuf;

use anyhow::Result;
use shepherd_policy::{Refusal, Rule, Scope, Session, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptState, Holder};

use crate::jobs::attempts::{active_among, active_anywhere, active_attempt, invalid_manifest};
use crate::jobs::drift::obstacle;
use crate::jobs::plans;

/// What an agent on a task may write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TaskScope {
    /// The tasks that bind it. Only tasks started in a terminal can be several.
    pub tasks: Vec<TaskRef>,
    /// The work tree that they were started in.
    pub tree: PathBuf,
    /// What it may write now.
    pub scope: Scope,
    /// Why a task's `Touch` is left out of `scope`, and so the answer to a write outside it.
    pub blocked: Option<Refusal>,
}

/// The scope of a session's main agent, if a task binds it: the session's own in any work tree,
/// and those that a person or Keel started in that tree or, if it has none, in this one.
pub fn main_scope(project: &Project, session: &Session) -> Result<Option<TaskScope>> {
    let mut active = active_anywhere(project)?;
    let is_own =
        |attempt: &Attempt| matches!(&attempt.holder, Holder::Agent(holder) if holder == session);
    let elsewhere =
        active.iter().filter(|attempt| is_own(attempt) && attempt.tree != project.root());
    let other = elsewhere.filter_map(|attempt| project.work_tree(&attempt.tree).ok()).next();
    let project = other.as_ref().unwrap_or(project);
    active = active_among(project, active);
    active.retain(|attempt| is_own(attempt) || attempt.holder == Holder::Terminal);
    let has_keels = active.iter().any(Attempt::is_keels);
    let mut blocked = if has_keels { None } else { invalid_manifest(project) };
    if active.is_empty() && blocked.is_none() {
        return Ok(None);
    }
    let mut touches = Vec::new();
    for attempt in &active {
        match obstacle(project, attempt)? {
            Some(refusal) => blocked = Some(refusal),
            None => touches.push(attempt.scope.clone()),
        }
    }
    // The change's folder stays open whatever happens, since a drifted contract is repaired there.
    let tasks: Vec<_> = active.into_iter().map(|attempt| attempt.task).collect();
    touches.push(records_of(project, &tasks)?);
    Ok(Some(TaskScope {
        tasks,
        tree: project.root().into(),
        scope: Scope::union(touches),
        blocked,
    }))
}

/// The files in which these tasks' plans are kept.
pub(crate) fn records_of(project: &Project, tasks: &[TaskRef]) -> Result<Scope> {
    let glob = |task: &TaskRef| Ok(plans::worked_on(project, &task.change)?.records_glob("/"));
    Ok(Scope::new(tasks.iter().map(glob).collect::<Result<Vec<_>>>()?)?)
}

/// The scope of a delegate on `task` in this work tree.
pub fn delegate_scope(project: &Project, task: &TaskRef) -> Result<TaskScope> {
    let (scope, blocked) = match active_attempt(project, task)? {
        Some(attempt) => obstacle(project, &attempt)?
            .map_or((attempt.scope, None), |refusal| (Scope::default(), Some(refusal))),
        None => (Scope::default(), ended(project, task)?),
    };
    Ok(TaskScope { tasks: vec![task.clone()], tree: project.root().into(), scope, blocked })
}

/// Why nobody may write for `task` in this work tree, if it is not started there now.
pub(crate) fn ended(project: &Project, task: &TaskRef) -> Result<Option<Refusal>> {
    if active_attempt(project, task)?.is_some() {
        return Ok(None);
    }
    let last = project.ledger()?.latest_attempt(project.root(), task)?;
    let (rule, state) = match last.map(|last| last.state) {
        Some(AttemptState::Completed) => (Rule::TaskCompleted, "is complete"),
        Some(_) => (Rule::TaskAbandoned, "was abandoned"),
        None => (Rule::TaskNotStarted, "is not started"),
    };
    let remedy = "Stop, and say in your reply what is left; more work needs a new dispatch.";
    Ok(Some(Refusal::new(rule, task, format!("{task} {state}"), remedy)))
}
