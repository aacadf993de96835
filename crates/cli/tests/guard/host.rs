//! A stand-in for Claude Code, which is far quicker to start than the real one.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use shepherd_testkit::{Cmd, Outcome, Sandbox};

pub(crate) const CONFIG: &str = ".shepherd/shepherd.toml";
pub(crate) const TASKS: &str = "openspec/changes/csv/tasks.md";

/// A repository after `shepherd init`, with the folders `a` and `b` and the task `csv#1.1` on `a`.
pub(crate) struct Repo(Sandbox);

impl Deref for Repo {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Repo {
    pub(crate) fn new() -> Self {
        let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
        sandbox.write("a/one.txt", "one\n").write("b/two.txt", "two\n").write("README.md", "hi\n");
        sandbox.write(TASKS, "- [ ] 1.1 Export\n  - Touch: a/**\n  - Run: true\n");
        sandbox.shepherd(&["init", "--harness", "claude"]).ok();
        sandbox.commit("Set up");
        let settings = sandbox.read_json(".claude/settings.local.json");
        for (name, value) in settings["env"].as_object().unwrap() {
            sandbox.set_env(name, value.as_str().unwrap());
        }
        Self(sandbox)
    }

    /// The main agent of a session.
    pub(crate) fn session(&self, id: &str) -> Agent<'_> {
        Agent { repo: self, session: id.to_owned(), child: None, cwd: self.repo() }
    }

    pub(crate) fn main(&self) -> Agent<'_> {
        self.session("one")
    }

    /// Prepares `shepherd` as a person runs it, with arguments that hold no spaces.
    pub(crate) fn cmd(&self, line: &str) -> Cmd {
        self.shepherd(&line.split(' ').collect::<Vec<_>>())
    }

    pub(crate) fn log(&self, flags: &str) -> Vec<Value> {
        let mut log = self.cmd(format!("log --json {flags}").trim_end()).json();
        serde_json::from_value(log["decisions"].take()).unwrap()
    }

    /// A linked work tree beside the repository.
    pub(crate) fn linked_tree(&self) -> PathBuf {
        self.git(&["worktree", "add", "-q", "-b", "side", "../side"]);
        self.root().join("side")
    }
}

#[derive(Clone)]
pub(crate) struct Agent<'a> {
    repo: &'a Repo,
    session: String,
    /// Its id and agent type.
    child: Option<(String, String)>,
    cwd: PathBuf,
}

pub(crate) fn fresh_id() -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("id{}", NEXT.fetch_add(1, Ordering::Relaxed))
}

impl<'a> Agent<'a> {
    /// The same agent, standing in another folder.
    pub(crate) fn within(&self, folder: impl AsRef<Path>) -> Self {
        Self { cwd: self.repo.path(folder), ..self.clone() }
    }

    pub(crate) fn id(&self) -> &str {
        &self.child.as_ref().unwrap().0
    }

    fn transcript(&self) -> String {
        self.repo.home().join(&self.session).display().to_string()
    }

    pub(crate) fn event(&self, name: &str) -> Value {
        let mut payload = json!({
            "session_id": self.session, "cwd": self.cwd, "hook_event_name": name,
            "transcript_path": format!("{}.jsonl", self.transcript()), "permission_mode": "default",
        });
        if let Some((id, agent_type)) = &self.child {
            (payload["agent_id"], payload["agent_type"]) = (json!(id), json!(agent_type));
        }
        payload
    }

    pub(crate) fn payload(&self, tool: &str, input: Value) -> Value {
        let mut payload = self.event("PreToolUse");
        (payload["tool_name"], payload["tool_input"]) = (json!(tool), input);
        payload["tool_use_id"] = json!(fresh_id());
        payload
    }

    pub(crate) fn writing(&self, path: impl AsRef<Path>) -> Value {
        self.payload("Write", json!({"file_path": self.cwd.join(path), "content": "new\n"}))
    }

    pub(crate) fn running(&self, command: &str) -> Value {
        self.payload("Bash", json!({"command": command}))
    }

    pub(crate) fn dispatching(&self, agent_type: &str, prompt: &str) -> Value {
        self.payload(
            "Agent",
            json!({"subagent_type": agent_type, "description": "job", "prompt": prompt}),
        )
    }

    pub(crate) fn hook(&self) -> Cmd {
        self.repo.cmd("hook --harness claude").cwd(&self.cwd)
    }

    #[track_caller]
    pub(crate) fn send(&self, payload: &Value) -> Reply {
        Reply::of(self.hook().stdin(payload.to_string()))
    }

    #[track_caller]
    pub(crate) fn notify(&self, event: &str) -> Reply {
        self.send(&self.event(event))
    }

    #[track_caller]
    pub(crate) fn call(&self, tool: &str, input: Value) -> Reply {
        self.send(&self.payload(tool, input))
    }

    /// Asks about a write, without making it.
    #[track_caller]
    pub(crate) fn write(&self, path: impl AsRef<Path>) -> Reply {
        self.send(&self.writing(path))
    }

