//! How stored state names a work tree, so that it survives a move or a copy of the repository.
//!
//! In memory and in output, a work tree is always its absolute path. Whatever stores one converts
//! it with [`TreeId::of`] on the way in, and with [`TreeId::locate`] on the way out.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::git_files::{git_dirs, linked_name, linked_root};

const LINKED: &str = "worktrees";

/// A work tree's stored name, which has the form of a path.
#[derive(Debug)]
pub(crate) enum TreeId<'a> {
    /// `./REST`: the main work tree or a folder in it, such as a lane.
    Within(&'a Path),
    /// `worktrees/NAME/PATH`: a linked work tree elsewhere, by git's name for it and by where it
    /// was last seen, relative to `/`.
    Linked(&'a OsStr, &'a Path),
    /// `/PATH`: any other folder. Up to schema version 2, every work tree was stored so.
    Absolute(&'a Path),
}

impl<'a> TreeId<'a> {
    /// The stored name of `tree`, in the repository whose main work tree is `main`.
    pub(crate) fn of(main: &Path, tree: &Path) -> PathBuf {
        if let Ok(rest) = tree.strip_prefix(main) {
            return below(Path::new("."), rest);
        }
        match tree.strip_prefix("/").ok().zip(linked_name(tree)) {
            Some((path, name)) => Path::new(LINKED).join(name).join(path),
            None => tree.to_owned(),
        }
    }

    pub(crate) fn parse(stored: &'a Path) -> Self {
        let mut parts = stored.iter();
        match parts.next().and_then(OsStr::to_str) {
            Some(".") => Self::Within(parts.as_path()),
            Some(LINKED) => Self::Linked(parts.next().unwrap_or_default(), parts.as_path()),
            _ => Self::Absolute(stored),
        }
    }

    /// Where the tree is now. `old_main` gives the main work tree's path under schema version 2.
    pub(crate) fn locate(self, main: &Path, old_main: impl FnOnce() -> Option<PathBuf>) -> PathBuf {
        match self {
            Self::Within(rest) => below(main, rest),
            Self::Linked(name, last_seen) => {
                let last_seen = Path::new("/").join(last_seen);
                if last_seen.join(".git").is_file() {
                    return last_seen;
                }
                let common = git_dirs(main).map_or_else(|| main.to_owned(), |(_, common)| common);
                linked_root(&common.join(LINKED).join(name)).unwrap_or(last_seen)
            }
            Self::Absolute(path) => match old_main().and_then(|old| path.strip_prefix(old).ok()) {
                Some(rest) => below(main, rest),
                None => path.to_owned(),
            },
        }
    }
}

/// `Path::join`, without the final slash that an empty `rest` would add.
fn below(base: &Path, rest: &Path) -> PathBuf {
    if rest.as_os_str().is_empty() { base.into() } else { base.iter().chain(rest).collect() }
}
