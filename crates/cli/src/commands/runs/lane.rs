//! `shepherd lane`.

use serde_json::json;
use shepherd_engine::runs::{LaneOverview, Run, Synced, runner_exclusions, setup_lines};
use shepherd_policy::Refusable;
use shepherd_project::Project;
use shepherd_project::layout::CONFIG;

use super::index_symbols;
use super::run::shown;
use super::steps::print_stepped;
use crate::output::{BAD, Exit, FAINT, Format, GOOD, STRONG, Text, one_line, show_progress};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Give a lane its branch and work tree
    Open(Target),
    /// Run `[lanes] setup` in a lane, or the hooks that its commit waits for
    Prepare(Target),
    /// Commit a lane's completed tasks or resolved merge, or the plan
    Commit {
        #[command(flatten)]
        target: Target,
        /// Commit the plan and the run's records on the target branch
        #[arg(long, conflicts_with_all = ["lane", "all"])]
        plan: bool,
        /// Commit unfinished work too
        #[arg(long)]
        all: bool,
        /// The commit's message [default: made from the tasks' titles]
        #[arg(short, long)]
        message: Option<String>,
    },
    /// Merge the target branch into a lane
    Sync(Target),
    /// Run the checks of every completed task on a lane's commit
    Check(Target),
    /// Fast-forward the target branch to a lane that is reviewed, synced and checked
    Land(Target),
    /// Take the steps of `run step` that run no check; for outside a sandbox that guards .git
    Step(Format),
    /// List the lanes and their tasks
    List(Format),
}

#[derive(clap::Args)]
pub(crate) struct Target {
    /// The lane [default: the one that you are in, or the only open one]
    lane: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Target {
    fn find(self, project: &Project) -> Refusable<(Run<'_>, String, Format)> {
        let run = Run::current(project)?;
        let lane = run.choose_lane(self.lane.as_deref())?;
        Ok((run, lane, self.format))
    }
}

pub(crate) fn run(project: &Project, command: Command) -> Refusable<Exit> {
    match command {
        Command::Open(target) => {
            let (mut run, lane, format) = target.find(project)?;
            let tree = run.open_lane(&lane)?;
            run.lane_tree(&lane).inspect(index_symbols);
            let warnings = runner_exclusions(project)?;
            format.print(&json!({"lane": lane, "tree": tree, "warnings": warnings}), |out| {
                writeln!(out, "Lane {lane} is open in {}.", tree.display());
                out.warnings(&warnings)
            })
        }
        Command::Prepare(target) => {
            let (mut run, lane, format) = target.find(project)?;
            let prepared = run.prepare_lane(&lane, &show_progress)?;
            format.print(&prepared, |out| {
                out.each(&format!("{GOOD}pass{GOOD:#} "), &prepared.passed);
                out.warnings(&prepared.warnings);
                match &prepared.failure {
                    Some(failure) => {
                        out.each(&format!("{BAD}fail{BAD:#} "), [&failure.command]);
                        out.block("  ", &failure.output);
                    }
                    None => writeln!(out, "Lane {lane} is prepared."),
                }
            })?;
            Ok(Exit::judged(prepared.failure.is_none()))
        }
        Command::Commit { target, plan: true, message, .. } => {
            print_commit(target.format, Run::current(project)?.commit_plan(message.as_deref())?)
        }
        Command::Commit { target, all, message, .. } => {
            let (run, lane, format) = target.find(project)?;
            print_commit(format, run.commit_lane(&lane, message.as_deref(), all)?)
        }
        Command::Sync(target) => {
            let (mut run, lane, format) = target.find(project)?;
            let synced = run.sync_lane(&lane)?;
            run.lane_tree(&lane).inspect(index_symbols);
            format.print(&synced, |out| match &synced {
                Synced::Current => writeln!(out, "Lane {lane} already holds the target branch."),
                Synced::Merged => writeln!(out, "Merged the target branch into lane {lane}."),
                Synced::Conflict { files } => {
                    let files = one_line(&files.join(", "));
                    writeln!(out, "The merge into lane {lane} {BAD}conflicts{BAD:#} in {files}.");
                    writeln!(out, "`shepherd run step` gives the brief for a coder to resolve it.")
                }
            })?;
            Ok(Exit::judged(!matches!(synced, Synced::Conflict { .. })))
        }
        Command::Check(target) => {
            let (mut run, lane, format) = target.find(project)?;
            let checked = run.check_lane(&lane, &show_progress)?;
            format.print(&checked, |out| {
                for result in &checked.results {
                    let (style, word) = if result.passed { (GOOD, "pass") } else { (BAD, "fail") };
                    out.each(
                        &format!("{style}{word}{style:#} {} ", result.task),
                        [&result.command],
                    );
                    out.block("  ", &result.output);
                }
                writeln!(out, "Next: shepherd run step")
            })?;
            Ok(Exit::judged(checked.failures().count() == 0))
        }
        Command::Land(target) => {
            let (mut run, lane, format) = target.find(project)?;
            let landing = run.land_lane(&lane)?;
            format.print(&landing, |out| {
                writeln!(out, "Lane {lane} has landed as {:.12}.", landing.commit);
                landing.kept.iter().for_each(|kept| {
                    writeln!(out, "Ignored files that did not land are in {}.", kept.display())
                });
                out.warnings(landing.left.as_slice())
            })
        }
        Command::Step(format) => {
            print_stepped(project, format, &shepherd_engine::runs::step_lanes(project)?)
        }
        Command::List(format) => {
            let lanes = shown(project, None)?.lanes;
            format.print(&json!({"lanes": lanes}), |out| write_lanes(out, &lanes))
        }
    }
}

fn print_commit(format: Format, commit: Option<String>) -> Refusable<Exit> {
    format.print(&json!({"commit": commit}), |out| match &commit {
        Some(commit) => writeln!(out, "Committed {commit:.12}."),
        None => writeln!(out, "There is nothing finished to commit."),
    })
}

/// Suggests `commands` as `[lanes] setup`, if there are any.
pub(crate) fn write_setup(out: &mut Text, commands: &[String]) {
    if !commands.is_empty() {
        writeln!(
            out,
            "A run's lanes start with nothing installed. To prepare each, add to {CONFIG}:"
        );
        out.block("  ", &setup_lines(commands));
    }
}

pub(super) fn write_lanes(out: &mut Text, lanes: &[LaneOverview]) {
    for lane in lanes {
        write!(out, "{STRONG}{}{STRONG:#}: {}", lane.name, lane.state);
        match &lane.tree {
            Some(tree) => {
                writeln!(out, " {FAINT}on {} in {}{FAINT:#}", lane.branch, tree.display())
            }
            None if lane.after.is_empty() => writeln!(out),
            None => writeln!(out, ", after {}", lane.after.join(", ")),
        }
        for task in &lane.tasks {
            writeln!(out, "  {:<5} {:<9} {}", task.id, task.state, one_line(&task.title));
        }
    }
}
