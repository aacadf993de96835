//! Payloads that a later host, or a broken pipe, may bring.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};
use shepherd_hosts::{Change, Kind, Tool, adapter};
use shepherd_policy::Harness::{self, Claude, Codex};

use crate::{fixture, payloads, read};

fn any_payload() -> impl Strategy<Value = (Harness, Value)> {
    let of =
        |harness| payloads(harness).into_iter().map(move |name| (harness, fixture(harness, &name)));
    select(of(Claude).chain(of(Codex)).collect::<Vec<_>>())
}

fn odd_value() -> impl Strategy<Value = Value> {
    select(vec![
        json!(7),
        json!(true),
        json!(""),
        json!("newKind"),
        json!([[]]),
        json!({"a": null}),
    ])
}

proptest! {
    #![proptest_config(crate::seeded(1_000))]

    #[test]
    fn a_field_that_is_not_needed_may_hold_anything(
        (harness, payload) in any_payload(),
        key in select(vec!["permission_mode", "model", "effort", "source", "brand_new"]),
        value in odd_value(),
    ) {
        let mut changed = payload.clone();
        changed[key] = value;
        prop_assert_eq!(read(harness, &changed), read(harness, &payload));
    }

    #[test]
    fn a_payload_that_is_cut_short_is_an_error((harness, payload) in any_payload(), at: Index) {
        let text = payload.to_string();
        prop_assert!(adapter(harness).event(&text.as_bytes()[..at.index(text.len())]).is_err());
    }

    #[test]
    fn a_child_never_becomes_the_main_agent((harness, mut payload) in any_payload(), id in odd_value()) {
        payload["agent_id"] = id;
        prop_assert!(!matches!(read(harness, &payload), Ok(Some(event)) if event.child.is_none()));
    }

    #[test]
    fn a_write_or_a_command_with_odd_input_never_passes_unseen(
        (harness, name, key) in select(vec![
            (Claude, "Write", "file_path"), (Claude, "Edit", "file_path"), (Claude, "Bash", "command"),
            (Claude, "NotebookEdit", "notebook_path"), (Claude, "Monitor", "command"),
            (Codex, "Bash", "command"), (Codex, "apply_patch", "command"),
        ]),
        value in odd_value(),
    ) {
        let mut payload = fixture(harness, &format!("PreToolUse-{name}"));
        payload["tool_input"][key] = value;
        if let Ok(event) = read(harness, &payload) {
            let is_seen = |kind| matches!(kind, Kind::Call(call) if call.tool != Tool::Opaque);
            prop_assert!(event.is_some_and(|event| is_seen(event.kind)));
        }
    }
}

#[test]
fn content_that_is_no_text_does_not_hide_its_path() {
    let text = fixture(Claude, "PreToolUse-Write").to_string().replace(r#""x\n""#, r#""\ud83d""#);
    let Kind::Call(call) = adapter(Claude).event(text.as_bytes()).unwrap().unwrap().kind else {
        panic!()
    };
    assert!(
        matches!(&call.tool, Tool::Edit(edits) if edits[0].change == Change::Unread),
        "{call:?}"
    );
}

#[test]
fn a_read_passes_even_if_its_session_cannot_be_told() {
    let call = |tool| read(Claude, &json!({"hook_event_name": "PreToolUse", "tool_name": tool}));
    assert_eq!(call("Read"), Ok(None));
    assert!(call("WebFetch").is_err());
}
