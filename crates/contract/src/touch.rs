//! The paths in a `Touch` entry.

use crate::compile::MAX_ENTRIES;
use crate::text::{after_bullet, deduplicated, is_blank, is_slot};

/// Splits at commas and semicolons that lie outside backticks, braces and brackets.
fn pieces(entry: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut in_code) = (0usize, false);
    entry.split(move |c| {
        match c {
            '`' => in_code = !in_code,
            '{' | '[' | '(' if !in_code => depth += 1,
            '}' | ']' | ')' if !in_code => depth = depth.saturating_sub(1),
            _ => {}
        }
        matches!(c, ',' | ';' | '，' | '、') && depth == 0 && !in_code
    })
}

/// Drops a remark after a path: `src/a.rs (new)`, `src/a.rs — the parser`.
fn without_remark(text: &str) -> &str {
    let text = text.trim();
    let end = [" — ", " – ", " -- ", " # "].iter().filter_map(|mark| text.find(mark)).min();
    let text = &text[..end.unwrap_or(text.len())];
    text.rsplit_once(" (").filter(|_| text.ends_with(')')).map_or(text, |(path, _)| path).trim()
}

/// A path typed as prose: perhaps quoted, linked, escaped by a formatter or copied on Windows.
fn from_prose(piece: &str) -> String {
    let text = without_remark(piece);
    let text =
        text.strip_prefix("and ").unwrap_or(text).trim_matches(['"', '\'', '“', '”', '‘', '’']);
    let link = text.strip_prefix('[').and_then(|rest| rest.split_once("]("));
    let text = link.filter(|_| text.ends_with(')')).map_or(text, |(label, _)| label);
    let text = text
        .strip_suffix('.')
        .filter(|rest| !rest.is_empty() && !rest.ends_with('.'))
        .unwrap_or(text);
    let escaped = text.contains('/') || text.starts_with('\\') || text.contains("\\*\\*");
    text.replace('\\', if escaped { "" } else { "/" })
}

/// The paths that `entry` lists, up to one more than a field may have.
pub(crate) fn paths<'a>(entry: &'a str) -> Vec<String> {
    let entry = after_bullet(entry).filter(|rest| !rest.is_empty()).unwrap_or(entry);
    let listed = |piece: &'a str| -> Box<dyn Iterator<Item = String> + 'a> {
        let listed = without_remark(piece);
        if listed.matches('`').count() >= 2 && listed.matches('`').count().is_multiple_of(2) {
            Box::new(listed.split('`').skip(1).step_by(2).map(|code| code.trim().to_owned()))
        } else if piece.trim().starts_with('`') {
            Box::new(piece.split('`').nth(1).map(str::to_owned).into_iter())
        } else {
            Box::new(std::iter::once(from_prose(piece)))
        }
    };
    pieces(without_remark_after_list(entry))
        .flat_map(listed)
        .filter(|path| !is_slot(path) && (path == "." || !is_blank(path)))
        .take(MAX_ENTRIES + 1)
        .collect()
}

/// A remark set off by a dash runs to the end of the line, commas and all.
fn without_remark_after_list(entry: &str) -> &str {
    let outside_code = |at: &usize| entry[..*at].matches('`').count().is_multiple_of(2);
    let marks = [" — ", " – ", " -- ", " # "].into_iter();
    &entry[..marks
        .filter_map(|mark| entry.find(mark))
        .filter(outside_code)
        .min()
        .unwrap_or(entry.len())]
}

/// A path of `entry` that holds a space and may be two paths, or a path and a remark.
pub(crate) fn doubtful(entry: &str) -> Option<String> {
    let quoted = entry.contains(['`', '"', '“']);
    paths(entry).into_iter().find(|path| !quoted && path.contains(' '))
}

/// `path` as an entry that [`paths`] reads back unchanged.
pub(crate) fn entry(path: String) -> String {
    if paths(&path) == [path.as_str()] { path } else { format!("`{path}`") }
}

/// The paths and globs that the entries of a capsule's `touch` list. Exclusions come last, since
/// the order in which entries were typed is no part of a contract.
pub fn touch_globs(entries: &[String]) -> Vec<String> {
    let mut globs = deduplicated(entries.iter().flat_map(|entry| paths(entry)));
    globs.sort_by_key(|glob| glob.starts_with('!'));
    globs
}
