//! A work tree and the repository that it belongs to, found without starting git.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Error, Result, ensure};
use shepherd_policy::Scope;

use crate::git_files::{git_dirs, linked_name, linked_roots, note_main_root, separate_main_root};
use crate::layout::{HOME, STATE};
use crate::ledger::Ledger;
use crate::tree_id::TreeId;
use crate::{Config, Git, resolve};

/// One work tree. Its config and ledger are read when first asked for.
#[derive(Debug)]
pub struct Project {
    root: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    separate_main_root: OnceCell<Option<PathBuf>>,
    folder: PathBuf,
    named_plan: OnceCell<String>,
    config: OnceCell<Config>,
    ledger: Rc<OnceCell<Ledger>>,
}

impl Project {
    /// The work tree around the current folder: the nearest that uses Shepherd, or else the
    /// nearest.
    pub fn current() -> Result<Self> {
        let here = std::env::current_dir().context("the current folder cannot be read")?;
        Self::initialised_around(&here).or_else(|| Self::around(&here)).with_context(|| {
            format!("{} is not in a git repository; run `git init` first", here.display())
        })
    }

    /// [`Project::current`], for commands that make no sense before `shepherd init`.
    pub fn current_initialised() -> Result<Self> {
        let project = Self::current()?;
        ensure!(
            project.is_initialised(),
            "{} does not use Shepherd; run `shepherd init`",
            project.root.display()
        );
        Ok(project)
    }

    /// The nearest work tree around `start`.
    pub fn around(start: &Path) -> Option<Self> {
        Self::enclosing(&resolve(start)).next()
    }

    /// The nearest work tree around `start` that uses Shepherd, looking past submodules that do
    /// not.
    pub fn initialised_around(start: &Path) -> Option<Self> {
        Self::enclosing(&resolve(start)).find(Self::is_initialised)
    }

    fn enclosing(start: &Path) -> impl Iterator<Item = Self> {
        let seen =
            |root| Some(Self { folder: start.strip_prefix(root).ok()?.into(), ..Self::at(root)? });
        start.ancestors().filter_map(seen)
    }

    /// The folder from which this work tree was found, relative to its root.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The plan that the caller named by its file, relative to the root.
    pub fn named_plan(&self) -> Option<&str> {
        self.named_plan.get().map(String::as_str)
    }

    /// Sets [`Project::named_plan`]. A command names one plan at most.
    pub fn name_plan(&self, file: &str) {
        self.named_plan.get_or_init(|| file.into());
    }

    /// The work tree whose root is `root`, a path with no symlinks in it.
    pub fn at(root: &Path) -> Option<Self> {
        let (git_dir, common_dir) = git_dirs(root)?;
        Some(Self {
            root: root.components().collect(),
            git_dir,
            common_dir,
            separate_main_root: OnceCell::new(),
            folder: PathBuf::new(),
            named_plan: OnceCell::new(),
            config: OnceCell::new(),
            ledger: Rc::default(),
        })
    }

    /// Another work tree of this repository. The two share one connection to the ledger, so that a
    /// transaction can span both.
    pub fn work_tree(&self, root: &Path) -> Result<Self> {
        let tree = Self::at(root).filter(|tree| tree.common_dir == self.common_dir);
        let tree = tree.with_context(|| format!("the work tree {} is gone", root.display()))?;
        Ok(Self { ledger: Rc::clone(&self.ledger), ..tree })
    }

