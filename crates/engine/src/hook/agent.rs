//! Who is acting, and how far their job reaches.

use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_hosts::Child;
use shepherd_policy::{
    Actor, DispatchId, Failure, Rank, Refusal, Role, Rule, Scope, Target, TaskRef,
};
use shepherd_project::ledger::{Dispatch, Grant};

use crate::hook::Hook;
use crate::hook::tie::Origin;

/// How far an agent's writes may reach.
#[derive(Debug, Clone)]
pub(crate) enum Limit {
    /// Anywhere but into another session's claims.
    Free,
    Scope(Scope),
    /// Nowhere, for this reason.
    Blocked(Refusal),
}

/// An agent, with all that it has inherited worked out.
#[derive(Debug, Clone)]
pub(crate) struct Agent {
    pub(crate) actor: Actor,
    /// The role whose authority it has.
    pub(crate) role: Role,
    /// The role whose rights to git it has.
    pub(crate) custody: Role,
    pub(crate) rank: Rank,
    pub(crate) limit: Limit,
    /// Why its scope has shrunk, if it has: the answer to a write outside it.
    pub(crate) obstacle: Option<Refusal>,
    /// The started tasks that it works on.
    pub(crate) tasks: Vec<TaskRef>,
    /// Its work tree, run, lane and the rest. `role` and `scope` above have the last word.
    pub(crate) grant: Grant,
    /// Its own dispatch, then its ancestors'.
    pub(crate) lineage: Vec<DispatchId>,
    /// The dispatch that its scope comes from, if that no longer holds its claim.
    lapsed: Option<DispatchId>,
}

impl Agent {
    pub(crate) fn is_main(&self) -> bool {
        self.actor.agent.is_none()
    }

    pub(crate) fn is_free(&self) -> bool {
        matches!(self.limit, Limit::Free)
    }

    /// Its scope, or none if it is free.
    pub(crate) fn scope(&self) -> Result<Option<&Scope>, Refusal> {
        match &self.limit {
            Limit::Free => Ok(None),
            Limit::Scope(scope) => Ok(Some(scope)),
            Limit::Blocked(refusal) => Err(refusal.clone()),
        }
    }

    /// With no job, it may not change Shepherd's state either, so it ranks as the role with no
    /// commands.
    fn blocked(self, refusal: Refusal) -> Self {
        Self { limit: Limit::Blocked(refusal), rank: Rank::Role(Role::Discovery), ..self }
    }
}

