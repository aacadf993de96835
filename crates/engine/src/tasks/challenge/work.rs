//! The files that a task changed, each as it was and as it is.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use shepherd_contract::challenge::{Edits, Revision};
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::ledger::{Attempt, Part};
use shepherd_project::{Project, resolve_entry};

use crate::confine::read_version;
use crate::tasks::attribution::baseline;
use crate::tasks::tree;

/// How much of what was uncommitted at a task's start is kept in the ledger.
const KEPT_BYTES: usize = 8 << 20;
const MAX_FILES: usize = 2000;

/// A piece of work.
pub(crate) struct Work {
    /// The commit that it started from.
    commit: String,
    paths: BTreeSet<RepoPath>,
    /// The files that differed from that commit at the start.
    dirty: BTreeSet<RepoPath>,
    /// Those of them whose content was kept.
    kept: Edits,
}

/// Keeps the files in `Touch` that were uncommitted at the start, since git cannot give them back.
pub(crate) fn keep_originals(project: &Project, attempt: &Attempt) -> Result<()> {
    let ledger = project.ledger()?;
    let mut kept: Edits = ledger.attempt_part(attempt, Part::Originals)?.unwrap_or_default();
    let mut room = KEPT_BYTES;
    for (path, digest) in baseline(project, attempt)?.dirty {
        if attempt.scope.contains(&path)
            && let Ok(version) = read_version(&project.root().join(&path))
            && let Some(left) = room.checked_sub(version.as_ref().map_or(0, |it| it.bytes.len()))
            && tree::digest(project, &path) == digest
        {
            room = left;
            kept.insert(path, version);
        }
    }
    Ok(ledger.set_attempt_part(attempt, Part::Originals, &kept)?)
}

impl Work {
    /// What differs from `commit` within `scope`.
    pub(crate) fn since(project: &Project, commit: &str, scope: &Scope) -> Result<Self> {
        let mut paths = tree::changed_since(project, commit)?;
        let is_plan = tree::is_plan(project)?;
        paths.retain(|path| scope.contains(path) && !is_plan(path));
        Ok(Self { commit: commit.into(), paths, dirty: BTreeSet::new(), kept: Edits::new() })
    }

    /// What has changed in `Touch` since `attempt` started, but for what a pull brought.
    pub(crate) fn of(project: &Project, attempt: &Attempt) -> Result<Self> {
        let baseline = baseline(project, attempt)?;
        let changes = baseline.changes(project)?;
        let pulled = baseline.pulled(project, &changes)?;
        let mut paths = &changes - &pulled;
        let is_plan = tree::is_plan(project)?;
        paths.retain(|path| attempt.scope.contains(path) && !is_plan(path));
        if !pulled.is_empty() {
            // If a pull changed one of the work's files, restoring that file alone could break the
            // build, and the challenge would prove nothing.
            let moved = tree::paths(project.git().changed_between(&baseline.commit, "HEAD")?)?;
            ensure!(moved.is_disjoint(&paths), "the work is mixed with commits that were pulled");
        }
        let kept = project.ledger()?.attempt_part(attempt, Part::Originals)?.unwrap_or_default();
        let dirty = baseline.dirty.into_keys().collect();
        Ok(Self { commit: baseline.commit, paths, dirty, kept })
    }

    /// Whether there was any file of `tests` at the start.
    pub(super) fn had_any(&self, project: &Project, tests: &Scope) -> Result<bool> {
        let committed =
            project.git().items(["ls-tree", "-r", "-z", "--name-only", &self.commit])?;
        let committed = committed.iter().flat_map(RepoPath::new);
        Ok(committed.chain(self.dirty.iter().cloned()).any(|path| tests.contains(&path)))
    }

    /// An error says why the start cannot be restored.
    pub(super) fn revisions(&self, project: &Project) -> Result<Vec<Revision>> {
        ensure!(!self.paths.is_empty(), "no file in Touch has changed since the start");
        ensure!(self.paths.len() <= MAX_FILES, "the work changed over {MAX_FILES} files");
        let (root, folder) = (project.root(), tempfile::tempdir()?);
        self.check_out(project, folder.path())?;
        let revision = |path: &RepoPath| {
            let file = root.join(path);
            let mut above = file.ancestors().skip(1).take_while(|folder| *folder != root);
            ensure!(!above.any(|it| it.join(".git").exists()), "{path} is in a submodule");
            ensure!(resolve_entry(&file) == file, "{path} is now behind a symlink");
            ensure!(!path.as_str().contains(char::REPLACEMENT_CHARACTER), "{path} is not UTF-8");
            let old = if self.dirty.contains(path) {
                let lost = || format!("{path} was uncommitted at the start, and was not kept");
                self.kept.get(path).with_context(lost)?.clone()
            } else {
                read_version(&folder.path().join("files").join(path))?
            };
            Ok(Revision { path: path.clone(), old, new: read_version(&file)? })
        };
        self.paths.iter().map(revision).collect()
    }

    /// Has git write the files as they were committed under `folder/files`, through an index of its
    /// own, so that they get their modes, line endings and filters.
    fn check_out(&self, project: &Project, folder: &Path) -> Result<()> {
        let (git, list) = (project.git(), folder.join("list"));
        let args = ["ls-tree", "-r", "-z", &self.commit, "--"].into_iter();
        let committed = git.bytes(args.chain(self.paths.iter().map(RepoPath::as_str)))?;
        if committed.is_empty() {
            return Ok(());
        }
        fs::write(&list, committed)?;
        let prefix = format!("--prefix={}/", folder.join("files").display());
        for args in [["update-index", "-z", "--index-info"], ["checkout-index", "--all", &prefix]] {
            let own = ["-c", "core.splitIndex=false", "-c", "core.hooksPath=/dev/null"];
            let mut command = git.command(own.iter().chain(&args));
            command.env("GIT_INDEX_FILE", folder.join("index")).stdin(File::open(&list)?);
            let output = command.output()?;
            let said = String::from_utf8_lossy(&output.stderr);
            ensure!(output.status.success(), "git cannot give the old files: {}", said.trim());
        }
        Ok(())
    }
}
