//! Commands that the hook has routed here: through a host's shell prefix, or by
//! `exec --ticket`. Every ticket here is a command ticket.

use std::env;
use std::ffi::OsString;
use std::fs::ReadDir;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use rustix::fs::Access;
use shepherd_engine::confine::{Launch, Terms, run_in_place, shell_of, users_shell, variable};
use shepherd_engine::hook::note_unreadable;
use shepherd_hosts::{PROJECT_VARIABLE, Script, host};
use shepherd_policy::{Harness, Refusable, Refusal, Rule};
use shepherd_project::{Project, Route, TICKET_VARIABLE, Ticket, TicketId};

use super::exec::{Ending, confined};
use super::lost_ticket;
use crate::output::Exit;

/// Runs the script in `args`, if they are a call of some host's shell prefix.
pub(crate) fn try_prefix(args: &[OsString]) -> Option<Refusable<Exit>> {
    Harness::ALL.iter().find_map(|&harness| {
        let (script, args) = host(harness).shell.prefix?.read(args, variable)?;
        Some(prefix(harness, script, args))
    })
}

fn prefix(harness: Harness, script: Script, args: Vec<OsString>) -> Refusable<Exit> {
    let program = match script {
        Script::Other => "/bin/sh".into(),
        _ => users_shell(host(harness).shell.variables).into_os_string(),
    };
    match script {
        Script::Ticketed { id, command } => {
            let (project, id, ticket) = find_ticket(&id)?;
            if ticket.command.trim() != command.trim() {
                let remedy = "Run it again. If this repeats, another hook is rewriting commands: \
                    tell the user.";
                return refuse(
                    Rule::TicketMismatch,
                    "its ticket was issued for another command",
                    remedy,
                );
            }
            return redeem(&project, &id, ticket, program, args, true);
        }
        Script::Unticketed(command) => {
            for project in projects() {
                if let Some((open, is_sure)) = lost_ticket::find(&project, harness, &command)? {
                    // A guessed ticket is not spent: if the guess is wrong, the command that it was
                    // issued for still needs it.
                    let ticket = Ticket { command, ..open.ticket };
                    return redeem(&project, &open.id, ticket, program, args, is_sure);
                }
            }
        }
        Script::Unreadable => {
            let reason = format!(
                "{} has wrapped it in a way that Shepherd does not know, so it cannot be confined",
                host(harness).title
            );
            if let Some(project) = projects().next() {
                note_unreadable(&project, harness, &anyhow::anyhow!("{reason}"));
            }
            let remedy = "Tell the user, who needs a Shepherd that knows this version of the host.";
            return refuse(Rule::TicketUnreadable, reason, remedy);
        }
        Script::HostsOwn | Script::Other => {}
    }
    Ok(Err(Command::new(&program).args(args).exec())
        .with_context(|| format!("cannot run {}", program.display()))?)
}

fn refuse<T>(rule: Rule, reason: impl Into<String>, remedy: &str) -> Refusable<T> {
    Err(Refusal::new(rule, "the command", reason, remedy).into())
}

/// `shepherd exec --ticket ID`.
pub(super) fn stored_command(id: &str) -> Refusable<Exit> {
    let (project, id, ticket) = find_ticket(id)?;
    let session = ticket.actor.session.as_ref();
    let shell = session.map_or_else(|| users_shell(&["SHELL"]), |it| shell_of(it.harness));
    let args = vec!["-c".into(), ticket.command.clone().into()];
    redeem(&project, &id, ticket, shell.into(), args, true)
}

/// Where a ticket may be: the shell's folder can be anywhere, so the variable comes first.
fn projects() -> impl Iterator<Item = Project> {
    let named = env::var_os(PROJECT_VARIABLE).map(PathBuf::from);
    named
        .into_iter()
        .chain(env::current_dir().ok())
        .filter_map(|dir| Project::initialised_around(&dir))
}

fn find_ticket(id: &str) -> Refusable<(Project, TicketId, Ticket)> {
    if let Ok(id) = id.trim().parse() {
        for project in projects() {
            if let Some(ticket) = project.ticket(&id)? {
                return Ok((project, id, ticket));
            }
        }
    }
    let remedy = "Run the command itself again, from inside the project and with no ticket; the \
        hook adds a new one.";
    refuse(Rule::TicketUnknown, "its ticket is unknown or has been used", remedy)
}

fn redeem(
    project: &Project,
    id: &TicketId,
    mut ticket: Ticket,
    program: OsString,
    args: Vec<OsString>,
    spends: bool,
) -> Refusable<Exit> {
    let mut env = vec![(TICKET_VARIABLE.into(), id.to_string().into())];
    env.extend(ticket.start_in.iter().map(|dir| ("PWD".into(), dir.into())));
    let dir = ticket
        .start_in
        .clone()
        .map_or_else(env::current_dir, Ok)
        .context("the current folder is gone")?;
    // Marks the ticket as running. Otherwise an audit of another command would assume that this one
    // never started, and blame its writes on that command.
    let _running = project.start_ticket(id);
    if is_sealed_by_host(project, &ticket.tree, &dir) {
        ticket.route = Route::Pass;
    }
    let ending = follow(ticket, &Launch { program, args, dir, env, ..Launch::default() });
    if spends {
        project.spend_ticket(id);
    }
    Ok(ending?.leave())
}

/// Whether a host's sandbox lets nothing be written at all, as in a read-only session. No back end
/// can then keep its own files, and none is needed.
fn is_sealed_by_host(project: &Project, tree: &Path, dir: &Path) -> bool {
    let is_closed = |path: &Path| rustix::fs::access(path, Access::WRITE_OK).is_err();
    // A sandbox may allow writes to just one subfolder, so the tree's top-level entries are tried
    // too.
    let are_all_closed = |entries: ReadDir| entries.flatten().all(|it| is_closed(&it.path()));
    [&project.state_dir(), &env::temp_dir(), tree, dir].into_iter().all(is_closed)
        && tree.read_dir().is_ok_and(are_all_closed)
}

fn follow(ticket: Ticket, launch: &Launch) -> Refusable<Ending> {
    let (actor, text) = (ticket.actor, &ticket.command);
    let terms = match ticket.route {
        Route::Pass => {
            let exit = run_in_place(launch)
                .with_context(|| format!("cannot run {}", Path::new(&launch.program).display()))?;
            return Ok(Ending { status: Some(exit.status), code: exit.code() });
        }
        Route::Confine(scope) => Terms::new(actor, scope, text),
        Route::ConfineWithGit(scope) => Terms { opens_git: true, ..Terms::new(actor, scope, text) },
        Route::Beside => Terms::beside(actor, text),
    };
    let tree = Project::at(&ticket.tree)
        .with_context(|| format!("the work tree {} is gone", ticket.tree.display()))?;
    confined(&tree, &terms, launch)
}
