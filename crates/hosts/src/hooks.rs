//! The entries of a `hooks` table, by which a host calls Shepherd.

use serde_json::{Map, Value, json};

use crate::Host;

/// How long a host waits for the hook.
pub(crate) const TIMEOUT_SECONDS: u32 = 30;

/// The variable that tells the hook that a repository's shared settings have started it.
pub const SHARED_VARIABLE: &str = "SHEPHERD_SHARED";

/// Shell text that runs `shepherd` from `PATH` with `arguments`, and succeeds where there is none.
/// Given the `field` of a reply to say it in, it then says how to get one, once for each clone.
pub fn shared_command(arguments: &[&str], field: Option<&str>) -> String {
    let notice = json!({
        field.unwrap_or_default(): "This repository uses Shepherd, which is not on your PATH, so agents are \
            not guarded. To install it, the user can run: npm install --global shepherd-guard, \
            or: uv tool install shepherd-guard, or in a clone of Shepherd: cargo install --locked \
            --path crates/cli. Then run: shepherd doctor"
    });
    let marker = "\"$(git rev-parse --git-common-dir)/shepherd-notice\"";
    let tell = if field.is_some() {
        format!("mkdir {marker} 2>/dev/null && echo {:?}; ", notice.to_string())
    } else {
        "".into()
    };
    // A host may hand this to the user's login shell. Every shell reads single quotes alike.
    format!(
        "exec /bin/sh -c 'command -v shepherd >/dev/null || {{ {tell}exit 0; }}; \
         export {SHARED_VARIABLE}=1; exec shepherd {}'",
        arguments.join(" ")
    )
}

/// One entry of a host's `hooks` table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hook {
    /// The host's name for the event.
    pub event: &'static str,
    /// The tools that it is limited to.
    pub matcher: Option<&'static str>,
    /// The command, in the host's format.
    pub handler: Value,
    /// Whether tool calls are guarded without it.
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

    /// Its hooks in a form that holds no path of one machine, and so can be committed.
    pub fn shared_hooks(&self) -> Vec<Hook> {
        let mut hooks = (self.hooks)("shepherd");
        for hook in &mut hooks {
            let field = (hook.event == "SessionStart").then(|| self.adapter.notice_field());
            let command = shared_command(&self.hook_arguments(), field);
            hook.handler["command"] = command.into();
            if let Some(handler) = hook.handler.as_object_mut() {
                handler.retain(|key, _| key != "args" && key != "exec");
            }
        }
        hooks
    }

    /// A whole hooks file that finds `shepherd` on `PATH`.
    pub(crate) fn hooks_file(&self) -> Value {
        let hooks = (self.hooks)("shepherd");
        let groups = |event| hooks.iter().filter(|it| it.event == event).map(Hook::group).collect();
        let table: Map<_, _> =
            hooks.iter().map(|it| (it.event.to_owned(), groups(it.event))).collect();
        json!({ "hooks": table })
    }
}
