//! Copilot's hook payloads, and the replies that it takes.
//!
//! No payload has an id for a call, so one is made from the call itself. A dispatch's id is stamped
//! on its prompt, which comes back when the child starts and when the call returns.

use serde_json::{Value, json};
use shepherd_policy::{Harness, Target};

use crate::content::sha256;
use crate::patch::parse_patch;
use crate::payload::Fields;
use crate::reply::{decision, envelope, rerouted, sent_back, without_routing};
use crate::{
    Adapter, Audience, Call, Change, Edit, Event, Kind, Launch, Link, Notices, PayloadError,
    Replacement, Reply, Tool, Variables,
};

/// What starts the last line of a dispatch's prompt. The call's id and `]` follow.
const STAMP: &str = "[shepherd-dispatch ";
const ID_LENGTH: usize = 16;
/// The field of a reply that the model reads. Inside the envelope, it would be dropped.
const CONTEXT: &str = "additionalContext";
const EXPLORERS: [&str; 5] =
    ["explore", "research", "code-review", "security-review", "rubber-duck"];

pub(super) struct Copilot;

impl Adapter for Copilot {
    fn event(&self, payload: &[u8]) -> Result<Option<Event>, PayloadError> {
        let payload = Fields::parse(payload)?;
        let Some(kind) = kind(&payload)? else { return Ok(None) };
        let describe = |_: &str, agent_type: &str| (Target::of_agent(agent_type), None);
        let mut event = payload.event(Harness::Copilot, kind, describe)?;
        if let Some(Event { session, child: Some(child), .. }) = &mut event {
            // A child's `session_id` is mostly its own id. Its parent's is the nearest to the root.
            let parent = payload.text("parent_agent_id");
            session.id = parent.clone().unwrap_or_else(|| session.id.clone());
            let call = payload.text("prompt").and_then(|prompt| stamp_of(&prompt));
            child.link = Some(Link { call, parent, ..Link::default() });
        }
        Ok(event)
    }

    fn built_in_agents(&self) -> Vec<&'static str> {
        EXPLORERS.into_iter().chain(["general-purpose", "task"]).collect()
    }

    fn hears_only_after_tools(&self) -> bool {
        true
    }

    fn audience(&self, payload: &[u8], output: Option<&str>) -> Audience {
        let heard = ["PostToolUse", "UserPromptSubmit"];
        Audience { user: false, ..crate::notices::audience(payload, output, &heard) }
    }

    fn with_notices(&self, _: &[u8], output: Option<&str>, notices: &Notices) -> Option<String> {
        let earlier = output.and_then(|it| Fields::parse(it.as_bytes()).ok()?.text(CONTEXT));
        let texts: Vec<_> = earlier.into_iter().chain(notices.agent.clone()).collect();
        Some(json!({ CONTEXT: texts.join("\n") }).to_string())
    }

    fn chosen_model(&self, dispatch: &Call) -> Option<String> {
        dispatch.input.get("model")?.as_str().filter(|it| !it.is_empty()).map(str::to_owned)
    }

    fn personal_setup(&self, variable: Variables) -> Option<String> {
        variable(super::HOST.project_variable?)
    }

    fn personal_hooks(&self) -> Option<&'static str> {
        Some(super::SETTINGS)
    }

    fn notice_field(&self) -> &'static str {
        CONTEXT
    }

    fn names_only_parents(&self) -> bool {
        true
    }

    fn compacts_silently(&self) -> bool {
        true
    }

    /// A rewrite carries no decision: `allow` would skip the user's own prompt.
    fn reply(&self, event: Option<&Event>, reply: &Reply) -> Option<String> {
        let call = event.and_then(Event::call);
        let input = call.and_then(|call| rerouted(call, reply).or_else(|| stamped(call, reply)));
        let updated = input.map(|input| ("updatedInput", input));
        Some(match reply {
            Reply::Refuse(reason) => envelope("PreToolUse", decision("deny", reason)),
            Reply::Ask { question, .. } => {
                envelope("PreToolUse", decision("ask", question).into_iter().chain(updated))
            }
            Reply::Context(text) => json!({ CONTEXT: text }).to_string(),
            Reply::SendBack(reason) => sent_back(reason),
            _ => envelope("PreToolUse", [updated?]),
        })
    }
}

