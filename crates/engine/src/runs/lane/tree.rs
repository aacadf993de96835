//! Where a lane's work tree lies, and making and removing it.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shepherd_contract::few;
use shepherd_project::Project;
use shepherd_project::layout::LANES;

use super::{git, ignored, submodules};
use crate::runs::run::Run;

/// The folders in which git's filters keep their keys. They look in each work tree's own git folder.
const FILTER_KEYS: [&str; 1] = ["git-crypt"];
const IGNORE_FILE: &str = ".gitignore";

impl Run<'_> {
    /// Where a lane is, or would be made. An open lane stays where it is if `[lanes] dir` changes.
    pub(crate) fn lane_root(&self, name: &str) -> PathBuf {
        let (root, within) = (self.root.root(), |it: PathBuf| it.join(self.name()).join(name));
        let usual = within(root.join(LANES));
        let wanted = self.root.config().map_or(usual.clone(), |it| within(it.lanes.folder(root)));
        let is_open = self.body.lanes.get(name).is_some_and(|lane| lane.landed.is_none());
        if !is_open || wanted.join(".git").exists() {
            return wanted;
        }
        let is_it = |tree: &PathBuf| {
            let mark = Project::at(tree).and_then(|tree| tree.lane_mark());
            mark.is_some_and(|mark| mark.run == self.name() && mark.lane == name)
        };
        let earlier = Some(usual).filter(|usual| usual.join(".git").exists());
        earlier.or_else(|| self.root.work_trees().into_iter().find(is_it)).unwrap_or(wanted)
    }

    /// Makes whatever is still missing of a lane's branch and work tree.
    pub(super) fn make_tree(&self, name: &str) -> Result<Project> {
        let root = self.lane_root(name);
        ensure!(
            !root.starts_with(self.root.common_dir()),
            "`[lanes] dir` is inside git's own folder, where no agent may write; choose another"
        );
        self.hide_from_git(&root)?;
        if Project::at(&root).is_none() {
            let branch = self.layout().branch(name);
            let full_name = format!("refs/heads/{branch}");
            if self.root.git().bytes(["show-ref", "--verify", &full_name]).is_err() {
                git(&self.root, ["branch", "--no-track", &branch, &self.target_ref()])?;
            }
            // Git still lists a tree that somebody deleted.
            let stale = self.root.work_trees().contains(&root).then_some("--force");
            let add = ["worktree", "add", "--quiet", "--no-checkout"].into_iter().chain(stale);
            git(&self.root, add.map(OsStr::new).chain([root.as_os_str(), branch.as_ref()]))?;
        }
        let tree = self.project.work_tree(&root).ok().with_context(|| {
            let root = root.display();
            format!("{root} belongs to another repository; give this one its own `[lanes] dir`")
        })?;
        // The files are checked out only once the filters have their keys.
        for name in FILTER_KEYS {
            let link = tree.git_dir().join(name);
            if tree.common_dir().join(name).exists() && !link.exists() {
                std::os::unix::fs::symlink(Path::new("../..").join(name), link)?;
            }
        }
        if !tree.git_dir().join("index").exists() {
            git(&tree, ["reset", "--hard", "--quiet", "--no-recurse-submodules"])?;
        }
        tree.mark_lane(self.name(), name)?;
        Ok(tree)
    }

    /// Keeps the lane at `root` out of the main tree's `git status`.
    fn hide_from_git(&self, root: &Path) -> Result<()> {
        let usual = self.root.root().join(LANES);
        // A folder that the user chose may hold other things, so only the run's part is hidden.
        let folder = if root.starts_with(&usual) { &usual } else { root.parent().unwrap_or(root) };
        let file = folder.join(IGNORE_FILE);
        fs::create_dir_all(folder)
            .and_then(|()| if file.exists() { Ok(()) } else { fs::write(file, "*\n") })
            .with_context(|| format!("{} cannot be written", folder.display()))
    }

    /// Removes the work trees of landed lanes, which a landing leaves if it is killed. One stays if
    /// somebody has since put an ignored file there, which git would delete without a word.
    pub(crate) fn remove_landed(&self) {
        for (name, lane) in &self.body.lanes {
            if let Some(landed) = lane.landed
                && let Ok(tree) = self.root.work_tree(&self.lane_root(name))
                && let Ok(false) = ignored::any_changed_since(&tree, landed)
            {
                self.remove_tree(&tree, name).ok();
            }
        }
    }

    /// Removes a landed lane's work tree and branch. An error says why they stay.
    pub(super) fn remove_tree(&self, tree: &Project, name: &str) -> Result<()> {
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"];
        let changes = tree.git().items(status.into_iter().chain(["--ignore-submodules=none"]))?;
        let paths = few(changes.iter().filter_map(|entry| entry.get(3..)));
        ensure!(changes.is_empty(), "it has uncommitted work in {paths}");
        submodules::save_commits(&self.root, tree, &self.layout().branch(name))?;
        // Git removes a tree that has submodules only by force, which skips its own check above.
        let remove = ["worktree", "remove", "--force"].map(OsStr::new);
        git(&self.root, remove.into_iter().chain([tree.root().as_os_str()]))?;
        if let Some(folder) = tree.root().parent() {
            let (file, entries) = (folder.join(IGNORE_FILE), fs::read_dir(folder)?.count());
            if entries == 1 && fs::read(&file).is_ok_and(|rules| rules == b"*\n") {
                fs::remove_file(file)?;
            }
            fs::remove_dir(folder).ok();
        }
        git(&self.root, ["branch", "--delete", &self.layout().branch(name)]).map(drop)
    }
}
