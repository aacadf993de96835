//! What the model was told about a tool call.

use serde_json::Value;

/// A tool's result, the same on every host.
#[derive(Debug, Clone)]
#[must_use = "check it with `ok`, `failed` or `code`"]
pub struct ToolResult {
    /// False if the call was refused or failed.
    pub succeeded: bool,
    /// A shell command's exit code, if it ran.
    pub code: Option<i32>,
    /// What the model read.
    pub text: String,
}

impl ToolResult {
    /// The result of a shell command that ran.
    pub fn exited(code: i32, text: impl Into<String>) -> Self {
        Self { succeeded: code == 0, code: Some(code), text: text.into() }
    }

    /// Any other result.
    pub fn new(succeeded: bool, text: impl Into<String>) -> Self {
        Self { succeeded, code: None, text: text.into() }
    }

    /// Requires success.
    #[track_caller]
    pub fn ok(&self) -> &Self {
        assert!(self.succeeded, "expected success, got:\n{}", self.text);
        self
    }

    /// Requires a refusal or failure that mentions `text`.
    #[track_caller]
    pub fn failed(&self, text: &str) -> &Self {
        assert!(!self.succeeded, "expected a failure about {text:?}, got success:\n{}", self.text);
        self.has(text)
    }

    /// Requires that a shell command ran and gave this exit code.
    #[track_caller]
    pub fn code(&self, code: i32) -> &Self {
        assert_eq!(self.code, Some(code), "wrong exit code:\n{}", self.text);
        self
    }

    /// Requires `text` in the result.
    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.text.contains(text), "expected {text:?} in:\n{}", self.text);
        self
    }

    /// Requires that the result does not hold `text`.
    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.text.contains(text), "expected no {text:?} in:\n{}", self.text);
        self
    }

    /// The first JSON object in the result. Hosts add notes before and after a command's output.
    #[track_caller]
    pub fn json(&self) -> Value {
        let from_brace = self.text.find('{').map_or("", |start| &self.text[start..]);
        match serde_json::Deserializer::from_str(from_brace).into_iter().next() {
            Some(Ok(value)) => value,
            _ => panic!("expected JSON in:\n{}", self.text),
        }
    }
}
