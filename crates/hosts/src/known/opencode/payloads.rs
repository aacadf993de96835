//! What the plugin sends, and the replies that it takes. Both have the form of Claude Code's, with
//! OpenCode's own tools inside.

use std::path::Path;

use shepherd_policy::{Harness, Target};

use crate::patch::parse_patch;
use crate::payload::{Fields, with_usable_paths};
use crate::reply::{context, decision, envelope, rerouted, without_routing};
use crate::{
    Adapter, Audience, Change, Edit, Event, Kind, Launch, Link, PayloadError, Replacement, Reply,
    Tool,
};

pub(super) struct Opencode;

impl Adapter for Opencode {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        let payload = Fields::parse(payload)?;
        let kind = match payload.required("hook_event_name")?.as_str() {
            "PostToolUse" | "PostToolUseFailure"
                if payload.text("tool_name").as_deref() == Some("task") =>
            {
                let metadata = payload.object("tool_response");
                let (call, agent) = (payload.required("tool_use_id")?, metadata.text("sessionId"));
                Kind::Launched { call, agent, running: metadata.get("background") == Some(true) }
            }
            "UserPromptSubmit" => Kind::Prompted(payload.text("prompt").unwrap_or_default()),
            "Notification" => Kind::Woken,
            other => match payload.common_kind(other, tool)? {
                Some(kind) => kind,
                None => return Ok(None),
            },
        };
        let describe = |_: &str, agent_type: &str| (Target::of_agent(agent_type), None);
        let Some(mut event) = payload.event(Harness::Opencode, kind, describe)? else {
            return Ok(None);
        };
        if let Some(child) = &mut event.child {
            let (call, parent) = (payload.text("dispatch_id"), payload.text("parent_agent_id"));
            child.link = Some(Link { call, parent, ..Link::default() });
        }
        if payload.text("tool_name").as_deref() == Some("bash")
            && let Some(folder) = payload.object("tool_input").text("workdir")
        {
            event.cwd = event.cwd.join(Path::new(&folder));
        }
        with_usable_paths(event).map(Some)
    }

    fn built_in_agents(&self) -> Vec<&'static str> {
        vec!["explore", "general"]
    }

    fn hears_only_after_tools(&self) -> bool {
        true
    }

    fn audience(&self, payload: &[u8], output: Option<&str>) -> Audience {
        let heard = ["PostToolUse", "Notification"];
        Audience { user: false, ..crate::notices::audience(payload, output, &heard) }
    }

    fn notice_field(&self) -> &'static str {
        "additionalContext"
    }

    /// A plugin cannot ask the user. A child is briefed when it starts.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        Some(match reply {
            Reply::Refuse(reason) | Reply::Ask { refusal: reason, .. } => {
                envelope("PreToolUse", decision("deny", reason))
            }
            Reply::Dispatch { model, .. } => {
                envelope("PreToolUse", [("model", model.clone()?.into())])
            }
            Reply::Context(text) => context(event, text),
            _ => envelope("PreToolUse", [("updatedInput", rerouted(event?.call()?, reply)?)]),
        })
    }
}

fn tool(name: &str, payload: &Fields<'_>) -> Result<Tool, PayloadError> {
    let input = payload.object("tool_input");
    let edit = |change: Option<Change>| {
        let path = input.required("filePath")?.into();
        Ok(Tool::Edit(vec![Edit { path, change: change.unwrap_or(Change::Unread) }]))
    };
    let replacement = || {
        let all = input.get("replaceAll").unwrap_or(false);
        Some(Replacement { old: input.get("oldString")?, new: input.get("newString")?, all })
    };
    match name {
        "write" => edit(input.get("content").map(Change::Write)),
        "edit" => edit(replacement().map(|one| Change::Replace(vec![one]))),
        "apply_patch" => {
            let patch =
                input.raw("patchText").and_then(|it| serde_json::from_str::<String>(it).ok());
            Ok(Tool::Edit(parse_patch(&patch.ok_or(PayloadError::Field("patchText"))?)?))
        }
        "bash" => Ok(Tool::Shell(without_routing(&input.required("command")?).to_owned())),
        "task" if payload.get("wakes_child") == Some(true) => {
            let text = input.text("prompt").unwrap_or_default();
            Ok(Tool::Message { to: input.required("task_id")?, text })
        }
        "task" => {
            let agent_type = input.required("subagent_type")?;
            Ok(Tool::Dispatch(Launch {
                target: Target::of_agent(&agent_type),
                is_default: false,
                untraceable: None,
                explores: agent_type == "explore",
                agent_type,
                name: input.text("description"),
                prompt: Some(input.get("prompt").ok_or(PayloadError::Field("prompt"))?),
                isolated: false,
                serial: false,
            }))
        }
        _ => Ok(Tool::Opaque),
    }
}
