//! A tool call under Copilot CLI, and through OpenCode's plugin.

use anyhow::{Error, Result};
use serde_json::{Value, json};
use shepherd_testkit::opencode::Opencode;

use super::Bench;
use super::hook::{Kinds, empty_program};
use super::measure::{median, medians};
use super::report::{Table, Target};
use super::session::Session;
use crate::cargo::root;

/// Each kind of tool call under Copilot CLI, with its target against an empty program.
pub(super) fn copilot_calls(session: &Session) -> Kinds<'_> {
    let sandbox = &session.sandbox;
    sandbox.shepherd(&["init", "--harness", "copilot"]).ok();
    let hook = move || {
        session.tidy();
        let hook = sandbox.shepherd(&["hook", "--harness", "copilot"]);
        hook.env("COPILOT_PROJECT_DIR", sandbox.repo())
    };
    let by_main = |tool: &str, input: Value| {
        json!({
            "hook_event_name": "PreToolUse", "session_id": "main", "cwd": sandbox.repo(),
            "tool_name": tool, "tool_input": input,
        })
    };
    let by_coder = |mut payload: Value| {
        (payload["session_id"], payload["agent_id"]) = (json!("coder"), json!("coder"));
        (payload["agent_type"], payload["parent_agent_id"]) =
            (json!("shepherd-coder"), json!("main"));
        payload
    };
    let job = json!({"agent_type": "shepherd-coder", "prompt": "Scope: src/**"});
    let reply = hook().stdin(by_main("Agent", job).to_string()).json();
    let start = json!({
        "hook_event_name": "UserPromptSubmit", "cwd": sandbox.repo(),
        "prompt": reply["hookSpecificOutput"]["updatedInput"]["prompt"],
    });
    hook().stdin(by_coder(start).to_string()).ok().has("src/**");

    let text = "One line of an ordinary file.\n".repeat(50);
    let create = |path| by_main("Write", json!({"path": sandbox.path(path), "file_text": text}));
    let test = by_main("Bash", json!({"command": "cargo test 2>&1 | tail"}));
    let calls = [
        ("Coder's `create`, allowed", by_coder(create("src/notes.txt")), ""),
        ("Coder's `create`, refused", by_coder(create("README.md")), "SCOPE OVERFLOW"),
        ("Coder's `cargo test`", by_coder(test), "updatedInput"),
        ("Main agent's `create`", create("README.md"), ""),
    ];
    let case = |(name, payload, reply): (_, Value, _)| {
        ((name, Target::Times(2.0)), session.case(&payload, hook).printing(reply))
    };
    calls.into_iter().map(case).unzip()
}

pub(super) fn copilot(bench: &Bench) -> Result<Table> {
    let session = Session { sandbox: bench.sandbox() };
    let (sandbox, empty) = (&session.sandbox, empty_program(&session.sandbox));
    let (names, mut cases) = copilot_calls(&session);
    cases.push(session.case(&json!({}), || sandbox.command(&empty)));
    let rounds = bench.scale(1000);
    let times = medians(sandbox, rounds, &cases)?;
    let mut table =
        Table::new(format!("Copilot CLI's hook against an empty C program (medians of {rounds})"));
    for ((name, target), time) in names.iter().zip(&times) {
        table.compare(name, *time, times[names.len()], *target);
    }
    Ok(table)
}

/// The plugin runs in OpenCode's own copy of Bun, with a script in place of OpenCode.
pub(super) fn opencode(bench: &Bench) -> Result<Table> {
    let sandbox = bench.sandbox();
    sandbox.shepherd(&["init", "--harness", "opencode"]).ok();
    let bun = sandbox.command(Opencode::program().map_err(Error::msg)?).env("BUN_BE_BUN", "1");
    let rounds = bench.scale(1000);
    let samples = bun.arg(root().join("xtask/js/plugin-bench.mjs")).arg(rounds.to_string()).json();
    let [before, after, bare] = serde_json::from_value::<[Vec<f64>; 3]>(samples)?.map(median);
    let mut table = Table::new(format!(
        "OpenCode's plugin against `shepherd --version` from the same runtime (medians of {rounds})"
    ));
    table.compare("Before a coder's write", before, bare, Target::Added(2.0));
    table.compare("After it", after, bare, Target::Added(2.0));
    Ok(table)
}
