//! May this agent run this command, and how? What the command then writes is judged path by path.

use shepherd_shell::{Command, GitEffect, Reading};

use super::Authority;
use crate::{Actor, Clearance, Policy, Refusal, Role, Rule, Verdict};

/// What is known about a shell command beyond its text.
#[derive(Debug, Clone, Copy, Default)]
pub struct CommandFacts {
    /// Whether Shepherd will run it, and judge what it writes.
    pub confined: bool,
    /// Whether its git writes stay on the actor's own lane's branch.
    pub own_lane_branch: Option<bool>,
}

/// A `shepherd` command that the table of commands knows.
#[derive(Debug)]
pub struct OwnCall<'a> {
    /// The command.
    pub command: &'a Command,
    /// What the table says of it, for this agent.
    pub clearance: Clearance,
    /// Whether the program is surely this one, and not a script of the same name.
    pub is_ours: bool,
}

/// What a git write does to the work tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum GitReach {
    /// It leaves the files alone, or names each one, and those are judged as writes.
    Named,
    /// It changes only the files that differ between two commits, as a switch or a merge does.
    FollowsHead,
    /// It may discard or move any uncommitted work.
    Everything,
    /// The text does not tell.
    Untold,
}

/// What is known of one git write that the agent's custody allows.
#[derive(Debug, Clone)]
pub struct GitFacts {
    /// What it does to the work tree.
    pub reach: GitReach,
    /// Another agent that is writing where it would discard files.
    pub sweeps: Option<Actor>,
}

/// How an allowed command runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    /// As it is, since it changes nothing.
    ReadOnly,
    /// As it is, since the agent is free or all that it does has been judged.
    Cleared,
    /// Through a back end, which puts each of its writes to the judge.
    Confined,
    /// The same, but with git's own files open, since its git writes have been judged.
    ConfinedWithGit,
    /// Through a back end that only keeps a free agent off others' work.
    Beside,
}

/// The refusal of a tool that `[guard.deny_tools]` lists for `role`.
pub fn denied_tool(role: Role, name: &str) -> Refusal {
    let remedy = "Do without it, or say in your reply that the job needs it.";
    let reason = format!("`[guard.deny_tools]` denies it to the {role} role");
    Refusal::new(Rule::ToolDenied, format!("the tool {name}"), reason, remedy)
}

/// Judges shell text by the agent's custody of git, and by whether anything confines it.
pub fn command(
    policy: &Policy,
    authority: &Authority,
    reading: &Reading,
    facts: CommandFacts,
) -> Verdict {
    match &reading.problem {
        // Reading stops at a limit, so the rest of the text could hold a git write.
        Some(problem) if reading.past_limit && facts.confined && !authority.is_free() => {
            let remedy =
                "Split it into smaller commands, and write long content with an editing tool.";
            Refusal::new(Rule::CommandTooLarge, "the command", problem, remedy).into()
        }
        _ => policy.shell(authority.custody, reading, facts),
    }
}

/// Judges a `shepherd` command. A child is refused one that is withheld from it; for the main agent
/// the answer is the reason to ask the user.
pub fn own_call(authority: &Authority, call: &OwnCall<'_>) -> Result<Option<String>, Refusal> {
    let Clearance::Withheld(entry) = &call.clearance else { return Ok(None) };
    if authority.is_main {
        return Ok(Some(format!("an agent may not decide on `{entry}` for itself")));
    }
    authority.scope()?;
    let reason = format!("`{entry}` is not for this agent to run");
    let remedy = "Say in your reply that it is needed, and why.";
    Err(Refusal::new(Rule::CommandByRole, "the command", reason, remedy))
}

/// Judges what a git write does to the work tree. The answer may be a reason to ask the user.
pub fn git_write(authority: &Authority, facts: &GitFacts) -> Result<Option<String>, Refusal> {
    let is_bounded = authority.scope()?.is_some();
    if let Some(other) = &facts.sweeps {
        let reason = format!("it rewrites the work tree while {other} is writing there");
        let remedy = format!(
            "Take back your own changes with `shepherd undo --mine PATH`, or change branch with `git switch`. {}",
            other.wait_or_release()
        );
        return Err(Refusal::new(Rule::SharedWorkTree, "the command", reason, remedy));
    }
    match facts.reach {
        _ if !is_bounded => Ok(None),
        GitReach::Named => Ok(None),
        GitReach::FollowsHead if authority.is_main => Ok(None),
        GitReach::Everything if authority.is_main => {
            Ok(Some("it can discard or move work outside the agent's scope".to_owned()))
        }
        _ => Err(Refusal::new(
            Rule::GitPathsUnknown,
            "the command",
            "it may write files outside your scope, and its text does not tell which",
            "Make the change with an editing tool, or take back your own with `shepherd undo --mine PATH`.",
        )),
    }
}

/// Says how a command runs. A state-changing `shepherd` command cannot be confined, nor can a git
/// write that may reach the work tree, so only read-only commands may stand beside those.
pub fn passage(
    authority: &Authority,
    reading: &Reading,
    own_calls: &[OwnCall<'_>],
) -> Result<Passage, Refusal> {
    let own_call =
        |command: &Command| own_calls.iter().find(|call| std::ptr::eq(call.command, command));
    let reports = |call: &OwnCall<'_>| call.is_ours && call.clearance == Clearance::Open;
    if reading.runs_only(|command| own_call(command).is_some_and(reports)) {
        return Ok(Passage::ReadOnly);
    }
    if authority.is_free() {
        return Ok(Passage::Cleared);
    }
    let writes_git = |command: &Command| command.git >= GitEffect::Write;
    let changes_state = |call: &OwnCall<'_>| call.clearance != Clearance::Open;
    if !reading.commands.iter().any(|it| writes_git(it) || own_call(it).is_some_and(changes_state))
    {
        return authority.scope().map(|_| Passage::Confined);
    }
    if reading.runs_only(|it| writes_git(it) || own_call(it).is_some_and(|call| call.is_ours)) {
        return Ok(Passage::Cleared);
    }
    let spares_the_tree = |command: &Command| {
        let verb = command.git_call.as_ref().map(|call| call.verb.as_str());
        command.git == GitEffect::Write
            && matches!(verb, Some("add" | "commit" | "push" | "fetch" | "tag"))
    };
    if reading.problem.is_none()
        && !own_calls.iter().any(changes_state)
        && reading.commands.iter().all(|it| it.git < GitEffect::Unknown || spares_the_tree(it))
    {
        return authority.scope().map(|_| Passage::ConfinedWithGit);
    }
    Err(run_it_alone())
}

/// How an unscoped agent's command runs while others have work in its tree. Git writes and
/// `shepherd` commands run unconfined: their text has been judged, and stopping one halfway would
/// do harm.
pub fn passage_in_company(reading: &Reading, own_calls: &[OwnCall<'_>]) -> Passage {
    let is_ours = |command: &Command| {
        own_calls.iter().any(|call| call.is_ours && std::ptr::eq(call.command, command))
    };
    let is_judged =
        reading.runs_only(|command| command.git >= GitEffect::Write || is_ours(command));
    if is_judged { Passage::Cleared } else { Passage::Beside }
}

/// The refusal of a text in which something that cannot be confined stands beside other writes.
pub fn run_it_alone() -> Refusal {
    Refusal::new(
        Rule::RunItAlone,
        "the command",
        "a git write or a state-changing `shepherd` command runs unconfined, so all beside it \
         must be read-only",
        "Run it as a command of its own, with no redirection to a file, and run the rest in \
         another.",
    )
}
