//! Putting a set together.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_policy::{Actor, Refusal};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::{
    Change, Entry, Kind, Stamp, Transfer, copy_through, remove_tree, write_atomically,
};

use super::{DAY, FOLDER, Held, Item, MANIFEST, Purpose, folder, real_stamp, room};

/// The command that a set comes from, and for how many days the set is kept.
pub(crate) struct Origin<'a> {
    pub(crate) tree: &'a Path,
    pub(crate) actor: &'a Actor,
    pub(crate) command: &'a str,
    pub(crate) days: u32,
}

/// What a refused edit would have left at a path.
pub(super) enum Made {
    Nothing,
    Folder,
    File(String),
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

    /// A set in `desk`, which is the state folder or an outbox, in place of any that an earlier try
    /// left there.
    pub(crate) fn anew(desk: &Path, id: &str) -> Result<Self> {
        let dir = desk.join(FOLDER).join(id);
        remove_tree(&dir)?;
        Ok(Self { id: id.to_owned(), dir, items: Vec::new() })
    }

    pub(crate) fn hold(
        &mut self,
        number: usize,
        change: &Change,
        refusal: &Refusal,
        transfer: Transfer,
    ) -> Result<()> {
        let mut change = Change { touched: false, unread: None, appends: None, ..change.clone() };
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

    /// Adds a change whose content is not in any file yet.
    pub(super) fn hold_made(
        &mut self,
        path: &Path,
        before: Option<Stamp>,
        after: Made,
        refusal: &Refusal,
    ) -> Result<()> {
        let number = self.items.len();
        fs::create_dir_all(&self.dir)?;
        let source = match after {
            Made::Nothing => None,
            Made::Folder => Some(self.dir.clone()),
            Made::File(text) => {
                let file = self.dir.join(number.to_string());
                fs::write(&file, text)?;
                if let Some(real) = before {
                    fs::set_permissions(&file, Permissions::from_mode(real.mode))?;
                }
                Some(file)
            }
        };
        let after = source.map(|it| it.metadata().map(|found| Entry::new(it, &found)));
        let change = Change::new(path.to_owned(), before, after.transpose()?);
        self.items.push(Item { number, change, refusal: Some(refusal.clone()) });
        Ok(())
    }

    /// Moves in the content of a held folder that stands for all that is in it.
    pub(crate) fn take_folder(&self, number: usize, change: &Change) -> Result<()> {
        if let Some(entry) = change.after.as_ref().filter(|_| change.whole)
            && Stamp::at(&entry.source)?.is_some()
        {
            fs::create_dir_all(&self.dir)?;
            // A read-only folder cannot be moved. Its own mode is in the change.
            fs::set_permissions(&entry.source, Permissions::from_mode(entry.stamp.mode | 0o700))?;
            fs::rename(&entry.source, self.dir.join(number.to_string()))?;
        }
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
        if Stamp::at(&source)?.is_some() {
            let entry = Entry::new(source.clone(), &source.symlink_metadata()?);
            let before = real_stamp(tree, &change.path)?;
            let change = Change::new(change.path.clone(), before, Some(entry));
            self.items.push(Item { number, change, refusal: None });
        }
        Ok(())
    }

    /// Adds the change that puts `copy` back at `path`, where a command has replaced or deleted it.
    pub(crate) fn offer_copy(
        &mut self,
        number: usize,
        tree: &Path,
        path: &Path,
        copy: &Path,
    ) -> Result<()> {
        self.save(number, copy, Transfer::Move)?;
        self.offer_back(number, tree, &Change::new(path.to_owned(), None, None))
    }

    /// Adds the change that deletes the file which a command has made at `path`.
    pub(crate) fn offer_removal(&mut self, number: usize, tree: &Path, path: &Path) -> Result<()> {
        if let Some(made) = real_stamp(tree, path)?.filter(|stamp| stamp.kind != Kind::Folder) {
            let change = Change::new(path.to_owned(), Some(made), None);
            self.items.push(Item { number, change, refusal: None });
        }
        Ok(())
    }

    /// Keeps a file, by a hard link if nothing can write to it afterwards, and otherwise by a copy.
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
            copy_through(source, &self.dir.join("draft"), &saved)
                .with_context(|| format!("cannot keep a copy of {}", source.display()))?;
        }
        Ok(saved)
    }

    pub(crate) fn publish(
        self,
        project: &Project,
        purpose: Purpose,
        origin: &Origin,
    ) -> Result<Option<Held>> {
        if self.items.is_empty() {
            return Ok(remove_tree(&self.dir).map(|()| None)?);
        }
        let created = Timestamp::now();
        let lifetime = i64::try_from((DAY * origin.days.max(1)).as_micros()).unwrap_or(i64::MAX);
        let held = Held {
            id: self.id,
            purpose,
            created,
            expires: Timestamp(created.0.saturating_add(lifetime)),
            tree: project.tree_id(origin.tree),
            actor: origin.actor.clone(),
            command: origin.command.to_owned(),
            items: self.items,
        };
        fs::create_dir_all(&self.dir)?;
        write_atomically(&self.dir.join(MANIFEST), &serde_json::to_vec(&held)?)?;
        if purpose == Purpose::Replaced {
            room::make(&self.dir, &held, project)?;
        }
        Ok(Some(Held { tree: origin.tree.into(), ..held }))
    }
}
