//! An agent and its authority, worked out from the ledger. Nothing here changes the ledger.

use std::path::Path;

use anyhow::{Context, Result};
use shepherd_policy::judge::{Authority, Limit};
use shepherd_policy::{Actor, DispatchId, Rank, Refusal, Role, Scope, Session, TaskRef};
use shepherd_project::ledger::{Action, Decision, Dispatch, Grant, Outcome};
use shepherd_project::{MAIN_AGENT, Project};

use super::limit::own_limit;
use crate::jobs::records_of;

/// An agent, with all that it has inherited worked out.
#[derive(Debug, Clone)]
pub struct Agent {
    pub(crate) actor: Actor,
    /// The name of its agent in its host, if it is a child.
    pub(crate) name: Option<String>,
    pub(crate) authority: Authority,
    /// The standing scope that `authority` is held to, its own or its parent's.
    standing: Option<Standing>,
    /// The started tasks that it works on.
    pub(crate) tasks: Vec<TaskRef>,
    /// Its work tree, run, lane and the rest. For its role and scope, `authority` has the last word.
    pub(crate) grant: Grant,
    /// Its own dispatch, then its ancestors'.
    pub(crate) lineage: Vec<DispatchId>,
    /// The dispatch that its scope comes from, if that no longer holds its claim.
    pub(super) lapsed: Option<DispatchId>,
}

#[derive(Debug, Clone)]
struct Standing {
    scope: Scope,
    /// The authority that the agent's job alone would give it.
    job: Authority,
}

impl Agent {
    /// An actor that no dispatch, task or run binds, in `project`'s work tree.
    pub(super) fn free(project: &Project, actor: Actor) -> Self {
        let grant = Grant { tree: project.root().to_owned(), ..Grant::default() };
        let (tasks, lineage) = (Vec::new(), Vec::new());
        let (name, authority, standing) = (None, Authority::free(), None);
        Self { actor, name, authority, standing, tasks, grant, lineage, lapsed: None }
    }

    /// The main agent of `session`, which stands in `project`'s work tree.
    pub(crate) fn main(project: &Project, session: &Session) -> Result<Self> {
        let actor = Actor { session: Some(session.clone()), ..Actor::default() };
        let mut agent = Self::free(project, actor);
        if let Some(run) = crate::jobs::root_job(project, session)? {
            agent.authority = Authority::of_role(run.role, Limit::Scope(run.scope));
            (agent.grant.tree, agent.grant.run) = (run.tree, Some(run.run));
            agent.actor.role = Some(run.role);
            // In a run, `[agents.main]` does not apply: the plan gives every job, and the user was
            // asked before the run was opened.
            return Ok(agent);
        }
        let mut standing = project.config()?.standing_scope(MAIN_AGENT).cloned();
        if let Some(bound) = crate::jobs::main_scope(project, session)? {
            let (limit, obstacle) = (Limit::Scope(bound.scope), bound.blocked);
            agent.authority = Authority { rank: Rank::OnTask, limit, obstacle, ..agent.authority };
            agent.actor.task = bound.tasks.first().cloned();
            // A drifted contract is repaired in the change's folder, so that stays open.
            if let Some(scope) = standing.take() {
                let records =
                    project.in_tree(&bound.tree, |tree| records_of(tree, &bound.tasks))?;
                standing = Some(Scope::union([scope, records]));
            }
            (agent.tasks, agent.grant.tree) = (bound.tasks, bound.tree);
        }
        Ok(agent.held_to(standing))
    }

    pub(crate) fn child(project: &Project, dispatch: &Dispatch) -> Result<Self> {
        let mut grant = dispatch.grant.clone();
        let own = own_limit(project, dispatch, &mut grant)?;
        let mut lapsed = (!dispatch.holds()).then_some(dispatch.id);
        let (mut actor, mut tasks) = (dispatch.actor(), Vec::from_iter(grant.task.clone()));
        let mut inherited = None;
        let authority = match grant.role {
            Some(role) => {
                if role.is_writer() && !project.config()?.agents.is_empty() {
                    inherited = Self::parent(project, dispatch)?.lift_standing_scope();
                }
                Authority::of_role(role, own.unwrap_or(Limit::Scope(Scope::default())))
            }
            None => {
                let mut parent = Self::parent(project, dispatch)?;
                inherited = parent.lift_standing_scope();
                lapsed = if own.is_some() { lapsed } else { parent.lapsed };
                grant.justify_new = grant.justify_new.or(parent.grant.justify_new);
                tasks.extend(parent.tasks);
                actor.role = Some(parent.authority.role);
                actor.task = actor.task.or(parent.actor.task);
                parent.authority.helper(own)
            }
        };
        let (name, lineage) = (Some(dispatch.agent_type.clone()), lineage(project, dispatch)?);
        let agent = Self { actor, name, authority, standing: None, tasks, grant, lineage, lapsed };
        agent.held_to_its_standing_scope(project, inherited)
    }

    /// Holds a child to the standing scope of its name, or else to the one that it has `inherited`.
    pub(crate) fn held_to_its_standing_scope(
        mut self,
        project: &Project,
        inherited: Option<Scope>,
    ) -> Result<Self> {
        let config = project.config()?;
        let own = self.name.as_ref().and_then(|name| config.standing_scope(name));
        // A standing scope, like a `Scope:` line, makes git read-only for one of the user's own
        // agents.
        if own.is_some() && self.grant.role.is_none() {
            self.authority.custody = Role::Coder;
        }
        Ok(self.held_to(own.cloned().or(inherited)))
    }

    fn held_to(mut self, standing: Option<Scope>) -> Self {
        let Some(scope) = standing else { return self };
        let job = self.authority.clone();
        self.authority = self.authority.held_to(&scope);
        Self { standing: Some(Standing { scope, job }), ..self }
    }

    pub(crate) fn standing_scope(&self) -> Option<&Scope> {
        self.standing.as_ref().map(|standing| &standing.scope)
    }

    /// Goes back to the authority of its job alone, and gives the standing scope that it had.
    pub(crate) fn lift_standing_scope(&mut self) -> Option<Scope> {
        let Standing { scope, job } = self.standing.take()?;
        self.authority = job;
        Some(scope)
    }

    /// This agent as the dispatcher of the one called `name`. A standing scope is the user's own
    /// word on that agent, so it takes the place of the dispatcher's, but never of its job.
    pub(crate) fn as_parent_of(&self, project: &Project, name: &str) -> Result<Self> {
        let mut parent = self.clone();
        if project.config()?.standing_scope(name).is_some() {
            parent.lift_standing_scope();
        }
        Ok(parent)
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
        Self { authority: self.authority.blocked(refusal), standing: None, ..self }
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
