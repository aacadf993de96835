//! Git writes that custody allows, held to what they do to the work tree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Refusable, Refusal, Rule, Scope, Tier};
use shepherd_project::{Place, Project, overlap_in, resolve};
use shepherd_shell::{Command, GitCall, GitEffect, Reading, Word, Worktree};

use super::pathspec::{Pathspec, patched_part, patched_paths};
use crate::hook::Hook;
use crate::hook::agent::Agent;
use crate::hook::claims::wait_or_release;

impl Hook<'_> {
    /// A throwaway repository in the temp folder is in nobody's custody, so git there is confined
    /// like any other program. A push, or the user's own config, reaches beyond that folder.
    pub(super) fn exempt_scratch_git(&self, agent: &Agent, reading: &mut Reading) -> Result<()> {
        let (Ok(Some(scope)), true) = (agent.scope(), reading.git >= GitEffect::Write) else {
            return Ok(());
        };
        let boundary = self.boundary(agent, scope)?;
        let is_local = |call: &GitCall| {
            let is_wide = |arg: &Word| matches!(arg.as_deref(), Some("--global" | "--system"));
            call.verb != "push" && !call.args.iter().any(is_wide)
        };
        for command in reading.commands.iter_mut().filter(|command| command.git >= GitEffect::Write)
        {
            let Some(call) = command.git_call.as_ref().filter(|call| is_local(call)) else {
                continue;
            };
            let is_scratch = |path: &str| {
                let start = if path.starts_with('/') {
                    Some("/".into())
                } else {
                    self.folder_of(agent, command)
                };
                start.map_or(command.in_temp, |start| {
                    boundary.place(&resolve(&start.join(path))) == Place::Scratch
                })
            };
            let is_exempt = match &call.creates {
                // Wherever it turns out to be, a new repository is only files to be judged.
                Some(None) => true,
                Some(Some(folder)) => is_scratch(folder),
                None => command.plain && is_scratch(""),
            };
            if is_exempt {
                command.git = GitEffect::Unknown;
            }
        }
        let effects = reading.commands.iter().map(|command| command.git);
        reading.git = effects.fold(GitEffect::Unknown, Ord::max);
        Ok(())
    }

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
        (self.policy.spec(agent.custody).tier == Tier::LaneLead)
            .then(|| writes.all(|command| stays(command) == Some(true)))
    }

    /// Refuses, or gives the reason to ask the user, or neither.
    pub(super) fn check_git(
        &self,
        agent: &Agent,
        reading: &Reading,
        command: &Command,
    ) -> Refusable<Option<String>> {
        let scope = agent.scope()?;
        let Some(call) = &command.git_call else { return Ok(None) };
        let folder = self.folder_of(agent, command);
        let path_word = call
            .ref_or_path
            .clone()
            .filter(|word| folder.as_ref().is_none_or(|folder| folder.join(word).exists()));
        let effect = match (call.worktree.clone(), path_word) {
            (Worktree::Follows, Some(word)) => Worktree::Paths(vec![word]),
            (Worktree::Paths(specs), Some(word)) => Worktree::Paths([vec![word], specs].concat()),
            (effect, _) => effect,
        };
        if !(command.in_temp && command.plain) {
            // An earlier command may write the patch, which is then not the one that is there now.
            let mut earlier = reading.commands.iter().take_while(|it| !std::ptr::eq(*it, command));
            let is_stale =
                matches!(effect, Worktree::Patches(_)) && earlier.any(|it| !it.read_only);
            let known = if is_stale { &Worktree::Untold } else { &effect };
            self.require_no_sweep(agent, call, known, folder.as_deref())?;
        }
        match (effect, folder) {
            (Worktree::Untouched, _) => Ok(None),
            (Worktree::Rewrites, _) if scope.is_some() && agent.is_main() => {
                Ok(Some("it can discard or move work outside the agent's scope".to_owned()))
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

    /// Refuses what would discard files that it does not name one by one, where another agent
    /// writes.
    fn require_no_sweep(
        &self,
        agent: &Agent,
        call: &GitCall,
        effect: &Worktree,
        folder: Option<&Path>,
    ) -> Refusable<()> {
        let project = folder.and_then(Project::around);
        let tree = project.as_ref().map_or(&*agent.grant.tree, Project::root);
        let discards = call.discards || call.ref_or_path.is_some();
        match (effect, folder) {
            (Worktree::Rewrites, _) => self.require_alone_in(agent, tree, None),
            (Worktree::Paths(specs), Some(folder)) => specs.iter().try_for_each(|spec| {
                let spec = Pathspec::new(folder, spec);
                if spec.is_magic || spec.path == tree {
                    self.require_alone_in(agent, tree, None)
                } else if discards && (spec.is_glob || spec.is_folder()) {
                    self.require_alone_in(agent, tree, spec.reach(tree).as_ref())
                } else {
                    Ok(())
                }
            }),
            (Worktree::Patches(files), Some(folder)) if discards => {
                self.require_alone_in(agent, tree, patched_part(tree, folder, files).as_ref())
            }
            (Worktree::Paths(_) | Worktree::Patches(_) | Worktree::Untold, _) if call.discards => {
                self.require_alone_in(agent, tree, None)
            }
            _ => Ok(()),
        }
    }

    /// With a `part` of the tree, only a writer that has claimed some of that part counts.
    fn require_alone_in(&self, agent: &Agent, tree: &Path, part: Option<&Scope>) -> Refusable<()> {
        let live = self.project.live_dispatches()?;
        let mut writers = live.iter().filter(|other| {
            let writes = match (other.claim(), part) {
                (Some(claim), Some(part)) => overlap_in(tree, claim, part).is_some(),
                (Some(_), None) => true,
                (None, Some(_)) => false,
                (None, None) => {
                    !(other.is_bounded() || other.grant.explores || other.grant.awaits_tree)
                }
            };
            writes && other.grant.tree == tree && !agent.lineage.contains(&other.id)
        });
        let Some(other) = writers.next() else { return Ok(()) };
        let reason = format!("it rewrites the work tree while {} is writing there", other.actor());
        let remedy = format!(
            "Name each file, as in `git restore -- PATH`, or change branch with `git switch`. {}",
            wait_or_release(other)
        );
        Err(Refusal::new(Rule::SharedWorkTree, "the command", reason, remedy).into())
    }

    /// A folder or a glob reaches files that cannot be listed here, so the scope must hold all of
    /// it.
    fn require_pathspecs(
        &self,
        agent: &Agent,
        scope: Option<&Scope>,
        folder: &Path,
        specs: &[String],
    ) -> Refusable<()> {
        let specs: Vec<_> = specs.iter().map(|spec| Pathspec::new(folder, spec)).collect();
        if let Some(scope) = scope {
            let is_within = |spec: &Pathspec| {
                let reach = spec.reach(&agent.grant.tree).filter(|_| !scope.is_markdown_only());
                reach.is_some_and(|reach| reach.beyond(scope).is_none())
            };
            if specs.iter().any(|spec| spec.is_magic || !(spec.is_file() || is_within(spec))) {
                return Err(untold().into());
            }
        }
        self.require_writable(agent, &specs.into_iter().map(|spec| spec.path).collect::<Vec<_>>())
    }
}

fn untold() -> Refusal {
    Refusal::new(
        Rule::GitPathsUnknown,
        "the command",
        "it may write files outside your scope, and its text does not tell which",
        "Name each file, as in `git restore -- PATH`, or make the change with an editing tool.",
    )
}
