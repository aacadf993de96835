//! Gates' answers, for a person or a model to read.

use std::io::{self, Write};

use anyhow::Result;
use shepherd_contract::{Problem, Status};
use shepherd_engine::tasks::GateReport;
use shepherd_project::ledger::tasks::CheckRun;

use crate::output::{
    BAD, Exit, FAINT, Format, GOOD, NOTICE, STRONG, one_line, write_lines, write_warnings,
};

pub(super) fn problems(out: &mut dyn Write, problems: &[Problem]) -> io::Result<()> {
    problems.iter().try_for_each(|Problem { code, message }| {
        writeln!(out, "{BAD}{code}:{BAD:#} {}", one_line(message))
    })
}

fn run(out: &mut dyn Write, run: &CheckRun) -> io::Result<()> {
    let (style, word) = match run.exit_status {
        Some(0) => (GOOD, "passed".into()),
        Some(status) if run.red => (NOTICE, format!("red, exit {status}")),
        Some(status) => (BAD, format!("failed, exit {status}")),
        None => (BAD, "timed out".into()),
    };
    let label = run.label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
    writeln!(
        out,
        "  {style}{word}{style:#}  {label}{} {FAINT}({} ms){FAINT:#}",
        one_line(&run.command),
        run.duration_ms
    )?;
    if run.passed() { Ok(()) } else { write_lines(out, "    | ", &run.output) }
}

/// Prints `report`, and gives the exit code that goes with it.
pub(super) fn report(format: Format, report: &GateReport) -> Result<Exit> {
    let (style, word, exit) = match report.status {
        Status::Pass => (GOOD, "pass", Exit::FINE),
        Status::NeedsReview => (NOTICE, "needs-review", Exit::NEEDS_REVIEW),
        Status::Fail => (BAD, "fail", Exit::REFUSED),
    };
    let subject = match (&report.selection.change, &report.selection.tasks[..]) {
        (Some(change), [task]) if report.gate != "change-close" => format!("{change}#{task}"),
        (Some(change), _) => change.clone(),
        (None, []) => "(no task ticked)".into(),
        (None, tasks) => tasks.join(", "),
    };
    format.print(report, |out| {
        writeln!(
            out,
            "{STRONG}{} {}{STRONG:#}: {style}{word}{style:#}",
            report.gate,
            one_line(&subject)
        )?;
        for guard in report.guard.iter().flat_map(|report| &report.guards) {
            writeln!(out, "  Touch: {}", one_line(&guard.touch.join(", ")))?;
        }
        if let Some(record) = &report.record {
            writeln!(out, "  Contract: {}", record.status)?;
        }
        report.runs.iter().try_for_each(|entry| run(out, entry))?;
        for check in &report.self_reported {
            writeln!(
                out,
                "  {FAINT}self-reported{FAINT:#}  {} {}: {}",
                check.task,
                check.label,
                one_line(&check.check)
            )?;
        }
        problems(out, &report.problems)?;
        write_warnings(out, &report.warnings)?;
        report.next.iter().try_for_each(|next| writeln!(out, "Next: {}", one_line(next)))
    })?;
    Ok(exit)
}
