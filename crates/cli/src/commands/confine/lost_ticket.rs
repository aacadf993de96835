//! Whose command it is, when it reaches a shell prefix with no ticket.
//!
//! The hook cannot rewrite a skill's command, and another hook's rewrite replaces Shepherd's. Either
//! way the hook has issued a ticket, which still waits. The user's own command meets no hook.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use shepherd_engine::confine::variable;
use shepherd_hosts::host;
use shepherd_policy::{Harness, Refusal, Rule};
use shepherd_project::{OpenTicket, Project, Route};

/// How long the tickets of other commands are given to be taken up by those commands.
const PATIENCE: Duration = Duration::from_millis(400);

/// The ticket that was issued for `command`, and whether that is sure; or none if it is the user's.
pub(super) fn find(
    project: &Project,
    harness: Harness,
    command: &str,
) -> Result<Option<(OpenTicket, bool)>, Refusal> {
    let instance = host(harness).shell.prefix.and_then(|prefix| prefix.instance(variable));
    let awaited = || {
        let is_this_hosts = |open: &OpenTicket| {
            open.instance.as_ref().zip(instance.as_ref()).is_none_or(|(its, own)| its == own)
                && open.ticket.actor.session.as_ref().is_some_and(|it| it.harness == harness)
        };
        project.awaited_tickets().into_iter().filter(is_this_hosts).collect::<Vec<_>>()
    };
    // A command's own ticket is issued before it starts, so later tickets are left out.
    let (mut candidates, deadline) = (awaited(), Instant::now() + PATIENCE);
    let likeness = |open: &OpenTicket| Likeness::of(&open.ticket.command, command);
    while !candidates.is_empty()
        && !candidates.iter().any(|open| likeness(open).is_whole)
        && Instant::now() < deadline
    {
        std::thread::sleep(PATIENCE / 20);
        let now = awaited();
        candidates.retain(|open| now.iter().any(|still| still.id == open.id));
    }
    candidates.sort_by_cached_key(|open| (likeness(open), open.ticket.route != Route::Pass));
    let Some(best) = candidates.pop() else { return Ok(None) };
    let is_rival = |open: &OpenTicket| {
        open.ticket.actor != best.ticket.actor && likeness(open) == likeness(&best)
    };
    if candidates.iter().any(is_rival) {
        let reason = "it has no ticket, as when another hook rewrites commands, and several agents \
            have just asked to run the like";
        return Err(Refusal::new(Rule::TicketMissing, "the command", reason, "Run it again."));
    }
    let is_sure = likeness(&best).is_whole;
    Ok(Some((best, is_sure)))
}

/// How much of a ticket's command is in the text that runs. The greater is the more alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Likeness {
    is_same: bool,
    shared_words: usize,
    /// Whether every word of it is there.
    is_whole: bool,
}

impl Likeness {
    fn of(asked: &str, runs: &str) -> Self {
        let (wanted, present) = (words(asked), words(runs));
        let shared_words = wanted.intersection(&present).count();
        Self {
            is_same: asked.trim() == runs.trim(),
            shared_words,
            is_whole: shared_words == wanted.len(),
        }
    }
}

/// A wrapper may quote the command, so quotes and operators only part words.
fn words(text: &str) -> HashSet<&str> {
    let parts = text.split(|c: char| c.is_whitespace() || "'\"\\;|&(){}".contains(c));
    parts.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewritten_command_is_most_like_its_original() {
        let asked = ["ls", "ls && cat x > y", "cargo test", "cargo test --all"];
        for (runs, original) in [
            ("short ls", "ls"),
            ("short ls && short read x > y", "ls && cat x > y"),
            ("sh -c 'cargo test' | tail", "cargo test"),
            ("(cargo test --all) 2>&1", "cargo test --all"),
        ] {
            let best = asked.iter().max_by_key(|asked| Likeness::of(asked, runs));
            assert_eq!(best, Some(&original), "{runs}");
        }
    }
}
