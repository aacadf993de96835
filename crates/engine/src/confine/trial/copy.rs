//! A throwaway copy of a work tree, for systems that have no staged view.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use shepherd_contract::challenge::Edits;
use shepherd_project::layout::{LANES, STATE};
use shepherd_project::{Git, Project, resolve};
use shepherd_sandbox::{Launch, copy_entry};

use super::files::{read_version, write};
use super::outside::{CARGO_DIRS, Outside};
use crate::caches::PYTHON_MARK;

const MAX_BYTES: u64 = 2 << 30;
const MAX_FILES: usize = 200_000;

/// The files that mark a folder of build output. It is left out, since it holds the real tree's
/// path.
const BUILT: [&str; 2] = ["CACHEDIR.TAG", "CMakeCache.txt"];

pub(super) struct TreeCopy {
    root: PathBuf,
    /// What takes the last variant back to the work. One copy serves every variant, so that only the
    /// first builds from nothing.
    undo: Edits,
}

impl TreeCopy {
    /// Copies the tree with its ignored files, such as installed packages, which checks need.
    pub(super) fn make(
        project: &Project,
        scratch: &Path,
        outside: &Outside,
        commands: &[String],
    ) -> Result<Self> {
        let (real, root) = (project.root(), resolve(scratch).join("tree"));
        if let Some(folder) = outside.named.first() {
            bail!("they may write in {}, which a copy would share", folder.display());
        }
        let shown = real.to_string_lossy();
        ensure!(!commands.iter().any(|it| it.contains(&*shown)), "they name the real work tree");
        let paths = entries(project)?;
        let clone = ["clone", "--quiet", "--shared", "--no-checkout", "--template="].map(Path::new);
        project.git().bytes(clone.into_iter().chain([real, &root]))?;
        // This fails only where there is no commit, and then there is nothing to put in the index.
        Git::new(&root).bytes(["read-tree", "HEAD"]).ok();
        for (path, is_folder) in paths {
            let (from, to) = (real.join(&path), root.join(&path));
            let target = fs::read_link(&from).unwrap_or_default();
            let copied = match target.strip_prefix(real) {
                _ if is_folder => fs::create_dir(&to),
                Ok(inside) => std::os::unix::fs::symlink(root.join(inside), &to),
                Err(_) => copy_entry(&from, &to),
            };
            copied.with_context(|| format!("{} cannot be copied", path.display()))?;
        }
        Ok(Self { root, undo: Edits::new() })
    }

    /// Makes the copy the variant that `edits` give, and points `launch` at it.
    pub(super) fn prepare(&mut self, edits: &Edits, launch: &mut Launch) -> Result<()> {
        for (path, version) in std::mem::take(&mut self.undo) {
            let file = self.root.join(path);
            write(&file, version.as_ref(), &file)?;
        }
        for (path, version) in edits {
            let file = self.root.join(path);
            self.undo.insert(path.clone(), read_version(&file)?);
            write(&file, version.as_ref(), &file)?;
        }
        launch.dir.clone_from(&self.root);
        launch.env.push(("PWD".into(), self.root.clone().into()));
        launch.env.extend(CARGO_DIRS.map(|name| (name.into(), self.root.join("target").into())));
        // Scripts in a copied Python environment still start the original one, which must not gain
        // `.pyc` files.
        launch.env.push(("PYTHONDONTWRITEBYTECODE".into(), "1".into()));
        Ok(())
    }
}

/// What to copy, each folder before its content, and whether each is a folder.
fn entries(project: &Project) -> Result<Vec<(PathBuf, bool)>> {
    let (root, mut own) = (project.root(), project.work_trees());
    own.extend([STATE, LANES].map(|folder| root.join(folder)));
    let is_wanted = move |entry: &ignore::DirEntry| {
        let (path, has) = (entry.path(), |mark: &str| entry.path().join(mark).exists());
        let is_built = || BUILT.into_iter().any(has) && !has(PYTHON_MARK);
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        ![".git", "__pycache__"].iter().any(|name| entry.file_name() == *name)
            && !(is_folder && (own.iter().any(|own| own == path) || is_built()))
    };
    let walk =
        ignore::WalkBuilder::new(root).standard_filters(false).filter_entry(is_wanted).build();
    let (mut found, mut bytes) = (Vec::new(), 0);
    for entry in walk.skip(1) {
        let entry = entry?;
        let metadata = entry.metadata()?;
        bytes += metadata.len();
        ensure!(
            bytes <= MAX_BYTES && found.len() < MAX_FILES,
            "the work tree is too large to copy: over {} GiB or {MAX_FILES} files",
            MAX_BYTES >> 30
        );
        if metadata.is_dir() || metadata.is_file() || metadata.is_symlink() {
            found.push((entry.path().strip_prefix(root)?.to_owned(), metadata.is_dir()));
        }
    }
    Ok(found)
}
