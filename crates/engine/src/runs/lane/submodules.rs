//! A lane's submodules. Each is a clone of the main tree's, so that it needs no network and has the
//! commits that were never pushed.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use shepherd_project::Project;

use super::git;

/// What a submodule's filters need of its git folder.
const FILTER_FOLDERS: [&str; 2] = ["git-crypt", "lfs"];

/// The path of each submodule of `tree`, and the commit that it is pinned to.
fn pinned(tree: &Project) -> Result<Vec<(PathBuf, String)>> {
    if !tree.root().join(".gitmodules").exists() {
        return Ok(Vec::new());
    }
    let entries = tree.git().items(["ls-files", "-z", "--stage"])?;
    let pin = |entry: &String| {
        let (commit, path) = entry.strip_prefix("160000 ")?.split_once(" 0\t")?;
        Some((path.into(), commit.to_owned()))
    };
    Ok(entries.iter().filter_map(pin).collect())
}

/// The submodules that are checked out in `tree`, at any depth.
pub(super) fn checked_out(tree: &Project) -> Result<Vec<Project>> {
    let mut all = Vec::new();
    for inner in pinned(tree)?.iter().filter_map(|(path, _)| Project::at(&tree.root().join(path))) {
        all.extend(checked_out(&inner)?);
        all.push(inner);
    }
    Ok(all)
}

fn has(repository: &Project, commit: &str) -> bool {
    repository.git().bytes(["cat-file", "-e", &format!("{commit}^{{commit}}")]).is_ok()
}

fn fetch(into: &Project, from: &Project, refspec: &str) -> Result<String> {
    let fetch = ["-c", "protocol.file.allow=always", "fetch", "--quiet", "--no-recurse-submodules"];
    git(into, fetch.map(OsStr::new).into_iter().chain([from.root().as_ref(), refspec.as_ref()]))
}

/// Checks out in `tree` each submodule that `main` has checked out, at the commit that `tree` pins.
pub(super) fn bring(main: &Project, tree: &Project) -> Result<()> {
    for (path, commit) in pinned(tree)? {
        let Some(source) = Project::at(&main.root().join(&path)) else { continue };
        bring_one(&source, tree, tree.root().join(&path), &commit).with_context(|| {
            format!(
                "the lane cannot be given the submodule {}; run `git submodule update --init \
                 --recursive` in {}, and try again",
                path.display(),
                main.root().display()
            )
        })?;
    }
    Ok(())
}

fn bring_one(source: &Project, tree: &Project, root: PathBuf, commit: &str) -> Result<()> {
    if Project::at(&root).is_none() {
        let clone = "-c protocol.file.allow=always clone --quiet --no-checkout --origin=origin --";
        git(tree, clone.split(' ').map(OsStr::new).chain([source.root().as_ref(), root.as_ref()]))?;
    }
    let own = Project::at(&root).context("git made no clone")?;
    let is_new = !own.git_dir().join("index").exists();
    if is_new {
        let shared =
            ["config", "--local", "-z", "--get-regexp", r"^(filter\.|remote\.origin\.url$)"];
        let settings = source.git().items(shared).unwrap_or_default();
        for (key, value) in settings.iter().filter_map(|setting| setting.split_once('\n')) {
            git(&own, ["config", key, value])?;
        }
        for name in FILTER_FOLDERS {
            let (folder, link) = (source.common_dir().join(name), own.git_dir().join(name));
            if folder.exists() && fs::symlink_metadata(&link).is_err() {
                std::os::unix::fs::symlink(folder, link)?;
            }
        }
    }
    // A commit that was made in the lane stays checked out.
    if is_new || own.head().is_some_and(|head| head != commit && has(source, &head)) {
        if !has(&own, commit) {
            fetch(&own, source, commit)?;
        }
        git(&own, ["checkout", "--quiet", "--no-recurse-submodules", "--detach", commit])?;
    }
    bring(source, &own)
}

/// Copies the commits that were made in a lane's submodules to the main tree's, under `name`, since
/// the lane's clones go with it.
pub(super) fn save_commits(main: &Project, tree: &Project, name: &str) -> Result<()> {
    for own in checked_out(tree)? {
        let path = own.root().strip_prefix(tree.root())?;
        let source = Project::at(&main.root().join(path));
        let tips =
            own.git().text(["rev-parse", "HEAD", "--branches", "--tags", "--glob=stash*"])?;
        let Some(source) = source else {
            let unpushed = own.git().text(["rev-list", "-1", "--all", "--not", "--remotes"])?;
            ensure!(unpushed.is_empty(), "only it has the commits in {}", path.display());
            continue;
        };
        for tip in tips.lines().filter(|tip| !has(&source, tip)) {
            fetch(&source, &own, &format!("{tip}:refs/{name}/{tip}"))?;
        }
    }
    Ok(())
}
