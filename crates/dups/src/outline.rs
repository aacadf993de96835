//! What a source file's layout tells without parsing it, which takes a hundred times as long.

use std::collections::HashSet;

/// The words of a line at the margin that opens a body in which nothing public can be declared.
const OPENERS: [&str; 9] =
    ["fn", "impl", "trait", "mod", "def", "class", "func", "function", "interface"];

/// The identifiers, keywords and numbers in `text`.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$'))
        .filter(|word| !word.is_empty())
}

pub(crate) fn is_indented(line: &str) -> bool {
    line.starts_with([' ', '\t'])
}

pub(crate) fn is_remark(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with("//") || line.starts_with("# ")
}

/// The lines that can take part in a top-level declaration: all but comments and the bodies of
/// functions and classes.
pub(crate) fn outer_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut in_body = false;
    text.lines().filter(|line| !is_remark(line)).filter(move |line| {
        if is_indented(line) {
            return !in_body;
        }
        let is_open = line.trim_end().ends_with(['{', '(', ':']);
        let opens = || line.contains("=> {") || words(line).any(|word| OPENERS.contains(&word));
        in_body = is_open && if line.starts_with(')') { in_body } else { opens() };
        true
    })
}

/// Whether `text` may declare one of `names`. Searching for a few names is far quicker than
/// splitting.
pub(crate) fn mentions(text: &str, names: &HashSet<&str>) -> bool {
    (names.len() > 16 || names.iter().any(|name| text.contains(name)))
        && outer_lines(text).flat_map(words).any(|word| names.contains(word))
}

/// Whether two versions of a file can differ in their symbols.
pub(crate) fn differ(before: &str, after: &str) -> bool {
    !outer_lines(before).eq(outer_lines(after))
}

/// Whether a tool wrote the file and says so, as Go's and Meta's conventions have it.
pub(crate) fn is_generated(text: &str) -> bool {
    text.lines().take(5).any(|line| line.contains("@generated") || line.contains("DO NOT EDIT"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_inside_a_body_needs_no_parse() {
        for text in [
            "pub fn a() {\n    X\n}\n",
            "impl A {\n    pub fn X() {}\n}\n",
            "def a(\n    b,\n):\n    X\n",
            "export const a = () => {\n  X\n};\n",
            "func A() {\n\tX\n}\n",
            "// X\npub fn a() {}\n",
        ] {
            assert!(!differ(text, &text.replace('X', "Y")), "{text}");
        }
    }

    #[test]
    fn a_change_to_a_list_of_names_needs_one() {
        for text in [
            "func A() {\n}\nconst (\n\tX = 1\n)\n",
            "function a() {}\nexport {\n  X,\n};\n",
            "def a():\n    pass\n__all__ = [\n    'X',\n]\n",
            "module.exports = {\n  X,\n};\n",
            "pub fn a() {}\n  pub fn X() {}\n",
        ] {
            assert!(differ(text, &text.replace('X', "Y")), "{text}");
        }
    }
}
