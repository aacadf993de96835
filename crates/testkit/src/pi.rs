//! The driver for Pi, with pi-subagents and Shepherd's packed extension.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use serde_json::json;

use crate::host::{Dispatch, Driver, Launch, Progress, Role, ToolResult};
use crate::model::{Call, Output, Reply};
use crate::{Cmd, Sandbox, npm, toolchain};

const HOST: [&str; 2] = ["@earendil-works/pi-coding-agent@1.10.0", "pi-subagents@0.88.1"];
const EXTENSION: &str = "shepherd-guard-pi";
const RUNTIME: &str = "shepherd-guard-component-runtime";

/// Pi, headless. The provider `mock` speaks Anthropic's dialect, in which a tool's result says
/// whether it failed, and `chat` speaks chat completions. Each has the models `main` and `alt`.
#[derive(Debug, Clone, Copy)]
pub struct Pi;

impl Pi {
    /// Prepares the pinned `pi`, with nothing to call home about.
    pub fn command(sandbox: &Sandbox) -> Cmd {
        let cli = modules().join("@earendil-works/pi-coding-agent/dist/bundle/cli.js");
        sandbox
            .command(sandbox.bin().join("node"))
            .arg(cli)
            .env("PI_OFFLINE", "1")
            .env("PI_SKIP_VERSION_CHECK", "1")
            .env("PI_TELEMETRY", "0")
    }

    /// Sets one of the user's settings.
    pub fn set(sandbox: &Sandbox, name: &str, value: serde_json::Value) {
        let path = sandbox.home().join(".pi/agent/settings.json");
        let mut settings = if path.exists() { sandbox.read_json(&path) } else { json!({}) };
        settings[name] = value;
        sandbox.write(path, settings.to_string());
    }

    /// The folder of pi-subagents.
    pub fn provider() -> PathBuf {
        modules().join("pi-subagents")
    }
}

fn modules() -> PathBuf {
    npm::install(&HOST).expect("Pi is installed")
}

fn run_id(dispatched: &ToolResult) -> &str {
    let mut words = dispatched.text.split(['[', ']']);
    words.find(|word| word.len() == 36).expect("the result names the run")
}

fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Brings the npm tarballs in `target/dist` up to date, once for each process.
pub fn pack() -> Result<(), String> {
    static PACKED: OnceLock<Result<(), String>> = OnceLock::new();
    let pack = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["xtask", "dist", "--npm-only"]).current_dir(workspace());
        // `cargo test` describes the package in variables that build scripts would take as changes.
        let is_about_package =
            |name: &String| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for name in std::env::vars().map(|(name, _)| name).filter(is_about_package) {
            cargo.env_remove(name);
        }
        let output = cargo.output().map_err(|error| format!("cannot run Cargo: {error}"))?;
        let log = String::from_utf8_lossy(&output.stderr);
        output.status.success().then_some(()).ok_or_else(|| format!("cannot pack: {log}"))
    };
    PACKED.get_or_init(pack).clone()
}

