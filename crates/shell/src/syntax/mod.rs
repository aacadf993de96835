//! Bash's grammar. The tree keeps only what decides which commands run, where and with what.

mod commands;
mod cursor;
mod expansions;
mod redirects;
mod words;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use cursor::Parser;

use crate::limits::{Budget, Problem, Result};

pub(crate) struct Script {
    pub(crate) list: List,
    /// It uses syntax to which a plain POSIX shell gives another meaning, as in `[[ a > b ]]`.
    pub(crate) needs_bash: bool,
    /// Where the stages of each pipeline of several lie in the text, substitutions aside.
    pub(crate) pipes: Vec<Vec<Range<usize>>>,
}

pub(crate) fn parse(text: &str, budget: &Budget) -> Result<Script> {
    let mut parser = Parser::new(text, budget)?;
    let list = parser.script()?;
    Ok(Script { list, needs_bash: parser.needs_bash, pipes: parser.pipes })
}

pub(crate) type List = Vec<Chain>;

/// Pipelines joined by `&&` and `||`.
pub(crate) struct Chain {
    pub(crate) pipelines: Vec<Pipeline>,
    pub(crate) background: bool,
}

pub(crate) struct Pipeline {
    /// A `||` comes before it in its chain.
    pub(crate) after_or: bool,
    pub(crate) negated: bool,
    pub(crate) stages: Vec<Stage>,
}

pub(crate) struct Stage {
    pub(crate) node: Node,
    pub(crate) redirects: Vec<Redirect>,
}

pub(crate) enum Node {
    /// Assignments, then the program and its arguments.
    Simple(Vec<Word>),
    Group(List),
    Subshell(List),
    /// `if` and `case`: the words that are expanded, and the lists that may or may not run.
    Branches(Vec<Word>, Vec<List>),
    /// The variable and values of `for` or `select`, and the lists that are repeated.
    Loop(Option<(String, Vec<Word>)>, Vec<List>),
    /// The operands and operators of `[[ ]]`.
    Test(Vec<Word>),
    Arithmetic(Word),
    Function(String, Box<Stage>),
    Coprocess(Box<Stage>),
}

pub(crate) struct Redirect {
    pub(crate) descriptor: Descriptor,
    pub(crate) target: Target,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Descriptor {
    Input,
    /// Standard output or standard error.
    Output,
    Other,
    /// `{name}>file`, which assigns a variable, or `10>file`, which only bash reads as a
    /// descriptor.
    Unusual,
}

pub(crate) enum Target {
    Read(Word),
    Write(Word),
    Duplicate(Word),
    /// A here-string or heredoc. A heredoc's body is filled in at the end of its line.
    Here(Rc<OnceCell<Word>>),
}

#[derive(Default)]
pub(crate) struct Word(pub(crate) Vec<Piece>);

pub(crate) enum Piece {
    /// Text in which globs, braces and a tilde are live.
    Bare(String),
    Quoted(String),
    Expansion {
        quoted: bool,
        of: Expansion,
    },
}

pub(crate) enum Expansion {
    Variable(String),
    /// Any other `${…}`, or an array's elements. `inner` is expanded on the way to its value.
    Parameter {
        inner: Word,
        yields: Yields,
    },
    /// The assignment in `${name:=…}`.
    Assigns(String),
    Arithmetic(Word),
    /// `$(…)` or backticks.
    Output(List),
    /// `<(…)` or `>(…)`.
    Pipe(List),
    /// Something that may run text as code, such as `${name@P}`.
    Opaque,
    /// Backticks or a heredoc that bash will fail to parse only when it gets there.
    Unreadable(Problem),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Yields {
    Number,
    Text,
    /// Several words, even within quotes.
    Words,
}

impl Piece {
    pub(crate) fn literal(&self) -> Option<&str> {
        let (Self::Bare(text) | Self::Quoted(text)) = self else { return None };
        Some(text)
    }
}

impl Word {
    fn of(quoted: bool, of: Expansion) -> Self {
        Self(vec![Piece::Expansion { quoted, of }])
    }

    /// The text of a word that has no quoting and no expansion.
    pub(crate) fn bare(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Piece::Bare(text)] => Some(text),
            _ => None,
        }
    }

    fn push_bare(&mut self, more: &str) {
        match self.0.last_mut() {
            Some(Piece::Bare(text)) => text.push_str(more),
            _ => self.0.push(Piece::Bare(more.into())),
        }
    }

    fn push_quoted(&mut self, more: &str) {
        match self.0.last_mut() {
            Some(Piece::Quoted(text)) => text.push_str(more),
            _ => self.0.push(Piece::Quoted(more.into())),
        }
    }

    fn push_quoted_char(&mut self, c: char) {
        self.push_quoted(c.encode_utf8(&mut [0; 4]));
    }

    fn push(&mut self, quoted: bool, of: Expansion) {
        self.0.push(Piece::Expansion { quoted, of });
    }
}

/// The stages of a list that is a single pipeline, and none for any other.
pub(crate) fn sole_pipeline(list: &List) -> &[Stage] {
    match list.as_slice() {
        [chain] if let [pipeline] = chain.pipelines.as_slice() => &pipeline.stages,
        _ => &[],
    }
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_name_char)
}
