//! What the policy answers, and what an agent is told.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The policy's answer to one request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "decision", rename_all = "lowercase")]
pub enum Verdict {
    /// No rule refuses it.
    Allow,
    /// At least one rule refuses it.
    Deny(Denial),
    /// A fact is missing or wrong. Hosts treat this as a refusal.
    Unresolved {
        /// What is wrong.
        reason: String,
        /// The fields concerned.
        missing: Vec<&'static str>,
    },
}

/// The rules of one predicate that refuse a request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Denial {
    /// The predicate's id.
    pub predicate: String,
    /// The rules' ids, joined by commas.
    pub rule: String,
    /// The halt code of the first rule that has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub halt_code: Option<String>,
    /// The rules' descriptions.
    pub reason: String,
    #[serde(skip)]
    pub(crate) remedy: String,
}

impl Verdict {
    pub(crate) fn unresolved(reason: impl Into<String>, missing: &[&'static str]) -> Self {
        Self::Unresolved { reason: reason.into(), missing: missing.to_vec() }
    }

    /// This verdict unless it allows, and otherwise the next.
    pub(crate) fn and_then(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::Allow { next() } else { self }
    }

    /// Nothing if it allows, and otherwise the refusal of `subject`.
    pub fn about(self, subject: impl fmt::Display) -> Result<(), Refusal> {
        match self {
            Self::Allow => Ok(()),
            Self::Deny(Denial { rule, halt_code, reason, remedy, .. }) => {
                let mut refusal = Refusal::new(rule, subject, reason, remedy);
                refusal.0.halt_code = halt_code;
                Err(refusal)
            }
            Self::Unresolved { reason, .. } => Err(Refusal::new(
                "unresolved",
                subject,
                reason,
                "Say so in your reply; `shepherd doctor` may tell why.",
            )),
        }
    }
}

/// Why something was not allowed, and what to do instead.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Refusal(Box<Parts>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Parts {
    rule: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    halt_code: Option<String>,
    subject: String,
    reason: String,
    remedy: String,
}

impl Refusal {
    /// `subject` is what was refused, such as a path. `reason` is a clause with no capital or full
    /// stop, and `remedy` one or more whole sentences.
    pub fn new(
        rule: impl Into<String>,
        subject: impl fmt::Display,
        reason: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        let (rule, subject, reason, remedy) =
            (rule.into(), subject.to_string(), reason.into(), remedy.into());
        Self(Box::new(Parts { rule, halt_code: None, subject, reason, remedy }))
    }

    /// The same refusal of another subject.
    #[must_use]
    pub fn with_subject(mut self, subject: impl fmt::Display) -> Self {
        self.0.subject = subject.to_string();
        self
    }

    /// Adds particulars to the reason.
    #[must_use]
    pub fn with_detail(mut self, detail: impl fmt::Display) -> Self {
        self.0.reason = format!("{} ({detail})", self.0.reason);
        self
    }

    /// Replaces the next step by one that fits the case better.
    #[must_use]
    pub fn with_remedy(mut self, remedy: impl Into<String>) -> Self {
        self.0.remedy = remedy.into();
        self
    }

    /// The id of the rule, or of several joined by commas.
    pub fn rule(&self) -> &str {
        &self.0.rule
    }

    /// The halt code, if the rule has one.
    pub fn halt_code(&self) -> Option<&str> {
        self.0.halt_code.as_deref()
    }

    /// What was refused.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// Why.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }

    /// The next step.
    pub fn remedy(&self) -> &str {
        &self.0.remedy
    }

    /// The reason, the rule and the next step, for where the subject is shown apart.
    pub fn explanation(&self) -> String {
        let Parts { rule, halt_code, reason, remedy, .. } = &*self.0;
        let code = halt_code.as_ref().map(|code| format!("{code}: ")).unwrap_or_default();
        format!("{reason} [{code}{rule}]. {remedy}")
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shepherd refused {}: {}", self.subject(), self.explanation())
    }
}

impl std::error::Error for Refusal {}
