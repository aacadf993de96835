//! Each agent's changes: showing them, taking them out, and committing them.

mod blame;
mod commit;
mod diff;
mod undo;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shepherd_engine::record::{Roster, Who};
use shepherd_policy::Refusable;
use shepherd_project::{Project, resolve_entry};

use crate::output::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show one agent's uncommitted changes as a patch, or with no agent, a summary of everyone's
    Diff(diff::Args),
    /// Show the agent behind each uncommitted line of a file
    Blame(blame::Args),
    /// Take one agent's uncommitted changes out, and keep everyone else's
    Undo(undo::Args),
    /// Commit one agent's changes alone
    Commit(commit::Args),
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    let project = Project::current_initialised()?;
    let is_recorded = project.config()?.log.changes;
    shepherd_policy::ensure!(
        is_recorded,
        "changes are not recorded, since `[log] changes` is false"
    );
    for notice in shepherd_engine::confine::recover(&project) {
        crate::output::note(format_args!("shepherd: {notice}"));
    }
    let roster = Roster::read(&project)?;
    match command {
        Command::Diff(args) => diff::run(&project, &roster, args),
        Command::Blame(args) => blame::run(&project, &roster, args),
        Command::Undo(args) => undo::run(&project, &roster, args),
        Command::Commit(args) => commit::run(&project, &roster, args),
    }
}

/// An agent and some paths, as `diff` and `undo` take them.
#[derive(clap::Args)]
struct Selection {
    /// An id from `shepherd status`, such as s1 or 3, which includes that agent's children
    agent: Option<PathBuf>,
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The agent that runs this command, in place of AGENT
    #[arg(long)]
    mine: bool,
}

/// A [`Selection`], looked up.
struct Selected {
    /// The work tree that the agent works in.
    tree: Project,
    who: Option<Who>,
    /// Relative to that tree.
    paths: Vec<PathBuf>,
}

impl Selection {
    fn look_up(self, project: &Project, roster: &Roster) -> Result<Selected> {
        let Self { agent, mut paths, mine } = self;
        let who = if mine {
            paths.splice(..0, agent);
            Some(roster.mine(project)?)
        } else {
            agent.map(|name| roster.find(&name.to_string_lossy())).transpose()?
        };
        let tree = tree_of(project, roster, who.as_ref())?;
        let within = |path: &PathBuf| relative(&tree, path).or_else(|_| relative(project, path));
        Ok(Selected { paths: paths.iter().map(within).collect::<Result<_>>()?, tree, who })
    }
}

/// The work tree that a child is bound to, or else this one.
fn tree_of(project: &Project, roster: &Roster, who: Option<&Who>) -> Result<Project> {
    project.work_tree(who.and_then(|who| roster.tree(who)).unwrap_or(project.root()))
}

/// A path from the command line, from the root of `tree`.
fn relative(tree: &Project, path: &Path) -> Result<PathBuf> {
    let full = resolve_entry(&std::path::absolute(path).context("a path is empty")?);
    ensure!(full.starts_with(tree.root()), "{} is outside the work tree", path.display());
    Ok(full.strip_prefix(tree.root())?.to_owned())
}
