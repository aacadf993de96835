//! Comparing the JSON and the exit codes of a scene's commands with the released ones.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};
use shepherd_testkit::stand_in::Agent;
use shepherd_testkit::{Cmd, Sandbox};

use crate::compare::json_breaks;
use crate::help::{HELP, subcommands};
use crate::{binary, released, snapshot, snapshots_in};

/// What differs from one run to the next, in any text, and what a snapshot has in its place.
static VARYING: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let patterns = [
        (r"\b\d{4}-\d\d-\d\d[T ][\d:.]+(Z| UTC)", "[time]"),
        (r"\b[0-9a-f]{40}\b", "[commit]"),
        (r"\b[0-9a-f]{32}\b", "[ticket]"),
        (r"\b[0-9a-f]{8}\b", "[set]"),
        (r"\bjob_[0-9a-f]{12}\b", "[label]"),
        (r"\bid\d+\b", "[id]"),
    ];
    patterns.map(|(pattern, name)| (Regex::new(pattern).unwrap(), name)).into()
});

/// The commands that a test has run in one sandbox, with what each printed.
pub(crate) struct Scene<'a> {
    sandbox: &'a Sandbox,
    steps: RefCell<Vec<Value>>,
    /// The fields of which only the type is promised.
    loose: Vec<&'static str>,
}

impl<'a> Scene<'a> {
    pub(crate) fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, steps: RefCell::default(), loose: vec!["durationMs"] }
    }

    /// Promises only the type of the fields with these names.
    pub(crate) fn loosely(mut self, fields: &[&'static str]) -> Self {
        self.loose.extend(fields);
        self
    }

    /// Runs `shepherd LINE --json` as a person does, and gives the first value that it printed.
    pub(crate) fn run(&self, line: &str) -> Value {
        self.feed(line, "")
    }

    /// The same, with standard input.
    pub(crate) fn feed(&self, line: &str, input: impl ToString) -> Value {
        let line = with_json(line);
        self.note(&line, self.sandbox.sh(&line).stdin(input.to_string()))
    }

    /// The same, as an agent runs it.
    pub(crate) fn run_as(&self, agent: &Agent<'_>, line: &str) -> Value {
        let line = with_json(line);
        self.note(&line, agent.sh(&line))
    }

    /// Notes the JSON that any command prints.
    pub(crate) fn note(&self, line: &str, command: Cmd) -> Value {
        let outcome = command.run();
        let values = outcome.json_lines();
        let first = values.first().cloned().unwrap_or_default();
        let output = if values.len() == 1 { first.clone() } else { json!({"lines": values}) };
        let step = json!({"command": line, "exit": outcome.code, "output": output});
        self.steps.borrow_mut().push(step);
        first
    }

    /// Requires that every step kept the promise of the snapshot with this name.
    #[track_caller]
    pub(crate) fn check(self, name: &str) {
        let mut steps = self.steps.take();
        steps.iter_mut().for_each(|step| self.normalise("", step));
        let file = format!("json/{name}.json");
        let old = snapshot(&file, &format!("{:#}\n", json!(steps))).unwrap();
        let old: Vec<Value> = serde_json::from_str(&old).unwrap();
        assert_eq!(old.len(), steps.len(), "{file} has other steps; put new ones in a new scene");
        let step_breaks = |(old, new): (&Value, &Value)| {
            json_breaks(&format!("`{}`: ", old["command"].as_str().unwrap()), old, new)
        };
        let breaks: Vec<_> = old.iter().zip(&steps).flat_map(step_breaks).collect();
        assert!(
            breaks.is_empty(),
            "{}\nIf the released result was wrong, correct it by hand in {}",
            breaks.join("\n"),
            released(&file).display()
        );
    }

    fn normalise(&self, key: &str, value: &mut Value) {
        match value {
            Value::Object(fields) => fields.iter_mut().for_each(|(k, v)| self.normalise(k, v)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.normalise(key, item)),
            Value::String(_) if self.loose.contains(&key) => *value = json!("[text]"),
            Value::Number(_) if self.loose.contains(&key) => *value = json!("[number]"),
            Value::String(text) => {
                *text = text.replace(self.sandbox.root().to_str().unwrap(), "[sandbox]");
                *text = text.replace(binary().to_str().unwrap(), "[binary]");
                for (varying, name) in &*VARYING {
                    *text = varying.replace_all(text, *name).into_owned();
                }
            }
            // A time. Its length shows its unit, which is part of the promise.
            Value::Number(number) if number.to_string().len() >= 10 => {
                *value = json!(format!("[{} digits]", number.to_string().len()));
            }
            Value::Number(_) | Value::Null | Value::Bool(_) => {}
        }
    }
}

fn with_json(line: &str) -> String {
    match line.split_once(" -- ") {
        Some((options, rest)) => format!("shepherd {options} --json -- {rest}"),
        None => format!("shepherd {line} --json"),
    }
}

#[test]
fn every_command_that_takes_json_has_a_snapshot_of_some_json() {
    let mut lines = BTreeSet::new();
    for name in snapshots_in("json") {
        let text = std::fs::read(released(&format!("json/{name}.json"))).unwrap();
        let steps: Vec<Value> = serde_json::from_slice(&text).unwrap();
        let printed = steps.iter().filter(|step| step["output"] != json!({"lines": []}));
        lines.extend(printed.map(|step| step["command"].as_str().unwrap().to_owned()));
    }
    let takes_json = |help: &str| help.contains("--json") && subcommands(help).next().is_none();
    let wanted: Vec<_> = HELP.iter().filter(|(_, help)| takes_json(help)).map(|it| it.0).collect();
    let is_seen = |command: &str| lines.iter().any(|line| line.starts_with(&format!("{command} ")));
    let missing: Vec<_> = wanted.iter().filter(|command| !is_seen(command)).collect();
    assert!(wanted.len() >= 50, "only {} commands take --json", wanted.len());
    assert!(missing.is_empty(), "no scene in scenes.rs runs {missing:?}");
}
