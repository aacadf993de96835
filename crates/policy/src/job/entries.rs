//! The entries in the text of a `Scope:` line.

use super::JobError;
use super::words::{has_extension, is_path_like, without_remark};

const QUOTES: [char; 3] = ['`', '"', '\''];

pub(super) fn unquote(text: &str) -> &str {
    QUOTES.iter().find_map(|quote| text.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(text)
}

/// The entries of a `Scope:` line, or none if it is prose.
pub(super) fn entries(
    value: &str,
    exists: &dyn Fn(&str) -> bool,
) -> Result<Option<Vec<String>>, JobError> {
    // Strip Markdown's bold marks from round the list. A glob's leading `**` is told apart by what
    // follows it.
    let bold = value.strip_prefix("**").filter(|rest| !rest.starts_with(['/', ',', '.']));
    let value = bold.and_then(|rest| rest.strip_suffix("**")).unwrap_or(value);
    let value = value
        .strip_suffix('.')
        .filter(|rest| !rest.is_empty() && !rest.ends_with(['.', '/', ' ']))
        .unwrap_or(value);
    let value = unbracket(value);
    let mut items = Vec::new();
    for item in split_list(value) {
        if exists(item) {
            items.push(item);
        } else {
            items.extend(split_at_and(item).into_iter().map(without_remark).map(without_only));
        }
    }
    // Items that all grant nothing, as in `read-only, no edits`, mean the empty scope.
    if !items.is_empty() && items.iter().copied().all(gives_nothing) {
        return Ok(Some(Vec::new()));
    }
    if items.is_empty() || (!has_path(value) && items.iter().copied().any(is_wordy)) {
        return Ok(None);
    }
    let entry = |item: &str| {
        let item = link_target(item).unwrap_or(item);
        let bare = unquote(item);
        if bare.contains('`') || (bare == item && may_be_several(item) && !exists(item)) {
            Err(JobError::Ambiguous(item.chars().take(200).collect()))
        } else {
            Ok(whole_file(bare).to_owned())
        }
    };
    items.into_iter().map(entry).collect::<Result<_, _>>().map(Some)
}

/// The path in `only a.rs` or `a.rs only`, which say no more than any scope does.
fn without_only(item: &str) -> &str {
    let is_only = |word: &str| word.eq_ignore_ascii_case("only");
    let is_path = |word: &str| !word.contains(' ') && is_path_like(unquote(word));
    match item.split_once(' ') {
        Some((first, path)) if is_only(first) && is_path(path) => path,
        Some((path, last)) if is_only(last) && is_path(path) => path,
        _ => item,
    }
}

/// Whether an item says that nothing is to be written.
fn gives_nothing(item: &str) -> bool {
    let item = unquote(item).to_ascii_lowercase();
    let is_of_writing = |rest: &str| {
        ["edit", "change", "write", "writing", "modif", "file"].iter().any(|it| rest.contains(it))
    };
    ["none", "[]", "read-only", "read only", "readonly"].contains(&item.as_str())
        || (!has_path(&item)
            && (item.starts_with("read-only ")
                || item.strip_prefix("no ").is_some_and(is_of_writing)))
}

/// The paths in `a and b`, and the one in the `and b` that ends a list.
fn split_at_and(item: &str) -> Vec<&str> {
    let item = item.strip_prefix("and ").map_or(item, str::trim_start);
    let parts: Vec<_> = item.split(" and ").flat_map(|it| it.split(" & ")).map(str::trim).collect();
    let is_one_path = |part: &&str| {
        let part = without_remark(part);
        unquote(part) != part || !part.contains(|c: char| c.is_whitespace() || QUOTES.contains(&c))
    };
    if parts.iter().all(is_one_path) { parts } else { vec![item] }
}

fn is_wordy(item: &str) -> bool {
    item.split_whitespace().nth(2).is_some()
}

fn has_path(text: &str) -> bool {
    text.contains('`') || text.split_whitespace().any(is_path_like)
}

/// Whether an item that is nested under `parent` names no file.
pub(super) fn is_remark(item: &str, parent: &str) -> bool {
    !has_path(item) && (!is_only_paths(item) || (is_wordy(parent) && !has_path(parent)))
}

/// Whether a line holds paths and nothing else, so that it can belong to a list above it.
pub(super) fn is_only_paths(line: &str) -> bool {
    let is_path = |item: &&str| {
        let item = item.strip_prefix("and ").unwrap_or(item);
        let remarked = Some(without_remark(item)).filter(|path| is_path_like(path));
        let item = remarked.unwrap_or(item).trim_end_matches(']');
        let is_word = !item.contains(char::is_whitespace)
            && !item.ends_with([':', '!', '?'])
            && !item.contains(":*")
            && item.contains(|c: char| c.is_alphanumeric() || c == '/');
        let unstopped = item.trim_end_matches('.');
        unquote(unstopped) != unstopped
            || (is_word && (unstopped == item || is_path_like(unstopped)))
    };
    let items = split_list(line);
    !items.is_empty()
        && items.iter().all(is_path)
        && !super::is_job_line(line)
        && !super::is_fence(line)
}

/// The inside of `[a, b]`. A folder may be called `[id]` or `[...slug]`.
fn unbracket(value: &str) -> &str {
    let is_list = |inner: &&str| {
        let opens_first = inner.find(']').is_none_or(|close| inner[..close].contains('['));
        let is_name = inner.trim_start_matches('[').starts_with("...");
        opens_first && !is_name && (inner.contains([',', '`', '"', '\'']) || is_path_like(inner))
    };
    value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).filter(is_list).unwrap_or(value)
}

