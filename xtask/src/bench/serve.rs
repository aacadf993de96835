//! How many verdicts `guard serve` gives on one core.

use std::fmt::Write;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::Bench;
use super::measure::{Case, medians};
use super::report::{Table, Target};

/// Requests of each form, each with the decision that it must get.
fn forms() -> [(&'static str, Value, &'static str); 4] {
    let normalized = |in_scope: bool| {
        let context = json!({"write_eligible": true, "path_in_dispatch_write_scope": in_scope});
        json!({"predicate": "write-boundary", "action": "fs.write", "role": "coder", "context": context})
    };
    let raw = |tool: &str, input: Value| {
        let dispatch = json!({
            "schema": "shepherd.identity-resolution/1", "role": "coder", "agent_id": "a1",
            "lane": "one", "write_scope": ["src/**"], "write_paths": ["src/a.rs"],
            "path_in_write_scope": true,
        });
        json!({"tool_name": tool, "role": "coder", "tool_input": input, "dispatch": dispatch})
    };
    [
        ("Normalized request, allowed", normalized(true), "allow"),
        ("Normalized request, denied", normalized(false), "deny"),
        ("Raw Write", raw("Write", json!({"file_path": "src/a.rs"})), "allow"),
        ("Raw Bash, `git diff`", raw("Bash", json!({"command": "git diff --stat"})), "allow"),
    ]
}

pub(super) fn throughput(bench: &Bench) -> Result<Table> {
    let sandbox = bench.sandbox();
    let (count, rounds) = (bench.scale(200_000), bench.scale(5));
    let serve = || sandbox.shepherd(&["guard", "serve"]);
    let mut cases = Vec::new();
    for (index, (name, payload, decision)) in forms().into_iter().enumerate() {
        let (mut lines, payload) = (String::new(), payload.to_string());
        for id in 0..count {
            let envelope = r#""protocol":"shepherd/1","op":"guard.eval""#;
            writeln!(lines, r#"{{{envelope},"request_id":"r{id}","payload":{payload}}}"#)?;
        }
        let replies = serve().stdin(&lines).ok().stdout;
        let right = replies.matches(&format!(r#""decision":"{decision}""#)).count();
        ensure!(right == count, "{name}: {right} of {count} verdicts are {decision}");
        let file = sandbox.root().join(format!("requests-{index}"));
        sandbox.write(&file, lines);
        cases.push(Case::new(|| Ok(serve().into_command())).reading(file));
    }

    let times = medians(&sandbox, rounds, &cases)?;
    let mut table = Table::new(format!("`guard serve`, {count} requests (medians of {rounds})"));
    for ((name, ..), time) in forms().iter().zip(times) {
        table.figure(name, count as f64 * 1000.0 / time, "a second", Target::AtLeast(300_000.0));
    }
    Ok(table)
}
