//! What the judge answers.

use std::fmt;

use serde::Serialize;

use crate::{Refusal, Rule};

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

/// A rule that the judge applies itself, with no predicate.
impl From<Refusal> for Verdict {
    fn from(refusal: Refusal) -> Self {
        Self::Deny(Denial {
            predicate: "judge".to_owned(),
            rule: refusal.ids().to_owned(),
            halt_code: refusal.halt_code().map(str::to_owned),
            reason: refusal.reason().to_owned(),
            remedy: refusal.remedy().to_owned(),
        })
    }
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
                Err(Refusal::by(rule, halt_code, subject, reason, remedy))
            }
            Self::Unresolved { reason, .. } => Err(Refusal::new(
                Rule::Unresolved,
                subject,
                reason,
                "Say so in your reply; `shepherd doctor` may tell why.",
            )),
        }
    }
}
