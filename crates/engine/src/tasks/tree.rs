//! What a work tree holds, and what has changed in it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use shepherd_contract::layout::{Format, Location};
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::layout::{LANES, RUNS, STATE};
use shepherd_project::{Git, Project};

use crate::digest::for_task;
use crate::jobs::keel::MANIFEST;
use crate::jobs::plans;

pub(crate) type Digests = BTreeMap<RepoPath, String>;

/// A summary of what is at `path`: its content and whether it is executable.
pub(crate) fn digest(project: &Project, path: &RepoPath) -> String {
    let files = project.git().files_called(path.as_str());
    if files.is_empty() { "absent".into() } else { files.iter().map(|it| for_task(it)).join(" ") }
}

pub(crate) fn digests(project: &Project, paths: impl IntoIterator<Item = RepoPath>) -> Digests {
    paths.into_iter().map(|path| (path.clone(), digest(project, &path))).collect()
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
fn listed(project: &Project, scope: &Scope, prefix: &Path) -> Result<Vec<RepoPath>> {
    let mut found = Vec::new();
    let [staged, others] =
        project.git().listings([&["ls-files", "-z", "--stage"], &Git::UNTRACKED])?;
    let staged = staged
        .iter()
        .filter_map(|entry| Some((entry.split_once('\t')?.1, entry.starts_with("160000"))));
    for (name, nested) in
        staged.chain(others.iter().map(|name| (name.as_str(), name.ends_with('/'))))
    {
        let path = RepoPath::new(prefix.join(name))?;
        if !nested {
            found.extend(scope.contains(&path).then_some(path));
        } else if Scope::new([format!("{path}/")])
            .is_ok_and(|inside| inside.overlap_given(scope, &|_| false).is_some())
            && !is_bookkeeping(&path)
        {
            for inner in project.git().files_called(name).iter().filter_map(|at| Project::at(at)) {
                found.extend(listed(&inner, scope, path.as_ref())?);
            }
        }
    }
    Ok(found)
}

/// The files in `scope`. Ignored files count only if the scope spells them out, and no plan
/// counts, since ticks and reports are written there after the checks have run.
pub(crate) fn content(project: &Project, scope: &Scope) -> Result<Digests> {
    let scope = &*project.folded(scope);
    let spelled = scope.globs().chain(scope.spelled_paths());
    let mut files: Vec<_> = spelled.filter_map(|glob| RepoPath::new(glob).ok()).collect();
    files.retain(|path| scope.contains(path) && project.root().join(path).is_file());
    files.extend(listed(project, scope, Path::new(""))?);
    let is_plan = is_plan(project)?;
    let files = files.into_iter().filter(|path| !is_bookkeeping(path) && !is_plan(path));
    Ok(digests(project, files).into_iter().filter(|(_, digest)| digest != "absent").collect())
}

/// Tells which paths are plans, in which ticks and reports are written after the checks have run.
pub(crate) fn is_plan(project: &Project) -> Result<impl Fn(&RepoPath) -> bool> {
    let worked_on = plans::stored(project)?;
    Ok(move |path: &RepoPath| {
        let path = path.as_str();
        (path.ends_with("/tasks.md") && Location::of(path).format() == Format::OpenSpec)
            || worked_on.values().any(|plan| plan == path)
    })
}

/// One hash of the commit and of all that differs from it, but for plans.
pub(crate) fn state(project: &Project) -> Result<String> {
    state_from(project, head(project)?)
}

/// Whether the work tree holds what it did when its [`state`] was `earlier`, committed since or not.
pub(crate) fn is_unchanged(project: &Project, earlier: &str) -> Result<bool> {
    let commit = earlier.get(..head(project)?.len()).unwrap_or_default();
    Ok(state_from(project, commit.to_owned()).is_ok_and(|now| now == earlier))
}

fn state_from(project: &Project, commit: String) -> Result<String> {
    let is_plan = is_plan(project)?;
    let changed = changed_since(project, &commit)?.into_iter().filter(|path| !is_plan(path));
    Ok(commit + &hash(&digests(project, changed)))
}

/// One hash for a set of files.
pub(crate) fn hash(files: &Digests) -> String {
    crate::digest::of_texts(files.iter().flat_map(|(path, it)| [path.as_str(), "\0", it, "\0"]))
}

/// The commit at which the present branch left `reference`.
pub(crate) fn fork_point(project: &Project, reference: &str) -> Result<String> {
    project.git().text(["merge-base", "--end-of-options", reference, "HEAD"]).with_context(|| {
        format!(
            "`{reference}` is no commit that shares history with HEAD; in a shallow clone, fetch \
             more history"
        )
    })
}

/// The paths at which the work tree differs from `commit`. A rename counts at both ends.
pub(crate) fn changed_since(project: &Project, commit: &str) -> Result<BTreeSet<RepoPath>> {
    let mut changed = paths(changed_files(project, commit)?)?;
    changed.retain(|path| !is_bookkeeping(path));
    Ok(changed)
}

/// Git lists a submodule as one path. That stays only where its files cannot be compared, as when
/// it is new or not checked out.
fn changed_files(project: &Project, commit: &str) -> Result<BTreeSet<String>> {
    let git = project.git();
    let mut names = git.changed_since(commit, &[])?;
    if !project.root().join(".gitmodules").exists() {
        return Ok(names);
    }
    // Git's default would leave out a submodule that has only gained untracked files.
    let diff = ["-c", "diff.ignoreSubmodules=none", "diff", "--name-only", "-z", commit, "--"];
    names.extend(git.items(diff)?);
    let within = |name: &str| {
        let inner = Project::at(&project.root().join(name))?;
        let pinned = git.text(["rev-parse", &format!("{commit}:{name}")]).ok()?;
        let files = changed_files(&inner, &pinned).ok()?;
        Some(files.iter().map(|file| format!("{name}/{file}")).collect())
    };
    Ok(names.into_iter().flat_map(|name| within(&name).unwrap_or_else(|| vec![name])).collect())
}

/// The present commit or, before the first, the empty tree.
pub(crate) fn head(project: &Project) -> Result<String> {
    project.head().map_or_else(|| project.git().text(["hash-object", "-t", "tree", "--stdin"]), Ok)
}
