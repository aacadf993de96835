//! Making a fenced script stop at its first failure.
//!
//! `set -e` passes over a failure in `a && b` and in `! a`. A line after each raises that status
//! again and leaves `$?` as it was, so conditions and `set +e` still mean what they did.

use std::collections::VecDeque;

/// Under Bash 3, `set -e` passes over a bare subshell too.
const RAISE: &str = r#"eval "(exit $?)""#;
/// After one of these, a command goes on in the next line.
const CONTINUERS: [&str; 4] = ["\\", "&&", "|", "|&"];
/// After one of these, no status is the line's own.
const OPERATORS: [&str; 4] = ["(", ";;", ";&", "()"];
const KEYWORDS: [&str; 5] = ["then", "else", "do", "in", "{"];

/// `a && exit 1` is a branch, whose first part may fail.
const JUMPS: [&str; 4] = ["exit", "return", "continue", "break"];
/// So is `[ -f x ] && rm x`.
const TESTS: [&str; 3] = ["[ ", "[[ ", "test "];
const STEPS: [&str; 10] =
    ["rm", "mkdir", "cp", "mv", "touch", "cd", "export", "unset", "source", "."];

/// What a fingerprint takes of a command: a script's own lines, without their layout.
pub(crate) fn outline(command: &str) -> String {
    let lines = command.lines().map(str::trim_start);
    lines.filter(|line| !line.is_empty() && *line != RAISE).collect::<Vec<_>>().join("\n")
}

/// Whether an `&&` list on this line chooses what to do, and checks nothing.
fn is_branch(code: &str) -> bool {
    let Some((_, then)) = code.rsplit_once("&&") else { return false };
    let first = then.split_whitespace().next().unwrap_or_default();
    let jumps = then.split([' ', ';']).any(|word| JUMPS.contains(&word));
    let is_step = STEPS.contains(&first) || first.contains('=');
    jumps || (is_step && TESTS.iter().any(|test| code.starts_with(test)))
}

/// `script`, such that any line's failure fails it.
pub(crate) fn strict(script: &str) -> String {
    let (mut out, mut scan, mut owed) = (vec!["set -e"], Scan::default(), false);
    for line in script.lines() {
        let text = line.trim_start();
        if owed && scan.heredocs.is_empty() && !text.is_empty() && !text.starts_with('#') {
            let first = text.split([' ', '\t']).next();
            out.extend((!matches!(first, Some("then" | "do" | "in"))).then_some(RAISE));
            owed = false;
        }
        out.push(line);
        owed |= scan.take(line);
    }
    out.join("\n")
}

/// What a position in the script lies within.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Subshell,
    /// Arithmetic or an array, which holds no commands.
    Words,
    Test,
    Single,
    /// `$'…'` or backticks, with the character that ends it.
    Escaped(char),
    Double,
}

#[derive(Default)]
struct Scan {
    open: Vec<Within>,
    /// The delimiters of the heredocs whose bodies come next.
    heredocs: VecDeque<String>,
    /// The command in hand is one whose failure `set -e` may pass over.
    is_lenient: bool,
}

impl Scan {
    /// Reads a line, and says whether it ends a command whose status must be raised.
    fn take(&mut self, line: &str) -> bool {
        if let Some(delimiter) = self.heredocs.front() {
            if line.trim_start_matches('\t') == delimiter {
                self.heredocs.pop_front();
            }
            return false;
        }
        let code = self.code(line).trim();
        let in_commands = self.open.last().is_none_or(|within| *within == Within::Subshell);
        if !in_commands || code.is_empty() || CONTINUERS.iter().any(|end| code.ends_with(end)) {
            return false;
        }
        let is_lenient = std::mem::take(&mut self.is_lenient);
        let last = code.rsplit([' ', '\t', ';']).next().unwrap_or(code);
        let is_whole = !KEYWORDS.contains(&last) && !OPERATORS.iter().any(|op| code.ends_with(op));
        is_whole && is_lenient && !is_branch(code)
    }

    /// Follows the quotes and brackets of `line`, and gives it without its comment.
    fn code<'a>(&mut self, line: &'a str) -> &'a str {
        use Within::{Double, Escaped, Single, Subshell, Test, Words};
        let mut chars = line.char_indices();
        while let Some((at, c)) = chars.next() {
            let (before, rest) = line.split_at(at);
            let starts_word = before.is_empty() || before.ends_with([' ', '\t', ';', '&', '(']);
            let within = self.open.last().copied().unwrap_or(Subshell);
            match (within, c) {
                (Single, '\'') | (Double, '"') | (Subshell | Words, ')') => _ = self.open.pop(),
                (Escaped(end), _) if c == end => _ = self.open.pop(),
                (Single, _) => {}
                (_, '\\') => _ = chars.next(),
                (Escaped(_), _) => {}
                (_, '`') => self.open.push(Escaped('`')),
                (Double | Test, '(') if !before.ends_with('$') => {}
                (_, '(') if within == Words || rest.starts_with("((") || before.ends_with('=') => {
                    self.open.push(Words)
                }
                (_, '(') => self.open.push(Subshell),
                (Double, _) => {}
                (_, '"') => self.open.push(Double),
                (_, '\'') if before.ends_with('$') => self.open.push(Escaped('\'')),
                (_, '\'') => self.open.push(Single),
                (_, '#') if starts_word => return before,
                (Test, ']') if starts_word && rest.starts_with("]]") => _ = self.open.pop(),
                (Subshell, '[') if starts_word && rest.starts_with("[[ ") => self.open.push(Test),
                (Subshell, '&') => self.is_lenient |= rest.starts_with("&&"),
                (Subshell, '!') if rest.starts_with("! ") => {
                    let before = before.trim_end();
                    self.is_lenient |= before.is_empty() || before.ends_with([';', '|']);
                }
                (Subshell, '<') if !before.ends_with('<') => self.heredocs.extend(delimiter(rest)),
                _ => {}
            }
        }
        line
    }
}

/// The word that ends the heredoc which `text` opens, if it opens one.
fn delimiter(text: &str) -> Option<String> {
    let text = text.strip_prefix("<<")?.trim_start_matches('-').trim_start();
    let word = match text.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.split(['\'', '"']).next()?,
        None => text.split(|c: char| c.is_whitespace() || ";&|<>)".contains(c)).next()?,
    };
    Some(word.replace(['\\', '\'', '"'], "")).filter(|word| !word.is_empty())
}