/// The path in a Markdown link.
fn link_target(item: &str) -> Option<&str> {
    Some(item.strip_prefix('[')?.strip_suffix(')')?.split_once("](")?.1)
}

/// The file in `a.rs:10-40`, `a.rs#L10` or `a.rs::parse`. A scope cannot hold a part of a file.
fn whole_file(entry: &str) -> &str {
    match entry.split_once([':', '#']) {
        Some((file, part))
            if has_extension(file) && !part.contains('/') && !has_extension(part) =>
        {
            file
        }
        _ => entry,
    }
}

/// Whether an unquoted item may be several paths, or one with a remark, and not one path with
/// spaces.
fn may_be_several(item: &str) -> bool {
    const ASIDES: &str = "and & or plus only in under - – — except excluding exclude excludes not \
        no never without but minus avoid don't";
    let mut words = item.split_whitespace();
    let (last, mut earlier) = (words.next_back().unwrap_or_default(), words.peekable());
    let is_aside = |word: &str| {
        ASIDES.split(' ').any(|aside| word.trim_matches(['(', '*']).eq_ignore_ascii_case(aside))
    };
    let ends_a_path = |word: &str| word.ends_with(['/', '*', '.', ':']) || has_extension(word);
    let top = |word| str::split_once(word, '/').map(|(top, _)| top);
    let starts_alike = |word| top(word).is_some() && top(word) == top(last);
    earlier.peek().is_some()
        && (is_aside(last)
            || last.ends_with([')', ':'])
            || last.starts_with('!')
            || earlier.any(|word| is_aside(word) || ends_a_path(word) || starts_alike(word)))
}

/// Splits at commas and semicolons outside braces, brackets and quotes, and after a closing quote.
fn split_list(value: &str) -> Vec<&str> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0_usize, None);
    for (at, found) in value.char_indices() {
        match (quote, found) {
            (Some(open), _) if open == found => {
                quote = None;
                if value[at + 1..].trim_start().starts_with(found) {
                    items.push(&value[start..=at]);
                    start = at + 1;
                }
            }
            (Some(_), _) => {}
            (None, _) if QUOTES.contains(&found) && value[start..at].trim_end().is_empty() => {
                quote = Some(found)
            }
            (None, '{' | '(') => depth += 1,
            (None, '}' | ')') => depth = depth.saturating_sub(1),
            (None, ',' | ';') if depth == 0 => {
                items.push(&value[start..at]);
                start = at + 1;
            }
            (None, _) => {}
        }
    }
    items.push(&value[start..]);
    items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect()
}
