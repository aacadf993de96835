//! The stand-in for Claude Code at work in a [`Sandbox`]. It starts far quicker than the real host.
//!
//! The test's own process is the host, so a child's claim lasts until the child stops.

mod headless;
mod lead;
mod reply;

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};
use shepherd_stand_in::{HARNESS, SETTINGS, returned, script};

pub use self::headless::{DRIVEN_CHANGE, set_up_driving};
pub use self::lead::Rest;
pub use self::reply::Reply;
use crate::{Cmd, Outcome, Sandbox};

/// Runs `shepherd init`, commits everything, and gives later commands the host's variables.
#[track_caller]
pub fn init(sandbox: &mut Sandbox) {
    sandbox.shepherd(&["init", "--harness", HARNESS]).ok();
    sandbox.commit("Set up Shepherd");
    for (name, value) in variables(sandbox) {
        sandbox.set_env(&name, value);
    }
}

/// The variables that `shepherd init` has put in the host's settings.
#[track_caller]
pub fn variables(sandbox: &Sandbox) -> Vec<(String, String)> {
    let settings = sandbox.read_json(SETTINGS);
    let variables = settings["env"].as_object().expect("init sets variables").iter();
    variables.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.into()))).collect()
}

/// An id that no other call or child has, not even in state that an earlier process stored.
pub fn fresh_id() -> String {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| {
        AtomicU64::new(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() * 1_000_000)
    });
    format!("id{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// A main agent or a child, whose every step goes through the real hook.
#[derive(Clone)]
pub struct Agent<'a> {
    sandbox: &'a Sandbox,
    played: shepherd_stand_in::Agent,
}

impl<'a> Agent<'a> {
    /// The main agent of the session with this id.
    pub fn main(sandbox: &'a Sandbox, session: &str) -> Self {
        let played = shepherd_stand_in::Agent::main(session, &sandbox.home(), &sandbox.repo());
        Self { sandbox, played }
    }

    /// The same agent, standing in another folder.
    pub fn within(&self, folder: impl AsRef<Path>) -> Self {
        let mut moved = self.clone();
        moved.played.cwd = self.sandbox.path(folder);
        moved
    }

    /// A child's id.
    pub fn id(&self) -> &str {
        &self.played.child.as_ref().expect("only a child has an id").0
    }

    /// The payload of an event.
    pub fn event(&self, name: &str) -> Value {
        self.played.event(name)
    }

    /// The payload of a call of any tool.
    pub fn payload(&self, tool: &str, input: Value) -> Value {
        self.played.call(&fresh_id(), tool, input)
    }

    /// The payload of a write.
    pub fn writing(&self, path: impl AsRef<Path>) -> Value {
        self.played.writing(&fresh_id(), path, "new\n")
    }

    /// The payload of a shell command.
    pub fn running(&self, command: &str) -> Value {
        self.played.running(&fresh_id(), command)
    }

    /// The payload of a dispatch.
    pub fn dispatching(&self, agent_type: &str, prompt: &str) -> Value {
        self.played.dispatching(&fresh_id(), agent_type, "job", prompt)
    }

    /// Prepares the hook.
    pub fn hook(&self) -> Cmd {
        self.sandbox.shepherd(&["hook", "--harness", HARNESS]).cwd(&self.played.cwd)
    }

    /// Sends the hook a payload.
    #[track_caller]
    pub fn send(&self, payload: &Value) -> Reply {
        Reply::of(self.hook().stdin(payload.to_string()))
    }

    /// Sends the hook an event. An agent that is sent back from its stop only stops again.
    #[track_caller]
    pub fn notify(&self, event: &str) -> Reply {
        let reply = self.send(&self.event(event));
        if shepherd_stand_in::sends_back(&reply.0) { self.notify(event) } else { reply }
    }

    /// Sends the hook an event with further fields.
    #[track_caller]
    pub fn notify_with(&self, event: &str, fields: Value) -> Reply {
        let mut payload = self.event(event);
        for (name, value) in fields.as_object().expect("the fields are an object") {
            payload[name] = value.clone();
        }
        self.send(&payload)
    }

    /// Asks about a call of any tool.
    #[track_caller]
    pub fn call(&self, tool: &str, input: Value) -> Reply {
        self.send(&self.payload(tool, input))
    }

    /// Asks about a write, without making it.
    #[track_caller]
    pub fn write(&self, path: impl AsRef<Path>) -> Reply {
        self.send(&self.writing(path))
    }

    /// Requires that the hook lets a write go, and makes it.
    #[track_caller]
    pub fn put(&self, path: impl AsRef<Path>, content: &str) -> &Self {
        self.send(&self.played.writing(&fresh_id(), &path, content)).passes();
        self.sandbox.write(self.played.cwd.join(path), content);
        self
    }

