//! `shepherd brief`: a job in the forms that a dispatch can carry.

use anyhow::Result;
use itertools::Itertools;
use serde::Serialize;
use shepherd_policy::{Job, Label, Refusable, Role, ensure};
use shepherd_project::{Project, random, require_meant, scope_in};

use crate::confine::Desk;
use crate::tasks::Delegation;

/// A job in the two forms that a dispatch can carry it in.
#[derive(Debug, Serialize)]
pub struct Brief {
    /// The dispatch's name, which stands for the job where the prompt cannot be read.
    pub label: Label,
    /// The start of the dispatch's prompt.
    pub brief: String,
}

/// Stores `job` under a new label. That grants nothing: the job is judged when it is dispatched.
pub fn brief(project: &Project, role: Role, mut job: Job) -> Refusable<Brief> {
    ensure!(
        !role.is_root_profile(),
        "{role} is a profile of the main agent, and is never dispatched"
    );
    if let Some(typed) = &mut job.scope {
        *typed = typed.drain(..).map(|it| entries(project, it)).flatten_ok().try_collect()?;
        scope_in(project.root(), typed)?;
    }
    if let Some(entries) =
        job.scope.as_ref().filter(|_| role.is_writer() && job.task.is_none() && job.lane.is_none())
    {
        require_meant(project.root(), entries)?;
    }
    let mut lines = job.lines();
    // Add the task's brief only for a writer outside a run. A lane's task is checked in the lane's
    // tree, and a reader does not work on its task.
    if let Some(task) = job.task.as_ref().filter(|_| job.lane.is_none() && role.is_writer()) {
        let delegation = Delegation::prepare(project, task)?;
        delegation.require_role(role)?;
        lines.push(format!("\n{}", delegation.brief));
    }
    let label = Label::new(random()?);
    match project.ledger()?.add_label(&label, role, job.clone()) {
        // A host's sandbox may leave only the temp folder writable.
        Err(error) if error.is_read_only() => Desk::post_label(project, label.clone(), role, job)?,
        stored => stored?,
    }
    Ok(Brief { label, brief: lines.join("\n") })
}

/// An argument may be typed as a `Scope:` line is: a list, or `none`.
fn entries(project: &Project, argument: String) -> Result<Vec<String>> {
    let is_list = argument.contains([',', ';']) || argument == "none";
    if !is_list || project.root().join(&argument).exists() {
        return Ok(vec![argument]);
    }
    Ok(Job::from_prompt(&format!("Scope: {argument}"))?.scope.unwrap_or(vec![argument]))
}
