//! What a session's main agent is told of the started tasks.

use anyhow::Result;
use shepherd_contract::{Capsule, Projection};
use shepherd_policy::Session;
use shepherd_project::Project;
use shepherd_project::ledger::tasks::{Attempt, Holder};

use crate::tasks::change::flags;
use crate::tasks::guard::{guards, obstacle, stored_capsule};
use crate::tasks::start::steps;
use crate::tasks::{Change, binding};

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
                "Shepherd task {task} ({title}) was started by another session, so keep out of \
                 its files. If the user wants it continued here, \
                 `shepherd gate task-start {flags}` takes it over."
            ));
            continue;
        }
        if let Some(capsule) = capsule_of(project, &guard)? {
            let next = if binds {
                steps(task, &capsule)
            } else {
                format!(
                    "You delegated this task. Once its delegate has reported, run \
                     `shepherd gate task-complete {flags}`."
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
