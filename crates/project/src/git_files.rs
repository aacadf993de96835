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

/// The file in which [`note_main_root`] keeps a path.
const MAIN_ROOT: &str = "shepherd-main-tree";

/// The main work tree of the repository that the linked work tree at `root` belongs to, if its git
/// folder lies apart from it, as a submodule's does.
pub(crate) fn separate_main_root(root: &Path, common_dir: &Path) -> Option<PathBuf> {
    let is_main = |tree: &PathBuf| git_dirs(tree).is_some_and(|(own, _)| own == common_dir);
    let noted = pointer(&common_dir.join(MAIN_ROOT), "").filter(is_main);
    if noted.is_some() || common_dir.ends_with(".git") {
        return noted;
    }
    let config = fs::read_to_string(common_dir.join("config")).unwrap_or_default();
    let settings = config.lines().filter_map(|line| line.split_once('='));
    let configured = settings.filter(|(key, _)| key.trim().eq_ignore_ascii_case("worktree"));
    let configured =
        configured.map(|(_, it)| resolve(&common_dir.join(it.trim().trim_matches('"'))));
    // A main tree that has been moved is still found from the lanes inside it.
    configured.chain(root.ancestors().skip(1).map(PathBuf::from)).find(is_main)
}

/// Keeps the path of a main work tree in a git folder that lies apart from it. After
/// `git init --separate-git-dir`, git itself has no record of it.
pub(crate) fn note_main_root(root: &Path, common_dir: &Path) -> std::io::Result<()> {
    let file = common_dir.join(MAIN_ROOT);
    if pointer(&file, "").is_some_and(|noted| noted == root) {
        return Ok(());
    }
    fs::write(file, root.as_os_str().as_encoded_bytes())
}
