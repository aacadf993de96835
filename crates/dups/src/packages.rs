//! Which package a file is in. It is worked out afresh each time, since a manifest can come or go.

use std::collections::HashMap;

use crate::symbols::{Language, PackageRule};
use crate::tree::{Tree, ancestors, parent};

/// The files of one family of languages, under one folder, that must not repeat each other's names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Package {
    pub(crate) folder: String,
    pub(crate) family: &'static str,
}

impl Package {
    /// The manifest that `path` may be waiting for: it has a `src` folder of its own within this
    /// package, which `other` is not beside.
    pub(crate) fn missing_manifest(&self, path: &str, other: &str) -> Option<String> {
        let PackageRule::Manifest(names) = Language::of(path)?.package_rule() else { return None };
        let top = ancestors(path).find(|folder| folder.ends_with("/src/")).and_then(parent)?;
        let name = names.first().filter(|_| top.len() > self.folder.len())?;
        (!other.starts_with(top)).then(|| format!("{top}{name}"))
    }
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
