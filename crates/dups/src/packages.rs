//! Which package a file is in. It is worked out afresh each time, since a manifest can come or go.

use std::collections::HashMap;

use shepherd_symbols::{Language, PackageRule};

use crate::tree::{Tree, ancestors, parent};

/// The files of one family of languages, under one folder, that must not repeat each other's names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Package {
    pub(crate) folder: String,
    pub(crate) family: &'static str,
}

#[derive(Default)]
pub(crate) struct Packages {
    exists: HashMap<String, bool>,
}

impl Packages {
    /// Takes it that a file will or will not be there, whatever the tree has now.
    pub(crate) fn assume(&mut self, path: &str, exists: bool) {
        self.exists.insert(path.to_owned(), exists);
    }

    pub(crate) fn of(&mut self, tree: &Tree, path: &str) -> Option<Package> {
        let language = Language::of(path)?;
        let folder = match language.package_rule() {
            PackageRule::Folder => parent(path),
            rule => ancestors(path).find(|folder| self.begins_at(tree, folder, rule)),
        };
        Some(Package { folder: folder.unwrap_or_default().to_owned(), family: language.family() })
    }

    /// Whether `folder` is the top of a package.
    pub(crate) fn begins_at(&mut self, tree: &Tree, folder: &str, rule: PackageRule) -> bool {
        let PackageRule::Manifest(names) = rule else { return true };
        names.iter().any(|name| {
            *self.exists.entry(format!("{folder}{name}")).or_insert_with_key(|path| tree.has(path))
        })
    }
}
