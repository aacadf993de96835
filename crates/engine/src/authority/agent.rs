//! An agent and its authority, worked out from the ledger. Nothing here changes the ledger.

use std::path::Path;

use anyhow::{Context, Result};
use shepherd_policy::judge::{Authority, Limit};
use shepherd_policy::{Actor, DispatchId, Rank, Refusal, Scope, Session, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Action, Decision, Dispatch, Grant, Outcome};

use super::limit::own_limit;

/// An agent, with all that it has inherited worked out.
#[derive(Debug, Clone)]
pub struct Agent {
    pub(crate) actor: Actor,
    pub(crate) authority: Authority,
    /// The started tasks that it works on.
    pub(crate) tasks: Vec<TaskRef>,
    /// Its work tree, run, lane and the rest. For its role and scope, `authority` has the last word.
    pub(crate) grant: Grant,
    /// Its own dispatch, then its ancestors'.
    pub(crate) lineage: Vec<DispatchId>,
    /// The dispatch that its scope comes from, if that no longer holds its claim.
    pub(super) lapsed: Option<DispatchId>,
}

impl Agent {
    /// An actor that no dispatch, task or run binds, in `project`'s work tree.
    pub(super) fn free(project: &Project, actor: Actor) -> Self {
        let grant = Grant { tree: project.root().to_owned(), ..Grant::default() };
        let (tasks, lineage) = (Vec::new(), Vec::new());
        Self { actor, authority: Authority::free(), tasks, grant, lineage, lapsed: None }
    }

    /// The main agent of `session`, which stands in `project`'s work tree.
    pub(crate) fn main(project: &Project, session: &Session) -> Result<Self> {
        let actor = Actor { session: Some(session.clone()), ..Actor::default() };
        let mut agent = Self::free(project, actor);
        if let Some(run) = crate::jobs::root_job(project, session)? {
            agent.authority = Authority::of_role(run.role, Limit::Scope(run.scope));
            (agent.grant.tree, agent.grant.run) = (run.tree, Some(run.run));
            agent.actor.role = Some(run.role);
        } else if let Some(bound) = crate::jobs::main_scope(project, session)? {
            let (limit, obstacle) = (Limit::Scope(bound.scope), bound.blocked);
            agent.authority = Authority { rank: Rank::OnTask, limit, obstacle, ..agent.authority };
            agent.actor.task = bound.tasks.first().cloned();
            (agent.tasks, agent.grant.tree) = (bound.tasks, bound.tree);
        }
        Ok(agent)
    }

    pub(crate) fn child(project: &Project, dispatch: &Dispatch) -> Result<Self> {
        let mut grant = dispatch.grant.clone();
        let own = own_limit(project, dispatch, &mut grant)?;
        let mut lapsed = (!dispatch.holds()).then_some(dispatch.id);
        let (mut actor, mut tasks) = (dispatch.actor(), Vec::from_iter(grant.task.clone()));
        let authority = match grant.role {
            Some(role) => Authority::of_role(role, own.unwrap_or(Limit::Scope(Scope::default()))),
            None => {
                let parent = Self::parent(project, dispatch)?;
                lapsed = if own.is_some() { lapsed } else { parent.lapsed };
                grant.justify_new = grant.justify_new.or(parent.grant.justify_new);
                tasks.extend(parent.tasks);
                actor.role = Some(parent.authority.role);
                actor.task = actor.task.or(parent.actor.task);
                parent.authority.helper(own)
            }
        };
        Ok(Self { actor, authority, tasks, grant, lineage: lineage(project, dispatch)?, lapsed })
    }

    pub(super) fn parent(project: &Project, dispatch: &Dispatch) -> Result<Self> {
        match dispatch.parent {
            Some(id) => Self::child(project, &stored(project, id)?),
            None => Self::main(project, &dispatch.session),
        }
    }

    /// The same agent, with no job because of `refusal`, if there is one.
    pub(crate) fn unless(self, refusal: Option<Refusal>) -> Self {
        let Some(refusal) = refusal else { return self };
        Self { authority: self.authority.blocked(refusal), ..self }
    }

    /// A path as the log and refusals give it: relative to the agent's work tree, if it is inside.
    pub(crate) fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.grant.tree).unwrap_or(path).display().to_string()
    }

    /// A log entry for something that this agent did.
    pub(crate) fn did(&self, action: Action, subject: &str, outcome: Outcome) -> Decision {
        Decision::new(self.actor.clone(), &self.grant.tree, action, subject, outcome)
    }
}

/// A dispatch that something else in the ledger names.
pub(super) fn stored(project: &Project, id: DispatchId) -> Result<Dispatch> {
    project.ledger()?.dispatch(id)?.with_context(|| format!("the ledger has lost dispatch {id}"))
}

/// A dispatch's own id, then its ancestors'.
pub(crate) fn lineage(project: &Project, dispatch: &Dispatch) -> Result<Vec<DispatchId>> {
    let (mut lineage, mut next) = (vec![dispatch.id], dispatch.parent);
    while let Some(id) = next {
        lineage.push(id);
        next = project.ledger()?.dispatch(id)?.and_then(|ancestor| ancestor.parent);
    }
    Ok(lineage)
}
