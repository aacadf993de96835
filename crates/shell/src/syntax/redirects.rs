//! Redirections and heredocs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{Heredoc, Parser};
use super::{Descriptor, Expansion, Piece, Redirect, Target, Word, is_name_char};
use crate::limits::Result;

/// Longest first, so that the first match is the whole operator.
const OPERATORS: &[&str] =
    &["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

impl Parser<'_> {
    pub(super) fn redirect(&mut self) -> Result<Option<Redirect>> {
        self.skip_blanks();
        if !matches!(self.peek(), Some('<' | '>' | '&' | '{' | '0'..='9')) {
            return Ok(None);
        }
        let start = self.at;
        let given = self.descriptor();
        let is_word = self.sees("<(") || self.sees(">(") || given.is_some() && self.sees("&");
        let Some(&operator) = OPERATORS.iter().find(|operator| !is_word && self.eat(operator))
        else {
            self.at = start;
            return Ok(None);
        };
        self.needs_bash |= operator.starts_with('&');
        let target = match operator {
            "<<" | "<<-" => self.heredoc(operator == "<<-")?,
            "<<<" => Target::Here(Rc::new(self.required_word()?.into())),
            "<" => Target::Read(self.required_word()?),
            "<&" | ">&" => Target::Duplicate(self.required_word()?),
            _ => Target::Write(self.required_word()?),
        };
        let usual = if operator.starts_with('<') { Descriptor::Input } else { Descriptor::Output };
        Ok(Some(Redirect { descriptor: given.unwrap_or(usual), target }))
    }

    fn descriptor(&mut self) -> Option<Descriptor> {
        if self.attempt(|p| p.eat("{") && !p.take_while(is_name_char).is_empty() && p.eat("}")) {
            return Some(Descriptor::Unusual);
        }
        let digits = self.take_while(|c| c.is_ascii_digit());
        (!digits.is_empty()).then_some(match digits.as_str() {
            "0" => Descriptor::Input,
            "1" | "2" => Descriptor::Output,
            _ if digits.len() == 1 => Descriptor::Other,
            _ => Descriptor::Unusual,
        })
    }

    fn heredoc(&mut self, strips_tabs: bool) -> Result<Target> {
        let pieces = self.required_word()?.0;
        let expands = pieces.iter().all(|piece| matches!(piece, Piece::Bare(_)));
        let text: Option<String> = pieces.iter().map(Piece::literal).collect();
        let delimiter = text
            .filter(|text| !text.contains(|c: char| c.is_control() && c != '\r'))
            .ok_or_else(|| self.error("a plain heredoc delimiter"))?;
        let body = Rc::new(OnceCell::new());
        self.heredocs.push(Heredoc { delimiter, expands, strips_tabs, body: Rc::clone(&body) });
        Ok(Target::Here(body))
    }

    pub(super) fn heredoc_bodies(&mut self) -> Result<()> {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let (text, disputed) = self.heredoc_text(&heredoc)?;
            let mut body = if heredoc.expands {
                self.within(&text, |parser| parser.expanded_text())?
            } else {
                Word(vec![Piece::Quoted(text)])
            };
            if disputed {
                body.push(true, Expansion::Opaque);
            }
            heredoc.body.get_or_init(|| body);
        }
        Ok(())
    }

    /// The body, which like bash's may run to the end of the text, and whether shells disagree on
    /// where it ends.
    fn heredoc_text(&mut self, heredoc: &Heredoc) -> Result<(String, bool)> {
        let mut text = String::new();
        while !self.rest().is_empty() {
            if heredoc.strips_tabs {
                self.at = self.text.len() - self.rest().trim_start_matches('\t').len();
            }
            let start = self.at;
            let line = self.heredoc_line(heredoc.expands);
            let line_is_whole = self.text[start..].starts_with(&line);
            let content = if heredoc.strips_tabs { line.trim_start_matches('\t') } else { &line };
            match content.strip_prefix(&heredoc.delimiter) {
                Some("") => return Ok((text, !line_is_whole)),
                // Bash lets `EOF)` end both the heredoc and the substitution round it.
                Some(after) if self.in_substitution && after.contains(')') => {
                    self.budget.scan(after.len())?;
                    if line_is_whole {
                        self.at = start + heredoc.delimiter.len();
                    }
                    return Ok((text, !line_is_whole || !after.starts_with(')')));
                }
                _ => text.extend([content, "\n"]),
            }
        }
        Ok((text, false))
    }

    fn heredoc_line(&mut self, joins: bool) -> String {
        let mut line = String::new();
        loop {
            let rest = self.rest();
            let part = rest.split_once('\n').map_or(rest, |(part, _)| part);
            self.at += rest.len().min(part.len() + 1);
            line.push_str(part);
            let backslashes = part.len() - part.trim_end_matches('\\').len();
            if !joins || backslashes.is_multiple_of(2) {
                return line;
            }
            line.pop();
        }
    }
}
