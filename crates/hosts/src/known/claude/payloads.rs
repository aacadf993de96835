//! Claude Code's hook payloads, and the replies that it takes.

use shepherd_policy::{Harness, Target};

use crate::payload::Fields;
use crate::reply::{context, decision, envelope, rewritten};
use crate::{
    Adapter, Change, Edit, Event, Kind, Launch, Link, PayloadError, Replacement, Reply, Tool,
};

pub(super) struct Claude;

impl Adapter for Claude {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        let payload = Fields::parse(payload)?;
        let is_dispatch = || matches!(payload.text("tool_name").as_deref(), Some("Agent" | "Task"));
        let kind = match payload.required("hook_event_name")?.as_str() {
            "PostToolUse" | "PostToolUseFailure" if is_dispatch() => {
                let response = payload.object("tool_response");
                let agent = response.text("agentId");
                let running =
                    agent.is_some() && response.text("status").as_deref() != Some("completed");
                Kind::Launched { call: payload.required("tool_use_id")?, agent, running }
            }
            // An error of the API has ended a turn, and neither of the other stops follows.
            "StopFailure" if payload.raw("agent_id").is_some() => Kind::ChildStop,
            "StopFailure" | "PostToolBatch" => Kind::Settled,
            other => match payload.common_kind(other, tool)? {
                Some(kind) => kind,
                None => return Ok(None),
            },
        };
        // The record is written only after the start hook has returned.
        let transcript = payload.text("transcript_path").filter(|_| kind != Kind::ChildStart);
        let describe = |id: &str, agent_type: &str| {
            let record = |path: String| {
                format!("{}/subagents/agent-{id}.meta.json", path.trim_end_matches(".jsonl"))
            };
            (Target::from_address(agent_type), transcript.map(record))
        };
        payload.event(Harness::Claude, kind, describe)
    }

    fn link(&self, record: &[u8]) -> Option<Link> {
        let record = Fields::parse(record).ok()?;
        Some(Link {
            call: record.text("toolUseId"),
            name: None,
            parent: record.text("parentAgentId"),
        })
    }

    /// A rewrite carries no decision: `allow` would skip the user's own prompt.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        let updated = rewritten(event, reply, "prompt").map(|input| ("updatedInput", input));
        Some(match reply {
            Reply::Silent => return None,
            Reply::Refuse(reason) => envelope("PreToolUse", decision("deny", reason)),
            Reply::Ask { question, .. } => {
                envelope("PreToolUse", decision("ask", question).into_iter().chain(updated))
            }
            Reply::Route(_) | Reply::Dispatch { .. } => envelope("PreToolUse", [updated?]),
            Reply::Context(text) => context(event, text),
        })
    }
}

fn tool(name: &str, payload: &Fields<'_>) -> Result<Tool, PayloadError> {
    let input = payload.object("tool_input");
    let edit = |key, change: Option<Change>| {
        Ok(Tool::Edit(vec![Edit {
            path: input.required(key)?.into(),
            change: change.unwrap_or(Change::Unread),
        }]))
    };
    let replacement = |edit: &Fields<'_>| {
        let all = edit.get("replace_all").unwrap_or(false);
        Some(Replacement { old: edit.get("old_string")?, new: edit.get("new_string")?, all })
    };
    match name {
        "Write" => edit("file_path", input.get("content").map(Change::Write)),
        "Edit" => edit("file_path", replacement(&input).map(|one| Change::Replace(vec![one]))),
        "MultiEdit" => edit("file_path", input.list("edits", replacement).map(Change::Replace)),
        "NotebookEdit" => edit("notebook_path", None),
        // Monitor can also watch a socket, and then runs nothing.
        "Monitor" if input.raw("command").is_none() => Ok(Tool::Opaque),
        "Bash" | "Monitor" => input.required("command").map(Tool::Shell),
        "Agent" | "Task" => {
            let agent_type =
                input.text("subagent_type").unwrap_or_else(|| "general-purpose".to_owned());
            Ok(Tool::Dispatch(Launch {
                target: Target::from_address(&agent_type),
                is_default: input.text("subagent_type").is_none(),
                untraceable: None,
                explores: matches!(agent_type.as_str(), "Explore" | "Plan" | "claude-code-guide"),
                agent_type,
                name: input.text("description"),
                prompt: Some(input.get("prompt").ok_or(PayloadError::Field("prompt"))?),
                isolated: input.text("isolation").as_deref() == Some("worktree"),
                serial: false,
            }))
        }
        "Workflow" => Ok(Tool::Workflow),
        "TaskStop" => Ok(input.text("task_id").map_or(Tool::Opaque, Tool::Stop)),
        _ => Ok(Tool::Opaque),
    }
}
