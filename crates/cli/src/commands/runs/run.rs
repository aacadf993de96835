//! `shepherd run`.

use anyhow::{Context, Result};
use serde_json::json;
use shepherd_engine::runs::{Overview, Run, Step, Verification};
use shepherd_policy::{Refusable, Role};
use shepherd_project::Project;
use shepherd_project::ledger::{Lead, RunState};

use super::lane::write_lanes;
use super::steps::{print_stepped, write_next, write_steps};
use super::{index_symbols, write_problems};
use crate::commands::tasks::PlanFile;
use crate::output::{BAD, Exit, Format, GOOD, STRONG, Text, show_progress};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Open a run on a change, or take over the open one from another session
    Open {
        /// The change's name, which the run shares
        #[arg(required = true, conflicts_with = "plan")]
        change: Option<String>,
        #[command(flatten)]
        plan: PlanFile,
        /// Who leads the lanes [default: a conductor for a lane of four tasks or more, unless the
        /// host is Codex]
        #[arg(long)]
        lead: Option<LeadArg>,
        #[command(flatten)]
        format: Format,
    },
    /// Lead a run to its end, with your own hosts as its agents
    Drive(super::drive::Args),
    /// Take every step that needs no agent, then say what to do now
    Step(Format),
    /// Say what to do now, with ready commands and briefs
    Next(Format),
    /// Check that a plan can be run, and show its lanes and waves
    Verify {
        /// The change [default: the open run's]
        #[arg(conflicts_with = "plan")]
        change: Option<String>,
        #[command(flatten)]
        plan: PlanFile,
        #[command(flatten)]
        format: Format,
    },
    /// Show a run's state, lanes, tasks and reviews
    Show {
        /// The run [default: the open one, or else the latest]
        run: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Print the text of a pull request: the goal, tasks, checks, reviews and what was left out
    Summary {
        /// The run [default: the open one, or else the latest]
        run: Option<String>,
        #[command(flatten)]
        format: Format,
    },
    /// Move the run to its next state, or list what is missing
    Advance(Format),
    /// End the run, keeping every file, branch and work tree
    Abandon(Format),
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum LeadArg {
    /// The main agent leads them all
    Root,
    /// Each has a conductor
    Conductors,
}

pub(crate) fn run(project: &Project, command: Command) -> Refusable<Exit> {
    match command {
        Command::Open { change, plan, lead, format } => {
            let change = plan.name_or(project, change)?.unwrap_or_default();
            let lead = lead.map(|lead| match lead {
                LeadArg::Root => Lead::Root,
                LeadArg::Conductors => Lead::Conductors,
            });
            let run = Run::open(project, &change, lead)?.overview()?;
            index_symbols(project);
            // What needs an agent is shown at once, which saves the caller asking for it.
            let is_chore = |step: &Step| matches!(step, Step::Run { .. });
            let first = shepherd_engine::runs::next(project).ok();
            let first = first.filter(|next| !next.steps.iter().any(is_chore));
            let then = shepherd_engine::runs::step_command(project);
            format.print(&run, |out| {
                write_heading(out, &run);
                match &first {
                    Some(next) => write_steps(out, next, then),
                    None => writeln!(out, "Next: {then}"),
                }
            })
        }
        Command::Drive(args) => super::drive::run(project, args),
        Command::Step(format) => {
            print_stepped(project, format, &shepherd_engine::runs::step(project, &show_progress)?)
        }
        Command::Next(format) => {
            let next = shepherd_engine::runs::next(project)?;
            format.print(&next, |out| write_next(out, &next, "shepherd run next"))
        }
        Command::Verify { change, plan, format } => {
            let change = plan.name_or(project, change)?;
            let found = shepherd_engine::runs::verify(project, change.as_deref())?;
            format.print(&found, |out| write_verification(out, &found))?;
            Ok(Exit::judged(found.ok))
        }
        Command::Show { run, format } => {
            let run = shown(project, run.as_deref())?;
            format.print(&run, |out| write_overview(out, &run))
        }
        Command::Summary { run, format } => {
            let name = shown(project, run.as_deref())?.name;
            let summary = shepherd_engine::runs::summary(project, &name)?;
            format.print(&summary, |out| write!(out, "{}", summary.body))
        }
        Command::Advance(format) => {
            let moved = Run::current(project)?.advance(&show_progress)?;
            format.print(&moved, |out| {
                let (run, state) = (&moved.run, moved.state);
                if moved.missing.is_empty() {
                    writeln!(out, "Run {run} is now {GOOD}{state}{GOOD:#}.");
                } else {
                    writeln!(out, "Run {run} stays {state}:");
                    write_problems(out, &moved.missing);
                }
                out.warnings(moved.warning.as_slice());
                if state != RunState::Closed {
                    writeln!(out, "Next: shepherd run step")
                }
            })?;
            Ok(Exit::judged(moved.missing.is_empty()))
        }
        Command::Abandon(format) => {
            let mut run = Run::current(project)?;
            run.abandon()?;
            let Overview { name, state, lanes, .. } = run.overview()?;
            let kept: Vec<_> = lanes.into_iter().filter(|lane| lane.tree.is_some()).collect();
            format.print(&json!({"run": name, "state": state, "kept": kept}), |out| {
                writeln!(out, "Run {name} is abandoned, and all its work is kept.");
                write_lanes(out, &kept);
                writeln!(out, "`shepherd run open {name}` takes it up again.")
            })
        }
    }
}

/// The run called `name`, or else the open one, or else the latest.
pub(super) fn shown(project: &Project, name: Option<&str>) -> Result<Overview> {
    if let Some(open) = Run::here(project)?.filter(|_| name.is_none()) {
        return open.overview();
    }
    let mut runs = shepherd_engine::runs::overviews(project)?.into_iter();
    runs.find(|run| name.is_none_or(|name| run.name == name)).with_context(|| match name {
        Some(name) => format!("there is no run called `{name}`"),
        None => "there is no run; open one with `shepherd run open CHANGE`".to_owned(),
    })
}

fn write_heading(out: &mut Text, run: &Overview) {
    let Overview { name, state, target, .. } = run;
    writeln!(out, "Run {STRONG}{name}{STRONG:#} is {state}, on the branch {target}.");
}

fn write_overview(out: &mut Text, run: &Overview) {
    write_heading(out, run);
    write_lanes(out, &run.lanes);
    if !run.reviews.is_empty() {
        writeln!(out, "{STRONG}Reviews{STRONG:#}");
    }
    for review in &run.reviews {
        let who = review.by.role.map_or("user", Role::as_str);
        let revoked = if review.revokes { ", writer revoked" } else { "" };
        writeln!(out, "  {}: {} ({who}{revoked})", review.subject, review.verdict);
        out.block("    ", review.findings.as_deref().unwrap_or_default());
    }
}

fn write_verification(out: &mut Text, found: &Verification) {
    out.warnings(&found.warnings);
    super::lane::write_setup(out, &found.suggested_setup);
    if !found.ok {
        writeln!(out, "The plan of {} {BAD}does not verify{BAD:#}:", found.change);
        return write_problems(out, &found.problems);
    }
    writeln!(out, "The plan of {} {GOOD}verifies{GOOD:#}.", found.change);
    for lane in &found.lanes {
        let after = if lane.after.is_empty() {
            String::new()
        } else {
            format!(" (after {})", lane.after.join(", "))
        };
        writeln!(out, "  lane {}: {}{after}", lane.name, lane.tasks.join(", "));
    }
    for (number, wave) in (1..).zip(&found.waves) {
        writeln!(out, "  wave {number}: {}", wave.join(", "));
    }
}
