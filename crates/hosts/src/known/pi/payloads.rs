//! Pi, whose payloads are the requests that its extension sends.

use serde::Deserialize;
use serde_json::json;
use shepherd_policy::{Session, Target};

use crate::exchange::{self as exchange, Operation, Request, carrier_of};
use crate::payload::{Fields, kept_input, with_usable_paths};
use crate::reply::rewritten;
use crate::{
    Adapter, Call, Change, Child, Edit, Event, Kind, Launch, Link, MAX_PAYLOAD_BYTES, PayloadError,
    Replacement, Reply, Tool,
};

/// The agents of pi-subagents that are meant only to look around.
const EXPLORERS: [&str; 5] = ["scout", "researcher", "reviewer", "oracle", "evidence-auditor"];

pub(super) struct Pi;

impl Adapter for Pi {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        if payload.len() > MAX_PAYLOAD_BYTES {
            return Err(PayloadError::TooLarge);
        }
        let request: Request = serde_json::from_slice(payload).map_err(PayloadError::NotJson)?;
        let (kind, ticket) = match &request.operation {
            Operation::Bind(_) => (Kind::SessionStart, None),
            Operation::Resolve(tool) => (Kind::Call(call(&request, tool)?), None),
            Operation::Start(start) => (Kind::ChildStart, Some(start.ticket.clone())),
            Operation::Stop(stop) if stop.child.is_some() && stop.child == request.actor.agent => {
                (Kind::ChildStop, None)
            }
            // These concern another agent than the one that asks, and are no event of its own.
            Operation::Resume(_) | Operation::Stop(_) => return Ok(None),
        };
        let Request { actor, cwd, .. } = request;
        let child = actor.agent.map(|id| Child {
            id,
            agent_type: actor.role.map(carrier_of).unwrap_or_default(),
            // Never `Foreign`: every child is given a ticket, so one without has no authority.
            target: actor.role.map_or(Target::OffFlock, Target::Role),
            link: Some(Link { call: ticket, ..Link::default() }),
            record: None,
        });
        let session = Session { harness: actor.harness, id: actor.session };
        with_usable_paths(Event { session, child, cwd, kind }).map(Some)
    }

    /// A refusal is what Pi takes from a `tool_call` handler.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        let reply = match reply {
            Reply::Silent => return None,
            Reply::Refuse(reason) | Reply::Ask { refusal: reason, .. } => {
                json!({"block": true, "reason": reason})
            }
            Reply::Route(_) | Reply::Dispatch { .. } => {
                json!({"input": rewritten(event, reply, "task")?})
            }
            Reply::Context(text) => json!({"context": text}),
        };
        Some(reply.to_string())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Substitution {
    old_text: String,
    new_text: String,
}

fn call(request: &Request, asked: &exchange::Tool) -> Result<Call, PayloadError> {
    asked.vet().map_err(|_| PayloadError::Field("input"))?;
    let text = asked.input.get();
    let input = Fields::parse(text.as_bytes())?;
    let written = asked.written_path(&request.cwd).map_err(|_| PayloadError::Field("path"))?;
    let tool = match (asked.name.as_str(), written) {
        (name, Some(path)) => {
            let change = change(name, &input).unwrap_or(Change::Unread);
            Tool::Edit(vec![Edit { path, change }])
        }
        ("bash", _) => Tool::Shell(input.required("command")?),
        (exchange::Tool::SUBAGENT, _) if input.raw("action").is_none() => {
            Tool::Dispatch(launch(&input)?)
        }
        _ => Tool::Opaque,
    };
    let input = kept_input(&tool, text)?;
    Ok(Call { id: request.call.clone().unwrap_or_default(), name: asked.name.clone(), tool, input })
}

fn change(tool: &str, input: &Fields<'_>) -> Option<Change> {
    if tool == "write" {
        return input.get("content").map(Change::Write);
    }
    let one =
        |edit: Substitution| Replacement { old: edit.old_text, new: edit.new_text, all: false };
    Some(Change::Replace(input.get::<Vec<_>>("edits")?.into_iter().map(one).collect()))
}

/// The agent type is the name that the child will find in its own prompt.
fn launch(input: &Fields<'_>) -> Result<Launch, PayloadError> {
    let asked = input.required("agent")?;
    let (target, agent_type) = match (asked.trim(), Target::from_address(asked.trim())) {
        ("worker" | "developer" | "develop" | "implementer", _) => {
            (Target::Foreign, "worker".into())
        }
        ("advisor", _) => (Target::Foreign, "oracle".into()),
        (_, Target::Role(role)) => (Target::Role(role), carrier_of(role)),
        (name, target) => (target, name.to_owned()),
    };
    Ok(Launch {
        target,
        is_default: false,
        untraceable: None,
        explores: EXPLORERS.contains(&agent_type.as_str()),
        agent_type,
        name: None,
        prompt: Some(input.text("task").unwrap_or_default()),
        isolated: input.get("worktree").unwrap_or(false),
        serial: false,
    })
}
