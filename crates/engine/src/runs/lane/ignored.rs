//! A lane's ignored files, which no commit carries and which git deletes with the work tree.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use shepherd_policy::RepoPath;
use shepherd_project::layout::HOME;
use shepherd_project::ledger::Timestamp;
use shepherd_project::{Boundary, Place, Project, resolve, resolve_entry};
use shepherd_sandbox::{Kind, copy_entry, move_entry};

use super::prepare::Preparation;
use super::submodules;
use crate::caches::CacheRules;
use crate::runs::progress::View;
use crate::runs::run::Run;

/// Names, in the syntax of `.gitignore`, the ignored files that a new work tree gets a copy of.
pub(crate) const INCLUDE_FILE: &str = ".worktreeinclude";

/// The files of `main` that git ignores and [`INCLUDE_FILE`] names.
pub(crate) fn included(main: &Project) -> Result<Vec<PathBuf>> {
    if !main.root().join(INCLUDE_FILE).is_file() {
        return Ok(Vec::new());
    }
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-from", INCLUDE_FILE];
    let ignored = main.git().query(&["check-ignore", "-z", "--stdin"], &main.git().bytes(list)?)?;
    // A name that ends in a slash is another repository, or a lane.
    let names = ignored.split(|byte| *byte == 0).filter(|it| !it.is_empty() && !it.ends_with(b"/"));
    let paths = names.map(|name| PathBuf::from(OsStr::from_bytes(name)));
    Ok(paths.filter(|path| !path.starts_with(HOME)).collect())
}

/// The ignored files of `tree` and of its submodules, from its root.
fn ignored_files(tree: &Project) -> Result<Vec<PathBuf>> {
    let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
    let mut paths = tree.git().paths(list)?;
    for inner in submodules::checked_out(tree)? {
        let folder = inner.root().strip_prefix(tree.root())?;
        paths.extend(inner.git().paths(list)?.iter().map(|path| folder.join(path)));
    }
    Ok(paths)
}

/// When the file at `path` last changed in any way.
fn changed_at(path: &Path) -> Option<Timestamp> {
    let found = path.symlink_metadata().ok()?;
    Some(Timestamp(found.ctime() * 1_000_000 + found.ctime_nsec() / 1000))
}

/// Whether any ignored file of `tree` has been made or changed since `time`.
pub(super) fn any_changed_since(tree: &Project, time: Timestamp) -> Result<bool> {
    Ok(ignored_files(tree)?.iter().any(|path| changed_at(&tree.root().join(path)) > Some(time)))
}

impl View<'_> {
    /// Moves the ignored files in its tasks' `Touch` to the root's work tree, and the rest to a
    /// folder beside the lane, which it gives. Caches and what the set-up made stay behind, and
    /// nothing is overwritten.
    pub(super) fn rescue_ignored(&self) -> Result<Option<PathBuf>> {
        let (run, tree) = (self.run, self.tree.root());
        let boundaries = self.own_items().map(|item| Boundary::new(&run.root, item.scope.clone()));
        let boundaries = boundaries.collect::<Result<Vec<_>>>()?;
        let caches = CacheRules::of(&run.root)?;
        let mut folders = (1..).map(|round: usize| format!("{}.kept-{round}", self.lane.name));
        let aside = folders.find(|name| !tree.with_file_name(name).exists()).unwrap_or_default();
        let aside = tree.with_file_name(aside);
        let (mut landed, mut moves) = (run.landed_ignored()?, Vec::new());
        let setup = Preparation::of(&self.tree)?;
        for path in ignored_files(&self.tree)? {
            let (from, home) = (tree.join(&path), run.root.root().join(&path));
            let name = RepoPath::new(&path)?;
            let is_named = self.own_items().any(|item| item.scope.names_exactly(&name));
            if (!is_named && is_cached(tree, &path, &caches)) || is_copy(&from, &home) {
                continue;
            }
            let is_work = |bounds: &Boundary| bounds.place(&home) == Place::InScope;
            let replaces = landed.contains(&name) && home.is_file() && resolve(&home) == home;
            if boundaries.iter().any(is_work) && (replaces || is_free(&home)) {
                // An earlier lane's version gives way to that of a task which comes after it.
                moves.extend(replaces.then(|| (home.clone(), aside.join(path))));
                landed.insert(name);
                moves.push((from, home));
            } else if !changed_at(&from).is_some_and(|time| setup.was_running(time)) {
                moves.push((from, aside.join(path)));
            }
        }
        run.project.ledger()?.set_kv(&run.ignored_key(), &landed)?;
        for (from, to) in moves {
            make_room(&to).and_then(|()| move_entry(&from, &to, Kind::File)).with_context(
                || format!("{} cannot be moved to {}", from.display(), to.display()),
            )?;
        }
        Ok(aside.exists().then_some(aside))
    }
}

impl Run<'_> {
    /// Copies into a lane the ignored files that [`INCLUDE_FILE`] names, and those that have landed,
    /// since their tasks' checks run there. Nothing is overwritten.
    pub(super) fn supply_ignored(&self, tree: &Project) -> Result<()> {
        let (main, landed) = (self.root.root(), self.landed_ignored()?);
        let landed = landed.iter().flat_map(|name| self.root.git().files_called(name.as_str()));
        let landed = landed.filter(|file| file.symlink_metadata().is_ok_and(|it| it.is_file()));
        for from in included(&self.root)?.iter().map(|path| main.join(path)).chain(landed) {
            let to = tree.root().join(from.strip_prefix(main)?);
            if is_free(&to) {
                let copied = make_room(&to).and_then(|()| copy_entry(&from, &to));
                copied.with_context(|| format!("{} cannot be written", to.display()))?;
            }
        }
        Ok(())
    }

    fn landed_ignored(&self) -> Result<BTreeSet<RepoPath>> {
        Ok(self.project.ledger()?.kv(&self.ignored_key())?.unwrap_or_default())
    }

    fn ignored_key(&self) -> String {
        format!("run/{}/ignored", self.name())
    }
}

fn is_cached(tree: &Path, path: &Path, caches: &CacheRules) -> bool {
    let mut folders = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
    folders.any(|folder| caches.matches(folder, &tree.join(folder)))
}

fn is_copy(one: &Path, other: &Path) -> bool {
    let size = |file: &Path| Some(file.symlink_metadata().ok().filter(|it| it.is_file())?.len());
    let is_same_link = fs::read_link(one).is_ok_and(|own| fs::read_link(other).ok() == Some(own));
    is_same_link
        || size(one).is_some_and(|own| size(other) == Some(own))
            && fs::read(one).is_ok_and(|own| fs::read(other).is_ok_and(|theirs| own == theirs))
}

/// Whether nothing is at `path`, and no link or file is on the way to it.
fn is_free(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
        && resolve_entry(path) == path
}

fn make_room(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}
