//! Git writes that custody allows, held to what they do to the work tree.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Refusal, Scope, Tier};
use shepherd_project::{Project, resolve};
use shepherd_shell::{Command, GitEffect, Reading, Worktree};

use crate::Hook;
use crate::agent::Agent;

const MAX_PATCH_BYTES: u64 = 64 << 20;

impl Hook<'_> {
    /// For a lane's lead, whether every git write stays on the branch in its custody.
    pub(super) fn stays_on_own_branch(&self, agent: &Agent, reading: &Reading) -> Option<bool> {
        let stays = |command: &Command| {
            let (call, branch) = (command.git_call.as_ref()?, agent.grant.branch.as_ref()?);
            let tree = Project::around(&self.folder_of(agent, command)?)?;
            let is_own_tree =
                tree.root() == agent.grant.tree && tree.branch().as_ref() == Some(branch);
            Some(
                is_own_tree
                    && call.stays_on_branch
                    && call.pushes.iter().all(|pushed| pushed == branch),
            )
        };
        let mut writes = reading.commands.iter().filter(|command| command.git >= GitEffect::Write);
        (self.policy.spec(agent.role).tier == Tier::LaneLead)
            .then(|| writes.all(|command| stays(command) == Some(true)))
    }

    /// Refuses, or gives the reason to ask the user, or neither.
    pub(super) fn check_git(&self, agent: &Agent, command: &Command) -> Result<Option<String>> {
        let scope = agent.scope()?;
        let Some(call) = &command.git_call else { return Ok(None) };
        let folder = self.folder_of(agent, command);
        let path_word = call
            .ref_or_path
            .clone()
            .filter(|word| folder.as_ref().is_none_or(|folder| folder.join(word).exists()));
        let effect =
            path_word.map_or_else(|| call.worktree.clone(), |word| Worktree::Paths(vec![word]));
        match (effect, folder) {
            (Worktree::Untouched, _) => Ok(None),
            (Worktree::Rewrites, folder) => {
                let tree = folder.and_then(|folder| Project::around(&folder));
                self.require_alone_in(
                    agent,
                    tree.as_ref().map_or(&agent.grant.tree, |tree| tree.root()),
                )?;
                match scope {
                    None => Ok(None),
                    Some(_) if agent.is_main() => {
                        Ok(Some("it can discard or move work outside the agent's scope".to_owned()))
                    }
                    Some(_) => Err(untold().into()),
                }
            }
            (Worktree::Follows, _) if agent.is_main() => Ok(None),
            (Worktree::Paths(specs), Some(folder)) => {
                self.require_pathspecs(agent, scope, &folder, &specs).map(|()| None)
            }
            (Worktree::Patches(files), Some(folder)) if scope.is_some() => {
                let paths = files
                    .iter()
                    .map(|file| patched_paths(&folder, file))
                    .collect::<Option<Vec<_>>>()
                    .ok_or_else(untold)?;
                self.require_writable(agent, &paths.concat()).map(|()| None)
            }
            _ if scope.is_some() => Err(untold().into()),
            _ => Ok(None),
        }
    }

    /// Where a command runs, if the text tells. A lane's agent starts in its lane.
    fn folder_of(&self, agent: &Agent, command: &Command) -> Option<PathBuf> {
        let start = self.start_in(agent).unwrap_or_else(|| self.cwd());
        Some(resolve(&start.join(command.dir.as_ref()?)))
    }

    fn require_alone_in(&self, agent: &Agent, tree: &Path) -> Result<()> {
        let live = self.project.live_dispatches()?;
        let mut writers = live.iter().filter(|other| {
            let writes = other.claim().is_some()
                || !(other.is_bounded() || other.grant.explores || other.grant.awaits_tree);
            writes && other.grant.tree == tree && !agent.lineage.contains(&other.id)
        });
        let Some(other) = writers.next() else { return Ok(()) };
        let reason = format!("it rewrites the work tree while {} is writing there", other.actor());
        let remedy = format!(
            "Name the paths, as in `git restore -- PATH`. {}",
            crate::dispatch::wait_or_release(other)
        );
        Err(Refusal::new("shared-work-tree", "the command", reason, remedy).into())
    }

    /// A folder or a glob reaches files that cannot be listed here, so the scope must hold all of it.
    fn require_pathspecs(
        &self,
        agent: &Agent,
        scope: Option<&Scope>,
        folder: &Path,
        specs: &[String],
    ) -> Result<()> {
        let mut paths = Vec::new();
        for spec in specs {
            let path = entry_at(&folder.join(spec));
            let is_glob = spec.contains(['*', '?']) || (spec.contains('[') && !path.exists());
            if path == agent.grant.tree || spec.starts_with(':') {
                self.require_alone_in(agent, &agent.grant.tree)?;
            }
            if let Some(scope) = scope.filter(|_| {
                is_glob
                    || spec.starts_with(':')
                    || !path.symlink_metadata().is_ok_and(|found| !found.is_dir())
            }) {
                // In a pathspec `*` crosses slashes, so a glob reaches all beneath its last plain folder.
                let base = if is_glob {
                    path.ancestors().find(|base| base.is_dir()).unwrap_or(&path)
                } else {
                    &path
                };
                let reach = base
                    .strip_prefix(&agent.grant.tree)
                    .ok()
                    .and_then(|base| Scope::new([format!("./{}/", base.display())]).ok());
                let is_within = reach.is_some_and(|reach| reach.beyond(scope).is_none())
                    && !scope.is_markdown_only();
                // A missing path with an extension is a deleted file, or a move's new name.
                let is_file = !is_glob && !path.is_dir() && path.extension().is_some();
                if spec.starts_with(':') || !(is_within || is_file) {
                    return Err(untold().into());
                }
            }
            paths.push(path);
        }
        self.require_writable(agent, &paths)
    }
}

/// Git writes a symlink itself, never what it leads to.
fn entry_at(path: &Path) -> PathBuf {
    path.parent()
        .zip(path.file_name())
        .map_or_else(|| resolve(path), |(folder, name)| resolve(folder).join(name))
}

/// The paths in a patch file. Git takes them from the tree's root or from the folder, by the patch's
/// kind, so they can be told only where the two are one.
fn patched_paths(folder: &Path, file: &str) -> Option<Vec<PathBuf>> {
    let (mut bytes, file) = (Vec::new(), Some(folder.join(file)).filter(|file| file.is_file())?);
    std::fs::File::open(file).ok()?.take(MAX_PATCH_BYTES).read_to_end(&mut bytes).ok()?;
    let is_whole = (bytes.len() as u64) < MAX_PATCH_BYTES;
    let names = shepherd_hosts::diff_paths(&String::from_utf8_lossy(&bytes))
        .filter(|_| is_whole && Project::at(folder).is_some())?;
    Some(names.iter().map(|name| entry_at(&folder.join(name))).collect())
}

fn untold() -> Refusal {
    Refusal::new(
        "git-paths-unknown",
        "the command",
        "it may write files outside your scope, and its text does not tell which",
        "Name each file, as in `git restore -- PATH`, or make the change with an editing tool.",
    )
}
