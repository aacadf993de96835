//! The source files of a work tree, read without starting git.
//!
//! Paths are relative to the root. A folder's ends in `/`, and the root's is empty, so that a
//! folder is a prefix of all that is beneath it.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use ignore::gitignore::Gitignore;
use rustix::fs::AtFlags;
use shepherd_project::{FileStamp, Project};

use crate::symbols::{Language, MAX_BYTES, PackageRule, Symbol, Version, may_have_symbols};
use crate::{excludes, outline};

/// A [`FileStamp`], hashed to fit one column of the index.
pub(crate) type Stamp = i64;

/// The folder that holds a file or folder; none for the root.
pub(crate) fn parent(path: &str) -> Option<&str> {
    let path = path.strip_suffix('/').unwrap_or(path);
    (!path.is_empty()).then(|| &path[..path.rfind('/').map_or(0, |slash| slash + 1)])
}

pub(crate) fn is_folder(path: &str) -> bool {
    path.is_empty() || path.ends_with('/')
}

/// The folders above a file or folder, the nearest first.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(parent(path), |folder| parent(folder))
}

/// The text of a regular file, unless it is too large to parse.
pub(crate) fn read(path: &Path) -> Option<String> {
    let size = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file)?.len();
    let size = usize::try_from(size).ok().filter(|size| *size <= MAX_BYTES)?;
    let mut bytes = Vec::with_capacity(size + 1);
    File::open(path).ok()?.take(MAX_BYTES as u64).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The symbols that count. Nobody chose the names in a generated file, or can reuse one instead.
pub(crate) fn symbols(path: &str, text: &str) -> Vec<Symbol> {
    crate::symbols::symbols(path, counted(text)).unwrap_or_default()
}

/// [`symbols`] before and after a change, for little more than the cost of one.
pub(crate) fn symbols_across(path: &str, versions: [&str; 2]) -> [Version; 2] {
    crate::symbols::symbols_of_versions(path, versions.map(counted)).unwrap_or_default()
}

fn counted(text: &str) -> &str {
    if text.len() > MAX_BYTES || outline::is_generated(text) { "" } else { text }
}

/// The files of one language, under one folder, that must not repeat each other's names.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Package {
    pub(crate) folder: String,
    pub(crate) language: Language,
}

pub(crate) struct Tree<'a> {
    pub(crate) project: &'a Project,
    root: File,
    /// The rules of each folder's `.gitignore`. Compiling them is slow, so it waits until needed.
    rules: HashMap<String, Gitignore>,
    outer_rules: Option<[Gitignore; 2]>,
    /// Whether each manifest exists. A caller may first enter those that its write adds or deletes.
    pub(crate) manifests: HashMap<String, bool>,
}

impl<'a> Tree<'a> {
    pub(crate) fn open(project: &'a Project) -> io::Result<Self> {
        let root = File::open(project.root())?;
        Ok(Self {
            project,
            root,
            rules: HashMap::new(),
            outer_rules: None,
            manifests: HashMap::new(),
        })
    }

    pub(crate) fn read(&self, path: &str) -> Option<String> {
        read(&self.project.root().join(path))
    }

    fn stat(&self, path: &str) -> Option<FileStamp> {
        let path = if path.is_empty() { "." } else { path };
        rustix::fs::statat(&self.root, path, AtFlags::SYMLINK_NOFOLLOW).ok().map(FileStamp::from)
    }

    /// The package that a file is in. It is never stored, since a manifest can come or go.
    pub(crate) fn package_of(&mut self, path: &str) -> Option<Package> {
        let language = Language::of(path)?;
        let folder = ancestors(path).find(|folder| self.begins_package(folder, language));
        Some(Package { folder: folder.unwrap_or_default().to_owned(), language })
    }

    pub(crate) fn begins_package(&mut self, folder: &str, language: Language) -> bool {
        let PackageRule::Manifest(names) = language.package_rule() else { return true };
        let exists = |path: &String| self.project.root().join(path).symlink_metadata().is_ok();
        names
            .iter()
            .any(|name| *self.manifests.entry(format!("{folder}{name}")).or_insert_with_key(exists))
    }

    pub(crate) fn stamp(&self, path: &str) -> Option<Stamp> {
        self.stat(path).map(stamp_of)
    }

    /// The stamp of something that is about to be read. If it changed within this tick of the file
    /// system's clock, it could change again unseen, and so gets a stamp that nothing matches.
    pub(crate) fn stamp_now(&self, path: &str) -> Stamp {
        let now = SystemTime::now();
        self.stat(path).filter(|stamp| stamp.is_settled_at(now)).map_or(0, stamp_of)
    }

    /// The folders and source files among the first `limit` entries of a folder, without symlinks.
    /// Another repository inside this one has none.
    pub(crate) fn entries(&self, folder: &str, limit: usize) -> Vec<String> {
        let mut entries = Vec::new();
        let listing = fs::read_dir(self.project.root().join(folder));
        for entry in listing.into_iter().flatten().flatten().take(limit) {
            let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                continue;
            };
            if name == ".git" && !folder.is_empty() {
                return Vec::new();
            }
            let path = format!("{folder}{name}");
            if kind.is_dir() && !is_tooling(&name) {
                entries.push(path + "/");
            } else if kind.is_file() && may_have_symbols(&path) {
                entries.push(path);
            }
        }
        entries
    }

    /// Whether git's rules name this very file or folder.
    pub(crate) fn is_ignored(&mut self, path: &str) -> bool {
        let (root, is_folder) = (self.project.root(), path.ends_with('/'));
        let full = root.join(path.trim_end_matches('/'));
        let verdict = |rules: &Gitignore| {
            Some(rules.matched(&full, is_folder))
                .filter(|it| !it.is_none())
                .map(|it| it.is_ignore())
        };
        let inner = ancestors(path).find_map(|folder| {
            let load = || Gitignore::new(root.join(folder).join(".gitignore")).0;
            verdict(self.rules.entry(folder.to_owned()).or_insert_with(load))
        });
        let outer = || excludes::rules(self.project);
        inner.or_else(|| self.outer_rules.get_or_insert_with(outer).iter().find_map(verdict))
            == Some(true)
    }

    /// Whether a walk from the root would pass this file by.
    pub(crate) fn leaves_out(&mut self, path: &str) -> bool {
        let mut folders = ancestors(path).filter(|folder| !folder.is_empty());
        path.rsplit('/').skip(1).any(is_tooling)
            || self.is_ignored(path)
            || folders.any(|folder| {
                self.is_ignored(folder) || self.stat(&format!("{folder}.git")).is_some()
            })
    }
}

/// Hidden folders hold other work trees and tools' files.
fn is_tooling(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

fn stamp_of(stamp: FileStamp) -> Stamp {
    (BuildHasherDefault::<DefaultHasher>::default().hash_one(stamp) | 1).cast_signed()
}
