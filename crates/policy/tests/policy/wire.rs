//! The recorded requests, and the line protocol.

use serde_json::{Value, json};
use shepherd_policy::{MAX_REQUEST_BYTES, Policy, Verdict};

fn cases() -> impl Iterator<Item = Value> {
    include_str!("../data/guard.jsonl").lines().map(|line| serde_json::from_str(line).unwrap())
}

fn holds(expect: &Value, verdict: &Value) -> bool {
    expect.as_object().unwrap().iter().all(|(key, expected)| match key.as_str() {
        "decision" => expected.as_array().unwrap().contains(&verdict[key]),
        _ => verdict[key] == *expected,
    })
}

#[test]
fn every_recorded_request_gets_its_verdict() {
    assert_eq!(cases().count(), 300);
    for policy in [Policy::builtin(), Policy::load(None, None).unwrap()] {
        let wrong = cases().filter_map(|case| {
            let verdict = json!(policy.eval(case["request"].to_string().as_bytes()).unwrap());
            (!holds(&case["expect"], &verdict)).then(|| format!("{case}\n  gave {verdict}\n"))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "{wrong}");
    }
}

#[test]
fn a_trace_gives_the_same_verdict_and_shows_each_rule_that_refuses() {
    let policy = Policy::builtin();
    for case in cases() {
        let request = case["request"].to_string();
        let (verdict, steps) = policy.explain(request.as_bytes()).unwrap();
        assert_eq!(verdict, policy.eval(request.as_bytes()).unwrap());
        let Verdict::Deny(denial) = verdict else { continue };
        for rule in denial.rule.split(',') {
            let fired = steps.iter().any(|step| step.rule == rule && step.fires == Some(true));
            assert!(fired, "{rule} is not in the trace of {request}");
        }
    }
}

fn serve(line: impl AsRef<[u8]>) -> Value {
    let mut out = Vec::new();
    Policy::builtin().serve(line.as_ref(), &mut out).unwrap();
    assert_eq!(out.iter().position(|byte| *byte == b'\n'), Some(out.len() - 1));
    serde_json::from_slice(&out).unwrap()
}

fn envelope(key: &str, value: Value) -> String {
    let payload = json!({"predicate": "git-custody", "action": "vcs.write", "role": "shepherd"});
    let mut envelope = json!({
        "protocol": "shepherd/1",
        "request_id": "r-1",
        "op": "guard.eval",
        "payload": payload,
    });
    envelope[key] = value;
    envelope.to_string()
}

#[test]
fn an_answer_repeats_the_id() {
    for id in ["A.z_0:-".to_owned(), "i".repeat(128)] {
        assert_eq!(
            serve(envelope("request_id", json!(id))),
            json!({
                "protocol": "shepherd/1",
                "request_id": id,
                "ok": true,
                "result": {"decision": "allow"},
            })
        );
    }
}

#[test]
fn a_malformed_payload_is_a_verdict_and_not_an_error() {
    let answer = serve(envelope("payload", json!([])));
    assert_eq!(
        (&answer["ok"], &answer["result"]["decision"]),
        (&json!(true), &json!("unresolved"))
    );
}

#[test]
fn each_bad_line_has_its_code() {
    for (line, code, id) in [
        ("{".to_owned(), "malformed_json", None),
        ("{} {}".to_owned(), "malformed_json", None),
        ("[".repeat(100_000), "malformed_json", None),
        ("[]".to_owned(), "invalid_envelope", None),
        (r#"{"protocol":"shepherd/1","request_id":"r-1"}"#.into(), "invalid_envelope", Some("r-1")),
        (envelope("protocol", json!("shepherd/2")), "unsupported_protocol", Some("r-1")),
        (envelope("request_id", json!("")), "invalid_request_id", None),
        (envelope("request_id", json!("a b")), "invalid_request_id", None),
        (envelope("request_id", json!("é")), "invalid_request_id", None),
        (envelope("request_id", json!(7)), "invalid_request_id", None),
        (envelope("request_id", json!("i".repeat(129))), "invalid_request_id", None),
        (envelope("op", json!("guard.test")), "unsupported_operation", Some("r-1")),
        (envelope("pad", json!("x".repeat(MAX_REQUEST_BYTES))), "request_too_large", None),
    ] {
        let answer = serve(&line);
        assert_eq!(answer["error"]["code"], code, "{line:.200}");
        assert_eq!((&answer["ok"], answer["request_id"].as_str()), (&json!(false), id));
        assert!(answer["error"]["message"].is_string() && answer.get("result").is_none());
    }
    assert_eq!(serve(b"\"\xff\"")["error"]["code"], "malformed_json");
}

#[test]
fn an_agents_name_that_is_not_text_is_not_passed_over() {
    let input = json!({ "subagent_type": ["shepherd"], "role": "coder" });
    let request = json!({ "tool_name": "Agent", "role": "shepherd", "tool_input": input });
    assert_eq!(serve(envelope("payload", request))["result"]["decision"], "unresolved");
}

#[test]
fn a_malformed_raw_request_names_the_fact_that_is_missing() {
    let write = |role, dispatch| json!({"tool_name": "Write", "role": role, "dispatch": dispatch});
    let input = json!({"subagent_type": "shepherd:"});
    let nameless = json!({"tool_name": "Agent", "role": "shepherd", "tool_input": input});
    let mut rows = vec![(nameless, "tool_input.subagent_type")];
    for odd in [json!("boss"), json!(""), json!(7), json!(null), json!(true), json!([])] {
        rows.push((write(odd.clone(), json!({})), "role_facts"));
        rows.push((write(json!("coder"), odd), "dispatch.path_in_write_scope"));
    }
    for (request, missing) in rows {
        let verdict = json!(Policy::builtin().eval(request.to_string().as_bytes()).unwrap());
        let expect = json!({"decision": ["unresolved"], "missing": [missing]});
        assert!(holds(&expect, &verdict), "{request} gave {verdict}");
    }
}
