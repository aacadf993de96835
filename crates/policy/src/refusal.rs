//! A refusal, and the error of a function that can refuse.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Rule;

/// The result of a function that can refuse. One that returns `anyhow::Result` can only have a
/// fault: [`Refusal`] is not a `std::error::Error`, so it cannot be passed off as one.
pub type Refusable<T> = Result<T, Failure>;

/// Why something was not done.
#[derive(Debug)]
pub enum Failure {
    /// A rule forbids it.
    Refused(Refusal),
    /// Shepherd, or something that it needs, did not work.
    Fault(anyhow::Error),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl<E: Into<anyhow::Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Fault(error.into())
    }
}

/// Like `anyhow::ensure`, for a function that can also refuse: what does not hold is a fault.
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err(::anyhow::anyhow!($($message)+).into());
        }
    };
}

/// Returns a [`Refusal`] from a function that can refuse, as `anyhow::bail` returns a fault. The
/// subject, the reason and the remedy are each a value, or a format string.
#[macro_export]
macro_rules! refuse {
    (@text $text:literal) => { format!($text) };
    (@text $text:expr) => { $text };
    ($rule:ident, $($part:expr),+ $(,)?) => {
        return Err($crate::Refusal::new($crate::Rule::$rule, $($crate::refuse!(@text $part)),+).into())
    };
}

impl Failure {
    /// The refusal, for a caller that goes on after one, or else the fault.
    pub fn refusal(self) -> anyhow::Result<Refusal> {
        match self {
            Self::Refused(refusal) => Ok(refusal),
            Self::Fault(fault) => Err(fault),
        }
    }

    /// Changes a refusal, and leaves a fault as it is.
    #[must_use]
    pub fn reword(self, change: impl FnOnce(Refusal) -> Refusal) -> Self {
        self.refusal().map_or_else(Self::Fault, |refusal| change(refusal).into())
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
    /// The path, if a write to it was refused just now. It is not stored.
    #[serde(skip)]
    path: Option<String>,
}

impl Refusal {
    /// `subject` is what was refused, such as a path. `reason` is a clause with no capital or full
    /// stop, and `remedy` one or more whole sentences.
    pub fn new(
        rule: Rule,
        subject: impl fmt::Display,
        reason: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        let halt_code = rule.describe().halt_codes.into_iter().next();
        Self::by(rule.to_string(), halt_code, subject, reason.into(), remedy.into())
    }

    /// The refusal of a predicate, several of whose rules may have fired.
    pub(crate) fn by(
        rule: String,
        halt_code: Option<String>,
        subject: impl fmt::Display,
        reason: String,
        remedy: String,
    ) -> Self {
        let subject = subject.to_string();
        Self(Box::new(Parts { rule, halt_code, subject, reason, remedy, path: None }))
    }

    /// The same refusal of another subject.
    #[must_use]
    pub fn with_subject(mut self, subject: impl fmt::Display) -> Self {
        self.0.subject = subject.to_string();
        self
    }

    /// The same refusal of a write to `path`.
    #[must_use]
    pub fn of_write(mut self, path: &str) -> Self {
        self.0.path = Some(path.to_owned());
        self.with_subject(format_args!("a write to {path}"))
    }

    /// The path, if it is the refusal [of a write](Self::of_write).
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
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

    /// The rule, or the first of several.
    pub fn rule(&self) -> Rule {
        self.ids().split(',').find_map(|id| id.parse().ok()).unwrap_or(Rule::Unresolved)
    }

    /// The id of the rule, or of several joined by commas.
    pub fn ids(&self) -> &str {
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
