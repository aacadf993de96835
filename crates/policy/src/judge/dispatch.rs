//! May this agent start that one, and what does the child get?

use std::fmt::Display;

use super::Authority;
use crate::{Capability, Policy, Refusal, Role, Rule, Scope, Target, Verdict};

/// Judges who dispatches whom. `open_flock` is `[guard] open_flock`.
pub fn dispatch(policy: &Policy, parent: &Authority, target: Target, open_flock: bool) -> Verdict {
    match parent.scope() {
        Err(blocked) if !parent.is_main => blocked.into(),
        _ => policy.dispatch(parent.role, target, open_flock),
    }
}

/// Refuses any dispatch by an agent that `run drive` started. The driver counts, limits and times
/// every agent of its run, so it must start them all.
pub fn require_undriven(is_driven: bool) -> Result<(), Refusal> {
    if !is_driven {
        return Ok(());
    }
    let reason = "in a driven run, only Shepherd starts agents";
    Err(Refusal::new(Rule::RunJob, "the dispatch", reason, "Do that work yourself."))
}

/// Judges starting a workflow: a script that starts agents of its own.
pub fn workflow(policy: &Policy, parent: &Authority, open_flock: bool) -> Verdict {
    dispatch(policy, parent, Target::Unnamed, open_flock).and_then(|| {
        if parent.is_main || parent.is_free() {
            return Verdict::Allow;
        }
        let reason = "the host does not say whose children a workflow's agents are, so they would \
            escape your scope";
        let remedy = "Dispatch each agent by itself.";
        Refusal::new(Rule::WorkflowNeedsMain, "the workflow", reason, remedy).into()
    })
}

/// What bounds the scope that a child can be given.
#[derive(Debug, Clone, Copy)]
pub enum Giver<'a> {
    /// The parent's own scope.
    Parent,
    /// The `Touch` of this task.
    Task(&'a crate::TaskRef),
    /// The job that a run has for the child.
    Run,
    /// The `Touch` of the task that a child is already at work on.
    StartedTask(&'a crate::TaskRef),
    /// A standing scope in the config.
    Config,
}

/// Refuses a child's scope that has an entry `beyond` the `most` that its giver can hand out.
pub fn within(beyond: Option<&str>, most: impl Display, giver: Giver<'_>) -> Result<(), Refusal> {
    let Some(entry) = beyond else { return Ok(()) };
    let (rule, whose, remedy) = match giver {
        Giver::Parent => (
            Rule::ChildWithinParent,
            "your own scope".to_owned(),
            "Name a part of your own scope, or say in your reply what else the job needs.",
        ),
        Giver::Task(task) => (
            Rule::ChildWithinParent,
            format!("the Touch of {task}"),
            "Drop the `Scope:` line, or name a part of the task's Touch.",
        ),
        Giver::StartedTask(task) => {
            let reason = format!("`{entry}` is not within the Touch of {task} ({most})");
            let flags = crate::flags(task);
            let remedy = format!("Add it to that Touch, then run `shepherd task amend {flags}`.");
            return Err(Refusal::new(Rule::ChildWithinParent, "the dispatch", reason, remedy));
        }
        Giver::Config => (
            Rule::ChildWithinParent,
            "the agent's standing scope".to_owned(),
            "The user can add it to `scope` under `[agents]` in .shepherd/shepherd.toml, which \
             holds from the next call.",
        ),
        Giver::Run => (
            Rule::ParentMayHandOut,
            "this job's files".to_owned(),
            "Narrow the `Scope:` line, or leave it out.",
        ),
    };
    let reason = format!("`{entry}` is not within {whose} ({most})");
    Err(Refusal::new(rule, "the dispatch", reason, remedy))
}

/// What is known of the scope that a dispatch asks for, outside a run.
#[derive(Debug, Clone, Default)]
pub struct ScopeRequest {
    /// The child's role; none for one of the host's own agents.
    pub role: Option<Role>,
    /// The scope that its `Scope:` line or its task gives.
    pub named: Option<Scope>,
    /// An entry of that scope which the parent's own does not hold.
    pub beyond_parent: Option<String>,
    /// Whether that scope is one path, and the path is a folder.
    pub is_folder: bool,
    /// Whether the host shows Shepherd the prompt, so that a job can be written there.
    pub shows_prompt: bool,
}

/// What a child may write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ChildScope {
    /// Whatever its parent may, at each moment.
    Inherited,
    /// One report by this role, whose path Shepherd picks.
    NewReport(Role),
    /// These files.
    Own(Scope),
}

/// Decides a child's scope, which is never more than the parent may hand out.
pub fn child_scope(
    policy: &Policy,
    parent: &Authority,
    request: ScopeRequest,
) -> Result<ChildScope, Refusal> {
    let hand_out = |scope: Scope| {
        let own = parent.scope()?;
        own.map_or(Ok(()), |own| within(request.beyond_parent.as_deref(), own, Giver::Parent))?;
        let is_prose =
            request.role == Some(Role::Worker) || own.is_some_and(Scope::is_markdown_only);
        Ok(ChildScope::Own(if is_prose { scope.markdown_only() } else { scope }))
    };
    let Some(role) = request.role else {
        return request.named.map_or(Ok(ChildScope::Inherited), hand_out);
    };
    let (spec, nothing) = (policy.spec(role), ChildScope::Own(Scope::default()));
    match request.named {
        None if spec.writes_only_a_report() => Ok(ChildScope::NewReport(role)),
        Some(scope) if spec.writes_only_a_report() => match scope.single_path() {
            Some(_) if !request.is_folder => hand_out(scope),
            _ if scope.is_empty() => Ok(nothing),
            _ => Err(one_report(role)),
        },
        // A role that writes nothing, such as a conductor, has a scope only so that it can give
        // parts to its children.
        _ if !spec.can(Capability::Write) && !spec.can(Capability::Dispatch) => Ok(nothing),
        None if !spec.can(Capability::Write) => Ok(nothing),
        None => Err(no_job(role, request.shows_prompt)),
        Some(scope) => hand_out(scope),
    }
}

fn no_job(role: Role, shows_prompt: bool) -> Refusal {
    let example = match role {
        Role::Engineer => "`Scope: openspec/changes/csv-export/`",
        _ => "`Scope: src/export/**, tests/export.rs` or `Task: csv-export#1.1`",
    };
    let remedy = if shows_prompt {
        format!("Add a line of its own to the prompt, such as {example}.")
    } else {
        format!(
            "Run `shepherd brief --role {role} --scope GLOB --json`, then use its label as the \
             task name and its brief as the message, with the same `agent_type`."
        )
    };
    let reason = format!("nothing says which files this {role} may change");
    Refusal::new(Rule::WriterNeedsAJob, "the dispatch", reason, remedy)
}

fn one_report(role: Role) -> Refusal {
    let reason = format!("the {role} writes one report, so its scope is one exact path");
    let remedy = "Name the report's path, or drop the `Scope:` line and Shepherd picks one. Say \
        what to look at in other words.";
    Refusal::new(Rule::OneReportPath, "the dispatch", reason, remedy)
}
