//! The driver for Codex.

mod app_server;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::host::{Dispatch, Driver, Launch, Progress, Role, Rule, ToolResult};
use crate::model::{Call, Output, Reply};
use crate::{Cmd, Sandbox, npm};

const PACKAGE: &str = "@openai/codex@0.177.3";
const COMPACT_AT: u64 = 100_000;
/// The longest that Codex lets a command run before it hands control back to the model.
const YIELD_MS: u64 = 30_000;

/// Codex, headless, in its default `workspace-write` sandbox. The model decides on the tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Codex {
    /// Direct tool calls, and the first generation of dispatch.
    V1,
    /// Tools called from JavaScript, and the second generation of dispatch.
    V2,
}

impl Codex {
    /// Prepares the pinned `codex`, with a made-up key.
    pub fn command(sandbox: &Sandbox) -> Cmd {
        sandbox.command(program().expect("Codex is installed")).env("SCRIPTED_KEY", "made-up-key")
    }

    /// The `bwrap` that comes with it. It prefers one on `PATH`.
    pub fn bubblewrap() -> PathBuf {
        program().expect("Codex is installed").with_file_name("../codex-resources/bwrap")
    }

    /// The main agent's model.
    pub fn model(self) -> &'static str {
        match self {
            Self::V1 => "gpt-5.5",
            Self::V2 => "gpt-6.3-astra",
        }
    }

    /// Appends a line to the user's own rules.
    pub fn add_rule_line(sandbox: &Sandbox, line: &str) {
        let path = sandbox.home().join(".codex/rules/default.rules");
        let old = if path.exists() { sandbox.read(&path) } else { String::new() };
        sandbox.write(path, format!("{old}{line}\n"));
    }

    /// An `apply_patch` call with these lines between the patch's first and last.
    pub fn patch(self, body: &str) -> Call {
        self.tool("apply_patch", json!(format!("*** Begin Patch\n{body}*** End Patch\n")))
    }

    /// A call to any tool but those for dispatch.
    pub fn tool(self, name: &str, input: Value) -> Call {
        match self {
            Self::V1 => Call::new(name, input),
            Self::V2 => Self::script(&format!(
                "text(JSON.stringify({{result: await tools.{name}({input})}}))"
            )),
        }
    }

    /// Runs JavaScript under [`Codex::V2`]. It reports by printing `{"result": …}`.
    pub fn script(source: &str) -> Call {
        Call::new("exec", format!("// @exec: {{\"yield_time_ms\": 170000}}\n{source}"))
    }

    fn team_tool(self, name: &str, input: impl Into<Value>) -> Call {
        Call::new(name, input).within(match self {
            Self::V1 => "multi_agent_v1",
            Self::V2 => "collaboration",
        })
    }

    fn still_running(self, output: &str, session: i64) -> Progress {
        let input = json!({"session_id": session, "chars": "", "yield_time_ms": YIELD_MS});
        Progress::Running(output.to_owned(), self.tool("write_stdin", input))
    }

    /// Reads the output of the script that [`Codex::tool`] wrote.
    fn interpret_script(self, text: String) -> Progress {
        let printed =
            text.lines().find_map(|line| line.parse::<Value>().ok()?.get("result").cloned());
        let Some(result) = printed else { return Progress::Done(ToolResult::new(false, text)) };
        let output = result["output"].as_str().unwrap_or_default();
        match (result["exit_code"].as_i64(), result["session_id"].as_i64()) {
            (Some(code), _) => Progress::Done(ToolResult::exited(code as i32, output)),
            (None, Some(session)) => self.still_running(output, session),
            (None, None) => Progress::Done(ToolResult::new(true, result.to_string())),
        }
    }

    /// Reads a direct shell call's output: lines about the process, then what it printed.
    fn interpret_command(self, text: String) -> Progress {
        let (head, output) = text.split_once("\nOutput:\n").unwrap_or_default();
        let number = |label| head.lines().find_map(|line| line.strip_prefix(label)?.parse().ok());
        match (number("Process exited with code "), number("Process running with session ID ")) {
            (Some(code), _) => Progress::Done(ToolResult::exited(code, output)),
            (None, Some(session)) => self.still_running(output, session.into()),
            (None, None) => Progress::Done(ToolResult::new(false, text)),
        }
    }
}

fn program() -> Result<PathBuf, String> {
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-musl" };
    let (platform, arch) = (npm::platform(), std::env::consts::ARCH);
    let binary = format!("@openai/codex-{platform}/vendor/{arch}-{system}/bin/codex");
    Ok(npm::install(&[PACKAGE])?.join(binary))
}

/// How later calls address the child that a dispatch started.
fn address(dispatched: &ToolResult) -> Value {
    let result = dispatched.json();
    result.get("task_name").unwrap_or(&result["agent_id"]).clone()
}

