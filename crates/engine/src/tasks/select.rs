//! Which task a command means.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use shepherd_contract::few;
use shepherd_contract::layout::CHANGES;
use shepherd_policy::{Actor, TaskRef};
use shepherd_project::Project;

use crate::jobs::{active_anywhere, active_attempts, plans};
use crate::tasks::Change;

/// The `--change` and `--task` of a command, either of which may be left out.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// The change's name.
    pub change: Option<String>,
    /// The task's id, or `change#id`.
    pub task: Option<String>,
}

impl Selection {
    /// The same selection within the plan in `file`, if one is given.
    pub fn in_plan(self, project: &Project, file: Option<&Path>) -> Result<Self> {
        let Some(file) = file else { return Ok(self) };
        let name = plans::name_plan(project, file)?;
        let other = self.parts().0.filter(|other| *other != name).unwrap_or_default();
        ensure!(
            other.is_empty(),
            "{} is the change `{name}`, not `{other}`; pass only one of them",
            file.display()
        );
        Ok(Self { change: Some(name), ..self })
    }

    /// The change and the id that are spelled out.
    pub(crate) fn parts(&self) -> (Option<&str>, Option<&str>) {
        match self.task.as_deref().and_then(|task| task.split_once('#')) {
            Some((change, id)) => (Some(change), Some(id)),
            None => (self.change.as_deref(), self.task.as_deref()),
        }
    }

    pub(crate) fn admits(&self, task: &TaskRef) -> bool {
        let (change, id) = self.parts();
        change.is_none_or(|change| change == task.change) && id.is_none_or(|id| id == task.id)
    }

    /// The other work tree in which the named task, or else the caller's own, is started, if there
    /// is just one and it is not started here.
    pub fn elsewhere(&self, project: &Project, actor: &Actor) -> Result<Option<Project>> {
        let meant = |task: &TaskRef| {
            self.admits(task) && (self.task.is_some() || actor.task.as_ref() == Some(task))
        };
        if active_attempts(project)?.iter().any(|attempt| meant(&attempt.task)) {
            return Ok(None);
        }
        let active = active_anywhere(project)?.into_iter().filter(|attempt| meant(&attempt.task));
        Ok(active.flat_map(|attempt| project.work_tree(&attempt.tree)).exactly_one().ok())
    }

    /// The change that is named, or else the only one.
    pub fn change(&self, project: &Project) -> Result<Change> {
        if let (Some(name), _) = self.parts() {
            plans::require_plain(project, name)?;
            return Change::load(project, name);
        }
        match &plans::active(project)?[..] {
            [only] => {
                plans::require_plain(project, only.name())?;
                Change::at(project, only.clone())
            }
            [] => bail!(
                "there is no change; write a plan in {CHANGES}/<change>/tasks.md, or pass --plan FILE"
            ),
            several => {
                let names = few(several.iter().map(|location| location.name()));
                bail!("there are several changes; pass --change with one of: {names}")
            }
        }
    }

    /// The task that is named, or else the first that is not ticked.
    pub fn next(&self, project: &Project) -> Result<TaskRef> {
        self.next_in(&self.change(project)?)
    }

    fn next_in(&self, change: &Change) -> Result<TaskRef> {
        let open = change.plan().next_open();
        Ok(change.reference(match (self.parts().1, open) {
            (Some(id), _) => change.task(id)?,
            (None, Some(task)) => task,
            (None, None) => bail!("{} has no open task; name one with --task", change.tasks_file()),
        }))
    }

    /// The task that is named, or else the caller's own, the only started one, or the next.
    pub fn current(&self, project: &Project, actor: &Actor) -> Result<TaskRef> {
        self.under_way(project, actor)?.map_or_else(|| self.next(project), Ok)
    }

    /// [`Selection::current`] with its change, which is read only once.
    pub fn current_with_change(
        &self,
        project: &Project,
        actor: &Actor,
    ) -> Result<(TaskRef, Change)> {
        if let Some(task) = self.under_way(project, actor)? {
            return Change::load(project, &task.change).map(|change| (task, change));
        }
        let change = self.change(project)?;
        Ok((self.next_in(&change)?, change))
    }

    /// The caller's own task or the only started one, among those that the selection admits.
    fn under_way(&self, project: &Project, actor: &Actor) -> Result<Option<TaskRef>> {
        let started = active_attempts(project)?.into_iter().map(|attempt| attempt.task);
        let started = started.filter(|task| self.admits(task)).collect_vec();
        let own = actor.task.as_ref().filter(|own| self.admits(own));
        match (own, &started[..]) {
            (Some(task), _) if actor.dispatch.is_some() => Ok(Some(task.clone())),
            (_, [only]) => Ok(Some(only.clone())),
            (_, []) => Ok(None),
            (Some(task), _) if self.task.is_none() && own_alone(project, actor)? => {
                Ok(Some(task.clone()))
            }
            (_, several) => {
                bail!(
                    "several tasks are started; pass --task with one of: {}",
                    several.iter().join(", ")
                )
            }
        }
    }
}

/// Whether exactly one task binds the main agent `actor`.
fn own_alone(project: &Project, actor: &Actor) -> Result<bool> {
    let Some(session) = &actor.session else { return Ok(false) };
    Ok(crate::tasks::main_scope(project, session)?.is_some_and(|allowed| allowed.tasks.len() == 1))
}
