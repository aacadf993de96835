//! One tool call: judged by its kind, then logged.

use anyhow::Result;
use shepherd_hosts::{Call, Reply, Tool};
use shepherd_policy::{Refusable, Refusal, Role, judge};
use shepherd_project::ledger::{Action, Effect, Outcome};

use crate::authority::Agent;
use crate::hook::{Hook, Ruling};

impl Hook<'_> {
    pub(crate) fn call(&self, call: &Call) -> Result<Reply> {
        self.project.config()?;
        let agent = self.agent()?;
        let mut ruling = self.rule(&agent, call).or_else(|error| {
            let refusal = error.refusal()?;
            let (action, subject) = self.describe(&agent, call, &refusal);
            let log = vec![agent.did(action, &subject, Outcome::Refused).refused_by(&refusal)];
            let kept = self.keep_edit(&agent, call, &refusal).unwrap_or_default();
            anyhow::Ok(Ruling { reply: Reply::Refuse(format!("{refusal}{kept}")), log })
        })?;
        if self.project.config()?.observes() {
            ruling = self.only_observe(&agent, call, ruling)?;
        }
        self.ledger()?.log(&ruling.log)?;
        Ok(ruling.reply)
    }

    fn rule(&self, agent: &Agent, call: &Call) -> Refusable<Ruling> {
        self.require_tool_allowed(agent.authority.role, &call.name)?;
        match &call.tool {
            Tool::Edit(edits) => return self.edit(agent, call, edits),
            Tool::Shell(command) => {
                self.require_confinable(agent, call, command)?;
                return self.shell(agent, call, command);
            }
            Tool::ChangeTree => self.require_free_to_move(agent)?,
            Tool::Unguarded(refusal) => return Err(refusal.clone().into()),
            Tool::Dispatch(launch) => return self.dispatch(agent, call, launch),
            Tool::Workflow => self.workflow(agent)?,
            // The child's claim ends now. If the child survives the stop, its next call takes the
            // claim again.
            Tool::Stop(address) => {
                if let Some(child) = self.addressed(agent, address)? {
                    self.end_children("stopped by another agent", |it| it.id == child.id)?;
                }
            }
            Tool::Message { to, text } => self.message(agent, to, text)?,
            Tool::Opaque => {}
        }
        let unknown = call.tool == Tool::Opaque && self.host().may_write(&call.name);
        let effect = Effect { unknown, ..Effect::default() };
        let entry = agent.did(Action::Tool, &call.name, Outcome::Allowed).with_effect(effect);
        Ok(Ruling { reply: Reply::Silent, log: vec![entry] })
    }

    pub(super) fn require_tool_allowed(&self, role: Role, name: &str) -> Refusable<()> {
        let is_denied = self.project.config()?.guard.denies_tool(role, name);
        if is_denied { Err(judge::denied_tool(role, name).into()) } else { Ok(()) }
    }

    fn describe(&self, agent: &Agent, call: &Call, refusal: &Refusal) -> (Action, String) {
        match &call.tool {
            Tool::Edit(edits) => {
                let first = || edits.first().map(|edit| agent.shown(&self.target(edit)));
                (Action::Edit, refusal.path().map(str::to_owned).or_else(first).unwrap_or_default())
            }
            Tool::Shell(command) => (Action::Shell, command.clone()),
            Tool::Dispatch(launch) => (Action::Dispatch, launch.agent_type.clone()),
            _ => (Action::Tool, call.name.clone()),
        }
    }
}