    /// Asks about a command, without running it.
    #[track_caller]
    pub(crate) fn bash(&self, command: &str) -> Reply {
        self.send(&self.running(command))
    }

    /// Requires that the hook lets a command go, and prepares it as the host would run it.
    #[track_caller]
    pub(crate) fn sh(&self, command: &str) -> Cmd {
        let reply = self.bash(command);
        let routed = reply.passes().0["updatedInput"]["command"].as_str().unwrap_or(command);
        let script = format!(
            "eval {} < /dev/null && pwd -P >| /dev/null",
            shlex::try_quote(routed).unwrap()
        );
        self.repo.shepherd(&["--shell", &script]).cwd(&self.cwd)
    }

    /// Asks about a dispatch, without starting the child.
    #[track_caller]
    pub(crate) fn dispatch(&self, agent_type: &str, prompt: &str) -> Reply {
        self.send(&self.dispatching(agent_type, prompt))
    }

    /// Dispatches a child and starts it.
    #[track_caller]
    pub(crate) fn spawn(&self, agent_type: &str, prompt: &str) -> Self {
        let call = self.dispatching(agent_type, prompt);
        self.send(&call).passes();
        let child = self.child_of(&call);
        child.notify("SubagentStart");
        child.notify("PostToolBatch");
        child.call("WebFetch", json!({})).passes();
        child
    }

    #[track_caller]
    pub(crate) fn coder(&self, scope: &str) -> Self {
        self.spawn("shepherd-coder", &format!("Do the work.\nScope: {scope}"))
    }

    /// The child of a dispatch call, with the host's record of where it came from.
    pub(crate) fn child_of(&self, call: &Value) -> Self {
        let child = self.stray(call["tool_input"]["subagent_type"].as_str().unwrap());
        let parent = self.child.as_ref().map(|(id, _)| id);
        let record = json!({"toolUseId": call["tool_use_id"], "parentAgentId": parent});
        let file = format!("{}/subagents/agent-{}.meta.json", self.transcript(), child.id());
        self.repo.write(file, record.to_string());
        child
    }

    /// A child that no dispatch accounts for.
    pub(crate) fn stray(&self, agent_type: &str) -> Self {
        Self { child: Some((fresh_id(), agent_type.to_owned())), ..self.clone() }
    }

    /// Requires the verdict on each of these paths, which spaces separate.
    #[track_caller]
    pub(crate) fn may_write(&self, paths: &str) -> &Self {
        for path in paths.split(' ') {
            self.write(path).passes();
        }
        self
    }

    #[track_caller]
    pub(crate) fn may_not_write(&self, paths: &str, rule: &str) -> &Self {
        for path in paths.split(' ') {
            let reply = self.write(path);
            assert!(!reply.0.is_null(), "{path} may be written");
            reply.refused(rule);
        }
        self
    }
}

/// The hook's `hookSpecificOutput`, or null if it said nothing.
#[derive(Debug)]
pub(crate) struct Reply(pub(crate) Value);

impl Reply {
    /// Runs a hook, which must succeed and print one whole reply or none.
    #[track_caller]
    pub(crate) fn of(hook: Cmd) -> Self {
        let Outcome { stdout, .. } = hook.ok();
        Self::parse(stdout.as_bytes())
    }

    #[track_caller]
    pub(crate) fn parse(stdout: &[u8]) -> Self {
        if stdout.is_empty() {
            return Self(Value::Null);
        }
        let output = serde_json::from_slice::<Value>(stdout).unwrap()["hookSpecificOutput"].take();
        assert!(output["hookEventName"].is_string(), "{output}");
        Self(output)
    }

    /// Not even `allow`, which would skip the user's own prompt.
    #[track_caller]
    pub(crate) fn passes(&self) -> &Self {
        assert!(self.0["permissionDecision"].is_null(), "{}", self.0);
        self
    }

    #[track_caller]
    pub(crate) fn silent(&self) {
        assert_eq!(self.0, Value::Null);
    }

    #[track_caller]
    pub(crate) fn asks(&self) {
        assert_eq!(self.0["permissionDecision"], "ask", "{}", self.0);
    }

    /// Requires a refusal that names `rule` and ends in a next step.
    #[track_caller]
    pub(crate) fn refused(&self, rule: &str) -> &Self {
        assert_eq!(self.0["permissionDecision"], "deny", "expected {rule}: {}", self.0);
        let (verdict, remedy) = self.reason().rsplit_once("]. ").unwrap();
        assert!(verdict.rsplit_once('[').unwrap().1.contains(rule), "expected {rule}: {}", self.0);
        assert!(remedy.ends_with('.'), "{}", self.0);
        self
    }

    pub(crate) fn reason(&self) -> &str {
        self.0["permissionDecisionReason"].as_str().unwrap_or_default()
    }

    #[track_caller]
    pub(crate) fn says(&self, text: &str) -> &Self {
        assert!(self.0.to_string().contains(text), "expected {text:?} in {}", self.0);
        self
    }

    /// The last thing that a refusal puts in backticks.
    pub(crate) fn advice(&self) -> &str {
        self.reason().rsplit('`').nth(1).unwrap()
    }
}