impl Driver for Codex {
    fn harness(&self) -> &'static str {
        "codex"
    }

    fn install(&self) -> Result<(), String> {
        program().map(drop)
    }

    fn configure(&self, sandbox: &mut Sandbox, url: &str) {
        let (model, repo) = (self.model(), json!(sandbox.repo()));
        // The sandbox's HOME is under /tmp, which a real one is not.
        let config = format!(
            r#"model = "{model}"
model_provider = "scripted"
sandbox_mode = "workspace-write"
model_auto_compact_token_limit = {COMPACT_AT}
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[analytics]
enabled = false

[feedback]
enabled = false

[agents]
max_depth = 3
max_threads = 12

[sandbox_workspace_write]
exclude_slash_tmp = true

[projects.{repo}]
trust_level = "trusted"
"#
        );
        sandbox.write(sandbox.home().join(".codex/config.toml"), config);
    }

    fn after_init(&self, sandbox: &Sandbox) {
        app_server::trust_hooks(sandbox);
    }

    fn add_rule(&self, sandbox: &Sandbox, rule: Rule, words: &str) -> bool {
        let decision = match rule {
            Rule::Deny => "forbidden",
            Rule::Ask => "prompt",
        };
        let pattern: Value = words.split(' ').collect();
        let line = format!("prefix_rule(pattern={pattern}, decision=\"{decision}\")");
        Self::add_rule_line(sandbox, &line);
        true
    }

    /// Its own sandbox cannot start without namespaces.
    fn container_args(&self) -> &'static [&'static str] {
        &["--sandbox", "danger-full-access"]
    }

    fn program(&self, sandbox: &Sandbox, _url: &str) -> Cmd {
        Self::command(sandbox)
    }

    fn launch(&self, sandbox: &Sandbox, launch: &Launch) -> Cmd {
        let resume: &[&str] = if launch.resume { &["resume", "--last"] } else { &[] };
        Self::command(sandbox)
            .args(["exec", "--json"])
            .args(launch.args)
            .args(resume)
            .arg(launch.prompt)
    }

    fn interactive(&self, sandbox: &Sandbox, _url: &str) -> Option<(Cmd, &'static str)> {
        // Its shared server would outlive the test, and copy the whole package into the sandbox.
        let flags = ["--no-daemon", "-a", "on-request"];
        Some((Self::command(sandbox).args(flags), "default ·"))
    }

    fn write(&self, _dir: &Path, path: &str, content: &str) -> Vec<Call> {
        let lines: String = content.lines().map(|line| format!("+{line}\n")).collect();
        vec![self.patch(&format!("*** Add File: {path}\n{lines}"))]
    }

    fn edit(&self, _dir: &Path, path: &str, old: &str, new: &str) -> Vec<Call> {
        let added: String = new.lines().map(|line| format!("+{line}\n")).collect();
        vec![self.patch(&format!("*** Update File: {path}\n@@\n-{old}\n{added}"))]
    }

    fn shell(&self, command: &str) -> Call {
        self.tool("exec_command", json!({"cmd": command, "yield_time_ms": YIELD_MS}))
    }

    fn needs_label(&self) -> bool {
        true
    }

    fn holds_stop(&self) -> bool {
        true
    }

    fn dispatch(&self, Dispatch { job, prompt, name }: &Dispatch) -> Call {
        let agent_type = match job.role {
            Role::Flock(role) => format!("shepherd:{role}"),
            Role::Explorer => "explorer".to_owned(),
            Role::General => "worker".to_owned(),
            Role::Named(name) => name.to_owned(),
        };
        let mut input = job.extra.clone();
        input.insert("agent_type".into(), json!(agent_type));
        input.insert("message".into(), json!(prompt));
        if *self == Self::V2 {
            input.insert("task_name".into(), json!(name));
            input.entry("fork_turns").or_insert(json!("none"));
        }
        self.team_tool("spawn_agent", input)
    }

    fn agent_definition(&self, name: &str) -> (String, String) {
        let fields = "description = \"The user's own.\"\ndeveloper_instructions = \"Do as asked.\"";
        (format!(".codex/agents/{name}.toml"), format!("name = \"{name}\"\n{fields}\n"))
    }

    fn hears_with_a_report(&self) -> bool {
        true
    }

    fn resume(&self, dispatched: &ToolResult, prompt: &str) -> Vec<Call> {
        let tool = match self {
            Self::V1 => "send_input",
            Self::V2 => "followup_task",
        };
        vec![self.team_tool(tool, json!({"target": address(dispatched), "message": prompt}))]
    }

    fn wait(&self, _is_main: bool, children: &[ToolResult]) -> Reply {
        let input = match self {
            Self::V1 => json!({"targets": children.iter().map(address).collect::<Value>()}),
            Self::V2 => json!({}),
        };
        Reply::calls([self.team_tool("wait_agent", input)])
    }

    fn interpret(&self, call: &Call, Output { text, .. }: Output) -> Progress {
        let succeeded = match call.name.as_str() {
            "exec" => return self.interpret_script(text),
            "exec_command" | "write_stdin" => return self.interpret_command(text),
            "apply_patch" => text.contains("Success. Updated the following files"),
            // The tools for dispatch answer in JSON or not at all, and fail in prose.
            _ => text.is_empty() || text.parse::<Value>().is_ok(),
        };
        Progress::Done(ToolResult::new(succeeded, text))
    }

    fn full_context(&self) -> u64 {
        COMPACT_AT + 1
    }
}
