//! The driver for OpenCode.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::host::{Dispatch, Driver, Launch, Progress, Role, Rule, ToolResult};
use crate::model::{Call, Output, Reply};
use crate::{Cmd, Sandbox, npm};

const VERSION: &str = "1.19.5";
const CONTEXT_TOKENS: u64 = 200_000;
const CONFIG: &str = ".config/opencode/opencode.json";

/// OpenCode tells the model neither that a call succeeded nor a command's exit code. This plugin of
/// the user's adds both.
const OUTCOMES: &str = r#"export const Outcomes = async () => ({
  "tool.execute.after": async ({ tool }, result) => {
    // The call of a tool that the agent lacks becomes a call of this one.
    if (tool === "invalid") return;
    result.output += `\n<ran ${result.metadata?.exit ?? ""}>`;
  },
});
"#;

/// OpenCode, headless, with its default permissions and with background children turned on.
#[derive(Debug, Clone, Copy)]
pub struct Opencode;

impl Opencode {
    /// The pinned program.
    pub fn program() -> Result<PathBuf, String> {
        // `opencode-ai` would bring a second build of 200 MB.
        let package = format!("opencode-{}", npm::platform());
        Ok(npm::install(&[&format!("{package}@{VERSION}")])?.join(package).join("bin/opencode"))
    }
}

fn task(id: Option<&str>, agent_type: &str, name: &str, prompt: &str, waits: bool) -> Call {
    let mut input = json!({
        "subagent_type": agent_type, "description": name, "prompt": prompt, "background": !waits,
    });
    if let Some(id) = id {
        input["task_id"] = json!(id);
    }
    Call::new("task", input)
}

impl Driver for Opencode {
    fn harness(&self) -> &'static str {
        "opencode"
    }

    fn install(&self) -> Result<(), String> {
        Self::program().map(drop)
    }

    fn configure(&self, sandbox: &mut Sandbox, url: &str) {
        for part in ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"] {
            sandbox.set_env(&format!("OPENCODE_DISABLE_{part}"), "1");
        }
        sandbox.set_env("OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS", "true");
        // It asks the registry for its plugins' types at each start, and goes on after a 404.
        sandbox.set_env("npm_config_registry", url);
        let model = json!({"limit": {"context": CONTEXT_TOKENS, "output": 1000}});
        let config = json!({
            "model": "mock/main", "share": "disabled", "enabled_providers": ["mock"],
            "provider": {"mock": {
                "npm": "@ai-sdk/openai-compatible",
                "options": {"baseURL": format!("{url}/v1"), "apiKey": "made-up-key"},
                "models": {"main": model, "alt": model, "small": model, "gpt-5": model},
            }},
            "permission": {"external_directory": "allow", "doom_loop": "allow"},
            "experimental": {"continue_loop_on_deny": true},
            "compaction": {"tail_turns": 0},
            "snapshot": false,
        });
        let file = sandbox.home().join(CONFIG);
        sandbox.write(file.with_file_name("plugins/outcomes.js"), OUTCOMES);
        sandbox.write(file, config.to_string());
    }

    fn add_rule(&self, sandbox: &Sandbox, rule: Rule, words: &str) -> bool {
        let file = sandbox.home().join(CONFIG);
        let mut config = sandbox.read_json(&file);
        config["permission"]["bash"][format!("{words} *")] = json!(match rule {
            Rule::Deny => "deny",
            Rule::Ask => "ask",
        });
        sandbox.write(file, config.to_string());
        true
    }

    fn program(&self, sandbox: &Sandbox, _url: &str) -> Cmd {
        sandbox.command(Self::program().expect("OpenCode is installed"))
    }

    fn launch(&self, sandbox: &Sandbox, launch: &Launch) -> Cmd {
        Driver::program(self, sandbox, launch.url)
            .args(["run", "--format", "json", "--title", "A test"])
            .args(launch.resume.then_some("--continue"))
            .args(launch.args)
            .arg(launch.prompt)
    }

    fn write(&self, _dir: &Path, path: &str, content: &str) -> Vec<Call> {
        vec![Call::new("write", json!({"filePath": path, "content": content}))]
    }

    fn edit(&self, dir: &Path, path: &str, old: &str, new: &str) -> Vec<Call> {
        let input = json!({"filePath": dir.join(path), "oldString": old, "newString": new});
        vec![Call::new("edit", input)]
    }

    fn shell(&self, command: &str) -> Call {
        Call::new("bash", json!({"command": command, "timeout": 600_000}))
    }

    fn has_foreground(&self) -> bool {
        true
    }

    fn dispatch(&self, Dispatch { job, prompt, name }: &Dispatch) -> Call {
        let agent_type = match job.role {
            Role::Flock(role) => format!("shepherd-{role}"),
            Role::Explorer => "explore".to_owned(),
            Role::General => "general".to_owned(),
            Role::Named(name) => name.to_owned(),
        };
        let mut call = task(None, &agent_type, name, prompt, job.foreground);
        for (field, value) in &job.extra {
            call.input[field] = value.clone();
        }
        call
    }

    /// The call must name a type again. The child keeps its job whichever that is.
    fn agent_definition(&self, name: &str) -> (String, String) {
        let text = "---\nmode: subagent\ndescription: The user's own.\n---\n\nDo as asked.\n";
        (format!(".opencode/agents/{name}.md"), text.to_owned())
    }

    fn resume(&self, dispatched: &ToolResult, prompt: &str) -> Vec<Call> {
        let id = dispatched.text.split('"').nth(1).expect("the result names the child");
        vec![task(Some(id), "general", "One more thing", prompt, false)]
    }

    /// A headless session ends with the main agent's turn.
    fn wait(&self, _is_main: bool, _children: &[ToolResult]) -> Reply {
        Reply::calls([self.shell("sleep 0.1")])
    }

    fn interpret(&self, _call: &Call, Output { text, .. }: Output) -> Progress {
        // A notice of Shepherd's may follow the mark.
        let ran = text.rsplit_once("\n<ran ").and_then(|(output, rest)| {
            let (code, notice) = rest.split_once('>')?;
            Some((format!("{output}{notice}"), code.parse()))
        });
        Progress::Done(match ran {
            Some((output, Ok(code))) => ToolResult::exited(code, output),
            Some((output, Err(_))) => ToolResult::new(true, output),
            None => ToolResult::new(false, text),
        })
    }

    fn full_context(&self) -> u64 {
        CONTEXT_TOKENS
    }
}
