//! When Shepherd itself is broken: no bounded write gets through, and the repair stays possible.

use anyhow::{Error, Result, anyhow};
use shepherd_hosts::{Call, Kind, Reply, Tool};
use shepherd_policy::{
    Actor, Clearance, Harness, REPAIR_COMMAND, Rank, Refusal, Role, Rule, Session, Target,
    clearance,
};
use shepherd_project::ledger::{Action, Decision, Outcome};
use shepherd_project::{ConfigError, Project, Route, Ticket, resolve};
use shepherd_shell::GitEffect;

use crate::hook::Hook;
use crate::hook::shell::own::shepherd_args;

/// Fails if this call has already panicked more than `allowed` times. After a panic the program
/// starts afresh with the same call, and then leaves out the work that may have caused it.
pub(crate) fn require_at_most(allowed: usize, panics: &[String]) -> Result<()> {
    panics.get(allowed).map_or(Ok(()), |message| Err(anyhow!("it panicked: {message}")))
}

/// Lets tests cause real panics in a debug build. It panics if `SHEPHERD_DEBUG_PANIC` is at least
/// `nth`, which is 1 in the first try at a call, 2 in the second and 3 in the last.
pub(crate) fn panic_if_asked(nth: u8) {
    let asked = || std::env::var("SHEPHERD_DEBUG_PANIC").ok()?.parse::<u8>().ok();
    debug_assert!(asked() < Some(nth), "SHEPHERD_DEBUG_PANIC is set");
}

/// Stands in the log for the id of the session, where a host's call could not be read.
pub const UNREADABLE_SESSION: &str = "unreadable";

/// Logs that a host's call could not be read, which `doctor` weighs against the host's version.
pub fn note_unreadable(project: &Project, harness: Harness, error: &Error) {
    let session = Some(Session { harness, id: UNREADABLE_SESSION.to_owned() });
    record(project, Actor { session, ..Actor::default() }, error);
}

/// The answer to a payload that could not be read.
pub(crate) fn unreadable(project: &Project, harness: Harness, error: &Error) -> Reply {
    note_unreadable(project, harness, error);
    refuse(
        error,
        "Try the call again, in a smaller or simpler form. If that fails, run `shepherd doctor`.",
    )
}

/// The answer when even the handling of a fault has panicked. It reads and writes nothing.
pub(crate) fn last_resort(error: &Error) -> Reply {
    panic_if_asked(3);
    refuse(error, "Stop, and ask the user to run `shepherd doctor`.")
}

impl Hook<'_> {
    pub(crate) fn after_fault(&self, error: &Error) -> Reply {
        record(self.project, self.session_actor(), error);
        let is_full = is_disk_full(error);
        let remedy = match (&self.event.child, error.is::<ConfigError>()) {
            (Some(_), _) => "Reading still works. Stop, and report this.",
            (None, _) if is_full => {
                "The disk is full. Free some space with the shell or, if that is refused too, ask \
                 the user to."
            }
            (None, true) => "Reading still works, and you may edit that file to correct it.",
            (None, false) => {
                "Reading still works. Run `shepherd doctor`, which says how to repair it."
            }
        };
        let observes = self.project.config().is_ok_and(|config| config.observes());
        let is_safe = |call| {
            observes
                || self.is_safe_while_broken(call)
                || (is_full && self.may_free_space(call).unwrap_or(false))
        };
        match &self.event.kind {
            Kind::Call(call) if !observes && let Some(denied) = self.denied_tool(call) => {
                Reply::Refuse(denied.to_string())
            }
            Kind::Call(call) if is_safe(call) => {
                self.pass_while_broken(call).unwrap_or(Reply::Silent)
            }
            Kind::Call(_) => refuse(error, remedy),
            Kind::SessionStart | Kind::Cleared => Reply::Context(format!(
                "Shepherd has a fault, and refuses writes: {error:#}. {remedy}"
            )),
            _ => Reply::Silent,
        }
    }

    /// Without the ledger an agent's role is not known, so a tool is refused if the config denies it
    /// to any role that the agent could have.
    fn denied_tool(&self, call: &Call) -> Option<Refusal> {
        let could_have = |role: &&Role| match self.event.child.as_ref().map(|child| child.target) {
            None => role.is_root_profile(),
            Some(Target::Role(own)) => **role == own,
            Some(_) => true,
        };
        let mut roles = Role::ALL.iter().filter(could_have);
        roles.find_map(|role| self.require_tool_allowed(*role, &call.name).err()?.refusal().ok())
    }

    /// The shell prefix may still be asking every command for a ticket.
    fn pass_while_broken(&self, call: &Call) -> Result<Reply> {
        let (Tool::Shell(text), true) = (&call.tool, self.has_prefix()) else {
            return Ok(Reply::Silent);
        };
        let (actor, tree) = (self.session_actor(), self.project.root().to_owned());
        let ticket = Ticket {
            command: text.clone(),
            actor,
            tree,
            start_in: None,
            route: Route::Pass,
            asked: false,
        };
        Ok(Reply::Route(self.routed(&ticket)?))
    }

    /// Whether the call is a command that would pass unjudged if only it could be logged.
    fn may_free_space(&self, call: &Call) -> Result<bool> {
        let (Tool::Shell(text), None) = (&call.tool, &self.event.child) else { return Ok(false) };
        let (reading, agent) = (shepherd_shell::read(text), self.agent()?);
        Ok(agent.authority.is_free()
            && reading.git < GitEffect::Write
            && reading.commands.iter().all(|command| shepherd_args(command).is_none()))
    }

    fn is_safe_while_broken(&self, call: &Call) -> bool {
        let is_main = self.event.child.is_none();
        match &call.tool {
            Tool::Opaque | Tool::Stop(_) | Tool::Message { .. } => true,
            Tool::Dispatch(_) | Tool::Workflow | Tool::ChangeTree | Tool::Unguarded(_) => false,
            Tool::Edit(edits) => {
                let config = self.project.config_files().map(|file| resolve(&file));
                is_main && edits.iter().all(|edit| config.contains(&self.target(edit)))
            }
            Tool::Shell(text) => shepherd_shell::read(text).runs_only(|command| {
                let Some((args, true)) = shepherd_args(command) else { return false };
                match clearance(args, Rank::Role(Role::Discovery)) {
                    Clearance::Withheld(entry) => is_main && entry == REPAIR_COMMAND,
                    clearance => clearance == Clearance::Open,
                }
            }),
        }
    }
}

fn is_disk_full(error: &Error) -> bool {
    error.chain().any(|cause| {
        cause.downcast_ref().is_some_and(shepherd_project::ledger::Error::is_disk_full)
            || cause.downcast_ref().is_some_and(shepherd_project::ledger::is_disk_full)
    })
}

fn refuse(error: &Error, remedy: &str) -> Reply {
    let reason = format!("this is a fault in Shepherd or its files, not a verdict: {error:#}");
    Reply::Refuse(Refusal::new(Rule::ShepherdFault, "this call", reason, remedy).to_string())
}

/// The ledger may be the very thing that is broken, so this can fail without a word.
fn record(project: &Project, actor: Actor, error: &Error) {
    let entry = Decision::new(actor, project.root(), Action::Tool, "the hook", Outcome::Fault)
        .because(&format!("{error:#}"));
    project.ledger().map(|ledger| ledger.log(&[entry])).ok();
}
