//! `shepherd commit`.

use shepherd_engine::record::{Commit, Roster, Who, commit};
use shepherd_policy::{Refusable, ensure};
use shepherd_project::Project;

use crate::output::{Exit, Format, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Ids from `shepherd status`, such as s1 or 3, each of which includes that agent's children
    #[arg(required_unless_present = "mine", value_name = "AGENT")]
    agents: Vec<String>,
    /// The agent that runs this command
    #[arg(long)]
    mine: bool,
    /// The commit's message; several make paragraphs
    #[arg(short, long, required = true, value_name = "TEXT", allow_hyphen_values = true)]
    message: Vec<String>,
    /// Commit uncertain changes too, which may be another agent's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(project: &Project, roster: &Roster, args: Args) -> Refusable<Exit> {
    let Args { agents, mine, message, force, format } = args;
    let named = agents.iter().map(|name| roster.find(name));
    let agents = &named.chain(mine.then(|| roster.mine(project))).collect::<Result<Vec<_>, _>>()?;
    ensure!(!agents.iter().any(|who| matches!(who, Who::Undo(_))), "an undo cannot be committed");
    let tree = super::tree_of(project, roster, agents.first())?;
    let (caller, authorised) = (&roster.caller(project)?, &roster.authorised(project)?);
    let made =
        commit(&tree, roster, &Commit { agents, message: &message, force, caller, authorised })?;
    format.print(&made, |out| {
        out.each("  ", &made.files);
        for path in &made.left_out {
            writeln!(out, "Left out {}, which is ignored or in a submodule.", one_line(path));
        }
        match &made.commit {
            Some(id) => writeln!(out, "Committed as {}.", id.get(..12).unwrap_or(id)),
            None => writeln!(out, "There is no such change to commit."),
        }
    })?;
    // As for git, having nothing to commit is a failure.
    Ok(if made.commit.is_some() { Exit::FINE } else { Exit::ERROR })
}
