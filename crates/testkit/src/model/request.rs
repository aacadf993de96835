//! What a host asked the model, in any dialect.

use std::sync::Arc;

use serde_json::Value;

use super::{Dialect, SUMMARY};

/// Words from the prompts with which hosts that still offer their tools ask for a summary.
const SUMMARY_PROMPTS: [&str; 2] =
    ["create a detailed summary of the conversation", "CONTEXT CHECKPOINT COMPACTION"];

/// One request to the model.
#[derive(Debug, Clone)]
pub struct Request {
    pub(super) dialect: Dialect,
    body: Arc<Value>,
}

/// A tool's result as it was put to the model.
#[derive(Debug, Clone)]
pub struct Output {
    /// Its text parts, joined by newlines.
    pub text: String,
    /// Whether it was flagged as an error, which only Anthropic's dialect can do.
    pub is_error: bool,
}

impl Request {
    pub(super) fn new(dialect: Dialect, body: Value) -> Self {
        Self { dialect, body: Arc::new(body) }
    }

    /// The whole body.
    pub fn body(&self) -> &Value {
        &self.body
    }

    /// The model asked for.
    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// Whether any string in the request holds `text`.
    pub fn has(&self, text: &str) -> bool {
        holds(&self.body, text)
    }

    /// The result of the call with this id.
    pub fn output(&self, id: &str) -> Option<Output> {
        let mut items = self.items().iter();
        let (item, field) = match self.dialect {
            Dialect::Messages => {
                let mut blocks = items.flat_map(|message| list(&message["content"]));
                (blocks.find(|block| block["tool_use_id"] == id)?, "content")
            }
            Dialect::Responses => {
                (items.find(|item| item["call_id"] == id && !item["output"].is_null())?, "output")
            }
            Dialect::ChatCompletions => (items.find(|item| item["tool_call_id"] == id)?, "content"),
        };
        Some(Output { text: texts(&item[field]).join("\n"), is_error: item["is_error"] == true })
    }

    pub(crate) fn agent(&self) -> Option<usize> {
        self.said().iter().rev().find_map(|text| {
            let (_, rest) = text.rsplit_once("@@agent-")?;
            rest.split_once("@@")?.0.parse().ok()
        })
    }

    pub(super) fn wants_summary(&self) -> bool {
        // Codex's code mode lists its tools among the input items instead.
        let toolless =
            list(&self.body["tools"]).is_empty() && !matches!(self.dialect, Dialect::Responses);
        let asks = |text: &&str| SUMMARY_PROMPTS.iter().any(|prompt| text.contains(prompt));
        toolless || self.said().last().is_some_and(asks)
    }

    fn items(&self) -> &[Value] {
        match self.dialect {
            Dialect::Responses => list(&self.body["input"]),
            Dialect::Messages | Dialect::ChatCompletions => list(&self.body["messages"]),
        }
    }

    /// What the user or another agent said, without tool results. OpenCode keeps a summary as the
    /// model's own words.
    fn said(&self) -> Vec<&str> {
        let spoken = |item: &&Value| {
            item["role"] == "user"
                || item["type"] == "agent_message"
                || (item["role"] == "assistant" && holds(&item["content"], SUMMARY))
        };
        self.items().iter().filter(spoken).flat_map(|item| texts(&item["content"])).collect()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn texts(content: &Value) -> Vec<&str> {
    match content {
        Value::String(text) => vec![text],
        parts => list(parts)
            .iter()
            .filter_map(|part| part["text"].as_str().or(part["encrypted_content"].as_str()))
            .collect(),
    }
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        _ => false,
    }
}
