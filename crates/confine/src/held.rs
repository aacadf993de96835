//! Changes that were kept back, and ignored files that were replaced, until they expire.
//!
//! Each set is a folder of numbered files and a manifest, which is written last.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use shepherd_ledger::{Action, Decision, Outcome, Timestamp};
use shepherd_policy::{Actor, Refusal};
use shepherd_project::{Project, random};
use shepherd_stage::{
    Change, Entry, Kind, Shield, Stamp, Transfer, copy_entry, path_format, remove_tree,
    write_atomically,
};

use crate::journal::{Journal, store};
use crate::judge::Fate;

const MANIFEST: &str = "manifest.json";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// What one command left waiting.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Held {
    /// Its name in `shepherd held`.
    pub id: String,
    /// Why it is kept.
    pub purpose: Purpose,
    /// When the command's changes were judged.
    pub created: Timestamp,
    /// When it is dropped.
    pub expires: Timestamp,
    /// The work tree.
    #[serde(with = "path_format")]
    pub tree: PathBuf,
    /// Who ran the command.
    pub actor: Actor,
    /// The command.
    pub command: String,
    items: Vec<Item>,
}

/// Why a set of changes is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// They were not allowed to land.
    Held,
    /// They put back files that a command replaced or deleted.
    Replaced,
}

/// One waiting change.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Item {
    number: usize,
    pub(crate) change: Change,
    /// Why it was held.
    pub refusal: Option<Refusal>,
}

impl Item {
    /// The path, relative to the work tree.
    pub fn path(&self) -> &Path {
        &self.change.path
    }

    /// What applying it does: `create`, `modify` or `delete`.
    pub fn verb(&self) -> &'static str {
        match (&self.change.before, &self.change.after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "modify",
        }
    }

    /// Where its content is kept, if it is a file or a symlink.
    pub fn content(&self) -> Option<&Path> {
        let entry = self.change.after.as_ref()?;
        matches!(entry.stamp.kind, Kind::File | Kind::Symlink).then_some(&entry.source)
    }
}

impl Held {
    /// The changes to tell a person of: a folder that only comes or goes with its files is left out.
    pub fn shown(&self) -> impl Iterator<Item = &Item> {
        let has_inner = |at: usize| {
            self.items
                .get(at + 1)
                .is_some_and(|next| next.path().starts_with(self.items[at].path()))
        };
        let implied = move |at: usize, change: &Change| {
            is_only_a_folder(change) && change.was_folder() != change.is_folder() && has_inner(at)
        };
        self.items
            .iter()
            .enumerate()
            .filter(move |(at, item)| !implied(*at, &item.change))
            .map(|(_, item)| item)
    }
}

pub(crate) fn is_only_a_folder(change: &Change) -> bool {
    (change.before.is_none() || change.was_folder())
        && (change.after.is_none() || change.is_folder())
}

fn folder(project: &Project) -> PathBuf {
    project.state_dir().join("held")
}

pub(crate) fn new_ids() -> Result<[String; 2]> {
    let id = || random().map(|bytes| format!("{:08x}", u32::from_ne_bytes(bytes)));
    Ok([id()?, id()?])
}

