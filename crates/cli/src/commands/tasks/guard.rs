//! `guard start`, `status` and `clear`.

use shepherd_engine::tasks::{self, GuardView};
use shepherd_policy::Refusable;

use super::{Repo, Which, print};
use crate::output::{Exit, Format, STRONG};

#[derive(clap::Subcommand)]
pub(crate) enum GuardCommand {
    /// Start a task, and hold whoever works on it to its Touch
    Start {
        #[command(flatten)]
        args: GuardArgs,
        /// First abandon the started tasks that overlap it
        #[arg(long)]
        force: bool,
    },
    /// Show the started tasks, and whether each still matches its contract
    Status(GuardArgs),
    /// Abandon the started tasks, keeping their files
    Clear(GuardArgs),
}

#[derive(clap::Args)]
pub(crate) struct GuardArgs {
    #[command(flatten)]
    repo: Repo,
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run_guard(command: GuardCommand) -> Refusable<Exit> {
    use GuardCommand::{Clear, Start, Status};
    let (Start { args, .. } | Status(args) | Clear(args)) = &command;
    let project = args.repo.project()?;
    let selection = args.which.selection(&project)?;
    let report = match &command {
        Start { force, .. } => {
            tasks::guard_start(&project, &project.caller()?, &selection.next(&project)?, *force)?
        }
        Status(_) => tasks::guard_status(&project, &selection)?,
        Clear(_) => tasks::guard_clear(&project, &project.caller()?, &selection)?,
    };
    args.format.print(&report, |out| {
        writeln!(out, "{STRONG}guard{STRONG:#}: {}", report.status);
        for GuardView { change, task, touch, .. } in &report.guards {
            out.each("  ", [format!("{change}#{task}  {}", touch.join(", "))]);
        }
        print::problems(out, &report.problems)
    })?;
    Ok(Exit::judged(report.problems.is_empty()))
}
