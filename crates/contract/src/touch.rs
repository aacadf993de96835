//! The paths in a `Touch` entry.

use itertools::Itertools;

use crate::compile::MAX_ENTRIES;
use crate::text::{after_bullet, is_blank, is_slot};

/// What sets a remark off from the paths before it.
const DASHES: [&str; 4] = [" — ", " – ", " -- ", " # "];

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
    let end = DASHES.iter().filter_map(|mark| text.find(mark)).min();
    let text = &text[..end.unwrap_or(text.len())];
    text.rsplit_once(" (").filter(|_| text.ends_with(')')).map_or(text, |(path, _)| path).trim()
}

/// A path typed as prose: perhaps quoted, linked, escaped by a formatter or copied on Windows.
pub(crate) fn from_prose(piece: &str) -> String {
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

/// What an entry lists.
#[derive(Default)]
struct Listing {
    paths: Vec<String>,
    /// The first thing that may be meant as a path, and is read as part of a remark.
    passed_over: Option<String>,
    /// A word such as "not" has made the rest of the entry a remark.
    negated: bool,
}

const CONJUNCTIONS: [&str; 5] = ["and", "or", "and/or", "plus", "also"];
/// The other words that lead from one path to the next, as in "`a` and its tests in `b`".
const LINKS: &str = "to into in as with renamed moved a the its their new file files test tests \
    和 与 及 以及";
const NEGATIONS: [&str; 9] =
    ["not", "no", "never", "don't", "don’t", "except", "excluding", "without", "avoid"];

impl Listing {
    fn of(entry: &str) -> Self {
        let entry = after_bullet(entry).filter(|rest| !rest.is_empty()).unwrap_or(entry);
        let (entry, mut listing) = (without_asides(entry), Self::default());
        for piece in pieces(without_remark_after_list(&entry)) {
            if listing.paths.len() > MAX_ENTRIES {
                break;
            } else if piece.matches('`').count() >= 2 || piece.trim().starts_with('`') {
                listing.take_spans(piece);
            } else {
                listing.add(from_prose(piece), true);
            }
        }
        listing
    }

    fn add(&mut self, path: String, is_listed: bool) {
        if is_slot(&path) || (path != "." && is_blank(&path)) {
        } else if !is_listed || self.negated {
            self.passed_over.get_or_insert(path);
        } else if self.paths.len() <= MAX_ENTRIES {
            self.paths.push(path);
        }
    }

    /// Reads a piece that has backticks. Words may lead up to its paths, as in "new file `a`", but
    /// words after them begin a remark.
    fn take_spans(&mut self, piece: &str) {
        let (mut begun, mut in_prose, mut prose) = (false, false, "");
        for (index, part) in piece.split('`').enumerate() {
            if index % 2 == 1 {
                let sign = if prose.ends_with('!') { "!" } else { "" };
                in_prose &= begun;
                self.add(format!("{sign}{}", part.trim()), !in_prose);
                begun = true;
                continue;
            }
            prose = part;
            let mut joined = false;
            let part = part.replace(" as well as ", " and ").replace(" as in ", " like ");
            for typed in part.split_whitespace() {
                let word = typed.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
                if CONJUNCTIONS.contains(&word.as_str()) {
                    joined = true;
                } else if LINKS.split(' ').any(|link| link == word) {
                } else if word.is_empty() {
                    in_prose |= matches!(typed, "-" | ":");
                } else if looks_like_path(typed, &word) {
                    self.add(from_prose(typed), !in_prose);
                    begun |= !in_prose;
                } else {
                    if joined && !in_prose && part.trim_end().ends_with(typed) {
                        self.add(from_prose(typed), false);
                    }
                    self.negated |= !begun && NEGATIONS.contains(&word.as_str());
                    in_prose = true;
                }
            }
        }
    }
}

/// `word` is `typed` without the punctuation round it. `read/write`, `v1.2` and a label are no paths.
fn looks_like_path(typed: &str, word: &str) -> bool {
    let has_extension = word.split('.').skip(1).any(|part| part.starts_with(char::is_alphabetic));
    let is_marked = typed.starts_with('.') || typed.starts_with("*.") || typed.contains("/*");
    (has_extension || is_marked || typed.ends_with('/'))
        && !typed.ends_with(':')
        && !matches!(word, "e.g" | "i.e")
}

/// `entry` without its remarks in brackets, of which it may hold only the start or the end.
/// Brackets that are part of a name stay, as in `app/(shop)/page.tsx` and `copy (1).txt`.
fn without_asides(entry: &str) -> String {
    if !['(', ')', '（', '）'].into_iter().any(|bracket| entry.contains(bracket)) {
        return entry.to_owned();
    }
    let (mut kept, mut opened, mut in_code) = (String::new(), Vec::new(), false);
    let first_code = entry.find('`').unwrap_or(entry.len());
    for (at, c) in entry.char_indices() {
        in_code ^= c == '`';
        if !in_code && matches!(c, '(' | '（') {
            let follows_a_path = kept.ends_with([' ', '`', ',']) || kept.ends_with("`]");
            opened.push((kept.len(), follows_a_path || c == '（'));
        }
        kept.push(c);
        if in_code || !matches!(c, ')' | '）') {
            continue;
        }
        let after = entry[at + c.len_utf8()..].trim_start_matches(['.', '*', '_', ':']);
        let ends_word = after.is_empty() || after.starts_with([' ', ',', ';', '，', '、']);
        let (start, stands_apart) = opened.pop().unwrap_or_default();
        if ends_word && (stands_apart || (start == 0 && first_code < at)) {
            kept.truncate(start);
        }
    }
    let unclosed = opened.iter().find(|(start, stands_apart)| *stands_apart || *start == 0);
    kept.truncate(unclosed.map_or(kept.len(), |(start, _)| *start));
    kept
}

/// The paths that `entry` lists, up to one more than a field may have.
pub(crate) fn paths(entry: &str) -> Vec<String> {
    Listing::of(entry).paths
}

/// A remark set off by a dash runs to the end of the line, commas and all.
fn without_remark_after_list(entry: &str) -> &str {
    let outside_code = |at: &usize| entry[..*at].matches('`').count().is_multiple_of(2);
    let end = DASHES.iter().filter_map(|mark| entry.find(mark)).filter(outside_code).min();
    &entry[..end.unwrap_or(entry.len())]
}

/// How `entry` may be read otherwise than its author meant.
pub(crate) fn doubt(entry: &str) -> Option<String> {
    let Listing { paths, passed_over, .. } = Listing::of(entry);
    if let Some(path) = passed_over {
        return Some(format!(
            "`{path}` is read as part of a remark, not as a path; put commas between paths, and \
             brackets round a remark"
        ));
    }
    let quoted = entry.contains(['`', '"', '“']);
    let path = paths.into_iter().find(|path| !quoted && path.contains(' '))?;
    Some(format!(
        "`{path}` is read as one path; put commas between paths, or backticks round this one"
    ))
}

/// `path` as an entry that [`paths`] reads back unchanged.
pub(crate) fn entry(path: String) -> String {
    if paths(&path) == [path.as_str()] { path } else { format!("`{path}`") }
}

/// The paths and globs that the entries of a capsule's `touch` list. Exclusions come last, since
/// the order in which entries were typed is no part of a contract.
pub fn touch_globs(entries: &[String]) -> Vec<String> {
    let globs = entries.iter().flat_map(|entry| paths(entry)).unique();
    globs.sorted_by_key(|glob| glob.starts_with('!')).collect()
}

/// `entry` without its remarks, whether in brackets or after a dash.
pub(crate) fn without_remarks(entry: &str) -> String {
    without_remark_after_list(&without_asides(entry)).to_owned()
}
