//! Decides one host event: who is acting, what the facts are, and what the policy says of them.
//!
//! `conversation`, `tie`, `driven` and `actor` say who acts. `call` hands a tool call to `edit`,
//! `shell`, `dispatch` or `message`, which gather facts for the judge; `grant` works out what a
//! child gets, and `brief` tells it. `observe` lets a refused call go if the config says so, and
//! `notices` adds what waits to be told. `lifecycle` takes starts and stops, `stop` holds unchecked
//! work, `prompt` the user's prompts, `exchange` answers adapters, and `fault` answers when the
//! rest cannot.

mod actor;
mod brief;
mod call;
mod conversation;
mod dispatch;
mod driven;
mod edit;
pub mod exchange;
mod fault;
mod grant;
mod lifecycle;
mod message;
mod notices;
mod observe;
mod overwrite;
mod prompt;
mod recording;
mod shell;
mod stop;
mod tie;

use std::cell::OnceCell;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use shepherd_hosts::{Event, Kind, Reply, SHARED_VARIABLE, adapter};
use shepherd_policy::{Harness, Policy};
use shepherd_project::Project;
use shepherd_project::ledger::{Decision, Ledger};

pub(crate) use self::driven::{DRIVEN_VARIABLE, admit_driven};
pub use self::fault::{UNREADABLE_SESSION, note_unreadable};
use crate::authority::Claims;
use crate::confine::variable;

/// Answers one payload with what to print. It cannot fail: a fault becomes a refusal that says so.
/// `panics` are those of earlier tries at this payload.
pub fn respond(harness: Harness, payload: &[u8], panics: &[String]) -> Option<String> {
    let adapter = adapter(harness);
    if let Err(error) = fault::require_at_most(1, panics) {
        return adapter.reply(None, &fault::last_resort(&error));
    }
    if is_second_hook(harness) {
        return None;
    }
    match adapter.event(payload) {
        Ok(None) => None,
        Ok(Some(event)) => {
            // The process ends next, which frees the ledger sooner than closing it would.
            let project = ManuallyDrop::new(locate(harness, &event.cwd)?);
            let hook = Hook::new(&project, &event);
            match fault::require_at_most(0, panics) {
                Ok(()) => hook.with_notices(payload, adapter.reply(Some(&event), &hook.decide())),
                Err(error) => adapter.reply(Some(&event), &hook.after_panic(&error)),
            }
        }
        Err(error) => {
            let project = locate(harness, Path::new("."))?;
            adapter.reply(None, &fault::unreadable(&project, harness, &error.into()))
        }
    }
}

/// Whether the repository's shared settings started this hook, and the user's own start it too.
fn is_second_hook(harness: Harness) -> bool {
    let personal =
        variable(SHARED_VARIABLE).and_then(|_| adapter(harness).personal_setup(variable));
    let has_hooks = |root: &String| {
        adapter(harness).personal_hooks().is_none_or(|file| {
            let text = std::fs::read_to_string(Path::new(root).join(file)).unwrap_or_default();
            let arguments = shepherd_hosts::host(harness).hook_arguments();
            arguments.iter().all(|argument| text.contains(&format!("\"{argument}\"")))
        })
    };
    // A host inherits the variables of an agent that starts it, perhaps from another repository.
    personal.filter(has_hooks).is_some_and(|root| {
        locate(harness, Path::new(".")).is_some_and(|here| {
            Project::at(Path::new(&root)).is_some_and(|it| it.common_dir() == here.common_dir())
        })
    })
}

/// The work tree that an agent stands in. The session's own repository comes first, so that no
/// agent sheds its job by running a tool from another folder.
fn locate(harness: Harness, cwd: &Path) -> Option<Project> {
    let here = Project::initialised_around(cwd);
    let named = shepherd_hosts::host(harness).project_variable.and_then(std::env::var_os);
    let home = named
        .map(PathBuf::from)
        .or_else(|| std::env::current_dir().ok())
        .filter(|home| home != cwd);
    match (here, home.and_then(|home| Project::initialised_around(&home))) {
        (Some(here), Some(home)) if here.common_dir() == home.common_dir() => Some(here),
        (here, home) => home.or(here),
    }
}

