//! Where a command's journal, held changes and log entries are put.
//!
//! That is the state folder, unless a host's sandbox makes it read-only. They then wait in an
//! *outbox* in the temp folder, and the next hook call, which runs outside the sandbox, takes them in.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shepherd_policy::{Actor, Harness, Job, Label, Role};
use shepherd_project::ledger::{Decision, Timestamp};
use shepherd_project::{Project, TICKET_VARIABLE, resolve};
use shepherd_sandbox::fence::Journals;
use shepherd_sandbox::{Launch, user_id, write_atomically};

use crate::confine::{held, recording};
use crate::record::{Versions, journals_in};

const LOG: &str = "log";

/// Log entries that wait in an outbox.
#[derive(Default, Serialize, Deserialize)]
struct Letter {
    entries: Vec<Decision>,
    /// The ticket of the command, which could not be spent either.
    ticket: Option<String>,
    /// A label that `shepherd brief` could not store.
    label: Option<(Label, Role, Job)>,
}

pub(crate) enum Desk {
    State(PathBuf),
    Outbox(PathBuf),
}

impl Desk {
    pub(crate) fn in_state(project: &Project) -> Self {
        Self::State(project.state_dir())
    }

    /// Makes this process's outbox, if it is not there yet.
    pub(crate) fn outbox(project: &Project) -> Result<Self> {
        let dir = resolve(&std::env::temp_dir()).join(outbox_name(project));
        DirBuilder::new().recursive(true).mode(0o700).create(&dir)?;
        ensure!(is_own(&dir), "{} is not this user's alone; remove it", dir.display());
        Ok(Self::Outbox(dir))
    }

    /// The outboxes that exist. A host may give its commands a temp folder inside its own.
    pub(crate) fn outboxes(project: &Project) -> impl Iterator<Item = Self> {
        let (temp, name) = (std::env::temp_dir(), outbox_name(project));
        let inner =
            Harness::ALL.iter().filter_map(|it| shepherd_hosts::host(*it).shell.temp_prefix);
        let inner = inner.map(|prefix| format!("{prefix}{}", user_id()));
        let dirs =
            [String::new()].into_iter().chain(inner).map(move |it| temp.join(it).join(&name));
        dirs.filter(|dir| is_own(dir)).map(|dir| Self::Outbox(resolve(&dir)))
    }

    pub(crate) fn dir(&self) -> &Path {
        let (Self::State(dir) | Self::Outbox(dir)) = self;
        dir
    }

    pub(crate) fn journals(&self) -> Journals {
        journals_in(self.dir())
    }

    pub(crate) fn log(&self, project: &Project, entries: Vec<Decision>) -> Result<()> {
        match self {
            _ if entries.is_empty() => Ok(()),
            Self::State(_) => Ok(project.ledger()?.log(&entries)?),
            Self::Outbox(dir) => write_letter(dir, &Letter { entries, ..Letter::default() }),
        }
    }

    /// Records a command's changes, and gives a notice if that fails.
    pub(crate) fn record(
        &self,
        tree: &Project,
        actor: &Actor,
        since: Timestamp,
        files: Vec<Versions>,
    ) -> Option<String> {
        match self {
            Self::State(_) => recording::record(tree, actor, since, &files),
            Self::Outbox(dir) => recording::post(dir, tree, actor, since, files),
        }
    }

    /// Logs entries in the ledger or, if that is read-only, by way of the outbox.
    pub(crate) fn log_or_post(project: &Project, entries: Vec<Decision>) -> Result<()> {
        match project.ledger()?.log(&entries) {
            Err(error) if error.is_read_only() => Self::outbox(project)?.log(project, entries),
            logged => Ok(logged?),
        }
    }

    /// Leaves the last entry about a command in the outbox, with its ticket to be spent.
    pub(crate) fn post(project: &Project, entry: Decision, launch: &Launch) -> Result<()> {
        let ticket = launch.env.iter().find(|(name, _)| name == TICKET_VARIABLE);
        let ticket = ticket.map(|(_, id)| id.to_string_lossy().into_owned());
        write_letter(
            Self::outbox(project)?.dir(),
            &Letter { entries: vec![entry], ticket, label: None },
        )
    }

    /// Leaves a label in the outbox. The hook takes it in before it judges the dispatch.
    pub(crate) fn post_label(project: &Project, label: Label, role: Role, job: Job) -> Result<()> {
        let letter = Letter { label: Some((label, role, job)), ..Letter::default() };
        write_letter(Self::outbox(project)?.dir(), &letter)
    }

    /// Moves what waits in an outbox into the state folder.
    pub(crate) fn deliver(&self, project: &Project) -> Result<()> {
        let Self::Outbox(dir) = self else { return Ok(()) };
        let lock = File::open(dir)?;
        if lock.try_lock().is_err() {
            return Ok(());
        }
        held::take_in(project, dir)?;
        recording::take_in(project, dir);
        let letters = fs::read_dir(dir.join(LOG)).into_iter().flatten().flatten();
        let letters =
            letters.map(|it| it.path()).filter(|it| it.extension() == Some("json".as_ref()));
        for file in letters {
            let Letter { entries, ticket, label } = serde_json::from_slice(&fs::read(&file)?)?;
            if let Some((label, role, job)) = label {
                project.ledger()?.add_label(&label, role, job)?;
            }
            Self::in_state(project).log(project, entries)?;
            ticket.iter().flat_map(|id| id.parse()).for_each(|id| project.spend_ticket(&id));
            fs::remove_file(file)?;
        }
        Ok(())
    }
}

fn write_letter(outbox: &Path, letter: &Letter) -> Result<()> {
    fs::create_dir_all(outbox.join(LOG))?;
    let file = outbox.join(LOG).join(held::new_ids()?.concat()).with_extension("json");
    Ok(write_atomically(&file, &serde_json::to_vec(letter)?)?)
}

fn outbox_name(project: &Project) -> String {
    let digest = Sha256::digest(project.state_dir().as_os_str().as_encoded_bytes());
    format!("shepherd-{}-{}", user_id(), hex::encode(&digest[..8]))
}

/// Others can make any name in a shared temp folder.
fn is_own(dir: &Path) -> bool {
    dir.symlink_metadata()
        .is_ok_and(|it| it.is_dir() && it.uid() == user_id() && it.mode() & 0o077 == 0)
}

/// Whether a failure to write the state folder is one that an outbox gets round.
pub(crate) fn needs_outbox(error: &io::Error) -> bool {
    use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem)
        || shepherd_project::ledger::is_disk_full(error)
}
