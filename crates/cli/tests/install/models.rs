//! `shepherd models resolve`.

use serde_json::json;
use shepherd_testkit::Sandbox;

use crate::{sandbox, shepherd};

fn assert_resolves(sandbox: &Sandbox, cases: &[(&str, &str, &str)]) {
    for (arguments, model, source) in cases {
        let found = shepherd(sandbox, &format!("models resolve {arguments} --json")).json();
        assert_eq!(
            (&found["model"], &found["source"]),
            (&json!(model), &json!(source)),
            "{arguments}"
        );
    }
}

#[test]
fn defaults_need_no_repository() {
    let sandbox = Sandbox::without_git(crate::BINARY);
    assert_eq!(
        shepherd(&sandbox, "models resolve shepherd:coder --harness claude --json").json(),
        json!({ "role": "coder", "model": "sonnet", "source": "default", "harness": "claude" })
    );
    assert_eq!(
        shepherd(&sandbox, "models resolve discovery --harness claude").ok().stdout,
        "haiku\n"
    );
    assert_resolves(
        &sandbox,
        &[
            ("engineer --harness claude", "opus", "default"),
            ("shepherd --harness claude", "inherit", "default"),
            ("shepherd --harness pi", "inherit", "default"),
            ("coder --harness codex", "inherit", "default"),
            ("coder --harness claude --tier routine", "haiku", "tier"),
            ("engineer --harness claude --tier standard", "sonnet", "tier"),
            ("coder --harness claude --tier deep", "opus", "tier"),
        ],
    );
}

#[test]
fn a_tier_beats_the_config_which_beats_the_defaults() {
    let sandbox = sandbox();
    let config = "[models]\ncoder = 'economy'\n[model_targets.codex]\n\
        economy = 'small'\nstandard = 'middle'\nreasoning-high = 'large'\n";
    sandbox.write(".shepherd/shepherd.toml", config);
    sandbox.write(
        ".shepherd/shepherd.local.toml",
        "[model_targets]\ncodex.standard = 'mine'\npi.standard = 'inherit'\n",
    );
    assert_resolves(
        &sandbox,
        &[
            ("coder --harness claude", "haiku", "config"),
            ("coder --harness codex", "small", "config"),
            ("coder --harness codex --tier deep", "large", "tier"),
            ("worker --harness codex", "mine", "config"),
            ("worker --harness pi", "inherit", "config"),
        ],
    );
}

#[test]
fn nothing_is_substituted_for_what_is_missing_or_wrong() {
    let sandbox = sandbox();
    let resolve = |arguments: &str| shepherd(&sandbox, &format!("models resolve {arguments}"));
    resolve("coder --harness pi")
        .code(1)
        .stderr_has("[model_targets.pi]\nstandard = \"provider/model:medium\"");
    resolve("coder --harness claude --tier huge").code(1).stderr_has("routine, standard or deep");
    resolve("tester --harness claude").code(2).stderr_has("coder, worker");

    sandbox.write(
        ".shepherd/shepherd.toml",
        "[model_targets]\nclaude.standard = 'claude-sonnet-5'\npi.standard = 'bare'\n",
    );
    resolve("coder --harness claude").code(1).stderr_has("haiku, sonnet, opus or fable");
    resolve("coder --harness pi").code(1).stderr_has("provider/model:thinking");
}
