//! An actor's authority at this moment, for what goes on after the hook has answered.

use anyhow::Result;
use shepherd_policy::judge::{Authority, Limit};
use shepherd_policy::{Actor, Failure, Refusal, Role, Rule, Scope};
use shepherd_project::Project;
use shepherd_project::ledger::State;

use super::agent::stored;
use super::{Agent, Claims, released};
use crate::jobs;

impl Agent {
    /// The agent behind a running command, or behind a `shepherd` command's ticket. A person is
    /// free. A child that has stopped has no authority, whatever its processes still do.
    pub(crate) fn present(project: &Project, actor: &Actor) -> Result<Self> {
        match (actor.dispatch, &actor.session) {
            (Some(id), _) => {
                let agent = Self::child(project, &stored(project, id)?)?;
                // If something else already blocks the agent, report that, and not that its job has
                // ended.
                let ended = job_ended(project, actor)?.filter(|_| agent.authority.scope().is_ok());
                agent.unless(ended).still_entitled(project)
            }
            (None, Some(session)) => Self::main(project, session),
            (None, None) => Ok(Self::free(project, actor.clone())),
        }
    }

    /// Who a check writes as. Whoever asks for it, it may write `scope`, as the task's own writer
    /// would, for as long as its task is open and the asker is at work.
    pub(crate) fn checking(project: &Project, asker: &Actor, scope: &Scope) -> Result<Self> {
        let mut agent = Self::free(project, Actor { role: None, ..asker.clone() });
        agent.authority = Authority::of_role(Role::Coder, Limit::Scope(scope.clone()));
        if let Some(id) = asker.dispatch {
            agent.lineage = super::lineage(project, &stored(project, id)?)?;
        }
        let mut ended = job_ended(project, asker)?;
        if let Some(task) = &asker.task {
            agent.tasks.push(task.clone());
            ended = ended.or(jobs::ended(project, task)?);
            let mut dispatches = project.ledger()?.writers_of(task)?;
            dispatches.retain(|it| it.grant.tree == project.root());
            let own = dispatches.iter().find(|it| Some(it.id) == asker.dispatch);
            if let Some(writer) = own.or(dispatches.last()) {
                let writer = Self::child(project, writer)?;
                agent.actor.role = writer.actor.role;
                agent.grant.justify_new = writer.grant.justify_new;
            }
        }
        Ok(agent.unless(ended))
    }

    /// Blocks an agent whose scope was inherited from one that has stopped, if another job has
    /// since claimed those files. An inherited scope is no claim, so nothing reserved them.
    pub(crate) fn still_entitled(self, project: &Project) -> Result<Self> {
        let (Some(owner), Limit::Scope(_)) = (self.lapsed, &self.authority.limit) else {
            return Ok(self);
        };
        let taken = Claims::of(project).require_still_free(&stored(project, owner)?);
        Ok(self.unless(taken.err().map(Failure::refusal).transpose()?))
    }
}

/// Why a child's processes may no longer write, if it is not at work.
fn job_ended(project: &Project, actor: &Actor) -> Result<Option<Refusal>> {
    let Some(id) = actor.dispatch else { return Ok(None) };
    let dispatch = stored(project, id)?;
    let reason = format!("{actor} had stopped when its process wrote it");
    let remedy = "If the change is still wanted, make it under a job that covers the file.";
    Ok(match dispatch.state {
        State::Released => Some(released()),
        _ if project.ledger()?.is_at_work(&dispatch) => None,
        _ => Some(Refusal::new(Rule::JobEnded, "the command", reason, remedy)),
    })
}
