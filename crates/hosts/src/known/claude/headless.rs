//! `claude -p`, which takes every question about a tool as a no.

use serde_json::Value;

use super::payloads::Claude;
use crate::headless::SettingsFile::{InHome, InTree};
use crate::headless::{Headless, Obstacle, SettingsFile, Start, Told, has_any, list, values};

impl Headless for Claude {
    fn arguments(&self, start: &Start<'_>) -> Vec<String> {
        let mut fixed = vec!["-p", "--output-format", "stream-json", "--verbose"];
        // Its sandbox, where that is on, lets a command write only in the session's folders.
        fixed.extend(start.state.into_iter().flat_map(|state| ["--add-dir", state]));
        // This ends the list of folders, whatever the user's arguments begin with.
        fixed.extend(["--name", start.title]);
        start.line(&fixed, &["--model"])
    }

    fn settings(&self) -> &'static [SettingsFile] {
        &[
            InTree(".claude/settings.local.json"),
            InTree(".claude/settings.json"),
            InHome("settings.json"),
        ]
    }

    fn obstacle(&self, arguments: &[String], settings: &[Value]) -> Option<Obstacle> {
        let permissions = || settings.iter().map(|file| &file["permissions"]);
        let mode = values(arguments, &["--permission-mode"]).last();
        let mode = mode.or_else(|| permissions().find_map(|it| it["defaultMode"].as_str()));
        let listed = permissions().flat_map(|it| list(&it["allow"])).filter_map(Value::as_str);
        let given = values(arguments, &["--allowedTools", "--allowed-tools"]);
        let rules: Vec<_> = given.flat_map(|it| it.split([',', ' '])).chain(listed).collect();
        // Whoever has allowed `shepherd` by name has chosen which commands an agent may run.
        let runs =
            |rule: &&str| matches!(*rule, "Bash" | "Bash(*)") || rule.starts_with("Bash(shepherd");
        let edits = |rule: &&str| rule.starts_with("Edit") || rule.starts_with("Write");
        let asks_nothing = matches!(mode, Some("bypassPermissions" | "auto"))
            || has_any(arguments, &["--dangerously-skip-permissions"]);
        let may_edit =
            mode == Some("acceptEdits") || (mode != Some("plan") && rules.iter().any(edits));
        let (reason, remedy): (_, &[_]) = match (may_edit, rules.iter().any(runs)) {
            _ if asks_nothing => return None,
            (true, true) => return None,
            (true, false) => ("would ask before a command", &["--allowedTools", "Bash"]),
            (false, true) => ("would ask before an edit", &["--permission-mode", "acceptEdits"]),
            (false, false) => (
                "would ask before an edit or a command",
                &["--permission-mode", "acceptEdits", "--allowedTools", "Bash"],
            ),
        };
        Some(Obstacle { reason, remedy })
    }

    fn read(&self, line: &Value) -> Vec<Told> {
        let block = |block: &Value| match block["type"].as_str()? {
            "text" if line["type"] == "assistant" => Told::said(&block["text"]),
            "tool_use" => Some(Told::called(&block["name"], &block["input"])),
            "tool_result" => Some(Told::returned(&block["content"])),
            _ => None,
        };
        match line["type"].as_str() {
            // An error of the API is first put in the model's mouth, and then told in the result.
            Some("assistant" | "user") if line["error"].is_null() => {
                list(&line["message"]["content"]).iter().filter_map(block).collect()
            }
            Some("result") => {
                let input =
                    ["/input_tokens", "/cache_read_input_tokens", "/cache_creation_input_tokens"];
                let used = Told::used(
                    &line["usage"],
                    &input,
                    &["/output_tokens"],
                    &line["total_cost_usd"],
                );
                let message = line.get("result").unwrap_or(&line["subtype"]);
                let failed = Told::failed(message, &line["api_error_status"]);
                [used].into_iter().chain((line["is_error"] == true).then_some(failed)).collect()
            }
            _ => Vec::new(),
        }
    }
}