fn kind(payload: &Fields<'_>) -> Result<Option<Kind>, PayloadError> {
    let is_child = payload.raw("agent_id").is_some();
    let is_dispatch = || payload.text("tool_name").as_deref() == Some("Agent");
    Ok(match payload.required("hook_event_name")?.as_str() {
        name @ ("PostToolUse" | "PostToolUseFailure") if is_dispatch() => {
            let input = payload.object("tool_input");
            // A child waits for its own children, whichever mode it asks for.
            let running = name == "PostToolUse"
                && !is_child
                && input.text("mode").as_deref() == Some("background");
            let call = input.text("prompt").and_then(|prompt| stamp_of(&prompt));
            call.map(|call| Kind::Launched { call, agent: None, running })
        }
        "PostToolUse" if payload.text("tool_name").as_deref() == Some("read_agent") => {
            Some(Kind::Woken)
        }
        "PostToolUse" | "PostToolUseFailure" => {
            let tool = tool(&payload.required("tool_name")?, payload).ok();
            tool.map(|tool| Kind::Returned { call: call_id(payload, &tool), took: None })
        }
        "UserPromptSubmit" if is_child => Some(Kind::ChildStart),
        "UserPromptSubmit" => payload.text("prompt").map(Kind::Prompted),
        // `SubagentStop` follows.
        "Stop" if is_child => None,
        // Should Copilot try the model again and succeed, the child's next call takes its job back.
        "ErrorOccurred" if is_child => Some(Kind::ChildFailed),
        "PreCompact" if !is_child => Some(Kind::Compacting),
        other => payload.common_kind(other, tool)?.map(|kind| match kind {
            Kind::Call(call) => Kind::Call(Call { id: call_id(payload, &call.tool), ..call }),
            other => other,
        }),
    })
}

/// The same before and after a command or an edit. A dispatch's differs from that of its retry.
fn call_id(payload: &Fields<'_>, tool: &Tool) -> String {
    let raw = |key| payload.raw(key).unwrap_or_default();
    let mut id = sha256(match tool {
        Tool::Shell(command) => command.clone(),
        Tool::Edit(edits) => edits.iter().map(|edit| edit.path.to_string_lossy()).collect(),
        Tool::Dispatch(_) => [raw("session_id"), raw("timestamp"), raw("tool_input")].concat(),
        _ => return String::new(),
    });
    id.truncate(ID_LENGTH);
    id
}

/// A dispatch's input with its stamp and model. The child is briefed when it starts.
fn stamped(call: &Call, reply: &Reply) -> Option<Value> {
    let (Reply::Dispatch { model, .. }, Tool::Dispatch(launch)) = (reply, &call.tool) else {
        return None;
    };
    let mut input = call.input.clone();
    let prompt = format!("{}\n\n{STAMP}{}]", launch.prompt.as_ref()?, call.id);
    input.insert("prompt".into(), prompt.into());
    input.extend(model.iter().map(|model| ("model".into(), model.as_str().into())));
    Some(input.into())
}

/// The last stamp counts, since a model may copy an earlier one into a new prompt.
fn stamp_of(prompt: &str) -> Option<String> {
    Some(prompt.rsplit_once(STAMP)?.1.get(..ID_LENGTH)?.to_owned())
}

fn tool(name: &str, payload: &Fields<'_>) -> Result<Tool, PayloadError> {
    let input = payload.object("tool_input");
    Ok(match name {
        "Write" | "Edit" => edits(payload, &input)?,
        "Bash" => Tool::Shell(without_routing(&input.required("command")?).to_owned()),
        "Agent" => {
            let agent_type = input.required("agent_type")?;
            Tool::Dispatch(Launch {
                target: Target::of_agent(&agent_type),
                is_default: false,
                untraceable: None,
                explores: EXPLORERS.contains(&agent_type.as_str()),
                agent_type,
                name: input.text("description"),
                prompt: Some(input.get("prompt").ok_or(PayloadError::Field("prompt"))?),
                isolated: false,
                serial: false,
            })
        }
        "write_agent" => {
            let message = input.text("agent_id").zip(input.text("message"));
            message.map_or(Tool::Opaque, |(to, text)| Tool::Message { to, text })
        }
        _ => Tool::Opaque,
    })
}

/// `Write` and `Edit` each stand for several of Copilot's tools, which only their input tells apart.
fn edits(payload: &Fields<'_>, input: &Fields<'_>) -> Result<Tool, PayloadError> {
    let patch = payload.raw("tool_input").and_then(|raw| serde_json::from_str::<String>(raw).ok());
    if let Some(patch) = patch {
        return Ok(Tool::Edit(parse_patch(&patch)?));
    }
    if input.text("command").as_deref() == Some("view") {
        return Ok(Tool::Opaque);
    }
    let replacement = || {
        let (old, new) = (input.get("old_str")?, input.get("new_str").unwrap_or_default());
        Some(Change::Replace(vec![Replacement { old, new, all: false }]))
    };
    let change = input.get("file_text").map(Change::Write).or_else(replacement);
    let path = input.required("path")?.into();
    Ok(Tool::Edit(vec![Edit { path, change: change.unwrap_or(Change::Unread) }]))
}
