//! Build caches: which folders look like one, and which to open to a command beforehand.
//!
//! A cache that is opened beforehand is written directly. Any other, such as the first `target/`,
//! is staged and then lands whatever the scope, so opening one is only ever a matter of speed and
//! sharing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_policy::{RepoPath, Scope};
use shepherd_stage::{Stamp, write_atomically};

use crate::ignored::untracked_and_ignored;
use crate::terms::Bounds;

/// Caches large enough to be worth opening beforehand.
const LARGE: [&str; 4] = ["target", "node_modules", ".venv", "venv"];
/// Caches that are small, or that build scripts often remove.
const OTHERS: [&str; 19] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".gradle",
    ".next",
    ".nuxt",
    ".svelte-kit",
    ".turbo",
    ".parcel-cache",
    ".cache",
    ".dart_tool",
    ".zig-cache",
    ".stack-work",
    ".build",
    "_build",
];
/// Folders that a build script is apt to remove before it starts.
const OUTPUTS: [&str; 4] = ["dist", "build", "out", "coverage"];
const TAG: &str = "CACHEDIR.TAG";
/// Each open cache is a mount, made for every command.
const MOST_OPEN: usize = 24;

/// For each folder that has been asked about: what the answer rested on, and whether it is ignored.
type Memo = BTreeMap<String, (Vec<Option<Stamp>>, bool)>;

pub(crate) struct Caches<'a> {
    bounds: &'a Bounds<'a>,
    configured: Scope,
}

impl<'a> Caches<'a> {
    pub(crate) fn new(bounds: &'a Bounds<'a>) -> Result<Self> {
        let configured = Scope::at_any_depth(&bounds.project.config()?.shell.caches);
        Ok(Self { bounds, configured: configured.context("in `[shell] caches`")? })
    }

    /// Whether the folder at `path` is a cache, if it is ignored. `staged` is the command's version
    /// of it.
    pub(crate) fn looks_like_one(&self, path: &Path, staged: Option<&Path>) -> bool {
        let known = LARGE.iter().chain(&OTHERS).any(|name| path.ends_with(name));
        if self.bounds.is_protected(path) {
            self.is_python_environment(path, staged)
        } else {
            known || self.is_declared(path, staged)
        }
    }

    /// One is often called `.env`, which `.env*` is not meant for. A folder that is already there
    /// does not become one by a command's say-so.
    fn is_python_environment(&self, path: &Path, staged: Option<&Path>) -> bool {
        const MARKER: &str = "pyvenv.cfg";
        let real = self.bounds.root().join(path);
        let folder = staged.filter(|_| real.symlink_metadata().is_err()).unwrap_or(&real);
        folder.join(MARKER).is_file()
            && self.bounds.boundary.is_protected_by_its_folder(&real.join(MARKER))
    }

    fn is_declared(&self, path: &Path, staged: Option<&Path>) -> bool {
        (!self.configured.is_empty()
            && RepoPath::new(path).is_ok_and(|path| self.configured.contains(&path)))
            || staged.is_some_and(|staged| staged.join(TAG).exists())
            || self.bounds.root().join(path).join(TAG).exists()
    }

    fn is_worth_opening(&self, path: &Path) -> bool {
        let real = self.bounds.root().join(path);
        real.symlink_metadata().is_ok_and(|found| found.is_dir())
            && (LARGE.iter().any(|name| path.ends_with(name)) || self.is_declared(path, None))
            && !OTHERS.iter().any(|name| path.ends_with(name))
            && !self.bounds.is_protected(path)
            && real.canonicalize().is_ok_and(|resolved| resolved == real)
    }

