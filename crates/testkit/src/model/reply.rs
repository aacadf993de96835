//! What the model answers, and its server-sent events in each dialect.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::Dialect;

fn fresh(prefix: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    format!("{prefix}_{:06}", NEXT.fetch_add(1, Ordering::Relaxed))
}

/// One tool call.
#[derive(Debug, Clone)]
pub struct Call {
    pub(crate) id: String,
    /// The tool.
    pub name: String,
    /// Its arguments, or a string for one of Codex's free-form tools.
    pub input: Value,
    namespace: Option<&'static str>,
}

impl Call {
    /// A call with an id of its own.
    pub fn new(name: &str, input: impl Into<Value>) -> Self {
        Self { id: fresh("call"), name: name.to_owned(), input: input.into(), namespace: None }
    }

    /// Addresses a tool in one of Codex's namespaces.
    #[must_use]
    pub fn within(self, namespace: &'static str) -> Self {
        Self { namespace: Some(namespace), ..self }
    }
}

/// One answer: tool calls, or text that ends the turn.
#[derive(Debug, Clone)]
pub struct Reply {
    pub(crate) calls: Vec<Call>,
    text: String,
    /// The size claimed for the conversation, which is what makes a host compact it.
    pub(crate) input_tokens: u64,
}

impl Reply {
    /// Ends the turn.
    pub fn text(text: impl Into<String>) -> Self {
        Self { calls: Vec::new(), text: text.into(), input_tokens: 100 }
    }

    /// Calls tools, all in one turn.
    pub fn calls(calls: impl Into<Vec<Call>>) -> Self {
        Self { calls: calls.into(), ..Self::text("") }
    }

    pub(super) fn encode(&self, dialect: Dialect, model: &str) -> String {
        let named = |event: &Value| {
            format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default())
        };
        match dialect {
            Dialect::Messages => self.messages(model).iter().map(named).collect(),
            Dialect::Responses => self.responses().iter().map(named).collect(),
            Dialect::ChatCompletions => {
                let [content, end] = self.chat_completions(model);
                format!("data: {content}\n\ndata: {end}\n\ndata: [DONE]\n\n")
            }
        }
    }

    /// One value for each call, or else one for the text.
    fn parts<T>(&self, call: impl Fn(&Call) -> T, text: impl Fn(&str) -> T) -> Vec<T> {
        match &self.calls[..] {
            [] => vec![text(&self.text)],
            calls => calls.iter().map(call).collect(),
        }
    }

    fn messages(&self, model: &str) -> Vec<Value> {
        let blocks = self.parts(
            |call| {
                let start =
                    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": {}});
                (start, json!({"type": "input_json_delta", "partial_json": call.input.to_string()}))
            },
            |text| {
                (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}))
            },
        );
        let mut events = vec![json!({"type": "message_start", "message": {
            "id": fresh("msg"), "type": "message", "role": "assistant", "model": model,
            "content": [], "usage": {"input_tokens": self.input_tokens, "output_tokens": 1},
        }})];
        for (index, (start, delta)) in blocks.into_iter().enumerate() {
            events.extend([
                json!({"type": "content_block_start", "index": index, "content_block": start}),
                json!({"type": "content_block_delta", "index": index, "delta": delta}),
                json!({"type": "content_block_stop", "index": index}),
            ]);
        }
        let delta =
            json!({"stop_reason": if self.calls.is_empty() { "end_turn" } else { "tool_use" }});
        events
            .push(json!({"type": "message_delta", "delta": delta, "usage": {"output_tokens": 1}}));
        events.push(json!({"type": "message_stop"}));
        events
    }

    fn responses(&self) -> Vec<Value> {
        let items = self.parts(
            |call| match &call.input {
                Value::String(input) => json!({
                    "type": "custom_tool_call", "call_id": call.id, "name": call.name, "input": input,
                }),
                arguments => json!({
                    "type": "function_call", "call_id": call.id, "name": call.name,
                    "namespace": call.namespace, "arguments": arguments.to_string(),
                }),
            },
            |text| {
                let content = json!([{"type": "output_text", "text": text}]);
                json!({"type": "message", "id": fresh("msg"), "role": "assistant", "content": content})
            },
        );
        let id = fresh("resp");
        let tokens = self.input_tokens;
        let usage = json!({"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1});
        let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
        events.extend(
            items.iter().map(|it| json!({"type": "response.output_item.done", "item": it})),
        );
        events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
        events
    }

    fn chat_completions(&self, model: &str) -> [Value; 2] {
        let calls = self.calls.iter().enumerate().map(|(index, call)| {
            let function = json!({"name": call.name, "arguments": call.input.to_string()});
            json!({"index": index, "id": call.id, "type": "function", "function": function})
        });
        let (delta, reason) = if self.calls.is_empty() {
            (json!({"role": "assistant", "content": self.text}), "stop")
        } else {
            (json!({"role": "assistant", "tool_calls": calls.collect::<Vec<_>>()}), "tool_calls")
        };
        let id = fresh("chat");
        let tokens = self.input_tokens;
        let usage =
            json!({"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1});
        let end = json!({"index": 0, "delta": {}, "finish_reason": reason});
        [
            json!({"id": id, "model": model, "choices": [{"index": 0, "delta": delta}]}),
            json!({"id": id, "model": model, "choices": [end], "usage": usage}),
        ]
    }
}