/// Every set that has not expired, oldest first. Those that have are removed.
pub fn list(project: &Project) -> Result<Vec<Held>> {
    let entries = match fs::read_dir(folder(project)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut all = Vec::new();
    for entry in entries {
        match read(&entry?.path())? {
            // Where the state is read-only, it is still left out.
            Some(held) if held.expires <= Timestamp::now() => drop(discard(project, &held.id)),
            held => all.extend(held),
        }
    }
    all.sort_by_key(|held| held.created);
    Ok(all)
}

/// Removes expired sets, at most once an hour so that commands do not pay for reading them all.
pub(crate) fn expire(project: &Project) -> Result<()> {
    let marker = project.state_dir().join("held.swept");
    let age = marker.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
    if folder(project).exists() && !matches!(age, Ok(Ok(age)) if age < DAY / 24) {
        fs::write(marker, "")?;
        list(project)?;
    }
    Ok(())
}

fn read(dir: &Path) -> Result<Option<Held>> {
    let bytes = match fs::read(dir.join(MANIFEST)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        bytes => bytes?,
    };
    let mut held: Held = serde_json::from_slice(&bytes)
        .with_context(|| format!("{} is damaged; remove that folder", dir.display()))?;
    // The repository may have been moved since.
    for item in &mut held.items {
        if let Some(entry) = &mut item.change.after {
            entry.source = dir.join(item.number.to_string());
        }
    }
    Ok(Some(held))
}

/// The set with this id.
pub fn find(project: &Project, id: &str) -> Result<Held> {
    let found = list(project)?.into_iter().find(|held| held.id == id);
    found.with_context(|| format!("nothing is held as `{id}`; `shepherd held list` shows what is"))
}

/// Throws sets away. All go before anything is logged, since that may be what makes room for the log.
pub fn drop_sets(project: &Project, sets: &[Held]) -> Result<()> {
    sets.iter().try_for_each(|held| discard(project, &held.id))?;
    for held in sets {
        let subject = format!("held drop {}", held.id);
        let entry = Decision::new(
            project.caller()?,
            &held.tree,
            Action::Command,
            &subject,
            Outcome::Allowed,
        );
        project.ledger()?.log(&[entry])?;
    }
    Ok(())
}

pub(crate) fn discard(project: &Project, id: &str) -> Result<()> {
    let dir = folder(project).join(id);
    match fs::remove_file(dir.join(MANIFEST)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(remove_tree(&dir)?),
    }
}

/// What came of applying a set.
#[derive(Debug)]
pub struct Applied {
    /// The files that were written or deleted.
    pub paths: Vec<PathBuf>,
    /// What could not land, and is still held.
    pub held: Option<Held>,
    /// Others' versions that were overwritten, which are kept in turn.
    pub replaced: Option<Held>,
}

/// Lands a set. Without `force`, it is refused whole if any of its paths has changed since.
pub fn apply(project: &Project, id: &str, force: bool) -> Result<Applied> {
    let (_shield, _lock) = (Shield::raise(), store(project).lock()?);
    let held = find(project, id)?;
    ensure!(
        held.tree.is_dir(),
        "its work tree, {}, is gone; `shepherd held show {id}` prints the changes",
        held.tree.display()
    );
    let mut steps = Vec::new();
    for Item { mut change, .. } in held.items {
        let now = real_stamp(&held.tree, &change.path)?;
        let moved_on = now != change.before
            && now.is_some_and(|now| now.kind != Kind::Folder || !is_only_a_folder(&change));
        if moved_on && !force {
            let remedy = format!(
                "Compare with `shepherd held show {id}`; `shepherd held apply {id} --force` overwrites it and keeps a copy."
            );
            return Err(Refusal::new(
                "changed-meanwhile",
                change.path.display(),
                "it has changed since this was held",
                remedy,
            )
            .into());
        }
        let fate = if moved_on || change.raced { Fate::Replace } else { Fate::Land };
        change.before = now;
        steps.push((change, fate));
    }
    let journal = Journal {
        tree: held.tree,
        actor: project.caller()?,
        command: format!("shepherd held apply {id}"),
        steps,
        live: false,
        applies: Some(held.id),
        ids: new_ids()?,
        days: project.config()?.shell.held_days,
    };
    let settled = journal.commit(project, store(project).create()?)?;
    Ok(Applied { paths: settled.landed, held: settled.held, replaced: settled.replaced })
}

/// What is at `path` itself: a file that is reached through a symlink is some other path's.
fn real_stamp(tree: &Path, path: &Path) -> Result<Option<Stamp>> {
    let diverted = path.ancestors().skip(1).any(|parent| tree.join(parent).is_symlink());
    Ok(if diverted { None } else { Stamp::at(&tree.join(path))? })
}

/// A set that is being put together. Repeating any step changes nothing.
pub(crate) struct Draft {
    id: String,
    dir: PathBuf,
    items: Vec<Item>,
}

impl Draft {
    pub(crate) fn new(project: &Project, id: &str) -> Self {
        Self { id: id.to_owned(), dir: folder(project).join(id), items: Vec::new() }
    }

    pub(crate) fn hold(
        &mut self,
        number: usize,
        change: &Change,
        refusal: &Refusal,
        transfer: Transfer,
    ) -> Result<()> {
        let mut change = Change { touched: false, ..change.clone() };
        if let Some(entry) = change.after.as_mut().filter(|entry| entry.stamp.kind != Kind::Folder)
        {
            // A process that is still running may have removed it.
            if Stamp::at(&entry.source)?.is_none() {
                return Ok(());
            }
            entry.source = self.save(number, &entry.source, transfer)?;
        }
        self.items.push(Item { number, change, refusal: Some(refusal.clone()) });
        Ok(())
    }

    /// Saves the real file that `change` is about to replace or delete.
    pub(crate) fn save_real(&self, number: usize, tree: &Path, change: &Change) -> Result<()> {
        let is_file =
            change.before.is_some_and(|stamp| matches!(stamp.kind, Kind::File | Kind::Symlink));
        if is_file && real_stamp(tree, &change.path)? == change.before {
            self.save(number, &tree.join(&change.path), Transfer::Move)?;
        }
        Ok(())
    }

    /// Adds the change that puts a saved file back.
    pub(crate) fn offer_back(&mut self, number: usize, tree: &Path, change: &Change) -> Result<()> {
        let source = self.dir.join(number.to_string());
        if let Some(stamp) = Stamp::at(&source)? {
            let (before, after) = (real_stamp(tree, &change.path)?, Some(Entry { source, stamp }));
            let change = Change {
                path: change.path.clone(),
                before,
                after,
                raced: false,
                touched: false,
                whole: false,
            };
            self.items.push(Item { number, change, refusal: None });
        }
        Ok(())
    }

    /// A link takes no room, but will do only for a file that is going away and has no other name.
    fn save(&self, number: usize, source: &Path, transfer: Transfer) -> Result<PathBuf> {
        let saved = self.dir.join(number.to_string());
        if Stamp::at(&saved)?.is_some() {
            return Ok(saved);
        }
        fs::create_dir_all(&self.dir)?;
        let metadata = source.symlink_metadata()?;
        let shareable = (transfer == Transfer::Move && metadata.nlink() == 1)
            || Stamp::of(&metadata).kind == Kind::Special;
        if !shareable || fs::hard_link(source, &saved).is_err() {
            let draft = self.dir.join("draft");
            let _ = fs::remove_file(&draft);
            copy_entry(source, &draft)
                .and_then(|()| fs::rename(&draft, &saved))
                .with_context(|| format!("cannot keep a copy of {}", source.display()))?;
        }
        Ok(saved)
    }

    pub(crate) fn publish(self, purpose: Purpose, journal: &Journal) -> Result<Option<Held>> {
        if self.items.is_empty() {
            return Ok(remove_tree(&self.dir).map(|()| None)?);
        }
        let created = Timestamp::now();
        let lifetime = i64::try_from((DAY * journal.days.max(1)).as_micros()).unwrap_or(i64::MAX);
        let held = Held {
            id: self.id,
            purpose,
            created,
            expires: Timestamp(created.0.saturating_add(lifetime)),
            tree: journal.tree.clone(),
            actor: journal.actor.clone(),
            command: journal.command.clone(),
            items: self.items,
        };
        fs::create_dir_all(&self.dir)?;
        write_atomically(&self.dir.join(MANIFEST), &serde_json::to_vec(&held)?)?;
        Ok(Some(held))
    }
}
