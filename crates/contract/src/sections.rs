//! The sections that speak for a whole change: `Invalidates` and `Expectation Coverage`.

use std::collections::HashMap;

use itertools::Itertools;
use shepherd_policy::Rule;

use crate::text::{
    after_bullet, is_concrete, is_numbered, keyword, labelled, section, without_comments,
};
use crate::{ChangeView, HANDOFF, Problem};

/// The forms that [`has_owner`] accepts, for a message.
pub(crate) const OWNERS: &str = "`Durable owner: <URL or path>` or `Discard reason: <why>`";

/// The text after `marker`, which is lowercase ASCII.
pub(crate) fn after_marker<'a>(text: &'a str, marker: &str) -> Option<&'a str> {
    let at = text.to_ascii_lowercase().find(marker)?;
    Some(text[at + marker.len()..].trim_start_matches(['*', ' ']))
}

/// The words of `text` that could be ids, paths or URLs.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "`,;()\"，、（）。".contains(c))
        .filter_map(|word| word.split('#').next())
        .map(|word| word.trim_end_matches(['.', ':']))
        .filter(|word| !word.is_empty())
}

/// Whether `text` hands its subject to something that lasts, or discards it with a reason.
pub(crate) fn has_owner(text: &str, change: &ChangeView<'_>) -> bool {
    let lasts = |word: &str| {
        word.starts_with("https://")
            || word.starts_with("http://")
            || (word.trim_start_matches("./") != HANDOFF && change.sources.exists(word))
    };
    after_marker(text, "durable owner:").and_then(|rest| words(rest).next()).is_some_and(lasts)
        || ["discard reason:", "discard rationale:"]
            .iter()
            .any(|m| after_marker(text, m).is_some_and(is_concrete))
}

/// A section's title, the letter of its entries, and the words that hand one to a task.
type Section = (&'static str, &'static str, &'static str);

const INVALIDATES: Section = ("Invalidates", "I", "Updated by:");
const COVERAGE: Section = ("Expectation Coverage", "E", "Covered by:");

/// What is wrong with `## Invalidates`, which `task-start` asks of a full task.
pub fn invalidates(change: &ChangeView<'_>) -> Vec<Problem> {
    judge(change, INVALIDATES, Rule::InvalidationDeclaration, Rule::InvalidationClosure)
}

/// What is wrong with `## Expectation Coverage`, which `change-close` asks of full tasks.
pub fn expectation_coverage(change: &ChangeView<'_>) -> Vec<Problem> {
    judge(change, COVERAGE, Rule::ExpectationCoverage, Rule::ExpectationClosure)
}

fn judge(change: &ChangeView<'_>, which: Section, missing: Rule, unclosed: Rule) -> Vec<Problem> {
    let (title, letter, closer) = which;
    let text = without_comments(change.plan.text());
    let lines = section(&text, title);
    let (mut entries, mut none) = (Vec::<(usize, String)>::new(), false);
    for (number, line) in &lines {
        let item = after_bullet(line.trim()).unwrap_or(line.trim());
        none |= keyword(item) == "none";
        if labelled(item).is_some_and(|(name, _)| is_numbered(&name.to_uppercase(), letter)) {
            entries.push((*number, item.into()));
        } else if let Some((_, entry)) = entries.last_mut() {
            entry.extend([" ", item]);
        }
    }
    if entries.is_empty() && !none {
        let line = lines.first().map_or(text.lines().count(), |(number, _)| number - 1);
        let message = format!(
            "the file needs a `## {title}` section with `- {letter}1: ...` entries, or `- None.`"
        );
        return vec![change.problem(missing, line, message)];
    }
    let ticks: HashMap<_, _> =
        change.plan.tasks().iter().map(|task| (task.id.as_str(), task.checked)).collect();
    let mut found = Vec::new();
    for (line, entry) in entries {
        let mut add = |code, message: String| found.push(change.problem(code, line, message));
        // Every second piece is in quotes, unless it is the last, whose quote is never closed.
        let mut quoted = entry.split(['"', '“', '”']).dropping_back(1).skip(1).step_by(2);
        if which == INVALIDATES && !quoted.any(|phrase| phrase.chars().count() >= 3) {
            let message = "quote the wording that becomes stale, in double quotes";
            add(Rule::InvalidationPhrase, message.into());
        }
        let listed = after_marker(&entry, &closer.to_lowercase()).into_iter().flat_map(words);
        let is_id = |word: &&str| {
            ticks.contains_key(word) || word.starts_with(|c: char| c.is_ascii_digit())
        };
        let ids = listed.filter(|word| *word != "and").take_while(is_id).collect_vec();
        if ids.is_empty() && !has_owner(&entry, change) {
            add(unclosed, format!("end this with `{closer} <task ids>`, {OWNERS}"));
        }
        for id in ids {
            match ticks.get(id) {
                None => add(unclosed, format!("there is no task {id}; fix the id")),
                Some(false) if which == COVERAGE => {
                    add(unclosed, format!("task {id} is not complete; finish it first"))
                }
                Some(_) => {}
            }
        }
    }
    found
}
