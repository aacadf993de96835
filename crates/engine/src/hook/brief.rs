//! What agents are told of their jobs.

use anyhow::Result;
use shepherd_hosts::Reply;
use shepherd_policy::{Role, TaskRef};
use shepherd_project::ledger::{Dispatch, SessionRecord, Subject};

use crate::hook::Hook;
use crate::tasks::challenge;

impl Hook<'_> {
    /// What a child is told of its limits and its checks, if it has any.
    pub(crate) fn brief(&self, child: &Dispatch, prompt: Option<&str>) -> Result<Option<String>> {
        let checks = crate::tasks::child_checks(self.project, &child.agent_type, &child.grant)?;
        let checks = (!checks.is_empty()).then(|| {
            format!(
                "If you change files, run `shepherd verify --mine` before you stop. It runs your \
                 checks: `{}`",
                checks.join("`, `")
            )
        });
        let parts = self.limits(child, prompt)?.into_iter().chain(checks);
        Ok(parts.reduce(|limits, checks| format!("{limits}\n{checks}")))
    }

    /// What a child with limits of its own is told of them, less what its prompt already says.
    fn limits(&self, child: &Dispatch, prompt: Option<&str>) -> Result<Option<String>> {
        let grant = &child.grant;
        let own = grant.scope.clone().filter(|_| !grant.explores);
        let scope = match (own, self.project.config()?.standing_scope(&child.agent_type)) {
            (Some(own), Some(standing)) => own.within(standing),
            (Some(own), None) => own,
            (None, Some(standing)) => standing.clone(),
            (None, None) => return Ok(None),
        };
        let mut lines = vec![match grant.role {
            Some(Role::Conductor) => "Shepherd lets you change no files yourself.".to_owned(),
            Some(role) if self.policy.spec(role).writes_only_a_report() => {
                format!("Shepherd lets you write one file, your report: {scope}")
            }
            _ => format!("Shepherd lets you change, with any tool: {scope}"),
        }];
        // Do not name the work tree if it may yet change: a user's own agent file can ask the host
        // for a new one.
        let may_move = grant.role.is_none() && prompt.is_some() && grant.tree == self.cwd();
        let (tree, runs_brief) = (grant.tree.display(), prompt.filter(|_| grant.lane.is_some()));
        let is_told = runs_brief.is_some_and(|brief| brief.contains(&tree.to_string()));
        if !grant.awaits_tree && !may_move && !is_told {
            lines.push(format!("Your work tree, where those paths start: {tree}"));
        }
        let restates = |task, brief| {
            self.project.in_tree(&grant.tree, |tree| crate::tasks::restates(tree, task, brief))
        };
        if let Some(task) = &grant.task
            && !runs_brief.map_or(Ok(false), |brief| restates(task, brief))?
        {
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

    /// Who else is at work, and how to limit a subagent, in at most 80 words.
    fn company(&self) -> Result<String> {
        const MOST_NAMED: usize = 4;
        let (ledger, own) = (self.ledger()?, &self.event.session);
        let mut others = ledger.open_sessions()?;
        others.retain(|other| other.session != *own && ledger.is_running(other));
        let children =
            if others.is_empty() { Vec::new() } else { self.project.live_dispatches()? };
        // Other sessions' titles are left out. They are prompts, and this agent might obey them.
        let describe = |other: &SessionRecord| {
            let (id, host) = (other.id(), other.session.harness);
            match children.iter().filter(|child| child.session == other.session).count() {
                0 => format!("{id} ({host})"),
                count => format!("{id} ({host}, subagents: {count})"),
            }
        };
        let mut named: Vec<_> = others.iter().take(MOST_NAMED).map(describe).collect();
        named.extend(
            (others.len() > MOST_NAMED).then(|| format!("{} more", others.len() - MOST_NAMED)),
        );
        let who = match &named[..] {
            [] => "No other session is at work here.".to_owned(),
            named => format!(
                "Other sessions at work here: {}. Leave their uncommitted changes alone; `shepherd \
                 status` shows whose are whose.",
                named.join(", ")
            ),
        };
        Ok(format!(
            "Shepherd guards this repository. {who} To hold any subagent to certain files, give its \
             prompt a line such as `Scope: src/api/**`; if prompts are encrypted, use `shepherd brief`."
        ))
    }

    /// What the main agent is told when its session starts, resumes or is compacted.
    pub(crate) fn session_context(&self) -> Result<Option<String>> {
        let (project, session) = (self.project, &self.event.session);
        let parts = [
            Some(self.company()?),
            crate::jobs::context(project, session)?,
            crate::tasks::session_context(project, session)?,
        ];
        Ok(parts.into_iter().flatten().reduce(|run, tasks| format!("{run}\n\n{tasks}")))
    }
}
