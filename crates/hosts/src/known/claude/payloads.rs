//! Claude Code's hook payloads, and the replies that it takes.

use serde::Deserialize;
use shepherd_policy::{Harness, Target};

use crate::payload::Fields;
use crate::reply::{context, decision, envelope, rewritten};
use crate::{
    Adapter, Change, Edit, Event, Kind, Launch, Link, PayloadError, Replacement, Reply, Tool,
};

pub(super) const READERS: &[&str] = &[
    "Read",
    "Grep",
    "Glob",
    "LS",
    "LSP",
    "ToolSearch",
    "TodoWrite",
    "AskUserQuestion",
    "TaskOutput",
];

pub(super) struct Claude;

impl Adapter for Claude {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        let payload = Fields::parse(payload)?;
        let is_dispatch = || matches!(payload.text("tool_name").as_deref(), Some("Agent" | "Task"));
        let kind = match payload.required("hook_event_name")?.as_str() {
            "PreToolUse" => match payload.required("tool_name")? {
                name if READERS.contains(&name.as_str()) => return Ok(None),
                name => payload.call(name.clone(), tool(&name, &payload.object("tool_input"))?)?,
            },
            "PostToolUse" | "PostToolUseFailure" if is_dispatch() => {
                let response = payload.object("tool_response");
                let agent = response.text("agentId");
                let running =
                    agent.is_some() && response.text("status").as_deref() != Some("completed");
                Kind::Launched { call: payload.required("tool_use_id")?, agent, running }
            }
            "PostToolBatch" | "Stop" => Kind::Settled,
            "SessionStart" => Kind::SessionStart,
            "SessionEnd" => Kind::SessionEnd,
            "SubagentStart" => Kind::ChildStart,
            "SubagentStop" => Kind::ChildStop,
            // An error of the API has ended a turn, and neither of the other stops follows.
            "StopFailure" if payload.raw("agent_id").is_some() => Kind::ChildStop,
            "StopFailure" => Kind::Settled,
            _ => return Ok(None),
        };
        // The record is written only after the start hook has returned.
        let transcript = payload.text("transcript_path").filter(|_| kind != Kind::ChildStart);
        let describe = |id: &str, agent_type: &str| {
            let record = |path: String| {
                format!("{}/subagents/agent-{id}.meta.json", path.trim_end_matches(".jsonl"))
            };
            (Target::from_address(agent_type), transcript.map(record))
        };
        payload.event(Harness::Claude, kind, describe).map(Some)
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

#[derive(Deserialize)]
struct Substitution {
    old_string: String,
    new_string: String,
    #[serde(default)]
    replace_all: bool,
}

fn tool(name: &str, input: &Fields<'_>) -> Result<Tool, PayloadError> {
    let edit = |key, change: Option<Change>| {
        Ok(Tool::Edit(vec![Edit {
            path: input.required(key)?.into(),
            change: change.unwrap_or(Change::Unread),
        }]))
    };
    let replace = |edits: Vec<Substitution>| {
        let one = |edit: Substitution| Replacement {
            old: edit.old_string,
            new: edit.new_string,
            all: edit.replace_all,
        };
        Change::Replace(edits.into_iter().map(one).collect())
    };
    match name {
        "Write" => edit("file_path", input.get("content").map(Change::Write)),
        "Edit" => {
            let all = input.get("replace_all").unwrap_or(false);
            let texts = input.get("old_string").zip(input.get("new_string"));
            edit(
                "file_path",
                texts.map(|(old, new)| Change::Replace(vec![Replacement { old, new, all }])),
            )
        }
        "MultiEdit" => edit("file_path", input.get("edits").map(replace)),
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
