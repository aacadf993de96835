//! Runs, lanes and reviews.

mod lane;
mod review;
mod run;

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use shepherd_contract::Problem;
use shepherd_project::Project;

use crate::output::{BAD, Exit, FAINT, note, one_line};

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

pub(crate) fn run(command: Command) -> Result<Exit> {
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

fn show_progress(command: &str) {
    if io::stderr().is_terminal() {
        note(format_args!("{FAINT}running{FAINT:#} {}", one_line(command)));
    }
}

fn write_indented(out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
    text.lines().try_for_each(|line| {
        writeln!(out, "{}", format!("{indent}{}", one_line(&line.replace('\t', "    "))).trim_end())
    })
}

fn write_problems(out: &mut dyn Write, problems: &[Problem]) -> io::Result<()> {
    problems.iter().try_for_each(|Problem { code, message }| {
        let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
        writeln!(out, "  {BAD}{code}{BAD:#}: {}", one_line(first))?;
        write_indented(out, "    ", rest)
    })
}

fn exit(fine: bool) -> Exit {
    if fine { Exit::FINE } else { Exit::REFUSED }
}
