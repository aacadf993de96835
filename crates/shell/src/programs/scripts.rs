//! The little languages of `sed` and `awk`, as far as needed to rule out writing and running.

/// Output goes elsewhere only through a `>` or `|` after `print`; commands run only through those,
/// `getline`, `system` or one of gawk's `@` forms.
pub(super) fn awk_only_reads(program: &str) -> bool {
    let after_print = program.split_once("print").map_or("", |(_, after)| after);
    !["system", "getline", "@", "\\\n"].iter().any(|word| program.contains(word))
        && !after_print.replace("||", "").replace(">=", "").contains(['>', '|'])
}

/// Only the commands and flags `w`, `W` and `e` write or run anything.
pub(super) fn sed_only_reads(script: &str) -> bool {
    !script.contains(['w', 'W', 'e']) || Sed(script).commands().is_some()
}

/// The rest of a script. Each step gives `None` for anything that may write or run.
struct Sed<'a>(&'a str);

impl Sed<'_> {
    fn commands(&mut self) -> Option<()> {
        loop {
            self.skip(|c| c.is_ascii_whitespace() || c.is_ascii_digit() || ";,$~+!{}".contains(c));
            match self.next() {
                None => return Some(()),
                Some('/') => {
                    self.delimited('/', true)?;
                    self.skip(|c| c == 'I' || c == 'M');
                }
                Some(command @ ('s' | 'y')) => {
                    let delimiter =
                        self.next().filter(|c| c.is_ascii_punctuation() && !"\\[]".contains(*c))?;
                    self.delimited(delimiter, command == 's')?;
                    self.delimited(delimiter, false)?;
                    self.skip(|c| c.is_ascii_digit() || "gpiImM".contains(c));
                }
                Some(command) if "pPdDnNgGhHxlqQz=".contains(command) => {}
                Some(_) => return None,
            }
        }
    }

    /// Versions of sed disagree on whether a delimiter within brackets ends a regex, so none may
    /// be.
    fn delimited(&mut self, delimiter: char, regex: bool) -> Option<()> {
        loop {
            match self.next()? {
                c if c == delimiter => return Some(()),
                '\\' => drop(self.next()?),
                '[' if regex => self.bracket(delimiter)?,
                _ => {}
            }
        }
    }

    fn bracket(&mut self, delimiter: char) -> Option<()> {
        let all = self.0;
        self.0 = self.0.strip_prefix('^').unwrap_or(self.0);
        self.0 = self.0.strip_prefix(']').unwrap_or(self.0);
        loop {
            match self.next()? {
                ']' => return (!all[..all.len() - self.0.len()].contains(delimiter)).then_some(()),
                '[' if self.0.starts_with(['.', '=']) => return None,
                '[' if self.0.starts_with(':') => self.0 = self.0[1..].split_once(":]")?.1,
                _ => {}
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.0.chars().next()?;
        self.0 = &self.0[next.len_utf8()..];
        Some(next)
    }

    fn skip(&mut self, skipped: impl Fn(char) -> bool) {
        self.0 = self.0.trim_start_matches(skipped);
    }
}
