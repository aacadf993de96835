//! A scope as regular expressions, for a kernel that judges paths by itself.
//!
//! They use only `^ $ . * + ? | ( ) [ ] [^ ]`. Seatbelt's engine has no more, and what it lacks
//! silently fails to match.

use super::name::{Name, Token};
use super::{Folding, Scope};

/// The name of a Markdown file, after a slash.
const MARKDOWN: &str = "/[^/]+[.]([mM][dD]|[mM][aA][rR][kK][dD][oO][wW][nN])";

/// One spelling of a scope's entry.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pattern {
    /// Whether it takes paths out of the scope.
    pub excludes: bool,
    /// Matches what follows the root in an absolute path, such as `/src/a.rs`. It has no anchors.
    pub regex: String,
}

impl Pattern {
    /// A regular expression that matches `text` alone.
    pub fn escape(text: &str) -> String {
        let escape = |c: char| match c {
            '[' | ']' | '^' | '\\' => format!("\\{c}"),
            '.' | '+' | '*' | '?' | '(' | ')' | '{' | '}' | '|' | '$' => format!("[{c}]"),
            _ => c.to_string(),
        };
        text.chars().map(escape).collect()
    }
}

impl Scope {
    /// Its entries in order, of which the last that matches decides.
    ///
    /// Not all can be put so. A [union](Scope::union) loses its exclusions, and a scope that is
    /// [within](Scope::within) another loses that limit, so both gain paths.
    /// A scope that is limited to Markdown loses each entry that ends neither in `*`, nor in a
    /// folder, nor in a Markdown extension.
    pub fn patterns(&self) -> Vec<Pattern> {
        let globs = self.parts.iter().flatten().filter(|it| !it.excludes || self.parts.len() == 1);
        let patterns = globs.flat_map(|glob| {
            let is_limited = self.markdown_only && !glob.excludes;
            let regexes = glob.spellings().flat_map(move |names| match is_limited {
                true => markdown(names, self.folding),
                false => vec![path(names, self.folding)],
            });
            regexes.map(|regex| Pattern { excludes: glob.excludes, regex })
        });
        patterns.collect()
    }
}

fn markdown(names: &[Name], folding: Folding) -> Vec<String> {
    match names {
        [before @ .., Name::Folders] => {
            let mut found = markdown(before, folding);
            found.push(path(names, folding) + MARKDOWN);
            found
        }
        [before @ .., last] if *last == Name::parse("*") => vec![path(before, folding) + MARKDOWN],
        [.., Name::One { spelling, .. }] => {
            let text = spelling.iter().map(|it| if let Token::Char(c) = it { *c } else { '*' });
            let name = crate::RepoPath::new(text.collect::<String>());
            Vec::from_iter(name.is_ok_and(|it| it.is_markdown()).then(|| path(names, folding)))
        }
        [] => Vec::new(),
    }
}

fn path(names: &[Name], folding: Folding) -> String {
    let name = |name: &Name| {
        let reading = |tokens: &[Token]| tokens.iter().map(|it| token(it, folding)).collect();
        match name {
            Name::Folders => "(/.*)?".to_owned(),
            // A wildcard other than a class matches its own spelling anyway.
            Name::One { glob: Some(glob), spelling }
                if !spelling.iter().any(|it| matches!(it, Token::Char('[' | '\\'))) =>
            {
                format!("/{}", reading(glob))
            }
            Name::One { .. } => format!("/{}", either(name.readings().map(reading).collect())),
        }
    };
    names.iter().map(name).collect()
}

fn either(mut choices: Vec<String>) -> String {
    if choices.len() == 1 { choices.remove(0) } else { format!("({})", choices.join("|")) }
}

fn token(token: &Token, folding: Folding) -> String {
    match token {
        Token::Star => "[^/]*".to_owned(),
        Token::Char(c) if folding == Folding::Case && c.is_ascii_lowercase() => {
            format!("[{c}{}]", c.to_ascii_uppercase())
        }
        Token::Char(c) => {
            either(folding.spellings(*c).iter().map(|it| Pattern::escape(it)).collect())
        }
        Token::Class { negated, ranges } => {
            let has = |c: char| ranges.iter().any(|(low, high)| (*low..=*high).contains(&c));
            let fold = |c: char| if folding == Folding::Case { c.to_ascii_lowercase() } else { c };
            // Engines disagree on how to write these in a class, so they are left out of it.
            let ascii = (' '..='~').filter(|c| !"/[]^\\-&~".contains(*c) && has(fold(*c)));
            let wide = ranges.iter().filter(|(low, high)| low <= high && !low.is_ascii());
            let dash = if has('-') { "-" } else { "" };
            let members: String = ascii
                .map(String::from)
                .chain(wide.map(|(low, high)| format!("{low}-{high}")))
                .collect();
            match negated {
                true => format!("[^/{members}{dash}]"),
                // No name holds a slash, and so this matches nothing.
                false if members.is_empty() && dash.is_empty() => "//".to_owned(),
                false => format!("[{members}{dash}]"),
            }
        }
    }
}
