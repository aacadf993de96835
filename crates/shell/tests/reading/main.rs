//! The shell reader, through its one function.
#![cfg(test)]

mod against_bash;
mod commands;
mod effects;
mod limits;
mod pipes;
mod read_only;

use proptest::test_runner::{Config, RngSeed};
use shepherd_shell::read;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Config::default() }
}

/// The texts in a table: one to a line, with `⏎` for a newline within one.
fn rows(table: &str) -> impl Iterator<Item = String> {
    table.lines().map(str::trim).filter(|row| !row.is_empty()).map(|row| row.replace('⏎', "\n"))
}

#[test]
fn every_recorded_command_has_its_git_effect() {
    for line in include_str!("../data/git-commands.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let reading = read(case["command"].as_str().unwrap());
        assert_eq!(serde_json::to_value(reading.git).unwrap(), case["git"], "{line}: {reading:?}");
        assert_eq!(reading.problem, None, "{line}");
    }
}
