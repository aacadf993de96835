//! What a file will hold after a host's editing tool has changed it.

use std::ops::Range;

use shepherd_hosts::Replacement;

/// `text` with the replacements made. One whose text is not there is left out, as the host will
/// fail on it. So is one that would grow the file past what is ever parsed.
pub fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let mut text = text.replace("\r\n", "\n");
    for Replacement { old, new, all } in replacements {
        let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
        if old.is_empty() {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text.push_str(&new);
        } else if *all {
            let growth = new.len().saturating_sub(old.len());
            if text.len() + text.matches(&old).count() * growth <= crate::symbols::MAX_BYTES {
                text = text.replace(&old, &new);
            }
        } else if let Some(place) = find(&text, &old) {
            text.replace_range(place, &new);
        }
    }
    text
}

/// A patch's hunk is whole lines, which Codex also finds when their outer spaces differ.
fn find(text: &str, old: &str) -> Option<Range<usize>> {
    let mut places = text.match_indices(old).map(|(at, _)| at);
    let exact = places.find(|&at| at == 0 || text[..at].ends_with('\n')).or_else(|| text.find(old));
    exact.map(|at| at..at + old.len()).or_else(|| {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let wanted: Vec<_> = old.lines().map(str::trim).collect();
        let first = lines
            .windows(wanted.len())
            .position(|run| run.iter().map(|line| line.trim()).eq(wanted.iter().copied()))?;
        let offset = |line: usize| lines[..line].iter().map(|line| line.len()).sum();
        Some(offset(first)..offset(first + wanted.len()))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn once(text: &str, old: &str, new: &str) -> String {
        replaced(text, &[Replacement { old: old.into(), new: new.into(), all: false }])
    }

    #[test]
    fn a_hunk_is_placed_at_the_start_of_a_line() {
        assert_eq!(once("a {\n  {\n  }\n}\n", "}\n", "}\nb\n"), "a {\n  {\n  }\n}\nb\n");
    }

    #[test]
    fn line_ends_and_outer_spaces_do_not_hide_a_hunk() {
        assert_eq!(once("a \r\nb\r\nc", "a\nb\n", "x\n"), "x\nc");
        assert_eq!(once("a\nb", "b\n", "b\nc\n"), "a\nb\nc\n");
    }

    #[test]
    fn an_empty_hunk_appends_and_a_missing_one_does_nothing() {
        assert_eq!(once("a", "", "b\n"), "a\nb\n");
        assert_eq!(once("a\n", "z", "b"), "a\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]
        #[test]
        fn any_text_that_is_there_is_replaced(
            before in "[aé \n]{0,9}", old in "[aé \n]{1,4}", after in "[aé \n]{0,9}"
        ) {
            let text = format!("{before}{old}{after}");
            prop_assert_eq!(once(&text, &old, "#").replace('#', &old), text);
        }
    }
}
