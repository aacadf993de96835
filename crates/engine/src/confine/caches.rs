//! Build caches: which folders look like one, and which to open to a command beforehand.
//!
//! A cache that is opened beforehand is written directly. Any other, such as the first `target/`,
//! is staged and then lands whatever the scope, so opening one is only ever a matter of speed and
//! sharing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use shepherd_policy::{RepoPath, Scope, without_dots};
use shepherd_sandbox::{Stamp, Time, write_atomically};

use crate::confine::ignored::{Ask, untracked_and_ignored};
use crate::confine::terms::Bounds;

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

type Memo = BTreeMap<String, Known>;

/// Of a folder that has been asked about: what git's answer rested on, whether it is ignored, and
/// what was at its top.
#[derive(Default, Serialize, Deserialize)]
struct Known(Vec<Option<Stamp>>, bool, #[serde(default)] Listing);

/// Whether a folder had a protected entry, when it last changed and under these rules.
#[derive(Default, Serialize, Deserialize)]
struct Listing {
    changed: Time,
    protect: Vec<String>,
    has_protected: bool,
}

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

    /// If the folder is worth opening, when its entries last changed.
    fn worth_opening(&self, path: &Path) -> Option<Time> {
        let real = self.bounds.root().join(path);
        let found = real.symlink_metadata().ok().filter(fs::Metadata::is_dir)?;
        let is_worth = (LARGE.iter().any(|name| path.ends_with(name))
            || self.is_declared(path, None))
            && !OTHERS.iter().any(|name| path.ends_with(name))
            && !self.bounds.is_protected(path)
            && !self.bounds.boundary.protects_part_of(path)
            && real.canonicalize().is_ok_and(|resolved| resolved == real);
        is_worth.then(|| Time::changed(&found))
    }

    fn is_protected(&self, path: &Path) -> bool {
        RepoPath::new(path).is_ok_and(|path| self.bounds.boundary.protects(&path))
    }

    /// Whether the text of a command that starts in `dir` spells out a protected path in `cache`.
    fn names_protected(&self, dir: &Path, cache: &Path) -> bool {
        let (root, name) = (self.bounds.root(), cache.file_name().unwrap_or_default());
        let is_near = |word: &&str| {
            dir.starts_with(root.join(cache)) || Path::new(word).iter().any(|part| part == name)
        };
        let words =
            self.bounds.terms.text.split(|c: char| c.is_whitespace() || "'\"<>|&;()=,".contains(c));
        words.filter(is_near).any(|word| {
            let path = without_dots(&dir.join(word));
            path.strip_prefix(root)
                .is_ok_and(|path| path.starts_with(cache) && self.is_protected(path))
        })
    }

    /// The caches to open to a command that starts in `dir`. A write to an open cache is not
    /// judged, so one that is known to hold a protected file stays shut. A cache's top is listed
    /// only when that has changed, and git is asked only when the index or an ignore file has, so
    /// the cost does not grow with the tree.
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
        let wanted = |path: PathBuf| {
            let changed = seen.insert(path.clone()).then(|| self.worth_opening(&path))??;
            (!words.may_remove(&path) && !self.names_protected(dir, &path))
                .then_some((path, changed))
        };
        let found: Vec<_> = nearby.chain(learnt).filter_map(wanted).take(MOST_OPEN).collect();

        let protect = &self.bounds.project.config()?.guard.protect;
        let (mut stale, mut listed) = (Vec::new(), false);
        for (path, changed) in &found {
            let Known(known, _, listing) = memo.entry(self.key(path)).or_default();
            let basis = self.basis(path);
            if *known != basis {
                *known = basis;
                stale.push((path.as_path(), Ask::Whole));
            }
            if listing.changed != *changed || !protect.globs().eq(&listing.protect) {
                let mut entries = fs::read_dir(root.join(path)).into_iter().flatten().flatten();
                *listing = Listing {
                    changed: *changed,
                    protect: protect.globs().map(str::to_owned).collect(),
                    has_protected: entries
                        .any(|entry| self.is_protected(&path.join(entry.file_name()))),
                };
                listed = true;
            }
        }
        let ignored = untracked_and_ignored(root, &stale)?;
        for (path, _) in &stale {
            memo.entry(self.key(path)).or_default().1 = ignored.contains(*path);
        }
        if listed || !stale.is_empty() {
            self.save(&mut memo);
        }
        let open = found.iter().filter(|(path, _)| {
            memo.get(&self.key(path))
                .is_some_and(|Known(_, ignored, listing)| *ignored && !listing.has_protected)
        });
        Ok(open.map(|(path, _)| root.join(path)).collect())
    }

    /// Notes caches that a command has written, so that later commands find them wherever they are.
    pub(crate) fn learn(&self, paths: &BTreeSet<PathBuf>) {
        let mut worth = paths.iter().filter(|path| self.worth_opening(path).is_some()).peekable();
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
