//! Gates' answers, for a person or a model to read.

use shepherd_contract::challenge::{Challenge, Strength};
use shepherd_contract::{Problem, Status};
use shepherd_engine::tasks::{Challenged, GateReport, SelfReported};
use shepherd_policy::Refusable;
use shepherd_project::ledger::CheckRun;

use crate::output::{BAD, Exit, FAINT, Format, GOOD, NOTICE, STRONG, Text, one_line};

pub(super) fn problems(out: &mut Text, problems: &[Problem]) {
    for Problem { code, message } in problems {
        out.each(&format!("{BAD}{code}:{BAD:#} "), [message]);
    }
}

fn run(out: &mut Text, run: &CheckRun) {
    let (style, word) = match run.exit_status {
        Some(0) => (GOOD, "passed".into()),
        Some(status) if run.red => (NOTICE, format!("red, exit {status}")),
        Some(status) => (BAD, format!("failed, exit {status}")),
        None => (BAD, "timed out".into()),
    };
    let label = run.label.as_ref().map(|label| format!("{label}: ")).unwrap_or_default();
    let (command, time) = (one_line(&run.command), run.duration_ms);
    writeln!(out, "  {style}{word}{style:#}  {label}{command} {FAINT}({time} ms){FAINT:#}");
    if !run.passed() {
        out.block("    | ", &run.output);
    }
}

/// Prints `report`, and gives the exit code that goes with it.
pub(super) fn report(format: Format, report: &GateReport) -> Refusable<Exit> {
    let (style, word, exit) = match report.status {
        Status::Pass => (GOOD, "pass", Exit::FINE),
        Status::NeedsReview => (NOTICE, "needs-review", Exit::NEEDS_REVIEW),
        Status::Fail => (BAD, "fail", Exit::REFUSED),
    };
    let subject = match (&report.selection.change, &report.selection.tasks[..]) {
        (Some(change), [task]) if report.gate != "change-close" => format!("{change}#{task}"),
        (Some(change), _) => change.clone(),
        (None, []) if report.gate == "verify" => "(your checks)".into(),
        (None, []) => "(no task ticked)".into(),
        (None, tasks) => tasks.join(", "),
    };
    format.print(report, |out| {
        let (gate, subject) = (report.gate, one_line(&subject));
        writeln!(out, "{STRONG}{gate} {subject}{STRONG:#}: {style}{word}{style:#}");
        let guards = report.guard.iter().flat_map(|report| &report.guards);
        out.each("  Touch: ", guards.map(|guard| guard.touch.join(", ")));
        out.each("  Contract: ", report.record.as_ref().map(|record| &record.status));
        report.runs.iter().for_each(|entry| run(out, entry));
        for Challenged { task, challenge } in &report.challenges {
            let Challenge { strength, reason, .. } = challenge;
            let is_good = matches!(strength, Strength::Proved | Strength::Exercised);
            let style = if is_good { GOOD } else { NOTICE };
            let of = if report.selection.change.is_none() {
                format!(" of {task}")
            } else {
                String::new()
            };
            // A doubtful result has its reason in a warning or a problem.
            let is_explained = !is_good && *strength != Strength::Unchallenged;
            let why = if is_explained { String::new() } else { format!(" ({})", one_line(reason)) };
            writeln!(out, "  Strength{}: {style}{strength}{style:#}{why}", one_line(&of));
        }
        for SelfReported { task, label, check, .. } in &report.self_reported {
            out.each(&format!("  {FAINT}self-reported{FAINT:#}  {task} {label}: "), [check]);
        }
        problems(out, &report.problems);
        out.warnings(&report.warnings);
        out.each("Next: ", &report.next);
    })?;
    Ok(exit)
}
