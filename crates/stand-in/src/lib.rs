//! A stand-in for Claude Code: the payloads that it sends a hook, their order, and the script that
//! it wraps a command in. The caller starts the hook, so the demo, `doctor` and tests all share it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Value, json};

/// The host's name for `--harness`.
pub const HARNESS: &str = "claude";
/// The settings file whose `env` the host gives to every hook and command.
pub const SETTINGS: &str = ".claude/settings.local.json";

/// A session's main agent, or a child.
#[derive(Debug, Clone)]
pub struct Agent {
    /// The session's id.
    pub session: String,
    /// The folder in which the host keeps its sessions' files.
    pub records: PathBuf,
    /// The folder that it stands in.
    pub cwd: PathBuf,
    /// A child's id and agent type.
    pub child: Option<(String, String)>,
}

impl Agent {
    /// The main agent of a session.
    pub fn main(session: &str, records: &Path, cwd: &Path) -> Self {
        Self { session: session.into(), records: records.into(), cwd: cwd.into(), child: None }
    }

    /// A child in the same session.
    pub fn child(&self, id: &str, agent_type: &str) -> Self {
        Self { child: Some((id.into(), agent_type.into())), ..self.clone() }
    }

    /// The payload of the event with this name.
    pub fn event(&self, name: &str) -> Value {
        let transcript = self.records.join(format!("{}.jsonl", self.session));
        let mut payload = json!({
            "session_id": self.session, "transcript_path": transcript.to_string_lossy(),
            "cwd": self.cwd.to_string_lossy(), "hook_event_name": name,
        });
        if let Some((id, agent_type)) = &self.child {
            (payload["agent_id"], payload["agent_type"]) = (json!(id), json!(agent_type));
        }
        if name == "SessionStart" {
            payload["source"] = json!("startup");
        }
        payload
    }

    /// The payload before a tool runs. `id` names the call.
    pub fn call(&self, id: &str, tool: &str, input: Value) -> Value {
        let mut payload = self.event("PreToolUse");
        (payload["tool_name"], payload["tool_input"]) = (json!(tool), input);
        (payload["tool_use_id"], payload["permission_mode"]) = (json!(id), json!("default"));
        payload
    }

    /// The call that reads a file.
    pub fn reading(&self, id: &str, path: impl AsRef<Path>) -> Value {
        self.call(id, "Read", json!({"file_path": self.cwd.join(path).to_string_lossy()}))
    }

    /// The call that writes a file.
    pub fn writing(&self, id: &str, path: impl AsRef<Path>, content: &str) -> Value {
        let file = self.cwd.join(path);
        self.call(id, "Write", json!({"file_path": file.to_string_lossy(), "content": content}))
    }

    /// The call that runs a shell command.
    pub fn running(&self, id: &str, command: &str) -> Value {
        self.call(id, "Bash", json!({"command": command}))
    }

    /// The call that dispatches a child.
    pub fn dispatching(&self, id: &str, agent_type: &str, name: &str, prompt: &str) -> Value {
        let input = json!({"subagent_type": agent_type, "description": name, "prompt": prompt});
        self.call(id, "Agent", input)
    }

    /// Starts the child of an allowed dispatch in the background, with `hook` answering each event.
    /// Gives the child and the answer to its start.
    pub fn start<T>(
        &self,
        call: &Value,
        id: &str,
        mut hook: impl FnMut(&Value) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        let child =
            self.child(id, call["tool_input"]["subagent_type"].as_str().unwrap_or_default());
        let answer = hook(&child.event("SubagentStart"))?;
        self.record(call, id)?;
        hook(&returned(call, json!({"status": "async_launched", "agentId": id})))
            .map(|_| (child, answer))
    }

    /// Writes the file that links the child `id` to the call that dispatched it.
    pub fn record(&self, call: &Value, id: &str) -> io::Result<()> {
        let mut record = json!({"toolUseId": call["tool_use_id"]});
        if let Some((parent, _)) = &self.child {
            record["parentAgentId"] = json!(parent);
        }
        let folder = self.records.join(&self.session).join("subagents");
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("agent-{id}.meta.json")), record.to_string())
    }
}

/// The payload after a call has given `response`.
pub fn returned(call: &Value, response: Value) -> Value {
    let mut payload = call.clone();
    (payload["hook_event_name"], payload["tool_response"]) = (json!("PostToolUse"), response);
    payload
}

/// The payload after a call has failed.
pub fn failed(call: &Value) -> Value {
    let mut payload = call.clone();
    payload["hook_event_name"] = json!("PostToolUseFailure");
    payload
}

/// What a hook has printed, without its envelope; null if it printed nothing.
pub fn reply(output: &[u8]) -> serde_json::Result<Value> {
    if output.trim_ascii().is_empty() {
        return Ok(Value::Null);
    }
    let mut whole: Value = serde_json::from_slice(output)?;
    Ok(if sends_back(&whole) { whole } else { whole["hookSpecificOutput"].take() })
}

/// Whether `reply` keeps an agent from stopping.
pub fn sends_back(reply: &Value) -> bool {
    reply["decision"] == "block"
}

/// Whether `reply` forbids the call outright.
pub fn is_refusal(reply: &Value) -> bool {
    reply["permissionDecision"] == "deny"
}

/// The input that a call runs with after `reply`, or why it does not run. The user says no to every
/// question.
pub fn obey(call: &Value, reply: &Value) -> Result<Value, String> {
    match reply["permissionDecisionReason"].as_str() {
        Some(reason) => Err(reason.to_owned()),
        None => Ok(reply.get("updatedInput").unwrap_or(&call["tool_input"]).clone()),
    }
}

/// The script that the shell prefix is handed for a command. It notes its last folder in `cwd_file`.
pub fn script(command: &str, cwd_file: &str) -> String {
    let quoted = command.replace('\'', r#"'"'"'"#);
    format!("true && eval '{quoted}' < /dev/null && pwd -P >| {cwd_file}")
}
