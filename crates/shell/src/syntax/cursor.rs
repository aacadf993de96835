//! The parser's state, and moving through the text.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::{Expansion, Word};
use crate::limits::{Budget, Problem, Result};

pub(super) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) budget: &'a Budget,
    /// Heredocs whose bodies begin after the next newline.
    pub(super) heredocs: Vec<Heredoc>,
    pub(super) in_substitution: bool,
    pub(super) needs_bash: bool,
    pub(super) pipes: Vec<Vec<Range<usize>>>,
    /// The comment that was last skipped.
    comment: Range<usize>,
}

pub(super) struct Heredoc {
    pub(super) delimiter: String,
    pub(super) expands: bool,
    pub(super) strips_tabs: bool,
    pub(super) body: Rc<OnceCell<Word>>,
}

pub(super) fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, budget: &'a Budget) -> Result<Self> {
        budget.scan(text.len())?;
        let (heredocs, pipes, comment, in_substitution, needs_bash) = Default::default();
        Ok(Self { text, at: 0, budget, heredocs, in_substitution, needs_bash, pipes, comment })
    }

    /// Parses text that had to be cut out first, such as that between backticks.
    pub(super) fn within(
        &mut self,
        text: &str,
        parse: impl FnOnce(&mut Parser<'_>) -> Result<Word>,
    ) -> Result<Word> {
        let mut parser = Parser::new(text, self.budget)?;
        let parsed = parse(&mut parser);
        self.needs_bash |= parser.needs_bash;
        match parsed {
            Err(Problem::Syntax { expected, found, .. }) => {
                let problem = Problem::Syntax { line: self.line()?, expected, found };
                Ok(Word::of(true, Expansion::Unreadable(problem)))
            }
            other => other,
        }
    }

    fn line(&self) -> Result<usize> {
        self.budget.scan(self.at / 16)?;
        Ok(self.text[..self.at].matches('\n').count() + 1)
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next character. A line continuation may split any token, so it is skipped here.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<char> {
        match *self.text.as_bytes().get(self.at)? {
            b'\\' | 0x80.. => self.peek_slowly(),
            byte => Some(byte.into()),
        }
    }

    #[cold]
    fn peek_slowly(&mut self) -> Option<char> {
        while self.rest().starts_with("\\\n") {
            self.at += 2;
        }
        self.rest().chars().next()
    }

    /// Takes the characters up to the first ASCII one that is `special`.
    pub(super) fn run_until(&mut self, special: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| special(byte.into())).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub(super) fn next(&mut self) -> Option<char> {
        self.peek()?;
        self.next_raw()
    }

    pub(super) fn next_raw(&mut self) -> Option<char> {
        let c = self.rest().chars().next()?;
        self.at += c.len_utf8();
        Some(c)
    }

    pub(super) fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> String {
        let mut taken = String::new();
        while self.peek().is_some_and(&wanted) {
            taken.extend(self.next_raw());
        }
        taken
    }

    /// `token` is ASCII.
    #[inline]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        // Nearly every try fails on its first character.
        self.peek() == token.bytes().next().map(char::from) && self.eat_whole(token)
    }

    #[inline(never)]
    fn eat_whole(&mut self, token: &str) -> bool {
        self.attempt(|parser| token.chars().all(|c| parser.next() == Some(c)))
    }

    #[inline]
    pub(super) fn sees(&mut self, token: &str) -> bool {
        let start = self.at;
        let seen = self.eat(token);
        self.at = start;
        seen
    }

    /// Runs `step`, and goes back if it fails.
    pub(super) fn attempt(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        self.peek();
        let start = self.at;
        let passed = step(self);
        if !passed {
            self.at = start;
        }
        passed
    }

    pub(super) fn eat_after_blanks(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.eat(token)
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.attempt(|parser| parser.eat(keyword) && parser.peek().is_none_or(ends_word))
    }

    /// Whether the next token is one of `keywords`. It is not taken.
    pub(super) fn sees_keyword(&mut self, keywords: &[&str]) -> bool {
        self.skip_blanks();
        let (first, start) = (self.peek(), self.at);
        let seen =
            keywords.iter().any(|word| word.chars().next() == first && self.eat_keyword(word));
        self.at = start;
        seen
    }

    pub(super) fn expect(&mut self, token: &str, expected: &'static str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.error(expected)) }
    }

    pub(super) fn expect_keyword(&mut self, quoted: &'static str) -> Result<()> {
        if self.eat_keyword(quoted.trim_matches('`')) { Ok(()) } else { Err(self.error(quoted)) }
    }

    /// Skips to the next token on this line, past any comment.
    #[inline]
    pub(super) fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(' ' | '\t')) {
            self.at += 1;
        }
        if self.peek() == Some('#') {
            let length = self.rest().find('\n').unwrap_or(self.rest().len());
            (self.comment, self.at) = (self.at..self.at + length, self.at + length);
        }
    }

    /// The position, or the start of the comment that ends there.
    pub(super) fn before_comment(&self) -> usize {
        if self.comment.end == self.at { self.comment.start } else { self.at }
    }

    /// Skips to the next token on any line, past the bodies of heredocs.
    pub(super) fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies()?;
            self.skip_blanks();
        }
        Ok(())
    }

    pub(super) fn error(&self, expected: &'static str) -> Problem {
        let token: String =
            self.rest().chars().take_while(|c| !c.is_whitespace()).take(20).collect();
        let found = match (token.is_empty(), self.rest().is_empty()) {
            (_, true) => "the end of the text".to_owned(),
            (true, _) => "the end of the word or line".to_owned(),
            _ => format!("`{}`", token.replace(char::is_control, "?")),
        };
        self.line().map_or_else(|limit| limit, |line| Problem::Syntax { line, expected, found })
    }
}
