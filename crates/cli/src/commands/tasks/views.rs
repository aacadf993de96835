//! `context`, `project`, `capabilities` and `brief`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shepherd_engine::tasks::{ContextStatus, Event, ProjectRequest};
use shepherd_hosts::{DEFAULT_HOST, UNGUARDED_TARGETS};
use shepherd_policy::{Harness, Job, Refusable, Role, TaskRef};
use shepherd_project::Project;

use super::{Repo, Which};
use crate::commands::input::role;
use crate::output::{Exit, FAINT, Format, STRONG, one_line, write_lines, write_warnings};

/// The hosts that Keel's `--target` flag takes.
pub(super) fn targets() -> PossibleValuesParser {
    let guarded = Harness::ALL.iter().map(|harness| harness.as_str());
    PossibleValuesParser::new(guarded.chain(UNGUARDED_TARGETS.iter().copied()))
}

#[derive(clap::Args)]
pub(crate) struct ContextArgs {
    #[command(flatten)]
    repo: Repo,
    #[command(flatten)]
    which: Which,
    /// First delete keel/HANDOFF.md
    #[arg(long)]
    clear_handoff: bool,
    #[command(flatten)]
    format: Format,
}

pub(super) fn context(
    ContextArgs { repo, which, clear_handoff, format }: ContextArgs,
) -> Result<Exit> {
    let project = repo.project()?;
    if clear_handoff {
        shepherd_engine::tasks::clear_handoff(&project)?;
    }
    let context = shepherd_engine::tasks::context(&project, &which.selection())?;
    format.print(&context, |out| {
        write!(out, "{STRONG}{}{STRONG:#}", context.status)?;
        if let Some(selected) = &context.selection {
            let task = selected.task.as_ref().map(|id| format!("#{id}")).unwrap_or_default();
            write!(
                out,
                ": {}{task} {FAINT}({}){FAINT:#}",
                one_line(&selected.change),
                selected.source
            )?;
        }
        writeln!(out)?;
        context.reasons.iter().try_for_each(|reason| writeln!(out, "  {}", one_line(reason)))?;
        if !context.read.is_empty() {
            writeln!(out, "Read: {}", one_line(&context.read.join(", ")))?;
        }
        if context.status == ContextStatus::Ready {
            let next = &context.next_action;
            writeln!(
                out,
                "Next: {}",
                one_line(next.command.as_deref().unwrap_or(<&str>::from(next.kind)))
            )?;
        }
        write_warnings(out, &context.warnings)
    })?;
    Ok(Exit::FINE)
}

#[derive(clap::Args)]
pub(crate) struct ProjectArgs {
    #[command(flatten)]
    repo: Repo,
    /// The host
    #[arg(long, value_parser = targets(), default_value = DEFAULT_HOST.as_str())]
    target: String,
    /// The moment to project for
    #[arg(long, value_parser = event())]
    event: Event,
    #[command(flatten)]
    which: Which,
    /// What the user has authorized
    #[arg(long, value_parser = ["goal", "task-view", "subagent"], value_delimiter = ',')]
    authorize: Vec<String>,
    /// For `worktree`: the task that it should be for, as openspec/changes/CHANGE/tasks.md#ID
    #[arg(long, value_name = "OWNER")]
    expected_owner: Option<String>,
    /// The host says that the task is complete, which changes nothing
    #[arg(long)]
    native_complete: bool,
    #[command(flatten)]
    format: Format,
}

fn event() -> impl TypedValueParser<Value = Event> {
    PossibleValuesParser::new(Event::NAMES).try_map(|name| name.parse::<Event>())
}

pub(super) fn project(args: ProjectArgs) -> Result<Exit> {
    let ProjectArgs {
        repo,
        target,
        event,
        which,
        authorize,
        expected_owner,
        native_complete,
        format,
    } = args;
    let request = ProjectRequest {
        target,
        event,
        selection: which.selection(),
        authorize,
        expected_owner,
        native_complete,
    };
    let projected = shepherd_engine::tasks::project(&repo.project()?, request)?;
    format.print(&projected, |out| {
        match &projected.projection {
            Some(projection) => write_lines(out, "", &projection.text())?,
            None => writeln!(out, "{STRONG}{}{STRONG:#}", projected.status)?,
        }
        projected.reasons.iter().try_for_each(|reason| writeln!(out, "  {}", one_line(reason)))?;
        write_warnings(out, &projected.warnings)
    })?;
    Ok(Exit::FINE)
}

#[derive(clap::Args)]
pub(crate) struct CapabilitiesArgs {
    #[command(flatten)]
    repo: Repo,
    /// The host
    #[arg(long, value_parser = targets(), default_value = DEFAULT_HOST.as_str())]
    target: String,
    #[command(flatten)]
    format: Format,
}

pub(super) fn capabilities(
    CapabilitiesArgs { repo, target, format }: CapabilitiesArgs,
) -> Result<Exit> {
    let report = shepherd_engine::tasks::capabilities(&repo.project()?, &target)?;
    format.print(&report, |out| {
        let sections = [
            ("guard", &report.guard),
            ("helper", &report.helper),
            ("compaction", &report.compaction),
        ];
        writeln!(out, "{STRONG}{target}{STRONG:#}")?;
        let mut rows =
            sections.into_iter().chain(report.capabilities.iter().map(|(name, row)| (*name, row)));
        rows.try_for_each(|(name, row)| {
            writeln!(out, "  {name:<20} {:<9} {FAINT}{}{FAINT:#}", row.level, row.evidence)
        })
    })?;
    Ok(Exit::FINE)
}

#[derive(clap::Args)]
pub(crate) struct BriefArgs {
    /// The role to dispatch
    #[arg(long, value_parser = role)]
    role: Role,
    /// The files that it may write
    #[arg(long, value_name = "GLOB", num_args = 1.., conflicts_with = "task")]
    scope: Option<Vec<String>>,
    /// The task that it works on
    #[arg(long, value_name = "CHANGE#ID")]
    task: Option<TaskRef>,
    /// Why it may add a symbol whose name is taken
    #[arg(long, value_name = "REASON")]
    justify_new: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(super) fn brief(
    BriefArgs { role, scope, task, justify_new, format }: BriefArgs,
) -> Refusable<Exit> {
    if role.is_writer() && scope.is_none() && task.is_none() {
        crate::output::note(format_args!(
            "a {role} needs a job; pass --scope GLOB... or --task CHANGE#ID"
        ));
        return Ok(Exit::USAGE);
    }
    let brief = shepherd_engine::tasks::brief(
        &Project::current()?,
        role,
        Job { scope, task, justify_new, ..Job::default() },
    )?;
    format.print(&brief, |out| {
        writeln!(out, "{STRONG}Label:{STRONG:#} {}", brief.label.as_str())?;
        write_lines(out, "", &brief.brief)
    })?;
    Ok(Exit::FINE)
}
