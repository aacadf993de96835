//! Which files the words and patches of a git command name.

use std::io::Read;
use std::path::{Path, PathBuf};

use shepherd_policy::Scope;
use shepherd_project::{Project, resolve_entry};

const MAX_PATCH_BYTES: u64 = 64 << 20;

/// A word that names files to git.
pub(crate) struct Pathspec {
    pub(crate) path: PathBuf,
    pub(crate) is_glob: bool,
    /// It starts with a colon, which can make it mean anything.
    pub(crate) is_magic: bool,
}

impl Pathspec {
    pub(crate) fn new(folder: &Path, word: &str) -> Self {
        let path = resolve_entry(&folder.join(word));
        let is_glob = word.contains(['*', '?']) || (word.contains('[') && !path.exists());
        Self { path, is_glob, is_magic: word.starts_with(':') }
    }

    pub(crate) fn is_folder(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|found| found.is_dir())
    }

    /// A missing path with an extension is a deleted file, or a move's new name.
    pub(crate) fn is_file(&self) -> bool {
        let found = self.path.symlink_metadata();
        !self.is_glob && found.map_or(self.path.extension().is_some(), |found| !found.is_dir())
    }

    /// The files of `tree` that a glob may match. Git's `*` crosses slashes, so the match is by the
    /// last plain folder and the last name.
    pub(crate) fn matches(&self, tree: &Path) -> Option<Scope> {
        let base = self.path.ancestors().find(|base| base.is_dir())?.strip_prefix(tree).ok()?;
        let (base, name) = (Scope::escape(base.to_str()?), self.path.file_name()?.to_str()?);
        Scope::new([format!("./{base}/**/*{name}"), format!("./{base}/**/*{name}/**")]).ok()
    }

    /// All that it may reach in `tree`. Its `*` crosses slashes, so a glob reaches all beneath its
    /// last plain folder.
    pub(crate) fn reach(&self, tree: &Path) -> Option<Scope> {
        let base = self.path.ancestors().find(|base| !self.is_glob || base.is_dir())?;
        Scope::new([format!("./{}/", base.strip_prefix(tree).ok()?.display())]).ok()
    }
}

/// The paths in a patch file. Git takes them from the tree's root or from the folder, by the
/// patch's kind, so they can be told only where the two are one.
pub(crate) fn patched_paths(folder: &Path, file: &str) -> Option<Vec<PathBuf>> {
    let (mut bytes, file) = (Vec::new(), Some(folder.join(file)).filter(|file| file.is_file())?);
    std::fs::File::open(file).ok()?.take(MAX_PATCH_BYTES).read_to_end(&mut bytes).ok()?;
    let is_whole = (bytes.len() as u64) < MAX_PATCH_BYTES;
    let names = shepherd_hosts::diff_paths(&String::from_utf8_lossy(&bytes))
        .filter(|_| is_whole && Project::at(folder).is_some())?;
    Some(names.iter().map(|name| resolve_entry(&folder.join(name))).collect())
}

/// The part of `tree` that these patch files change, if that can be told.
pub(crate) fn patched_part(tree: &Path, folder: &Path, files: &[String]) -> Option<Scope> {
    let paths = files.iter().map(|file| patched_paths(folder, file)).collect::<Option<Vec<_>>>()?;
    let inside = paths.iter().flatten().filter_map(|path| path.strip_prefix(tree).ok());
    Scope::new(inside.map(|path| Scope::escape(&path.to_string_lossy()))).ok()
}
