//! What the hook asks before a write. Nothing here starts a process.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Refusal, Rule, Scope, Session, TaskRef};
use shepherd_project::ledger::tasks::{Attempt, Holder, Stage};
use shepherd_project::{Project, overlap_in};

use crate::tasks::change::{flags, folder};
use crate::tasks::guard::{
    active_anywhere, guard_of, guards, guards_among, invalid_manifest, obstacle,
};
use crate::tasks::keel::MANIFEST;

/// What an agent on a task may write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    /// The tasks that bind it. Only tasks started in a terminal can be several.
    pub tasks: Vec<TaskRef>,
    /// The work tree that they were started in.
    pub tree: PathBuf,
    /// What it may write now.
    pub scope: Scope,
    /// Why a task's `Touch` is left out of `scope`, and so the answer to a write outside it.
    pub blocked: Option<Refusal>,
}

/// The standing of a session's main agent, if a task binds it: the session's own in any work tree,
/// and those that a person or Keel started in that tree or, if it has none, in this one.
pub fn binding(project: &Project, session: &Session) -> Result<Option<Standing>> {
    let mut active = active_anywhere(project)?;
    let is_own =
        |attempt: &Attempt| matches!(&attempt.holder, Holder::Agent(holder) if holder == session);
    let elsewhere =
        active.iter().filter(|attempt| is_own(attempt) && attempt.tree != project.root());
    let other = elsewhere.filter_map(|attempt| Project::at(&attempt.tree)).next();
    let project = other.as_ref().unwrap_or(project);
    active = guards_among(project, active);
    active.retain(|attempt| is_own(attempt) || attempt.holder == Holder::Terminal);
    let mut blocked =
        active.iter().all(|guard| guard.id.is_some()).then(|| invalid_manifest(project)).flatten();
    if active.is_empty() && blocked.is_none() {
        return Ok(None);
    }
    let mut globs = Vec::new();
    for guard in &active {
        match obstacle(project, guard)? {
            Some(refusal) => blocked = Some(refusal),
            None => globs.extend(guard.scope.globs().map(str::to_owned)),
        }
    }
    // The change's folder stays open whatever happens, since a drifted contract is repaired there.
    globs.extend(active.iter().map(|guard| folder(&guard.task.change) + "/"));
    globs.extend(active.iter().any(|guard| guard.id.is_none()).then(|| format!("!{MANIFEST}")));
    let tasks = active.into_iter().map(|guard| guard.task).collect();
    Ok(Some(Standing { tasks, tree: project.root().into(), scope: Scope::new(globs)?, blocked }))
}

/// The standing of a delegate on `task` in this work tree.
pub fn standing(project: &Project, task: &TaskRef) -> Result<Standing> {
    let (scope, blocked) = match guard_of(project, task)? {
        Some(guard) => obstacle(project, &guard)?
            .map_or((guard.scope, None), |refusal| (Scope::default(), Some(refusal))),
        None => {
            let (rule, state) = match project
                .ledger()?
                .latest_attempt(project.root(), task)?
                .map(|last| last.stage)
            {
                Some(Stage::Completed) => (Rule::TaskCompleted, "is complete"),
                Some(_) => (Rule::TaskAbandoned, "was abandoned"),
                None => (Rule::TaskNotStarted, "is not started"),
            };
            let remedy =
                "Stop, and say in your reply what is left; more work needs a new dispatch.";
            (Scope::default(), Some(Refusal::new(rule, task, format!("{task} {state}"), remedy)))
        }
    };
    Ok(Standing { tasks: vec![task.clone()], tree: project.root().into(), scope, blocked })
}

/// The `Touch` of a started task, which others keep out of.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// The task.
    pub task: TaskRef,
    /// Its `Touch`.
    pub scope: Scope,
    /// The session that started it, unless a person did.
    pub session: Option<Session>,
}

impl Claim {
    /// The refusal of `subject`, which falls within this claim.
    pub fn refusal(&self, subject: impl Display) -> Refusal {
        let (task, flags) = (&self.task, flags(&self.task));
        let remedy = format!(
            "Keep to other files, finish that task first (`shepherd gate task-start {flags}` takes it over), \
             or free its files with `shepherd task abandon {flags}`."
        );
        let reason = format!("`{subject}` overlaps the Touch of the started task {task}");
        Refusal::new(Rule::ScopeOverlap, subject, reason, remedy)
    }

    /// The entry of `scope` that overlaps this claim.
    pub(crate) fn overlap<'a>(&'a self, root: &Path, scope: &'a Scope) -> Option<&'a str> {
        overlap_in(root, scope, &self.scope).map(|(ours, _)| ours)
    }
}

/// The claims of the tasks that are started in this work tree.
pub fn claims(project: &Project) -> Result<Vec<Claim>> {
    Ok(guards(project)?
        .into_iter()
        .map(|guard| {
            let session = match guard.holder {
                Holder::Agent(session) | Holder::Dispatcher(session) => Some(session),
                Holder::Terminal => None,
            };
            Claim { task: guard.task, scope: guard.scope, session }
        })
        .collect())
}

/// The refusal of `scope`, if it overlaps a started task other than those in `except`.
pub fn rival_task(project: &Project, scope: &Scope, except: &[TaskRef]) -> Result<Option<Refusal>> {
    let claims = claims(project)?;
    let mut others = claims.iter().filter(|claim| !except.contains(&claim.task));
    Ok(others.find_map(|claim| Some(claim.refusal(claim.overlap(project.root(), scope)?))))
}
