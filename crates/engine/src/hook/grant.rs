//! What a dispatch gives its child, which is never more than the parent may hand out.

use std::path::Path;

use shepherd_hosts::Launch;
use shepherd_policy::judge::{self, ChildScope, Giver};
use shepherd_policy::{Job, Refusable, Refusal, Role, Rule, Scope, Target};
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::Grant;
use shepherd_project::{Boundary, random, scope_in};

use crate::authority::Agent;
use crate::hook::Hook;
use crate::tasks::Delegation;

impl Hook<'_> {
    /// The child's grant, and the task to start for it.
    pub(crate) fn grant(
        &self,
        parent: &Agent,
        launch: &Launch,
        job: &Job,
    ) -> Refusable<(Grant, Option<Delegation>)> {
        let role = if let Target::Role(role) = launch.target { Some(role) } else { None };
        let named = |tree: &Path| {
            let scope = job.scope.as_deref().map(|entries| scope_in(tree, entries));
            scope.transpose().map_err(unclear_job)
        };
        if let (Some(role), Some(run)) = (role, &parent.grant.run) {
            require_own_tree(launch)?;
            let giver = (!parent.authority.is_main).then_some(&parent.grant);
            let mut grant = crate::runs::admit(self.project, run, giver, role, job)?;
            let named = named(&grant.tree)?;
            let delegation = self.delegate(&mut grant, named)?;
            return Ok((grant, delegation));
        }
        let mut grant = Grant {
            role,
            tree: parent.grant.tree.clone(),
            run: parent.grant.run.clone(),
            lane: parent.grant.lane.clone(),
            // A host's own agent shares its parent's, as that stands at each call.
            justify_new: job
                .justify_new
                .clone()
                .or_else(|| role.and(parent.grant.justify_new.clone())),
            // For a host's own agent, `Run:` may be ordinary prompt text. Beside a scope that counts,
            // it is meant for Shepherd.
            checks: if role.is_some() || job.scope.is_some() {
                job.checks.clone()
            } else {
                Vec::new()
            },
            awaits_tree: launch.isolated,
            isolated: launch.isolated || parent.grant.isolated,
            explores: launch.explores,
            ..Grant::default()
        };
        let mut named = named(&grant.tree)?;
        // Only an agent that writes code becomes a task's delegate. For any other, `Task:` just
        // names its subject.
        let writes_code = role.map_or(!launch.explores && grant.run.is_none(), Role::is_writer);
        grant.task = job.task.clone().filter(|_| writes_code);
        let delegation = self.delegate(&mut grant, named.clone())?;
        if delegation.is_some() {
            require_own_tree(launch)?;
            named = grant.scope.take();
        }
        grant.scope = self.child_scope(parent, role, named, launch)?;
        Ok((grant, delegation))
    }

    /// Gives a grant what its task declares, if it has a task. `named` may narrow the `Touch`.
    fn delegate(&self, grant: &mut Grant, named: Option<Scope>) -> Refusable<Option<Delegation>> {
        let Some(task) = &grant.task else { return Ok(None) };
        let delegation =
            self.project.in_tree(&grant.tree, |tree| Delegation::prepare(tree, task))?;
        grant.role.map_or(Ok(()), |role| delegation.require_role(role))?;
        if let Some(named) = &named {
            let touch = &delegation.scope;
            let boundary =
                self.project.in_tree(&grant.tree, |tree| Boundary::new(tree, touch.clone()))?;
            judge::within(boundary.exceeded_by(named), touch, Giver::Task(task))?;
        }
        grant.narrowed = named.is_some();
        let scope = named.unwrap_or_else(|| delegation.scope.clone());
        let is_worker = grant.role.or(delegation.role) == Some(Role::Worker);
        grant.scope = Some(if is_worker { scope.markdown_only() } else { scope });
        grant.tier = delegation.tier;
        grant.justified_by_task = grant.justify_new.is_none() && delegation.justify_new.is_some();
        grant.justify_new = grant.justify_new.take().or_else(|| delegation.justify_new.clone());
        Ok(Some(delegation))
    }

    /// The scope of a child outside a run; none if it inherits its parent's.
    fn child_scope(
        &self,
        parent: &Agent,
        role: Option<Role>,
        named: Option<Scope>,
        launch: &Launch,
    ) -> Refusable<Option<Scope>> {
        let parent = parent.as_parent_of(self.project, &launch.agent_type)?;
        Ok(match parent.hand_out(self.project, role, named, launch.prompt.is_some())? {
            ChildScope::Inherited => None,
            ChildScope::Own(scope) => Some(scope),
            ChildScope::NewReport(role) => {
                let [a, b, c] = random()?;
                Some(Scope::new([format!("{REPORTS}/{role}-{a:02x}{b:02x}{c:02x}.md")])?)
            }
        })
    }
}

/// A task's evidence, and a lane, belong to one work tree.
fn require_own_tree(launch: &Launch) -> Result<(), Refusal> {
    if !launch.isolated {
        return Ok(());
    }
    let reason = "it asks the host for a new work tree, but its job is tied to an existing one";
    Err(Refusal::new(Rule::JobHasATree, "the dispatch", reason, "Dispatch it without `isolation`."))
}

pub(super) fn unclear_job(problem: impl ToString) -> Refusal {
    let remedy =
        "Correct the line, as in `Scope: src/export/**, tests/export.rs`, and dispatch again.";
    Refusal::new(Rule::UnclearJob, "the dispatch", problem.to_string(), remedy)
}
