//! Where things are: the work trees, this binary, and the hosts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_hosts::host;
use shepherd_policy::Harness;
use shepherd_project::layout::CONFIG;
use shepherd_project::{Git, Project, host_home, on_path, resolve};

use crate::install::block::Block;
use crate::install::hosts::installer;
use crate::install::kept::{self, Kept};
use crate::install::record::Record;
use crate::install::shared::Shared;

pub(crate) struct Site {
    pub(crate) project: Project,
    /// The work tree that the command was run in.
    pub(crate) tree: PathBuf,
    /// The work tree whose hooks the hosts read: the main one, unless the repository is bare.
    pub(crate) main: PathBuf,
    pub(crate) state: PathBuf,
    /// This binary's absolute path.
    pub(crate) own: PathBuf,
    /// The binary that the hooks should run: this one, or the copy of it that `init` keeps.
    pub(crate) binary: String,
}

impl Site {
    pub(crate) fn new(project: Project) -> Result<Self> {
        let own = kept::own_path()?;
        let copy = Kept::locate().filter(|_| kept::may_vanish(&own)).map(|kept| kept.binary());
        let binary = nameable(copy.as_ref().unwrap_or(&own))?;
        let tree = project.root().to_owned();
        let main =
            if project.main_root() == project.common_dir() { &tree } else { project.main_root() }
                .to_owned();
        Ok(Self { state: project.state_dir(), project, tree, main, own, binary })
    }

    /// Whether the hooks should run the kept copy.
    pub(crate) fn uses_copy(&self) -> bool {
        Kept::locate().is_some_and(|kept| kept.binary() == Path::new(&self.binary))
    }

    /// Makes the copy, if the hooks should run one. If that fails they run this binary.
    pub(crate) fn keep_binary(&mut self) -> Result<()> {
        let Some(kept) = Kept::locate().filter(|_| self.uses_copy()) else { return Ok(()) };
        if let Err(error) = kept.keep_binary(&self.own) {
            self.binary = nameable(&self.own)?;
            let risk = format!("the hooks run {}, and fail if that is removed", self.binary);
            return Err(error.context(risk));
        }
        if kept::lasting_on_path().is_some() { Ok(()) } else { kept.link() }
    }

    pub(crate) fn record_file(&self) -> PathBuf {
        self.state.join("install.json")
    }

    /// The config file that is in force, or else where a new one goes.
    pub(crate) fn config_file(&self) -> PathBuf {
        let [shared, _] = self.project.config_files();
        if shared.exists() { shared } else { self.main.join(CONFIG) }
    }

    pub(crate) fn relative(&self, path: &Path) -> PathBuf {
        path.strip_prefix(self.project.main_root()).unwrap_or(path).to_owned()
    }

    pub(crate) fn absolute(&self, path: &Path) -> PathBuf {
        self.project.main_root().join(path)
    }

    /// The work trees that need the agents and skills.
    pub(crate) fn content_roots(&self, harness: Harness) -> Vec<&Path> {
        if self.tree == self.main || installer(harness).reads_main_content(self) {
            vec![&self.main]
        } else {
            vec![&self.main, &self.tree]
        }
    }

    /// The file `name` in the host's folder in this work tree, and then in the user's.
    pub(crate) fn host_files(&self, harness: Harness, name: &str) -> impl Iterator<Item = PathBuf> {
        let folders = [Some(self.tree.join(host(harness).files.folder)), host_home(harness)];
        folders.into_iter().flatten().map(move |folder| folder.join(name))
    }

    /// The hosts that this user or this repository shows signs of.
    pub(crate) fn hosts_in_use(&self) -> BTreeSet<Harness> {
        let in_use = |harness: &Harness| {
            host(*harness).files.signs.iter().any(|sign| self.tree.join(sign).exists())
                || host_home(*harness).is_some_and(|home| home.is_dir())
                || on_path(harness.as_str()).is_some()
        };
        Harness::ALL.iter().copied().filter(in_use).collect()
    }

    /// The hosts that `init` has wired, as far as the record or their own settings tell.
    pub(crate) fn wired_hosts(&self, record: &Record) -> BTreeSet<Harness> {
        let wired = |harness: &Harness| {
            record.hosts.contains(harness)
                || installer(*harness).wiring(self).is_some_and(|wiring| wiring.is_present())
                || self.shared(*harness).is_some()
        };
        Harness::ALL.iter().copied().filter(wired).collect()
    }

    /// A host's shared wiring, if the repository has it.
    pub(crate) fn shared(&self, harness: Harness) -> Option<Shared<'_>> {
        installer(harness).shared(self).filter(Shared::is_present)
    }

    /// The files at or beneath `path` that git tracks in the work tree at `root`.
    pub(crate) fn tracked(root: &Path, path: &Path) -> Vec<String> {
        let list = |project: Project| {
            project.git().items(["ls-files".as_ref(), "-z".as_ref(), "--".as_ref(), path]).ok()
        };
        Project::at(root).and_then(list).unwrap_or_default()
    }

    /// Whether git ignores a file of the main work tree.
    pub(crate) fn is_ignored(&self, path: &Path) -> bool {
        Git::new(&self.main).ignores(path).unwrap_or(false)
    }

    /// Keeps this machine's files out of git, without changing a file that others share.
    pub(crate) fn update_excludes(&self, record: &mut Record) -> Result<()> {
        let settings =
            record.hosts.iter().filter_map(|harness| Some(installer(*harness).wiring(self)?.name));
        // Git sees a file in a symlinked folder where it really is.
        let spellings = |path: &str| {
            let real = resolve(&self.main.join(path));
            let real = real.strip_prefix(&self.main).ok().and_then(Path::to_str);
            [Some(path), real].map(|path| path.map(str::to_owned))
        };
        let paths = record.generated_paths().chain(settings.map(|name| -> &str { name }));
        let paths: BTreeSet<_> = paths.flat_map(spellings).flatten().collect();
        let block = Block(paths.into_iter().map(|path| format!("/{path}")).collect());
        let file = self.project.common_dir().join("info/exclude");
        if block.0.is_empty() {
            record.subtract(self, &file, &block)
        } else {
            record.add(self, &file, &block)
        }
    }
}

fn nameable(binary: &Path) -> Result<String> {
    let fault = || format!("{} is not UTF-8, so no settings file can name it", binary.display());
    binary.to_str().map(str::to_owned).with_context(fault)
}
