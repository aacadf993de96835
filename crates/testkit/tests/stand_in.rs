//! The stand-in for Claude Code, against payloads recorded from the real host, and against that host.
#![cfg(test)]

use std::path::Path;

use serde_json::{Value, json};
use shepherd_stand_in::{Agent, SETTINGS, failed, returned, script};
use shepherd_testkit::Sandbox;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::host::{self, Job, Role};

/// No test here runs Shepherd.
const NO_BINARY: &str = "/bin/false";

fn recorded(name: &str) -> Value {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hosts/tests/data/claude");
    serde_json::from_slice(&std::fs::read(folder.join(format!("{name}.json"))).unwrap()).unwrap()
}

/// The stand-in for the agent that sent a recorded payload.
fn sender(payload: &Value) -> Agent {
    let text = |name: &str| payload[name].as_str().unwrap();
    let records = Path::new(text("transcript_path")).parent().unwrap();
    let main = Agent::main(text("session_id"), records, text("cwd").as_ref());
    payload["agent_id"].as_str().map_or(main.clone(), |id| main.child(id, text("agent_type")))
}

/// Requires that the stand-in invented nothing: the real payload has each of its fields and values.
#[track_caller]
fn assert_within(played: &Value, real: &Value) {
    match played.as_object() {
        Some(fields) => fields.iter().for_each(|(name, value)| {
            assert!(real.get(name).is_some(), "the host sends no `{name}` in {real}");
            assert_within(value, &real[name]);
        }),
        None => assert_eq!(played, real),
    }
}

#[test]
fn each_payload_is_part_of_the_recorded_one() {
    let names = "SessionStart-startup SessionEnd Stop SubagentStart SubagentStop PreToolUse-Write \
        PreToolUse-Write-in-subagent PreToolUse-Bash PreToolUse-Bash-in-subagent PreToolUse-Edit \
        PreToolUse-Agent-background";
    for name in names.split(' ') {
        let real = recorded(name);
        let (agent, id) = (sender(&real), real["tool_use_id"].as_str().unwrap_or_default());
        let input = |name: &str| real["tool_input"][name].as_str().unwrap();
        let played = match real["tool_name"].as_str() {
            None => agent.event(real["hook_event_name"].as_str().unwrap()),
            Some("Write") => agent.writing(id, input("file_path"), input("content")),
            Some("Bash") => agent.running(id, input("command")),
            Some("Agent") => {
                agent.dispatching(id, input("subagent_type"), input("description"), input("prompt"))
            }
            Some(tool) => agent.call(id, tool, real["tool_input"].clone()),
        };
        assert_within(&played, &real);
        for needed in ["session_id", "transcript_path", "cwd", "agent_id", "tool_use_id"] {
            assert_eq!(played[needed], real[needed], "{needed} of {name}");
        }
    }
}

#[test]
fn the_end_of_a_call_is_part_of_the_recorded_one() {
    for name in ["PostToolUse-Agent", "PostToolUse-Bash", "PostToolUseFailure-Bash"] {
        let real = recorded(name);
        let [id, tool] = ["tool_use_id", "tool_name"].map(|name| real[name].as_str().unwrap());
        let call = sender(&real).call(id, tool, real["tool_input"].clone());
        let response = real.get("tool_response").cloned();
        assert_within(&response.map_or(failed(&call), |it| returned(&call, it)), &real);
    }
}

