//! A stand-in for Claude Code: it sends the real hook the payloads that the host would, and obeys
//! the replies.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

/// A scratch repository in which `shepherd init` has been run.
pub(super) struct Host {
    scratch: PathBuf,
    pub(super) repo: PathBuf,
    /// The variables that `init` put in the host's settings.
    settings_env: Map<String, Value>,
}

/// An agent's name in the demo, which is also its id. `main` is the main agent.
#[derive(Clone, Copy)]
pub(super) struct Agent {
    pub(super) name: &'static str,
    pub(super) agent_type: &'static str,
}

/// What a tool gave back to the agent: its output, or else why it failed.
pub(super) type ToolResult = Result<String, String>;

impl Host {
    pub(super) fn start(scratch: &Path, files: &[(&str, &str)]) -> Result<Self> {
        let scratch = scratch.canonicalize()?;
        let mut host = Self { repo: scratch.join("bookmarks"), scratch, settings_env: Map::new() };
        fs::create_dir_all(host.scratch.join("tmp"))?;
        fs::create_dir_all(host.scratch.join("home"))?;
        files.iter().try_for_each(|(path, content)| put(&host.repo.join(path), content))?;
        let commit = [
            "-c",
            "user.name=demo",
            "-c",
            "user.email=demo@example.invalid",
            "commit",
            "-qm",
            "Start",
        ];
        for args in [&["init", "-q"][..], &["add", "."], &commit] {
            succeed(host.command("git").args(args))?;
        }
        host.shepherd(&["init", "--harness", "claude"])?;
        let settings: Value =
            serde_json::from_slice(&fs::read(host.repo.join(".claude/settings.local.json"))?)?;
        host.settings_env = settings["env"].as_object().cloned().unwrap_or_default();
        Ok(host)
    }

    /// Runs `shepherd` as the user would.
    pub(super) fn shepherd(&self, args: &[&str]) -> Result<String> {
        succeed(self.command(std::env::current_exe()?).args(args))
    }

    pub(super) fn dispatch(&self, parent: Agent, child: Agent, prompt: &str) -> Result<ToolResult> {
        let input = json!({
            "subagent_type": child.agent_type,
            "description": child.name,
            "prompt": prompt,
        });
        if let Err(refusal) = self.ask(parent, "Agent", child.name, input)? {
            return Ok(Err(refusal));
        }
        self.hook(child, json!({ "hook_event_name": "SubagentStart" }))?;
        let record = self.scratch.join(format!("session/subagents/agent-{}.meta.json", child.name));
        put(&record, &json!({ "toolUseId": child.name }).to_string())?;
        Ok(Ok(String::new()))
    }

    pub(super) fn stop(&self, child: Agent) -> Result<()> {
        self.hook(child, json!({ "hook_event_name": "SubagentStop" })).map(drop)
    }

    pub(super) fn write(&self, agent: Agent, path: &str, content: &str) -> Result<ToolResult> {
        let path = self.repo.join(path);
        match self.ask(agent, "Write", "write", json!({ "file_path": path, "content": content }))? {
            Ok(_) => put(&path, content).map(|()| Ok(String::new())),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    pub(super) fn shell(&self, agent: Agent, command: &str) -> Result<ToolResult> {
        let input = match self.ask(agent, "Bash", "shell", json!({ "command": command }))? {
            Ok(input) => input,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let quoted = input["command"].as_str().unwrap_or_default().replace('\'', r#"'"'"'"#);
        let script = format!("eval '{quoted}' < /dev/null && pwd -P >| /dev/null");
        let output = self.command(std::env::current_exe()?).args(["--shell", &script]).output()?;
        Ok(if output.status.success() { Ok(said(&output)) } else { Err(said(&output)) })
    }

    /// The input that the tool runs with, or the hook's refusal.
    fn ask(
        &self,
        agent: Agent,
        tool: &str,
        id: &str,
        input: Value,
    ) -> Result<Result<Value, String>> {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "tool_name": tool,
            "tool_use_id": id,
            "tool_input": input,
        });
        let reply = self.hook(agent, payload)?;
        let reply = &reply["hookSpecificOutput"];
        Ok(match reply["permissionDecisionReason"].as_str() {
            Some(reason) => Err(reason.to_owned()),
            None => Ok(reply.get("updatedInput").cloned().unwrap_or(input)),
        })
    }

    fn hook(&self, agent: Agent, mut payload: Value) -> Result<Value> {
        payload["session_id"] = json!("demo");
        payload["transcript_path"] = json!(self.scratch.join("session.jsonl"));
        payload["cwd"] = json!(self.repo);
        if agent.name != "main" {
            payload["agent_id"] = json!(agent.name);
            payload["agent_type"] = json!(agent.agent_type);
        }
        let mut command = self.command(std::env::current_exe()?);
        let mut hook = command
            .args(["hook", "--harness", "claude"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        hook.stdin
            .take()
            .context("the hook has no input")?
            .write_all(payload.to_string().as_bytes())?;
        let output = hook.wait_with_output()?;
        ensure!(output.status.success(), "the hook ended with {}", output.status);
        Ok(if output.stdout.is_empty() {
            Value::Null
        } else {
            serde_json::from_slice(&output.stdout)?
        })
    }

    /// Nothing of the user's own environment reaches the demo, but for where programs are.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.repo)
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", self.scratch.join("home")).env("TMPDIR", self.scratch.join("tmp"));
        command.envs(
            self.settings_env.iter().filter_map(|(name, value)| Some((name, value.as_str()?))),
        );
        command
    }
}

fn put(path: &Path, content: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, content)?)
}

fn said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).trim_end().to_owned()
}

fn succeed(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("{program} cannot be started"))?;
    ensure!(output.status.success(), "{program} failed: {}", said(&output));
    Ok(said(&output))
}
