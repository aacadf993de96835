//! May this agent overwrite these uncommitted lines?

use std::fmt;

use super::Authority;
use crate::{Actor, Refusal, Rule};

/// A refusal names at most this many runs of lines.
const MOST_RUNS: usize = 8;

/// A stranger to whom uncommitted lines belong: a live child, or else a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Owner {
    /// Its id in `shepherd status`, such as `s1` or `3`.
    pub name: String,
    /// Who it is. For a session, this has no dispatch.
    pub actor: Actor,
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.actor.dispatch.is_some() { "agent" } else { "session" };
        write!(f, "{kind} {}", self.name)
    }
}

impl Owner {
    /// The next step for an agent that this one's work is in the way of.
    pub fn way_out(&self) -> String {
        let name = &self.name;
        match self.actor.dispatch {
            Some(_) => format!(
                "`shepherd diff {name}` shows that work; if it must change, wait for {self} to finish, or say so in your reply."
            ),
            None => format!(
                "`shepherd diff {name}` shows that work; if it must change, ask the user, who can give it up with `shepherd release {name}`."
            ),
        }
    }
}

/// What a write would do to strangers' uncommitted lines.
#[derive(Debug, Clone, Copy)]
pub struct OverwriteFacts<'a> {
    /// The path, as a refusal gives it.
    pub path: &'a str,
    /// The lines that would be gone, by number and in order, each with its owner.
    pub lost: &'a [(usize, Owner)],
    /// Whether the user has let this agent overwrite others' lines in this file.
    pub has_consent: bool,
}

/// Judges a write by whose lines it takes. For a main agent the answer may be a reason to ask the
/// user, which stands as a refusal where they cannot be asked.
pub fn overwrite(
    authority: &Authority,
    facts: &OverwriteFacts<'_>,
) -> Result<Option<Refusal>, Refusal> {
    let Some((_, owner)) = facts.lost.first().filter(|_| !facts.has_consent) else {
        return Ok(None);
    };
    let lines: Vec<_> = facts.lost.iter().filter(|it| it.1 == *owner).map(|it| it.0).collect();
    let others = if lines.len() < facts.lost.len() { ", and others' lines too" } else { "" };
    let reason = format!(
        "it removes or overwrites {}, which {owner} wrote and has not committed{others}",
        line_numbers(&lines)
    );
    let remedy =
        format!("Read the file again, and leave those lines as they are. {}", owner.way_out());
    let refusal = Refusal::new(Rule::OthersWork, facts.path, reason, remedy).of_write(facts.path);
    if authority.is_main { Ok(Some(refusal)) } else { Err(refusal) }
}

/// Line numbers, which are in order, as in "lines 3-5, 9".
pub fn line_numbers(lines: &[usize]) -> String {
    let runs = lines.chunk_by(|line, next| line + 1 == *next).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let runs: Vec<_> = runs.collect();
    let more = if runs.len() > MOST_RUNS { " and more" } else { "" };
    let plural = if lines.len() == 1 { "" } else { "s" };
    format!("line{plural} {}{more}", runs[..runs.len().min(MOST_RUNS)].join(", "))
}
