//! `shepherd` commands in an agent's shell text.

use std::path::Path;

use shepherd_policy::{Clearance, GIT_WRITING_LANE_COMMANDS, Refusal, Rule, clearance};
use shepherd_project::resolve;
use shepherd_shell::{Command, Reading, Word};

use crate::hook::Hook;
use crate::hook::agent::Agent;

/// A `shepherd` command that the table of commands knows.
pub(super) struct OwnCall<'a> {
    pub(super) command: &'a Command,
    pub(super) clearance: Clearance,
    /// Whether the program is surely this one, and not a script of the same name.
    pub(super) is_ours: bool,
}

/// The arguments of a command whose program is called `shepherd`, and whether it is surely this
/// one.
pub(crate) fn shepherd_args(command: &Command) -> Option<(&[Word], bool)> {
    let (program, args) = command.words.split_first()?;
    let program = Path::new(program.as_deref()?);
    let is_this_file = || {
        program.is_absolute()
            && std::env::current_exe().is_ok_and(|own| resolve(&own) == resolve(program))
    };
    program
        .ends_with("shepherd")
        .then(|| (args, program == Path::new("shepherd") || is_this_file()))
}

/// Whether every command in the text is read-only, or is plain and `accepted`.
pub(crate) fn runs_only(reading: &Reading, accepted: impl Fn(&Command) -> bool) -> bool {
    reading.read_only
        || (reading.problem.is_none()
            && reading.commands.iter().any(|command| !command.read_only)
            && reading
                .commands
                .iter()
                .all(|command| command.read_only || (command.plain && accepted(command))))
}

impl Hook<'_> {
    pub(super) fn own_call<'a>(&self, agent: &Agent, command: &'a Command) -> Option<OwnCall<'a>> {
        let (args, is_ours) = shepherd_args(command)?;
        Some(OwnCall { command, clearance: clearance(args, agent.rank), is_ours })
            .filter(|call| call.clearance != Clearance::Ordinary)
    }
}

impl OwnCall<'_> {
    /// Refuses a child what is withheld from it. For the main agent, gives the reason to ask the
    /// user.
    pub(super) fn consent(&self, agent: &Agent) -> Result<Option<String>, Refusal> {
        let Clearance::Withheld(entry) = &self.clearance else { return Ok(None) };
        if agent.is_main() {
            return Ok(Some(format!("an agent may not decide on `{entry}` for itself")));
        }
        agent.scope()?;
        let reason = format!("`{entry}` is not for this agent to run");
        Err(Refusal::new(
            Rule::CommandByRole,
            "the command",
            reason,
            "Say in your reply that it is needed, and why.",
        ))
    }

    pub(super) fn writes_git(&self) -> bool {
        let word = |at: usize| self.command.words.get(at).and_then(Option::as_deref);
        word(1) == Some("lane")
            && word(2).is_some_and(|verb| GIT_WRITING_LANE_COMMANDS.contains(&verb))
    }
}
