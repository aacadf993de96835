//! `shepherd dispatch`: the hook's decisions, for a host that asks through an extension. Each
//! answer repeats who asked and what, so that the extension can check it against its request.

mod children;
mod resolve;

use anyhow::Context;
use shepherd_hosts::exchange::{Answer, Identity, Operation, Outcome, Place, Request, Response};
use shepherd_hosts::{Event, INHERIT, Kind, MAX_PAYLOAD_BYTES, PayloadError, Reply};
use shepherd_policy::{Refusable, Refusal, Rule, Session, ensure};
use shepherd_project::ledger::Dispatch;

use crate::hook::{Hook, fault, locate};

/// Answers the request in `payload`, which must be for `operation`. A fault is an outcome too.
/// `panics` are those of earlier tries at this request.
pub fn answer(operation: &str, payload: &[u8], panics: &[String]) -> Outcome {
    let answer = || match try_answer(operation, payload) {
        Ok(outcome) => Ok(outcome),
        Err(failure) => Ok(Outcome::Refused { reason: failure.refusal()?.to_string() }),
    };
    fault::require_at_most(0, panics).and_then(|()| answer()).unwrap_or_else(|error| {
        Outcome::Failed {
            reason: format!("Shepherd has a fault: {error:#}. Run `shepherd doctor`."),
        }
    })
}

fn try_answer(operation: &str, payload: &[u8]) -> Refusable<Outcome> {
    ensure!(payload.len() <= MAX_PAYLOAD_BYTES, "the request is over 100 MiB");
    let request: Request = serde_json::from_slice(payload).context("the request is malformed")?;
    let asked: &str = (&request.operation).into();
    ensure!(asked == operation, "the request is for `{asked}`, not `{operation}`");
    ensure!(request.cwd.is_absolute(), "the request's `cwd` is not an absolute path");
    let Some(project) = locate(request.actor.harness, &request.cwd) else {
        return Ok(Outcome::Outside);
    };

    let session = Session { harness: request.actor.harness, id: request.actor.session.clone() };
    let uneventful = Event { session, child: None, cwd: request.cwd.clone(), kind: Kind::Settled };
    let exchange = Exchange { request: &request, hook: Hook::new(&project, &uneventful) };
    match &request.operation {
        Operation::Bind(bind) => exchange.bind(Answer::Bind(bind.clone())),
        Operation::Resolve(tool) => exchange.resolve(tool),
        Operation::Start(start) => exchange.start(start),
        Operation::Resume(resume) => exchange.resume(resume),
        Operation::Stop(stop) => exchange.stop(stop),
    }
}

struct Exchange<'a> {
    request: &'a Request,
    /// For the ledger and the policy only: its event is a placeholder that names the session.
    hook: Hook<'a>,
}

impl Exchange<'_> {
    fn bind(&self, answer: Answer) -> Refusable<Outcome> {
        if self.request.actor.agent.is_some() {
            return Err(no_child_ticket("it shows no ticket").into());
        }
        let context = context(Hook::new(self.hook.project, &self.event()?).decide());
        Ok(answered(Response { context, ..self.response(None, answer) }))
    }

    fn event(&self) -> Refusable<Event> {
        match self.request.event() {
            Err(PayloadError::Unguarded(refusal)) => Err(refusal.into()),
            read => Ok(read?.context("the request is no event")?),
        }
    }

    /// The dispatch of whoever asks; none for the main agent.
    fn asker(&self) -> Refusable<Option<Dispatch>> {
        let Some(agent) = &self.request.actor.agent else { return Ok(None) };
        let dispatch = self.hook.ledger()?.dispatch_of_agent(&self.hook.event.session, agent)?;
        Ok(Some(dispatch.ok_or_else(|| no_child_ticket("it has not started with a ticket"))?))
    }

    fn response(&self, asker: Option<&Dispatch>, operation: Answer) -> Response {
        let Session { harness, id } =
            asker.map_or(&self.hook.event.session, |it| &it.session).clone();
        let agent = asker.and_then(|dispatch| dispatch.agent.clone());
        let role = asker.and_then(|dispatch| dispatch.grant.role);
        Response {
            actor: Identity { harness, session: id, agent, role },
            place: asker.map(place).unwrap_or_default(),
            call: self.request.call.clone(),
            context: None,
            operation,
        }
    }
}

fn answered(response: Response) -> Outcome {
    Outcome::Answered(response.into())
}

fn context(reply: Reply) -> Option<String> {
    if let Reply::Context(text) = reply { Some(text) } else { None }
}

fn place(dispatch: &Dispatch) -> Place {
    Place { run: dispatch.grant.run.clone(), lane: dispatch.grant.lane.clone() }
}

/// The model to ask for. A role's agent file names a placeholder, so even `inherit` must be
/// explicit.
fn model(dispatch: &Dispatch) -> Option<String> {
    dispatch.grant.model.clone().or(dispatch.grant.role.map(|_| INHERIT.to_owned()))
}

fn no_child_ticket(why: impl std::fmt::Display) -> Refusal {
    Refusal::new(
        Rule::MissingNativeDispatch,
        "this call",
        format!("this agent cannot be tied to a dispatch ({why})"),
        "Reading still works. Stop, and ask to be started by a `subagent` call that gives the \
         agent's own name.",
    )
}
