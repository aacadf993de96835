//! What the hook answered, and assertions on it.

use serde_json::Value;

use crate::Cmd;

/// The hook's `hookSpecificOutput`, or null if it said nothing.
#[derive(Debug)]
pub struct Reply(pub Value);

impl Reply {
    /// Runs a hook, which must succeed and print one whole reply or none.
    #[track_caller]
    pub fn of(hook: Cmd) -> Self {
        Self::parse(hook.ok().stdout.as_bytes())
    }

    /// Reads a hook's output.
    #[track_caller]
    pub fn parse(stdout: &[u8]) -> Self {
        let output = shepherd_stand_in::reply(stdout).expect("a reply is JSON");
        let is_for_the_user = output.is_null() && stdout.starts_with(br#"{"systemMessage":"#);
        let is_whole = stdout.is_empty() || is_for_the_user || output["hookEventName"].is_string();
        assert!(is_whole || shepherd_stand_in::sends_back(&output), "{output}");
        Self(output)
    }

    /// Requires that the hook gave no decision: not even `allow`, which would skip the user's own prompt.
    #[track_caller]
    pub fn passes(&self) -> &Self {
        assert!(self.0["permissionDecision"].is_null(), "{}", self.0);
        self
    }

    /// Requires that the hook said nothing.
    #[track_caller]
    pub fn silent(&self) {
        assert_eq!(self.0, Value::Null);
    }

    /// Requires a question to the user.
    #[track_caller]
    pub fn asks(&self) {
        assert_eq!(self.0["permissionDecision"], "ask", "{}", self.0);
    }

    /// Requires a refusal that names `rule` and ends in a next step.
    #[track_caller]
    pub fn refused(&self, rule: &str) -> &Self {
        assert_eq!(self.0["permissionDecision"], "deny", "expected {rule}: {}", self.0);
        let (verdict, remedy) = self.reason().rsplit_once("]. ").expect("a refusal has a remedy");
        assert!(
            verdict.rsplit_once('[').is_some_and(|(_, named)| named.contains(rule)),
            "expected {rule}: {}",
            self.0
        );
        assert!(remedy.ends_with('.'), "{}", self.0);
        self
    }

    /// Why the call is refused or asked about; empty if it is neither.
    pub fn reason(&self) -> &str {
        self.0["permissionDecisionReason"].as_str().unwrap_or_default()
    }

    /// Requires `text` anywhere in the reply.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.0.to_string().contains(text), "expected {text:?} in {}", self.0);
        self
    }

    /// The last thing that a refusal puts in backticks.
    pub fn advice(&self) -> &str {
        self.reason().rsplit('`').nth(1).expect("the refusal quotes something")
    }
}
