//! Writing commits again, so that the target branch gets a history that is fit for review.
//!
//! The last commit always keeps its tree, so every check and review still holds, and no work tree
//! or index of the user's is touched. A commit that has been pushed is never written again.

use anyhow::{Context, Result};
use itertools::Itertools;
use shepherd_project::{Git, Project};
use tempfile::TempDir;

use crate::runs::lane::git;
use crate::runs::run::Run;

/// The parts of a commit that are kept when it is written again.
#[derive(Debug, Clone)]
pub(crate) struct Commit {
    pub(crate) id: String,
    pub(crate) tree: String,
    pub(crate) parents: Vec<String>,
    pub(crate) message: String,
    /// The values of [`SIGNATURE`].
    signature: Vec<String>,
}

/// Keeping the dates too makes a second attempt give the same commits as one that was cut short.
const SIGNATURE: [&str; 4] =
    ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"];

/// The commits that `revisions` select along first parents, oldest first.
pub(crate) fn commits(tree: &Project, revisions: &[&str]) -> Result<Vec<Commit>> {
    let format = "--format=%H%n%T%n%P%n%an%n%ae%n@%ad%n@%cd%n%B";
    let log = ["log", "-z", "--first-parent", "--reverse", "--date=raw", "--no-show-signature"];
    let args = log.iter().chain(&["--encoding=UTF-8"]).chain([&format]).chain(revisions);
    let read = |entry: &String| {
        let mut lines = entry.splitn(4 + SIGNATURE.len(), '\n').map(str::to_owned);
        let (id, tree, parents) = lines.next_tuple()?;
        let parents = parents.split_whitespace().map(str::to_owned).collect();
        let signature = lines.by_ref().take(SIGNATURE.len()).collect();
        Some(Commit { id, tree, parents, signature, message: lines.next()? })
    };
    let entries = tree.git().items(args.chain(&["--"]))?;
    entries.iter().map(|entry| read(entry).context("git's log cannot be read")).collect()
}

/// Git's plumbing, with an index of its own.
pub(crate) struct Workshop<'a> {
    tree: &'a Project,
    folder: TempDir,
    signs: bool,
}

impl<'a> Workshop<'a> {
    pub(crate) fn open(tree: &'a Project) -> Result<Self> {
        // Unlike `git commit`, the plumbing does not read this setting by itself.
        let signs = tree.git().text(["config", "--type=bool", "commit.gpgSign"]);
        let folder = tempfile::tempdir_in(tree.ensure_state_dir()?)?;
        Ok(Self { tree, folder, signs: signs.is_ok_and(|value| value == "true") })
    }

    /// Runs git on `input`, and gives the line that it prints.
    pub(crate) fn run(&self, args: &[&str], input: &[u8]) -> Result<String> {
        self.run_with(args, input, &[])
    }

    fn run_with(&self, args: &[&str], input: &[u8], signature: &[String]) -> Result<String> {
        let settings =
            ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.splitIndex=false"];
        let settings = settings.into_iter().flat_map(|setting| ["-c", setting]);
        let index = self.folder.path().join("index");
        let mut command = self.tree.git().command(settings.chain(args.iter().copied()));
        command.env("GIT_INDEX_FILE", index).envs(SIGNATURE.into_iter().zip(signature));
        Ok(String::from_utf8_lossy(&Git::feed(&mut command, input)?).trim_end().to_owned())
    }

    /// Writes `commit` on `parent`, and gives its new id.
    pub(crate) fn write(&self, commit: &Commit, parent: &str) -> Result<String> {
        let sign = if self.signs { "--gpg-sign" } else { "--no-gpg-sign" };
        let args = ["commit-tree", sign, "-p", parent, &commit.tree];
        self.run_with(&args, commit.message.as_bytes(), &commit.signature)
    }
}

impl Run<'_> {
    pub(crate) fn plan_subject(&self) -> String {
        format!("Plan {}", self.name())
    }

    pub(crate) fn revision_subject(&self) -> String {
        format!("Revise the plan of {}", self.name())
    }

    pub(crate) fn records_subject(&self) -> String {
        format!("Record the checks and reviews of {}", self.name())
    }

    /// The line that ends the message of a task's commit.
    pub(crate) fn trailer(&self, id: &str) -> String {
        format!("Task: {}", self.task_ref(id))
    }

    /// Folds each commit that revised the plan, or held earlier records, into the one after it. It
    /// goes back no further than a commit that is somebody else's, or that another ref holds.
    pub(crate) fn fold_own_commits(&self) -> Result<()> {
        let (target, exclude) = (self.target_ref(), format!("--exclude={}", self.body.target));
        let unshared =
            [&*target, "--not", &self.body.base, "--remotes", "--tags", &exclude, "--branches"];
        let commits = commits(&self.root, &unshared)?;
        let subjects = [self.revision_subject(), self.records_subject()];
        let is_foldable = |it: &Commit| subjects.iter().any(|own| it.message.trim_end() == own);
        let trailer = self.trailer("");
        let is_task = |it: &Commit| it.message.lines().any(|line| line.starts_with(&trailer));
        let is_own = |it: &Commit| it.parents.len() == 1 && (is_foldable(it) || is_task(it));
        let own = commits.rsplit(|commit| !is_own(commit)).next().unwrap_or_default();
        let Some((last, earlier)) = own.split_last() else { return Ok(()) };
        let mut earlier = earlier.iter().skip_while(|commit| !is_foldable(commit));
        let Some(mut tip) = earlier.next().and_then(|first| first.parents.first()).cloned() else {
            return Ok(());
        };
        let workshop = Workshop::open(&self.root)?;
        for commit in earlier.filter(|commit| !is_foldable(commit)).chain([last]) {
            tip = workshop.write(commit, &tip)?;
        }
        git(&self.root, ["update-ref", "-m", "shepherd: fold", &target, &tip, &last.id]).map(drop)
    }
}
