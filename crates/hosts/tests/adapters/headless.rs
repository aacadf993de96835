//! Headless hosts: what they need, and output that they really printed.

use proptest::prelude::*;
use serde_json::{Value, json};
use shepherd_hosts::headless::{Told, Usage};
use shepherd_hosts::host;
use shepherd_policy::Harness::{self, Claude, Codex, Copilot, Opencode, Pi};

fn printed(harness: Harness, name: &str) -> Vec<Value> {
    let file = crate::folder(harness).with_file_name(format!("headless/{harness}-{name}.jsonl"));
    std::fs::read_to_string(file).unwrap().lines().map(|line| line.parse().unwrap()).collect()
}

fn told(harness: Harness, name: &str) -> Vec<Told> {
    printed(harness, name).iter().flat_map(|line| host(harness).headless.read(line)).collect()
}

/// Each host ran `echo hi`, in two requests that each read 30 tokens from the cache.
#[test]
fn a_session_reads_the_same_under_every_host() {
    for (harness, input_tokens, cost_usd) in [
        (Claude, 260, Some(0.001092)),
        (Codex, 200, None),
        (Pi, 260, None),
        (Opencode, 200, None),
        (Copilot, 200, None),
    ] {
        let (mut usage, mut rest) = (Usage::default(), Vec::new());
        for told in told(harness, "ok") {
            match told {
                Told::Used(more) => usage += more,
                other => rest.push(other),
            }
        }
        assert_eq!(usage, Usage { input_tokens, output_tokens: 14, cost_usd }, "{harness}");
        let [Told::Called { input, .. }, Told::Returned(output), Told::Said(said)] = &rest[..]
        else {
            panic!("{harness}: {rest:?}");
        };
        assert_eq!([input, &output[..2], said], ["echo hi", "hi", "All done."], "{harness}");
    }
}

#[test]
fn a_rate_limit_is_known_under_every_host() {
    for harness in Harness::ALL {
        let mut told = told(*harness, "429");
        told.retain(|told| !matches!(told, Told::Used(_)));
        let is_limit = |told: &Told| matches!(told, Told::Failed { is_rate_limit: true, .. });
        assert!(!told.is_empty() && told.iter().all(is_limit), "{harness}: {told:?}");
    }
    let other = json!({"type": "turn.failed", "error": {"message": "401 Unauthorized"}});
    let failed = Told::Failed {
        message: "401 Unauthorized".into(),
        is_rate_limit: false,
        needs_login: true,
    };
    assert_eq!(host(Codex).headless.read(&other), [failed]);
}

#[test]
fn a_host_is_unattended_by_its_arguments_or_its_settings_and_the_remedy_makes_it_so() {
    let allows = |rules| json!({"permissions": {"allow": rules}});
    for (harness, arguments, settings, can) in [
        (Claude, "", json!({}), false),
        (Claude, "--permission-mode acceptEdits", json!({}), false),
        (Claude, "--allowedTools Bash", json!({}), false),
        (Claude, "--allowedTools=Bash,Edit", json!({}), true),
        (Claude, "--disallowedTools Bash Edit", json!({}), false),
        (Claude, "--dangerously-skip-permissions", json!({}), true),
        (Claude, "", allows(json!(["Edit", "Bash(shepherd *)"])), true),
        (Claude, "", allows(json!(["Edit", "Bash(ls *)"])), false),
        (Claude, "--permission-mode plan", allows(json!(["Edit", "Bash"])), false),
        (Claude, "", json!({"permissions": {"defaultMode": "bypassPermissions"}}), true),
        (Codex, "", json!({}), true),
        (Codex, "", json!({"sandbox_mode": "read-only"}), false),
        (Codex, "-c sandbox_mode=\"read-only\"", json!({}), false),
        (Pi, "", json!({}), true),
        (Opencode, "", json!({}), true),
        (Opencode, "", json!({"permission": "ask"}), false),
        (Opencode, "", json!({"permission": {"bash": {"*": "ask"}}}), false),
        (Opencode, "", json!({"permission": {"bash": {"*": "ask", "shepherd *": "allow"}}}), true),
        (Copilot, "", json!({}), false),
        (Copilot, "--allow-tool=write", json!({}), false),
        (Copilot, "--allow-tool write shell(shepherd)", json!({}), true),
    ] {
        let (headless, settings) = (host(harness).headless, [settings]);
        let mut words: Vec<_> = arguments.split_whitespace().map(str::to_owned).collect();
        let obstacle = headless.obstacle(&words, &settings);
        assert_eq!(obstacle.is_none(), can, "{harness} {arguments} {settings:?}");
        words.extend(obstacle.iter().flat_map(|it| it.remedy).map(|word| (*word).to_owned()));
        assert_eq!(headless.obstacle(&words, &settings), None, "{harness} {words:?}");
    }
}

/// Replaces the value that `path` leads to, taking each number as an index into what is there.
fn spoil(value: &mut Value, path: &[usize], with: Value) {
    let mut inner: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match (path.split_first(), inner.len()) {
        (Some((at, rest)), count @ 1..) => spoil(inner.swap_remove(at % count), rest, with),
        _ => *value = with,
    }
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_line_with_a_field_of_another_type_tells_no_negative_cost(
        path in prop::collection::vec(0..64usize, 0..4),
        with in prop::sample::select(vec![json!(null), json!(-1), json!(u64::MAX), json!("'"), json!([[]]), json!({})]),
    ) {
        for harness in Harness::ALL {
            let mut usage = Usage::default();
            for mut line in printed(*harness, "ok") {
                spoil(&mut line, &path, with.clone());
                for told in host(*harness).headless.read(&line) {
                    if let Told::Used(more) = told {
                        usage += more;
                    }
                }
            }
            prop_assert!(usage.cost_usd.is_none_or(|cost| cost > 0.0));
        }
    }
}