    /// Runs `work` on the [work tree](Self::work_tree) at `root`, which is usually this one.
    pub fn in_tree<T, E: From<anyhow::Error>>(
        &self,
        root: &Path,
        work: impl FnOnce(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        if root == self.root { work(self) } else { work(&self.work_tree(root)?) }
    }

    /// The root of this work tree, with no symlinks in it.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The root of the repository's main work tree, or the repository itself if it is bare.
    pub fn main_root(&self) -> &Path {
        if self.git_dir == self.common_dir {
            return &self.root;
        }
        let find = || separate_main_root(&self.root, &self.common_dir);
        match (self.separate_main_root.get_or_init(find), self.common_dir.parent()) {
            (Some(separate), _) => separate,
            (_, Some(parent)) if self.common_dir.ends_with(".git") => parent,
            _ => &self.common_dir,
        }
    }

    /// `scope` as it applies here, where other spellings of a path may lead to the same file.
    pub fn folded<'a>(&self, scope: &'a Scope) -> Cow<'a, Scope> {
        scope.folded(crate::folding_in(&self.root))
    }

    /// Git's folder for this work tree.
    pub fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    /// Git's folder for all the work trees.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The roots of all the repository's work trees, the main one first.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        std::iter::once(self.main_root().to_owned()).chain(linked_roots(&self.common_dir)).collect()
    }

    /// Ties a linked work tree, which was moved or copied along with this repository, to it again.
    /// In a copy, `git worktree repair` would also take the original's work trees.
    pub fn relink(&self, tree: &Path) -> Result<()> {
        let name = linked_name(tree).context("it is not a linked work tree")?;
        let (git_dir, dot_git) = (self.common_dir.join("worktrees").join(name), tree.join(".git"));
        fs::write(&dot_git, format!("gitdir: {}\n", git_dir.display()))?;
        Ok(fs::write(git_dir.join("gitdir"), format!("{}\n", dot_git.display()))?)
    }

    /// The name under which to store the work tree `tree`. It survives a move or a copy of the
    /// repository.
    pub fn tree_id(&self, tree: &Path) -> PathBuf {
        TreeId::of(self.main_root(), tree)
    }

    /// Where the work tree that was stored as `id` is now.
    pub fn locate_tree(&self, id: &Path) -> PathBuf {
        TreeId::parse(id).locate(self.main_root(), || self.existing_ledger().ok()??.old_main())
    }

    /// Runs git in this work tree.
    pub fn git(&self) -> Git {
        Git::new(&self.root)
    }

    /// Whether the repository has a `.shepherd` folder.
    pub fn is_initialised(&self) -> bool {
        self.folders().any(|folder| folder.is_dir())
    }

    /// `.shepherd` in this work tree, then in the main one if that differs.
    pub(crate) fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let main = Some(self.main_root()).filter(|main| *main != self.root);
        std::iter::once(self.root()).chain(main).map(|root| root.join(HOME))
    }

    /// The folder of the ledger, tickets and held changes, which all work trees share.
    pub fn state_dir(&self) -> PathBuf {
        self.main_root().join(STATE)
    }

    /// Creates the state folder if need be, ignored by git, and gives its path.
    pub fn ensure_state_dir(&self) -> Result<PathBuf> {
        if self.git_dir == self.common_dir && self.git_dir != self.root.join(".git") {
            // A sandbox may keep the git folder read-only, and `init` has then made the note.
            note_main_root(&self.root, &self.common_dir).ok();
        }
        let dir = self.state_dir();
        let ignore = dir.join(".gitignore");
        if !ignore.exists() {
            fs::create_dir_all(&dir)
                .and_then(|()| fs::write(ignore, "*\n"))
                .with_context(|| unwritable(&dir))?;
        }
        Ok(dir)
    }

    /// Names the state folder in an error that comes of its being read-only, as in a sandbox.
    pub fn explain_read_only(error: Error) -> Error {
        let is_read_only = error.downcast_ref().is_some_and(crate::ledger::Error::is_read_only);
        match is_read_only.then(Self::current) {
            Some(Ok(project)) => error.context(unwritable(&project.state_dir())),
            _ => error,
        }
    }

    /// The config, with the local file laid over the committed one.
    pub fn config(&self) -> Result<&Config> {
        cached(&self.config, || Ok(Config::load(&self.config_files())?))
    }

    /// The paths of the committed and the local config file. A linked work tree that lacks one uses
    /// the main tree's.
    pub fn config_files(&self) -> [PathBuf; 2] {
        ["shepherd.toml", "shepherd.local.toml"].map(|name| {
            let own = self.root.join(HOME).join(name);
            if self.main_root() == self.root || own.exists() {
                own
            } else {
                self.main_root().join(HOME).join(name)
            }
        })
    }

    /// The ledger, unless that would mean creating one: a command that only reads leaves no trace.
    pub fn existing_ledger(&self) -> Result<Option<&Ledger>> {
        let exists = self.ledger.get().is_some() || Ledger::file(&self.state_dir()).exists();
        exists.then(|| self.ledger()).transpose()
    }

    /// The ledger, which is created if there is none.
    pub fn ledger(&self) -> Result<&Ledger> {
        cached(&self.ledger, || {
            let dir = self.ensure_state_dir()?;
            Ledger::open(&dir).with_context(|| Ledger::file(&dir).display().to_string())
        })
    }
}

pub(crate) fn unwritable(dir: &Path) -> String {
    format!("{} cannot be written; make that folder writable, in any sandbox too", dir.display())
}

/// The value in `cell`, made now if need be. A failure is not kept.
pub fn cached<T, E>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
