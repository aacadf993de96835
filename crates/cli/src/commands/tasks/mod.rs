//! Tasks, their gates and their evidence.

mod gates;
mod guard;
mod plan;
mod print;
mod views;

use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_engine::tasks::Selection;
use shepherd_policy::{Actor, Refusable, TaskRef};
use shepherd_project::Project;

pub(crate) use self::guard::{GuardCommand, run_guard};
use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List, show, amend or abandon the tasks of a change
    #[command(subcommand)]
    Task(plan::Command),
    /// Start a task, complete it, or close its change
    #[command(subcommand)]
    Gate(gates::Gate),
    /// Run a started task's checks, and record the results
    Verify(gates::Verify),
    /// Accept the changes outside a task's Touch that nobody accounts for
    Accept(plan::One),
    /// For CI: re-run the checks of the tasks ticked on this branch, and fail on files that none
    /// covers
    Check(gates::Check),
    /// Say which change and task are next, and what to do
    Context(views::ContextArgs),
    /// Show the current task as a host is told it
    Project(views::ProjectArgs),
    /// Say what is enforced on a host, and what is manual
    Capabilities(views::CapabilitiesArgs),
    /// Make the label and the brief for a dispatch
    Brief(views::BriefArgs),
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    match command {
        Command::Task(command) => plan::run(command),
        Command::Gate(gate) => gates::gate(gate),
        Command::Verify(args) => gates::verify(args),
        Command::Accept(args) => plan::accept(args),
        Command::Check(args) => Ok(gates::check(args)?),
        Command::Context(args) => Ok(views::context(args)?),
        Command::Project(args) => Ok(views::project(args)?),
        Command::Capabilities(args) => Ok(views::capabilities(args)?),
        Command::Brief(args) => views::brief(args),
    }
}

/// The repository that Keel's commands take as an argument.
#[derive(clap::Args)]
struct Repo {
    /// A folder of the repository [default: the current one]
    repo: Option<PathBuf>,
}

impl Repo {
    fn project(&self) -> Result<Project> {
        let Some(folder) = &self.repo else { return Project::current() };
        let found = Project::initialised_around(folder).or_else(|| Project::around(folder));
        found
            .filter(|_| folder.is_dir())
            .with_context(|| format!("{} is no folder of a git repository", folder.display()))
    }
}

#[derive(clap::Args)]
struct Which {
    /// The change [default: the only one]
    #[arg(long)]
    change: Option<String>,
    /// The task's id, or CHANGE#ID [default: the started task, or else the first open one]
    #[arg(long)]
    task: Option<String>,
}

impl Which {
    fn selection(&self) -> Selection {
        Selection { change: self.change.clone(), task: self.task.clone() }
    }

    /// The work tree in which the task is started, the caller, and the task.
    fn started(&self, here: Project) -> Result<(Project, Actor, TaskRef)> {
        let (actor, selection) = (here.caller()?, self.selection());
        let project = selection.elsewhere(&here, &actor)?.unwrap_or(here);
        let task = selection.current(&project, &actor)?;
        Ok((project, actor, task))
    }
}
