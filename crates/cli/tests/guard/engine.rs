//! `shepherd guard eval|serve|test|explain`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};
use shepherd_policy::{Policy, READY_LINE};
use shepherd_testkit::Sandbox;

const DEDUP: &str = include_str!("../../../policy/data/predicates/dedup-gate.toml");
const COMMIT: &str = r#"{"predicate":"git-custody","action":"vcs.write","role":"coder"}"#;

fn sandbox() -> Sandbox {
    Sandbox::without_git(env!("CARGO_BIN_EXE_shepherd"))
}

fn line(id: usize, payload: &Value) -> String {
    let id = id.to_string();
    format!(
        "{}\n",
        json!({"protocol": "shepherd/1", "request_id": id, "op": "guard.eval", "payload": payload})
    )
}

/// The policy crate's own tests hold its verdicts to the recorded ones.
#[test]
fn eval_and_serve_give_the_policys_verdict_on_every_recorded_request() {
    let (sandbox, policy) = (sandbox(), Policy::builtin());
    let cases = include_str!("../../../policy/tests/data/guard.jsonl").lines();
    let requests: Vec<_> =
        cases.map(|case| serde_json::from_str::<Value>(case).unwrap()["request"].take()).collect();
    let input: String =
        requests.iter().enumerate().map(|(id, request)| line(id, request)).collect();
    let answers = sandbox.shepherd(&["guard", "serve"]).stdin(input).ok().json_lines();
    assert_eq!(answers.len(), requests.len() + 1);
    for (id, (request, answer)) in requests.iter().zip(&answers[1..]).enumerate() {
        let request = request.to_string();
        let verdict = json!(policy.eval(request.as_bytes()).unwrap());
        assert_eq!((&answer["request_id"], &answer["result"]), (&json!(id.to_string()), &verdict));
        assert_eq!(
            sandbox.shepherd(&["guard", "eval"]).stdin(&request).json(),
            verdict,
            "{request}"
        );
    }
}

#[test]
fn eval_fails_on_what_is_no_request() {
    let sandbox = sandbox();
    let eval = |text: &str| sandbox.shepherd(&["guard", "eval"]).stdin(text);
    eval("").code(1).stderr_has("not JSON");
    eval(&COMMIT[1..]).code(1).stderr_has("not JSON");
    let full = format!("{COMMIT}{}", " ".repeat((1 << 20) - COMMIT.len()));
    assert_eq!(eval(&full).json()["halt_code"], "CODER-GIT-WRITE");
    eval(&format!("{full} ")).code(1).stderr_has("over 1 MiB");
}

#[test]
fn serve_answers_each_line_before_the_next_and_outlives_bad_ones() {
    let sandbox = sandbox();
    let mut command = sandbox.shepherd(&["guard", "serve"]).into_command();
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(answers.next().unwrap(), READY_LINE);
    let good = line(1, &serde_json::from_str(COMMIT).unwrap());
    for (request, expected) in [
        ("{\n".to_owned(), "malformed_json"),
        (format!("{}\n", "x".repeat(3 << 20)), "request_too_large"),
        (format!("{}\n", "x".repeat((1 << 20) + 1)), "request_too_large"),
        (format!("\n{}", good.replace('\n', "\r\n")), "CODER-GIT-WRITE"),
    ] {
        server.stdin.as_ref().unwrap().write_all(request.as_bytes()).unwrap();
        let answer = answers.next().unwrap();
        assert!(answer.contains(expected), "{answer}");
    }
    assert!(server.wait().unwrap().success());
    assert_eq!(answers.next(), None);
}

#[test]
fn a_content_folder_replaces_the_predicates_and_its_faults_are_located() {
    let sandbox = sandbox();
    let guard = |verb| sandbox.shepherd(&["guard", verb, "--content-dir", "mine"]).stdin(COMMIT);
    guard("test").code(1).stderr_has("mine/predicates");
    sandbox.mkdir("mine/predicates");
    guard("test").code(1).stderr_has("no examples");
    sandbox.write("mine/predicates/dedup.toml", format!("\u{feff}{}", DEDUP.replace('\n', "\r\n")));
    guard("test").ok().stdout_has("2 examples in 1 predicates");
    assert_eq!(guard("eval").json()["decision"], "unresolved");

    sandbox.write("mine/predicates/dedup.toml", DEDUP.replace("dedup_hit and", "typo and"));
    for verb in ["eval", "serve", "test", "explain"] {
        guard(verb)
            .code(1)
            .stderr_has("mine/predicates/dedup.toml")
            .stderr_has("line 9")
            .lacks("ready");
    }
    sandbox.write("mine/roles.toml", "");
    guard("test").code(1).stderr_has("roles.toml: add a [");
}

#[test]
fn explain_describes_a_predicate_and_traces_a_request() {
    let sandbox = sandbox();
    let explain = |subject| sandbox.shepherd(&["guard", "explain", subject]);
    explain("git-custody").ok().stdout_has("halt code: CODER-GIT-WRITE");
    explain(COMMIT)
        .ok()
        .stdout_has("implementer-never-writes-git: refuses\n  tier implementer: true");
    explain("git").code(1).stderr_has("git-custody");
    assert_eq!(sandbox.shepherd(&["guard", "test", "--json"]).json()["predicates"], 5);
}

#[test]
fn explain_answers_for_every_rule() {
    let sandbox = Sandbox::without_git(env!("CARGO_BIN_EXE_shepherd"));
    let explain = |id| sandbox.shepherd(&["guard", "explain", id]);
    for rule in shepherd_policy::Rule::ALL {
        let mut found = explain(rule.id()).arg("--json").json();
        // A predicate's rule is shown with the rest of its predicate.
        if let Some(rules) = found["rules"].as_array() {
            found = rules.iter().find(|it| it["id"] == rule.id()).unwrap().clone();
        }
        assert_eq!([&found["id"], &found["remedy"]], [rule.id(), &rule.describe().remedy]);
    }
    explain("claim-overlap").ok().has("cause: A live agent").has("next step: Narrow the scope");
    explain("closed-flock-only").ok().has("dispatch-scope").has("next step: Dispatch an engineer");
}

#[test]
fn explain_refuses_an_unknown_id_beside_a_request() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
    sandbox
        .shepherd(&["guard", "explain", "nope", COMMIT])
        .code(1)
        .stderr_has("no predicate `nope`");
}
