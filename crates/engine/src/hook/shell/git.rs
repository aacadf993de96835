//! Git writes that custody allows, held to what they do to the work tree.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::judge::{self, GitFacts, GitReach};
use shepherd_policy::{Actor, Refusable, Scope, Tier};
use shepherd_project::ledger::Dispatch;
use shepherd_project::{Place, Project, is_within, overlap_in, resolve};
use shepherd_shell::{Command, GitCall, GitEffect, Reading, Word, Worktree};

use crate::authority::{Agent, Writes};
use crate::hook::Hook;
use crate::record::Strangers;
use crate::record::pathspec::{Pathspec, patched_part, patched_paths};

impl Hook<'_> {
    /// A throwaway repository in the temp folder is in nobody's custody, so git there is confined
    /// like any other program. A push, or the user's own config, reaches beyond that folder.
    pub(super) fn exempt_scratch_git(&self, agent: &Agent, reading: &mut Reading) -> Result<()> {
        let (Ok(Some(scope)), true) = (agent.authority.scope(), reading.git >= GitEffect::Write)
        else {
            return Ok(());
        };
        let boundary = agent.boundary(self.project, scope)?;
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
                let root = path.starts_with('/').then(|| "/".into());
                let start = root.or_else(|| self.folder_of(agent, command));
                start.map_or(command.in_temp, |start| {
                    boundary.place(&resolve(&start.join(path))) == Place::Scratch
                })
            };
            let is_exempt = match &call.creates {
                // `init` or `clone` into a computed folder only makes files, which the back end
                // judges wherever they are.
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
            let pushes_own = call.pushes.iter().all(|pushed| pushed == branch);
            Some(is_own_tree && call.stays_on_branch && pushes_own)
        };
        let mut writes = reading.commands.iter().filter(|command| command.git >= GitEffect::Write);
        (self.policy.spec(agent.authority.custody).tier == Tier::LaneLead)
            .then(|| writes.all(|command| stays(command) == Some(true)))
    }

    /// Refuses, or gives the reason to ask the user, or neither.
    pub(super) fn check_git(
        &self,
        agent: &Agent,
        reading: &Reading,
        command: &Command,
    ) -> Refusable<Option<String>> {
        let scope = agent.authority.scope()?;
        let Some(call) = &command.git_call else { return Ok(None) };
        let folder = self.folder_of(agent, command);
        let is_path = |word: &String| folder.as_ref().is_none_or(|it| it.join(word).exists());
        let effect = match (call.worktree.clone(), call.ref_or_path.clone().filter(is_path)) {
            (Worktree::Follows, Some(word)) => Worktree::Paths(vec![word]),
            (Worktree::Paths(specs), Some(word)) => Worktree::Paths([vec![word], specs].concat()),
            (effect, _) => effect,
        };
        // An earlier command may write the patch, which is then not the one that is there now.
        let mut earlier = reading.commands.iter().take_while(|it| !std::ptr::eq(*it, command));
        let is_stale = matches!(effect, Worktree::Patches(_)) && earlier.any(|it| !it.read_only);
        let known = if is_stale { &Worktree::Untold } else { &effect };
        let sweeps = match command.in_temp && command.plain {
            true => None,
            false => self.swept(agent, call, known, folder.as_deref())?,
        };
        let named = match (&effect, &folder) {
            (Worktree::Untouched, _) => Some(Vec::new()),
            (Worktree::Paths(specs), Some(folder)) => named_paths(agent, scope, folder, specs),
            (Worktree::Patches(files), Some(folder)) => {
                let each = files.iter().map(|file| patched_paths(folder, file));
                each.collect::<Option<Vec<_>>>().map(|paths| paths.concat())
            }
            _ => None,
        };
        let reach = match effect {
            _ if named.is_some() => GitReach::Named,
            Worktree::Rewrites => GitReach::Everything,
            Worktree::Follows => GitReach::FollowsHead,
            _ => GitReach::Untold,
        };
        let question = judge::git_write(&agent.authority, &GitFacts { reach, sweeps })?;
        if let Some(paths) = named.filter(|paths| !paths.is_empty()) {
            let writes = Writes::new(self.project, agent.clone())?;
            paths.iter().try_for_each(|path| writes.check(self.project, &self.policy, path))?;
        }
        if command.in_temp && command.plain {
            return Ok(question);
        }
        let work = Strangers::of(self.project, agent).at_stake(call, folder.as_deref())?;
        Ok(judge::git_work(&agent.authority, work.as_ref())?.or(question))
    }

    /// Where a command runs, if the text tells. A lane's agent starts in its lane.
    fn folder_of(&self, agent: &Agent, command: &Command) -> Option<PathBuf> {
        let start = self.start_in(agent).unwrap_or_else(|| self.cwd());
        Some(resolve(&start.join(command.dir.as_ref()?)))
    }

    /// Another agent that writes where the command would discard files that it does not name one by
    /// one.
    fn swept(
        &self,
        agent: &Agent,
        call: &GitCall,
        effect: &Worktree,
        folder: Option<&Path>,
    ) -> Result<Option<Actor>> {
        let project = folder.and_then(Project::around);
        let tree = project.as_ref().map_or(&*agent.grant.tree, Project::root);
        let discards = call.discards || call.ref_or_path.is_some();
        // Each is a part of the tree, or with none, all of it.
        let parts: Vec<Option<Scope>> = match (effect, folder) {
            (Worktree::Rewrites, _) => vec![None],
            (Worktree::Paths(specs), Some(folder)) => {
                let part = |spec: Pathspec| match spec.is_magic || spec.path == tree {
                    true => Some(None),
                    false => {
                        (discards && (spec.is_glob || spec.is_folder())).then(|| spec.reach(tree))
                    }
                };
                specs.iter().filter_map(|spec| part(Pathspec::new(folder, spec))).collect()
            }
            (Worktree::Patches(files), Some(folder)) if discards => {
                vec![patched_part(tree, folder, files)]
            }
            (Worktree::Paths(_) | Worktree::Patches(_) | Worktree::Untold, _) if call.discards => {
                vec![None]
            }
            _ => return Ok(None),
        };
        let writes_in = |other: &Dispatch, part: &Option<Scope>| match (other.claim(), part) {
            (Some(claim), Some(part)) => overlap_in(tree, claim, part).is_some(),
            (Some(_), None) => true,
            (None, Some(_)) => false,
            (None, None) => {
                !(other.is_bounded() || other.grant.explores || other.grant.awaits_tree)
            }
        };
        let mut live = self.project.live_dispatches()?;
        live.retain(|other| other.grant.tree == tree && !agent.lineage.contains(&other.id));
        let writer = live.iter().find(|other| parts.iter().any(|part| writes_in(other, part)));
        Ok(writer.map(Dispatch::actor))
    }
}

/// The paths that pathspecs name. A folder or a glob reaches files that cannot be listed here, so
/// it counts as named only if the scope holds all of it.
fn named_paths(
    agent: &Agent,
    scope: Option<&Scope>,
    folder: &Path,
    specs: &[String],
) -> Option<Vec<PathBuf>> {
    let is_told = |spec: &Pathspec, scope: &Scope| {
        let tree = &agent.grant.tree;
        let reach = spec.reach(tree).filter(|_| !scope.is_markdown_only());
        !spec.is_magic && (spec.is_file() || reach.is_some_and(|it| is_within(tree, &it, scope)))
    };
    let specs = specs.iter().map(|spec| Pathspec::new(folder, spec));
    specs.map(|spec| scope.is_none_or(|scope| is_told(&spec, scope)).then_some(spec.path)).collect()
}
