//! One-way views of the current task, for a host. Nothing that a host reports changes a task.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use shepherd_contract::{CAPSULE_SCHEMA, Capsule, Projection};
use shepherd_policy::TaskRef;
use shepherd_project::Project;

use crate::jobs::{active_attempt, flags};
use crate::tasks::capabilities::{Capability, capabilities};
use crate::tasks::context::{ContextStatus, resolve};
use crate::tasks::delegate::unknown_tier;
use crate::tasks::{Change, Selection};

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
    /// Ready or blocked.
    pub status: ContextStatus,
    target: String,
    event: Event,
    source: Value,
    capability: Option<Capability>,
    contract: Value,
    /// Why it is blocked.
    pub reasons: Vec<String>,
    /// What deserves a look.
    pub warnings: Vec<String>,
    /// The view, when it is ready.
    pub projection: Option<Projection>,
    #[serde(skip_serializing_if = "Option::is_none")]
    return_authority: Option<&'static str>,
}

/// Projects the current task for one event of a host.
pub fn project(project: &Project, request: ProjectRequest) -> Result<Projected> {
    let ProjectRequest { target, event, selection, authorize, expected_owner, native_complete } =
        request;
    let (context, (capability, permission)) = (resolve(project, &selection)?, event.needs());
    let mut out = Projected {
        schema_version: 1,
        status: ContextStatus::Blocked,
        capability: capabilities(project, &target)?.capabilities.remove(capability),
        target,
        event,
        source: Value::Null,
        contract: Value::Null,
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
    let Some((change, capsule)) =
        context.contract.filter(|_| context.status == ContextStatus::Ready)
    else {
        out.reasons.push(
            "a projection needs an open task with a valid contract; `shepherd context` says what \
             is next"
                .into(),
        );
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
        out.reasons.push(format!(
            "this work tree's task is {owner}; pass that as --expected-owner if it is the one you \
             mean"
        ));
    }
    let mut projection = Projection::new(&capsule, context.next_action.kind);
    if event == Event::SubagentStart {
        out.reasons.extend(delegate_refusal(project, &change, &task, &capsule)?);
        projection.for_delegate = true;
    }
    projection.return_authority =
        (event == Event::SubagentStop).then_some("report-and-evidence-only");
    if out.reasons.is_empty() {
        (out.status, out.return_authority) = (ContextStatus::Ready, projection.return_authority);
        out.projection = Some(projection);
    }
    out.source =
        json!({"authority": "OpenSpec", "owner": owner, "change": task.change, "task": task.id});
    let fingerprint = capsule.fingerprint();
    out.contract =
        json!({"schema": CAPSULE_SCHEMA, "capsule": capsule, "fingerprint": fingerprint});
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
    let guarded = active_attempt(project, task)?
        .is_some_and(|attempt| capsule.is_anchored_by(&attempt.fingerprint));
    let fix = format!(
        "run `shepherd gate task-start {}`, or dispatch with a `Task: {task}` line",
        flags(task)
    );
    Ok((capsule.delegation.is_some() && !guarded).then(|| {
        format!("a delegate needs an active guard on {task} with its present fingerprint; {fix}")
    }))
}
