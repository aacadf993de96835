//! Which files and refs others' git commands can have changed.

use std::path::{Path, PathBuf};

use shepherd_policy::GIT_WRITING_LANE_COMMANDS;
use shepherd_project::Project;
use shepherd_shell::{Command, GitEffect, Word, Worktree};

use super::text::{Text, path_of};
use crate::confine::snapshot::{Difference, Move};

/// These move the current branch, and the reflog's entry begins with the verb.
const ADVANCING: [&str; 8] =
    ["commit", "reset", "merge", "pull", "rebase", "cherry-pick", "revert", "am"];
/// These make, move or delete the branches that they name.
const NAMING: [&str; 10] = [
    "branch",
    "checkout",
    "switch",
    "worktree",
    "stash",
    "fetch",
    "pull",
    "push",
    "rebase",
    "update-ref",
];
/// These can move any ref. `lane` is Shepherd's.
const SWEEPING: [&str; 5] = ["lane", "subtree", "filter-branch", "filter-repo", "fast-import"];
/// These write git's config, as does any with a flag that sets an upstream.
const CONFIGURING: [&str; 4] = ["config", "remote", "branch", "submodule"];
const TRACKING: [&str; 4] = ["-t", "--track", "--set-upstream", "-u"];

/// One git write, in this repository or a submodule of it.
struct Write {
    tree: PathBuf,
    is_nested: bool,
    verb: String,
    args: Vec<Word>,
    worktree: Worktree,
    /// The paths that it names, as far as they are plain.
    paths: Vec<Option<PathBuf>>,
    /// The whole text that it is a part of.
    text: String,
}

pub(super) struct GitWrites<'a> {
    project: &'a Project,
    writes: Vec<Write>,
}

impl Write {
    fn read(project: &Project, text: &Text, command: &Command) -> Option<Self> {
        let word = |at: usize| command.words.get(at).and_then(Option::as_deref).unwrap_or_default();
        let is_lane = word(0).ends_with("shepherd")
            && word(1) == "lane"
            && GIT_WRITING_LANE_COMMANDS.contains(&word(2));
        let (verb, args, worktree, either) = match &command.git_call {
            _ if is_lane => ("lane", &[][..], &Worktree::Follows, None),
            Some(call) if command.git >= GitEffect::Write && !command.in_temp => {
                (&*call.verb, &*call.args, &call.worktree, call.ref_or_path.as_ref())
            }
            _ => return None,
        };
        let found = Project::around(&text.tree.join(command.dir.as_deref().unwrap_or_default()))?;
        let is_nested = found.common_dir() != project.common_dir();
        let specs = if let Worktree::Paths(specs) = worktree { &specs[..] } else { &[] };
        let plain = |spec: &String| path_of(command, spec).filter(|_| !spec.contains(['*', '?']));
        (!is_nested || found.root().starts_with(project.root())).then(|| Self {
            // A lane's command reaches other trees than the one that it starts in.
            tree: if is_lane { project.root() } else { found.root() }.into(),
            is_nested,
            verb: verb.into(),
            args: args.into(),
            worktree: worktree.clone(),
            paths: specs.iter().chain(either).map(plain).collect(),
            text: text.text.clone(),
        })
    }

    fn is(&self, verbs: &[&str]) -> bool {
        verbs.contains(&&*self.verb)
    }

    fn has(&self, flags: &[&str]) -> bool {
        self.args.iter().flatten().any(|arg| flags.contains(&&**arg))
    }

    /// Whether a word may stand for this branch or tag, as `origin/NAME` and `HEAD:NAME` do.
    fn names(&self, name: &str) -> bool {
        let ends_in_it = |arg: &str| {
            arg.strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(['/', ':', '=']))
        };
        self.args.iter().any(|arg| arg.as_deref().is_none_or(ends_in_it))
    }

    fn renames(&self) -> bool {
        self.verb == "branch" && self.has(&["-m", "-M", "--move"])
    }

    /// The first line of a commit's message, if the text spells it out.
    fn subject(&self) -> Option<&str> {
        let is_flag = |arg: &str| {
            arg == "--message"
                || arg.starts_with('-') && !arg.starts_with("--") && arg.ends_with('m')
        };
        let at = self.args.iter().position(|arg| arg.as_deref().is_some_and(is_flag))?;
        self.args.get(at + 1)?.as_deref()?.trim().lines().next().map(str::trim)
    }

    fn wrote(&self, path: &Path, difference: &Difference) -> bool {
        let is_named = |named: &Option<PathBuf>| match named {
            Some(named) => path.ancestors().any(|part| part.ends_with(named)),
            None => difference.restored,
        };
        // A submodule's own path stands for its commit.
        path == self.tree
            || self.paths.iter().any(is_named)
            || match self.worktree {
                Worktree::Untouched | Worktree::Paths(_) | Worktree::Patches(_) => false,
                Worktree::Follows => difference.committed,
                Worktree::Untold | Worktree::Rewrites => {
                    difference.committed || difference.restored || self.verb == "stash"
                }
            }
    }
}

