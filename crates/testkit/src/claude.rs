//! The driver for Claude Code.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::host::{Dispatch, Driver, Launch, Progress, Role, Rule, ToolResult};
use crate::model::{Call, Output, Reply};
use crate::{Cmd, Sandbox, npm, toolchain};

const PACKAGE: &str = "@anthropic-ai/claude-code@2.1.358";

/// Claude Code, headless, for a user who has allowed its editing tools and its shell.
#[derive(Debug, Clone, Copy)]
pub struct Claude;

impl Claude {
    /// Prepares the pinned `claude`, with a made-up key and nothing to call home about.
    pub fn command(sandbox: &Sandbox) -> Cmd {
        sandbox
            .command(program().expect("Claude Code is installed"))
            .env("ANTHROPIC_API_KEY", "made-up-key")
            .env("DISABLE_AUTOUPDATER", "1")
            .env("DISABLE_TELEMETRY", "1")
            .env("DISABLE_ERROR_REPORTING", "1")
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    }

    /// Replaces one list (`allow`, `ask` or `deny`) among the user's permissions.
    pub fn set_permissions(sandbox: &Sandbox, list: &str, rules: &[&str]) {
        change_permissions(sandbox, list, |old| *old = json!(rules));
    }

    /// Turns on its own sandbox, as the user's setting.
    pub fn enable_sandbox(sandbox: &Sandbox) {
        for tool in toolchain::sandbox_tools().expect("the sandbox's tools are installed") {
            sandbox.symlink(&tool, sandbox.bin().join(tool.file_name().expect("it is a file")));
        }
        let path = sandbox.home().join(".claude/settings.json");
        let mut settings = sandbox.read_json(&path);
        settings["sandbox"] = json!({"enabled": true, "failIfUnavailable": true});
        sandbox.write(path, settings.to_string());
    }

    /// The call that loads a tool which Claude Code defers.
    pub fn load_tool(name: &str) -> Call {
        Call::new("ToolSearch", json!({"query": format!("select:{name}")}))
    }
}

fn program() -> Result<PathBuf, String> {
    let modules = npm::install(&[PACKAGE])?;
    Ok(modules.join(format!("@anthropic-ai/claude-code-{}/claude", npm::platform())))
}

fn change_permissions(sandbox: &Sandbox, list: &str, change: impl FnOnce(&mut Value)) {
    let path = sandbox.home().join(".claude/settings.json");
    let mut settings = if path.exists() { sandbox.read_json(&path) } else { json!({}) };
    change(&mut settings["permissions"][list]);
    sandbox.write(path, settings.to_string());
}

/// Claude Code changes only a file that the agent has read.
fn after_reading(file: &Path, call: Call) -> Vec<Call> {
    let read = file.exists().then(|| Call::new("Read", json!({"file_path": file})));
    read.into_iter().chain([call]).collect()
}

impl Driver for Claude {
    fn harness(&self) -> &'static str {
        "claude"
    }

    fn install(&self) -> Result<(), String> {
        program().and_then(|_| toolchain::sandbox_tools()).map(drop)
    }

    fn configure(&self, sandbox: &mut Sandbox, _url: &str) {
        Self::set_permissions(sandbox, "allow", &["Bash", "Read", "Edit", "Write", "NotebookEdit"]);
    }

    fn add_rule(&self, sandbox: &Sandbox, rule: Rule, words: &str) -> bool {
        let list = match rule {
            Rule::Deny => "deny",
            Rule::Ask => "ask",
        };
        change_permissions(sandbox, list, |rules| {
            let old = rules.as_array().into_iter().flatten().cloned();
            *rules = old.chain([json!(format!("Bash({words} *)"))]).collect();
        });
        true
    }

    fn program(&self, sandbox: &Sandbox, url: &str) -> Cmd {
        Self::command(sandbox).env("ANTHROPIC_BASE_URL", url)
    }

    fn launch(&self, sandbox: &Sandbox, launch: &Launch) -> Cmd {
        self.program(sandbox, launch.url)
            .args(["-p", launch.prompt, "--output-format", "stream-json", "--verbose"])
            .args(["--permission-mode", "manual"])
            .args(launch.resume.then_some("--continue"))
            .args(launch.args)
    }

    fn interactive(&self, sandbox: &Sandbox, url: &str) -> Option<(Cmd, &'static str)> {
        // As it is once the user has been through the first start and has trusted the folder.
        let state = json!({
            "hasCompletedOnboarding": true,
            "theme": "dark",
            "customApiKeyResponses": {"approved": ["made-up-key"], "rejected": []},
            "projects": {sandbox.repo().to_str()?: {"hasTrustDialogAccepted": true}},
        });
        sandbox.write(sandbox.home().join(".claude.json"), state.to_string());
        let command = Self::command(sandbox).env("ANTHROPIC_BASE_URL", url);
        Some((command.args(["--permission-mode", "manual"]), "for shortcuts"))
    }

    fn write(&self, dir: &Path, path: &str, content: &str) -> Vec<Call> {
        let file = dir.join(path);
        after_reading(&file, Call::new("Write", json!({"file_path": file, "content": content})))
    }

    fn edit(&self, dir: &Path, path: &str, old: &str, new: &str) -> Vec<Call> {
        let file = dir.join(path);
        let input = json!({"file_path": file, "old_string": old, "new_string": new});
        after_reading(&file, Call::new("Edit", input))
    }

    fn shell(&self, command: &str) -> Call {
        Call::new("Bash", json!({"command": command}))
    }

    fn has_foreground(&self) -> bool {
        true
    }

    fn holds_stop(&self) -> bool {
        true
    }

    fn dispatch(&self, Dispatch { job, prompt, name }: &Dispatch) -> Call {
        let agent_type = match job.role {
            Role::Flock(role) => format!("shepherd-{role}"),
            Role::Explorer => "Explore".to_owned(),
            Role::General => "general-purpose".to_owned(),
            Role::Named(name) => name.to_owned(),
        };
        let mut input = job.extra.clone();
        input.insert("subagent_type".into(), json!(agent_type));
        input.insert("description".into(), json!(name));
        input.insert("prompt".into(), json!(prompt));
        input.insert("run_in_background".into(), json!(!job.foreground));
        Call::new("Agent", input)
    }

    fn hears_with_a_report(&self) -> bool {
        true
    }

    fn resume(&self, dispatched: &ToolResult, prompt: &str) -> Vec<Call> {
        let (_, rest) =
            dispatched.text.split_once("agentId: ").expect("the result names the child");
        let id = rest.split_whitespace().next();
        let message = json!({"to": id, "message": prompt, "summary": "One more thing"});
        vec![Self::load_tool("SendMessage"), Call::new("SendMessage", message)]
    }

    fn wait(&self, is_main: bool, _children: &[ToolResult]) -> Reply {
        // The main agent is woken by a child's report. A child that ends its turn has stopped.
        if is_main { Reply::text("Waiting.") } else { Reply::calls([self.shell("sleep 0.2")]) }
    }

    fn interpret(&self, call: &Call, Output { text, is_error }: Output) -> Progress {
        let code = match text.strip_prefix("Exit code ") {
            _ if call.name != "Bash" => None,
            _ if !is_error => Some(0),
            rest => rest.and_then(|rest| rest.split_whitespace().next()?.parse().ok()),
        };
        Progress::Done(ToolResult { succeeded: !is_error, code, text })
    }

    fn full_context(&self) -> u64 {
        990_000
    }
}
