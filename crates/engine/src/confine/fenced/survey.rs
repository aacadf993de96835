//! Says which of a work tree's paths are in caches, and which are ignored, while a write waits.
//!
//! Starting git takes as long as hundreds of writes, so each question is asked together with the
//! likely next ones, and the answers are remembered. What git cannot answer is not ignored.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_sandbox::fence::while_receiving;

use crate::confine::caches::Caches;
use crate::confine::ignored::{Ask, Query, untracked_and_ignored};
use crate::confine::terms::Bounds;

/// How many of a file's neighbours git is asked about along with it.
const MOST_NEIGHBOURS: usize = 5000;

/// All paths are relative to the root.
pub(super) struct Survey<'a> {
    root: &'a Path,
    pub(super) caches: Caches<'a>,
    /// The cache that each folder is or lies in, by its text, which is quicker to hash than a path.
    homes: HashMap<OsString, Option<PathBuf>>,
    /// Whether each path is ignored, and for a folder, all that may be put in it.
    ignored: HashMap<PathBuf, bool>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(bounds: &'a Bounds<'a>) -> Result<Self> {
        let (root, caches) = (bounds.root(), Caches::new(bounds)?);
        Ok(Self { root, caches, homes: HashMap::new(), ignored: HashMap::new() })
    }

    /// Drops every answer, since the ignore rules may have changed.
    pub(super) fn forget(&mut self) {
        (self.homes, self.ignored) = Default::default();
    }

    /// The cache that `folder` is or lies in. Where git tracks a file at the top of one, its
    /// subfolders are the caches.
    pub(super) fn cache_round(&mut self, folder: &Path) -> Option<PathBuf> {
        if let Some(known) = self.homes.get(folder.as_os_str()) {
            return known.clone();
        }
        let parent = folder.parent()?;
        let found = self.cache_round(parent).or_else(|| {
            let is_marked =
                |it: &Path| it.parent().is_some() && self.caches.looks_like_one(it, None);
            let is_cache = (is_marked(folder) || is_marked(parent))
                && self.caches.is_wholly_ignored(folder).unwrap_or(false);
            is_cache.then(|| folder.to_owned())
        });
        self.homes.insert(folder.into(), found.clone());
        found
    }

    /// Whether `path`, which need not exist, is untracked and ignored.
    pub(super) fn is_ignored(&mut self, path: &Path, is_folder: bool) -> bool {
        if let Some(known) = self.recall(path) {
            return known;
        }
        let folder = path.parent().unwrap_or(path);
        let is_there = self.root.join(path).symlink_metadata().is_ok();
        let listing = is_there.then(|| fs::read_dir(self.root.join(folder)).ok()).flatten();
        let entries = listing.into_iter().flatten().flatten().take(MOST_NEIGHBOURS);
        let describe = |entry: fs::DirEntry| {
            (folder.join(entry.file_name()), entry.file_type().is_ok_and(|kind| kind.is_dir()))
        };
        let neighbours: Vec<_> = entries.map(describe).filter(|it| it.0 != path).collect();
        let neighbours = neighbours.iter().map(|(path, is_folder)| (path.as_path(), *is_folder));
        self.learn(neighbours.chain([(path, is_folder)]));
        self.recall(path) == Some(true)
    }

    /// Asks git at once about these paths, each with whether it is a folder, and their folders.
    pub(super) fn learn<'p>(&mut self, paths: impl Iterator<Item = (&'p Path, bool)>) {
        let mut asks = HashMap::new();
        for (path, is_folder) in paths.filter(|(path, _)| self.recall(path).is_none()) {
            asks.insert(path, if is_folder { Ask::Whole } else { Ask::File });
            let folders = path.ancestors().skip(1).filter(|it| it.parent().is_some());
            asks.extend(folders.map(|folder| (folder, Ask::Whole)));
        }
        let queries: Vec<Query> = asks.into_iter().collect();
        if queries.is_empty() {
            return;
        }
        let ignored = while_receiving(|| untracked_and_ignored(self.root, &queries));
        let ignored = ignored.unwrap_or_default();
        self.ignored.extend(queries.iter().map(|(path, _)| (path.into(), ignored.contains(*path))));
    }

    fn recall(&self, path: &Path) -> Option<bool> {
        let is_in_ignored = path.ancestors().any(|it| self.ignored.get(it) == Some(&true));
        is_in_ignored.then_some(true).or_else(|| self.ignored.get(path).copied())
    }
}
