//! Whether a new declaration is an old one written again.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::outline::{is_indented, is_remark, words};
use crate::symbols::source::listed;

/// Words that any two declarations share, or that a move changes.
const KEYWORDS: &str = "pub crate super self fn struct enum trait impl type const static let mut \
    unsafe macro_rules export exports module declare abstract function class interface var async \
    await def pass func return if else for";

/// The distinct words of a declaration, without keywords, comments and docstrings.
pub(crate) type Wording = Rc<HashSet<String>>;

/// A file's declarations. Each is read once, however many symbols ask for it.
pub(crate) struct Declarations<'a> {
    lines: Vec<&'a str>,
    wordings: HashMap<usize, Wording>,
    /// The line of each declaration at the margin, by its name.
    named: Option<HashMap<&'a str, usize>>,
}

fn telling_words(line: &str) -> impl Iterator<Item = &str> {
    words(line).filter(|word| !listed(KEYWORDS, word))
}

impl<'a> Declarations<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { lines: text.lines().collect(), wordings: HashMap::new(), named: None }
    }

    /// The wording of the declaration that begins at `line`, counted from 1.
    pub(crate) fn wording(&mut self, line: usize) -> Wording {
        let read = || {
            let code = code(declaration(self.lines.get(line.saturating_sub(1)..).unwrap_or(&[])));
            Rc::new(code.flat_map(telling_words).map(str::to_owned).collect())
        };
        self.wordings.entry(line).or_insert_with(read).clone()
    }

    /// Whether the declaration of `name` at `line`, with the helpers in this file that it names,
    /// has three quarters of the other words of `old`.
    pub(crate) fn carries_over(&mut self, old: &Wording, name: &str, line: usize) -> bool {
        let new = self.wording(line);
        let old: Vec<_> = old.iter().filter(|word| *word != name).collect();
        if old.is_empty() {
            return new.iter().all(|word| word == name);
        }
        let mut lost: Vec<_> = old.iter().filter(|word| !new.contains(**word)).collect();
        let mut words = new.iter().filter(|word| *word != name);
        while lost.len() * 4 > old.len() {
            let Some(line) = words.find_map(|word| self.line_of(word)) else { return false };
            let helper = self.wording(line);
            lost.retain(|word| !helper.contains(**word));
        }
        true
    }

    fn line_of(&mut self, name: &str) -> Option<usize> {
        let read = || {
            let heads = self.lines.iter().zip(1..);
            let heads = heads.filter(|(line, _)| !is_indented(line) && !is_remark(line));
            // Of a type and its `impl`, the first is kept.
            let named = heads.filter_map(|(line, at)| Some((telling_words(line).next()?, at)));
            named.collect::<Vec<_>>().into_iter().rev().collect()
        };
        self.named.get_or_insert_with(read).get(name).copied()
    }
}

/// The lines of the declaration with which `lines` begin.
fn declaration<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    let mut lines = lines.iter().copied();
    let first = lines.next().unwrap_or_default();
    let depth = |line: &str| line.len() - line.trim_start().len();
    let outer = depth(first);
    let continues = move |line: &&str| {
        let inner = line.trim_start();
        inner.is_empty()
            || depth(line) > outer
            || inner.starts_with([')', '{'])
            || inner.starts_with("where")
    };
    std::iter::once(first).chain(lines.take_while(continues))
}

/// The lines without comments and docstrings.
fn code<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let (mut closer, mut opens_block) = (None, false);
    lines.map(str::trim).filter_map(move |mut line| {
        if closer.is_none() {
            if is_remark(line) {
                return None;
            }
            let marks = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''")];
            // Only the first string of a block is a docstring.
            let mut marks = marks.into_iter().take(if opens_block { 3 } else { 1 });
            let bare = line.trim_start_matches('r');
            if let Some(found) = marks.find_map(|(a, b)| Some((bare.strip_prefix(a)?, Some(b)))) {
                (line, closer) = found;
            }
        }
        if let Some(mark) = closer {
            (line, closer) = (line.split_once(mark)?.1, None);
        }
        let line = [" // ", "  # "].iter().fold(line, |line, mark| {
            line.split_once(mark).map_or(line, |(code, _)| code.trim_end())
        });
        opens_block = line.ends_with(':');
        Some(line)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_move(old: &str, new: &str) -> bool {
        Declarations::new(new).carries_over(&Declarations::new(old).wording(1), "X", 1)
    }

    #[test]
    fn a_declaration_ends_where_the_margin_is_reached() {
        let text = "import x\ndef a(\n    b,\n):\n    c\n\n    d\ndef e(): pass\n";
        assert_eq!(
            *Declarations::new(text).wording(2),
            ["a", "b", "c", "d"].map(String::from).into()
        );
    }

    #[test]
    fn keywords_the_name_and_unrelated_code_make_no_move() {
        for (old, new) in [
            ("pub const X: u64 = 30;", "pub const X: u64 = 5;"),
            ("pub struct X;", "pub struct X(u8);"),
            (
                "pub struct X {\n    pub name: String,\n}",
                "pub struct X {\n    pub port: u16,\n}\npub fn greet(name: String) {}",
            ),
            ("def X(text):\n    return text.lower()", "def X(text):\n    return md5(text)"),
        ] {
            assert!(!is_move(old, new) && is_move(old, old), "{new}");
        }
    }

    #[test]
    fn a_move_may_reword_remarks_rename_a_little_and_split_off_helpers() {
        for (old, new) in [
            (
                "def X(a):\n    \"\"\"Turn a title\n    into a URL.\"\"\"\n    return a.lower()  # as is",
                "def X(a):\n    '''Make a slug.'''\n    return a.lower()",
            ),
            (
                "function X(a) {\n  /* one\n  two */\n  a.b();\n}",
                "export const X = (a: A) => a.b();",
            ),
            (
                "pub fn X(s: &str) -> String { s.into() }",
                "pub fn X(t: &str) -> String { t.into() }",
            ),
            (
                "def X(a):\n    return a.strip().lower().split()",
                "def X(a):\n    return _tidy(a).split()\ndef _tidy(a):\n    return a.strip().lower()",
            ),
        ] {
            assert!(is_move(old, new), "{new}");
        }
    }
}