impl<'a> GitWrites<'a> {
    pub(super) fn among(project: &'a Project, texts: &[Text]) -> Self {
        let writes = texts.iter().flat_map(|text| {
            text.reading.commands.iter().filter_map(|command| Write::read(project, text, command))
        });
        Self { project, writes: writes.collect() }
    }

    /// `path` is that of the difference, made absolute.
    pub(super) fn wrote(&self, path: &Path, difference: &Difference) -> bool {
        if path == self.project.common_dir().join("config") {
            return self
                .writes
                .iter()
                .any(|write| write.is(&CONFIGURING) || write.is(&NAMING) && write.has(&TRACKING));
        }
        self.writes.iter().any(|write| {
            (write.tree == self.project.root() || write.is_nested && path.starts_with(&write.tree))
                && write.wrote(path, difference)
        })
    }

    pub(super) fn moved(&self, moved: &Move, heads: [Option<&str>; 2]) -> bool {
        let writes = || self.writes.iter().filter(|write| !write.is_nested);
        let is_here = |write: &Write| write.tree == self.project.root();
        if writes().any(|write| {
            write.is(&SWEEPING) && (write.verb != "lane" || moved.name.starts_with("refs/heads/"))
        }) {
            return true;
        }
        if let Some(tag) = moved.name.strip_prefix("refs/tags/") {
            return writes().any(|write| {
                write.is(&["fetch", "pull", "remote"])
                    || write.is(&["tag", "update-ref"]) && write.names(tag)
            });
        }
        if moved.name == "refs/stash" {
            return writes().any(|write| write.verb == "stash" || write.has(&["--autostash"]));
        }
        let Some(branch) = moved.name.strip_prefix("refs/heads/") else {
            // A detached `HEAD` moves with each commit.
            let is_detached = self.project.branch().is_none();
            return writes().filter(|write| is_here(write)).any(|write| {
                write.is(&["checkout", "switch"]) && !matches!(write.worktree, Worktree::Paths(_))
                    || write.is(&["rebase", "bisect", "symbolic-ref"])
                    || write.verb == "stash" && write.has(&["branch"])
                    || write.renames()
                    || is_detached && write.is(&ADVANCING)
            });
        };
        // Git checks a branch out in one tree at a time.
        let is_ours = heads.contains(&Some(branch));
        let able: Vec<_> = writes()
            .filter(|write| {
                write.is(&ADVANCING) && (is_here(write) || !is_ours)
                    || write.is(&NAMING) && write.names(branch)
                    || write.renames()
            })
            .collect();
        if able.is_empty() {
            return false;
        }
        match self.steps(moved) {
            Some(steps) => account_for(&able, &steps),
            None if moved.to.is_none() => able.iter().any(|write| write.is(&NAMING)),
            None => true,
        }
    }

    /// The reflog's messages for the steps of a move, if it has them.
    fn steps(&self, moved: &Move) -> Option<Vec<String>> {
        let args =
            ["log", "-g", "-n1000", "--no-show-signature", "--format=%H %gs", moved.name, "--"];
        let log = self.project.git().text(args).ok()?;
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        let new = entries.take_while(|(commit, _)| Some(*commit) != moved.from);
        Some(new.map(|(_, message)| message.to_owned()).collect::<Vec<_>>())
            .filter(|new| !new.is_empty())
    }
}

/// Whether these writes can have made every one of a branch's steps.
fn account_for(writes: &[&Write], steps: &[String]) -> bool {
    let mut subjects = Vec::new();
    for step in steps {
        let action = step.split([' ', ':']).next().unwrap_or_default().to_ascii_lowercase();
        let did_it = |write: &&Write| {
            write.verb == action
                || write.is(&["update-ref", "push"]) && !ADVANCING.contains(&&*action)
                || write.is(&NAMING) && action == "branch"
                || write.verb == "pull" && action == "rebase"
                || write.renames()
        };
        if action == "commit" && !writes.iter().any(|write| write.renames()) {
            subjects.push(step.split_once(": ").map_or("", |(_, subject)| subject));
        } else if !writes.iter().any(did_it) {
            return false;
        }
    }
    // Two agents' commits are told apart by their messages, or failing that by their number.
    let (mut unclaimed, mut spare) = (subjects.clone(), 0);
    for write in writes.iter().filter(|write| write.verb == "commit" || write.has(&["--continue"]))
    {
        let is_own = |subject: &&str| {
            write
                .subject()
                .map_or_else(|| write.text.contains(subject), |own| subject.contains(own))
        };
        unclaimed.retain(|subject| !is_own(subject));
        spare += usize::from(write.subject().is_none() && !subjects.iter().any(is_own));
    }
    unclaimed.len() <= spare
}
