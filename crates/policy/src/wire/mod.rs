//! The JSON that `shepherd guard` reads and writes.

mod normalized;
mod raw;
mod serve;

use serde::Serialize;
use serde::de::Error;
use serde_json_borrow::Value;

pub(crate) use self::normalized::context_facts;
pub use self::serve::READY_LINE;
use crate::condition::Situation;
use crate::{Policy, Predicate, PredicateRule, Verdict};

/// The longest request that is read.
pub const MAX_REQUEST_BYTES: usize = 1 << 20;

/// Input that is not a request at all. One that is merely malformed gets an unresolved verdict.
#[derive(Debug, thiserror::Error)]
pub enum RequestError {
    /// It is over [`MAX_REQUEST_BYTES`].
    #[error("the request is over 1 MiB")]
    TooLarge,
    /// It does not parse.
    #[error("the request is not JSON: {0}")]
    NotJson(serde_json::Error),
}

/// One rule that was tried on a request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Step {
    /// The predicate's id.
    pub predicate: String,
    /// The rule's id.
    pub rule: String,
    /// Whether it refuses; none if a fact is missing.
    pub fires: Option<bool>,
    /// Each term of its condition, and whether that holds.
    pub facts: Vec<(String, Option<bool>)>,
}

impl Step {
    pub(crate) fn new(
        predicate: &Predicate,
        rule: &PredicateRule,
        situation: Situation<'_>,
    ) -> Self {
        Self {
            predicate: predicate.id.clone(),
            rule: rule.id.clone(),
            fires: rule.condition.holds(situation).ok(),
            facts: rule
                .condition
                .trace(situation)
                .map(|(term, truth)| (term.to_owned(), truth.ok()))
                .collect(),
        }
    }
}

impl Policy {
    /// Judges one request, normalized or raw.
    pub fn eval(&self, request: &[u8]) -> Result<Verdict, RequestError> {
        Ok(self.eval_value(&parse(request)?))
    }

    /// [`Policy::eval`], for a request that is already a value.
    pub fn eval_parsed(&self, request: &serde_json::Value) -> Verdict {
        self.eval_value(&request.into())
    }

    /// [`Policy::eval`], with each rule that was tried.
    pub fn explain(&self, request: &[u8]) -> Result<(Verdict, Vec<Step>), RequestError> {
        let request = parse(request)?;
        self.trace.replace(Some(Vec::new()));
        let verdict = self.eval_value(&request);
        Ok((verdict, self.trace.take().unwrap_or_default()))
    }

    fn eval_value(&self, request: &Value<'_>) -> Verdict {
        let outcome = if !request.is_object() {
            Err(Verdict::unresolved("the request must be a JSON object", &["body"]))
        } else if field(request, "predicate").is_some() {
            normalized::eval(self, request)
        } else if field(request, "tool_name").is_some() {
            raw::eval(self, request)
        } else {
            Err(Verdict::unresolved(
                "the request names no predicate and no tool",
                &["predicate", "tool_name"],
            ))
        };
        outcome.unwrap_or_else(|unresolved| unresolved)
    }
}

fn parse(bytes: &[u8]) -> Result<Value<'_>, RequestError> {
    if bytes.len() > MAX_REQUEST_BYTES {
        return Err(RequestError::TooLarge);
    }
    // Checking the encoding once spares a check of each string.
    let text =
        str::from_utf8(bytes).map_err(|cause| RequestError::NotJson(Error::custom(cause)))?;
    serde_json::from_str(text).map_err(RequestError::NotJson)
}

/// The value of a key that is present, even as null. Of a repeated key, the last counts.
fn field<'a>(object: &'a Value<'a>, key: &str) -> Option<&'a Value<'a>> {
    object.as_object()?.as_vec().iter().rfind(|(name, _)| **name == *key).map(|(_, value)| value)
}

/// The value of a key, if it is text that is not empty.
fn text<'a>(object: &'a Value<'a>, key: &str) -> Option<&'a str> {
    field(object, key)?.as_str().filter(|text| !text.is_empty())
}

fn required_text<'a>(object: &'a Value<'a>, key: &'static str) -> Result<&'a str, Verdict> {
    text(object, key).ok_or_else(|| {
        Verdict::unresolved(format!("`{key}` must be text that is not empty"), &[key])
    })
}

/// The value of a key that may be absent or null, and is otherwise an object.
fn optional_object<'a>(object: &'a Value<'a>, key: &'static str) -> Result<&'a Value<'a>, Verdict> {
    match field(object, key).unwrap_or(&Value::Null) {
        value @ (Value::Null | Value::Object(_)) => Ok(value),
        _ => Err(Verdict::unresolved(format!("`{key}` must be an object"), &[key])),
    }
}
