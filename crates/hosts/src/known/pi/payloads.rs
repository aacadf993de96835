//! Pi, whose payloads are the requests that its extension sends.

use std::path::{Path, PathBuf};

use serde_json::json;
use shepherd_policy::{Session, Target, without_dots};

use super::{HOST, path, subagent};
use crate::exchange::{self, PathError, Request, Vocabulary};
use crate::payload::Fields;
use crate::reply::rewritten;
use crate::{
    Adapter, Change, Child, Edit, Event, Kind, Launch, MAX_PAYLOAD_BYTES, PayloadError,
    Replacement, Reply, Tool,
};

/// The agents of pi-subagents that are meant only to look around.
const EXPLORERS: [&str; 5] = ["scout", "researcher", "reviewer", "oracle", "evidence-auditor"];

/// What the extension sends the hook once a tool that writes has run. It expects no answer.
#[derive(serde::Deserialize)]
struct Returned {
    /// The call's id.
    returned: String,
    actor: exchange::Identity,
    cwd: PathBuf,
}

pub(crate) struct Pi;

impl Adapter for Pi {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        if payload.len() > MAX_PAYLOAD_BYTES {
            return Err(PayloadError::TooLarge);
        }
        if let Ok(Returned { returned: call, actor, cwd }) = serde_json::from_slice(payload) {
            let child = actor.agent.map(|id| Child {
                id,
                agent_type: String::new(),
                target: Target::OffFlock,
                link: None,
                record: None,
            });
            let session = Session { harness: actor.harness, id: actor.session };
            return Ok(Some(Event {
                session,
                child,
                cwd,
                kind: Kind::Returned { call, took: None },
            }));
        }
        serde_json::from_slice::<Request>(payload).map_err(PayloadError::NotJson)?.event()
    }

    fn built_in_agents(&self) -> Vec<&'static str> {
        EXPLORERS.into_iter().chain(["worker", "delegate"]).collect()
    }

    /// A refusal is what Pi takes from a `tool_call` handler.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        let reply = match reply {
            Reply::Silent | Reply::SendBack(_) => return None,
            Reply::Refuse(reason) | Reply::Ask { refusal: reason, .. } => {
                json!({"block": true, "reason": reason})
            }
            Reply::Route(_) | Reply::Dispatch { .. } => {
                json!({"input": rewritten(event, reply, self.dispatch_tool().1)?})
            }
            Reply::Context(text) => json!({"context": text}),
        };
        Some(reply.to_string())
    }
}

impl Vocabulary for Pi {
    fn dispatch_tool(&self) -> (&'static str, &'static str) {
        (subagent::TOOL, "task")
    }

    fn written(&self, tool: &exchange::Tool, cwd: &Path) -> Result<Vec<PathBuf>, PathError> {
        if !matches!(tool.name.as_str(), "write" | "edit") {
            return Ok(Vec::new());
        }
        let input = Fields::parse(tool.input.get().as_bytes()).unwrap_or_default();
        let path: String = input.get("path").ok_or(PathError::Missing)?;
        let expanded = path::expand(tool.home.as_deref(), &path).ok_or(PathError::Unclear(path))?;
        Ok(vec![without_dots(&cwd.join(expanded))])
    }

    fn read(&self, tool: &exchange::Tool, cwd: &Path) -> Result<Tool, PayloadError> {
        let written = self.written(tool, cwd)?.pop();
        subagent::vet(tool).map_err(PayloadError::Unguarded)?;
        let input = Fields::parse(tool.input.get().as_bytes())?;
        Ok(match (tool.name.as_str(), written) {
            (name, Some(path)) => {
                let change = change(name, &input).unwrap_or(Change::Unread);
                Tool::Edit(vec![Edit { path, change }])
            }
            ("bash", _) => Tool::Shell(input.required("command")?),
            (subagent::TOOL, _) if input.raw("action").is_none() => Tool::Dispatch(launch(&input)?),
            // The extension has put the child ticket in place of the provider's id.
            (subagent::TOOL, _)
                if let Some((to, text)) = input.text("id").zip(input.text("message")) =>
            {
                Tool::Message { to, text }
            }
            _ => Tool::Opaque,
        })
    }
}

fn change(tool: &str, input: &Fields<'_>) -> Option<Change> {
    if tool == "write" {
        return input.get("content").map(Change::Write);
    }
    let replacement = |edit: &Fields<'_>| {
        Some(Replacement { old: edit.get("oldText")?, new: edit.get("newText")?, all: false })
    };
    input.list("edits", replacement).map(Change::Replace)
}

/// The agent type is the name that the child will find in its own prompt.
fn launch(input: &Fields<'_>) -> Result<Launch, PayloadError> {
    let asked = input.required("agent")?;
    let (target, agent_type) = match (asked.trim(), Target::from_address(asked.trim())) {
        ("worker" | "developer" | "develop" | "implementer", _) => {
            (Target::Foreign, "worker".into())
        }
        ("advisor", _) => (Target::Foreign, "oracle".into()),
        (_, Target::Role(role)) => (Target::Role(role), HOST.children.address(role)),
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
