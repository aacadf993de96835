//! What a work tree holds, and what has changed in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use shepherd_contract::layout::CHANGES;
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::Project;
use shepherd_project::layout::{LANES, RUNS, STATE};

use crate::keel::MANIFEST;

/// Each file's digest.
pub(crate) type Digests = BTreeMap<RepoPath, String>;

/// A summary of what is at `path`: its content and whether it is executable.
pub(crate) fn digest(project: &Project, path: &RepoPath) -> String {
    let (file, mut hasher) = (project.root().join(path), Sha256::new());
    let Ok(found) = file.symlink_metadata() else { return "absent".into() };
    let kind = if found.is_symlink() {
        fs::read_link(&file)
            .map(|target| hasher.update(target.as_os_str().as_bytes()))
            .map(|()| "link")
    } else if found.is_file() {
        let copied = File::open(&file).and_then(|mut file| io::copy(&mut file, &mut hasher));
        copied.map(|_| if found.mode() & 0o100 == 0 { "file" } else { "program" })
    } else {
        return "other".into();
    };
    match kind {
        Ok(kind) => format!("{kind}:{}", hex::encode(hasher.finalize())),
        Err(_) => format!("unreadable:{}:{}.{}", found.size(), found.ctime(), found.ctime_nsec()),
    }
}

/// Whether Shepherd or Keel keeps its own records at `path`.
pub(crate) fn is_bookkeeping(path: &RepoPath) -> bool {
    let under = |dir: &str| Path::new(path.as_str()).starts_with(dir);
    [MANIFEST, STATE, RUNS, LANES].into_iter().any(under)
}

pub(crate) fn paths(names: impl IntoIterator<Item = String>) -> Result<BTreeSet<RepoPath>> {
    names.into_iter().filter(|name| !name.is_empty()).map(|name| Ok(RepoPath::new(name)?)).collect()
}

/// The files that git tracks or would track, those of submodules included.
fn listed(
    project: &Project,
    scope: &Scope,
    prefix: &Path,
    found: &mut Vec<RepoPath>,
) -> Result<()> {
    let staged = project.git().items(["ls-files", "-z", "--stage"])?;
    let staged = staged
        .iter()
        .filter_map(|entry| Some((entry.split_once('\t')?.1, entry.starts_with("160000"))));
    let others = project.git().items(["ls-files", "-z", "--others", "--exclude-standard"])?;
    for (name, nested) in
        staged.chain(others.iter().map(|name| (name.as_str(), name.ends_with('/'))))
    {
        let path = RepoPath::new(prefix.join(name))?;
        if !nested {
            found.extend(scope.contains(&path).then_some(path));
        } else if Scope::new([format!("{path}/")])
            .is_ok_and(|inside| inside.overlap(scope).is_some())
            && !is_bookkeeping(&path)
            && let Some(inner) = Project::at(&project.root().join(name))
        {
            listed(&inner, scope, path.as_ref(), found)?;
        }
    }
    Ok(())
}

/// The files in `scope`. Ignored files count only if the scope spells them out, and no `tasks.md`
/// counts, since ticks and reports are written there after the checks have run.
pub(crate) fn content(project: &Project, scope: &Scope) -> Result<Digests> {
    let mut files: Vec<_> = scope.globs().filter_map(|glob| RepoPath::new(glob).ok()).collect();
    files.retain(|path| scope.contains(path) && project.root().join(path).is_file());
    listed(project, scope, Path::new(""), &mut files)?;
    let is_plan = |path: &RepoPath| {
        path.as_str().starts_with(CHANGES) && path.as_str().ends_with("/tasks.md")
    };
    let files = files.into_iter().filter(|path| !is_bookkeeping(path) && !is_plan(path));
    Ok(files
        .map(|path| (digest(project, &path), path))
        .filter(|(digest, _)| digest != "absent")
        .map(|(d, p)| (p, d))
        .collect())
}

