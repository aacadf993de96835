//! Other programs run the hooks in Claude Code's settings, and must not be stopped by them.

use std::path::Path;

use serde_json::json;
use shepherd_testkit::{Cmd, Sandbox, stand_in};

fn wired() -> Sandbox {
    let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
    stand_in::init(&mut sandbox);
    sandbox
}

/// The hook with its arguments dropped, and with them.
fn hooks(sandbox: &Sandbox) -> [Cmd; 2] {
    [&[][..], &["hook", "--harness", "claude"]]
        .map(|args| sandbox.shepherd(args).env("CLAUDE_PROJECT_DIR", sandbox.repo()))
}

#[test]
fn payloads_of_copilot_and_cursor_pass_unjudged() {
    let sandbox = wired();
    let recorded = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hosts/tests/data/copilot");
    let mut payloads: Vec<_> =
        recorded.read_dir().unwrap().map(|file| sandbox.read(file.unwrap().path())).collect();
    assert!(payloads.len() > 10);
    let cursor = json!({
        "hook_event_name": "PreToolUse", "cursor_version": "2.4.0", "conversation_id": "c",
        "tool_name": "Write", "tool_input": {"path": "a"},
    });
    payloads.push(cursor.to_string());
    for payload in payloads {
        for hook in hooks(&sandbox) {
            hook.stdin(&payload).ok().silent();
        }
    }
    sandbox.shepherd(&["log"]).ok().lacks("fault").lacks("session started");
}

#[test]
fn claudes_own_payload_is_judged_with_a_timestamp_or_without_arguments() {
    let sandbox = wired();
    let mut write = stand_in::Agent::main(&sandbox, "one").coder("a/**").writing("b/stray");
    write["timestamp"] = json!("2026-12-26T08:56:47Z");
    for hook in hooks(&sandbox) {
        hook.stdin(write.to_string()).ok().has("SCOPE OVERFLOW");
    }
    sandbox.shepherd(&[]).code(2).has("Usage");
}
