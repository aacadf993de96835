//! Which build caches a staged command may write directly.
//!
//! An *open* cache is one in which every change is allowed, so it can be mounted into the view and
//! shared with other builds. Any other cache, such as the first `target/`, is staged and judged
//! file by file. Whether a cache is open never depends on the command's text.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Policy, Refusal, RepoPath, Rule};
use shepherd_project::{folder_of, is_called};
use shepherd_sandbox::fence::while_receiving;
use shepherd_sandbox::{Stamp, Time, write_atomically};

use crate::caches::{CacheRules, LARGE, MARKS, PYTHON_MARK, is_small};
use crate::confine::ignored::{Ask, untracked_and_ignored};
use crate::confine::terms::Bounds;

/// Each open cache is a mount, made for every command.
const MOST_OPEN: usize = 24;
/// Packages bring files with these extensions, as in `.env.example`. They hold no secret.
const SAMPLES: [&str; 3] = ["example", "sample", "template"];

/// The caches that commands have used, by absolute path. It spares each command a question to git
/// and a walk through the cache.
type Memo = BTreeMap<String, Known>;

#[derive(Default, Serialize, Deserialize)]
struct Known {
    /// The index and the ignore files, as they were when git was asked.
    rules: Vec<Option<Stamp>>,
    is_ignored: bool,
    /// When the cache's top last changed, and `[guard] protect`, as they were for the walk.
    walked: (Time, Vec<String>),
    has_protected: bool,
}

pub(crate) struct Caches<'a> {
    bounds: &'a Bounds<'a>,
    rules: CacheRules,
    memo: Memo,
    /// The actor's role writes no files. It may build, but no cache is open to it.
    pub(crate) is_for_reader: bool,
}

impl<'a> Caches<'a> {
    pub(crate) fn new(bounds: &'a Bounds<'a>) -> Result<Self> {
        let memo = fs::read(memo_file(bounds)).ok().and_then(|it| serde_json::from_slice(&it).ok());
        // A check writes as its task's writer, whoever asks for it.
        let role = bounds.terms.actor.role.filter(|_| !bounds.terms.is_check);
        Ok(Self {
            bounds,
            rules: CacheRules::of(bounds.project)?,
            memo: memo.unwrap_or_default(),
            is_for_reader: role.is_some_and(|role| !Policy::builtin().writes_files(role)),
        })
    }

    /// Whether the folder at `path` is a cache, if it is ignored. `staged` is the command's version
    /// of it, which counts only while the real folder has nothing to lose.
    pub(crate) fn looks_like_one(&self, path: &Path, staged: Option<&Path>) -> bool {
        let real = self.bounds.root().join(path);
        let stored = staged.filter(|_| is_empty(&real)).unwrap_or(&real);
        if !self.bounds.is_protected(path) {
            return self.rules.matches(path, stored);
        }
        // A Python environment is often called `.env`, which `.env*` is not meant for.
        stored.join(PYTHON_MARK).is_file()
            && self.bounds.boundary.is_protected_by_its_folder(&real.join(PYTHON_MARK))
    }

