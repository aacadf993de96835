//! The generated pages: `docs/commands.md` is what the argument parser says, and
//! `docs/halt-codes.md` what `Rule` says.

use std::fs;

use shepherd_policy::{Description, Rule, Topic};

use crate::{checkout, sandbox, shepherd};

const BLESS: &str = "SHEPHERD_BLESS=1 cargo test --workspace --test install reference";

const RULES_OPENING: &str = "\
# Halt codes

<!-- Generated from crates/policy/src/rule/list.rs and crates/policy/data/predicates/. -->

A refusal names its rule in brackets, after its halt code if it has one:

```text
Shepherd refused a write to README.md: the path is outside the job's scope (yours is: src/**)
[SCOPE OVERFLOW: path-in-declared-scope]. Leave it as it is, and name it in your reply.
```

A gate's problems have the same ids, as `code` in JSON. Each line below, like `shepherd guard explain RULE`, gives a rule's cause and its usual next step.
";

/// Compares a page with what it should hold, or rewrites it under `SHEPHERD_BLESS`.
#[track_caller]
fn assert_current(file: &str, wanted: &str) {
    let page = checkout().join(file);
    if std::env::var_os("SHEPHERD_BLESS").is_some() {
        fs::write(&page, wanted).unwrap();
    }
    assert!(fs::read_to_string(page).unwrap() == wanted, "{file} is out of date; run `{BLESS}`");
}

/// The page that explains a topic's rules.
fn further_reading(topic: Topic) -> &'static str {
    match topic {
        Topic::Writes => "scopes.md#who-may-write-where",
        Topic::Work => "team.md",
        Topic::Git => "scopes.md#git",
        Topic::Dispatch => "scopes.md#naming-a-job",
        Topic::Shell => "shell.md",
        Topic::Faults => "threat-model.md#when-shepherd-is-broken",
        Topic::Task => "tasks.md",
        Topic::Plan => "tasks.md#writing-a-task",
        Topic::Runs => "runs.md",
    }
}

/// A topic's heading, and a line for each of its rules.
fn section(rules: &[Description]) -> String {
    let topic = rules[0].topic;
    let mut text = format!("\n## [{topic}]({})\n\n", further_reading(topic));
    for Description { id, halt_codes, cause, remedy, .. } in rules {
        assert!(!cause.is_empty() && !remedy.is_empty(), "`{id}` lacks its cause or next step");
        let codes = match halt_codes.join("`; for a report, `") {
            none if none.is_empty() => none,
            codes => format!(" (`{codes}`)"),
        };
        text += &format!("- `{id}`{codes}: {cause}. {remedy}\n");
    }
    text
}

#[test]
fn the_page_of_commands_is_current() {
    assert_current("docs/commands.md", &shepherd(&sandbox(), "reference").ok().stdout);
}

#[test]
fn the_page_of_rules_is_current() {
    let rules: Vec<_> = Rule::ALL.iter().map(|rule| rule.describe()).collect();
    let sections: String = rules.chunk_by(|a, b| a.topic == b.topic).map(section).collect();
    assert_current("docs/halt-codes.md", &format!("{RULES_OPENING}{sections}"));
}

#[test]
fn it_has_nested_commands_with_their_values_and_explains_every_argument() {
    let page = shepherd(&sandbox(), "reference").ok();
    page.has("\n- **`gate task-start ").has("**`held apply <ID>`**");
    page.has("(`claude|codex|pi|opencode|copilot`)").lacks("**`reference").lacks("**`gate`");
    page.lacks("`: \n").lacks("`:  ").lacks("`** \n");
}

#[test]
fn the_help_has_the_everyday_commands_first() {
    let help = shepherd(&sandbox(), "--help").ok().stdout;
    let first = help.split("\n\n").nth(2).unwrap();
    assert!(first.starts_with("Everyday commands:\n  init "), "{help}");
    assert!(first.contains("\n  undo ") && !first.contains("\n  hook "), "{help}");
}
