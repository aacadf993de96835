//! What a dispatch gives its child, which is never more than the parent may hand out.

use std::path::Path;

use anyhow::Result;
use shepherd_hosts::Launch;
use shepherd_policy::{Capability, Job, Refusable, Refusal, Role, Rule, Scope, Target};
use shepherd_project::layout::REPORTS;
use shepherd_project::ledger::Grant;
use shepherd_project::{Boundary, random, scope_in};

use crate::hook::Hook;
use crate::hook::agent::Agent;
use crate::hook::dispatch::unclear_job;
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
            let giver = (!parent.is_main()).then_some(&parent.grant);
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
            awaits_tree: launch.isolated,
            explores: launch.explores,
            ..Grant::default()
        };
        let mut named = named(&grant.tree)?;
        // To any other agent, a task is only something to talk about.
        let writes_code = role.map_or(!launch.explores && grant.run.is_none(), Role::is_writer);
        grant.task = job.task.clone().filter(|_| writes_code);
        let delegation = self.delegate(&mut grant, named.clone())?;
        if delegation.is_some() {
            require_own_tree(launch)?;
            named = grant.scope.take();
        }
        grant.scope = match role {
            None => named.map(|scope| self.hand_out(parent, scope)).transpose()?,
            Some(role) => Some(self.role_scope(parent, role, named, launch)?),
        };
        Ok((grant, delegation))
    }

    /// Gives a grant what its task declares, if it has a task. `named` may narrow the `Touch`.
    fn delegate(&self, grant: &mut Grant, named: Option<Scope>) -> Refusable<Option<Delegation>> {
        let Some(task) = &grant.task else { return Ok(None) };
        let delegation = self.in_tree(&grant.tree, |tree| Delegation::prepare(tree, task))?;
        grant.role.map_or(Ok(()), |role| delegation.require_role(role))?;
        if let Some(named) = &named
            && let Some(entry) = self
                .in_tree(&grant.tree, |tree| Boundary::new(tree, delegation.scope.clone()))?
                .exceeded_by(named)
        {
            let reason =
                format!("`{entry}` is not within the Touch of {task} ({})", delegation.scope);
            let remedy = "Drop the `Scope:` line, or name a part of the task's Touch.";
            return Err(
                Refusal::new(Rule::ChildWithinParent, "the dispatch", reason, remedy).into()
            );
        }
        grant.narrowed = named.is_some();
        let scope = named.unwrap_or_else(|| delegation.scope.clone());
        let is_worker = grant.role.or(delegation.role) == Some(Role::Worker);
        grant.scope = Some(if is_worker { scope.markdown_only() } else { scope });
        grant.tier.clone_from(&delegation.tier);
        grant.justified_by_task = grant.justify_new.is_none() && delegation.justify_new.is_some();
        grant.justify_new = grant.justify_new.take().or_else(|| delegation.justify_new.clone());
        Ok(Some(delegation))
    }

    fn hand_out(&self, parent: &Agent, scope: Scope) -> Refusable<Scope> {
        let Some(own) = parent.scope()? else { return Ok(scope) };
        if let Some(entry) = self.boundary(parent, own)?.exceeded_by(&scope) {
            let reason = format!("`{entry}` is not within your own scope ({own})");
            let remedy =
                "Name a part of your own scope, or say in your reply what else the job needs.";
            return Err(
                Refusal::new(Rule::ChildWithinParent, "the dispatch", reason, remedy).into()
            );
        }
        Ok(if own.is_markdown_only() { scope.markdown_only() } else { scope })
    }

    fn role_scope(
        &self,
        parent: &Agent,
        role: Role,
        named: Option<Scope>,
        launch: &Launch,
    ) -> Refusable<Scope> {
        let spec = self.policy.spec(role);
        match named {
            None if spec.writes_only_a_report() => {
                let [a, b, c] = random()?;
                Ok(Scope::new([format!("{REPORTS}/{role}-{a:02x}{b:02x}{c:02x}.md")])?)
            }
            Some(scope) if spec.writes_only_a_report() => match scope.single_path() {
                Some(path) if !parent.grant.tree.join(&path).is_dir() => {
                    self.hand_out(parent, scope)
                }
                _ if scope.is_empty() => Ok(scope),
                _ => Err(one_report(role).into()),
            },
            // A role that writes nothing has a scope only to hand it on.
            _ if !spec.can(Capability::Write) && !spec.can(Capability::Dispatch) => {
                Ok(Scope::default())
            }
            None if !spec.can(Capability::Write) => Ok(Scope::default()),
            None => Err(no_job(role, launch).into()),
            Some(scope) => self
                .hand_out(parent, if role == Role::Worker { scope.markdown_only() } else { scope }),
        }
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

fn no_job(role: Role, launch: &Launch) -> Refusal {
    let remedy = if launch.prompt.is_some() {
        let example = match role {
            Role::Engineer => "`Scope: openspec/changes/csv-export/`",
            _ => "`Scope: src/export/**, tests/export.rs` or `Task: csv-export#1.1`",
        };
        format!("Add a line of its own to the prompt, such as {example}.")
    } else {
        format!(
            "Run `shepherd brief --role {role} --scope GLOB --json`, then use its label as the \
             task name and its brief as the message, with the same `agent_type`."
        )
    };
    Refusal::new(
        Rule::WriterNeedsAJob,
        "the dispatch",
        format!("nothing says which files this {role} may change"),
        remedy,
    )
}

fn one_report(role: Role) -> Refusal {
    let reason = format!("the {role} writes one report, so its scope is one exact path");
    let remedy = "Name the report's path, or drop the `Scope:` line and Shepherd picks one. Say \
        what to look at in other words.";
    Refusal::new(Rule::OneReportPath, "the dispatch", reason, remedy)
}
