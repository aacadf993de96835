//! The entries of a `hooks` table, by which a host calls Shepherd.

use serde_json::{Map, Value, json};

use crate::Host;

/// How long a host waits for the hook.
pub(crate) const TIMEOUT_SECONDS: u32 = 30;

/// One entry of a host's `hooks` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// The host's name for the event.
    pub event: &'static str,
    /// The tools that it is limited to.
    pub matcher: Option<&'static str>,
    /// The command, in the host's format.
    pub handler: Value,
    /// Whether a host is guarded without it, and only frees some claims later.
    pub is_optional: bool,
}

impl Hook {
    /// The event that comes before each tool call.
    pub const GUARD: &str = "PreToolUse";

    pub(crate) fn new(event: &'static str, matcher: Option<&'static str>, handler: Value) -> Self {
        let mut hook = Self { event, matcher, handler, is_optional: false };
        // Only this event guards anything. Blocking on the others would keep a session from ending.
        if event == Self::GUARD {
            hook.handler["onFailure"] = json!("block");
        }
        hook
    }

    /// The matcher group that holds this hook alone.
    pub fn group(&self) -> Value {
        match self.matcher {
            Some(matcher) => json!({ "matcher": matcher, "hooks": [self.handler] }),
            None => json!({ "hooks": [self.handler] }),
        }
    }
}

impl Host {
    /// The arguments with which it starts Shepherd.
    pub fn hook_arguments(&self) -> [&'static str; 3] {
        ["hook", "--harness", self.harness.as_str()]
    }

    /// A whole hooks file that finds `shepherd` on `PATH`.
    pub(crate) fn hooks_file(&self) -> Value {
        let entry = |hook: &Hook| (hook.event.to_owned(), json!([hook.group()]));
        let table: Map<String, Value> = (self.hooks)("shepherd").iter().map(entry).collect();
        json!({ "hooks": table })
    }
}
