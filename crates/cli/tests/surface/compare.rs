//! What counts as keeping a promise: anything may be added, and nothing removed or changed.

use serde_json::{Value, json};

/// Each way in which `current` breaks the promise of `released`. `at` says where both stand.
pub(crate) fn json_breaks(at: &str, released: &Value, current: &Value) -> Vec<String> {
    match (released, current) {
        (Value::Object(released), Value::Object(current)) => released
            .iter()
            .flat_map(|(key, old)| match current.get(key) {
                Some(new) => json_breaks(&format!("{at}.{key}"), old, new),
                None => vec![format!("{at}.{key} is gone")],
            })
            .collect(),
        (Value::Array(released), Value::Array(current)) if released.len() == current.len() => {
            let pairs = released.iter().zip(current).enumerate();
            pairs.flat_map(|(n, (old, new))| json_breaks(&format!("{at}[{n}]"), old, new)).collect()
        }
        _ if released == current => Vec::new(),
        _ => vec![format!("{at}\n   was {released}\n    is {current}")],
    }
}

/// Whether a line of help is the heading of a list of commands.
pub(crate) fn heads_commands(line: &str) -> bool {
    line.ends_with(':') && !line.starts_with(' ') && line.to_lowercase().contains("commands")
}

/// The lines of `released` that `current` lacks. Spacing is ignored, since a longer flag moves the
/// column of every description. So is how the commands are grouped.
pub(crate) fn lost_lines(released: &str, current: &str) -> Vec<String> {
    let tidy = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let current: Vec<_> = current.lines().map(tidy).collect();
    // A list of possible values may grow at its end.
    let has_grown = |line: &str| {
        let open = line.strip_suffix(']').filter(|it| it.contains("[possible values: "));
        open.is_some_and(|open| current.iter().any(|now| now.starts_with(&format!("{open}, "))))
    };
    let promised = released.lines().filter(|line| !heads_commands(line));
    promised.map(tidy).filter(|line| !current.contains(line) && !has_grown(line)).collect()
}

#[test]
fn json_may_gain_fields_and_nothing_else() {
    let released = json!({"a": [{"b": 1}], "c": null});
    let breaks = |current| json_breaks("", &released, &current).len();
    assert_eq!(breaks(json!({"new": 0, "c": null, "a": [{"b": 1, "new": 0}]})), 0);
    for changed in [
        json!({"a": [{"b": 1}]}),
        json!({"a": [{}], "c": null}),
        json!({"a": [{"b": 2}], "c": null}),
        json!({"a": [{"b": "1"}], "c": null}),
        json!({"a": [], "c": null}),
        json!({"a": [{"b": 1}, {"b": 1}], "c": null}),
        json!({"a": [{"b": 1}], "c": {}}),
    ] {
        assert_eq!(breaks(changed.clone()), 1, "{changed}");
    }
}

#[test]
fn help_may_gain_lines_and_nothing_else() {
    let released = "  --all  Every set\n  --json  Print JSON\n";
    assert!(
        lost_lines(released, "--all    Every set\n--older  Old\n--json   Print JSON").is_empty()
    );
    assert_eq!(lost_lines(released, "--every  Every set\n--json  Print JSON"), ["--all Every set"]);
    assert_eq!(lost_lines("Commands:\n  a  A\n  b  B", "Everyday commands:\n  b  B"), ["a A"]);
    let values = |list: &str| format!("--host <H> [possible values: {list}]");
    assert!(lost_lines(&values("a, b"), &values("a, b, c")).is_empty());
    assert_eq!(lost_lines(&values("a, b"), &values("a, bc")).len(), 1);
}
