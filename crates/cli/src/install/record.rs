//! What `init` did, kept so that `uninstall` can undo exactly that.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_hosts::content::{Entry, Manifest, Tree, sha256};
use shepherd_policy::Harness;
use shepherd_project::resolve;

use crate::install::site::Site;
use crate::install::{files, generated};

/// Paths are relative to the main work tree where they can be, so the repository can move.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(crate) hosts: BTreeSet<Harness>,
    /// The hosts for which `init --shared` was run here.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) shared: BTreeSet<Harness>,
    /// The agents and skills that are ours, by work tree and host.
    trees: BTreeMap<PathBuf, BTreeMap<Harness, Manifest>>,
    /// The user's files that we added to.
    edits: BTreeMap<PathBuf, Edit>,
    /// Folders that were there before, and so stay even when they end up empty.
    folders: BTreeSet<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Edit {
    /// The file without our part, or `None` if it would not exist.
    before: Option<String>,
    after_sha256: String,
}

/// A part of ours in a file that the user also writes.
pub(crate) trait Addition {
    /// `text` with our part up to date.
    fn add(&self, text: Option<&str>) -> Result<String>;

    /// `text` without our part, or `None` if nothing is left of a file that we made.
    /// `original` is the file as it last was without that part.
    fn subtract(&self, text: &str, original: Option<&str>) -> Result<Option<String>>;
}

impl Record {
    /// A lost record costs only the exact restoration: our hooks and files are known by their
    /// content too.
    pub(crate) fn load(site: &Site) -> Self {
        let text = files::read(&site.record_file()).ok().flatten();
        let record: Option<Self> = text.and_then(|text| serde_json::from_str(&text).ok());
        let sound = |record: &Self| {
            record
                .trees
                .values()
                .flat_map(BTreeMap::values)
                .all(|m| generated::check_paths(m).is_ok())
        };
        record.filter(sound).unwrap_or_default()
    }

    /// Private, because the user's settings may hold keys.
    pub(crate) fn save(&self, site: &Site) -> Result<()> {
        files::write_with_mode(&site.record_file(), &serde_json::to_string_pretty(self)?, 0o600)
    }

    /// Puts `addition` into the file at `path`.
    pub(crate) fn add(&mut self, site: &Site, path: &Path, addition: &dyn Addition) -> Result<()> {
        let current = files::read(path)?;
        let after = addition.add(current.as_deref())?;
        self.note_folders(site, path);
        let before = self.without(site, path, current.as_deref(), addition)?;
        self.edits.insert(site.relative(path), Edit { before, after_sha256: sha256(&after) });
        // Saved first: if the write then fails, the hash does not match and nothing is restored.
        self.save(site)?;
        files::write(path, &after)
    }

    /// Takes `addition` out of the file at `path`.
    pub(crate) fn subtract(
        &mut self,
        site: &Site,
        path: &Path,
        addition: &dyn Addition,
    ) -> Result<()> {
        let current = files::read(path)?;
        match self.without(site, path, current.as_deref(), addition)? {
            Some(text) => files::write(path, &text)?,
            None if current.is_some() => {
                files::remove(path)?;
                files::prune(&site.main, path, &self.folders(site));
            }
            None => {}
        }
        self.edits.remove(&site.relative(path));
        Ok(())
    }

    fn without(
        &self,
        site: &Site,
        path: &Path,
        current: Option<&str>,
        addition: &dyn Addition,
    ) -> Result<Option<String>> {
        let Some(current) = current else { return Ok(None) };
        match self.edits.get(&site.relative(path)) {
            Some(edit) if edit.after_sha256 == sha256(current) => Ok(edit.before.clone()),
            edit => {
                let left =
                    addition.subtract(current, edit.and_then(|edit| edit.before.as_deref()))?;
                // We make no symlinks, so the file was there before.
                if left.is_none() && path.is_symlink() {
                    return addition.subtract(current, Some(""));
                }
                Ok(left)
            }
        }
    }

