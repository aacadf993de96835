//! Noting which rules the binary is seen to apply, so that `cargo xtask test` can name any that no
//! test makes fire.

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::LazyLock;

use regex::Regex;

/// Names the file to which the rules' ids are appended, one on each line.
pub const VARIABLE: &str = "SHEPHERD_FIRED";

/// Rules as a refusal or a problem carries them: in a message's brackets, before a problem's colon,
/// or as a JSON field.
static CARRIED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\[(?:[A-Z -]+: )?([a-z, -]+)\]|(?m:^)(?:  )?([a-z-]+): |"(?:rule|code)": ?"([a-z, -]+)""#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// Notes the rules in what a command has printed. Commands that only describe rules do not count.
pub fn note(command: &str, output: &str) {
    if std::env::var_os(VARIABLE).is_some() {
        saw(rules(command, output));
    }
}

/// Notes the rules in what a real host's tool has told the model.
pub(crate) fn note_reply(text: &str) {
    note("shepherd", text);
}

/// Notes rules that a library has given a test, and hands them back.
pub fn saw<'a>(rules: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let rules = Vec::from_iter(rules);
    if let Some(file) = std::env::var_os(VARIABLE).filter(|_| !rules.is_empty()) {
        // One write keeps the lines of tests that run at once apart.
        let lines = rules.join("\n") + "\n";
        let file = OpenOptions::new().append(true).create(true).open(file);
        file.and_then(|mut file| file.write_all(lines.as_bytes())).expect("the file is writable");
    }
    rules
}

fn rules<'a>(command: &str, output: &'a str) -> impl Iterator<Item = &'a str> {
    let judges = command.contains("shepherd") && !command.contains("guard explain");
    let found = CARRIED.captures_iter(if judges { output } else { "" });
    found.flat_map(|found| found.extract::<1>().1[0].split(',').map(str::trim))
}

#[cfg(test)]
mod tests {
    use super::rules;

    #[test]
    fn only_a_rule_that_a_verdict_carries_counts() {
        let output = "a: No [SCOPE OVERFLOW: b]. Nor [c-d,e]. {\"code\": \"f\"} g: h, `i`\n  j: k";
        assert_eq!(
            Vec::from_iter(rules("shepherd hook", output)),
            ["a", "b", "c-d", "e", "f", "j"]
        );
        assert_eq!(rules("shepherd guard explain one", output).count(), 0);
        assert_eq!(rules("cat notes", output).count(), 0);
    }
}
