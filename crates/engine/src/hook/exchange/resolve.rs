//! A tool call.

use anyhow::{Context, Result, anyhow};
use shepherd_hosts::exchange::{Answer, Launch, Outcome, Tool};
use shepherd_hosts::{self as hosts, Event, Kind, Reply, vocabulary};
use shepherd_policy::judge::{self, Authority, Limit};
use shepherd_policy::{Failure, Refusable, Target};
use shepherd_project::ledger::{self as ledger, Action, Decision, Dispatch};
use shepherd_project::random;

use super::{Exchange, answered, model, place};
use crate::authority::Agent;
use crate::hook::Hook;

impl Exchange<'_> {
    pub(super) fn resolve(&self, tool: &Tool) -> Refusable<Outcome> {
        // If the ledger is damaged, go on with the asker unknown. The hook then allows only what
        // any agent may do.
        let asker = match self.asker() {
            Err(refused @ Failure::Refused(_)) => return Err(refused),
            known => known.ok(),
        };
        let known = asker.as_ref().and_then(Option::as_ref);
        let event = self.vetted(tool, known);
        let mut event = event.inspect_err(|error| self.log_refusal(tool, known, error))?;
        self.prefer_users_agent(&mut event);
        let ticket = issue_child_ticket(&mut event)?;
        let mut resolution = match (Hook::new(self.hook.project, &event).decide(), &event.kind) {
            (Reply::Refuse(reason), _) => return Ok(Outcome::Refused { reason }),
            (reply, Kind::Call(call)) => self.request.resolution(call, &reply),
            _ => return Err(anyhow!("the request is no tool call").into()),
        };
        resolution.launch = ticket.map(|ticket| self.launch(ticket)).transpose()?;

        let mut response = self.response(known, Answer::Resolve(resolution.into()));
        response.context = self.hook.waiting_notices(self.request.actor.agent.as_deref());
        if asker.is_none() {
            (response.actor, response.place) =
                (self.request.actor.clone(), self.request.place.clone());
        }
        Ok(answered(response))
    }

    fn vetted(&self, tool: &Tool, asker: Option<&Dispatch>) -> Refusable<Event> {
        // The dispatch tool also steers and wakes children, which needs the right to dispatch too.
        let (dispatch_tool, _) = vocabulary(self.request.actor.harness).dispatch_tool();
        if let Some(asker) = asker.filter(|_| tool.name == dispatch_tool) {
            let role = Agent::child(self.hook.project, asker)?.authority.role;
            let asker = Authority::of_role(role, Limit::Free);
            judge::dispatch(&self.hook.policy, &asker, Target::Foreign, true)
                .about("the subagent call")?;
        }
        self.event()
    }

    /// An adapter may ask for a role by its bare name, unless the user has an agent of that name.
    fn prefer_users_agent(&self, event: &mut Event) {
        if let Kind::Call(hosts::Call { tool: hosts::Tool::Dispatch(launch), input, .. }) =
            &mut event.kind
            && let Target::Role(role) = launch.target
            && input.values().any(|asked| asked == role.as_str())
            && self.hook.project.defined_agents(event.session.harness).contains(&role.to_string())
        {
            (launch.target, launch.agent_type) = (Target::Foreign, role.to_string());
        }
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

/// The hook ties a child to its dispatch by the call's id. A model may choose that id, and so could
/// guess another's. A random id replaces it, and is the child ticket.
fn issue_child_ticket(event: &mut Event) -> Result<Option<String>> {
    let Kind::Call(call) = &mut event.kind else { return Ok(None) };
    if !matches!(call.tool, hosts::Tool::Dispatch(_)) {
        return Ok(None);
    }
    call.id = format!("{:032x}", u128::from_le_bytes(random()?));
    Ok(Some(call.id.clone()))
}
