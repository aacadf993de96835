//! Runs, lanes and reviews.

mod lane;
mod review;
mod run;

use std::io::{self, Write};

use shepherd_contract::Problem;
use shepherd_policy::Refusable;
use shepherd_project::Project;

use crate::output::{BAD, Exit, note, one_line, write_lines};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Take a change through plan, lanes, review and merge
    #[command(subcommand)]
    Run(run::Command),
    /// Work with the branches and work trees of the open run
    #[command(subcommand)]
    Lane(lane::Command),
    /// Record or waive a review in the open run
    #[command(subcommand)]
    Review(review::Command),
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    let project = Project::current()?;
    match command {
        Command::Run(command) => run::run(&project, command),
        Command::Lane(command) => lane::run(&project, command),
        Command::Review(command) => review::run(&project, command),
    }
}

/// Readies the duplicate gate for a tree's coders. It works without an index too, on fewer files.
fn index_symbols(tree: &Project) {
    if let Err(error) = super::oversight::dups::update(tree) {
        note(format_args!("shepherd: {error:#}"));
    }
}

fn write_problems(out: &mut dyn Write, problems: &[Problem]) -> io::Result<()> {
    problems.iter().try_for_each(|Problem { code, message }| {
        let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
        writeln!(out, "  {BAD}{code}{BAD:#}: {}", one_line(first))?;
        write_lines(out, "    ", rest)
    })
}
