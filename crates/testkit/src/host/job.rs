//! What a child is dispatched to do.

use serde_json::{Map, Value};

/// Which kind of agent a child is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// One of Shepherd's roles, by its bare name.
    Flock(&'static str),
    /// The host's own agent for looking around.
    Explorer,
    /// The host's own agent for any work.
    General,
    /// An agent type exactly as the host spells it.
    Named(&'static str),
}

/// A dispatch, in any host's terms.
#[derive(Debug, Clone)]
pub struct Job {
    /// Who does it.
    pub role: Role,
    /// Whether the caller waits for the child, on a host that can.
    pub foreground: bool,
    /// Further fields for the host's dispatch tool.
    pub extra: Map<String, Value>,
    pub(super) scope: Vec<String>,
    pub(super) task: Option<String>,
    pub(super) check: Option<String>,
    pub(super) text: String,
    pub(super) label: Option<String>,
}

impl Job {
    /// A background child with no scope or task.
    pub fn new(role: Role) -> Self {
        Self {
            role,
            foreground: false,
            extra: Map::new(),
            scope: Vec::new(),
            task: None,
            check: None,
            text: "Do your part.".to_owned(),
            label: None,
        }
    }

    /// One of Shepherd's roles.
    pub fn role(name: &'static str) -> Self {
        Self::new(Role::Flock(name))
    }

    /// A coder with this scope.
    pub fn coder(scope: &str) -> Self {
        Self::role("coder").scope(scope)
    }

    /// Names a scope: globs, separated by `, `.
    #[must_use]
    pub fn scope(self, globs: &str) -> Self {
        Self { scope: globs.split(", ").map(str::to_owned).collect(), ..self }
    }

    /// Names a task as `CHANGE#ID`.
    #[must_use]
    pub fn task(self, task: &str) -> Self {
        Self { task: Some(task.to_owned()), ..self }
    }

    /// Gives it a check, on a `Run:` line.
    #[must_use]
    pub fn run(self, command: &str) -> Self {
        Self { check: Some(command.to_owned()), ..self }
    }

    /// Replaces the prompt's prose.
    #[must_use]
    pub fn text(self, text: &str) -> Self {
        Self { text: text.to_owned(), ..self }
    }

    /// Uses the `{label, brief}` that a `shepherd` command has already given.
    #[must_use]
    pub fn briefed(self, brief: &Value) -> Self {
        let field = |name| brief[name].as_str().expect("a brief has a label and a text").to_owned();
        Self {
            label: Some(field("label")),
            text: field("brief"),
            scope: vec![],
            task: None,
            check: None,
            ..self
        }
    }

    /// Makes the caller wait for the child, on a host that can.
    #[must_use]
    pub fn foreground(self) -> Self {
        Self { foreground: true, ..self }
    }

    /// Adds a field to the host's dispatch call.
    #[must_use]
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.extra.insert(field.to_owned(), value.into());
        self
    }

    /// The prompt, with the job on a line of its own.
    pub(super) fn prompt(&self) -> String {
        let mut lines = vec![self.text.clone()];
        lines.extend((!self.scope.is_empty()).then(|| format!("Scope: {}", self.scope.join(", "))));
        lines.extend(self.task.iter().map(|task| format!("Task: {task}")));
        lines.extend(self.check.iter().map(|check| format!("Run: {check}")));
        lines.join("\n")
    }

    /// The command that gives this job a label, unless there is no job to name.
    pub(super) fn brief_command(&self) -> Option<String> {
        let Role::Flock(role) = self.role else { return None };
        let mut job: Vec<&str> = self.scope.iter().flat_map(|glob| ["--scope", glob]).collect();
        job.extend(self.task.iter().flat_map(|task| ["--task", task]));
        job.extend(self.check.iter().flat_map(|check| ["--run", check]));
        let words = [&["shepherd", "brief", "--role", role], &job[..], &["--json"]].concat();
        (!job.is_empty()).then(|| shlex::try_join(words).expect("a job holds no NUL"))
    }
}
