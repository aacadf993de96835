//! Whether a response answers its request.

use crate::exchange::{Answer, Operation, Request, Resolution, Response, Tool};

/// The first field in which a response is about something other than its request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the response has another {0} than its request")]
pub struct Mismatch(pub &'static str);

fn same<T: PartialEq>(field: &'static str, asked: T, answered: T) -> Result<(), Mismatch> {
    if asked == answered { Ok(()) } else { Err(Mismatch(field)) }
}

fn same_if_given(
    field: &'static str,
    asked: &Option<String>,
    answered: &Option<String>,
) -> Result<(), Mismatch> {
    if asked.is_some() { same(field, asked, answered) } else { Ok(()) }
}

/// Requires the same operation, actor, place and tool call, and the operation's own fields.
pub fn check(request: &Request, response: &Response) -> Result<(), Mismatch> {
    same("harness", request.actor.harness, response.actor.harness)?;
    same("session", &request.actor.session, &response.actor.session)?;
    same("agent", &request.actor.agent, &response.actor.agent)?;
    same("role", request.actor.role, response.actor.role)?;
    same("lane", &request.place.lane, &response.place.lane)?;
    same_if_given("run", &request.place.run, &response.place.run)?;
    same("call", &request.call, &response.call)?;
    match (&request.operation, &response.operation) {
        (Operation::Bind(asked), Answer::Bind(answer)) => same("mode", asked.mode, answer.mode),
        (Operation::Resolve(tool), Answer::Resolve(answer)) => resolution(request, tool, answer),
        (Operation::Start(asked), Answer::Start(answer)) => {
            same("ticket", &asked.ticket, &answer.ticket)?;
            same("carrier", &asked.carrier, &answer.carrier)?;
            same("parent", &asked.parent, &answer.parent)?;
            same("model", &asked.model, &answer.model)
        }
        (Operation::Resume(asked), Answer::Resume(answer)) => {
            same("ticket", &asked.ticket, &answer.ticket)?;
            same_if_given("resumed", &asked.resumed, &answer.resumed)
        }
        (Operation::Stop(asked), Answer::Stop(answer)) => {
            same("ticket", &asked.ticket, &answer.ticket)?;
            same("carrier", &asked.carrier, &answer.carrier)?;
            same_if_given("child", &asked.child, &answer.child)?;
            same("revision", asked.revision, answer.revision)
        }
        _ => Err(Mismatch("operation")),
    }
}

fn resolution(request: &Request, tool: &Tool, answer: &Resolution) -> Result<(), Mismatch> {
    same("tool", &tool.name, &answer.tool)?;
    let written = crate::vocabulary(request.actor.harness)
        .written(tool, &request.cwd)
        .map_err(|_| Mismatch("paths"))?;
    same("paths", written, answer.paths.iter().map(Into::into).collect())?;
    let Some(launch) = &answer.launch else { return Ok(()) };
    same("session", &request.actor.session, &launch.session)?;
    same("parent", &request.actor.agent, &launch.parent)
}
