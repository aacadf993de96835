//! Files that writers have in common: those of `[guard] shared`, and lock files.

use super::Scope;
use crate::RepoPath;

/// Each lock file's name, and the manifests from which a package manager writes it.
const LOCK_FILES: [(&str, &[&str]); 22] = [
    ("Cargo.lock", &["Cargo.toml"]),
    ("Gemfile.lock", &["Gemfile"]),
    ("Package.resolved", &["Package.swift"]),
    ("Pipfile.lock", &["Pipfile"]),
    ("Podfile.lock", &["Podfile"]),
    ("bun.lock", &["package.json"]),
    ("bun.lockb", &["package.json"]),
    ("composer.lock", &["composer.json"]),
    ("deno.lock", &["deno.json", "deno.jsonc", "package.json"]),
    ("flake.lock", &["flake.nix"]),
    ("go.sum", &["go.mod"]),
    ("go.work.sum", &["go.work", "go.mod"]),
    ("gradle.lockfile", &["build.gradle", "build.gradle.kts"]),
    ("mix.lock", &["mix.exs"]),
    ("npm-shrinkwrap.json", &["package.json"]),
    ("package-lock.json", &["package.json"]),
    ("pdm.lock", &["pyproject.toml"]),
    ("pnpm-lock.yaml", &["package.json", "pnpm-workspace.yaml"]),
    ("poetry.lock", &["pyproject.toml"]),
    ("pubspec.lock", &["pubspec.yaml"]),
    ("uv.lock", &["pyproject.toml"]),
    ("yarn.lock", &["package.json"]),
];

/// Which files are shared. They are part of no claim.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Sharing {
    listed: Scope,
}

impl Sharing {
    /// Shares the `listed` files, besides lock files.
    pub fn new(listed: Scope) -> Self {
        Self { listed }
    }

    /// Whether `path` is shared, and so in nobody's claim.
    pub fn has(&self, path: &RepoPath) -> bool {
        manifests(path.as_str()).is_some() || self.listed.contains(path)
    }

    /// Whether a writer with `scope` may write `path` because it is shared. A listed file is open
    /// to every writer, and a lock file to those who have one of its manifests. `exists` tells
    /// whether a path is in the work tree.
    pub fn opens(&self, scope: &Scope, path: &RepoPath, exists: &dyn Fn(&str) -> bool) -> bool {
        !scope.is_empty()
            && (!scope.is_markdown_only() || path.is_markdown())
            && (self.listed.contains(path) || has_manifest(scope, path, exists))
    }

    /// `scope` without the entries that name only shared files: what it keeps others out of.
    pub fn claimed(&self, scope: &Scope) -> Scope {
        scope.clone().retain(|entry| {
            entry.globs().all(|glob| manifests(glob).is_none()) && !entry.is_part_of(&self.listed)
        })
    }
}

/// The names of the manifests of the lock file at `path`, if it is one.
fn manifests(path: &str) -> Option<&'static [&'static str]> {
    let name = path.rsplit('/').next()?;
    LOCK_FILES.iter().find(|(lock, _)| *lock == name).map(|(_, manifests)| *manifests)
}

/// Whether `scope` holds a manifest beside the lock file, or that of a workspace's member beneath
/// it. Members are looked for in the folders that the scope's entries start with.
fn has_manifest(scope: &Scope, lock: &RepoPath, exists: &dyn Fn(&str) -> bool) -> bool {
    let Some(names) = manifests(lock.as_str()) else { return false };
    let (home, lock_name) = lock.as_str().split_at(lock.as_str().rfind('/').map_or(0, |at| at + 1));
    let holds = |file: &str| RepoPath::new(file).is_ok_and(|file| scope.contains(&file));
    let is_member = |folder: &str| {
        let held = names.iter().map(|name| format!("{folder}{name}")).filter(|file| holds(file));
        folder.starts_with(home)
            && held.into_iter().any(|file| exists(&file))
            && !exists(&format!("{folder}{lock_name}"))
    };
    let names_a_member = |entry: &str| {
        let is_manifest = entry.rsplit('/').next().is_some_and(|name| names.contains(&name));
        let entry = format!("{entry}/");
        let mut folders = entry.match_indices('/').map(|(at, _)| &entry[..=at]);
        // As in `packages/*/package.json`.
        (is_manifest && entry.starts_with(home) && entry.contains(['*', '{']))
            || folders.any(is_member)
    };
    names.iter().any(|name| holds(&format!("{home}{name}")))
        || scope.includes().any(|(glob, _)| names_a_member(&glob.text))
}
