//! `shepherd` commands in an agent's shell text.

use std::path::Path;

use shepherd_policy::judge::{self, OwnCall};
use shepherd_policy::{Clearance, Failure, GIT_WRITING_LANE_COMMANDS, Refusable, clearance};
use shepherd_project::resolve;
use shepherd_shell::{Command, Word};

use crate::authority::Agent;
use crate::confine::held;
use crate::hook::Hook;
use crate::record::{Roster, Who};

/// The arguments of a command whose program is called `shepherd`, and whether it is surely this
/// one.
pub(crate) fn shepherd_args(command: &Command) -> Option<(&[Word], bool)> {
    let (program, args) = command.words.split_first()?;
    let program = Path::new(program.as_deref()?);
    let is_this_file = || {
        program.is_absolute()
            && std::env::current_exe().is_ok_and(|own| resolve(&own) == resolve(program))
    };
    let is_bare = program == Path::new("shepherd");
    program.ends_with("shepherd").then(|| (args, is_bare || is_this_file()))
}

/// The command, if it is one of `shepherd`'s that the table of commands knows.
pub(super) fn own_call<'a>(agent: &Agent, command: &'a Command) -> Option<OwnCall<'a>> {
    let (args, is_ours) = shepherd_args(command)?;
    Some(OwnCall { command, clearance: clearance(args, agent.authority.rank), is_ours })
        .filter(|call| call.clearance != Clearance::Ordinary)
}

/// The words after the program that are known and are no flags.
fn operands<'a>(call: &OwnCall<'a>) -> Vec<&'a str> {
    let known = call.command.words.iter().skip(1).filter_map(Option::as_deref);
    known.filter(|word| !word.starts_with('-')).collect()
}

pub(super) fn writes_git(call: &OwnCall<'_>) -> bool {
    match operands(call)[..] {
        ["lane", verb, ..] => GIT_WRITING_LANE_COMMANDS.contains(&verb),
        [verb, ..] => verb == "commit",
        [] => false,
    }
}

impl Hook<'_> {
    /// The user is asked before a main agent undoes, commits or releases another session's work. The
    /// command itself refuses that if they were not.
    fn check_named_agents(
        &self,
        agent: &Agent,
        verb: &str,
        names: &[&str],
    ) -> Refusable<Option<String>> {
        let roster = Roster::read(self.project)?;
        // Releasing a child takes its job away, and leaves its lines to its session.
        let named = names.iter().filter_map(|name| roster.find(name).ok());
        let named = named.filter(|who| verb != "release" || matches!(who, Who::Session(_)));
        let mut others = named.filter_map(|who| roster.actor(&who));
        match others.find_map(|other| roster.require_own(&agent.actor, &other, verb).err()) {
            Some(refusal) if !agent.authority.is_main => Err(refusal.into()),
            refusal => Ok(refusal.map(|it| format!("{} [{}]", it.reason(), it.ids()))),
        }
    }

    /// Refuses a `shepherd` command, or gives the reason to ask the user, or neither.
    pub(super) fn check_own(&self, agent: &Agent, call: &OwnCall<'_>) -> Refusable<Option<String>> {
        let question = judge::own_call(&agent.authority, call)?;
        if let (None, [verb @ ("undo" | "commit" | "release"), names @ ..]) =
            (&question, &operands(call)[..])
        {
            return self.check_named_agents(agent, verb, names);
        }
        let (Clearance::Granted, ["held", "apply", id]) = (&call.clearance, &operands(call)[..])
        else {
            return Ok(question);
        };
        // The command judges the set again, and says so itself if there is no such set.
        let Ok(set) = held::find(self.project, id) else { return Ok(None) };
        match crate::confine::require_appliable(self.project, agent.clone(), &set) {
            Err(Failure::Refused(refusal)) if agent.authority.is_main => {
                let (what, why, rule) = (refusal.subject(), refusal.reason(), refusal.ids());
                Ok(Some(format!("it makes {what}, and {why} [{rule}]")))
            }
            judged => judged.map(|()| None),
        }
    }
}
