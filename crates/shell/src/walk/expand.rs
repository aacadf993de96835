//! Turns words into arguments, and walks the commands that expanding them runs.

use super::Walk;
use crate::arg::{Arg, HOLE, Origin, Shape, listed};
use crate::limits::Result;
use crate::syntax::{
    Expansion, List, Node, Piece, Redirect, Target, Word, Yields, is_name, is_name_char,
    sole_pipeline,
};
use crate::variables::{Class, harmless_in_shell};

impl Walk<'_> {
    pub(super) fn expand_all(&mut self, words: &[Word]) -> Result<Vec<Arg>> {
        words.iter().map(|word| self.expand(word)).collect()
    }

    pub(super) fn expand(&mut self, word: &Word) -> Result<Arg> {
        self.effects(word)?;
        Ok(self.value(word))
    }

    pub(super) fn effects(&mut self, word: &Word) -> Result<()> {
        for piece in &word.0 {
            let Piece::Expansion { of, .. } = piece else { continue };
            let _level = self.budget.descend()?;
            match of {
                Expansion::Variable(_) => {}
                Expansion::Parameter { inner, .. } => self.effects(inner)?,
                Expansion::Assigns(name) => self.assign(name, Class::Text),
                Expansion::Arithmetic(expression) => self.arithmetic(expression)?,
                Expansion::Output(list) | Expansion::Pipe(list) => {
                    self.apart(|walk| walk.list(list))?
                }
                Expansion::Opaque => self.unproven(),
                Expansion::Unreadable(problem) => self.unreadable(&[], problem.clone()),
            }
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, name: &str, class: Class) {
        self.variables.assign(name, class);
        if !harmless_in_shell(name) {
            self.unproven();
            self.plain = false;
        }
    }

    pub(super) fn value(&mut self, word: &Word) -> Arg {
        let is_plain = |text: &&str| !text.bytes().any(|byte| b"*?[{~".contains(&byte));
        if let Some(text) = word.bare().filter(is_plain) {
            return Arg::literal(text);
        }
        let (mut text, mut known, mut shape) = (String::new(), None, Shape::Exact);
        let (pattern, origin) = (pattern_start(word), self.origin(&word.0));
        let is_temp = matches!(origin, Origin::Temp(_));
        for (index, piece) in word.0.iter().enumerate() {
            match piece {
                Piece::Bare(more) | Piece::Quoted(more) => {
                    if let Some((_, at)) = pattern.filter(|(piece, _)| *piece == index) {
                        known.get_or_insert(text.len() + at);
                        shape = shape.max(Shape::Many);
                    }
                    text.push_str(more);
                }
                Piece::Expansion { quoted, of } => {
                    known.get_or_insert(text.len());
                    text.push_str(HOLE);
                    shape = shape.max(self.shape_of(of, *quoted || is_temp));
                }
            }
        }
        let mut known = known.unwrap_or(text.len());
        let dashless = shape != Shape::Any
            && match word.0.as_slice() {
                _ if is_temp => true,
                // The value may be empty, which would put the next piece first.
                [Piece::Expansion { of, .. }, ..] => {
                    let after = &text[HOLE.len()..];
                    (after.is_empty() || after.starts_with(['/', '.', ':', '^', '~']))
                        && self.yields(of, Class::Operand)
                }
                _ if known == 0 => text.is_empty() || is_number_range(&text),
                _ => !text.starts_with('-'),
            };
        if matches!(word.0.first(), Some(Piece::Bare(first)) if first.starts_with('~')) {
            (known, shape) = (0, shape.max(Shape::Home));
        }
        Arg { text, known, shape, dashless, origin }
    }

    fn shape_of(&mut self, expansion: &Expansion, quoted: bool) -> Shape {
        match expansion {
            _ if is_several_words(expansion) => Shape::Any,
            _ if quoted => Shape::One,
            Expansion::Arithmetic(_) => Shape::Many,
            _ if self.yields(expansion, Class::Token) => Shape::Many,
            _ => Shape::Any,
        }
    }

    /// True if the expansion's value is at least of this class.
    fn yields(&mut self, expansion: &Expansion, class: Class) -> bool {
        match expansion {
            Expansion::Variable(name) => self.variables.is(name, class),
            Expansion::Parameter { yields, .. } => *yields == Yields::Number,
            Expansion::Output(list) => output_class(list).within(class),
            Expansion::Pipe(_) => Class::Token.within(class),
            _ => false,
        }
    }

    /// The class of what a variable holds once given this word, which a `for` loop also `splits`.
    pub(super) fn class_of(&mut self, word: &Word, splits: bool) -> Class {
        if splits && word.bare().is_some_and(is_number_range) {
            Class::Number
        } else {
            self.class_of_value(&word.0).unwrap_or_else(|| Class::of(&self.value(word)))
        }
    }

    /// The class of a value that is one expansion, if more is known of it than that it is text.
    pub(super) fn class_of_value(&mut self, pieces: &[Piece]) -> Option<Class> {
        match pieces {
            [Piece::Expansion { of: Expansion::Arithmetic(_), .. }] => Some(Class::Signed),
            [Piece::Expansion { of, .. }] => {
                [Class::Number, Class::Token].into_iter().find(|class| self.yields(of, *class))
            }
            _ => None,
        }
    }

    pub(super) fn arithmetic(&mut self, expression: &Word) -> Result<()> {
        self.effects(expression)?;
        if !self.is_numeric(expression) {
            self.unproven();
        }
        Ok(())
    }

    /// Bash evaluates a variable's text as arithmetic in turn, and runs any substitution in a
    /// subscript there. So arithmetic is harmless only on numbers.
    fn is_numeric(&mut self, expression: &Word) -> bool {
        let mut text = String::new();
        for piece in &expression.0 {
            match piece {
                Piece::Bare(more) | Piece::Quoted(more) => text.push_str(more),
                Piece::Expansion { of, .. } => {
                    let numeric = match of {
                        Expansion::Arithmetic(_) => true,
                        Expansion::Variable(name) => self.variables.is_counter(name),
                        other => self.yields(other, Class::Number),
                    };
                    // Next to a name, even a number would spell another name.
                    if !numeric || text.ends_with(is_name_char) {
                        return false;
                    }
                    text.push('0');
                }
            }
        }
        let is_number = |token: &str| token.chars().all(|c| c.is_ascii_digit());
        !text.contains(['$', '`', '[', '~', '\\'])
            && text
                .split(|c| !is_name_char(c))
                .all(|token| is_number(token) || self.variables.is_counter(token))
    }

    /// `[[ ]]`, whose numeric comparisons are arithmetic and whose `-v` evaluates a subscript.
    pub(super) fn test(&mut self, words: &[Word]) -> Result<()> {
        self.expand_all(words)?;
        let compares =
            |word: &Word| word.bare().is_some_and(|text| listed("-eq -ne -lt -le -gt -ge", text));
        for pair in words.windows(2) {
            let [left, right] = pair else { continue };
            if compares(left) && !self.is_numeric(right)
                || compares(right) && !self.is_numeric(left)
                || matches!(left.bare(), Some("-v" | "-R")) && !right.bare().is_some_and(is_name)
            {
                self.unproven();
            }
        }
        Ok(())
    }
}

