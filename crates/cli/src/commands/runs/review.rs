//! `shepherd review`.

use shepherd_engine::runs::Run;
use shepherd_policy::Refusable;
use shepherd_project::Project;

use crate::output::{Exit, Format};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Record the verdict of the critic or auditor that runs this
    Record {
        /// The verdict on what you were dispatched to review
        #[arg(long)]
        verdict: Verdict,
        /// What must change and why, for the writer's next brief
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        findings: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Do without a review of something as it is now; for the user, in a terminal
    Waive {
        /// `plan`, a task's id, `lane/NAME` or `run`
        subject: String,
        /// Why, for the record
        #[arg(long, value_name = "TEXT")]
        reason: Option<String>,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Verdict {
    /// Nothing blocks
    Pass,
    /// The writer must try again
    Redo,
}

pub(crate) fn run(project: &Project, command: Command) -> Refusable<Exit> {
    let mut run = Run::current(project)?;
    let (review, format) = match command {
        Command::Record { verdict, findings, format } => {
            (run.record_review(verdict == Verdict::Pass, findings)?, format)
        }
        Command::Waive { subject, reason, format } => (run.waive_review(&subject, reason)?, format),
    };
    format.print(&review, |out| {
        writeln!(out, "Recorded for {}: {}.", review.subject, review.verdict);
        if review.revokes {
            writeln!(
                out,
                "That is the fourth rejection: its writer is revoked, and the work is kept."
            );
        }
    })
}
