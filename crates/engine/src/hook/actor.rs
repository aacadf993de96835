//! Who is making a call.

use anyhow::Result;
use shepherd_hosts::{Call, Child};
use shepherd_policy::judge::{Authority, Limit};
use shepherd_policy::{Refusal, Role, Rule, Scope, Target};

use crate::authority::Agent;
use crate::hook::Hook;
use crate::hook::tie::Origin;

impl Hook<'_> {
    /// The agent that the event concerns. A child that acts is thereby seen to be at work.
    pub(crate) fn agent(&self) -> Result<Agent> {
        let Some(child) = &self.event.child else {
            return Agent::main(self.project, &self.event.session);
        };
        match self.origin(child)? {
            Origin::Tied(mut dispatch) => match self.take_job(&mut dispatch)? {
                None => Agent::child(self.project, &dispatch)?.still_entitled(self.project),
                refusal => Ok(Agent::child(self.project, &dispatch)?.unless(refusal)),
            },
            Origin::Untied { may_be_bounded } => self.untied(child, may_be_bounded),
        }
    }

    /// A job belongs to one work tree, so an agent that has a job may move only to get back there.
    pub(super) fn require_free_to_move(&self, agent: &Agent) -> Result<(), Refusal> {
        let mut agent = agent.clone();
        // A standing scope holds in any work tree.
        agent.lift_standing_scope();
        if agent.authority.is_free() || agent.grant.tree != self.project.root() {
            return Ok(());
        }
        let reason = format!("your job is tied to {}", agent.grant.tree.display());
        let remedy = "Do the job here. To do it in another work tree, end it first, and start it \
            again there.";
        Err(Refusal::new(Rule::JobHasATree, "the change of work tree", reason, remedy))
    }

    /// Only a shell prefix can confine a command that the reply cannot rewrite.
    pub(super) fn require_confinable(
        &self,
        agent: &Agent,
        call: &Call,
        text: &str,
    ) -> Result<(), Refusal> {
        let is_out_of_reach =
            call.is_fixed_command() && !self.has_prefix() && !agent.authority.is_free();
        if !is_out_of_reach || shepherd_shell::read(text).read_only {
            return Ok(());
        }
        let reason = "it may write, and without the shell prefix it cannot be held to your scope";
        let remedy = "Run the command with the shell tool, or ask the user to run `shepherd init`.";
        Err(Refusal::new(Rule::UnguardedTool, "the skill's command", reason, remedy))
    }

    /// The agent for a child whose dispatch is unknown. It is unrestricted only if it is a host's
    /// own agent, under a free main agent, and no dispatch with limits could be its own.
    fn untied(&self, child: &Child, may_be_bounded: bool) -> Result<Agent> {
        let mut agent = Agent::main(self.project, &self.event.session)?;
        let inherited = agent.lift_standing_scope();
        (agent.actor.agent, agent.authority.is_main) = (Some(child.id.clone()), false);
        if agent.authority.is_free() && child.target == Target::Foreign && !may_be_bounded {
            agent.name = Some(child.agent_type.clone());
            return agent.held_to_its_standing_scope(self.project, inherited);
        }
        let role = if let Target::Role(role) = child.target { role } else { Role::Coder };
        let authority = Authority::of_role(role, Limit::Scope(Scope::default()));
        agent.authority = Authority { is_main: false, ..authority };
        (agent.actor.role, agent.actor.task) = (None, None);
        Ok(agent.unless(self.policy.identity(role, false).about("this call").err()))
    }
}
