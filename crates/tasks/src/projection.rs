//! One-way views of the current task, for a host. Nothing that a host reports changes a task.

use anyhow::Result;
use serde::Serialize;
use shepherd_contract::{Capsule, DelegationView, Fingerprint, Projection};
use shepherd_ledger::tasks::{Attempt, Holder};
use shepherd_policy::{Session, TaskRef};
use shepherd_project::Project;

use crate::capabilities::{Capability, capabilities};
use crate::change::flags;
use crate::context::resolve;
use crate::delegate::unknown_tier;
use crate::guard::{guard_of, guards, obstacle, stored_capsule};
use crate::start::steps;
use crate::{Change, Selection, binding};

/// The moment for which a projection is made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::EnumString, strum::VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are those of the hosts' events")]
pub enum Event {
    Startup,
    Resume,
    Compaction,
    Goal,
    TaskView,
    Worktree,
    SubagentStart,
    SubagentStop,
}

impl Event {
    /// Every event's name.
    pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    /// The capability that it uses, and the `--authorize` value that it needs.
    fn needs(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::Startup => ("continuity.start", None),
            Self::Resume | Self::Compaction => ("continuity.reinject", None),
            Self::Goal => ("execution.goal", Some("goal")),
            Self::TaskView => ("execution.task-view", Some("task-view")),
            Self::Worktree => ("execution.worktree", None),
            Self::SubagentStart => ("delegation.context", Some("subagent")),
            Self::SubagentStop => ("delegation.return", Some("subagent")),
        }
    }
}

/// The arguments of `shepherd project`.
#[derive(Debug, Clone)]
pub struct ProjectRequest {
    /// The host.
    pub target: String,
    /// The moment.
    pub event: Event,
    /// The task, or how to find it.
    pub selection: Selection,
    /// What the user has authorized.
    pub authorize: Vec<String>,
    /// The task that a work tree is expected to be for.
    pub expected_owner: Option<String>,
    /// The host says that the task is complete.
    pub native_complete: bool,
}

/// A projection, or why there is none.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Projected {
    schema_version: u32,
    /// `ready` or `blocked`.
    pub status: &'static str,
    target: String,
    event: Event,
    source: Option<Source>,
    capability: Option<Capability>,
    contract: Option<Contract>,
    /// Why it is blocked.
    pub reasons: Vec<String>,
    /// What deserves a look.
    pub warnings: Vec<String>,
    /// The view, when it is ready.
    pub projection: Option<Projection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    return_authority: Option<&'static str>,
}

#[derive(Debug, Serialize)]
struct Source {
    authority: &'static str,
    owner: String,
    change: String,
    task: String,
}

#[derive(Debug, Serialize)]
struct Contract {
    schema: &'static str,
    capsule: Capsule,
    fingerprint: Fingerprint,
}

