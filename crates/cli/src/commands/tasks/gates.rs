//! `gate`, `verify` and `check`.

use anyhow::Result;
use shepherd_engine::tasks::{CloseAction, Selection, StartOptions};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use super::{Repo, Which, print};
use crate::output::{Exit, Format, show_progress};

#[derive(clap::Subcommand)]
pub(crate) enum Gate {
    /// Judge a task's contract, store it, and hold whoever works on it to its Touch
    TaskStart(Start),
    /// Judge a task's evidence and scope; on a pass, tick its box and free its scope
    TaskComplete(Complete),
    /// Judge whether every task of a change is really done
    ChangeClose(Close),
}

#[derive(clap::Args)]
pub(crate) struct Start {
    #[command(flatten)]
    repo: Repo,
    #[command(flatten)]
    which: Which,
    /// Write the fingerprint on the task's `Contract:` line
    #[arg(long)]
    record: bool,
    /// Only judge the contract, and start nothing
    #[arg(long)]
    no_guard: bool,
    /// Accepted from Keel's command line; a task is guarded on every host
    #[arg(long, hide = true, value_parser = super::views::targets())]
    target: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Complete {
    #[command(flatten)]
    repo: Repo,
    #[command(flatten)]
    which: Which,
    /// Also require every change since this commit to fit the task's Touch
    #[arg(long, value_name = "REF")]
    base: Option<String>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Close {
    #[command(flatten)]
    repo: Repo,
    /// The change [default: the only one]
    #[arg(long)]
    change: Option<String>,
    /// What the change is being closed for
    #[arg(long, value_parser = ["sync", "archive"], default_value = "sync")]
    action: String,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Verify {
    #[command(flatten)]
    which: Which,
    /// Record a failure that is expected, as a red-green task needs before its pass
    #[arg(long)]
    red: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub(crate) struct Check {
    /// The branch or commit that this branch will be merged into
    #[arg(long, value_name = "REF")]
    base: String,
    #[command(flatten)]
    format: Format,
}

pub(super) fn gate(gate: Gate) -> Refusable<Exit> {
    match gate {
        Gate::TaskStart(Start { repo, which, record, no_guard, format, .. }) => {
            let project = repo.project()?;
            let (task, options) =
                (which.selection().next(&project)?, StartOptions { record, no_guard });
            Ok(print::report(
                format,
                &shepherd_engine::tasks::task_start(&project, &project.caller()?, &task, options)?,
            )?)
        }
        Gate::TaskComplete(Complete { repo, which, base, format }) => {
            let (project, actor, task) = which.started(repo.project()?)?;
            shepherd_engine::runs::require_review(&project, &task)?;
            Ok(print::report(
                format,
                &shepherd_engine::tasks::task_complete(
                    &project,
                    &actor,
                    &which.selection(),
                    base.as_deref(),
                )?,
            )?)
        }
        Gate::ChangeClose(Close { repo, change, action, format }) => {
            let project = repo.project()?;
            let change = Selection { change, task: None }.change(&project)?;
            let action = if action == "archive" { CloseAction::Archive } else { CloseAction::Sync };
            Ok(print::report(
                format,
                &shepherd_engine::tasks::change_close(&project, &change, action)?,
            )?)
        }
    }
}

pub(super) fn verify(Verify { which, red, format }: Verify) -> Refusable<Exit> {
    let (project, actor, task) = which.started(Project::current()?)?;
    Ok(print::report(
        format,
        &shepherd_engine::tasks::verify(&project, &actor, &task, red, &show_progress)?,
    )?)
}

pub(super) fn check(Check { base, format }: Check) -> Result<Exit> {
    print::report(
        format,
        &shepherd_engine::tasks::check(&Project::current()?, &base, &show_progress)?,
    )
}
