//! The scope that a child is given, at its dispatch or later.

use anyhow::Context;
use shepherd_policy::judge::{self, ChildScope, Giver, ScopeRequest};
use shepherd_policy::{Actor, DispatchId, Policy, Refusable, Refusal, Role, Rule, Scope};
use shepherd_project::ledger::{Decision, Dispatch, Notice, State};
use shepherd_project::{Boundary, Project, is_file_in, require_meant, scope_in};

use super::agent::{lineage, stored};
use super::{Agent, Claims};
use crate::jobs::delegate_scope;

/// A change to the scope of a child that has been dispatched. Each holds entries as they were typed.
#[derive(Debug, Clone, Copy)]
pub enum Rescope<'a> {
    /// It gets these too.
    Add(&'a [String]),
    /// It loses these.
    Remove(&'a [String]),
    /// It gets these instead.
    Replace(&'a [String]),
}

impl Agent {
    /// Judges the scope `named` for a child of this agent's, outside a run.
    pub(crate) fn hand_out(
        &self,
        project: &Project,
        role: Option<Role>,
        named: Option<Scope>,
        shows_prompt: bool,
    ) -> Refusable<ChildScope> {
        let mut request = ScopeRequest { role, shows_prompt, ..ScopeRequest::default() };
        if let (Some(named), Ok(Some(own))) = (&named, self.authority.scope()) {
            let boundary = self.boundary(project, own)?;
            request.beyond_parent = boundary.exceeded_by(named).map(str::to_owned);
        }
        let path = named.as_ref().and_then(Scope::single_path);
        request.is_folder = path.is_some_and(|path| self.grant.tree.join(path).is_dir());
        request.named = named;
        Ok(judge::child_scope(&Policy::builtin(), &self.authority, request)?)
    }
}

/// Changes a child's scope on the word of `by`, under the rules for a dispatch, and tells the child.
pub fn rescope(
    project: &Project,
    by: &Actor,
    id: DispatchId,
    change: Rescope<'_>,
) -> Refusable<Dispatch> {
    let ledger = project.ledger()?;
    let changed = ledger.transaction(|| {
        let mut child = stored(project, id)?;
        require_dispatcher(project, by, &child)?;
        let before = present_scope(project, &child)?;
        let asked = asked_for(project, &child, before.clone(), change)?;
        if before.as_ref() == Some(&asked) {
            return Ok(child);
        }
        let parent = Agent::parent(project, &child)?.as_parent_of(project, &child.agent_type)?;
        let scope = allowed(project, &parent, &child, asked)?;
        require_children_within(project, &child, &scope)?;
        child.grant.narrowed = child.grant.task.is_some();
        child.grant.scope = Some(scope.clone());
        let own_tasks: Vec<_> = parent.tasks.iter().chain(&child.grant.task).cloned().collect();
        Claims::of(project).acquire(&mut child, &own_tasks)?;
        let entry = Decision::command(by.clone(), &child.grant.tree, &format!("scope of #{id}"));
        ledger.log(&[entry.because(&scope.to_string())])?;
        if let Some(agent) = &child.agent {
            let text = format!("Your scope has changed. Shepherd now lets you change: {scope}");
            ledger.tell(&child.session, Some(agent), Notice::Text(text))?;
        }
        Refusable::Ok(child)
    });
    let subject = format!("the new scope of agent #{id}");
    changed.map_err(|failure| failure.reword(|refusal| refusal.with_subject(subject)))
}

/// Whether `by` is the user, or one of the agents that `child` descends from.
pub(crate) fn is_dispatcher(
    project: &Project,
    by: &Actor,
    child: &Dispatch,
) -> anyhow::Result<bool> {
    Ok(match (&by.session, by.dispatch) {
        (None, _) => true,
        (Some(session), None) => *session == child.session && by.agent.is_none(),
        (Some(_), Some(id)) => id != child.id && lineage(project, child)?.contains(&id),
    })
}

fn require_dispatcher(project: &Project, by: &Actor, child: &Dispatch) -> Refusable<()> {
    let (rule, reason, remedy) = if !is_dispatcher(project, by, child)? {
        let remedy = "Say in your reply which files are needed, and why.";
        (Rule::CommandByRole, "only the user and that agent's dispatcher may change it", remedy)
    } else if child.state == State::Released {
        (Rule::JobReleased, "its job was taken away", "Dispatch a new agent.")
    } else {
        return Ok(());
    };
    Err(Refusal::new(rule, "the scope", reason, remedy).into())
}

/// The child's own scope, which for a delegate follows its task; none if it inherits one.
fn present_scope(project: &Project, child: &Dispatch) -> Refusable<Option<Scope>> {
    match child.grant.task.is_some() && !child.grant.narrowed {
        true => touch(project, child).map(Some),
        false => Ok(child.grant.scope.clone()),
    }
}

fn touch(project: &Project, child: &Dispatch) -> Refusable<Scope> {
    let task = child.grant.task.as_ref().context("the agent has no task")?;
    let allowed = project.in_tree(&child.grant.tree, |tree| delegate_scope(tree, task))?;
    allowed.blocked.map_or(Ok(allowed.scope), |refusal| Err(refusal.into()))
}

fn asked_for(
    project: &Project,
    child: &Dispatch,
    before: Option<Scope>,
    change: Rescope<'_>,
) -> Refusable<Scope> {
    let (Rescope::Add(entries) | Rescope::Remove(entries) | Rescope::Replace(entries)) = change;
    let (tree, is_file) = (&child.grant.tree, |path: &str| is_file_in(&child.grant.tree, path));
    let unclear = |problem: &dyn ToString| {
        let remedy = "Correct it, and try again.";
        Refusal::new(Rule::UnclearJob, "the scope", problem.to_string(), remedy)
    };
    let named = scope_in(tree, entries).map_err(|error| unclear(&error))?;
    let is_held = before.as_ref().is_some_and(|own| named.beyond_given(own, &is_file).is_none());
    if !is_held && child.grant.is_writer() {
        require_meant(tree, entries).map_err(|error| unclear(&error))?;
    }
    let agent = Agent::child(project, child)?;
    if let (Rescope::Add(_), Some(standing)) = (change, agent.standing_scope()) {
        judge::within(named.beyond_given(standing, &is_file), standing, Giver::Config)?;
    }
    Ok(match (change, before) {
        (Rescope::Replace(_), _) => named,
        (Rescope::Remove(_), Some(before)) => before.without(&named),
        // A protected file is reached only by an entry that spells it out.
        (Rescope::Add(_), Some(before))
            if is_held && !names_protected(project, child, &before, &named)? =>
        {
            before
        }
        (Rescope::Add(_), Some(before)) => Scope::union([before, named]),
        (_, None) => {
            let reason = "it was given no scope of its own to change";
            let remedy = "Send it a message with a `Scope:` line, or change its parent's scope.";
            return Err(Refusal::new(Rule::UnclearJob, "the scope", reason, remedy).into());
        }
    })
}

fn names_protected(
    project: &Project,
    child: &Dispatch,
    own: &Scope,
    named: &Scope,
) -> anyhow::Result<bool> {
    let boundary = project.in_tree(&child.grant.tree, |tree| Boundary::new(tree, own.clone()))?;
    Ok(boundary.exceeded_by(named).is_some())
}

/// The scope that the child gets for `asked`, unless that is more than its giver has.
fn allowed(project: &Project, parent: &Agent, child: &Dispatch, asked: Scope) -> Refusable<Scope> {
    let grant = &child.grant;
    let require_within = |most: Scope, giver| {
        let boundary = project.in_tree(&grant.tree, |tree| Boundary::new(tree, most.clone()))?;
        Refusable::Ok(judge::within(boundary.exceeded_by(&asked), &most, giver)?)
    };
    match (&grant.task, &grant.run, grant.role) {
        (Some(task), ..) => require_within(touch(project, child)?, Giver::StartedTask(task))?,
        (None, Some(_), Some(_)) => {
            require_within(grant.scope.clone().unwrap_or_default(), Giver::Run)?
        }
        _ => {
            let is_some = !asked.is_empty();
            return match parent.hand_out(project, grant.role, Some(asked), true)? {
                ChildScope::Own(scope) if is_some != scope.is_empty() => Ok(scope),
                _ => {
                    let (reason, remedy) =
                        ("its role writes no files", "Dispatch a coder instead.");
                    Err(Refusal::new(Rule::RoleWriteEligibility, "the scope", reason, remedy)
                        .into())
                }
            };
        }
    }
    let is_prose = grant.scope.as_ref().is_some_and(Scope::is_markdown_only);
    Ok(if is_prose { asked.markdown_only() } else { asked })
}

/// A scope cannot give up what the child has handed on to a child of its own.
fn require_children_within(project: &Project, child: &Dispatch, scope: &Scope) -> Refusable<()> {
    let is_file = |path: &str| is_file_in(&child.grant.tree, path);
    let had = |entry: &str| {
        let entry = Scope::new([entry]).unwrap_or_default();
        child.grant.scope.as_ref().is_none_or(|own| entry.beyond_given(own, &is_file).is_none())
    };
    for other in project.live_dispatches()?.iter().filter(|it| it.parent == Some(child.id)) {
        let lost = other.claim().and_then(|claim| claim.beyond_given(scope, &is_file));
        if let Some(entry) = lost.filter(|entry| had(entry)) {
            let reason = format!("it has handed `{entry}` on to {}", other.actor());
            let remedy = format!("Run `shepherd scope remove {} '{entry}'` first.", other.id);
            return Err(Refusal::new(Rule::ChildWithinParent, "the scope", reason, remedy).into());
        }
    }
    Ok(())
}
