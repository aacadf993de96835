//! Reads shell text into the effects that it shows.
//!
//! `syntax` parses bash, `walk` follows the tree down to the commands that would run, and
//! `programs` and `git` say what each of those does.
//!
//! # What `read_only` takes on trust
//!
//! A read-only command runs unconfined, so whatever is not on an allow-list is not read-only. The
//! proof covers the text alone: it trusts the environment that the shell starts with, the shell's
//! start-up files, the programs on `PATH` and the configuration of the repository that git reads.
//!
//! # Why the parser is our own
//!
//! A parser that ends a quote or a heredoc where bash does not will call a hidden write read-only,
//! and this one must also build for wasm32 without a C compiler and bound its own stack and time.
//!
//! - brush-parser 0.4.0 ends `"$(cat <<'EOF' … )"`, the usual form of an agent's commit message, at
//!   an unmatched `)` in the body.
//! - tree-sitter-bash 0.25.1 is C, and misses backticks in an unquoted heredoc.
//! - yash-syntax reads POSIX shell rather than bash, and is under the GPL.

mod arg;
mod git;
mod limits;
mod options;
mod pipes;
mod programs;
mod reading;
mod syntax;
mod variables;
mod walk;

pub use limits::{MAX_BYTES, MAX_COMMANDS};
pub use pipes::unmask_pipes;
pub use reading::{Command, Files, GitCall, GitEffect, Reading, Stake, Word, Worktree};

/// Reads `text` as bash. Text that cannot be read has an unknown effect and says why.
pub fn read(text: &str) -> Reading {
    let (commands, problem) = walk::commands(text);
    let floor = if problem.is_some() { GitEffect::Unknown } else { GitEffect::None };
    Reading {
        git: commands.iter().map(|command| command.git).fold(floor, Ord::max),
        read_only: problem.is_none() && commands.iter().all(|command| command.read_only),
        commands,
        past_limit: problem.as_ref().is_some_and(limits::Problem::is_limit),
        problem: problem.map(|problem| problem.to_string()),
    }
}
