//! `docs/halt-codes.md` has each rule that a refusal or a gate can name, and no other.

use std::collections::BTreeSet;

use crate::docs::{rows, spans};
use crate::{pages, sources};

/// The calls whose first argument is a rule.
const MAKERS: [&str; 9] = [
    "Refusal::new",
    "Problem::new",
    "refuse",
    "reject",
    "problem",
    ".fail",
    "add",
    "fault",
    "Some(",
];

/// Hyphenated words that stand near rules and are none.
const OTHERS: [&str; 8] = [
    "change-close",
    "critical-statement",
    "keel-agent",
    "legacy-task-reference",
    "needs-review",
    "read-only-evidence-only",
    "task-complete",
    "task-start",
];

/// Each string that could be a rule, with the text before it.
fn words(source: &str) -> impl Iterator<Item = (&str, &str)> {
    source.match_indices('"').filter_map(|(at, _)| {
        let word = source[at + 1..].split('"').next()?;
        let fits = word
            .split('-')
            .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_lowercase()));
        fits.then(|| (source[..at].trim_end(), word))
    })
}

/// A rule may reach its maker through a variable. So in a file that makes any, each hyphenated word
/// counts, unless it opens git's arguments or is an attribute's value.
fn rules_in(file: &str, source: &str) -> Vec<String> {
    if file.starts_with("policy/data/predicates/") {
        let ids = source.split("[[rule]]\nid = \"").skip(1);
        let codes = source.split("halt_code = \"").skip(1);
        return ids.chain(codes).map(|rest| rest.split('"').next().unwrap().to_owned()).collect();
    }
    let makes_rules = ["Refusal::new(", "Problem", "refuse(", ".reject(", ".fail("];
    if !makes_rules.iter().any(|mark| source.contains(mark)) {
        return Vec::new();
    }
    let rule = |(before, word): (&str, &str)| {
        let call = before.strip_suffix('(').unwrap_or_default();
        if file.starts_with("runs/src/lane/") && call.ends_with("refuse") {
            return Some(format!("lane-{word}"));
        }
        let is_other = before.ends_with(['[', '=']) || OTHERS.contains(&word);
        (MAKERS.iter().any(|maker| call.ends_with(maker)) || (word.contains('-') && !is_other))
            .then(|| word.to_owned())
    };
    words(source).filter_map(rule).collect()
}

#[test]
fn the_page_and_the_source_name_the_same_rules() {
    let (pages, sources) = (pages(), sources());
    let in_source: BTreeSet<_> =
        sources.iter().flat_map(|(file, source)| rules_in(file, source)).collect();
    let mut on_page = BTreeSet::new();
    for row in rows(&pages["docs/halt-codes.md"]) {
        assert!(!row.last().unwrap().is_empty(), "{row:?} lacks its next step");
        let with_halt_codes = if row.len() == 4 { &row[..2] } else { &row[..1] };
        on_page.extend(with_halt_codes.iter().flat_map(|cell| spans(cell)).map(str::to_owned));
    }
    let missing: Vec<_> = in_source.difference(&on_page).collect();
    let stale: Vec<_> = on_page.difference(&in_source).collect();
    assert!(
        missing.is_empty() && stale.is_empty(),
        "docs/halt-codes.md lacks {missing:?} (put a word that is no rule in OTHERS), \
         and the source lacks {stale:?}"
    );
}
