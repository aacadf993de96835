//! `shepherd undo`.

use anyhow::Context;
use shepherd_engine::record::{Roster, Undo, undo};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use super::{Selected, Selection};
use crate::output::{Exit, Format};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("whose").args(["agent", "mine"]).multiple(true).required(true))]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Take out uncertain changes too, which may be another agent's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(project: &Project, roster: &Roster, args: Args) -> Refusable<Exit> {
    let Args { selection, force, format } = args;
    let Selected { tree, who, paths } = selection.look_up(project, roster)?;
    let (who, paths) = (&who.context("no agent was named")?, &paths);
    let (caller, authorised) = (&roster.caller(project)?, &roster.authorised(project)?);
    let undone = undo(&tree, roster, &Undo { who, paths, force, caller, authorised })?;
    format.print(&undone, |out| {
        out.each("  ", &undone.files);
        match &undone.id {
            Some(id) => writeln!(out, "Undone. `shepherd undo {id}` takes this back."),
            None => writeln!(out, "There is no such uncommitted change to undo."),
        }
    })
}
