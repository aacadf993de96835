//! What gates and readers report.

use serde::Serialize;
use shepherd_policy::{Refusal, Rule};

/// A reason why a task does not compile or a gate does not pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Problem {
    /// A stable name for the kind of problem.
    pub code: Rule,
    /// What is wrong, where, and what to do next.
    pub message: String,
}

impl Problem {
    /// A problem with a stable `code`.
    pub fn new(code: Rule, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// Whether only the user's `shepherd accept` clears it.
    pub fn awaits_acceptance(&self) -> bool {
        matches!(self.code, Rule::UnattributedChange | Rule::UnreviewedFinding | Rule::WeakChecks)
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.rule(), format!("{}. {}", refusal.reason(), refusal.remedy()))
    }
}

/// The outcome of a gate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Nothing is wrong.
    #[default]
    Pass,
    /// Only a person's judgement is missing.
    NeedsReview,
    /// At least one rule is broken.
    Fail,
}

impl Status {
    /// The outcome that `problems` amount to.
    pub fn of(problems: &[Problem]) -> Self {
        let reviewable = |p: &Problem| p.code == Rule::SemanticReview || p.awaits_acceptance();
        if problems.is_empty() {
            Self::Pass
        } else if problems.iter().all(reviewable) {
            Self::NeedsReview
        } else {
            Self::Fail
        }
    }
}

/// A line of a user's file that was not understood, or may not mean what its author thinks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The line, counted from 1.
    pub line: usize,
    /// The cause and the fix.
    pub message: String,
}

impl Warning {
    pub(crate) fn new(line: usize, message: impl Into<String>) -> Self {
        Self { line, message: message.into() }
    }

    /// The warning as `file:line: message`.
    pub fn located(&self, file: &str) -> String {
        format!("{file}:{}: {}", self.line, self.message)
    }
}

/// The first few of `names`, for a message.
pub fn few(names: impl IntoIterator<Item = impl ToString>) -> String {
    const SHOWN: usize = 20;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(SHOWN).map(|name| name.to_string()).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
