//! Telling paths from the English round them.

use std::borrow::Cow;

/// Words by which a remark may take paths away, so that it cannot be dropped.
const LIMITING: &str = "except excluding exclude excludes excluded not no never without but minus \
    avoid don't off read read-only readonly reference untouched unchanged";

/// `prompt` with plain punctuation and line ends in place of those that editors and other scripts use.
pub(super) fn plainly_typed(prompt: &str) -> Cow<'_, str> {
    if prompt.is_ascii() && !prompt.contains('\r') {
        return prompt.into();
    }
    let (mut plain, mut is_quoted) = (String::with_capacity(prompt.len()), false);
    for found in prompt.replace("\r\n", "\n").chars() {
        match found {
            '\r' => plain.push('\n'),
            '“' | '”' => plain.push('"'),
            // A closing quote with no opening one is an apostrophe, and may be part of a file's
            // name.
            '‘' | '’' if found == '‘' || is_quoted => {
                is_quoted = found == '‘';
                plain.push('\'');
            }
            '：' => plain.push(':'),
            '，' | '、' => plain.push(','),
            '\u{a0}' | '\u{202f}' | '\u{3000}' => plain.push(' '),
            '…' => plain.push_str("..."),
            '\u{feff}' | '\u{200b}' => {}
            other => plain.push(other),
        }
    }
    plain.into()
}

pub(super) fn has_extension(word: &str) -> bool {
    std::path::Path::new(word).extension().is_some_and(|extension| !extension.is_empty())
}

pub(super) fn is_path_like(word: &str) -> bool {
    word.contains(['/', '*']) || has_extension(word.trim_end_matches([',', ';', ')', '.']))
}

/// The path in `a.rs (new)` or `a.rs - the parser`. A remark that names a path or sets a limit stays.
pub(super) fn without_remark(item: &str) -> &str {
    let bracketed = [(" (", ')'), (" [", ']')].into_iter().filter(|it| item.ends_with(it.1));
    let openers = bracketed.map(|it| it.0).chain([" - ", " -- ", " – ", " — ", ": ", " # "]);
    let Some(at) = openers.filter_map(|opener| item.find(opener)).min() else { return item };
    let (path, remark) = (item[..at].trim_end(), &item[at..]);
    let matters = |word: &str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation() && c != '/');
        is_path_like(word) || LIMITING.split(' ').any(|it| word.eq_ignore_ascii_case(it))
    };
    let is_one_word = !path.contains(' ') || super::entries::unquote(path) != path;
    let is_none = path.eq_ignore_ascii_case("none");
    // In `Tests: unit`, the word is a label.
    let is_label = remark.starts_with(':') && !is_path_like(path);
    let may_go = is_one_word && !is_label && !remark.split_whitespace().any(matters);
    if is_none || may_go { path } else { item }
}

/// Whether an entry can only be meant as a path or a glob, unlike `small` or `read/write`.
pub(super) fn is_plainly_a_path(entry: &str, exists: &dyn Fn(&str) -> bool) -> bool {
    let entry = entry.trim_start_matches(['!', '@']);
    let is_file_name = entry.rsplit_once('.').is_some_and(|(stem, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_alphanumeric() || "_-[]{},?".contains(c))
            && !stem.ends_with('.')
    });
    let top = entry.split(['/', '\\']).next().unwrap_or(entry);
    let has_form = is_file_name
        || entry.contains(['*', '{'])
        || entry.ends_with('/')
        || entry.ends_with("/...")
        || ["/", "./", "~/"].iter().any(|start| entry.starts_with(start));
    let has_stray_space = top.contains(' ') && !exists(top);
    !entry.contains("://") && !has_stray_space && (has_form || exists(top))
}

/// Whether a line that is no `Scope:` line may have been meant as one.
pub(super) fn is_near_miss(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    lower.match_indices("scope").take(8).any(|(at, word)| {
        let (before, after) = (&lower[..at], &lower[at + word.len()..]);
        let after =
            after.trim_start_matches(['s', 'd']).trim_start_matches(['*', '_', '`', '"', ' ']);
        let names_a_path = after.split_whitespace().take(3).any(is_path_like);
        let is_label = after.starts_with(':') && line[at..].starts_with('S');
        let leads_on = [":", "=", "-", "–", "—", "(", ">", "is ", "to "];
        !before.ends_with(char::is_alphanumeric)
            && !before.trim_end_matches([' ', '-', '*']).ends_with("of")
            && (is_label || (names_a_path && leads_on.iter().any(|it| after.starts_with(it))))
    })
}