fn is_several_words(expansion: &Expansion) -> bool {
    match expansion {
        Expansion::Variable(name) => name == "@",
        Expansion::Parameter { inner, yields } => {
            let several = |piece: &Piece| matches!(piece, Piece::Expansion { of, .. } if is_several_words(of));
            *yields == Yields::Words || inner.0.iter().any(several)
        }
        _ => false,
    }
}

/// The piece and byte at which a glob or a brace expansion begins.
fn pattern_start(word: &Word) -> Option<(usize, usize)> {
    let (mut bracket, mut brace, mut brace_lists, mut first) = (None, None, false, None);
    for (index, piece) in word.0.iter().enumerate() {
        let Piece::Bare(text) = piece else { continue };
        for (at, c) in text.char_indices() {
            let here = (index, at);
            let start = match c {
                '*' | '?' => Some(here),
                ']' => bracket,
                '}' if brace_lists => brace,
                _ => None,
            };
            first = first.into_iter().chain(start).min();
            bracket = bracket.or((c == '[').then_some(here));
            brace = brace.or((c == '{').then_some(here));
            brace_lists |= brace.is_some() && (c == ',' || text[at..].starts_with(".."));
        }
    }
    first
}

fn is_number_range(text: &str) -> bool {
    let range = text.strip_prefix('{').and_then(|text| text.strip_suffix('}'));
    range.is_some_and(|range| range.split("..").all(|end| end.parse::<u32>().is_ok()))
}

/// What is known of the output of the few substitutions that commonly feed other commands.
fn output_class(list: &List) -> Class {
    let Some(stage) = sole_pipeline(list).last() else { return Class::Text };
    let Node::Simple(words) = &stage.node else { return Class::Text };
    // With `2>&1`, the output could be an error message instead.
    let only_reads = |redirect: &Redirect| matches!(redirect.target, Target::Read(_));
    let words: Option<Vec<&str>> = words.iter().map(Word::bare).collect();
    match words.as_deref().filter(|_| stage.redirects.iter().all(only_reads)) {
        Some(["wc", "-l" | "-c" | "-w" | "-m"] | ["date", "+%s"] | ["nproc"]) => Class::Number,
        Some(["seq", ends @ ..]) if ends.concat().chars().all(|c| c.is_ascii_digit()) => {
            Class::Number
        }
        Some(["git", "rev-parse", "HEAD"] | ["git", "rev-parse", "--short", "HEAD"]) => {
            Class::Token
        }
        Some(["git", "merge-base", commits @ ..])
            if commits.iter().all(|commit| Class::of(&Arg::literal(commit)) == Class::Token) =>
        {
            Class::Token
        }
        Some(["pwd"] | ["git", "rev-parse", "--show-toplevel"]) => Class::Operand,
        _ => Class::Text,
    }
}
