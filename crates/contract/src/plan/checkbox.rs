//! The line that makes a task.

use std::ops::Range;

use crate::layout::Format;
use crate::text::is_number;

pub(super) struct Checkbox<'a> {
    pub checked: bool,
    /// The bytes of the line that a tick replaces.
    pub mark: Range<usize>,
    pub description: &'a str,
    /// Whether Kiro's mark of an optional task, as in `- [ ]* 1.2`, follows the box.
    is_starred: bool,
}

impl<'a> Checkbox<'a> {
    /// Whether the box has Kiro's star, and the description without it.
    pub(super) fn without_star(&self) -> (bool, &'a str) {
        let rest = self.description.split_once('*').filter(|_| self.is_starred);
        (self.is_starred, rest.map_or(self.description, |(_, rest)| rest.trim_start()))
    }
}

/// For OpenSpec, accepts exactly the lines that its version 1.13.2 counts. Elsewhere a letter or a
/// digit in brackets is a tag or a footnote, as in `- [P] tasks may run together`.
pub(super) fn parse(line: &str, format: Format) -> Option<Checkbox<'_>> {
    let text = line.trim_start();
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let item = match digits {
        0 => text.strip_prefix(['-', '*', '+'])?,
        1..=9 => text[digits..].strip_prefix(['.', ')'])?,
        _ => return None,
    };
    let opened = item.trim_start().strip_prefix('[')?;
    let (inside, description) = opened.split_once(']')?;
    let mark = inside.trim();
    let only_space = mark.is_empty() && !inside.is_empty();
    if mark.encode_utf16().nth(1).is_some() || (description.starts_with(['(', '[']) && !only_space)
    {
        return None;
    }
    if format != Format::OpenSpec
        && mark.starts_with(|c: char| c.is_ascii_alphanumeric() && !"xX".contains(c))
    {
        return None;
    }
    let mut start = line.len() - opened.len();
    let mut len = inside.chars().next().map_or(0, char::len_utf8);
    if !mark.is_empty() {
        start += inside.len() - inside.trim_start().len();
        len = mark.len();
    }
    Some(Checkbox {
        checked: mark.eq_ignore_ascii_case("x"),
        mark: start..start + len,
        description: description.trim(),
        is_starred: (description.trim_start().trim_start_matches('\\').strip_prefix('*'))
            .is_some_and(|rest| rest.starts_with(char::is_whitespace)),
    })
}

/// Splits a description into its id, if it opens with one, and its title.
pub(super) fn id_and_title(description: &str) -> (Option<&str>, String) {
    let bare = description.trim_start_matches(['*', '_', '`']);
    let emphasis = &description[..description.len() - bare.len()];
    let named = ["Task ", "task ", "TASK "].iter().find_map(|word| bare.strip_prefix(word));
    let text = named.unwrap_or(bare);
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '.').unwrap_or(text.len());
    let id = text[..end].trim_end_matches('.');
    let rest = &text[id.len()..];
    let stem = id.strip_suffix(|c: char| c.is_ascii_alphabetic()).unwrap_or(id);
    let dotted = stem.contains('.') && stem.trim_start_matches('T').split('.').all(is_number);
    // A lone number is an id only when set off, since a title may begin "3 tests for".
    let lone = is_number(stem) && (named.is_some() || rest.starts_with(['.', ')', ':', '*']));
    if !(dotted || lone || stem.strip_prefix('T').is_some_and(is_number)) {
        return (None, description.to_owned());
    }
    let rest = if emphasis.is_empty() { rest.to_owned() } else { rest.replacen(emphasis, "", 1) };
    let title = rest.strip_prefix(['.', ')', ':', '：', '、']).unwrap_or(&rest).trim();
    let title =
        ["- ", "– ", "— "].iter().find_map(|dash| title.strip_prefix(dash)).unwrap_or(title);
    (Some(id), title.to_owned())
}
