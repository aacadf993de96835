//! The shell reader, through its one function.
#![cfg(test)]

use shepherd_shell::read;

#[test]
fn every_recorded_command_has_its_git_effect() {
    for line in include_str!("../data/git-commands.jsonl").lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let reading = read(case["command"].as_str().unwrap());
        assert_eq!(serde_json::to_value(reading.git).unwrap(), case["git"], "{line}: {reading:?}");
        assert_eq!(reading.problem, None, "{line}");
    }
}
