//! Whose uncommitted work a git command would discard, move or commit.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::Scope;
use shepherd_policy::judge::{Deed, Owner, WorkAtStake};
use shepherd_project::ledger::{Decision, GitWrite, Reach, Timestamp};
use shepherd_project::{Project, resolve};
use shepherd_shell::{Files, GitCall, Stake};

use super::Strangers;
use super::pathspec::{Pathspec, patched_paths};

const MICROS: i64 = 1_000_000;
/// How long before a stash was made its command may have passed the hook, as when the user was asked.
const LONGEST_WAIT: i64 = 60 * 60 * MICROS;

impl Strangers<'_> {
    /// The first stranger whose work a git command in `folder` puts at stake. With no `folder`, the
    /// command could reach anything in the agent's own work tree.
    pub(crate) fn at_stake(
        &self,
        call: &GitCall,
        folder: Option<&Path>,
    ) -> Result<Option<WorkAtStake>> {
        let Some(stake) = &call.stake else { return Ok(None) };
        let as_path =
            call.ref_or_path.iter().filter(|it| folder.is_some_and(|at| at.join(it).exists()));
        let as_path = Files::Named(as_path.cloned().collect());
        let mut start = folder.map(Path::to_owned);
        let (deed, files) = match stake {
            Stake::TakesStash(entry) => return self.stash_at_stake(folder, *entry),
            Stake::Discards(files) => (Deed::Discard, files),
            Stake::Commits(files) => (Deed::Commit, files),
            Stake::Switches if as_path != Files::Named(Vec::new()) => (Deed::Discard, &as_path),
            Stake::Switches => (Deed::Switch, &Files::All),
            Stake::RemovesTree(name) => {
                start = self.tree_called(folder, name.as_deref());
                (Deed::Discard, &Files::All)
            }
        };
        let Some(tree) = self.tree_round(start.as_deref()) else { return Ok(None) };
        let mut work = self.work(&tree)?;
        if let Some(reached) = folder.filter(|_| !work.is_empty()).map(|it| reach(&tree, it, files))
        {
            let reached = reached?;
            work.retain(|it| reached.as_ref().is_none_or(|paths| paths.hold(&tree, &it.path)));
        }
        let Some(owner) = work.first().map(|it| it.owner.clone()) else { return Ok(None) };
        let own = work.iter().filter(|it| it.owner == owner);
        let files = own.map(|it| it.path.to_string_lossy().into_owned()).collect();
        Ok(Some(WorkAtStake { deed, owner, files }))
    }

    /// The work tree of this repository that `folder` is in, or with no folder, the agent's own.
    fn tree_round(&self, folder: Option<&Path>) -> Option<Project> {
        let found = Project::around(folder.unwrap_or(&self.agent.grant.tree))?;
        self.project.work_tree(found.root()).ok()
    }

    /// Git takes a work tree's path, or the last names of it.
    fn tree_called(&self, folder: Option<&Path>, name: Option<&str>) -> Option<PathBuf> {
        let (name, trees) = (name?, self.project.work_trees());
        let by_path = folder.map(|folder| resolve(&folder.join(name)));
        let by_name = || trees.iter().find(|tree| tree.ends_with(name)).cloned();
        by_path.filter(|path| trees.contains(path)).or_else(by_name)
    }

    /// All work trees share one stash. With no `entry`, any of its entries may be meant.
    fn stash_at_stake(
        &self,
        folder: Option<&Path>,
        entry: Option<usize>,
    ) -> Result<Option<WorkAtStake>> {
        let Some(tree) = self.tree_round(folder) else { return Ok(None) };
        let Ok(list) = tree.git().text(["stash", "list", "--format=%ct %gs"]) else {
            return Ok(None);
        };
        for (at, line) in list.lines().enumerate().filter(|it| entry.is_none_or(|at| at == it.0)) {
            if let Some(owner) = self.stasher(line)? {
                let files = vec![format!("stash@{{{at}}}")];
                return Ok(Some(WorkAtStake { deed: Deed::Unstash, owner, files }));
            }
        }
        Ok(None)
    }

    /// The stranger who made the entry that `line` gives as `SECONDS WIP on BRANCH: TEXT`: the last
    /// to run `git stash` by then, in the work tree that has that branch.
    fn stasher(&self, line: &str) -> Result<Option<Owner>> {
        let seconds = line.split(' ').next().and_then(|word| word.parse::<i64>().ok());
        let made = (seconds.unwrap_or_default() + 1) * MICROS;
        let branch = line.split(':').next().and_then(|start| start.rsplit(' ').next());
        let has_branch =
            |root: &PathBuf| Project::at(root).and_then(|it| it.branch()).as_deref() == branch;
        let tree = self.project.work_trees().into_iter().find(has_branch);
        let stashes = |git: &GitWrite| {
            git.reaches(Reach::Stash) && tree.as_ref().is_none_or(|tree| *tree == git.tree)
        };
        let made_it =
            |it: &Decision| it.at.0 < made && it.effect.iter().flat_map(|it| &it.git).any(stashes);
        let last =
            self.project.ledger()?.last_decisions(Timestamp(made - LONGEST_WAIT), 1, made_it)?;
        let owner = last.first().map(|entry| self.owner(&entry.actor)).transpose()?;
        Ok(owner.flatten().map(|(owner, _)| owner))
    }
}

/// The files that a command reaches: all beneath some absolute paths, and those that match globs.
#[derive(Default)]
struct Reached {
    beneath: Vec<PathBuf>,
    matching: Vec<Scope>,
}

impl Reached {
    fn hold(&self, tree: &Project, path: &Path) -> bool {
        let (full, inside) = (tree.root().join(path), shepherd_policy::RepoPath::new(path));
        self.beneath.iter().any(|top| full.starts_with(top))
            || inside.is_ok_and(|path| self.matching.iter().any(|scope| scope.contains(&path)))
    }
}

/// What `files` stands for in a command that runs in `folder`; none if that may be anything.
fn reach(tree: &Project, folder: &Path, files: &Files) -> Result<Option<Reached>> {
    let beneath = |beneath| Reached { beneath, ..Reached::default() };
    Ok(match files {
        Files::All => None,
        Files::Staged => {
            let staged =
                tree.git().paths(["diff", "--cached", "--name-only", "--no-renames", "-z"])?;
            Some(beneath(staged.iter().map(|path| tree.root().join(path)).collect()))
        }
        Files::InPatches(patches) => {
            let each = patches.iter().map(|patch| patched_paths(folder, patch));
            each.collect::<Option<Vec<_>>>().map(|paths| beneath(paths.concat()))
        }
        Files::Named(specs) => specs.iter().try_fold(Reached::default(), |mut reached, spec| {
            match Pathspec::new(folder, spec) {
                spec if spec.is_magic => return None,
                spec if spec.is_glob => reached.matching.push(spec.matches(tree.root())?),
                spec => reached.beneath.push(spec.path),
            }
            Some(reached)
        }),
    })
}
