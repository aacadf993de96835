//! Where a path really leads.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use shepherd_policy::{Folding, Harness, Scope};

/// The kernel gives up after as many.
const MAX_LINKS: usize = 40;

/// Resolves `..` and symlinks as the kernel would. The path need not exist, and a link may dangle.
pub fn resolve(path: &Path) -> PathBuf {
    Walk::to(path).reached
}

/// [`resolve`], but for a final symlink: the entry that a deletion, or git, changes.
pub fn resolve_entry(path: &Path) -> PathBuf {
    path.parent()
        .zip(path.file_name())
        .map_or_else(|| resolve(path), |(folder, name)| resolve(folder).join(name))
}

/// A path being resolved, from which several others can go on.
#[derive(Clone)]
pub(crate) struct Walk {
    pub(crate) reached: PathBuf,
    links: usize,
    /// Nothing is there, so nothing beneath it is a link.
    is_missing: bool,
}

impl Walk {
    /// Starts at a base that has no symlinks in it.
    pub(crate) fn at(reached: PathBuf) -> Self {
        Self { reached, links: 0, is_missing: false }
    }

    pub(crate) fn to(path: &Path) -> Self {
        let here = path.is_relative().then(env::current_dir);
        Self::at(here.and_then(Result::ok).unwrap_or_default()).along(path)
    }

    pub(crate) fn along(mut self, path: &Path) -> Self {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => {
                    self.reached.pop();
                    self.is_missing = false;
                }
                Component::RootDir | Component::Prefix(_) => {
                    self.reached.push(component);
                    self.is_missing = false;
                }
                Component::Normal(name) => self = self.enter(name),
            }
        }
        self
    }

    fn enter(mut self, name: &OsStr) -> Self {
        self.reached.push(name);
        if self.is_missing || self.links == MAX_LINKS {
            return self;
        }
        match fs::read_link(&self.reached) {
            Ok(target) => {
                self.reached.pop();
                Self { links: self.links + 1, ..self }.along(&target)
            }
            Err(error) => Self { is_missing: error.kind() == ErrorKind::NotFound, ..self },
        }
    }
}

/// Whether a scope's literal entry is a file in `tree`. One that is missing is, if it has an
/// extension.
pub fn is_file_in(tree: &Path, path: &str) -> bool {
    let found = tree.join(path).metadata();
    found.map_or(Path::new(path).extension().is_some(), |found| !found.is_dir())
}

/// Whether `path` leads to a file that can be run.
pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// The program that a shell would run for `name`, if `search` were its `PATH`.
pub fn program_in(search: &OsStr, name: &str) -> Option<PathBuf> {
    env::split_paths(search).map(|folder| folder.join(name)).find(|path| is_program(path))
}

/// The program that a shell would run for `name`.
pub fn on_path(name: &str) -> Option<PathBuf> {
    program_in(&env::var_os("PATH")?, name)
}

/// The folder of a host's own user-level settings.
pub fn host_home(harness: Harness) -> Option<PathBuf> {
    let files = &shepherd_hosts::host(harness).files;
    let chosen =
        env::var_os(files.home_variable).filter(|value| !value.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(env::home_dir()?.join(files.home)))
}

/// Which spellings are one name in the work tree at `tree`. It folds case if `.GIT` is its `.git`.
pub fn folding_in(tree: &Path) -> Folding {
    let inode = |name| tree.join(name).metadata().ok().map(|it| (it.dev(), it.ino()));
    match inode(".GIT") {
        Some(upper) if Some(upper) == inode(".git") => Folding::Case,
        _ if cfg!(target_os = "macos") => Folding::Forms,
        _ => Folding::Exact,
    }
}

/// An entry of each scope that could match the same path in `tree`. A literal entry is a file if it
/// is one there, or is missing and has an extension.
pub fn overlap_in<'a>(tree: &Path, a: &'a Scope, b: &'a Scope) -> Option<(&'a str, &'a str)> {
    let folding = folding_in(tree);
    let (left, right) = (a.folded(folding), b.folded(folding));
    let (one, other) = left.overlap_given(&right, &|path| is_file_in(tree, path))?;
    a.globs().find(|it| *it == one).zip(b.globs().find(|it| *it == other))
}

/// An entry of `part` that is not provably within `outer`, in `tree`.
pub fn beyond_in<'a>(tree: &Path, part: &'a Scope, outer: &Scope) -> Option<&'a str> {
    let folding = folding_in(tree);
    let folded = part.folded(folding);
    let entry = folded.beyond_given(&outer.folded(folding), &|path| is_file_in(tree, path))?;
    part.globs().find(|it| *it == entry)
}

/// Whether `inner` is provably a part of `outer` in `tree`.
pub fn is_within(tree: &Path, inner: &Scope, outer: &Scope) -> bool {
    beyond_in(tree, inner, outer).is_none()
}
