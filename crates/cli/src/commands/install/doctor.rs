//! `shepherd doctor`.

use std::io::{self, Write};

use anyhow::Result;
use shepherd_project::Project;

use crate::install::{Diagnosis, Status};
use crate::output::{BAD, Exit, Format, GOOD, NOTICE, STRONG, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Replace a damaged ledger with an empty one, keeping the damaged file beside it
    #[arg(long)]
    repair: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(args: &Args) -> Result<Exit> {
    let diagnosis = crate::install::doctor(Project::current()?, args.repair)?;
    args.format.print(&diagnosis, |out| write(out, &diagnosis))?;
    Ok(Exit::judged(diagnosis.ok))
}

fn write(out: &mut dyn Write, diagnosis: &Diagnosis) -> io::Result<()> {
    for group in diagnosis.checks.chunk_by(|a, b| a.harness == b.harness) {
        if let Some(harness) = group[0].harness {
            writeln!(out, "\n{STRONG}{harness}{STRONG:#}")?;
        }
        for finding in group {
            let (style, word) = match finding.check.status {
                Status::Ok => (GOOD, "ok"),
                Status::Warn => (NOTICE, "warn"),
                Status::Fail => (BAD, "FAIL"),
            };
            writeln!(
                out,
                "  {style}{word:<5}{style:#}{:<9} {}",
                finding.id,
                one_line(&finding.check.summary)
            )?;
            for line in finding.check.fix.iter().flat_map(|fix| fix.lines()) {
                writeln!(out, "{:17}{}", "", one_line(line))?;
            }
        }
    }
    Ok(())
}
