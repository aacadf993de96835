//! Which folders are build caches, whose content a build makes again.

use std::path::Path;

use anyhow::{Context, Result};
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::Project;

/// Caches that are large, and that many commands share.
pub(crate) const LARGE: [&str; 4] = ["target", "node_modules", ".venv", "venv"];
/// Caches that are small, or that build scripts often remove.
const SMALL: &str = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox \
    .nox .gradle .next .nuxt .svelte-kit .turbo .parcel-cache .cache .dart_tool .zig-cache \
    .stack-work .build _build";
/// The file that makes a folder a Python environment.
pub(crate) const PYTHON_MARK: &str = "pyvenv.cfg";
/// The files with which a tool says that their folder is a cache.
pub(crate) const MARKS: [&str; 2] = ["CACHEDIR.TAG", PYTHON_MARK];

/// Whether the folder has the name of a [`SMALL`] cache.
pub(crate) fn is_small(folder: &Path) -> bool {
    SMALL.split(' ').any(|name| folder.ends_with(name))
}

/// Whether the folder has one of the names that tools give their caches.
pub(crate) fn has_cache_name(folder: &Path) -> bool {
    folder.file_name().is_some_and(|own| cache_names().any(|name| own == name))
}

pub(crate) fn cache_names() -> impl Iterator<Item = &'static str> {
    LARGE.into_iter().chain(SMALL.split(' '))
}

/// The built-in names and marks, and `[shell] caches`.
pub(crate) struct CacheRules(Scope);

impl CacheRules {
    pub(crate) fn of(project: &Project) -> Result<Self> {
        let configured = Scope::at_any_depth(&project.config()?.shell.caches);
        Ok(Self(configured.context("in `[shell] caches`")?))
    }

    /// Whether `folder`, which is relative to a work tree, is a cache, provided that git ignores
    /// it. `stored` is where its files are.
    pub(crate) fn matches(&self, folder: &Path, stored: &Path) -> bool {
        has_cache_name(folder)
            || RepoPath::new(folder).is_ok_and(|folder| self.0.contains(&folder))
            || MARKS.iter().any(|mark| stored.join(mark).exists())
    }
}
