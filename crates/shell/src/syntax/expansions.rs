//! What follows a `$`, and the other substitutions.

use super::cursor::Parser;
use super::{Expansion, List, Word, Yields, is_name_char};
use crate::limits::Result;

impl Parser<'_> {
    /// Whatever follows the `$` just read.
    pub(super) fn dollar(&mut self, word: &mut Word, quoted: bool) -> Result<()> {
        let of = if let Some(expression) = self.double_parentheses()? {
            Expansion::Arithmetic(expression)
        } else if self.eat("(") {
            Expansion::Output(self.substitution()?)
        } else if self.eat("[") {
            self.needs_bash = true;
            Expansion::Arithmetic(self.arithmetic('[', ']')?)
        } else if self.eat("{") {
            self.braced(quoted)?
        } else if let Some(name) = self.parameter_name(false) {
            Expansion::Variable(name)
        } else {
            if quoted {
                word.push_quoted("$")
            } else {
                word.push_bare("$")
            }
            return Ok(());
        };
        word.push(quoted, of);
        Ok(())
    }

    fn parameter_name(&mut self, braced: bool) -> Option<String> {
        match self.peek()? {
            '0'..='9' if braced => Some(self.take_while(|c| c.is_ascii_digit())),
            '0'..='9' | '@' | '*' | '#' | '?' | '-' | '$' | '!' => self.next().map(String::from),
            c if is_name_char(c) => Some(self.take_while(is_name_char)),
            _ => None,
        }
    }

    pub(super) fn process_substitution(&mut self, word: &mut Word) -> Result<bool> {
        let found = self.eat("<(") || self.eat(">(");
        if found {
            word.push(true, Expansion::Pipe(self.substitution()?));
        }
        Ok(found)
    }

    /// The commands up to `)`. Their heredocs are their own: one begun outside waits for a newline
    /// outside.
    fn substitution(&mut self) -> Result<List> {
        let waiting = std::mem::take(&mut self.heredocs);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let list = self.list()?;
        if !self.heredocs.is_empty() {
            return Err(self.error("the body of a heredoc"));
        }
        self.expect(")", "`)`")?;
        (self.heredocs, self.in_substitution) = (waiting, was_inside);
        Ok(list)
    }

    pub(super) fn backticks(
        &mut self,
        word: &mut Word,
        quoted: bool,
        in_quotes: bool,
    ) -> Result<()> {
        let mut text = String::new();
        loop {
            match self.next().ok_or_else(|| self.error("a closing backtick"))? {
                '`' => break,
                '\\' => text.push(self.escaped(in_quotes)),
                c => text.push(c),
            }
        }
        let output =
            |parser: &mut Parser<'_>| Ok(Word::of(quoted, Expansion::Output(parser.script()?)));
        word.0.extend(self.within(&text, output)?.0);
        Ok(())
    }

    /// `((…))`, unless the two parentheses close apart, which makes them nested subshells.
    pub(super) fn double_parentheses(&mut self) -> Result<Option<Word>> {
        let start = self.at;
        if !self.eat("((") {
            return Ok(None);
        }
        let expression = self.arithmetic('(', ')')?;
        if self.eat(")") {
            return Ok(Some(expression));
        }
        self.budget.scan(self.at - start)?;
        self.at = start;
        Ok(None)
    }

    /// An expression, up to and including the bracket that closes it.
    fn arithmetic(&mut self, opener: char, closer: char) -> Result<Word> {
        let _level = self.budget.descend()?;
        let (mut word, mut open) = (Word::default(), 1_usize);
        loop {
            let c = self.peek().ok_or_else(|| self.error("the end of the arithmetic"))?;
            open = open + usize::from(c == opener) - usize::from(c == closer);
            if open == 0 {
                self.next();
                return Ok(word);
            }
            self.as_if_quoted(&mut word)?;
        }
    }

    /// One item of text that is expanded as in double quotes, but whose quotes still pair up.
    fn as_if_quoted(&mut self, word: &mut Word) -> Result<()> {
        if self.eat("\"") {
            self.double_quoted(word)
        } else if self.sees("$'") {
            word.push(true, Expansion::Opaque);
            self.unquoted(word)
        } else if self.eat("'") {
            // Shells disagree on whether these quotes hide anything.
            let text = self.single_quoted()?;
            if text.contains(['$', '`', '"', '\\', '}', ')', ']']) {
                word.push(true, Expansion::Opaque);
            }
            word.0.extend(self.within(text, |parser| parser.expanded_text())?.0);
            Ok(())
        } else if self.eat("\\") {
            word.push_quoted_char(self.next_raw().unwrap_or('\\'));
            Ok(())
        } else {
            self.quoted(word, true)
        }
    }

    /// What follows `${`.
    fn braced(&mut self, quoted: bool) -> Result<Expansion> {
        let _level = self.budget.descend()?;
        let (mut inner, mut yields) = (Word::default(), Yields::Text);
        if matches!(self.peek(), Some(' ' | '\t' | '\n' | '|')) {
            // Bash 5.3 runs these commands in the current shell.
            self.eat("|");
            inner.push(true, Expansion::Opaque);
            inner.push(true, Expansion::Output(self.list()?));
            self.expect("}", "`}`")?;
            return Ok(Expansion::Parameter { inner, yields });
        }
        let length = !self.sees("#}") && self.eat("#");
        let indirect = !self.sees("!}") && self.eat("!");
        let name =
            if self.sees("${") || self.sees("$(") { None } else { self.parameter_name(true) };
        if let Some(name) = name.as_ref().filter(|_| !length && !indirect && self.eat("}")) {
            return Ok(Expansion::Variable(name.clone()));
        }
        if indirect || name.as_deref() == Some("@") {
            yields = Yields::Words;
        }
        if self.eat("[@]") || self.eat("[*]") {
            yields = Yields::Words;
        } else if self.eat("[") {
            inner.push(true, Expansion::Arithmetic(self.arithmetic('[', ']')?));
        }
        if length && self.sees("}") {
            yields = Yields::Number;
        }
        let assigns = self.eat(":=") || self.eat("=");
        let slices = !assigns && self.eat(":") && !matches!(self.peek(), Some('-' | '+' | '?'));
        let known = assigns || slices || self.peek().is_some_and(|c| "}-+?#%/^,".contains(c));
        match name {
            Some(name) if assigns && !indirect => inner.push(true, Expansion::Assigns(name)),
            Some(_) if known && !indirect => {}
            _ => inner.push(true, Expansion::Opaque),
        }
        let operand = self.operand(quoted || slices)?;
        if slices {
            inner.push(true, Expansion::Arithmetic(operand));
        } else {
            inner.0.extend(operand.0);
        }
        Ok(Expansion::Parameter { inner, yields })
    }

    /// The text up to and including the `}` that closes a parameter.
    fn operand(&mut self, quoted: bool) -> Result<Word> {
        let mut word = Word::default();
        while !self.eat("}") {
            if self.peek().is_none() {
                return Err(self.error("`}`"));
            } else if quoted {
                // In a pattern, bash runs a process substitution even within quotes.
                if self.sees("<(") || self.sees(">(") {
                    word.push(true, Expansion::Opaque);
                }
                self.as_if_quoted(&mut word)?;
            } else if !self.process_substitution(&mut word)? {
                self.unquoted(&mut word)?;
            }
        }
        Ok(word)
    }
}
