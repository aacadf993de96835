//! Printing what a run has done and what it needs next.

use anyhow::Result;
use shepherd_engine::runs::{Chore, Done, Next, Run, Step, Stepped};
use shepherd_policy::{Refusable, Role};
use shepherd_project::Project;

use super::index_symbols;
use crate::output::{BAD, Exit, Format, GOOD, STRONG, Text, one_line};

pub(super) fn print_stepped(
    project: &Project,
    format: Format,
    stepped: &Stepped,
) -> Refusable<Exit> {
    index_lanes(project, &stepped.did)?;
    format.print(stepped, |out| write_stepped(out, stepped))
}

/// Indexes the lanes whose files `did` has brought or changed.
pub(super) fn index_lanes(project: &Project, did: &[Done]) -> Result<()> {
    let Some(run) = Run::here(project)? else { return Ok(()) };
    for done in did {
        if let Chore::Open(lane) | Chore::Sync(lane) = &done.chore {
            run.lane_tree(lane).inspect(index_symbols);
        }
    }
    Ok(())
}

fn write_stepped(out: &mut Text, Stepped { did, next, then, .. }: &Stepped) {
    for done in did {
        let (style, word) = if done.ok { (GOOD, "done") } else { (BAD, "fail") };
        let (first, rest) = done.said.split_once('\n').unwrap_or((&done.said, ""));
        writeln!(out, "{style}{word}{style:#} {}", one_line(first));
        out.block("     ", rest);
    }
    if !did.is_empty() {
        writeln!(out);
    }
    write_next(out, next, then);
}

/// `then` is the command to go on with.
pub(super) fn write_next(out: &mut Text, next: &Next, then: &str) {
    let whom = if next.role == Role::Shepherd { "root" } else { next.role.as_str() };
    writeln!(out, "Run {STRONG}{}{STRONG:#} is {}. For the {whom}:", next.run, next.state);
    write_steps(out, next, then);
}

/// [`write_next`] without its heading.
pub(super) fn write_steps(out: &mut Text, next: &Next, then: &str) {
    for step in &next.steps {
        let (what, why) = match step {
            Step::Run { why, command, .. } => (format!("Run: {command}"), why),
            Step::Dispatch { why, role, label, .. } => {
                (format!("Dispatch the {role} with the label {}", label.as_str()), why)
            }
            Step::Write { why, paths } => (format!("Write: {}", paths.join(", ")), why),
            Step::Ask { why } => ("Ask the user".to_owned(), why),
            Step::Wait { why } => ("Wait".to_owned(), why),
            Step::Finish { why } => ("Finish".to_owned(), why),
        };
        writeln!(out, "\n{STRONG}{what}{STRONG:#}");
        out.block("  ", why);
        if let Step::Dispatch { brief, .. } = step {
            writeln!(out, "  Its brief:\n");
            out.block("    ", brief);
        }
    }
    match &next.steps[..] {
        [Step::Finish { .. }] => {}
        [Step::Run { command, .. }] if command == then => {}
        _ => writeln!(out, "\nThen run `{then}`."),
    }
}