#[test]
fn a_childs_start_is_as_recorded_and_its_record_comes_after_it() {
    let (sandbox, mut real) =
        (Sandbox::without_git(NO_BINARY), recorded("PostToolUse-Agent-background"));
    let session = sandbox.home().join(real["session_id"].as_str().unwrap());
    real["transcript_path"] = json!(session.with_extension("jsonl"));
    let (main, id) = (sender(&real), real["tool_response"]["agentId"].as_str().unwrap());
    let call = main.call("toolu_A", "Agent", real["tool_input"].clone());
    let record = session.join(format!("subagents/agent-{id}.meta.json"));

    let mut sent = Vec::new();
    let note = |payload: &Value| {
        sent.push((payload.clone(), record.exists()));
        Ok(())
    };
    let (child, ()) = main.start(&call, id, note).unwrap();
    let [(start, false), (launched, _)] = &sent[..] else { panic!("{sent:?}") };
    assert_eq!(*start, child.event("SubagentStart"));
    assert_within(launched, &real);
    assert_within(&sandbox.read_json(record), &recorded("file-agent-meta"));
}

/// Recorded payloads show neither the order of events nor the shell's script, so this watches the
/// real host with a hook and a prefix that only take notes.
#[test]
fn the_real_host_has_the_same_order_and_wraps_a_command_in_the_same_way() {
    host::run(NO_BINARY, Claude, |rig| {
        let [hook, prefix, events, wrapped] =
            ["hook", "prefix", "events", "wrapped"].map(|name| rig.root().join(name));
        let note_event = format!(
            "#!/bin/sh\nrecords=$(find \"$HOME\" -name '*.meta.json' | wc -l)\n\
             printf '[%s,%s]\\n' \"$(cat)\" $records >> {}\n",
            events.display()
        );
        let note_script = format!("printf %s \"$1\" > {}\nexec bash -c \"$1\"", wrapped.display());
        rig.script(&hook, &note_event).script(&prefix, &format!("#!/bin/sh\n{note_script}\n"));
        let handler = json!([{"hooks": [{"type": "command", "command": hook, "args": []}]}]);
        let names = ["SessionStart", "PreToolUse", "PostToolUse", "SubagentStart", "SubagentStop"];
        let hooks = Value::from_iter(names.map(|name| (name, handler.clone())));
        let settings = json!({"hooks": hooks, "env": {"CLAUDE_CODE_SHELL_PREFIX": prefix}});
        rig.write(SETTINGS, settings.to_string());

        let (mut main, command) = (rig.start(), "# a comment\necho 'quoted words'");
        let mut child = main.dispatch(Job::new(Role::General));
        child.shell(command).ok();
        let real = rig.read(&wrapped);
        main.join([child]);
        main.finish();

        let played = script(command, real.rsplit(' ').next().unwrap());
        assert!(real.ends_with(played.strip_prefix("true").unwrap()), "{real}\n{played}");

        let events: Vec<(Value, usize)> =
            rig.read(&events).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let find = |event: &str, tool: Option<&str>| {
            let is_it = |(it, _): &(Value, _)| {
                it["hook_event_name"] == event && it["tool_name"].as_str() == tool
            };
            let at = events.iter().position(is_it).expect(event);
            (at, &events[at].0, events[at].1)
        };
        let (dispatch, start) = (find("PreToolUse", Some("Agent")), find("SubagentStart", None));
        let (first_call, stop) = (find("PreToolUse", Some("Bash")), find("SubagentStop", None));
        let launched = find("PostToolUse", Some("Agent"));
        assert!(
            [find("SessionStart", None).0, dispatch.0, start.0, first_call.0, stop.0].is_sorted()
        );
        // The launch's event races the start, so only its bounds are fixed.
        assert!([dispatch.0, launched.0, stop.0].is_sorted());
        assert_eq!([start.2, stop.2], [0, 1], "the child's record is written after its start");

        let mut sent = Vec::new();
        let note = |payload: &Value| {
            sent.push(payload.clone());
            Ok(())
        };
        let (parent, id) = (sender(dispatch.1), start.1["agent_id"].as_str().unwrap());
        let call_id = dispatch.1["tool_use_id"].as_str().unwrap();
        let call = parent.call(call_id, "Agent", dispatch.1["tool_input"].clone());
        parent.start(&call, id, note).unwrap();
        assert_within(&sent[0], start.1);
        assert_within(&sent[1], launched.1);
    });
}
