//! Text that goes out beside a reply, and decides nothing.

use serde_json::{Value, json};

use crate::payload::Fields;

/// What to tell, and whom.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notices {
    /// For the agent that the event concerns.
    pub agent: Option<String>,
    /// For the person at the host.
    pub user: Option<String>,
}

/// Who would read a notice in one reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Audience {
    /// The agent that the event concerns.
    pub agent: bool,
    /// The person at the host.
    pub user: bool,
}

/// The audience of an `output` in the envelope that Claude Code and Codex share. `heard` names the
/// events on which the host passes context to the agent.
pub(crate) fn audience(payload: &[u8], output: Option<&str>, heard: &[&str]) -> Audience {
    let is_stopped = parsed(output)["hookSpecificOutput"].get("permissionDecisionReason").is_some();
    let event = event_name(payload).unwrap_or_default();
    Audience { agent: heard.contains(&event.as_str()) && !is_stopped, user: event == "Stop" }
}

/// Such an `output`, with the notices added.
pub(crate) fn added(payload: &[u8], output: Option<&str>, notices: &Notices) -> Option<String> {
    let mut output = parsed(output);
    if let Some(text) = &notices.agent {
        output["hookSpecificOutput"]["hookEventName"] = event_name(payload)?.into();
        append(&mut output["hookSpecificOutput"]["additionalContext"], text);
    }
    if let Some(text) = &notices.user {
        append(&mut output["systemMessage"], text);
    }
    Some(output.to_string())
}

/// Adds `text` to a field of a reply, after any that is there.
pub(crate) fn append(field: &mut Value, text: &str) {
    *field = field.as_str().map_or(text.to_owned(), |earlier| format!("{earlier}\n{text}")).into();
}

pub(crate) fn parsed(output: Option<&str>) -> Value {
    output.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_else(|| json!({}))
}

fn event_name(payload: &[u8]) -> Option<String> {
    Fields::parse(payload).ok()?.text("hook_event_name")
}
