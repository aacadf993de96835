//! What each recorded payload means, and the replies to it.

use serde_json::{Value, json};
use shepherd_hosts::{Event, Kind, Link, Reply, Routing, Tool, adapter};
use shepherd_policy::Harness::{self, Claude, Codex};

use crate::{fixture, payloads, read};

fn event(harness: Harness, name: &str) -> Option<Event> {
    read(harness, &fixture(harness, name)).unwrap()
}

fn summary(event: &Event) -> String {
    let what = match &event.kind {
        Kind::Call(call) => match &call.tool {
            Tool::Edit(edits) => edits
                .iter()
                .fold("edit".into(), |all, edit| format!("{all} {}", edit.path.display())),
            Tool::Shell(_) => "shell".to_owned(),
            Tool::Dispatch(launch) => format!("dispatch {:?} {:?}", launch.target, launch.prompt),
            other => format!("{other:?}"),
        },
        Kind::Returned { call, .. } if !call.is_empty() => "returned".to_owned(),
        Kind::Launched { agent, running, .. } => {
            format!("launched, named: {}, running: {running}", agent.is_some())
        }
        other => format!("{other:?}"),
    };
    event.child.iter().fold(what, |what, child| format!("{what} by {:?}", child.target))
}

/// `expected.txt` lists the payloads that need a decision. Any other must give no event, or be a
/// read.
#[test]
fn every_payload_means_what_the_list_says() {
    let mut found = String::new();
    for harness in [Claude, Codex] {
        for name in payloads(harness) {
            let Some(event) = event(harness, &name) else { continue };
            if let Kind::Call(call) = &event.kind
                && shepherd_hosts::host(harness).readers.contains(&call.name.as_str())
            {
                assert_eq!(call.tool, Tool::Opaque, "{name}");
                continue;
            }
            let payload = fixture(harness, &name);
            assert_eq!(
                json!([event.session.id, event.cwd]),
                json!([payload["session_id"], payload["cwd"]])
            );
            assert_eq!(json!(event.child.as_ref().map(|child| &child.id)), payload["agent_id"]);
            found += &format!("{harness}/{name}: {}\n", summary(&event));
        }
    }
    assert!(found == include_str!("../data/expected.txt"), "found:\n{found}");
}

#[test]
fn a_childs_record_is_found_and_read() {
    let record = |harness, name| event(harness, name).unwrap().child.unwrap().record.unwrap();
    assert!(record(Claude, "PreToolUse-Write-in-subagent").ends_with(
        "179036ae-0b00-4f80-986f-4947e2e88bed/subagents/agent-a640f1a6438cdb059.meta.json"
    ));
    assert_eq!(record(Codex, "SubagentStop"), record(Codex, "PreToolUse-apply_patch-in-subagent"));

    for (harness, name, call, label) in [
        (Claude, "file-agent-meta", Some("toolu_A"), None),
        (Claude, "file-agent-meta-workflow", None, None),
        (Codex, "file-child-rollout-line1-v1", None, None),
        (Codex, "file-child-rollout-line1-v2", None, Some("a")),
    ] {
        let text = fixture(harness, name).to_string();
        let (call, name_given) = (call.map(Into::into), label.map(Into::into));
        let has_no_call = name == "file-agent-meta-workflow";
        let link = Link { call, name: name_given, has_no_call, ..Link::default() };
        assert_eq!(adapter(harness).link(text.as_bytes()), Some(link), "{name}");
        assert_eq!(adapter(harness).link(&text.as_bytes()[..text.len() - 1]), None, "{name}");
    }
}

fn reply(harness: Harness, name: &str, reply: &Reply) -> Value {
    let text = adapter(harness).reply(event(harness, name).as_ref(), reply);
    text.map_or(Value::Null, |text| {
        serde_json::from_str::<Value>(&text).unwrap()["hookSpecificOutput"].take()
    })
}

#[test]
fn a_rewrite_keeps_the_other_fields_and_never_skips_claudes_prompt() {
    let route = Reply::Route(Routing { ticket: "T".into(), program: None });
    let input = json!({
        "description": "watch",
        "timeout_ms": 2000,
        "command": "# shepherd-ticket=T\necho m > a/monitor",
    });
    assert_eq!(
        reply(Claude, "PreToolUse-Monitor", &route),
        json!({"hookEventName": "PreToolUse", "updatedInput": input})
    );
    let route =
        Reply::Route(Routing { ticket: "T".into(), program: Some("/my bin/shepherd".into()) });
    let input = json!({"command": "exec '/my bin/shepherd' exec --ticket T\ntouch here"});
    assert_eq!(
        reply(Codex, "PreToolUse-Bash", &route),
        json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input})
    );
}

#[test]
fn only_claude_can_ask() {
    let ask = Reply::Ask { question: "May it?".into(), refusal: "Ask.".into(), routing: None };
    for (harness, decision, reason) in [(Claude, "ask", "May it?"), (Codex, "deny", "Ask.")] {
        assert_eq!(
            reply(harness, "PreToolUse-Bash", &ask),
            json!({
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            })
        );
    }
}

#[test]
fn a_brief_joins_a_prompt_but_never_an_encrypted_one() {
    let brief = Reply::Dispatch { brief: Some("Yours.".into()), model: None };
    let joined = "@@A@@\n\nYours.";
    assert_eq!(reply(Claude, "PreToolUse-Agent", &brief)["updatedInput"]["prompt"], joined);
    assert_eq!(reply(Codex, "PreToolUse-spawn_agent", &brief)["updatedInput"]["message"], joined);
    assert_eq!(reply(Codex, "PreToolUse-collaborationspawn_agent", &brief), Value::Null);
}

#[test]
fn a_tool_may_write_unless_its_host_is_known_to_have_it_do_otherwise() {
    for (harness, harmless, unknown) in [
        (Claude, "Grep", "Skill"),
        (Claude, "SendMessage", "mcp__demo__note"),
        (Codex, "collaborationwait_agent", "mcp__demo__wait_agent"),
    ] {
        let host = shepherd_hosts::host(harness);
        assert!(!host.may_write(harmless) && host.may_write(unknown), "{harmless} {unknown}");
    }
}
