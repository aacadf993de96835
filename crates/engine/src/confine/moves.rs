//! Finds the files whose changes make sense only together with that of a file that is held.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use shepherd_policy::RepoPath;

use crate::confine::terms::Candidate;

/// What a change takes out of a file altogether, and what it brings in.
struct Difference {
    lost: HashSet<String>,
    gained: HashSet<String>,
}

impl Difference {
    fn of(before: &str, after: &str, split: fn(&str) -> HashSet<&str>) -> Self {
        let (before, after) = (split(before), split(after));
        Self {
            lost: before.difference(&after).map(|&part| part.to_owned()).collect(),
            gained: after.difference(&before).map(|&part| part.to_owned()).collect(),
        }
    }
}

struct Edit {
    lines: Difference,
    words: Difference,
}

impl Edit {
    fn new(before: &str, after: &str) -> Self {
        Self {
            lines: Difference::of(before, after, |text| {
                let lines = text.lines().map(str::trim);
                lines.filter(|line| line.contains(char::is_alphanumeric)).collect()
            }),
            words: Difference::of(before, after, |text| {
                let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
                words.filter(|word| !word.is_empty()).collect()
            }),
        }
    }

    /// Whether it gives up a line that `held` takes in, or swaps one word for another as that does.
    fn depends_on(&self, held: &Self) -> bool {
        !self.lines.lost.is_disjoint(&held.lines.gained)
            || !(self.words.lost.is_disjoint(&held.words.lost)
                || self.words.gained.is_disjoint(&held.words.gained))
    }
}

/// Each of the `candidates` that has to be held because one of `refused` is, with the held file
/// that it depends on. Deletions are left out, since any hold keeps those back.
pub(crate) fn other_halves<'a>(
    root: &Path,
    candidates: &'a [Candidate],
    refused: &[RepoPath],
) -> Vec<(&'a RepoPath, &'a RepoPath)> {
    if refused.is_empty() {
        return Vec::new();
    }
    let read = |file: &Path| {
        let is_file = file.symlink_metadata().is_ok_and(|found| found.is_file());
        is_file.then(|| fs::read_to_string(file).ok()).flatten().unwrap_or_default()
    };
    let edits = candidates.iter().filter_map(|Candidate { path, content }| {
        Some((path, Edit::new(&read(&root.join(path)), &read(content.as_ref()?))))
    });
    let (mut held, mut free): (Vec<_>, Vec<_>) = edits.partition(|it| refused.contains(it.0));
    let mut found = Vec::new();
    while let Some((cause, edit)) = held.pop() {
        for half in free.extract_if(.., |(_, other)| other.depends_on(&edit)) {
            found.push((half.0, cause));
            held.push(half);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::Edit;

    #[test]
    fn a_move_and_a_rename_tie_two_edits_and_other_changes_do_not() {
        let held = Edit::new("fn run(a: u8) {\n}\n", "fn go(a: u8) {\n}\nfn slug() {\n}\n");
        let depends = |before, after| Edit::new(before, after).depends_on(&held);
        assert!(depends("  fn slug() {\n}\n", "use b::slug;\n"));
        assert!(depends("run(1);", "go(1);"));
        assert!(!depends("fn other() {\n}\n", ""));
        assert!(!depends("run(1);", "run(2);"));
    }
}
