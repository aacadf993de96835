//! Keeping a failure from being hidden by a pipe to a program that only shows output.
//!
//! `set -o pipefail` would do too much: in `a | grep -q b`, the last program is the test, and it may
//! well be meant to pass on the output of an `a` that fails.

use std::ops::Range;

use crate::limits::Budget;
use crate::syntax;

/// Programs whose status says nothing about their input.
const SHOW_OUTPUT: [&str; 19] = [
    "tail", "head", "tee", "cat", "less", "more", "nl", "cut", "column", "fold", "fmt", "sed",
    "sort", "uniq", "tr", "wc", "ts", "tac", "sponge",
];
/// Programs whose output may never end, so that `head` has to cut them off.
const ENDLESS: [&str; 5] = ["yes", "cat", "tail", "tr", "journalctl"];

/// Gives the first failure among its arguments, after skipping as many as the first one says. 141
/// is the status of a program whose reader had seen enough.
const FIRST_FAILURE: &str = r#"_piped() { shift "$1"; while [ $# -gt 0 ]; do case $1 in 0|141) shift;; *) return "$1";; esac; done; }; "#;

/// The Bash text `text`, such that a pipeline which ends in programs that only show output fails if
/// the command before those does. Text that cannot be read is left as it is.
pub fn unmask_pipes(text: &str) -> String {
    let Ok(script) = syntax::parse(text, &Budget::for_text(text)) else { return text.to_owned() };
    let program = |stage: &Range<usize>| {
        let word = text[stage.clone()].split_whitespace().find(|word| !word.contains('='));
        word.and_then(|word| word.rsplit('/').next()).unwrap_or_default()
    };
    let mut insertions = Vec::new();
    for stages in &script.pipes {
        let judged = stages.iter().rposition(|it| !SHOW_OUTPUT.contains(&program(it))).unwrap_or(0);
        let [first, .., last] = &stages[..] else { continue };
        if judged + 1 == stages.len() {
            continue;
        }
        insertions.push((first.start, "{ ".to_owned()));
        // A suite that `head` cut short would neither pass nor fail, so the rest is read too.
        let is_finite = !ENDLESS.contains(&program(first));
        for head in stages[judged + 1..].iter().filter(|it| is_finite && program(it) == "head") {
            insertions.push((head.start, "{ ".to_owned()));
            insertions.push((head.end, "; cat >/dev/null; }".to_owned()));
        }
        insertions
            .push((last.end, format!(r#"; _piped {} "${{PIPESTATUS[@]}}"; }} "#, judged + 1)));
    }
    insertions.sort_by_key(|(at, _)| *at);
    let mut unmasked = text.to_owned();
    insertions.iter().rev().for_each(|(at, more)| unmasked.insert_str(*at, more));
    if insertions.is_empty() { unmasked } else { format!("{FIRST_FAILURE}{unmasked}") }
}
