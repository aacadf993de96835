//! From the files that a piece of work changed to the edits that make each variant.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shepherd_policy::{RepoPath, Scope, ScopeError};

use super::Variant;
use super::mixed::Mixed;
use super::test_files::{manifests, runner_config};

/// No language or data format reads this without an error, and it has no word for a search to find.
const SPOILT: &[u8] = b")]} \"' ?! {[(\n";

/// What sort of entry a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileKind {
    /// An ordinary file.
    Plain,
    /// An executable one.
    Program,
    /// A symlink, whose bytes are its target.
    Link,
}

/// A file at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileVersion {
    /// What sort of entry it is.
    pub kind: FileKind,
    /// Its content.
    #[serde(with = "hex")]
    pub bytes: Vec<u8>,
}

/// What to put at each path. None removes the file.
pub type Edits = BTreeMap<RepoPath, Option<FileVersion>>;

/// A file that the work added, changed or deleted.
#[derive(Clone, Debug)]
pub struct Revision {
    /// Where it is.
    pub path: RepoPath,
    /// What it was at the start.
    pub old: Option<FileVersion>,
    /// What it is now.
    pub new: Option<FileVersion>,
}

/// The variants of one piece of work.
#[derive(Debug, Default)]
pub struct Variants {
    old_tests: Edits,
    old_source: Edits,
    broken: Edits,
    control: Edits,
    main_tree: Edits,
    /// The job was to change tests and nothing else, so doing that weakens nothing.
    pub may_change_only_tests: bool,
    /// A changed source file with tests inside that cannot be taken out.
    pub(super) hides_tests: Option<RepoPath>,
}

impl Variants {
    /// `tests` are the project's test files, `had_tests` says whether it had any before the work,
    /// and `commands` are the checks.
    pub fn of(
        work: &[Revision],
        tests: &Scope,
        had_tests: bool,
        commands: &[String],
    ) -> Result<Self, ScopeError> {
        let (mut variants, mut added_tests) = (Self::default(), Vec::new());
        let runs_doctests = commands.iter().any(|command| command.contains("doctest"));
        for file in work {
            if !tests.contains(&file.path) && !configures_vitest(file) {
                variants.add_source(file, runs_doctests);
            } else if file.old.is_some() {
                variants.old_tests.insert(file.path.clone(), file.old.clone());
            } else {
                added_tests.push(&file.path);
            }
        }
        // A new config file for the test runner could make it skip old tests. So the old-tests
        // variant drops that file, and the new tests, which may need it. It keeps them if a check
        // names one.
        let config = runner_config()?;
        let is_named = |path: &&RepoPath| commands.iter().any(|it| it.contains(path.as_str()));
        if had_tests
            && added_tests.iter().any(|path| config.contains(path))
            && !added_tests.iter().any(is_named)
        {
            variants.old_tests.extend(added_tests.into_iter().map(|path| (path.clone(), None)));
        }
        let spoil =
            |file: &Revision| Some((file.path.clone(), Some(spoilt_copy(file.new.as_ref()?))));
        let is_source = |file: &&Revision| {
            variants.old_source.is_empty() || variants.old_source.contains_key(&file.path)
        };
        let spoilt: Edits = work.iter().filter(is_source).filter_map(spoil).collect();
        // A spoilt manifest fails any build, which would not show that the checks notice the work.
        // So manifests are spoilt only if nothing else changed.
        let manifests = manifests()?;
        // Tools look for settings in every folder above their own, and a lane lies in the main tree.
        let is_code = |file: &&Revision| {
            variants.old_source.contains_key(&file.path)
                && !manifests.contains(&file.path)
                && !is_inherited(file.path.as_str())
        };
        let spoil_old =
            |file: &Revision| Some((file.path.clone(), Some(spoilt_copy(file.old.as_ref()?))));
        variants.main_tree = work.iter().filter(is_code).filter_map(spoil_old).collect();
        let (manifests, others): (Edits, Edits) =
            spoilt.into_iter().partition(|(path, _)| manifests.contains(path));
        variants.broken = if others.is_empty() { manifests } else { others };
        Ok(variants)
    }

    fn add_source(&mut self, Revision { path, old, new }: &Revision, runs_doctests: bool) {
        let parts = |file: &Option<FileVersion>| Mixed::of(path.as_str(), &file.as_ref()?.bytes);
        let (mut old_tests, mut old_source) = (None, Some(old.clone()));
        let before = parts(old);
        if let (Some(before), Some(now), Some(file)) = (&before, parts(new), new) {
            let text = |text: String| Some(FileVersion { kind: file.kind, bytes: text.into() });
            match before.compare(&now) {
                (_, true) => {}
                (true, false) => (old_tests, old_source) = (Some(old.clone()), None),
                (false, false) => {
                    old_tests = now.with_tests_of(before).map(text);
                    old_source = before.with_tests_of(&now).map(text).or(old_source);
                }
            }
        }
        let whole = old.as_ref().map(|old| String::from_utf8_lossy(&old.bytes));
        let source = before.as_ref().map(Mixed::source_text).or(whole.as_deref());
        let is_test = |line: &str| {
            ["#[test]", "if (import.meta.vitest"].iter().any(|mark| line.starts_with(mark))
                || (runs_doctests && line.starts_with(">>> "))
        };
        if old_source.is_some() && source.unwrap_or_default().lines().map(str::trim).any(is_test) {
            self.hides_tests = Some(path.clone());
        }
        self.old_tests.extend(old_tests.map(|file| (path.clone(), file)));
        self.old_source.extend(old_source.map(|file| (path.clone(), file)));
    }

    /// What turns the work into `variant`.
    pub fn edits(&self, variant: Variant) -> &Edits {
        match variant {
            Variant::OldTests => &self.old_tests,
            Variant::OldSource => &self.old_source,
            Variant::Broken => &self.broken,
            Variant::Control => &self.control,
            Variant::MainTree => &self.main_tree,
        }
    }
}

fn spoilt_copy(file: &FileVersion) -> FileVersion {
    let kind = if file.kind == FileKind::Program { FileKind::Program } else { FileKind::Plain };
    FileVersion { kind, bytes: SPOILT.into() }
}

/// Whether `path` may hold settings that apply to every folder beneath the root.
fn is_inherited(path: &str) -> bool {
    let is_data = [".toml", ".json", ".yaml", ".yml", ".ini", ".cfg", ".work", ".props"];
    let is_settings = is_data.iter().any(|end| path.ends_with(end)) || path.contains(".config.");
    path.starts_with('.') || (!path.contains('/') && is_settings)
}

/// Vitest's settings are often a part of Vite's, which are a program and cannot be taken apart.
fn configures_vitest(file: &Revision) -> bool {
    let name = file.path.as_str().rsplit('/').next().unwrap_or_default();
    let has_tests = |it: &FileVersion| String::from_utf8_lossy(&it.bytes).contains("test:");
    name.starts_with("vite.config.") && file.old.iter().chain(&file.new).any(has_tests)
}