/// The tarballs that [`pack`] makes, by their packages' names.
pub fn tarballs() -> [(&'static str, PathBuf); 2] {
    let file = |name| format!("target/dist/{name}-{}.tgz", env!("CARGO_PKG_VERSION"));
    [EXTENSION, RUNTIME].map(|name| (name, workspace().join(file(name))))
}

/// Unpacks both tarballs into the scratch `HOME` as npm would, and gives the extension's folder.
pub fn unpack(sandbox: &Sandbox) -> PathBuf {
    let modules = sandbox.home().join("packages/node_modules");
    for (name, tarball) in tarballs() {
        fs::create_dir_all(modules.join(name)).expect("the sandbox is writable");
        let tar = sandbox.command("tar").args(["--strip-components=1", "--no-same-owner", "-xzf"]);
        tar.arg(tarball).cwd(modules.join(name)).ok();
    }
    modules.join(EXTENSION)
}

impl Driver for Pi {
    fn harness(&self) -> &'static str {
        "pi"
    }

    fn install(&self) -> Result<(), String> {
        toolchain::node_for_pi()?;
        npm::install(&HOST)?;
        pack()
    }

    fn configure(&self, sandbox: &mut Sandbox, url: &str) {
        let node = sandbox.bin().join("node");
        if !sandbox.exists(&node) {
            sandbox.symlink(toolchain::node_for_pi().expect("Node.js is installed"), node);
        }
        // Pi starts again for each background child, and most of that is compiling itself.
        sandbox.set_env("NODE_COMPILE_CACHE", npm::hosts_dir().join("node-compile-cache"));
        let provider = |api, url: &str| {
            let models = ["main", "alt"].map(|id| json!({"id": id, "reasoning": true}));
            json!({"baseUrl": url, "api": api, "apiKey": "made-up-key", "models": models})
        };
        let providers = json!({"providers": {
            "mock": provider("anthropic-messages", url),
            "chat": provider("openai-completions", &format!("{url}/v1")),
        }});
        sandbox.write(sandbox.home().join(".pi/agent/models.json"), providers.to_string());
        for (name, value) in [
            ("defaultProvider", json!("mock")),
            ("defaultModel", json!("main")),
            ("enableAnalytics", json!(false)),
            ("cacheWarming", json!("off")),
            ("compaction", json!({"keepRecentTokens": 1})),
            ("packages", json!([Self::provider(), unpack(sandbox)])),
        ] {
            Self::set(sandbox, name, value);
        }
    }

    fn program(&self, sandbox: &Sandbox, _url: &str) -> Cmd {
        Self::command(sandbox)
    }

    fn launch(&self, sandbox: &Sandbox, launch: &Launch) -> Cmd {
        Self::command(sandbox)
            .args(["--mode", "json"])
            .args(launch.resume.then_some("--continue"))
            .args(launch.args)
            .arg(launch.prompt)
    }

    fn write(&self, _dir: &Path, path: &str, content: &str) -> Vec<Call> {
        vec![Call::new("write", json!({"path": path, "content": content}))]
    }

    fn edit(&self, _dir: &Path, path: &str, old: &str, new: &str) -> Vec<Call> {
        vec![Call::new("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]}))]
    }

    fn shell(&self, command: &str) -> Call {
        Call::new("bash", json!({"command": command}))
    }

    fn has_foreground(&self) -> bool {
        true
    }

    fn detaches_children(&self) -> bool {
        true
    }

    fn dispatch(&self, Dispatch { job, prompt, .. }: &Dispatch) -> Call {
        let agent = match job.role {
            Role::Flock(role) => format!("shepherd:{role}"),
            Role::Explorer => "scout".to_owned(),
            Role::General => "worker".to_owned(),
            Role::Named(name) => name.to_owned(),
        };
        let mut input = job.extra.clone();
        input.insert("agent".into(), json!(agent));
        input.insert("task".into(), json!(prompt));
        input.insert("async".into(), json!(!job.foreground));
        Call::new("subagent", input)
    }

    fn resume(&self, dispatched: &ToolResult, prompt: &str) -> Vec<Call> {
        let id = run_id(dispatched);
        vec![Call::new("subagent", json!({"action": "resume", "id": id, "message": prompt}))]
    }

    fn wait(&self, is_main: bool, children: &[ToolResult]) -> Reply {
        // Only the main agent is told when a background child ends.
        let status = |child| {
            let input = json!({"action": "status", "id": run_id(child), "view": "transcript"});
            Call::new("subagent", input)
        };
        let looks = children.iter().filter(|_| !is_main).map(status);
        Reply::calls(looks.chain([self.shell("sleep 0.2")]).collect::<Vec<_>>())
    }

    fn interpret(&self, call: &Call, Output { text, is_error }: Output) -> Progress {
        let code = match text.rsplit_once("Command exited with code ") {
            _ if call.name != "bash" => None,
            _ if !is_error => Some(0),
            tail => tail.and_then(|(_, code)| code.trim().parse().ok()),
        };
        Progress::Done(ToolResult { succeeded: !is_error, code, text })
    }

    fn full_context(&self) -> u64 {
        120_000
    }
}
