//! Tools that write named paths.

use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use shepherd_dups::Writer;
use shepherd_hosts::{Change, Edit, Reply};
use shepherd_policy::{Refusable, Refusal, Scope, without_dots};
use shepherd_project::ledger::{Action, Outcome};
use shepherd_project::{Boundary, Place, resolve, resolve_entry};

use crate::hook::Hook;
use crate::hook::agent::Agent;
use crate::hook::call::Ruling;

impl Hook<'_> {
    pub(crate) fn edit(&self, agent: &Agent, edits: &[Edit]) -> Refusable<Ruling> {
        let targets: Vec<_> = edits.iter().map(|edit| self.target(edit)).collect();
        let other_readings = edits.iter().filter_map(|edit| self.tidied_target(edit));
        self.require_writable(
            agent,
            &targets.iter().cloned().chain(other_readings).collect::<Vec<_>>(),
        )?;
        if let Some(scope) = agent.scope()? {
            let justified = agent.grant.justify_new.is_some();
            let writer = Writer { actor: &agent.actor, scope, justified };
            let changes = targets.iter().zip(edits).map(|(path, edit)| (&**path, &edit.change));
            self.in_tree(&agent.grant.tree, |tree| {
                Refusable::Ok(shepherd_dups::check_edits(
                    tree,
                    &self.policy,
                    writer,
                    &self.event.cwd,
                    changes,
                )?)
            })?;
        }
        let log = targets
            .iter()
            .map(|path| agent.did(Action::Edit, &shown(agent, path), Outcome::Allowed))
            .collect();
        Ok(Ruling { reply: Reply::Silent, log })
    }

    /// Refuses unless the agent may write every one of these resolved paths.
    pub(crate) fn require_writable(&self, agent: &Agent, paths: &[PathBuf]) -> Refusable<()> {
        let about_first = |refusal: Refusal| match paths.first() {
            Some(path) => refusal.with_subject(format_args!("a write to {}", shown(agent, path))),
            None => refusal,
        };
        if let Some(scope) = agent.scope().map_err(about_first)? {
            let boundary = self.boundary(agent, scope)?;
            for path in paths {
                boundary.check(&self.policy, agent.role, path).map_err(|refusal| {
                    match (&agent.obstacle, boundary.place(path)) {
                        (Some(obstacle), Place::OutOfScope(_)) => {
                            obstacle.clone().with_subject(refusal.subject())
                        }
                        _ => refusal,
                    }
                })?;
            }
        }
        // An agent with a claim of its own was checked against all the others when it got it.
        if agent.grant.scope.is_none() || agent.grant.explores {
            self.require_no_stranger_claims(agent, paths)?;
            self.require_no_stranger_tasks(agent, paths)?;
        }
        Ok(())
    }

    pub(crate) fn boundary(&self, agent: &Agent, scope: &Scope) -> Result<Boundary> {
        let boundary =
            self.in_tree(&agent.grant.tree, |tree| Boundary::new(tree, scope.clone()))?;
        Ok(if agent.is_main() {
            boundary.for_main_agent(self.event.session.harness)
        } else {
            boundary
        })
    }

    /// The file that an edit really changes.
    pub(crate) fn target(&self, edit: &Edit) -> PathBuf {
        reach(&self.event.cwd.join(&edit.path), &edit.change)
    }

    /// A host may drop `..` from a path before the kernel sees it, which past a symlink leads
    /// elsewhere.
    fn tidied_target(&self, edit: &Edit) -> Option<PathBuf> {
        let has_dots = edit.path.components().any(|part| part == Component::ParentDir);
        has_dots.then(|| reach(&without_dots(&self.cwd().join(&edit.path)), &edit.change))
    }
}

fn reach(path: &Path, change: &Change) -> PathBuf {
    if *change == Change::Delete { resolve_entry(path) } else { resolve(path) }
}

/// A path as the log and refusals give it: relative to the agent's work tree, if it is inside.
pub(crate) fn shown(agent: &Agent, path: &Path) -> String {
    path.strip_prefix(&agent.grant.tree).unwrap_or(path).display().to_string()
}