    /// The payload of an edit that replaces `old` by `new`.
    pub fn editing(&self, path: impl AsRef<Path>, old: &str, new: &str) -> Value {
        let file = self.played.cwd.join(path);
        self.payload("Edit", json!({"file_path": file, "old_string": old, "new_string": new}))
    }

    /// Makes a write or an edit that the hook has been asked about, and tells it so.
    #[track_caller]
    pub fn carry_out(&self, call: &Value) -> &Self {
        let text = |key| call["tool_input"][key].as_str();
        let file = text("file_path").expect("the call names a file");
        let content = match (text("old_string"), text("new_string")) {
            (Some(old), Some(new)) => self.sandbox.read(file).replacen(old, new, 1),
            _ => text("content").unwrap_or_default().to_owned(),
        };
        self.sandbox.write(file, content);
        self.send(&returned(call, json!({}))).silent();
        self
    }

    /// Requires that the hook lets an edit go, makes it, and tells the hook so.
    #[track_caller]
    pub fn edit(&self, path: impl AsRef<Path>, old: &str, new: &str) -> &Self {
        let call = self.editing(path, old, new);
        self.send(&call).passes();
        self.carry_out(&call)
    }

    /// Requires that the hook lets a command go, runs it as the host would, and tells the hook so.
    #[track_caller]
    pub fn run(&self, command: &str) -> Outcome {
        let call = self.running(command);
        self.run_after(&call, self.send(&call).passes())
    }

    /// Runs a command to which the hook gave `reply`, with the user's consent if it asked for that.
    #[track_caller]
    pub fn run_after(&self, call: &Value, reply: &Reply) -> Outcome {
        let input = reply.0.get("updatedInput").unwrap_or(&call["tool_input"]);
        let script = script(input["command"].as_str().unwrap_or_default(), "/dev/null");
        let outcome = self.sandbox.shepherd(&["--shell", &script]).cwd(&self.played.cwd).run();
        self.send(&returned(call, json!({})));
        outcome
    }

    /// Asks about a command, without running it.
    #[track_caller]
    pub fn bash(&self, command: &str) -> Reply {
        self.send(&self.running(command))
    }

    /// Requires that the hook lets a command go, and gives the text that the host would then run.
    #[track_caller]
    pub fn routed(&self, command: &str) -> String {
        self.bash(command).passes().0["updatedInput"]["command"].as_str().unwrap_or(command).into()
    }

    /// Requires that the hook lets a command go, and prepares it as the host would run it.
    #[track_caller]
    pub fn sh(&self, command: &str) -> Cmd {
        let script = script(&self.routed(command), "/dev/null");
        self.sandbox.shepherd(&["--shell", &script]).cwd(&self.played.cwd)
    }

    /// Asks about a dispatch, without starting the child.
    #[track_caller]
    pub fn dispatch(&self, agent_type: &str, prompt: &str) -> Reply {
        self.send(&self.dispatching(agent_type, prompt))
    }

    /// Dispatches a child, starts it, and has it make its first call.
    #[track_caller]
    pub fn spawn(&self, agent_type: &str, prompt: &str) -> Self {
        let call = self.dispatching(agent_type, prompt);
        self.send(&call).passes();
        let started = self.played.start(&call, &fresh_id(), |payload| Ok(self.send(payload)));
        let child = Self { played: started.expect("the home folder is writable").0, ..*self };
        child.call("WebFetch", json!({})).passes();
        child
    }

    /// Spawns a coder with this scope.
    #[track_caller]
    pub fn coder(&self, scope: &str) -> Self {
        self.spawn("shepherd-coder", &format!("Do the work.\nScope: {scope}"))
    }

    /// The child of a dispatch call, with the host's record of where it came from. The hook has not
    /// heard of it yet.
    pub fn child_of(&self, call: &Value) -> Self {
        let child = self.stray(call["tool_input"]["subagent_type"].as_str().unwrap_or_default());
        self.played.record(call, child.id()).expect("the home folder is writable");
        child
    }

    /// A child that no dispatch accounts for.
    pub fn stray(&self, agent_type: &str) -> Self {
        self.resumed(&fresh_id(), agent_type)
    }

    /// The child that has this id already.
    pub fn resumed(&self, id: &str, agent_type: &str) -> Self {
        Self { played: self.played.child(id, agent_type), ..*self }
    }

    /// Requires that each of these paths, which spaces separate, may be written.
    #[track_caller]
    pub fn may_write(&self, paths: &str) -> &Self {
        for path in paths.split(' ') {
            self.write(path).passes();
        }
        self
    }

    /// Requires that `rule` refuses a write to each of these paths, which spaces separate.
    #[track_caller]
    pub fn may_not_write(&self, paths: &str, rule: &str) -> &Self {
        for path in paths.split(' ') {
            let reply = self.write(path);
            assert!(!reply.0.is_null(), "{path} may be written");
            reply.refused(rule);
        }
        self
    }
}
