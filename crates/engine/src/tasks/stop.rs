//! The gate at an agent's stop. It reads evidence, and runs no check.

use anyhow::Result;
use itertools::Itertools;
use shepherd_policy::{Actor, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{CheckRun, Timestamp};

use crate::jobs::{flags, stored_attempt, stored_capsule};
use crate::tasks::own_checks::{Progress, checks_of, means_own_checks};
use crate::tasks::own_files::changed_by;
use crate::tasks::tree;
use crate::tasks::verify::failure;

/// How often an agent is sent back before it may stop all the same.
const TRIES: u8 = 2;

/// What becomes of an agent that is about to stop.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// It has no checks, has changed nothing, or has passed them.
    Clear,
    /// It goes back to work, and is told this.
    SentBack(String),
    /// It stops without passing evidence. The text says so, and goes on from the agent's name.
    Unproven(String),
}

/// An agent's checks, and what is on record of them.
struct Checks {
    commands: Vec<String>,
    runs: Vec<CheckRun>,
    /// The hash that a run must have, to be about the present files.
    content: String,
    /// The command that runs them.
    verify: String,
}

/// Judges the stop of `actor`, who works in `project` and is the delegate of `task`, if one is given.
pub(crate) fn judge_stop(
    project: &Project,
    actor: &Actor,
    task: Option<&TaskRef>,
    can_send_back: bool,
) -> Result<Stop> {
    let progress = Progress::of(project, actor)?;
    let changed = changed_by(project, actor, progress.since)?;
    let checks = match task {
        _ if changed.is_empty() => None,
        Some(task) => of_task(project, task)?,
        None => {
            let flag = if means_own_checks(project, actor)? { "" } else { " --mine" };
            let (verify, content) = (format!("shepherd verify{flag}"), tree::hash(&changed));
            Some(Checks {
                commands: checks_of(project, actor)?,
                runs: progress.runs,
                content,
                verify,
            })
        }
    };
    let lacking = checks.and_then(|checks| Some((checks.lacking()?, checks.verify)));
    let tries = progress.sent_back + 1;
    let stop = match lacking {
        None => Stop::Clear,
        Some(((_, gaps), verify)) if can_send_back && tries <= TRIES => Stop::SentBack(format!(
            "Shepherd sends you back ({tries} of {TRIES} times): you have changed files, and {gaps}. \
             Run `{verify}`, and fix the work until it passes. If it cannot pass, say why in your reply."
        )),
        Some(((state, gaps), _)) => {
            let files = shepherd_contract::few(changed.keys());
            Stop::Unproven(format!("stopped, and its work is {state}: {gaps}. It changed {files}."))
        }
    };
    Progress::update(project, actor, |it| match stop {
        Stop::SentBack(_) => it.sent_back = tries,
        _ => (it.since, it.sent_back) = (Timestamp::now(), 0),
    })?;
    Ok(stop)
}

fn of_task(project: &Project, task: &TaskRef) -> Result<Option<Checks>> {
    let Some(attempt) = stored_attempt(project, task)? else { return Ok(None) };
    let commands =
        stored_capsule(project, &attempt)?.run.into_iter().map(|run| run.command).collect();
    let mut runs = project.ledger()?.check_runs(&attempt)?;
    runs.retain(|run| run.fingerprint == attempt.fingerprint);
    let content = tree::hash(&tree::content(project, &attempt.scope)?);
    Ok(Some(Checks { commands, runs, content, verify: format!("shepherd verify {}", flags(task)) }))
}

impl Checks {
    /// Whether the work is "failing" or only "unchecked", and why, unless every check has passed on it.
    fn lacking(&self) -> Option<(&'static str, String)> {
        let mut state = "unchecked";
        let gap = |command: &String| match self.runs.iter().rfind(|run| run.command == *command) {
            None => Some(format!("`{command}` has not been run")),
            Some(run) if run.content != self.content => {
                Some(format!("`{command}` has not been run since the last change"))
            }
            Some(run) if run.passed() => None,
            Some(run) => {
                state = "failing";
                Some(failure(run))
            }
        };
        let gaps = self.commands.iter().filter_map(gap).join("; ");
        (!gaps.is_empty()).then_some((state, gaps))
    }
}
