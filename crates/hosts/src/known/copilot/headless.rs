//! `copilot` with its prompt piped in, which takes every question about a tool as a no.

use serde_json::Value;

use super::payloads::Copilot;
use crate::headless::{Headless, Obstacle, Start, Told, has_any, values};

impl Headless for Copilot {
    /// Its output tells no tokens. Only the file of its usage does.
    fn arguments(&self, start: &Start<'_>) -> Vec<String> {
        let fixed =
            ["--output-format", "json", "--no-ask-user", "--usage-output-file", start.summary];
        start.line(&fixed, &["--model"])
    }

    fn obstacle(&self, arguments: &[String], _settings: &[Value]) -> Option<Obstacle> {
        let allows = |tool: &str| {
            let mut rules = values(arguments, &["--allow-tool"]).flat_map(|it| it.split(','));
            rules.any(|rule| rule.trim().starts_with(tool))
        };
        let is_free = has_any(arguments, &["--allow-all-tools", "--allow-all", "--yolo"])
            || (allows("write") && allows("shell"));
        let reason = "would ask before an edit or a command";
        (!is_free).then_some(Obstacle { reason, remedy: &["--allow-all-tools"] })
    }

    fn lane_wiring(&self) -> &'static [&'static str] {
        &[super::SETTINGS]
    }

    fn read(&self, line: &Value) -> Vec<Told> {
        let data = &line["data"];
        match line["type"].as_str() {
            Some("assistant.message") => Vec::from_iter(Told::said(&data["content"])),
            Some("tool.execution_start") => {
                vec![Told::called(&data["toolName"], &data["arguments"])]
            }
            Some("tool.execution_complete") => {
                let content = data.pointer("/result/content").unwrap_or(&data["error"]["message"]);
                vec![Told::returned(content)]
            }
            Some("session.error") => vec![Told::failed(&data["message"], &data["statusCode"])],
            Some(_) => Vec::new(),
            None => {
                let models =
                    line["modelMetrics"].as_object().into_iter().flat_map(|it| it.values());
                let used = |model: &Value| {
                    Told::used(&model["usage"], &["/inputTokens"], &["/outputTokens"], &Value::Null)
                };
                models.map(used).collect()
            }
        }
    }
}
