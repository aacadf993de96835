//! What a session's main agent is told of the started tasks.

use anyhow::Result;
use shepherd_contract::{NextStep, Projection};
use shepherd_policy::Session;
use shepherd_project::Project;
use shepherd_project::ledger::Holder;

use crate::jobs::{active_attempts, flags, obstacle, stored_capsule};
use crate::tasks::start::steps;
use crate::tasks::{Change, main_scope};

/// What a session's main agent is told at start-up, on resuming and after compaction. With no task
/// started, that is nothing.
pub(crate) fn session_context(project: &Project, session: &Session) -> Result<Option<String>> {
    let allowed = main_scope(project, session)?;
    let elsewhere = allowed.as_ref().filter(|allowed| allowed.tree != project.root());
    let elsewhere = elsewhere.and_then(|allowed| Project::at(&allowed.tree));
    let project = elsewhere.as_ref().unwrap_or(project);
    let mut parts = Vec::new();
    for attempt in active_attempts(project)? {
        let (task, flags) = (&attempt.task, flags(&attempt.task));
        let binds = allowed.as_ref().is_some_and(|allowed| allowed.tasks.contains(task));
        if !binds && attempt.holder != Holder::Dispatcher(session.clone()) {
            let title = &attempt.title;
            parts.push(format!(
                "Shepherd task {task} ({title}) was started by another session, so keep out of \
                 its files. If the user wants it continued here, \
                 `shepherd gate task-start {flags}` takes it over."
            ));
            continue;
        }
        let capsule = if attempt.is_keels() {
            let change = Change::load(project, &task.change).ok();
            change.and_then(|change| change.compile(change.plan().task(&task.id)?).capsule)
        } else {
            Some(stored_capsule(project, &attempt)?)
        };
        if let Some(capsule) = capsule {
            let next = if binds {
                steps(task, &capsule)
            } else {
                format!(
                    "You delegated this task. Once its delegate has reported, run \
                     `shepherd gate task-complete {flags}`."
                )
            };
            parts.push(format!(
                "{}\n{next}",
                Projection::new(&capsule, NextStep::TaskComplete).text()
            ));
        }
        parts.extend(obstacle(project, &attempt)?.map(|refusal| {
            format!("Writes are blocked: {}. {}", refusal.reason(), refusal.remedy())
        }));
    }
    Ok((!parts.is_empty()).then(|| parts.join("\n\n")))
}
