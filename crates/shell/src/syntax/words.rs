//! Words and quoting.

use super::cursor::{Parser, ends_word};
use super::{Expansion, Piece, Word, Yields, is_name};
use crate::limits::Result;

impl<'a> Parser<'a> {
    pub(super) fn required_word(&mut self) -> Result<Word> {
        self.word()?.ok_or_else(|| self.error("a word"))
    }

    pub(super) fn word(&mut self) -> Result<Option<Word>> {
        self.budget.use_words(1)?;
        self.skip_blanks();
        let mut word = Word::default();
        while let Some(c) = self.peek() {
            if begins_quoting(c) {
                self.unquoted(&mut word)?;
            } else if !ends_word(c) {
                word.push_bare(self.run_until(|c| ends_word(c) || begins_quoting(c)));
            } else if self.process_substitution(&mut word)? {
                continue;
            } else if c == '(' && opens_array(&word) {
                self.array(&mut word)?;
            } else if c == '(' && opens_pattern(&word) {
                // The same text is a glob qualifier to zsh, and those can run code.
                word.push(false, Expansion::Opaque);
                self.parenthesised(&mut word)?;
            } else {
                break;
            }
        }
        Ok((!word.0.is_empty()).then_some(word))
    }

    /// The right side of `=~`, in which `|` and parentheses are ordinary.
    pub(super) fn regex(&mut self) -> Result<Word> {
        let mut word = Word::default();
        while let Some(c) = self.peek() {
            if c == '(' {
                self.parenthesised(&mut word)?;
            } else if c == '|' || !ends_word(c) {
                self.unquoted(&mut word)?;
            } else {
                break;
            }
        }
        Ok(word)
    }

    fn parenthesised(&mut self, word: &mut Word) -> Result<()> {
        let mut open = 0_usize;
        loop {
            if self.process_substitution(word)? {
                continue;
            }
            match self.peek().ok_or_else(|| self.error("`)`"))? {
                '(' => open += 1,
                ')' => open -= 1,
                _ => {}
            }
            self.unquoted(word)?;
            if open == 0 {
                return Ok(());
            }
        }
    }

    fn array(&mut self, word: &mut Word) -> Result<()> {
        let _level = self.budget.descend()?;
        self.next();
        let mut inner = Word::default();
        loop {
            self.skip_lines()?;
            let Some(element) = self.word()? else { break };
            // A subscript is evaluated as arithmetic.
            if matches!(element.0.first(), Some(Piece::Bare(text)) if text.starts_with('[')) {
                inner.push(false, Expansion::Opaque);
            }
            inner.0.extend(element.0);
        }
        word.push(false, Expansion::Parameter { inner, yields: Yields::Words });
        self.expect(")", "`)`")
    }

    /// One character, quoted string or expansion outside double quotes.
    pub(super) fn unquoted(&mut self, word: &mut Word) -> Result<()> {
        match self.next() {
            Some('\\') => word.push_quoted_char(self.next_raw().unwrap_or('\\')),
            Some('\'') => word.push_quoted(self.single_quoted()?),
            Some('"') => self.double_quoted(word)?,
            Some('`') => self.backticks(word, false, false)?,
            Some('$') if self.eat("'") => self.ansi_c(word)?,
            Some('$') if self.eat("\"") => {
                self.needs_bash = true;
                self.double_quoted(word)?;
            }
            Some('$') => self.dollar(word, false)?,
            Some(c) => word.push_bare(c.encode_utf8(&mut [0; 4])),
            None => {}
        }
        Ok(())
    }

    pub(super) fn single_quoted(&mut self) -> Result<&'a str> {
        let (text, _) = self.rest().split_once('\'').ok_or_else(|| self.error("a closing `'`"))?;
        self.at += text.len() + 1;
        Ok(text)
    }

    pub(super) fn double_quoted(&mut self, word: &mut Word) -> Result<()> {
        if self.sees("\"") {
            word.push_quoted("");
        }
        while !self.eat("\"") {
            if self.peek().is_none() {
                return Err(self.error("a closing `\"`"));
            }
            self.quoted(word, true)?;
        }
        Ok(())
    }

    /// All the text, as the body of an unquoted heredoc.
    pub(super) fn expanded_text(&mut self) -> Result<Word> {
        let mut word = Word::default();
        while self.peek().is_some() {
            self.quoted(&mut word, false)?;
        }
        Ok(word)
    }

    /// One character or expansion within double quotes, or else within a heredoc.
    pub(super) fn quoted(&mut self, word: &mut Word, in_quotes: bool) -> Result<()> {
        match self.next() {
            Some('\\') => word.push_quoted_char(self.escaped(in_quotes)),
            Some('`') => self.backticks(word, true, in_quotes)?,
            Some('$') => self.dollar(word, true)?,
            Some(c) => word.push_quoted_char(c),
            None => {}
        }
        Ok(())
    }

    /// What the backslash just read stands for, where it escapes only a few characters.
    pub(super) fn escaped(&mut self, in_quotes: bool) -> char {
        let escapes = |c| matches!(c, '$' | '`' | '\\') || in_quotes && c == '"';
        if self.rest().starts_with(escapes) { self.next_raw().unwrap_or('\\') } else { '\\' }
    }

    /// `$'…'`. An escape whose value is not plain ASCII makes the word computed.
    fn ansi_c(&mut self, word: &mut Word) -> Result<()> {
        self.needs_bash = true;
        word.push_quoted("");
        loop {
            match self.next_raw().ok_or_else(|| self.error("a closing `'`"))? {
                '\'' => return Ok(()),
                '\\' => match self.ansi_c_escape() {
                    Some(c) => word.push_quoted_char(c),
                    None => {
                        let inner = Word::default();
                        word.push(true, Expansion::Parameter { inner, yields: Yields::Text });
                    }
                },
                c => word.push_quoted_char(c),
            }
        }
    }

    fn ansi_c_escape(&mut self) -> Option<char> {
        if self.rest().starts_with(|c: char| c.is_digit(8)) {
            return self.character_code(8, 3);
        }
        match self.next_raw()? {
            'n' => Some('\n'),
            't' => Some('\t'),
            'r' => Some('\r'),
            'e' | 'E' => Some('\x1b'),
            'x' => self.character_code(16, 2),
            'u' => self.character_code(16, 4),
            'U' => self.character_code(16, 8),
            c @ ('\\' | '\'' | '"' | '?') => Some(c),
            _ => None,
        }
    }

    fn character_code(&mut self, radix: u32, most: usize) -> Option<char> {
        let rest = self.rest();
        let digits = rest.chars().take(most).take_while(|c| c.is_digit(radix)).count();
        self.at += digits;
        let code = u8::from_str_radix(&rest[..digits], radix).ok()?;
        (code != 0 && code.is_ascii()).then_some(code.into())
    }
}

fn begins_quoting(c: char) -> bool {
    matches!(c, '\\' | '\'' | '"' | '`' | '$')
}

fn opens_array(word: &Word) -> bool {
    let target = word.bare().and_then(|text| text.strip_suffix('='));
    target.is_some_and(|name| is_name(name.strip_suffix('+').unwrap_or(name)))
}

fn opens_pattern(word: &Word) -> bool {
    matches!(word.0.last(), Some(Piece::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']))
}
