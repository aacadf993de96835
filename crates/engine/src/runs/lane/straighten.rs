//! Turning a lane's commits, merges and repairs into one commit for each task.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_contract::{Defaults, Plan};

use super::git;
use crate::runs::content::within;
use crate::runs::history::{Commit, Workshop, commits};
use crate::runs::item::Item;
use crate::runs::progress::View;

/// A task, and the lane's commit that ticked it.
struct Completion<'a> {
    item: &'a Item,
    commit: &'a Commit,
    /// Whether that commit ticked no other task.
    is_alone: bool,
}

/// The mode and object of each of a commit's paths, as `update-index` takes them.
type Entries = BTreeMap<PathBuf, String>;

impl View<'_> {
    /// Moves the lane's branch from `head` to a straight line of commits, one for each task, that
    /// starts at the target branch and ends in the same tree. Gives the last of them.
    pub(super) fn straighten(&self, head: &str) -> Result<String> {
        let base = self.base()?;
        let range = format!("{base}..{head}");
        let made = commits(&self.tree, &[&range])?;
        let Some(start) = self.plan_at(base) else { return Ok(head.to_owned()) };
        let completions = self.completions(&start, &made);
        let is_straight = completions.len() == made.len()
            && completions.iter().all(|it| it.is_alone && it.commit.parents.len() == 1);
        if is_straight
            || completions.is_empty()
            || commits(&self.tree, &[&range, "--not", "--remotes"])?.len() < made.len()
        {
            return Ok(head.to_owned());
        }
        let (workshop, mut tip) = (Workshop::open(&self.tree)?, base.clone());
        let trees = self.trees(&workshop, start, &completions, head)?;
        for (Completion { item, commit, is_alone }, tree) in completions.into_iter().zip(trees) {
            let mut commit = commit.clone();
            commit.tree = tree;
            if !is_alone {
                commit.message = self.task_message(item) + "\n";
            }
            tip = workshop.write(&commit, &tip)?;
        }
        let branch = format!("refs/heads/{}", self.run.layout().branch(&self.lane.name));
        git(&self.tree, ["update-ref", "-m", "shepherd: straighten", &branch, &tip, head])?;
        Ok(tip)
    }

    pub(super) fn task_message(&self, item: &Item) -> String {
        format!("{}\n\n{}", item.title, self.run.trailer(&item.id))
    }

    fn plan_at(&self, commit: &str) -> Option<Plan> {
        let file = format!("{commit}:{}", self.run.layout().plan());
        let bytes = self.tree.git().bytes(["cat-file", "blob", &file]).ok()?;
        self.read_plan(String::from_utf8(bytes).ok()?).ok()
    }

    fn read_plan(&self, text: String) -> Result<Plan> {
        Ok(Plan::read(text, self.run.location.format(), &Defaults::default())?)
    }

    /// The tasks that are open in `start`, in the order in which `made` ticks them.
    fn completions<'c>(&'c self, start: &Plan, made: &'c [Commit]) -> Vec<Completion<'c>> {
        let mut open: Vec<_> = self.own_items().filter(|item| !start.is_ticked(&item.id)).collect();
        let mut completions = Vec::new();
        for commit in made {
            let Some(plan) = self.plan_at(&commit.id) else { continue };
            let ticked: Vec<_> = open.extract_if(.., |item| plan.is_ticked(&item.id)).collect();
            let is_alone = ticked.len() == 1;
            completions.extend(ticked.into_iter().map(|item| Completion {
                item,
                commit,
                is_alone,
            }));
        }
        completions
    }

    /// The tree of each task's commit. A file gets its final content from the last task that
    /// changed it, so a later repair or a resolved conflict goes with the work that it mends.
    fn trees(
        &self,
        workshop: &Workshop<'_>,
        mut plan: Plan,
        completions: &[Completion<'_>],
        head: &str,
    ) -> Result<Vec<String>> {
        let base = self.base()?;
        let changes = completions.iter().map(|it| self.changed_by(it));
        let changes = changes.collect::<Result<Vec<_>>>()?;
        let mut owners: BTreeMap<PathBuf, usize> = BTreeMap::new();
        for path in self.changed_between(base, head)? {
            let last = completions.iter().rposition(|it| covers(it.item, &path));
            owners.extend(last.map(|at| (path, at)));
        }
        for (at, paths) in changes.iter().enumerate() {
            owners.extend(paths.iter().map(|path| (path.clone(), at)));
        }
        let (last, absent) = (self.entries(head)?, format!("0 {}", "0".repeat(head.len())));
        let plan_file = PathBuf::from(self.run.layout().plan());
        let mut trees = Vec::new();
        workshop.run(&["read-tree", base], b"")?;
        for (at, (completion, paths)) in completions.iter().zip(&changes).enumerate() {
            let mut update = Entries::new();
            let mut take = |path: &PathBuf, from: &Entries| {
                update.insert(path.clone(), from.get(path).unwrap_or(&absent).clone());
            };
            owners
                .iter()
                .filter(|(_, owner)| **owner == at)
                .for_each(|(path, _)| take(path, &last));
            let passed_on: Vec<_> = paths
                .iter()
                .filter(|it| **it != plan_file && owners.get(*it) != Some(&at))
                .collect();
            if !passed_on.is_empty() {
                // The task's own version of a file would undo what the target branch has changed
                // there since. Such a file changes only with its last task.
                let id = &completion.commit.id;
                let fork = self.tree.git().text(["merge-base", id, base])?;
                let (moved, then) = (self.changed_between(&fork, base)?, self.entries(id)?);
                let unmoved = passed_on.into_iter().filter(|path| !moved.contains(*path));
                unmoved.for_each(|path| take(path, &then));
            }
            if let Some(task) = plan.task(&completion.item.id) {
                plan = self.read_plan(plan.ticked(task))?;
            }
            let blob = workshop.run(&["hash-object", "-w", "--stdin"], plan.text().as_bytes())?;
            update.insert(plan_file.clone(), format!("100644 {blob}"));
            let lines = update.iter().flat_map(|(path, entry)| {
                [entry.as_bytes(), b"\t", path.as_os_str().as_bytes(), b"\0"].concat()
            });
            workshop.run(&["update-index", "-z", "--index-info"], &Vec::from_iter(lines))?;
            trees.push(workshop.run(&["write-tree"], b"")?);
        }
        // What belongs to no task goes with the last.
        trees.pop();
        trees.push(self.tree.git().text(["rev-parse", &format!("{head}^{{tree}}")])?);
        Ok(trees)
    }

    fn changed_by(&self, completion: &Completion<'_>) -> Result<BTreeSet<PathBuf>> {
        let Completion { item, commit, is_alone } = completion;
        let mut paths = self.changed_between(&format!("{}^", commit.id), &commit.id)?;
        paths.retain(|path| *is_alone || covers(item, path));
        Ok(paths)
    }

    fn changed_between(&self, from: &str, to: &str) -> Result<BTreeSet<PathBuf>> {
        let diff = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to];
        Ok(self.tree.git().paths(diff)?.into_iter().collect())
    }

    fn entries(&self, commit: &str) -> Result<Entries> {
        let listed = self.tree.git().bytes(["ls-tree", "-r", "-z", commit])?;
        let read = |line: &[u8]| {
            let mut parts = line.splitn(2, |byte| *byte == b'\t');
            let entry = String::from_utf8_lossy(parts.next()?).into_owned();
            Some((PathBuf::from(OsStr::from_bytes(parts.next()?)), entry))
        };
        let lines = listed.split(|byte| *byte == 0).filter(|line| !line.is_empty());
        lines.map(|line| read(line).context("git's list of files cannot be read")).collect()
    }
}

fn covers(item: &Item, path: &Path) -> bool {
    within(&item.scope, &path.to_string_lossy())
}
