//! `pi --mode json`. It asks about no tool, and exits with 0 even after an error of the API.

use serde_json::Value;

use super::Pi;
use crate::headless::{Headless, Obstacle, Start, Told, list};

impl Headless for Pi {
    fn arguments(&self, start: &Start<'_>) -> Vec<String> {
        start.line(&["--mode", "json"], &["--model"])
    }

    fn obstacle(&self, _arguments: &[String], _settings: &[Value]) -> Option<Obstacle> {
        None
    }

    fn read(&self, line: &Value) -> Vec<Told> {
        let message = &line["message"];
        match message["role"].as_str().filter(|_| line["type"] == "message_end") {
            Some("toolResult") => vec![Told::returned(&message["content"])],
            Some("assistant") => {
                let block = |block: &Value| match block["type"].as_str()? {
                    "text" => Told::said(&block["text"]),
                    "toolCall" => Some(Told::called(&block["name"], &block["arguments"])),
                    _ => None,
                };
                let (usage, input) = (&message["usage"], ["/input", "/cacheRead", "/cacheWrite"]);
                let used = Told::used(usage, &input, &["/output"], &usage["cost"]["total"]);
                let failed = message.get("errorMessage").map(|it| Told::failed(it, &Value::Null));
                let blocks = list(&message["content"]).iter().filter_map(block);
                blocks.chain([used]).chain(failed).collect()
            }
            _ => Vec::new(),
        }
    }
}
