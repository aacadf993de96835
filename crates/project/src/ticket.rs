//! Tickets: how the hook tells the shell wrapper, and `shepherd` commands, who is running what.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Scope};

use crate::ledger::Timestamp;
use crate::project::unwritable;
use crate::{Project, random};

/// The variable in which a routed command finds its ticket's id.
pub const TICKET_VARIABLE: &str = "SHEPHERD_TICKET";

/// Long enough for a permission prompt that waits overnight.
const LIFETIME: Duration = Duration::from_secs(2 * 24 * 60 * 60);

/// Ends the name of the empty file that marks a ticket's call as over.
const LAPSED: &str = ".lapsed";

/// A ticket's unguessable name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TicketId(String);

/// The hook's decision about one shell command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    /// The command's text, as the agent wrote it.
    pub command: String,
    /// Who runs it.
    pub actor: Actor,
    /// The work tree that the actor is bound to.
    pub tree: PathBuf,
    /// Where the command must start, when the host would start it outside that tree.
    pub start_in: Option<PathBuf>,
    /// How it runs.
    pub route: Route,
    /// Whether the user was asked, so that the command runs only if they agreed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asked: bool,
}

/// A ticket's file.
#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    ticket: Ticket,
    /// The run of the host whose shell prefix is to run the command.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    instance: Option<String>,
}

/// A ticket that has not been spent.
#[derive(Debug)]
pub struct OpenTicket {
    /// Its name.
    pub id: TicketId,
    /// Its content.
    pub ticket: Ticket,
    /// When the hook issued it.
    pub issued: Timestamp,
    /// If not, its command waits for the user's consent, or was turned down.
    pub is_running: bool,
    /// The run of the host that it was issued to, where a shell prefix can tell.
    pub instance: Option<String>,
}

/// How a ticket's command runs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// On the live tree: it is read-only, or the hook has cleared all that it does.
    Pass,
    /// Through a back end, held to this scope.
    Confine(Scope),
    /// The same, but it may write git's own files too.
    ConfineWithGit(Scope),
    /// Through a back end, with no scope: it is only kept off others' work.
    Beside,
}

impl Route {
    /// Whether the command is held to a scope.
    pub fn has_scope(&self) -> bool {
        matches!(self, Self::Confine(_) | Self::ConfineWithGit(_))
    }
}

impl Ticket {
    fn map_paths(self, convert: impl Fn(&Path) -> PathBuf) -> Self {
        Self { tree: convert(&self.tree), start_in: self.start_in.as_deref().map(convert), ..self }
    }
}

impl FromStr for TicketId {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        ensure!(
            text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "`{text}` is not a ticket"
        );
        Ok(Self(text.to_owned()))
    }
}

impl std::fmt::Display for TicketId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Project {
    fn tickets_dir(&self) -> PathBuf {
        self.state_dir().join("tickets")
    }

    /// Stores a ticket under a new id.
    pub fn issue_ticket(&self, ticket: &Ticket, instance: Option<String>) -> Result<TicketId> {
        let ticket = Stored { ticket: ticket.clone().map_paths(|it| self.tree_id(it)), instance };
        let (id, dir, bytes) =
            (hex::encode(random::<16>()?), self.tickets_dir(), serde_json::to_vec(&ticket)?);
        let write = || fs::write(dir.join(&id), &bytes);
        write()
            .or_else(|_| fs::create_dir_all(&dir).and_then(|()| write()))
            .with_context(|| unwritable(&dir))?;
        Ok(TicketId(id))
    }

    /// The ticket with this id, unless it is unknown or spent.
    pub fn ticket(&self, id: &TicketId) -> Result<Option<Ticket>> {
        Ok(self.stored_ticket(id)?.map(|stored| stored.ticket))
    }

    fn stored_ticket(&self, id: &TicketId) -> Result<Option<Stored>> {
        match fs::read(self.tickets_dir().join(&id.0)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => {
                let Stored { ticket, instance } =
                    serde_json::from_slice(&bytes?).context("the ticket is damaged")?;
                Ok(Some(Stored { ticket: ticket.map_paths(|id| self.locate_tree(id)), instance }))
            }
        }
    }

    /// Removes a ticket whose command has ended. Where that fails, the ticket expires instead.
    pub fn spend_ticket(&self, id: &TicketId) {
        fs::remove_file(self.tickets_dir().join(&id.0)).ok();
    }

    /// Removes the tickets that are over two days old.
    pub fn prune_tickets(&self) {
        for entry in fs::read_dir(self.tickets_dir()).into_iter().flatten().flatten() {
            let made = entry.metadata().and_then(|metadata| metadata.modified());
            if made.is_ok_and(|made| made.elapsed().is_ok_and(|age| age > LIFETIME)) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }

    /// Marks a ticket's command as running, until the file is dropped or this process ends.
    pub fn start_ticket(&self, id: &TicketId) -> std::io::Result<fs::File> {
        let file = fs::File::open(self.tickets_dir().join(&id.0))?;
        file.lock()?;
        Ok(file)
    }

    /// The unspent tickets that are younger than `age`.
    pub fn open_tickets(&self, age: Duration) -> Vec<OpenTicket> {
        self.ticket_files().iter().filter_map(|name| self.open_ticket(name, age)).collect()
    }

    /// The tickets whose commands have not started, and whose calls are not over.
    pub fn awaited_tickets(&self) -> Vec<OpenTicket> {
        let names = self.ticket_files();
        let current = names.iter().filter(|name| !names.contains(&format!("{name}{LAPSED}")));
        let open = current.filter_map(|name| self.open_ticket(name, LIFETIME));
        open.filter(|open| !open.is_running).collect()
    }

    /// Notes that a ticket's call is over, as when the user turned it down. The ticket stays valid,
    /// since a command that was sent to the background may be just about to start.
    pub fn lapse_ticket(&self, id: &TicketId) -> std::io::Result<()> {
        fs::write(self.tickets_dir().join(format!("{id}{LAPSED}")), "")
    }

    fn ticket_files(&self) -> BTreeSet<String> {
        let entries = fs::read_dir(self.tickets_dir()).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn open_ticket(&self, name: &str, age: Duration) -> Option<OpenTicket> {
        let (id, path) = (name.parse().ok()?, self.tickets_dir().join(name));
        let elapsed = path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default();
        let file = (elapsed < age).then(|| fs::File::open(path))?.ok()?;
        let Stored { ticket, instance } = self.stored_ticket(&id).ok()??;
        let is_running = matches!(file.try_lock_shared(), Err(fs::TryLockError::WouldBlock));
        Some(OpenTicket { id, ticket, issued: Timestamp::ago(elapsed), is_running, instance })
    }

    /// The ticket that this process runs under. One from another repository, as when an agent runs
    /// a test suite that makes its own, counts as none.
    pub fn own_ticket(&self) -> Result<Option<Ticket>> {
        match std::env::var(TICKET_VARIABLE).ok().and_then(|id| id.parse().ok()) {
            Some(id) => self.ticket(&id),
            None => Ok(None),
        }
    }

    /// Who runs this `shepherd` command: an agent, or with no session, a person.
    pub fn caller(&self) -> Result<Actor> {
        Ok(self.own_ticket()?.map(|ticket| ticket.actor).unwrap_or_default())
    }
}
