//! `opencode run`, which allows edits and commands by default, and takes a question as a no.

use serde_json::Value;

use super::payloads::Opencode;
use crate::headless::SettingsFile::{InHome, InTree};
use crate::headless::{Headless, Obstacle, SettingsFile, Start, Told, has_any};

impl Headless for Opencode {
    /// Without a title, it would ask a model for one.
    fn arguments(&self, start: &Start<'_>) -> Vec<String> {
        start.line(&["run", "--format", "json", "--title", start.title], &["--model", "-m"])
    }

    fn settings(&self) -> &'static [SettingsFile] {
        &[
            InTree(".opencode/opencode.jsonc"),
            InTree(".opencode/opencode.json"),
            InTree("opencode.jsonc"),
            InTree("opencode.json"),
            InHome("opencode.jsonc"),
            InHome("opencode.json"),
        ]
    }

    fn obstacle(&self, arguments: &[String], settings: &[Value]) -> Option<Obstacle> {
        // Whoever has allowed `shepherd` by name has chosen which commands an agent may run.
        let answer = |tool: &str| {
            settings.iter().find_map(|file| {
                let all = &file["permission"];
                let rules = [&all[tool]["shepherd *"], &all[tool], &all[tool]["*"], &all["*"], all];
                rules.into_iter().find_map(Value::as_str)
            })
        };
        let answers = ["edit", "bash"].map(answer);
        if answers.contains(&Some("deny")) {
            return Some(Obstacle {
                reason: "denies edits or commands in its config",
                remedy: &[],
            });
        }
        let asks = answers.contains(&Some("ask")) && !has_any(arguments, &["--auto"]);
        asks.then_some(Obstacle {
            reason: "would ask before an edit or a command",
            remedy: &["--auto"],
        })
    }

    fn lane_wiring(&self) -> &'static [&'static str] {
        &[super::PLUGIN, super::SETTINGS]
    }

    fn read(&self, line: &Value) -> Vec<Told> {
        let (part, error) = (&line["part"], &line["error"]);
        match line["type"].as_str().unwrap_or_default() {
            "text" => Vec::from_iter(Told::said(&part["text"])),
            "tool_use" => {
                let state = &part["state"];
                let result = state.get("output").unwrap_or(&state["error"]);
                vec![Told::called(&part["tool"], &state["input"]), Told::returned(result)]
            }
            "step_finish" => {
                let input = ["/input", "/cache/read", "/cache/write"];
                vec![Told::used(&part["tokens"], &input, &["/output", "/reasoning"], &part["cost"])]
            }
            "error" => {
                let message = error.pointer("/data/message").unwrap_or(&error["name"]);
                vec![Told::failed(message, &error["data"]["statusCode"])]
            }
            _ => Vec::new(),
        }
    }
}
