//! Tasks, their gates and their evidence.

pub(super) mod gates;
mod guard;
pub(super) mod plan;
mod print;
pub(super) mod views;

use std::path::PathBuf;

use anyhow::{Context, Result};
use shepherd_engine::tasks::{Change, Selection, name_plan, typed_path};
use shepherd_policy::{Actor, TaskRef};
use shepherd_project::Project;

pub(crate) use self::guard::{GuardCommand, run_guard};

/// The repository that Keel's commands take as an argument.
#[derive(clap::Args)]
pub(crate) struct Repo {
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
pub(crate) struct PlanFile {
    /// The plan's file, in place of a change's name; any Markdown checklist will do
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
}

impl PlanFile {
    /// The name of the change that it stands for, or else that `change` does.
    pub(crate) fn name_or(
        &self,
        project: &Project,
        change: Option<String>,
    ) -> Result<Option<String>> {
        match &self.plan {
            Some(file) => name_plan(project, file).map(Some),
            None => change_name(project, change),
        }
    }
}

/// The name of the change that was `typed`, as a name or as its plan's path.
fn change_name(project: &Project, typed: Option<String>) -> Result<Option<String>> {
    let file = typed.as_deref().and_then(|typed| typed_path(project, typed));
    Ok(file.map(|file| name_plan(project, file)).transpose()?.or(typed))
}

#[derive(clap::Args)]
pub(crate) struct WhichChange {
    /// The change [default: the only one]
    #[arg(long)]
    change: Option<String>,
    #[command(flatten)]
    file: PlanFile,
}

impl WhichChange {
    fn selection(&self, project: &Project, task: Option<String>) -> Result<Selection> {
        let change = change_name(project, self.change.clone())?;
        Selection { change, task }.in_plan(project, self.file.plan.as_deref())
    }

    fn change(&self, project: &Project) -> Result<Change> {
        self.selection(project, None)?.change(project)
    }
}

#[derive(clap::Args)]
pub(crate) struct Which {
    #[command(flatten)]
    change: WhichChange,
    /// The task's id, or CHANGE#ID [default: the started task, or else the first open one]
    #[arg(long)]
    task: Option<String>,
}

impl Which {
    fn names_any(&self) -> bool {
        self.task.is_some() || self.change.change.is_some() || self.change.file.plan.is_some()
    }

    fn selection(&self, project: &Project) -> Result<Selection> {
        self.change.selection(project, self.task.clone())
    }

    /// The work tree in which the task is started, the caller, and the task.
    fn started(&self, here: Project) -> Result<(Project, Actor, TaskRef)> {
        let (actor, selection) = (here.caller()?, self.selection(&here)?);
        let project = selection.elsewhere(&here, &actor)?.unwrap_or(here);
        let task = selection.current(&project, &actor)?;
        Ok((project, actor, task))
    }
}
