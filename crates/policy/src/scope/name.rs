//! One name in a glob: what stands between two slashes.

use super::wildcard::{self, Piece};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Name {
    /// `**`: any number of folders.
    Folders,
    /// One name. It always matches its own spelling, and `glob` too if it has wildcards.
    One { spelling: Vec<Token>, glob: Option<Vec<Token>> },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token {
    Star,
    Char(char),
    Class { negated: bool, ranges: Vec<(char, char)> },
}

impl Name {
    pub(super) fn parse(text: &str) -> Self {
        if text == "**" {
            return Self::Folders;
        }
        let spelling = spelled(text);
        let may_be_glob = text.contains(['*', '?', '\\', '[']) && !is_route_parameter(text);
        let glob = may_be_glob.then(|| tokens(text)).filter(|glob| *glob != spelling);
        Self::One { spelling, glob }
    }

    pub(super) fn is_literal(&self) -> bool {
        matches!(self, Self::One { glob: None, .. })
    }

    pub(super) fn as_literal(&self) -> Option<String> {
        let Self::One { spelling, glob: None } = self else { return None };
        spelling
            .iter()
            .map(|token| if let Token::Char(c) = token { Some(*c) } else { None })
            .collect()
    }

    /// Whether it matches one name of a path.
    pub(super) fn takes(&self, name: &str) -> bool {
        let takes = |own: &Token, found| own.covers(&Token::Char(found));
        self.readings().any(|tokens| wildcard::matches(tokens.iter(), name.chars(), takes))
    }

    pub(super) fn readings(&self) -> impl Iterator<Item = &[Token]> {
        let (spelling, glob) = match self {
            Self::Folders => (None, None),
            Self::One { spelling, glob } => (Some(spelling.as_slice()), glob.as_deref()),
        };
        spelling.into_iter().chain(glob)
    }
}

fn spelled(text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len());
    tokens.extend(text.chars().map(Token::Char));
    tokens
}

/// `[id]` and `[...slug]` name folders in web frameworks far more often than one-letter ones.
fn is_route_parameter(text: &str) -> bool {
    let inner = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.is_some_and(|inner| {
        let is_range = inner.len() == 3 && inner.as_bytes()[1] == b'-';
        !is_range && (!inner.contains(']') || inner.starts_with('['))
    })
}

fn tokens(text: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut chars = text.chars();
    while let Some(next) = chars.next() {
        tokens.push(match next {
            '*' => Token::Star,
            '?' => Token::Class { negated: true, ranges: Vec::new() },
            '\\' => Token::Char(chars.next().unwrap_or('\\')),
            '[' => match chars.as_str().split_once(']') {
                Some((inner, rest)) if !inner.is_empty() => {
                    chars = rest.chars();
                    class(inner)
                }
                _ => Token::Char('['),
            },
            other => Token::Char(other),
        });
    }
    tokens
}

fn class(inner: &str) -> Token {
    let members = inner.strip_prefix(['!', '^']);
    let chars: Vec<char> = members.unwrap_or(inner).chars().collect();
    let mut rest = chars.as_slice();
    let mut ranges = Vec::new();
    loop {
        let (range, after) = match rest {
            [low, '-', high, after @ ..] => ((*low, *high), after),
            [one, after @ ..] => ((*one, *one), after),
            [] => return Token::Class { negated: members.is_some(), ranges },
        };
        ranges.push(range);
        rest = after;
    }
}

impl Piece for Token {
    fn is_star(&self) -> bool {
        *self == Self::Star
    }

    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Class { negated, ranges }, Self::Char(found)) => {
                ranges.iter().any(|(low, high)| (low..=high).contains(&found)) != *negated
            }
            (Self::Class { negated: true, ranges }, _) if ranges.is_empty() => true,
            _ => self == other,
        }
    }

    fn meets(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Class { negated: false, ranges },
                Self::Class { negated: false, ranges: others },
            ) => ranges
                .iter()
                .any(|one| others.iter().any(|other| one.0 <= other.1 && other.0 <= one.1)),
            (Self::Class { .. }, Self::Class { .. }) => true,
            _ => self.covers(other) || other.covers(self),
        }
    }
}

impl Piece for Name {
    fn is_star(&self) -> bool {
        *self == Self::Folders
    }

    fn covers(&self, other: &Self) -> bool {
        other.readings().all(|inner| self.readings().any(|outer| wildcard::covers(outer, inner)))
    }

    fn meets(&self, other: &Self) -> bool {
        self.readings().any(|left| other.readings().any(|right| wildcard::meets(left, right)))
    }
}
