//! `shepherd dispatch` and `hook --harness pi`, called directly.

use serde_json::{Value, json};
use shepherd_testkit::{Cmd, Sandbox};

use crate::BINARY;

fn project() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write(".shepherd/shepherd.toml", "[model_targets.pi]\nstandard = \"p/m:low\"\n");
    sandbox
}

/// A request from the main agent, or from the coder with this id.
fn request(sandbox: &Sandbox, coder: Option<&str>, operation: &Value) -> String {
    let role = coder.map(|_| "coder");
    let actor = json!({"harness": "pi", "session": "s", "agent": coder, "role": role});
    json!({"actor": actor, "cwd": sandbox.repo(), "operation": operation}).to_string()
}

fn ask(sandbox: &Sandbox, coder: Option<&str>, name: &str, fields: Value) -> Cmd {
    sandbox.shepherd(&["dispatch", name]).stdin(request(sandbox, coder, &json!({name: fields})))
}

fn write(path: &str) -> Value {
    json!({"name": "write", "input": {"path": path, "content": ""}})
}

fn launch(sandbox: &Sandbox) -> Value {
    let input = json!({"agent": "coder", "task": "Scope: a/**"});
    let answer = ask(sandbox, None, "resolve", json!({"name": "subagent", "input": input})).json();
    answer["operation"]["resolve"]["launch"].clone()
}

#[test]
fn a_ticket_starts_one_child_whose_writes_are_then_judged() {
    let sandbox = project();
    let launch = launch(&sandbox);
    assert_eq!([&launch["carrier"], &launch["model"]], ["shepherd:coder", "p/m:low"]);
    ask(&sandbox, Some("c"), "resolve", write("a/x")).code(3).has("missing-native-dispatch");
    ask(&sandbox, None, "start", launch.clone()).code(3);
    ask(&sandbox, Some("c"), "start", launch.clone()).ok().has("a/**");
    ask(&sandbox, Some("d"), "start", launch).code(3).has("another agent");

    let expected = json!({
        "outcome": "answered",
        "actor": {"harness": "pi", "session": "s", "agent": "c", "role": "coder"},
        "place": {"run": null, "lane": null},
        "call": null,
        "context": null,
        "operation": {"resolve": {
            "tool": "write", "paths": [sandbox.path("a/x")],
            "ask": null, "command": null, "prompt": null, "launch": null,
        }},
    });
    assert_eq!(ask(&sandbox, Some("c"), "resolve", write("@b/../a/x")).json(), expected);
    ask(&sandbox, Some("c"), "resolve", write("b/x")).code(3).has("SCOPE OVERFLOW");
    ask(&sandbox, Some("c"), "resolve", write("file://host/a")).code(3).has("[unclear-path]");
}

#[test]
fn a_role_with_no_model_is_not_launched() {
    let sandbox = project();
    sandbox.write(".shepherd/shepherd.toml", "");
    let launch = json!({"name": "subagent", "input": {"agent": "coder", "task": "Scope: a/**"}});
    ask(&sandbox, None, "resolve", launch).code(3).has("[model-unresolved]").has("model_targets");
}

#[test]
fn only_a_child_or_its_parent_can_stop_it() {
    let sandbox = project();
    let mut stop = launch(&sandbox);
    ask(&sandbox, Some("c"), "start", stop.clone()).ok();
    ask(&sandbox, None, "stop", stop.clone()).code(3).has("still running [unconfirmed-report]");
    let resume = json!({"ticket": stop["ticket"], "resumed": "c"});
    ask(&sandbox, None, "resume", resume).code(3).has("still at work [not-resumable]");
    stop["child"] = json!("c");
    let input = json!({"agent": "coder", "task": "Scope: b/**"});
    let other = ask(&sandbox, None, "resolve", json!({"name": "subagent", "input": input})).json();
    ask(&sandbox, Some("d"), "start", other["operation"]["resolve"]["launch"].clone()).ok();
    ask(&sandbox, Some("d"), "stop", stop.clone()).code(3).has("no such child");
    ask(&sandbox, None, "stop", stop).ok();
    launch(&sandbox);
}

#[test]
fn the_plain_hook_gives_the_same_verdicts_in_pis_form() {
    let sandbox = project();
    ask(&sandbox, Some("c"), "start", launch(&sandbox)).ok();
    let hook = |coder, tool: Value| {
        let payload = request(&sandbox, coder, &json!({"resolve": tool}));
        sandbox.shepherd(&["hook", "--harness", "pi"]).stdin(payload).ok()
    };
    hook(Some("c"), write("a/x")).silent();
    hook(Some("c"), write("b/x")).has("\"block\":true").has("SCOPE OVERFLOW");
    hook(Some("stranger"), write("a/x")).has("\"block\":true");
    hook(Some("c"), json!({"name": "bash", "input": {"command": "make"}})).has("exec --ticket");
    let gated = json!({"name": "subagent", "input": {"agent": "worker", "gate": "make"}});
    hook(None, gated).has("\"block\":true");
}

#[test]
fn bad_requests_fail_with_an_outcome_and_other_folders_are_outside() {
    let sandbox = project();
    let bind = request(&sandbox, None, &json!({"bind": {"mode": "startup"}}));
    for payload in ["", "[]", &bind[..40], &bind, &"[".repeat(100_000)] {
        let outcome = sandbox.shepherd(&["dispatch", "stop"]).stdin(payload).code(1);
        assert_eq!(outcome.json()["outcome"], "failed");
    }
    let bare = Sandbox::new(BINARY);
    assert_eq!(ask(&bare, None, "resolve", write("x")).json(), json!({"outcome": "outside"}));
    assert!(!bare.exists(".shepherd"));
}

#[test]
fn a_request_belongs_to_the_host_that_it_names() {
    let sandbox = project();
    let ask = |coder, name: &str, fields: Value| {
        let request = request(&sandbox, coder, &json!({name: fields}));
        sandbox.shepherd(&["dispatch", name]).stdin(request.replace("\"pi\"", "\"claude\""))
    };
    let input = json!({"agent": "coder", "task": "Scope: a/**"});
    let answer = ask(None, "resolve", json!({"name": "subagent", "input": input})).json();
    let launch = &answer["operation"]["resolve"]["launch"];
    assert_eq!([&answer["actor"]["harness"], &launch["model"]], ["claude", "sonnet"]);
    ask(Some("c"), "start", launch.clone()).ok().has("a/**");
    ask(Some("c"), "resolve", write("a/x")).ok();
    ask(Some("c"), "resolve", write("b/x")).code(3).has("SCOPE OVERFLOW");
}
