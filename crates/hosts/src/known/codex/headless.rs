//! `codex exec`, which asks nothing, and works within whatever its sandbox allows.

use serde_json::Value;

use super::payloads::Codex;
use crate::headless::SettingsFile::{InHome, InTree};
use crate::headless::{Headless, Obstacle, SettingsFile, Start, Told, has_any, list, values};

impl Headless for Codex {
    fn arguments(&self, start: &Start<'_>) -> Vec<String> {
        let mut fixed = vec!["exec", "--json"];
        // Started in the main work tree, its sandbox would have this folder and all the others.
        fixed.extend(start.state.into_iter().flat_map(|state| ["--add-dir", state]));
        start.line(&fixed, &["--model", "-m"])
    }

    fn settings(&self) -> &'static [SettingsFile] {
        &[InTree(".codex/config.toml"), InHome("config.toml")]
    }

    /// In a project that it trusts, as it must for the hooks, its sandbox can write by default.
    fn obstacle(&self, arguments: &[String], settings: &[Value]) -> Option<Obstacle> {
        let overrides = values(arguments, &["-c", "--config"]);
        let overridden = overrides.filter_map(|it| it.strip_prefix("sandbox_mode=")).last();
        let mode = values(arguments, &["--sandbox", "-s"]).last().or(overridden);
        let mode = mode.or_else(|| settings.iter().find_map(|it| it["sandbox_mode"].as_str()));
        let lifting = ["--dangerously-bypass-approvals-and-sandbox", "--approve-for-me"];
        let is_read_only =
            mode.is_some_and(|mode| mode.contains("read-only")) && !has_any(arguments, &lifting);
        let remedy = &["--sandbox", "workspace-write"];
        is_read_only.then_some(Obstacle { reason: "has a read-only sandbox", remedy })
    }

    /// In a linked work tree that has this folder, even empty, Codex reads the main tree's hooks.
    fn lane_wiring(&self) -> &'static [&'static str] {
        &[".codex/"]
    }

    fn read(&self, line: &Value) -> Vec<Told> {
        let item = &line["item"];
        match (line["type"].as_str().unwrap_or_default(), item["type"].as_str()) {
            ("item.completed", Some("agent_message")) => Vec::from_iter(Told::said(&item["text"])),
            ("item.started", Some("command_execution")) => {
                // It prints `SHELL -lc SCRIPT`.
                let script = item["command"].as_str().and_then(shlex::split);
                let script = script.and_then(|words| <[String; 3]>::try_from(words).ok());
                let script = script.map_or(item["command"].clone(), |[.., script]| script.into());
                vec![Told::called(&"shell".into(), &script)]
            }
            ("item.completed", Some("command_execution")) => {
                vec![Told::returned(&item["aggregated_output"])]
            }
            ("item.completed", Some("file_change")) => {
                let changes = list(&item["changes"]).iter();
                changes.map(|change| Told::called(&"apply_patch".into(), change)).collect()
            }
            ("item.completed", Some("mcp_tool_call")) => {
                vec![Told::called(&item["tool"], &item["arguments"])]
            }
            ("turn.completed", _) => {
                vec![Told::used(
                    &line["usage"],
                    &["/input_tokens"],
                    &["/output_tokens"],
                    &Value::Null,
                )]
            }
            ("turn.failed", _) => vec![Told::failed(&line["error"]["message"], &Value::Null)],
            _ => Vec::new(),
        }
    }
}
