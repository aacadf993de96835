//! Finds the files of a package that are not as the index has them, the nearest to a write first.
//!
//! Git, and most editors, replace a file instead of writing into it, which changes its folder's
//! stamp. So one look at a folder stands for all its files.

use std::collections::{HashSet, VecDeque};

use crate::Index;
use crate::packages::{Package, Packages};
use crate::symbols::{Language, PackageRule};
use crate::tree::{Stamp, Tree, ancestors};

/// How much a check may look at. These are counts, not times, so that a busy machine decides alike.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reach {
    /// Indexed files whose stamps are compared.
    pub(crate) files: usize,
    /// Indexed folders whose stamps are compared.
    pub(crate) folders: usize,
    /// Source files and folders listed in folders that are new or changed.
    pub(crate) listed: usize,
    /// Bytes of other files that are read.
    pub(crate) read: usize,
    /// Bytes of other files that are parsed.
    pub(crate) parsed: usize,
}

impl Reach {
    /// For the hook, which has milliseconds when the index is fresh, and a second or so when not.
    pub(crate) const EDIT: Self =
        Self { files: 500, folders: 400, listed: 10_000, read: 128 << 20, parsed: 4 << 20 };
    /// For a staged command, which nothing times out.
    pub(crate) const COMMAND: Self = Self {
        files: usize::MAX,
        folders: usize::MAX,
        listed: usize::MAX,
        read: usize::MAX,
        parsed: 64 << 20,
    };
}

pub(crate) struct Sweep<'a, 'p> {
    pub(crate) tree: &'a mut Tree<'p>,
    pub(crate) packages: &'a mut Packages,
    pub(crate) index: Option<&'a Index>,
    pub(crate) reach: Reach,
}

impl Sweep<'_, '_> {
    /// The new and changed source files in and around `package`, where `written` is being written.
    pub(crate) fn stale_files(&mut self, package: &Package, written: &str) -> Vec<String> {
        let Some(rule) = Language::of(written).map(Language::package_rule) else {
            return Vec::new();
        };
        let is_kin =
            |path: &str| Language::of(path).is_some_and(|it| it.family() == package.family);
        let around: Vec<_> =
            ancestors(written).take_while(|folder| folder.starts_with(&package.folder)).collect();
        let mut stale = Vec::new();
        let mut folders: VecDeque<_> = around
            .iter()
            .filter(|folder| self.has_changed(folder))
            .map(|folder| (*folder).to_owned())
            .collect();
        let differs = |(path, stamp): &(String, Stamp)| self.tree.stamp(path) != Some(*stamp);
        if rule == PackageRule::Folder {
            folders = [package.folder.clone()].into();
        } else {
            let files = self.nearest(&around, false, self.reach.files).into_iter();
            stale.extend(files.filter(|file| is_kin(&file.0) && differs(file)).map(|file| file.0));
            let others = self.nearest(&around, true, self.reach.folders).into_iter();
            folders.extend(others.filter(differs).map(|folder| folder.0));
        }
        let (mut left, mut seen) = (self.reach.listed, HashSet::new());
        while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
            if !seen.insert(folder.clone()) {
                continue;
            }
            let entries = self.tree.entries(&folder, left);
            left -= entries.sources.len() + entries.folders.len();
            stale.extend(
                entries.sources.into_iter().filter(|path| is_kin(path) && self.has_changed(path)),
            );
            folders.extend(entries.folders.into_iter().filter(|inner| {
                self.indexed(inner).is_none()
                    && !self.packages.begins_at(self.tree, inner, rule)
                    && !self.tree.is_ignored(inner)
            }));
        }
        stale
    }

    fn indexed(&self, path: &str) -> Option<Stamp> {
        self.index?.stamp(path).ok()?
    }

    fn has_changed(&self, path: &str) -> bool {
        self.indexed(path).is_none_or(|stamp| self.tree.stamp(path) != Some(stamp))
    }

    /// Indexed folders or files, beneath each of `around` in turn.
    fn nearest(&self, around: &[&str], folders: bool, limit: usize) -> Vec<(String, Stamp)> {
        let (mut found, mut inner) = (Vec::new(), None);
        for outer in around {
            let ring =
                self.index.map(|it| it.between((outer, inner), folders, limit - found.len()));
            found.extend(ring.into_iter().flatten().flatten());
            inner = Some(*outer);
        }
        found
    }
}
