//! A lane's ignored files, which no commit carries and which git deletes with the work tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use shepherd_policy::RepoPath;
use shepherd_project::{Boundary, Place, Project, resolve, resolve_entry};

use crate::caches::CacheRules;
use crate::runs::progress::View;
use crate::runs::run::Run;

impl View<'_> {
    /// Moves the ignored files in its tasks' `Touch` to the root's work tree, and the rest but for
    /// caches to a folder beside the lane, which it gives. Nothing is overwritten.
    pub(super) fn rescue_ignored(&self) -> Result<Option<PathBuf>> {
        let (run, tree) = (self.run, self.tree.root());
        let boundaries = self.own_items().map(|item| Boundary::new(&run.root, item.scope.clone()));
        let boundaries = boundaries.collect::<Result<Vec<_>>>()?;
        let caches = CacheRules::of(&run.root)?;
        let mut folders = (1..).map(|round: usize| format!("{}.kept-{round}", self.lane.name));
        let aside = folders.find(|name| !tree.with_file_name(name).exists()).unwrap_or_default();
        let aside = tree.with_file_name(aside);
        let (mut landed, mut moves) = (run.landed_ignored()?, Vec::new());
        let list = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
        for path in self.tree.git().paths(list)? {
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
            } else {
                moves.push((from, aside.join(path)));
            }
        }
        run.project.ledger()?.set_kv(&run.ignored_key(), &landed)?;
        for (from, to) in moves {
            make_room(&to).and_then(|()| fs::rename(&from, &to)).with_context(|| {
                format!("{} cannot be moved to {}", from.display(), to.display())
            })?;
        }
        Ok(aside.exists().then_some(aside))
    }
}

impl Run<'_> {
    /// Copies into a lane the ignored files that have landed, since their tasks' checks run there.
    pub(super) fn supply_ignored(&self, tree: &Project) -> Result<()> {
        for name in self.landed_ignored()? {
            for from in self.root.git().files_called(name.as_str()) {
                let to = tree.root().join(from.strip_prefix(self.root.root())?);
                if from.symlink_metadata().is_ok_and(|found| found.is_file()) && is_free(&to) {
                    let copied = make_room(&to).and_then(|()| fs::copy(&from, &to));
                    copied.with_context(|| format!("{} cannot be written", to.display()))?;
                }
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
    size(one).is_some_and(|own| size(other) == Some(own))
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
