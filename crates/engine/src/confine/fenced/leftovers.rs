//! What earlier fenced commands have left: journals that nobody concluded, and running processes.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use shepherd_policy::Actor;
use shepherd_project::{NamedProcess, Project, children_of, end_glance, seen_running};
use shepherd_sandbox::SignalGuard;
use shepherd_sandbox::fence::{Journal, SUPERVISOR_NAME};

use super::Case;
use super::conclusion::conclude;
use crate::confine::desk::Desk;
use crate::confine::held::Held;
use crate::confine::terms::Bounds;

/// How long to wait for other processes to conclude the journals of commands that were killed.
const PATIENCE: Duration = Duration::from_secs(10);

/// Processes that a command left running inside the fence.
#[derive(Debug, Serialize)]
pub struct LeftRunning {
    /// Who ran the command.
    pub actor: Actor,
    /// The command.
    pub command: String,
    /// Whether that job goes on. Once it is over, they may write only caches and ignored files.
    pub has_job: bool,
    /// The topmost of them. None are given if they cannot be seen from here, as in a sandbox.
    pub processes: Vec<NamedProcess>,
}

/// What fenced commands have left running in any of the repository's work trees, oldest first.
pub fn left_running(project: &Project) -> Result<Vec<LeftRunning>> {
    let mut found = Vec::new();
    for desk in [Desk::in_state(project)].into_iter().chain(Desk::outboxes(project)) {
        for lingering in desk.journals().lingering::<Case>()? {
            let Case { tree, terms, .. } = lingering.case;
            let has_job = |tree: Project| Bounds::new(&tree, &terms).is_ok_and(|it| it.has_job());
            let has_job = project.work_tree(&tree).is_ok_and(has_job);
            let processes = children_of(lingering.supervisor, SUPERVISOR_NAME);
            found.push(LeftRunning { actor: terms.actor, command: terms.text, has_job, processes });
        }
    }
    Ok(found)
}

/// Concludes the journals whose command was killed along with its supervisor, and says what a person
/// should know of that.
pub(crate) fn recover(project: &Project) -> Vec<String> {
    let mut notices = take_over_all(project, &Desk::in_state(project));
    notices.extend(take_in(project));
    notices
}

/// Takes in what commands have left in the temp folder. Where the state folder is read-only to this
/// process too, that waits for the next.
pub(crate) fn take_in(project: &Project) -> Vec<String> {
    let mut notices = Vec::new();
    for outbox in Desk::outboxes(project) {
        notices.extend(take_over_all(project, &outbox));
        let _ = outbox.deliver(project);
    }
    notices
}

fn take_over_all(project: &Project, desk: &Desk) -> Vec<String> {
    // What comes next may change a killed command's files, or undo them. Its changes must be in the
    // record by then, even if its supervisor or another process is the one to put them there.
    let deadline = Instant::now() + PATIENCE;
    let is_of_killed_command = |journal: &Journal| {
        let front = journal.case::<Case>().ok().flatten().and_then(|case| case.front);
        !journal.is_late() && front.and_then(seen_running) == Some(false)
    };
    let journals = desk.journals().take_over(|journal| {
        let waits = Instant::now() < deadline && is_of_killed_command(journal);
        if waits {
            end_glance();
        }
        waits
    });
    let journals = match journals {
        Ok(journals) => journals,
        Err(error) => {
            return vec![format!("earlier commands' journals cannot be looked at: {error}")];
        }
    };
    let notice = |journal: Journal| {
        let file = journal.path().to_owned();
        match take_over(project, desk, journal) {
            Ok(held) => held.map(|held| {
                format!(
                    "an earlier command left changes that were held; see `shepherd held show {}`",
                    held.id
                )
            }),
            Err(error) => Some(format!(
                "what an earlier command did is still waiting in {}: {error:#}; clear the cause, or \
                 remove that file to give it up",
                file.display()
            )),
        }
    };
    journals.into_iter().filter_map(notice).collect()
}

fn take_over(project: &Project, desk: &Desk, journal: Journal) -> Result<Option<Held>> {
    let _guard = SignalGuard::raise();
    end_glance();
    // In a copy of the repository, a journal's paths are the original's, which are left to that.
    let ours = |case: Case| Some((project.work_tree(&case.tree).ok()?, case.terms));
    let Some((tree, terms)) = journal.case()?.and_then(ours) else {
        return Ok(journal.remove().map(|()| None)?);
    };
    Ok(conclude(&Bounds::new(&tree, &terms)?, journal, desk, false)?.held)
}
