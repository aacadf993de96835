//! Changes that were kept back, and ignored files that were replaced, until they expire.
//!
//! Each set is a folder of numbered files and a manifest, which is written last.

mod draft;
mod edits;
mod room;

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Refusal};
use shepherd_project::ledger::{Decision, Timestamp};
use shepherd_project::{Project, random};
use shepherd_sandbox::{
    Change, Kind, Stamp, copy_entry, if_present, path_format, remove_tree, write_atomically,
};

pub(crate) use self::draft::{Draft, Origin};
pub(crate) use self::edits::RefusedEdit;
use crate::confine::history::History;

const FOLDER: &str = "held";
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
    pub(crate) items: Vec<Item>,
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
    pub(crate) number: usize,
    pub(crate) change: Change,
    /// Why it was held.
    pub refusal: Option<Refusal>,
}

impl Item {
    /// The path, relative to the work tree if it is inside.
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
    /// The changes to tell a person of: a folder that only comes or goes with its files is left
    /// out.
    pub fn shown(&self) -> impl Iterator<Item = &Item> {
        let is_implied = |at: usize| {
            let (change, next) = (&self.items[at].change, self.items.get(at + 1));
            change.is_only_a_folder()
                && change.was_folder() != change.is_folder()
                && next.is_some_and(|next| next.path().starts_with(&change.path))
        };
        (0..self.items.len()).filter(move |at| !is_implied(*at)).map(|at| &self.items[at])
    }
}

/// The notice that `set` puts back these files, if there are any.
pub(crate) fn way_back(set: &Held, paths: &[&Path]) -> Option<String> {
    Some(format!(
        "the command deleted or replaced {}, of which git has no copy; `shepherd held apply {}` puts \
         back what was there",
        some_of(paths)?,
        set.id
    ))
}

/// The first of `paths`, and how many more there are.
pub(crate) fn some_of(paths: &[&Path]) -> Option<String> {
    let first = paths.first()?.to_string_lossy().escape_debug().to_string();
    Some(match paths.len() - 1 {
        0 => first,
        more => format!("{first} and {more} more"),
    })
}

fn folder(project: &Project) -> PathBuf {
    project.state_dir().join(FOLDER)
}

pub(crate) fn new_ids() -> Result<[String; 2]> {
    let id = || random().map(|bytes| format!("{:08x}", u32::from_ne_bytes(bytes)));
    Ok([id()?, id()?])
}

/// Every set that has not expired, oldest first. Those that have are removed.
pub fn list(project: &Project) -> Result<Vec<Held>> {
    let mut all = Vec::new();
    for entry in if_present(fs::read_dir(folder(project)))?.into_iter().flatten() {
        match read(project, &entry?.path())? {
            // An expired set is left out even if it cannot be removed, as in a read-only state
            // folder.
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
        match fs::write(marker, "") {
            Err(error) if error.kind() == ErrorKind::ReadOnlyFilesystem => return Ok(()),
            written => written?,
        }
        list(project)?;
    }
    Ok(())
}

fn read(project: &Project, dir: &Path) -> Result<Option<Held>> {
    let Some(bytes) = if_present(fs::read(dir.join(MANIFEST)))? else { return Ok(None) };
    let mut held: Held = serde_json::from_slice(&bytes)
        .with_context(|| format!("{} is damaged; remove that folder", dir.display()))?;
    // The repository may have been moved or copied since.
    held.tree = project.locate_tree(&held.tree);
    for item in &mut held.items {
        if let Some(entry) = &mut item.change.after {
            entry.source = dir.join(item.number.to_string());
        }
    }
    Ok(Some(held))
}

/// The set with this id.
pub fn find(project: &Project, id: &str) -> Result<Held> {
    let mut found = list(project)?.into_iter().find(|held| held.id == id);
    // In a copy of the repository every file has a new inode, which is no change to it.
    if let Some(Held { tree, items, .. }) = &mut found {
        let history = History::read(project);
        for Item { change, .. } in items {
            let now = real_stamp(tree, &change.path).ok().flatten();
            let before =
                change.before.map(|before| history.renewed(&tree.join(&change.path), before));
            change.before = before.map(|before| before.or_copy(now));
        }
    }
    found.with_context(|| format!("nothing is held as `{id}`; `shepherd held list` shows what is"))
}

/// Throws sets away. All go before anything is logged, since that may be what makes room for the
/// log.
pub fn drop_sets(project: &Project, sets: &[Held]) -> Result<()> {
    sets.iter().try_for_each(|held| discard(project, &held.id))?;
    for held in sets {
        let subject = format!("held drop {}", held.id);
        let entry = Decision::command(project.caller()?, &held.tree, &subject);
        project.ledger()?.log(&[entry])?;
    }
    Ok(())
}

pub(crate) fn discard(project: &Project, id: &str) -> Result<()> {
    remove_set(&folder(project).join(id))
}

/// Moves the finished sets in an outbox, which may be on another file system, to the state folder.
pub(crate) fn take_in(project: &Project, outbox: &Path) -> Result<()> {
    let sets = fs::read_dir(outbox.join(FOLDER)).into_iter().flatten().flatten();
    for set in sets.filter(|set| set.path().join(MANIFEST).exists()) {
        let (from, to) = (set.path(), folder(project).join(set.file_name()));
        remove_set(&to)?;
        fs::create_dir_all(&to)?;
        for file in fs::read_dir(&from)? {
            let file = file?;
            if file.file_name() != MANIFEST && !file.file_type()?.is_socket() {
                copy_entry(&file.path(), &to.join(file.file_name()))?;
            }
        }
        write_atomically(&to.join(MANIFEST), &fs::read(from.join(MANIFEST))?)?;
        remove_set(&from)?;
    }
    Ok(())
}

fn remove_set(dir: &Path) -> Result<()> {
    match fs::remove_file(dir.join(MANIFEST)) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(remove_tree(dir)?),
    }
}

/// What is at `path` itself: a file that is reached through a symlink is some other path's.
pub(crate) fn real_stamp(tree: &Path, path: &Path) -> Result<Option<Stamp>> {
    let diverted = path.ancestors().skip(1).any(|parent| tree.join(parent).is_symlink());
    Ok(if diverted { None } else { Stamp::at(&tree.join(path))? })
}