/// One event, and all that is needed to decide it.
struct Hook<'a> {
    project: &'a Project,
    event: &'a Event,
    policy: Policy,
    /// What `in_its_session` gave, once the event has been decided.
    resolved: OnceCell<Option<Event>>,
}

impl<'a> Hook<'a> {
    fn new(project: &'a Project, event: &'a Event) -> Self {
        Self { project, event, policy: Policy::builtin(), resolved: OnceCell::new() }
    }

    fn decide(&self) -> Reply {
        self.try_decide().unwrap_or_else(|error| self.as_resolved().after_fault(&error))
    }

    fn after_panic(&self, error: &Error) -> Reply {
        fault::panic_if_asked(2);
        self.resolved.get_or_init(|| self.in_its_session().ok().flatten());
        self.as_resolved().after_fault(error)
    }

    /// The hook for the event under its session's id. An agent with a host of its own would
    /// otherwise pass for a main agent, who may do the repair.
    fn as_resolved(&self) -> Hook<'_> {
        Hook::new(self.project, self.resolved.get().and_then(Option::as_ref).unwrap_or(self.event))
    }

    fn try_decide(&self) -> Result<Reply> {
        if self.is_free_read() {
            return Ok(Reply::Silent);
        }
        fault::panic_if_asked(1);
        crate::confine::take_in(self.project);
        if self.finish_plain_edit() {
            return Ok(Reply::Silent);
        }
        let resolved = self.in_its_session()?;
        self.resolved.get_or_init(|| resolved);
        self.as_resolved().by_kind()
    }

    fn by_kind(&self) -> Result<Reply> {
        match &self.event.kind {
            Kind::Call(call) => self.call(call),
            Kind::Returned { call, took } => {
                self.returned(call, *took);
                self.reminder()
            }
            Kind::SessionStart | Kind::Cleared => self.session_start(),
            Kind::Compacting => self.compacting(),
            Kind::ChildStart => self.child_start(),
            Kind::SessionEnd => self.session_end().map(|()| Reply::Silent),
            Kind::SessionLeft => self.session_left().map(|()| Reply::Silent),
            Kind::Prompted(prompt) => self.prompted(prompt),
            Kind::Interrupted => self.interrupted().map(|()| Reply::Silent),
            Kind::TurnEnded { background } => self.stop(|| self.turn_ended(background.as_deref())),
            Kind::ChildStop | Kind::ChildFailed => self.stop(|| self.child_stop()),
            Kind::Woken => Ok(Reply::Silent),
            Kind::Settled => self.settled().map(|()| Reply::Silent),
            Kind::Launched { call, agent, running } => {
                self.launched(call, agent.as_deref(), *running).map(|()| Reply::Silent)
            }
        }
    }

    /// Whether the call only reads, with a tool that the config denies to no role. Such a call
    /// passes without the ledger being opened, even if the config is broken.
    fn is_free_read(&self) -> bool {
        let Kind::Call(call) = &self.event.kind else { return false };
        self.host().readers.contains(&call.name.as_str())
            && !self.project.config().is_ok_and(|config| config.guard.ever_denies_tool(&call.name))
    }

    fn host(&self) -> &'static shepherd_hosts::Host {
        shepherd_hosts::host(self.event.session.harness)
    }

    fn ledger(&self) -> Result<&'a Ledger> {
        self.project.ledger()
    }

    fn claims(&self) -> Claims<'a> {
        Claims::of(self.project)
    }

    /// Where a relative path of the agent's starts.
    fn cwd(&self) -> PathBuf {
        shepherd_project::resolve(&self.event.cwd)
    }
}

/// A call that was not refused: the answer, and what to log.
struct Ruling {
    reply: Reply,
    log: Vec<Decision>,
}
