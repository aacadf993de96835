//! Small pieces of Markdown that every field shares.

use std::borrow::Cow;

use itertools::Itertools;

/// Removes closed HTML comments.
pub(crate) fn without_comments(text: &str) -> Cow<'_, str> {
    if !text.contains("<!--") {
        return Cow::Borrowed(text);
    }
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, comment)) = rest.split_once("<!--")
        && let Some((inside, after)) = comment.split_once("-->")
    {
        kept.push_str(before);
        // Line numbers stay true after a comment that spans lines.
        kept.extend(inside.matches('\n'));
        rest = after;
    }
    Cow::Owned(kept + rest)
}

/// Text as a capsule holds it: no comments, and single spaces.
pub(crate) fn normalize(text: &str) -> String {
    without_comments(text).split_whitespace().join(" ")
}

/// Whether the whole of `text` stands for "nothing yet".
pub(crate) fn is_blank(text: &str) -> bool {
    let word = text.trim().trim_matches('`').trim_end_matches('.');
    ["", "none", "pending"].iter().any(|blank| word.eq_ignore_ascii_case(blank))
}

/// Whether the whole of `text` is a template's slot.
pub(crate) fn is_slot(text: &str) -> bool {
    is_slot_word(text) || (text.starts_with('<') && text.ends_with('>'))
}

fn is_slot_word(word: &str) -> bool {
    ["todo", "tbd", "placeholder"].iter().any(|slot| word.eq_ignore_ascii_case(slot))
}

/// Whether `text` says something, with no slot left to fill outside backticks and comments.
pub(crate) fn is_concrete(text: &str) -> bool {
    let text = without_comments(text);
    let has_slot = |line: &str| {
        let prose = line.split('`').step_by(2).join(" ");
        prose.split_once('<').is_some_and(|(_, rest)| rest.find('>').is_some_and(|at| at > 0))
            || prose.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(is_slot_word)
    };
    !is_blank(&text) && !text.lines().any(has_slot)
}

/// The text after a list marker, if `line` (without its indent) has one.
pub(crate) fn after_bullet(line: &str) -> Option<&str> {
    let number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if number.len() < line.len() {
        number.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+', '•', '–', '—'])?
    };
    (rest.is_empty() || rest.starts_with(char::is_whitespace)).then(|| rest.trim_start())
}

/// Splits `Name: value`, however the name is emphasised.
pub(crate) fn labelled(text: &str) -> Option<(&str, &str)> {
    const MARKS: [char; 3] = ['*', '_', '`'];
    let (head, value) = text.split_once([':', '：'])?;
    let name = head.trim_start_matches(MARKS);
    let opening = &head[..head.len() - name.len()];
    let bare = name.trim_end().trim_end_matches(MARKS);
    if !bare.starts_with(|c: char| c.is_ascii_alphabetic()) || bare.len() > 48 {
        return None;
    }
    // Only the marks that opened the label are dropped, since a value may begin with `**/`.
    let value = if name.contains(opening) {
        value
    } else {
        let value = value.trim_end();
        value.strip_prefix(opening).or_else(|| value.strip_suffix(opening)).unwrap_or(value)
    };
    Some((bare.trim_end(), value.trim()))
}

/// The value of `text` if its label is `name`, in any letter case.
pub(crate) fn value_of<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    labelled(text).filter(|(label, _)| label.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// A keyword without the backticks, emphasis or full stop that people put round it.
pub(crate) fn keyword(text: &str) -> String {
    normalize(text).trim_matches(['`', '*', '_', '"', '\'', '.']).to_lowercase()
}

/// Whether `text` is one of `letters` followed by digits, as `M1` is.
pub(crate) fn is_numbered(text: &str, letters: &str) -> bool {
    text.strip_prefix(|c| letters.contains(c)).is_some_and(is_number)
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit())
}

/// The level and title of a heading.
pub(crate) fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    ((1..=6).contains(&level) && title.starts_with(char::is_whitespace))
        .then(|| (level, title.trim()))
}

/// The numbered lines under the `##` heading called `title`.
pub(crate) fn section<'a>(text: &'a str, title: &str) -> Vec<(usize, &'a str)> {
    let heading = |line: &'a str| heading(line.trim_start_matches('\u{feff}').trim());
    let opens = |(level, name)| level == 2 && keyword(name) == title.to_lowercase();
    let lines = (1..).zip(text.lines()).skip_while(|(_, line)| !heading(line).is_some_and(opens));
    lines.skip(1).take_while(|(_, line)| heading(line).is_none_or(|(level, _)| level > 2)).collect()
}

/// `items` without repeats, in the order in which JavaScript sorts strings.
pub(crate) fn sorted_set(items: impl IntoIterator<Item = String>) -> Vec<String> {
    items.into_iter().sorted_by(|a, b| a.encode_utf16().cmp(b.encode_utf16())).dedup().collect()
}
