//! The small files that tie git's work trees to their repository, read without starting git.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::paths::resolve;

/// Git's folder for the work tree at `root`, and its folder for all the work trees.
pub(crate) fn git_dirs(root: &Path) -> Option<(PathBuf, PathBuf)> {
    let dot_git = root.join(".git");
    if fs::symlink_metadata(&dot_git).ok()?.is_dir() {
        return Some((dot_git.clone(), dot_git));
    }
    let git_dir = pointer(&dot_git, "gitdir:").unwrap_or_else(|| resolve(&dot_git));
    Some((git_dir.clone(), pointer(&git_dir.join("commondir"), "").unwrap_or(git_dir)))
}

/// Git's name for the linked work tree at `root`.
pub(crate) fn linked_name(root: &Path) -> Option<OsString> {
    let text = fs::read_to_string(root.join(".git")).ok()?;
    Some(Path::new(text.trim_end()).file_name()?.to_owned())
}

/// The root that git has on record for the linked work tree whose folder is `git_dir`.
pub(crate) fn linked_root(git_dir: &Path) -> Option<PathBuf> {
    Some(pointer(&git_dir.join("gitdir"), "")?.parent()?.to_owned())
}

/// The roots that git has on record for all the linked work trees.
pub(crate) fn linked_roots(common_dir: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(common_dir.join("worktrees")).into_iter().flatten().flatten();
    entries.filter_map(|entry| linked_root(&entry.path()))
}

/// Follows a file that holds a path, which may be relative to the file's folder.
fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(file).ok()?;
    Some(resolve(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
}
