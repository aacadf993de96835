//! One tool call: judged by its kind, then logged.

use anyhow::Result;
use shepherd_hosts::{Call, Reply, Tool};
use shepherd_policy::{Refusable, Refusal, Rule};
use shepherd_project::ledger::{Action, Decision, Effect, Outcome};

use crate::hook::Hook;
use crate::hook::agent::Agent;
use crate::hook::edit::shown;

/// A call that was not refused: the answer, and what to log.
pub(crate) struct Ruling {
    pub(crate) reply: Reply,
    pub(crate) log: Vec<Decision>,
}

impl Agent {
    pub(crate) fn did(&self, action: Action, subject: &str, outcome: Outcome) -> Decision {
        Decision::new(self.actor.clone(), &self.grant.tree, action, subject, outcome)
    }
}

impl Hook<'_> {
    pub(crate) fn call(&self, call: &Call) -> Result<Reply> {
        self.project.config()?;
        let agent = self.agent()?;
        let ruling = self.rule(&agent, call).or_else(|error| {
            let refusal = error.refusal()?;
            let (action, subject) = self.describe(&agent, call, &refusal);
            let log = vec![agent.did(action, &subject, Outcome::Refused).refused_by(&refusal)];
            anyhow::Ok(Ruling { reply: Reply::Refuse(refusal.to_string()), log })
        })?;
        self.ledger()?.log(&ruling.log)?;
        Ok(ruling.reply)
    }

    fn rule(&self, agent: &Agent, call: &Call) -> Refusable<Ruling> {
        self.require_tool_allowed(agent, &call.name)?;
        match &call.tool {
            Tool::Edit(edits) => return self.edit(agent, edits),
            Tool::Shell(command) => return self.shell(agent, command),
            Tool::Dispatch(launch) => return self.dispatch(agent, call, launch),
            Tool::Workflow => self.workflow(agent)?,
            // Should the child outlive this, its next call takes the claim again.
            Tool::Stop(address) => {
                if let Some(child) = self.addressed(agent, address)? {
                    self.stop(&child, "stopped by another agent")?;
                }
            }
            Tool::Opaque => {}
        }
        let effect = Effect { unknown: matches!(call.tool, Tool::Opaque), ..Effect::default() };
        let entry = agent.did(Action::Tool, &call.name, Outcome::Allowed).with_effect(effect);
        Ok(Ruling { reply: Reply::Silent, log: vec![entry] })
    }

    fn require_tool_allowed(&self, agent: &Agent, name: &str) -> Refusable<()> {
        if self.project.config()?.guard.denies_tool(agent.role, name) {
            let reason = format!("`[guard.deny_tools]` denies it to the {} role", agent.role);
            let remedy = "Do without it, or say in your reply that the job needs it.";
            return Err(Refusal::new(
                Rule::ToolDenied,
                format_args!("the tool {name}"),
                reason,
                remedy,
            )
            .into());
        }
        Ok(())
    }

    fn describe(&self, agent: &Agent, call: &Call, refusal: &Refusal) -> (Action, String) {
        match &call.tool {
            Tool::Edit(edits) => {
                let paths = edits.iter().map(|edit| shown(agent, &self.target(edit)));
                let (named, others): (Vec<_>, Vec<_>) =
                    paths.partition(|path| refusal.subject().ends_with(path));
                (Action::Edit, named.into_iter().chain(others).next().unwrap_or_default())
            }
            Tool::Shell(command) => (Action::Shell, command.clone()),
            Tool::Dispatch(launch) => (Action::Dispatch, launch.agent_type.clone()),
            Tool::Workflow | Tool::Stop(_) | Tool::Opaque => (Action::Tool, call.name.clone()),
        }
    }
}
