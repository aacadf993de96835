//! `shepherd doctor`.

use shepherd_policy::Refusable;
use shepherd_project::Project;

use crate::install::{Diagnosis, Status};
use crate::output::{BAD, Exit, Format, GOOD, NOTICE, STRONG, Text};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Replace a damaged ledger with an empty one, keeping the damaged file beside it
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(args: &Args) -> Refusable<Exit> {
    let diagnosis = crate::install::doctor(Project::current()?, args.repair)?;
    args.format.print(&diagnosis, |out| write(out, &diagnosis))?;
    Ok(Exit::judged(diagnosis.ok))
}

fn write(out: &mut Text, diagnosis: &Diagnosis) {
    for group in diagnosis.checks.chunk_by(|a, b| a.harness == b.harness) {
        if let Some(harness) = group[0].harness {
            writeln!(out, "\n{STRONG}{harness}{STRONG:#}");
        }
        for finding in group {
            let (style, word) = match finding.check.status {
                Status::Ok => (GOOD, "ok"),
                Status::Warn => (NOTICE, "warn"),
                Status::Fail => (BAD, "FAIL"),
            };
            let (id, check) = (finding.id, &finding.check);
            out.each(&format!("  {style}{word:<5}{style:#}{id:<9} "), [&check.summary]);
            out.each(&" ".repeat(17), check.fix.iter().flat_map(|fix| fix.lines()));
        }
    }
}
