//! Identities, paths, the `subagent` allow-list and envelopes.
#![cfg(test)]

use std::path::{Component, Path, PathBuf};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use shepherd_hosts::exchange::{Envelope, Identity, Need, PathError, Tool, unmet_needs};
use shepherd_hosts::{PayloadError, vocabulary};
use shepherd_policy::{Capability, Harness, Role, Roles};

fn tool(name: &str, input: &Value) -> Tool {
    let input = serde_json::value::to_raw_value(input).unwrap();
    Tool { name: name.to_owned(), input, home: Some("/home/u".into()) }
}

fn written(path: &str) -> Result<PathBuf, PathError> {
    let write = tool("write", &json!({"path": path}));
    vocabulary(Harness::Pi).written(&write, Path::new("/repo/sub")).map(|mut all| all.remove(0))
}

/// The subject of the refusal, if the call is refused.
fn vet(name: &str, input: &Value) -> Result<(), String> {
    match vocabulary(Harness::Pi).read(&tool(name, input), Path::new("/")) {
        Err(PayloadError::Unguarded(refusal)) => Err(refusal.subject().to_owned()),
        other => other.map(drop).map_err(|error| error.to_string()),
    }
}

#[test]
fn a_role_comes_only_from_a_prefixed_carrier() {
    let role =
        |carrier| Identity::canonical(Harness::Pi, " s\n", Some("a"), Some(carrier)).unwrap();
    assert_eq!(role("shepherd:coder"), role("shepherd-coder"));
    assert_eq!(
        (&*role("shepherd:coder").session, role("shepherd:coder").role),
        ("s", Some(Role::Coder))
    );
    for carrier in ["worker", "shepherd:shepherd", "shepherd:nobody", ""] {
        assert_eq!(role(carrier).role, None, "{carrier}");
    }
}

#[test]
fn bad_ids_and_a_root_with_a_carrier_are_refused() {
    for id in ["", " ", "a\0b", &"x".repeat(257)] {
        assert!(Identity::canonical(Harness::Pi, id, None, None).is_err());
        assert!(Identity::canonical(Harness::Pi, "s", Some(id), None).is_err());
    }
    assert!(Identity::canonical(Harness::Pi, "s", None, Some("worker")).is_err());
}

#[test]
fn paths_are_expanded_as_pi_does_or_refused() {
    for (path, expected) in [
        ("x", "/repo/sub/x"),
        ("./link/../x", "/repo/sub/x"),
        ("../../../x", "/x"),
        ("@x", "/repo/sub/x"),
        ("@@x", "/repo/sub/@x"),
        ("@~/x", "/home/u/x"),
        ("~//x", "/home/u/x"),
        ("~", "/home/u"),
        ("~x", "/repo/sub/~x"),
        ("a\u{202f}b", "/repo/sub/a b"),
        ("file:///a/%2e%2e/caf%C3%A9%C2%A0", "/café\u{a0}"),
        ("file://localhost/a", "/a"),
        ("FILE:///a", "/repo/sub/FILE:/a"),
    ] {
        assert_eq!(written(path), Ok(expected.into()), "{path}");
    }
    for url in
        ["host/a", "/a?/../b", "/a#/../b", "/a\\..\\b", "/a/.\t./b", "/a//../b", "/%ff", "/a "]
    {
        let url = format!("file://{url}");
        assert_eq!(written(&url), Err(PathError::Unclear(url)));
    }
    let nameless = vocabulary(Harness::Pi).written(&tool("edit", &json!({})), Path::new("/"));
    assert_eq!(nameless, Err(PathError::Missing));
}

#[test]
fn only_listed_subagent_fields_and_actions_pass() {
    assert!(vet("powershell", &json!({"command": "dir"})).is_err());
    let vet = |input| vet("subagent", &input);
    let options = json!({"context": "fork", "acceptance": false, "gate": null});
    assert_eq!(vet(json!({"agent": "a", "output": false, "options": options})), Ok(()));
    assert_eq!(vet(json!({"action": "status", "id": "x", "view": "transcript"})), Ok(()));
    for (input, subject) in [
        (json!({"action": "schedule.create"}), "action \"schedule.create\""),
        (json!({"action": false}), "action false"),
        (json!({"output": true}), "field `output`"),
        (json!({"share": true}), "field `share`"),
        (json!({"tomorrow": 1}), "field `tomorrow`"),
        (json!({"options": {"action": "create"}}), "field `action`"),
        (json!({"options": {"worktree": true}}), "field `worktree`"),
        (json!({"options": "{\"gate\": \"make\"}"}), "field `options`"),
        (json!([]), "call"),
    ] {
        assert_eq!(vet(input), Err(format!("the subagent {subject}")));
    }
}

#[test]
fn an_envelope_must_cover_what_the_role_cannot_do_without() {
    let capabilities = vec![Capability::Read, Capability::Shell, Capability::Write];
    let full = Envelope { capabilities, bindings: true, models: true, resume: true, stop: true };
    let needs = |role, envelope: &Envelope| unmet_needs(Roles::builtin().spec(role), envelope);
    assert_eq!(needs(Role::Auditor, &full), []);
    assert_eq!(needs(Role::Conductor, &full), [Need::Capability(Capability::Dispatch)]);
    let bare = Envelope { capabilities: full.capabilities, ..Envelope::default() };
    assert_eq!(needs(Role::Coder, &bare), [Need::Bindings, Need::Models, Need::Resume, Need::Stop]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn a_written_path_is_absolute_and_has_no_dots(path in "(@|~|file://|/|\\.\\.|\\.|%2e|%|é|a|\u{a0}){0,12}") {
        if let Ok(path) = written(&path) {
            prop_assert!(path.is_absolute());
            prop_assert!(path.components().skip(1).all(|part| matches!(part, Component::Normal(_))));
        }
    }
}
