//! Which host events call Shepherd, and how.

use serde_json::{Map, Value, json};
use shepherd_policy::Harness;

const TIMEOUT_SECONDS: u32 = 30;
/// Codex allows no more at the end of a session.
const CODEX_SESSION_END_SECONDS: u32 = 3;

const CLAUDE_DISPATCH: Option<&str> = Some("Agent|Task");
const CLAUDE_EVENTS: &[(&str, Option<&str>)] = &[
    ("PreToolUse", None),
    ("PostToolUse", CLAUDE_DISPATCH),
    ("PostToolUseFailure", CLAUDE_DISPATCH),
    // The only sign of a dispatch that the user's own rules denied.
    ("PostToolBatch", None),
    ("SessionStart", None),
    ("SessionEnd", None),
    ("SubagentStart", None),
    ("SubagentStop", None),
    ("Stop", None),
    // The only sign of a background child that an error of the API has ended.
    ("StopFailure", None),
];

const CODEX_EVENTS: &[(&str, Option<&str>)] = &[
    ("PreToolUse", None),
    // The second generation of the tool is named `collaborationspawn_agent`.
    ("PostToolUse", Some(".*spawn_agent")),
    ("Stop", None),
    ("SessionStart", None),
    ("SessionEnd", None),
    ("SubagentStart", None),
    ("SubagentStop", None),
];

/// One entry of a host's `hooks` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// The host's name for the event.
    pub event: &'static str,
    /// The tools that it is limited to.
    pub matcher: Option<&'static str>,
    /// The command, in the host's format.
    pub handler: Value,
}

impl Hook {
    /// Whether a host is guarded without it, and only frees some claims later.
    pub fn is_optional(&self) -> bool {
        self.event == "StopFailure"
    }

    /// The matcher group that holds this hook alone.
    pub fn group(&self) -> Value {
        match self.matcher {
            Some(matcher) => json!({ "matcher": matcher, "hooks": [self.handler] }),
            None => json!({ "hooks": [self.handler] }),
        }
    }
}

/// The arguments with which a host starts Shepherd.
pub fn hook_arguments(harness: Harness) -> [&'static str; 3] {
    ["hook", "--harness", harness.as_str()]
}

/// The hooks that make `harness` call `program`. Pi has an extension in their place.
pub fn hooks(harness: Harness, program: &str) -> Vec<Hook> {
    let events = match harness {
        Harness::Claude => CLAUDE_EVENTS,
        Harness::Codex => CODEX_EVENTS,
        Harness::Pi => &[],
    };
    let hook =
        |&(event, matcher)| Hook { event, matcher, handler: handler(harness, program, event) };
    events.iter().map(hook).collect()
}

fn handler(harness: Harness, program: &str, event: &str) -> Value {
    let arguments = hook_arguments(harness);
    let mut handler = if harness == Harness::Claude {
        // The exec form skips the shell prefix, so the hook works even when that is broken.
        json!({
            "type": "command",
            "command": program,
            "args": arguments,
            "timeout": TIMEOUT_SECONDS,
        })
    } else {
        let program = shlex::try_quote(program).unwrap_or(program.into());
        let timeout =
            if event == "SessionEnd" { CODEX_SESSION_END_SECONDS } else { TIMEOUT_SECONDS };
        json!({
            "type": "command",
            "command": format!("{program} {}", arguments.join(" ")),
            "timeout": timeout,
        })
    };
    // Only this event guards anything. Blocking on the others would keep a session from ending.
    if event == "PreToolUse" {
        handler["onFailure"] = json!("block");
    }
    handler
}

/// A whole hooks file that finds `shepherd` on `PATH`.
pub(crate) fn hooks_file(harness: Harness) -> Value {
    let entry = |hook: &Hook| (hook.event.to_owned(), json!([hook.group()]));
    let table: Map<String, Value> = hooks(harness, "shepherd").iter().map(entry).collect();
    json!({ "hooks": table })
}
