//! `shepherd run drive`.

mod board;
mod view;

use std::io::Write;
use std::time::Instant;

use serde_json::json;
use shepherd_engine::drive::{self, Goal, Outcome, STEP_FLAG, Stop};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use self::view::View;
use super::run::shown;
use super::steps::index_lanes;
use crate::commands::tasks::PlanFile;
use crate::install::Unready;
use crate::output::{BAD, Exit, Format, GOOD, NOTICE, one_line};
use crate::report::spending;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The change [default: a name from the wish, or else the open run]
    #[arg(conflicts_with = "plan")]
    change: Option<String>,
    /// What you want, for a change that has no plan yet
    #[arg(long, value_name = "TEXT", conflicts_with = "plan", allow_hyphen_values = true)]
    wish: Option<String>,
    #[command(flatten)]
    plan: PlanFile,
    #[command(flatten)]
    format: Format,
    #[arg(long = STEP_FLAG, hide = true)]
    one_step: bool,
}

pub(super) fn run(project: &Project, args: Args) -> Refusable<Exit> {
    let Args { change, wish, plan, format, one_step } = args;
    if one_step {
        let print = |line: &str| drop(writeln!(std::io::stdout(), "{line}"));
        drive::take_steps(project, &print, &index_lanes);
        return Ok(Exit::FINE);
    }
    Project::current_initialised()?;
    let (change, began) = (plan.name_or(project, change)?, Instant::now());
    let goal = Goal::find(project, change.as_deref(), wish.as_deref())?;
    if goal.is_reached(project)? {
        let outcome = Outcome { stop: Stop::Closed, agents: Vec::new() };
        return conclude(project, &goal, &outcome, began, format);
    }
    let (cast, unready) = crate::install::cast(project)?;
    if !unready.is_empty() {
        return refuse(&goal, &unready, format);
    }
    super::index_symbols(project);
    let outcome = drive::drive(project, &goal, &cast, &mut View::new(project, &goal.name, format))?;
    conclude(project, &goal, &outcome, began, format)
}

fn refuse(goal: &Goal, unready: &[Unready], format: Format) -> Refusable<Exit> {
    format.print(&json!({"run": goal.name, "unready": unready}), |out| {
        for Unready { harness, summary, fix } in unready {
            let title = harness.map_or("Shepherd", |it| shepherd_hosts::host(it).title);
            writeln!(out, "{BAD}{title}{BAD:#}: {}.", one_line(summary));
            out.block("  ", fix);
        }
        writeln!(out, "Nothing was started.")
    })?;
    Ok(Exit::REFUSED)
}

fn conclude(
    project: &Project,
    Goal { name, .. }: &Goal,
    Outcome { stop, agents }: &Outcome,
    began: Instant,
    format: Format,
) -> Refusable<Exit> {
    let (exit, questions): (_, &[String]) = match stop {
        Stop::Closed => (Exit::FINE, &[]),
        Stop::Asks(questions) => (Exit::NEEDS_REVIEW, questions),
        Stop::Interrupted(signal) => (Exit(u8::try_from(128 + signal).unwrap_or(u8::MAX)), &[]),
    };
    let (state, usage) =
        (shown(project, Some(name))?.state, spending::sum(agents.iter().map(|it| it.usage)));
    let value = json!({
        "run": name, "state": state, "interrupted": matches!(stop, Stop::Interrupted(_)),
        "questions": questions, "agents": agents, "usage": usage,
    });
    format.print(&value, |out| {
        let spent = match agents.len() {
            0 => String::new(),
            count => format!(" {}.", spending::whole(count, began.elapsed(), usage)),
        };
        match stop {
            Stop::Closed => {
                writeln!(out, "Run {name} is {GOOD}closed{GOOD:#}.{spent}");
                return writeln!(out, "Next: shepherd run summary");
            }
            Stop::Asks(_) => writeln!(out, "Run {name} {NOTICE}needs you{NOTICE:#}.{spent}"),
            Stop::Interrupted(_) => writeln!(out, "Run {name} is interrupted.{spent}"),
        }
        for question in questions {
            writeln!(out);
            out.block("  ", question);
        }
        let gap = if questions.is_empty() { "" } else { "\n" };
        writeln!(out, "{gap}All work is kept, and the same command carries on.")
    })?;
    Ok(exit)
}