/// One hash for a set of files.
pub(crate) fn hash(files: &Digests) -> String {
    let add = |hasher: Sha256, (path, digest): (&RepoPath, &String)| {
        hasher.chain_update(format!("{path}\0{digest}\0"))
    };
    hex::encode(files.iter().fold(Sha256::new(), add).finalize())
}

/// The commit at which the present branch left `reference`.
pub(crate) fn fork_point(project: &Project, reference: &str) -> Result<String> {
    project.git().text(["merge-base", "--end-of-options", reference, "HEAD"]).with_context(|| {
        format!("`{reference}` is no commit that shares history with HEAD; in a shallow clone, fetch more history")
    })
}

/// The paths at which the work tree differs from `commit`. A rename counts at both ends.
pub(crate) fn changed_since(project: &Project, commit: &str) -> Result<BTreeSet<RepoPath>> {
    let mut changed = paths(project.git().changed_since(commit, &[])?)?;
    changed.retain(|path| !is_bookkeeping(path));
    Ok(changed)
}

/// The present commit or, before the first, the empty tree.
pub(crate) fn head(project: &Project) -> Result<String> {
    let git = project.git();
    git.text(["rev-parse", "--verify", "HEAD"])
        .or_else(|_| git.text(["hash-object", "-t", "tree", "--stdin"]))
}

/// The latest moves of `HEAD`, newest first, as commit, time and cause.
fn moves(project: &Project, count: &str) -> Vec<String> {
    let args = [
        "log",
        "--walk-reflogs",
        "--no-show-signature",
        "-z",
        "--date=unix",
        "--format=%H %gd %gs",
        "-n",
        count,
    ];
    project.git().items(args).unwrap_or_default()
}

/// A work tree at the start of a task.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Baseline {
    pub(crate) commit: String,
    last_move: Option<String>,
    dirty: Digests,
}

impl Baseline {
    pub(crate) fn take(project: &Project) -> Result<Self> {
        let commit = head(project)?;
        let dirty = changed_since(project, &commit)?
            .into_iter()
            .map(|path| (path.clone(), digest(project, &path)))
            .collect();
        Ok(Self { commit, last_move: moves(project, "1").pop(), dirty })
    }

    /// The paths whose content is not what it was.
    pub(crate) fn changes(&self, project: &Project) -> Result<BTreeSet<RepoPath>> {
        let mut changed = changed_since(project, &self.commit)?;
        changed.extend(self.dirty.keys().cloned());
        changed.retain(|path| {
            self.dirty.get(path).is_none_or(|before| *before != digest(project, path))
        });
        Ok(changed)
    }

    /// The paths that changed only because `HEAD` moved to commits which were not made here.
    pub(crate) fn pulled(&self, project: &Project) -> Result<BTreeSet<RepoPath>> {
        let now = head(project)?;
        let mut recent = moves(project, "1000");
        recent.truncate(
            recent
                .iter()
                .position(|entry| Some(entry) == self.last_move.as_ref())
                .unwrap_or(recent.len()),
        );
        // With no reflog, a pull cannot be told from a commit.
        if now == self.commit || recent.is_empty() {
            return Ok(BTreeSet::new());
        }
        let made_here = recent.iter().filter_map(|entry| {
            let [commit, _, cause] = entry.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let brought = ["pull", "merge", "rebase", "checkout", "reset", "commit (merge)"];
            (!brought.iter().any(|verb| cause.starts_with(verb))).then_some(commit)
        });
        let made_here: Vec<_> = made_here.collect();
        let mut local = changed_since(project, &now)?;
        if !made_here.is_empty() {
            let show = [
                "log",
                "--no-walk",
                "--no-show-signature",
                "--format=",
                "--name-only",
                "-z",
                "--no-renames",
            ];
            local.extend(paths(project.git().items([&show, &made_here[..], &["--"]].concat())?)?);
        }
        Ok(&paths(project.git().changed_between(&self.commit, &now)?)? - &local)
    }
}
