//! The generated pages: `docs/commands.md` is what the argument parser says, and
//! `docs/halt-codes.md` what `Rule` says.

use std::fs;

use shepherd_policy::{Description, Rule, Topic};

use crate::{checkout, sandbox, shepherd};

const BLESS: &str = "SHEPHERD_BLESS=1 cargo test --workspace --test install reference";

const RULES_OPENING: &str = "\
# Halt codes

<!-- Generated. Edit crates/policy/src/rule/list.rs or crates/policy/data/predicates/, not this page. -->

A refusal names its rule in brackets, after its halt code if it has one:

```text
Shepherd refused a write to README.md: the path is outside the job's scope (yours is: src/**)
[SCOPE OVERFLOW: path-in-declared-scope]. Leave it as it is, and name it in your reply.
```

When several rules fire, commas join them. A gate's problems carry the same kind of id, as `code` in JSON. `shepherd guard explain RULE` describes one rule, and `shepherd log` shows past refusals.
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

/// Where the manual explains a topic's rules.
fn further_reading(topic: Topic) -> &'static str {
    match topic {
        Topic::Writes => {
            "See [who may write where](scopes.md#who-may-write-where), [duplicates](duplicates.md) \
             and the [limits on input](threat-model.md#limits-on-input)."
        }
        Topic::Work => "See [several agents in one checkout](team.md).",
        Topic::Git => "See [the roles](content.md#roles).",
        Topic::Dispatch => {
            "See [naming a job](scopes.md#naming-a-job), [models](content.md#models) and \
             [dispatching under Pi](pi.md#dispatching)."
        }
        Topic::Shell => {
            "See [routing](shell.md#routing) and [files that others \
             use](shell.md#files-that-others-use). If a ticket's refusal repeats, the hook is off \
             or another hook rewrites commands."
        }
        Topic::Faults => "Reading and the repair go on during a fault.",
        Topic::Task => "See [tasks](tasks.md).",
        Topic::Plan => {
            "Each of these gives the line of `tasks.md` and the fix. Those from `missing-field` on \
             apply to [full tasks](keel.md#a-full-task)."
        }
        Topic::Runs => "See [runs](runs.md).",
    }
}

/// A topic's heading and table. Only a topic that has halt codes gets a column for them.
fn section(rules: &[Description]) -> String {
    let (topic, coded) = (rules[0].topic, rules.iter().any(|rule| !rule.halt_codes.is_empty()));
    let row = |id: &str, codes: &str, cause: &str, next: &str| {
        let codes = if coded { format!(" {codes} |") } else { String::new() };
        format!("| {id} |{codes} {cause} | {next} |\n")
    };
    let mut text = format!("\n## {topic}\n\n{}\n\n", further_reading(topic));
    text += &row("Rule", "Halt code", "Cause", "Next step");
    text += &format!("{}|\n", "|---".repeat(3 + usize::from(coded)));
    for Description { id, halt_codes, cause, remedy, .. } in rules {
        assert!(!cause.is_empty() && !remedy.is_empty(), "`{id}` lacks its cause or next step");
        let codes: Vec<_> = halt_codes.iter().map(|code| format!("`{code}`")).collect();
        text += &row(&format!("`{id}`"), &codes.join("; for a report, "), cause, remedy);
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
    page.has("\n## gate task-start\n").has("Usage: shepherd held apply ");
    page.has("[one of: `claude`, `codex`, `pi`, `opencode`, `copilot`]")
        .lacks("## reference")
        .lacks("## gate\n");
    page.lacks("|  |").lacks("|  [");
}
