//! Tools that write named paths.

use std::path::{Component, Path, PathBuf};

use shepherd_dups::check_edits;
use shepherd_hosts::{Call, Change, Edit, Reply, Tool};
use shepherd_policy::{Refusable, Refusal, Rule, without_dots};
use shepherd_project::ledger::{Action, Outcome};
use shepherd_project::{resolve, resolve_entry};

use crate::authority::{Agent, Writes};
use crate::confine::held::RefusedEdit;
use crate::hook::{Hook, Ruling};

impl Hook<'_> {
    pub(super) fn edit(&self, agent: &Agent, call: &Call, edits: &[Edit]) -> Refusable<Ruling> {
        let targets: Vec<_> = edits.iter().map(|edit| self.target(edit)).collect();
        let other_readings = edits.iter().filter_map(|edit| self.tidied_target(edit));
        let writes = Writes::new(self.project, agent.clone())?;
        let judged = (|| {
            for path in targets.iter().cloned().chain(other_readings) {
                writes.check(self.project, &self.policy, &path)?;
            }
            agent.authority.scope()?;
            let Some(coder) = writes.coder() else { return Ok(()) };
            let changes = targets.iter().zip(edits).map(|(path, edit)| (&**path, &edit.change));
            self.project.in_tree(&agent.grant.tree, |tree| {
                Refusable::Ok(check_edits(tree, &self.policy, coder, &self.event.cwd, changes)?)
            })
        })();
        let first = targets.first().map(|path| agent.shown(path)).unwrap_or_default();
        self.enforce(agent, Action::Edit, &first, judged)?;
        let question = self.admit_edits(agent, call, edits, &targets)?;
        let log = |path: &PathBuf| match &question {
            Some(why) => {
                agent.did(Action::Edit, &agent.shown(path), Outcome::Asked).refused_by(why)
            }
            None => agent.did(Action::Edit, &agent.shown(path), Outcome::Allowed),
        };
        let reply = question.as_ref().map_or(Reply::Silent, |why| Reply::Ask {
            question: format!(
                "Shepherd: {} needs your consent, because {} [{}].",
                why.subject(),
                why.reason(),
                why.ids()
            ),
            refusal: why.to_string(),
            routing: None,
        });
        Ok(Ruling { reply, log: targets.iter().map(log).collect() })
    }

    /// Keeps a refused edit as a held change, and gives the sentence that says so. The refusal stands
    /// whether or not that works.
    pub(super) fn keep_edit(
        &self,
        agent: &Agent,
        call: &Call,
        refusal: &Refusal,
    ) -> Option<String> {
        let Tool::Edit(edits) = &call.tool else { return None };
        // Do not keep an edit that could never be applied (it has no path, or a sealed one), nor
        // one by an agent that has lost its job.
        let is_wanted = refusal.path().is_some()
            && refusal.rule() != Rule::SealedPath
            && agent.authority.scope().is_ok()
            && !self.project.config().ok()?.observes();
        let tree = is_wanted.then_some(&*agent.grant.tree)?;
        let targets: Vec<_> = edits.iter().map(|edit| self.target(edit)).collect();
        let inside = targets
            .iter()
            .zip(edits)
            .map(|(path, edit)| Some((path.strip_prefix(tree).ok()?, &edit.change)));
        let (edits, actor, cwd) = (inside.collect::<Option<_>>()?, &agent.actor, &self.event.cwd);
        let refused = RefusedEdit { tree, actor, tool: &call.name, cwd, edits, refusal };
        let held = refused.keep(self.project).ok()??;
        Some(format!(" The edit is not lost: it is held as {}.", held.id))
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
