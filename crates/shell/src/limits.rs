//! The bounds on reading, and the reasons why a text cannot be read.

use std::cell::Cell;

/// The longest text that is read, in bytes.
pub const MAX_BYTES: usize = 1 << 20;
/// How deep compound commands, expansions, wrappers and scripts within scripts may nest in all.
pub(crate) const MAX_DEPTH: usize = 64;
/// The most simple commands that one text may hold.
pub const MAX_COMMANDS: usize = 10_000;
/// Each word costs memory where it is read, and again in each wrapper that passes it on.
const MAX_WORD_USES: usize = 200_000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Problem {
    #[error("the text is longer than {MAX_BYTES} bytes")]
    TooLong,
    #[error("the text nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("the text holds more than {MAX_COMMANDS} commands")]
    TooMany,
    #[error("the text holds too many words")]
    TooWordy,
    #[error("the text nests too many scripts within scripts")]
    TooInvolved,
    #[error("the text holds a NUL character")]
    Nul,
    #[error("line {line}: expected {expected}, found {found}")]
    Syntax { line: usize, expected: &'static str, found: String },
}

impl Problem {
    pub(crate) fn is_limit(&self) -> bool {
        !matches!(self, Self::Nul | Self::Syntax { .. })
    }
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

/// What one reading may still spend. Every parser and the walk share it, so the stack is bounded
/// and the time is linear in the text however they nest.
pub(crate) struct Budget {
    depth: Cell<usize>,
    bytes: Cell<usize>,
    commands: Cell<usize>,
    words: Cell<usize>,
}

impl Budget {
    pub(crate) fn for_text(text: &str) -> Self {
        let bytes = text.len().min(MAX_BYTES) * 8 + (64 << 10);
        Self {
            depth: MAX_DEPTH.into(),
            bytes: bytes.into(),
            commands: MAX_COMMANDS.into(),
            words: MAX_WORD_USES.into(),
        }
    }

    /// Takes one level of nesting until the guard is dropped.
    pub(crate) fn descend(&self) -> Result<Level<'_>> {
        take(&self.depth, 1, Problem::TooDeep).map(|()| Level(self))
    }

    /// Pays for going over `bytes` of text, perhaps not for the first time.
    pub(crate) fn scan(&self, bytes: usize) -> Result<()> {
        take(&self.bytes, bytes, Problem::TooInvolved)
    }

    pub(crate) fn use_words(&self, count: usize) -> Result<()> {
        take(&self.words, count, Problem::TooWordy)
    }

    pub(crate) fn count_command(&self) -> Result<()> {
        take(&self.commands, 1, Problem::TooMany)
    }
}

fn take(left: &Cell<usize>, amount: usize, problem: Problem) -> Result<()> {
    left.set(left.get().checked_sub(amount).ok_or(problem)?);
    Ok(())
}

pub(crate) struct Level<'a>(&'a Budget);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.depth.set(self.0.depth.get() + 1);
    }
}