    /// The caches to open to a command that starts in `dir`. No folder is listed, and git is asked
    /// only when the index or an ignore file has changed, so the cost does not grow with the tree.
    pub(crate) fn to_open(&self, dir: &Path) -> Result<Vec<PathBuf>> {
        let (root, mut memo) = (self.bounds.root(), self.memo());
        let configured = &self.bounds.project.config()?.shell.caches;
        let names =
            || LARGE.into_iter().chain(configured.iter().map(|entry| entry.trim_matches('/')));
        let around = dir.strip_prefix(root).unwrap_or(Path::new("")).ancestors();
        let nearby = around.flat_map(|folder| names().map(move |name| folder.join(name)));
        let learnt = memo
            .keys()
            .filter_map(|known| Path::new(known).strip_prefix(root).ok().map(PathBuf::from));
        let mut seen = BTreeSet::new();
        let words = Words::of(&self.bounds.terms.text);
        let wanted = |path: &PathBuf| {
            seen.insert(path.clone()) && self.is_worth_opening(path) && !words.may_remove(path)
        };
        let found: Vec<PathBuf> = nearby.chain(learnt).filter(wanted).take(MOST_OPEN).collect();

        let bases: Vec<_> = found.iter().map(|path| (path, self.basis(path))).collect();
        let stale: Vec<_> = bases
            .into_iter()
            .filter(|(path, basis)| {
                memo.get(&self.key(path)).is_none_or(|(known, _)| known != basis)
            })
            .collect();
        if !stale.is_empty() {
            let queries: Vec<_> = stale.iter().map(|(path, _)| (path.as_path(), true)).collect();
            let ignored = untracked_and_ignored(root, &queries)?;
            memo.extend(
                stale
                    .into_iter()
                    .map(|(path, basis)| (self.key(path), (basis, ignored.contains(path)))),
            );
            self.save(&mut memo);
        }
        let ignored = found
            .iter()
            .filter(|path| memo.get(&self.key(path)).is_some_and(|(_, ignored)| *ignored));
        Ok(ignored.map(|path| root.join(path)).collect())
    }

    /// Notes caches that a command has written, so that later commands find them wherever they are.
    pub(crate) fn learn(&self, paths: &BTreeSet<PathBuf>) {
        let mut worth = paths.iter().filter(|path| self.is_worth_opening(path)).peekable();
        if worth.peek().is_some() {
            let mut memo = self.memo();
            for path in worth {
                memo.entry(self.key(path)).or_default();
            }
            self.save(&mut memo);
        }
    }

    /// The folders at the top of the tree that the command's text suggests it may remove.
    pub(crate) fn removable(&self) -> Vec<PathBuf> {
        let words = Words::of(&self.bounds.terms.text);
        let named = words
            .0
            .iter()
            .copied()
            .filter(|word| words.removes() && !word.trim_matches('.').is_empty());
        let outputs = OUTPUTS.into_iter().filter(|_| words.cleans() || words.0.contains("build"));
        named.chain(outputs).map(|name| self.bounds.root().join(name)).collect()
    }

    /// The files that decide whether `path` is untracked and ignored.
    fn basis(&self, path: &Path) -> Vec<Option<Stamp>> {
        let project = self.bounds.project;
        let rules = path.ancestors().map(|folder| project.root().join(folder).join(".gitignore"));
        let files = [project.git_dir().join("index"), project.common_dir().join("info/exclude")];
        files.into_iter().chain(rules).map(|file| Stamp::at(&file).ok().flatten()).collect()
    }

    fn key(&self, path: &Path) -> String {
        self.bounds.root().join(path).to_string_lossy().into_owned()
    }

    fn file(&self) -> PathBuf {
        self.bounds.project.state_dir().join("caches.json")
    }

    fn memo(&self) -> Memo {
        fs::read(self.file())
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    /// Losing the memo costs one more question to git, so a failure is not an error.
    fn save(&self, memo: &mut Memo) {
        memo.retain(|path, _| Path::new(path).is_dir());
        if let Ok(bytes) = serde_json::to_vec(memo) {
            let _ = write_atomically(&self.file(), &bytes);
        }
    }
}

/// The names in a command's text. A mounted folder can be emptied but not removed, so one that the
/// command seems about to remove is not mounted. A wrong guess never changes what may land.
struct Words<'a>(BTreeSet<&'a str>);

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        Self(
            text.split(|c: char| !c.is_alphanumeric() && !"._-*".contains(c))
                .filter(|word| !word.is_empty())
                .collect(),
        )
    }

    fn cleans(&self) -> bool {
        self.0.iter().any(|word| word.ends_with("clean") || *word == "--clear")
    }

    fn removes(&self) -> bool {
        let verbs =
            ["rm", "rmdir", "mv", "rimraf", "-delete", "rmtree", "rmSync", "rename", "renameSync"];
        self.0.iter().any(|word| word.rsplit('.').next().is_some_and(|last| verbs.contains(&last)))
    }

    fn may_remove(&self, path: &Path) -> bool {
        let named =
            || path.iter().filter_map(|name| name.to_str()).any(|name| self.0.contains(name));
        self.cleans() || (self.removes() && (named() || self.0.contains("*")))
    }
}