/// Projects the current task for one event of a host.
pub fn project(project: &Project, request: ProjectRequest) -> Result<Projected> {
    let ProjectRequest { target, event, selection, authorize, expected_owner, native_complete } =
        request;
    let (context, (capability, permission)) = (resolve(project, &selection)?, event.needs());
    let mut out = Projected {
        schema_version: 1,
        status: "blocked",
        capability: capabilities(project, &target)?.capabilities.remove(capability),
        target,
        event,
        source: None,
        contract: None,
        reasons: context.reasons,
        warnings: context.warnings,
        projection: None,
        return_authority: None,
    };
    if native_complete {
        out.warnings.push(
            "the host's completion is ignored; only `shepherd gate task-complete` completes a task"
                .into(),
        );
    }
    let Some((change, capsule)) = context.contract.filter(|_| context.status == "ready") else {
        out.reasons.push("a projection needs an open task with a valid contract; `shepherd context` says what is next".into());
        return Ok(out);
    };
    let task = TaskRef { change: change.name().into(), id: capsule.task.id.clone() };
    let owner = format!("{}#{}", change.tasks_file(), task.id);
    if let Some(needed) = permission.filter(|needed| !authorize.iter().any(|given| given == needed))
    {
        out.reasons.push(format!(
            "this event needs the user's explicit authorization; pass `--authorize {needed}`"
        ));
    }
    if event == Event::Worktree && expected_owner.as_ref() != Some(&owner) {
        out.reasons.push(format!("this work tree's task is {owner}; pass that as --expected-owner if it is the one you mean"));
    }
    let mut projection = Projection::new(&capsule, context.next_action.kind);
    if event == Event::SubagentStart {
        out.reasons.extend(delegate_refusal(project, &change, &task, &capsule)?);
        projection.delegation = DelegationView::of(&capsule);
    }
    projection.return_authority =
        (event == Event::SubagentStop).then_some("report-and-evidence-only");
    if out.reasons.is_empty() {
        (out.status, out.return_authority) = ("ready", projection.return_authority);
        out.projection = Some(projection);
    }
    out.source = Some(Source { authority: "OpenSpec", owner, change: task.change, task: task.id });
    out.contract = Some(Contract {
        schema: shepherd_contract::CAPSULE_SCHEMA,
        fingerprint: capsule.fingerprint(),
        capsule,
    });
    Ok(out)
}

/// Why a delegate may not start. A task that declares no tier has helpers only, which just read.
fn delegate_refusal(
    project: &Project,
    change: &Change,
    task: &TaskRef,
    capsule: &Capsule,
) -> Result<Option<String>> {
    if let Some(problem) = unknown_tier(change, change.task(&task.id)?, capsule) {
        return Ok(Some(problem.message));
    }
    let guarded =
        guard_of(project, task)?.is_some_and(|guard| capsule.is_anchored_by(&guard.fingerprint));
    let fix = format!(
        "run `shepherd gate task-start {}`, or dispatch with a `Task: {task}` line",
        flags(task)
    );
    Ok((capsule.delegation.is_some() && !guarded).then(|| {
        format!("a delegate needs an active guard on {task} with its present fingerprint; {fix}")
    }))
}

/// What a session's main agent is told at start-up, on resuming and after compaction. With no task
/// started, that is nothing.
pub fn session_context(project: &Project, session: &Session) -> Result<Option<String>> {
    let standing = binding(project, session)?;
    let elsewhere = standing
        .as_ref()
        .filter(|standing| standing.tree != project.root())
        .and_then(|standing| Project::at(&standing.tree));
    let project = elsewhere.as_ref().unwrap_or(project);
    let mut parts = Vec::new();
    for guard in guards(project)? {
        let (task, flags) = (&guard.task, flags(&guard.task));
        let binds = standing.as_ref().is_some_and(|standing| standing.tasks.contains(task));
        if !binds && guard.holder != Holder::Dispatcher(session.clone()) {
            let title = &guard.title;
            parts.push(format!(
                "Shepherd task {task} ({title}) was started by another session, so keep out of its files. \
                 If the user wants it continued here, `shepherd gate task-start {flags}` takes it over."
            ));
            continue;
        }
        if let Some(capsule) = capsule_of(project, &guard)? {
            let next = if binds {
                steps(task, &capsule)
            } else {
                format!(
                    "You delegated this task. Once its delegate has reported, run `shepherd gate task-complete {flags}`."
                )
            };
            parts.push(format!("{}\n{next}", Projection::new(&capsule, "task-complete").text()));
        }
        parts.extend(obstacle(project, &guard)?.map(|refusal| {
            format!("Writes are blocked: {}. {}", refusal.reason(), refusal.remedy())
        }));
    }
    Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
}

fn capsule_of(project: &Project, guard: &Attempt) -> Result<Option<Capsule>> {
    if guard.id.is_some() {
        return stored_capsule(project, guard).map(Some);
    }
    let change = Change::load(project, &guard.task.change).ok();
    Ok(change.and_then(|change| change.compile(change.plan().task(&guard.task.id)?).capsule))
}