impl Hook<'_> {
    /// The agent that the event concerns. A child that acts is thereby seen to be at work.
    pub(crate) fn agent(&self) -> Result<Agent> {
        let Some(child) = &self.event.child else { return self.main_agent() };
        match self.origin(child)? {
            Origin::Tied(mut dispatch) => {
                let refusal = self.take_job(&mut dispatch)?;
                let agent = self.agent_of(&dispatch)?;
                let refusal = if refusal.is_some() { refusal } else { self.disinherited(&agent)? };
                Ok(if let Some(refusal) = refusal { agent.blocked(refusal) } else { agent })
            }
            Origin::Untied { may_be_bounded } => self.untied(child, may_be_bounded),
        }
    }

    /// An inherited scope is no claim, so once its owner has stopped it lasts only while it is free.
    fn disinherited(&self, agent: &Agent) -> Result<Option<Refusal>> {
        let (Some(id), Limit::Scope(_)) = (agent.lapsed, &agent.limit) else { return Ok(None) };
        let owner = self.ledger()?.dispatch(id)?.context("a dispatch has lost its parent")?;
        self.require_still_free(&owner).err().map(Failure::refusal).transpose()
    }

    /// The agent that made a dispatch.
    pub(crate) fn parent_of(&self, dispatch: &Dispatch) -> Result<Agent> {
        let Some(id) = dispatch.parent else { return self.main_agent() };
        self.agent_of(&self.ledger()?.dispatch(id)?.context("a dispatch has lost its parent")?)
    }

    fn main_agent(&self) -> Result<Agent> {
        let session = &self.event.session;
        let mut agent = Agent {
            actor: Actor { session: Some(session.clone()), ..Actor::default() },
            role: Role::Shepherd,
            custody: Role::Shepherd,
            rank: Rank::Free,
            limit: Limit::Free,
            obstacle: None,
            tasks: Vec::new(),
            grant: Grant { tree: self.project.root().to_owned(), ..Grant::default() },
            lineage: Vec::new(),
            lapsed: None,
        };
        if let Some(run) = crate::runs::binding(self.project, session)? {
            (agent.role, agent.custody, agent.rank) = (run.role, run.role, Rank::Role(run.role));
            (agent.grant.tree, agent.grant.run) = (run.tree, Some(run.run));
            agent.actor.role = Some(run.role);
            agent.limit = Limit::Scope(run.scope);
        } else if let Some(standing) = crate::tasks::binding(self.project, session)? {
            (agent.rank, agent.limit) = (Rank::OnTask, Limit::Scope(standing.scope));
            agent.actor.task = standing.tasks.first().cloned();
            (agent.tasks, agent.obstacle) = (standing.tasks, standing.blocked);
            agent.grant.tree = standing.tree;
        }
        Ok(agent)
    }

    pub(crate) fn agent_of(&self, dispatch: &Dispatch) -> Result<Agent> {
        let mut grant = dispatch.grant.clone();
        let own_limit = self.own_limit(dispatch, &mut grant)?;
        let lapsed = (!dispatch.holds()).then_some(dispatch.id);
        let mut tasks = Vec::from_iter(grant.task.clone());
        let lineage = self.lineage(dispatch)?;
        if let Some(role) = grant.role {
            let limit = own_limit.unwrap_or(Limit::Scope(Scope::default()));
            return Ok(Agent {
                actor: dispatch.actor(),
                role,
                custody: role,
                rank: Rank::Role(role),
                limit,
                obstacle: None,
                tasks,
                grant,
                lineage,
                lapsed,
            });
        }
        let parent = self.parent_of(dispatch)?;
        let lapsed = if own_limit.is_some() { lapsed } else { parent.lapsed };
        grant.justify_new = grant.justify_new.or(parent.grant.justify_new);
        tasks.extend(parent.tasks);
        // No scope can hold a commit or a reset, so a job of its own leaves git with the parent.
        let custody = if own_limit.is_some() { Role::Coder } else { parent.custody };
        let limit = match (parent.limit, own_limit) {
            (blocked @ Limit::Blocked(_), _) => blocked,
            (inherited, own) => own.unwrap_or(inherited),
        };
        // It works for its parent, but the commands that steer a job stay with the parent.
        let rank = if matches!(limit, Limit::Free) { Rank::Free } else { Rank::Role(Role::Coder) };
        let actor = Actor {
            role: Some(parent.role),
            task: grant.task.clone().or(parent.actor.task),
            ..dispatch.actor()
        };
        let (role, obstacle) = (parent.role, parent.obstacle);
        Ok(Agent { actor, role, custody, rank, limit, obstacle, tasks, grant, lineage, lapsed })
    }

    pub(crate) fn lineage(&self, dispatch: &Dispatch) -> Result<Vec<DispatchId>> {
        let mut lineage = vec![dispatch.id];
        let mut next = dispatch.parent;
        while let Some(id) = next {
            lineage.push(id);
            next = self.ledger()?.dispatch(id)?.and_then(|ancestor| ancestor.parent);
        }
        Ok(lineage)
    }

    fn untied(&self, child: &Child, may_be_bounded: bool) -> Result<Agent> {
        let mut agent = self.main_agent()?;
        agent.actor.agent = Some(child.id.clone());
        if agent.is_free() && child.target == Target::Foreign && !may_be_bounded {
            return Ok(agent);
        }
        agent.role = if let Target::Role(role) = child.target { role } else { Role::Coder };
        agent.custody = agent.role;
        (agent.actor.role, agent.actor.task, agent.obstacle) = (None, None, None);
        Ok(match self.policy.identity(agent.role, false).about("this call") {
            Err(refusal) => agent.blocked(refusal),
            Ok(()) => Agent {
                limit: Limit::Scope(Scope::default()),
                rank: Rank::Role(agent.role),
                ..agent
            },
        })
    }

    /// Where a relative path of the agent's starts.
    pub(crate) fn cwd(&self) -> PathBuf {
        shepherd_project::resolve(&self.event.cwd)
    }
}

pub(crate) fn released() -> Refusal {
    Refusal::new(
        Rule::JobReleased,
        "this call",
        "your job was taken away",
        "Stop, and report what you have done so far.",
    )
}
