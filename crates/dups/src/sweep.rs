//! Finds the files of a package that are not as the index has them, the nearest to a write first.
//!
//! Git, and most editors, replace a file instead of writing into it, which changes its folder's
//! stamp. So one look at a folder stands for all its files.

use std::collections::{HashSet, VecDeque};

use crate::Index;
use crate::symbols::{Language, PackageRule};
use crate::tree::{Package, Stamp, Tree, ancestors, is_folder};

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

/// The new and changed source files in and around `package`, where `written` is being written.
pub(crate) fn stale_files(
    tree: &mut Tree,
    index: Option<&Index>,
    reach: Reach,
    package: &Package,
    written: &str,
) -> Vec<String> {
    let indexed = |path: &str| index?.stamp(path).ok()?;
    let has_changed =
        |tree: &Tree, path: &str| indexed(path).is_none_or(|stamp| tree.stamp(path) != Some(stamp));
    let is_kin = |path: &str| Language::of(path) == Some(package.language);
    let (mut stale, mut folders) = (Vec::new(), VecDeque::new());
    if package.language.package_rule() == PackageRule::Folder {
        folders.push_back(package.folder.clone());
    } else {
        let around: Vec<_> =
            ancestors(written).take_while(|folder| folder.starts_with(&package.folder)).collect();
        folders.extend(around.iter().filter(|it| has_changed(tree, it)).map(|&it| it.to_owned()));
        let differs = |(path, stamp): &(String, Stamp)| tree.stamp(path) != Some(*stamp);
        let files = nearest(index, &around, false, reach.files).into_iter();
        stale.extend(files.filter(|file| is_kin(&file.0) && differs(file)).map(|file| file.0));
        let others = nearest(index, &around, true, reach.folders).into_iter();
        folders.extend(others.filter(differs).map(|folder| folder.0));
    }
    let (mut left, mut seen) = (reach.listed, HashSet::new());
    while let Some(folder) = folders.pop_front().filter(|_| left > 0) {
        if !seen.insert(folder.clone()) {
            continue;
        }
        for path in tree.entries(&folder, left) {
            left -= 1;
            if is_kin(&path) && has_changed(tree, &path) {
                stale.push(path);
            } else if is_folder(&path)
                && indexed(&path).is_none()
                && !tree.begins_package(&path, package.language)
                && !tree.is_ignored(&path)
            {
                folders.push_back(path);
            }
        }
    }
    stale
}

/// Up to `limit` indexed folders or files, beneath each of `around` in turn.
fn nearest(
    index: Option<&Index>,
    around: &[&str],
    folders: bool,
    limit: usize,
) -> Vec<(String, Stamp)> {
    let (mut found, mut inner) = (Vec::new(), None);
    for outer in around {
        let ring = index.map(|it| it.between(outer, inner, folders, limit - found.len()));
        found.extend(ring.into_iter().flatten().flatten());
        inner = Some(*outer);
    }
    found
}
