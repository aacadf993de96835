//! The sections that speak for a whole change: `Invalidates` and `Expectation Coverage`.

use std::collections::HashMap;

use shepherd_policy::Rule;

use crate::text::{
    after_bullet, is_concrete, is_numbered, keyword, labelled, section, without_comments,
};
use crate::{ChangeView, HANDOFF, Problem};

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

struct Rules {
    title: &'static str,
    letter: &'static str,
    closer: &'static str,
    /// The codes for a missing section and for an entry that is not closed.
    codes: (Rule, Rule),
    needs_phrase: bool,
    needs_tick: bool,
}

/// What is wrong with `## Invalidates`, which `task-start` asks of a full task.
pub fn invalidates(change: &ChangeView<'_>) -> Vec<Problem> {
    let codes = (Rule::InvalidationDeclaration, Rule::InvalidationClosure);
    judge(
        change,
        &Rules {
            title: "Invalidates",
            letter: "I",
            closer: "Updated by:",
            codes,
            needs_phrase: true,
            needs_tick: false,
        },
    )
}

/// What is wrong with `## Expectation Coverage`, which `change-close` asks of full tasks.
pub fn expectation_coverage(change: &ChangeView<'_>) -> Vec<Problem> {
    let codes = (Rule::ExpectationCoverage, Rule::ExpectationClosure);
    judge(
        change,
        &Rules {
            title: "Expectation Coverage",
            letter: "E",
            closer: "Covered by:",
            codes,
            needs_phrase: false,
            needs_tick: true,
        },
    )
}

fn judge(change: &ChangeView<'_>, rules: &Rules) -> Vec<Problem> {
    let Rules { title, letter, closer, codes, .. } = rules;
    let text = without_comments(change.plan.text());
    let lines = section(&text, title).unwrap_or_default();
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
        return vec![change.problem(codes.0, line, message)];
    }
    let ticks: HashMap<_, _> =
        change.plan.tasks().iter().map(|task| (task.id.as_str(), task.checked)).collect();
    let mut found = Vec::new();
    for (line, entry) in entries {
        let mut add = |code, message: String| found.push(change.problem(code, line, message));
        let quoted: Vec<_> = entry.split(['"', '“', '”']).collect();
        if rules.needs_phrase
            && !quoted[..quoted.len() - 1].iter().skip(1).step_by(2).any(|p| p.chars().count() >= 3)
        {
            add(
                Rule::InvalidationPhrase,
                "quote the wording that becomes stale, in double quotes".into(),
            );
        }
        let listed = after_marker(&entry, &closer.to_lowercase()).into_iter().flat_map(words);
        let ids: Vec<_> = listed
            .filter(|word| *word != "and")
            .take_while(|word| {
                ticks.contains_key(word) || word.starts_with(|c: char| c.is_ascii_digit())
            })
            .collect();
        if ids.is_empty() && !has_owner(&entry, change) {
            add(
                codes.1,
                format!(
                    "end this with `{closer} <task ids>`, `Durable owner: <URL or path>` or \
                     `Discard reason: <why>`"
                ),
            );
        }
        for id in ids {
            match ticks.get(id) {
                None => add(codes.1, format!("there is no task {id}; fix the id")),
                Some(false) if rules.needs_tick => {
                    add(codes.1, format!("task {id} is not complete; finish it first"))
                }
                Some(_) => {}
            }
        }
    }
    found
}
