//! A tool call.

use anyhow::{Context, Result};
use serde_json::Value;
use shepherd_hosts::exchange::{Answer, Ask, Launch, Outcome, Resolution, Response, Tool};
use shepherd_hosts::{self as hosts, Event, Kind, Reply, adapter};
use shepherd_policy::{Failure, Harness, Refusable, Refusal, Rule, Target};
use shepherd_project::ledger::{self as ledger, Action, Decision, Dispatch};
use shepherd_project::random;

use super::{Exchange, answered, model, place};
use crate::hook::Hook;

impl Exchange<'_> {
    pub(super) fn resolve(&self, tool: &Tool) -> Refusable<Outcome> {
        // With a damaged ledger nobody is known, and the hook allows only what anybody may do.
        let asker = match self.asker() {
            Err(refused @ Failure::Refused(_)) => return Err(refused),
            known => known.ok(),
        };
        let known = asker.as_ref().and_then(Option::as_ref);
        self.vet(tool, known).inspect_err(|error| self.log_refusal(tool, known, error))?;

        let mut event = self.event()?;
        let ticket = issue_ticket(&mut event)?;
        let mut resolution = Resolution { tool: tool.name.clone(), ..Resolution::default() };
        let reply = match Hook::new(self.hook.project, &event).decide() {
            Reply::Refuse(reason) => return Ok(Outcome::Refused { reason }),
            Reply::Ask { question, refusal, routing } => {
                resolution.ask = Some(Ask { question, refusal });
                routing.map_or(Reply::Silent, Reply::Route)
            }
            reply => reply,
        };
        if let Some(reply) = adapter(Harness::Pi).reply(Some(&event), &reply) {
            let reply: Value = serde_json::from_str(&reply)?;
            let text = |field: &str| reply["input"][field].as_str().map(str::to_owned);
            (resolution.command, resolution.prompt) = (text("command"), text("task"));
        }
        if let Kind::Call(hosts::Call { tool: hosts::Tool::Edit(edits), .. }) = &event.kind {
            resolution.paths = edits.iter().map(|edit| edit.path.display().to_string()).collect();
        }
        resolution.launch = ticket.map(|ticket| self.launch(ticket)).transpose()?;

        let response = self.response(known, Answer::Resolve(resolution.into()));
        Ok(answered(if asker.is_some() {
            response
        } else {
            Response {
                actor: self.request.actor.clone(),
                place: self.request.place.clone(),
                ..response
            }
        }))
    }

    fn vet(&self, tool: &Tool, asker: Option<&Dispatch>) -> Refusable<()> {
        // Steering or waking a child is as much a dispatcher's business as starting one.
        if let (Tool::SUBAGENT, Some(asker)) = (tool.name.as_str(), asker) {
            let role = crate::authority::Agent::child(self.hook.project, asker)?.authority.role;
            let asker = shepherd_policy::judge::Authority::of_role(
                role,
                shepherd_policy::judge::Limit::Free,
            );
            shepherd_policy::judge::dispatch(&self.hook.policy, &asker, Target::Foreign, true)
                .about("the subagent call")?;
        }
        tool.written_path(&self.request.cwd).map_err(|error| {
            let remedy = "Give the file's plain path.";
            Refusal::new(Rule::UnclearPath, "this call", error.to_string(), remedy)
        })?;
        Ok(tool.vet()?)
    }

    /// The refusal stands whether or not it can be logged.
    fn log_refusal(&self, tool: &Tool, asker: Option<&Dispatch>, error: &Failure) {
        let (Failure::Refused(refusal), Ok(ledger)) = (error, self.hook.ledger()) else {
            return;
        };
        let actor = asker.map_or_else(|| self.hook.session_actor(), Dispatch::actor);
        let (tree, refused) = (self.hook.project.root(), ledger::Outcome::Refused);
        let entry = Decision::new(actor, tree, Action::Tool, &tool.name, refused);
        ledger.log(&[entry.refused_by(refusal)]).ok();
    }

    fn launch(&self, ticket: String) -> Result<Launch> {
        let dispatch = self.ticketed(&ticket, None)?.context("the dispatch was not stored")?;
        Ok(Launch {
            ticket,
            parent: self.parent_of(&dispatch)?,
            model: model(&dispatch),
            place: place(&dispatch),
            project: self.hook.project.root().display().to_string(),
            carrier: dispatch.agent_type,
            session: dispatch.session.id,
        })
    }
}

/// The hook ties a child by its dispatch's call id. Models choose Pi's, so a random one stands in.
fn issue_ticket(event: &mut Event) -> Result<Option<String>> {
    let Kind::Call(call) = &mut event.kind else { return Ok(None) };
    if !matches!(call.tool, hosts::Tool::Dispatch(_)) {
        return Ok(None);
    }
    call.id = format!("{:032x}", u128::from_le_bytes(random()?));
    Ok(Some(call.id.clone()))
}