    /// The file `name` in each work tree where we added to it. Those of a bare repository each have
    /// their own.
    pub(crate) fn edited(&self, site: &Site, name: &str) -> impl Iterator<Item = PathBuf> {
        let roots = self.trees.keys().map(|root| site.absolute(root));
        roots
            .filter(|root| site.project.work_tree(root).is_ok())
            .map(move |root| root.join(name))
            .filter(|path| self.edits.contains_key(&site.relative(path)))
    }

    pub(crate) fn manifest(&self, site: &Site, root: &Path, harness: Harness) -> Option<&Manifest> {
        self.trees.get(&site.relative(root))?.get(&harness)
    }

    /// The generated files of every host in a work tree, by where they really are. Hosts share files
    /// when they have one folder of skills, or when one's folder is a link to another's.
    pub(crate) fn entries_by_file(&self, site: &Site, root: &Path) -> BTreeMap<PathBuf, &Entry> {
        let manifests = self.trees.get(&site.relative(root)).into_iter().flat_map(BTreeMap::values);
        let entries = manifests.flat_map(|manifest| &manifest.files);
        entries.map(|entry| (resolve(&root.join(&entry.path)), entry)).collect()
    }

    /// The last manifest of the host of `tree`, with those files of `tree` that were written for
    /// another host.
    pub(crate) fn written_before(&self, site: &Site, root: &Path, tree: &Tree) -> Option<Manifest> {
        let (mut last, known) = (tree.manifest(), self.entries_by_file(site, root));
        let wanted = std::mem::take(&mut last.files);
        last.files.extend(
            self.manifest(site, root, last.target).into_iter().flat_map(|it| it.files.clone()),
        );
        for entry in wanted {
            if let Some(shared) = known.get(&resolve(&root.join(&entry.path)))
                && last.files.iter().all(|own| own.path != entry.path)
            {
                last.files.push(Entry { path: entry.path, ..(*shared).clone() });
            }
        }
        Some(last).filter(|last| !last.files.is_empty())
    }

    /// Stores a host's manifest, and what the files that it shares with other hosts now hold.
    pub(crate) fn set_manifest(&mut self, site: &Site, root: &Path, manifest: Manifest) {
        let real = |entry: &Entry| resolve(&root.join(&entry.path));
        let hashes: BTreeMap<_, _> = manifest.files.iter().map(|it| (real(it), it)).collect();
        let hosts = self.trees.entry(site.relative(root)).or_default();
        for entry in hosts.values_mut().flat_map(|other| &mut other.files) {
            if let Some(new) = hashes.get(&real(entry)) {
                (entry.sha256, entry.size) = (new.sha256.clone(), new.size);
            }
        }
        hosts.insert(manifest.target, manifest);
    }

    /// Forgets a host's files, and gives them by work tree. A record that was copied with its
    /// repository names the original's work trees too, which are left out.
    pub(crate) fn take_manifests(
        &mut self,
        site: &Site,
        harness: Harness,
    ) -> BTreeMap<PathBuf, Manifest> {
        let take = |(root, hosts): (&PathBuf, &mut BTreeMap<_, _>)| {
            Some((site.absolute(root), hosts.remove(&harness)?))
        };
        self.trees
            .iter_mut()
            .filter_map(take)
            .filter(|(root, _)| site.project.work_tree(root).is_ok())
            .collect()
    }

    /// The path within its work tree of every generated file that is not meant to be committed.
    pub(crate) fn generated_paths(&self) -> impl Iterator<Item = &str> {
        let manifests = self.trees.values().flat_map(BTreeMap::values);
        let paths = |are_shared: bool| -> BTreeSet<_> {
            let some =
                manifests.clone().filter(|it| self.shared.contains(&it.target) == are_shared);
            some.flat_map(|manifest| &manifest.files).map(|entry| entry.path.as_str()).collect()
        };
        (&paths(false) - &paths(true)).into_iter()
    }

    /// Notes the empty folders above a file that is about to be written.
    pub(crate) fn note_folders(&mut self, site: &Site, file: &Path) {
        let empty =
            |folder: &&Path| folder.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        self.folders
            .extend(file.ancestors().skip(1).filter(empty).map(|folder| site.relative(folder)));
    }

    pub(crate) fn folders(&self, site: &Site) -> Vec<PathBuf> {
        self.folders.iter().map(|folder| site.absolute(folder)).collect()
    }
}
