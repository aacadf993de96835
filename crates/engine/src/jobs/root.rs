//! Which run holds a session's main agent.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::{Role, Scope, Session};
use shepherd_project::Project;
use shepherd_project::layout::LANES;
use shepherd_project::ledger::RunHead;

use crate::jobs::run_layout::Layout;
use crate::jobs::{plans, seed};

/// What an open run makes of a main agent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RootJob {
    pub(crate) run: String,
    /// The planter until there is a seed or a plan, and then the shepherd.
    pub(crate) role: Role,
    pub(crate) scope: Scope,
    /// The work tree that the scope is set in.
    pub(crate) tree: PathBuf,
}

/// The job of the main agent of `session`, which stands in `project`.
pub(crate) fn root_job(project: &Project, session: &Session) -> Result<Option<RootJob>> {
    let mut runs = project.ledger()?.open_runs()?.into_iter();
    let Some(head) = runs.find(|head| binds(head, project.root(), session)) else {
        return Ok(None);
    };
    let location = plans::worked_on(project, &head.name)?;
    let layout = Layout(&location);
    let (role, scope) = match &seed::missing(&head, layout)[..] {
        [] => (Role::Shepherd, Scope::everything().markdown_only()),
        _ => (Role::Planter, Scope::new([layout.mesh(), layout.seed()])?),
    };
    Ok(Some(RootJob { run: head.name, role, scope, tree: head.tree }))
}

/// What a main agent is told about runs when its session starts, resumes or is compacted.
pub(crate) fn context(project: &Project, session: &Session) -> Result<Option<String>> {
    if let Some(RootJob { run, role, scope, .. }) = root_job(project, session)? {
        let who = if role == Role::Planter { "planter" } else { "root" };
        return Ok(Some(format!(
            "You are the {who} of the Shepherd run `{run}`, and may write only: {scope}. Run \
             `shepherd run step`, do what it says, and repeat until the run is closed. The `spawn` \
             skill has the rest."
        )));
    }
    let mut runs = project.ledger()?.open_runs()?.into_iter();
    Ok(runs.find(|head| reaches(head, project.root())).map(|RunHead { name, state, .. }| {
        format!(
            "The Shepherd run `{name}` is {state} here, under another session, and does not bind \
             you. If the user asks you to carry it on, run `shepherd run open {name}` and then \
             `shepherd run step`."
        )
    }))
}

pub(crate) fn binds(head: &RunHead, tree: &Path, session: &Session) -> bool {
    head.session.as_ref().map_or_else(|| reaches(head, tree), |own| own == session)
}

/// Whether `tree` is the run's own work tree or one of its lanes.
pub(crate) fn reaches(head: &RunHead, tree: &Path) -> bool {
    let mark = || Project::at(tree)?.lane_mark();
    tree == head.tree
        || tree.starts_with(head.tree.join(LANES))
        || mark().is_some_and(|mark| mark.run == head.name)
}