    /// The refusal of a new file at `path`, if it would turn a folder that already has files into a
    /// cache.
    pub(crate) fn declaring(&self, path: &Path) -> Option<Refusal> {
        let folder = MARKS.iter().any(|mark| is_called(path, mark)).then(|| folder_of(path))?;
        if self.looks_like_one(folder, None) {
            return None;
        }
        let real = self.bounds.root().join(folder);
        let entries = ignore::WalkBuilder::new(real).standard_filters(false).build();
        entries.flatten().find(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))?;
        let reason = "it would make a cache of a folder that already has files, and a cache's files \
            are deleted with no copy";
        let remedy = "If it is one, the user can list it in `[shell] caches`.";
        Some(Refusal::new(Rule::ProtectedPath, path.display(), reason, remedy))
    }

    /// Whether the folder, and whatever may be put in it, is untracked and ignored. Git is asked only
    /// if the index or an ignore file has changed since it last was.
    pub(crate) fn is_wholly_ignored(&mut self, path: &Path) -> Result<bool> {
        let (key, rules) = (self.key(path), self.ignore_files(path));
        if let Some(known) = self.memo.get(&key).filter(|known| known.rules == rules) {
            return Ok(known.is_ignored);
        }
        let ask = || untracked_and_ignored(self.bounds.root(), &[(path, Ask::Whole)]);
        let is_ignored = !while_receiving(ask)?.is_empty();
        // Assume that it holds protected files until a walk has shown otherwise.
        self.memo.insert(key, Known { rules, is_ignored, has_protected: true, ..Known::default() });
        self.save();
        Ok(is_ignored)
    }

    /// If the folder is a kind of cache that may be open, when its top last changed.
    fn worth_opening(&self, path: &Path) -> Option<Time> {
        let real = self.bounds.root().join(path);
        let found = real.symlink_metadata().ok().filter(fs::Metadata::is_dir)?;
        let is_worth = self.rules.matches(path, &real)
            && !is_small(path)
            && !self.bounds.is_protected(path)
            && !self.bounds.boundary.protects_part_of(path)
            && real.canonicalize().is_ok_and(|resolved| resolved == real);
        is_worth.then(|| Time::changed(&found))
    }

    /// Whether every change in this cache is allowed, mounted or not.
    pub(crate) fn is_open(&self, path: &Path) -> bool {
        !self.is_for_reader
            && self.memo.get(&self.key(path)).is_some_and(|it| it.is_ignored && !it.has_protected)
            && self.worth_opening(path).is_some()
    }

    /// Brings the memo up to date for a command that starts in `dir`, and gives the open caches.
    /// Git is asked only if the index or an ignore file has changed, and a cache is walked only if
    /// its top has.
    pub(crate) fn open(&mut self, dir: &Path) -> Result<Vec<PathBuf>> {
        let (root, config) = (self.bounds.root(), self.bounds.project.config()?);
        let configured = config.shell.caches.iter().map(|entry| entry.trim_matches('/'));
        let names: Vec<_> = LARGE.into_iter().chain(configured).collect();
        let around = dir.strip_prefix(root).unwrap_or(Path::new("")).ancestors();
        let nearby = around.flat_map(|folder| names.iter().map(move |name| folder.join(name)));
        let learnt = self.memo.keys().filter_map(|it| Path::new(it).strip_prefix(root).ok());
        let mut seen = BTreeSet::new();
        let wanted = |path: PathBuf| {
            let changed = seen.insert(path.clone()).then(|| self.worth_opening(&path))??;
            Some((path, changed))
        };
        let found = nearby.chain(learnt.map(PathBuf::from)).filter_map(wanted);
        let found: Vec<_> = found.take(MOST_OPEN).collect();

        let protect: Vec<_> = config.guard.protect.globs().map(str::to_owned).collect();
        let (mut stale, mut has_walked) = (Vec::new(), false);
        for (path, changed) in &found {
            let (rules, walked) = (self.ignore_files(path), (*changed, protect.clone()));
            let known = self.memo.entry(self.key(path)).or_default();
            if known.rules != rules {
                known.rules = rules;
                stale.push((path.as_path(), Ask::Whole));
            }
            if known.walked != walked {
                (known.walked, has_walked) = (walked, true);
                known.has_protected = has_protected(self.bounds, path);
            }
        }
        let ignored = untracked_and_ignored(root, &stale)?;
        for (path, _) in &stale {
            self.memo.entry(self.key(path)).or_default().is_ignored = ignored.contains(*path);
        }
        if has_walked || !stale.is_empty() {
            self.save();
        }
        Ok(found.into_iter().map(|(path, _)| path).filter(|path| self.is_open(path)).collect())
    }

    /// Remembers caches that a command has written, so that later commands find them wherever they
    /// start.
    pub(crate) fn learn(mut self, paths: &BTreeSet<PathBuf>) {
        let count = self.memo.len();
        for path in paths {
            if self.worth_opening(path).is_some() {
                self.memo.entry(self.key(path)).or_default();
            }
        }
        if self.memo.len() > count {
            self.save();
        }
    }

    /// The stamps of the files that decide whether `path` is untracked and ignored.
    fn ignore_files(&self, path: &Path) -> Vec<Option<Stamp>> {
        let project = self.bounds.project;
        let rules = path.ancestors().map(|folder| project.root().join(folder).join(".gitignore"));
        let files = [project.git_dir().join("index"), project.common_dir().join("info/exclude")];
        files.into_iter().chain(rules).map(|file| Stamp::at(&file).ok().flatten()).collect()
    }

    fn key(&self, path: &Path) -> String {
        self.bounds.root().join(path).to_string_lossy().into_owned()
    }

    /// A lost memo is only worked out again, so a failure is not an error.
    fn save(&mut self) {
        self.memo.retain(|path, _| Path::new(path).is_dir());
        if let Ok(bytes) = serde_json::to_vec(&self.memo) {
            let _ = write_atomically(&memo_file(self.bounds), &bytes);
        }
    }
}

fn memo_file(bounds: &Bounds) -> PathBuf {
    bounds.project.state_dir().join("caches.json")
}

/// Whether there is no folder here, or one with nothing in it.
fn is_empty(folder: &Path) -> bool {
    fs::read_dir(folder).map_or_else(|_| !folder.is_dir(), |mut entries| entries.next().is_none())
}

/// Whether a protected file in a cache is only a package's sample.
pub(crate) fn is_sample(path: &Path) -> bool {
    SAMPLES.iter().any(|sample| path.extension() == Some(sample.as_ref()))
}

fn has_protected(bounds: &Bounds, cache: &Path) -> bool {
    let entries =
        ignore::WalkBuilder::new(bounds.root().join(cache)).standard_filters(false).build();
    entries.flatten().any(|entry| {
        let path = entry.path().strip_prefix(bounds.root()).unwrap_or(cache);
        !is_sample(path) && RepoPath::new(path).is_ok_and(|path| bounds.boundary.protects(&path))
    })
}
