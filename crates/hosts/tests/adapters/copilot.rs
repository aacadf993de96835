//! Copilot's payloads have no id for a call, and its model sees each call as it was rewritten.

use serde_json::{Value, json};
use shepherd_hosts::{Change, Event, Kind, Reply, Routing, Tool, adapter};
use shepherd_policy::Harness::Copilot;

use crate::{fixture, read};

fn event(payload: &Value) -> Event {
    read(Copilot, payload).unwrap().unwrap()
}

/// The input with which the call of `payload` runs after `reply`, which must grant nothing.
fn updated(payload: &Value, reply: &Reply) -> Value {
    let text = adapter(Copilot).reply(Some(&event(payload)), reply).unwrap();
    let mut output = serde_json::from_str::<Value>(&text).unwrap()["hookSpecificOutput"].take();
    assert_eq!(output.get("permissionDecision"), None);
    output["updatedInput"].take()
}

#[test]
fn each_editing_tool_names_its_path() {
    for (name, path, is_whole) in [
        ("PreToolUse-Write", "/project/b/../a/new", true),
        ("PreToolUse-Edit", "/project/README.md", false),
        ("PreToolUse-Edit-patch", "a/p", true),
    ] {
        let event = event(&fixture(Copilot, name));
        let Tool::Edit(edits) = &event.call().unwrap().tool else { panic!("{event:?}") };
        assert_eq!(edits[0].path.to_str(), Some(path));
        assert_eq!(matches!(edits[0].change, Change::Write(_)), is_whole, "{name}");
    }
}

#[test]
fn a_dispatchs_stamp_ties_its_child_and_its_return() {
    let mut dispatch = fixture(Copilot, "PreToolUse-Agent");
    dispatch["tool_input"]["prompt"] = json!("Copied: [shepherd-dispatch 0123456789abcdef]");
    let call = event(&dispatch).call().unwrap().id.clone();
    let input = updated(&dispatch, &Reply::Dispatch { brief: None, model: None });

    let mut start = fixture(Copilot, "UserPromptSubmit-in-subagent");
    start["prompt"] = input["prompt"].clone();
    let started = event(&start);
    assert_eq!((started.kind, started.session), (Kind::ChildStart, event(&dispatch).session));
    assert_eq!(started.child.unwrap().link.unwrap().call.as_ref(), Some(&call));

    let mut returned = fixture(Copilot, "PostToolUse-Agent");
    returned["tool_input"] = input;
    assert_eq!(event(&returned).kind, Kind::Launched { call, agent: None, running: false });
}

#[test]
fn a_copied_routing_line_is_dropped_and_nothing_else_is() {
    let running = |command: &Value| {
        let mut payload = fixture(Copilot, "PreToolUse-Bash");
        payload["tool_input"]["command"] = command.clone();
        payload
    };
    let route = |ticket: &str| {
        Reply::Route(Routing { ticket: ticket.into(), program: Some("/my bin/shepherd".into()) })
    };
    let routed = updated(&running(&json!("make")), &route("01"));
    assert_eq!(routed["command"], "'/my bin/shepherd' exec --ticket 01; exit\nmake");
    let copied = running(&routed["command"]);
    assert_eq!(updated(&copied, &Reply::Silent)["command"], "make");
    assert_eq!(
        updated(&copied, &route("02"))["command"],
        "'/my bin/shepherd' exec --ticket 02; exit\nmake"
    );

    let other = "rm x; shepherd exec --ticket 01; exit\nmake";
    assert_eq!(event(&running(&json!(other))).call().unwrap().tool, Tool::Shell(other.into()));
}
