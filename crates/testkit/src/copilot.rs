//! The driver for Copilot CLI.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::host::{Dispatch, Driver, Launch, Progress, Role, Rule, ToolResult};
use crate::model::{Call, Output, Reply};
use crate::{Cmd, Sandbox, npm};

const PACKAGE: &str = "@github/copilot@1.0.102";
const CONTEXT_TOKENS: u64 = 200_000;
/// The user's rules, which Copilot takes only as flags: one on each line of this file in `HOME`.
const FLAGS: &str = "copilot-flags";

/// Copilot CLI, headless and offline, for a user who trusts the sandbox. Every tool is allowed,
/// unless the session is started with `--allow-tool`.
#[derive(Debug, Clone, Copy)]
pub struct Copilot;

fn program() -> Result<PathBuf, String> {
    Ok(npm::install(&[PACKAGE])?.join(format!("@github/copilot-{}/copilot", npm::platform())))
}

fn flags(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.home().join(FLAGS)).unwrap_or_default()
}

fn agent_id(dispatched: &ToolResult) -> &str {
    let (_, rest) = dispatched.text.split_once("agent_id: ").expect("the result names the child");
    rest.split(['.', ',', ' ']).next().unwrap_or_default()
}

impl Driver for Copilot {
    fn harness(&self) -> &'static str {
        "copilot"
    }

    fn install(&self) -> Result<(), String> {
        program().map(drop)
    }

    fn configure(&self, sandbox: &mut Sandbox, _url: &str) {
        let config = json!({"trustedFolders": [sandbox.root()]});
        sandbox.write(sandbox.home().join(".copilot/config.json"), config.to_string());
    }

    fn add_rule(&self, sandbox: &Sandbox, rule: Rule, words: &str) -> bool {
        let can = matches!(rule, Rule::Deny);
        if can {
            let flags = format!("{}--deny-tool=shell({words})\n", flags(sandbox));
            sandbox.write(sandbox.home().join(FLAGS), flags);
        }
        can
    }

    fn program(&self, sandbox: &Sandbox, url: &str) -> Cmd {
        sandbox
            .command(program().expect("Copilot CLI is installed"))
            // It unpacks itself there, which takes seconds.
            .env("COPILOT_PKG_CACHE_HOME", npm::hosts_dir().join("copilot-cache"))
            .env("COPILOT_OFFLINE", "true")
            .env("COPILOT_AUTO_UPDATE", "false")
            .env("COPILOT_PROVIDER_BASE_URL", format!("{url}/v1"))
            .env("COPILOT_PROVIDER_API_KEY", "made-up-key")
            .env("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", CONTEXT_TOKENS.to_string())
            .env("COPILOT_MODEL", "main")
    }

    fn launch(&self, sandbox: &Sandbox, launch: &Launch) -> Cmd {
        let allows_some = launch.args.iter().any(|arg| arg.starts_with("--allow-tool"));
        self.program(sandbox, launch.url)
            .args(["-p", launch.prompt, "--output-format", "json"])
            .args((!allows_some).then_some("--allow-all-tools"))
            .args(flags(sandbox).lines())
            .args(launch.resume.then_some("--continue"))
            .args(launch.args)
    }

    /// `create` neither replaces a file nor makes its folder.
    fn write(&self, dir: &Path, path: &str, content: &str) -> Vec<Call> {
        let file = dir.join(path);
        if let Ok(old) = std::fs::read_to_string(&file) {
            return self.edit(dir, path, &old, content);
        }
        let missing = file.parent().filter(|folder| !folder.exists()).map(|folder| {
            let words = ["mkdir", "-p", folder.to_str().expect("the sandbox's path is UTF-8")];
            self.shell(&shlex::try_join(words).expect("a path holds no NUL"))
        });
        let create = Call::new("create", json!({"path": file, "file_text": content}));
        missing.into_iter().chain([create]).collect()
    }

    fn edit(&self, dir: &Path, path: &str, old: &str, new: &str) -> Vec<Call> {
        vec![Call::new("edit", json!({"path": dir.join(path), "old_str": old, "new_str": new}))]
    }

    fn shell(&self, command: &str) -> Call {
        Call::new("bash", json!({"command": command, "description": "A step", "initial_wait": 600}))
    }

    fn has_foreground(&self) -> bool {
        true
    }

    fn nests_only_in_foreground(&self) -> bool {
        true
    }

    fn holds_stop(&self) -> bool {
        true
    }

    fn dispatch(&self, Dispatch { job, prompt, name }: &Dispatch) -> Call {
        let agent_type = match job.role {
            Role::Flock(role) => format!("shepherd-{role}"),
            Role::Explorer => "explore".to_owned(),
            Role::General => "general-purpose".to_owned(),
            Role::Named(name) => name.to_owned(),
        };
        let mut input = job.extra.clone();
        input.insert("agent_type".into(), json!(agent_type));
        input.insert("name".into(), json!(name));
        input.insert("description".into(), json!(name));
        input.insert("prompt".into(), json!(prompt));
        input.insert("mode".into(), json!(if job.foreground { "sync" } else { "background" }));
        Call::new("task", input)
    }

    fn agent_definition(&self, name: &str) -> (String, String) {
        let text =
            format!("---\nname: {name}\ndescription: The user's own.\n---\n\nDo as asked.\n");
        (format!(".github/agents/{name}.agent.md"), text)
    }

    fn resume(&self, dispatched: &ToolResult, prompt: &str) -> Vec<Call> {
        vec![Call::new("write_agent", json!({"agent_id": agent_id(dispatched), "message": prompt}))]
    }

    fn wait(&self, _is_main: bool, children: &[ToolResult]) -> Reply {
        let read =
            |child| Call::new("read_agent", json!({"agent_id": agent_id(child), "wait": true}));
        Reply::calls(children.iter().map(read).collect::<Vec<_>>())
    }

    /// This dialect flags no result as an error, so success is known by each tool's own words.
    fn interpret(&self, call: &Call, Output { text, .. }: Output) -> Progress {
        let code = text.rsplit_once("completed with exit code ").filter(|_| call.name == "bash");
        if let Some(code) = code.and_then(|(_, rest)| rest.split('>').next()?.parse().ok()) {
            return Progress::Done(ToolResult::exited(code, text));
        }
        let succeeded = match call.name.as_str() {
            "bash" => false,
            "create" => text.starts_with("Created file"),
            "edit" => text.contains("updated with changes"),
            "task" => text.starts_with("Agent "),
            "write_agent" => text.starts_with("Message delivered"),
            _ => !text.starts_with("Denied"),
        };
        Progress::Done(ToolResult::new(succeeded, text))
    }

    fn full_context(&self) -> u64 {
        CONTEXT_TOKENS - 1000
    }

    fn compacts_in_background(&self) -> bool {
        true
    }
}
