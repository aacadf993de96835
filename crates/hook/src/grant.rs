//! What a dispatch gives its child, which is never more than the parent may hand out.

use std::path::Path;

use anyhow::Result;
use shepherd_hosts::Launch;
use shepherd_ledger::Grant;
use shepherd_policy::{Capability, Job, Refusal, Role, Scope, Target};
use shepherd_project::{random, resolve};

use crate::Hook;
use crate::agent::Agent;
use crate::dispatch::unclear_job;

impl Hook<'_> {
    pub(crate) fn grant(&self, parent: &Agent, launch: &Launch, job: &Job) -> Result<Grant> {
        let role = if let Target::Role(role) = launch.target { Some(role) } else { None };
        let mut grant = Grant {
            role,
            tree: parent.grant.tree.clone(),
            run: parent.grant.run.clone(),
            lane: parent.grant.lane.clone(),
            justify_new: job.justify_new.clone(),
            awaits_tree: launch.isolated,
            explores: launch.explores,
            ..Grant::default()
        };
        let named =
            job.scope.as_deref().map(|entries| scope_in(&grant.tree, entries)).transpose()?;
        grant.scope = match role {
            None => named.map(|scope| hand_out(parent, scope)).transpose()?,
            Some(role) => Some(self.role_scope(parent, role, named, launch)?),
        };
        Ok(grant)
    }

    fn role_scope(
        &self,
        parent: &Agent,
        role: Role,
        named: Option<Scope>,
        launch: &Launch,
    ) -> Result<Scope> {
        let spec = self.policy.spec(role);
        match named {
            None if spec.writes_only_a_report() => {
                let [a, b, c] = random()?;
                Ok(Scope::new([format!(".shepherd/reports/{role}-{a:02x}{b:02x}{c:02x}.md")])?)
            }
            Some(scope) if spec.writes_only_a_report() => match scope.single_path() {
                Some(path) if !parent.grant.tree.join(&path).is_dir() => hand_out(parent, scope),
                _ if scope.is_empty() => Ok(scope),
                _ => Err(one_report(role).into()),
            },
            // A role that writes nothing has a scope only to hand it on.
            _ if !spec.can(Capability::Write) && !spec.can(Capability::Dispatch) => {
                Ok(Scope::default())
            }
            None if !spec.can(Capability::Write) => Ok(Scope::default()),
            None => Err(no_job(role, launch).into()),
            Some(scope) => {
                hand_out(parent, if role == Role::Worker { scope.markdown_only() } else { scope })
            }
        }
    }
}

/// Reads scope entries, taking an absolute path into the work tree for the relative one.
fn scope_in(tree: &Path, entries: &[String]) -> Result<Scope, Refusal> {
    let relative = |entry: &String| {
        let root = Path::new(entry)
            .ancestors()
            .filter(|root| root.is_absolute() && resolve(root) == tree)
            .last();
        let rest = root.and_then(Path::to_str).and_then(|root| entry.strip_prefix(root));
        rest.map_or_else(|| entry.clone(), |rest| format!(".{rest}"))
    };
    Scope::new(entries.iter().map(relative)).map_err(unclear_job)
}

fn hand_out(parent: &Agent, scope: Scope) -> Result<Scope> {
    let Some(own) = parent.scope()? else { return Ok(scope) };
    if let Some(entry) = scope.beyond(own) {
        let reason = format!("`{entry}` is not within your own scope ({own})");
        let remedy = "Name a part of your own scope, or say in your reply what else the job needs.";
        return Err(Refusal::new("child-within-parent", "the dispatch", reason, remedy).into());
    }
    Ok(if own.is_markdown_only() { scope.markdown_only() } else { scope })
}

fn no_job(role: Role, launch: &Launch) -> Refusal {
    let remedy = if launch.prompt.is_some() {
        "Add a line of its own to the prompt, such as `Scope: src/export/**, tests/export.rs` or `Task: csv-export#1.1`.".to_owned()
    } else {
        format!(
            "Run `shepherd brief --role {role} --scope GLOB --json`, then use its label as the task name and its brief as the message."
        )
    };
    Refusal::new(
        "writer-needs-a-job",
        "the dispatch",
        format!("nothing says which files this {role} may change"),
        remedy,
    )
}

fn one_report(role: Role) -> Refusal {
    let reason = format!("the {role} writes one report, so its scope is one exact path");
    let remedy = "Name the report's path, or drop the `Scope:` line and Shepherd picks one. Say what to look at in other words.";
    Refusal::new("one-report-path", "the dispatch", reason, remedy)
}
