//! What agents are told of their jobs.

use anyhow::Result;
use shepherd_hosts::Reply;
use shepherd_policy::{Role, TaskRef};
use shepherd_project::ledger::{Grant, Subject};

use crate::hook::Hook;
use crate::tasks::challenge;

impl Hook<'_> {
    /// What a child with limits of its own is told of them, less what its prompt already says.
    pub(crate) fn brief(&self, grant: &Grant, prompt: Option<&str>) -> Result<Option<String>> {
        let Some(scope) = grant.scope.as_ref().filter(|_| !grant.explores) else { return Ok(None) };
        let mut lines = vec![match grant.role {
            Some(Role::Conductor) => "Shepherd lets you change no files yourself.".to_owned(),
            Some(role) if self.policy.spec(role).writes_only_a_report() => {
                format!("Shepherd lets you write one file, your report: {scope}")
            }
            _ => format!("Shepherd lets you change, with any tool: {scope}"),
        }];
        // The definition of one of the user's own agents may ask the host for a new work tree.
        let may_move = grant.role.is_none() && prompt.is_some() && grant.tree == self.cwd();
        if !grant.awaits_tree && !may_move {
            lines
                .push(format!("Your work tree, where those paths start: {}", grant.tree.display()));
        }
        if let Some(task) = &grant.task {
            let contract = self
                .project
                .in_tree(&grant.tree, |tree| crate::tasks::delegate_brief(tree, task))?;
            if !prompt.is_some_and(|prompt| prompt.contains(&contract)) {
                lines.push(contract);
            }
        }
        if let (Some(change), Some(Subject::Task(id))) = (&grant.run, &grant.review) {
            let task = TaskRef { change: change.clone(), id: id.clone() };
            let told = self.project.in_tree(&grant.tree, |tree| challenge::told(tree, &task))?;
            lines.extend(told.filter(|told| !prompt.is_some_and(|prompt| prompt.contains(told))));
        }
        Ok(Some(lines.join("\n")))
    }

    /// The host takes no answer now, so the main agent is reminded of its job after its next call.
    pub(super) fn compacting(&self) -> Result<Reply> {
        self.ledger()?.note_compaction(&self.event.session)?;
        Ok(Reply::Silent)
    }

    /// What to tell an agent whose call has returned.
    pub(super) fn reminder(&self) -> Result<Reply> {
        let is_due = self.event.child.is_none()
            && self.host().adapter.compacts_silently()
            && self.ledger()?.take_compaction(&self.event.session)?;
        let context = if is_due { self.session_context()? } else { None };
        Ok(context.map_or(Reply::Silent, Reply::Context))
    }

    /// What the main agent is told when its session starts, resumes or is compacted.
    pub(crate) fn session_context(&self) -> Result<Option<String>> {
        let (project, session) = (self.project, &self.event.session);
        let parts = [
            crate::jobs::context(project, session)?,
            crate::tasks::session_context(project, session)?,
        ];
        Ok(parts.into_iter().flatten().reduce(|run, tasks| format!("{run}\n\n{tasks}")))
    }
}
