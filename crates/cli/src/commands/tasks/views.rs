//! `context`, `project`, `capabilities` and `brief`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use shepherd_engine::tasks::{self, ContextStatus, Event, ProjectRequest};
use shepherd_hosts::DEFAULT_HOST;
use shepherd_policy::{Harness, Job, Refusable, Role, TaskRef};
use shepherd_project::Project;

use super::{Repo, Which};
use crate::commands::input::role;
use crate::output::{Exit, FAINT, Format, STRONG, note, one_line};

/// The hosts that Keel's `--target` flag takes.
pub(super) fn targets() -> PossibleValuesParser {
    PossibleValuesParser::new(Harness::ALL.iter().map(|harness| harness.as_str()))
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

pub(crate) fn context(
    ContextArgs { repo, which, clear_handoff, format }: ContextArgs,
) -> Refusable<Exit> {
    let project = repo.project()?;
    if clear_handoff {
        tasks::clear_handoff(&project)?;
    }
    let context = tasks::context(&project, &which.selection(&project)?)?;
    format.print(&context, |out| {
        write!(out, "{STRONG}{}{STRONG:#}", context.status);
        if let Some(selected) = &context.selection {
            let task = selected.task.as_ref().map(|id| format!("#{id}")).unwrap_or_default();
            let (change, source) = (one_line(&selected.change), &selected.source);
            write!(out, ": {change}{task} {FAINT}({source}){FAINT:#}");
        }
        writeln!(out);
        out.each("  ", &context.reasons);
        if !context.read.is_empty() {
            out.each("Read: ", [context.read.join(", ")]);
        }
        if context.status == ContextStatus::Ready {
            let next = &context.next_action;
            out.each("Next: ", [next.command.as_deref().unwrap_or(&next.kind.to_string())]);
        }
        out.warnings(&context.warnings)
    })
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

pub(crate) fn project(args: ProjectArgs) -> Refusable<Exit> {
    let project = args.repo.project()?;
    let request = ProjectRequest {
        target: args.target,
        event: args.event,
        selection: args.which.selection(&project)?,
        authorize: args.authorize,
        expected_owner: args.expected_owner,
        native_complete: args.native_complete,
    };
    let projected = tasks::project(&project, request)?;
    args.format.print(&projected, |out| {
        match &projected.projection {
            Some(projection) => out.block("", &projection.text()),
            None => writeln!(out, "{STRONG}{}{STRONG:#}", projected.status),
        }
        out.each("  ", &projected.reasons);
        out.warnings(&projected.warnings)
    })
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

pub(crate) fn capabilities(
    CapabilitiesArgs { repo, target, format }: CapabilitiesArgs,
) -> Refusable<Exit> {
    let report = tasks::capabilities(&repo.project()?, &target)?;
    format.print(&report, |out| {
        let sections = [
            ("guard", &report.guard),
            ("helper", &report.helper),
            ("compaction", &report.compaction),
        ];
        writeln!(out, "{STRONG}{target}{STRONG:#}");
        let rows =
            sections.into_iter().chain(report.capabilities.iter().map(|(name, row)| (*name, row)));
        rows.for_each(|(name, row)| {
            writeln!(out, "  {name:<20} {:<9} {FAINT}{}{FAINT:#}", row.level, row.evidence)
        })
    })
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
    /// A check that its work must pass; repeat the flag for more
    #[arg(long = "run", value_name = "COMMAND", conflicts_with = "task")]
    checks: Vec<String>,
    /// Why it may add a symbol whose name is taken
    #[arg(long, value_name = "REASON")]
    justify_new: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn brief(
    BriefArgs { role, scope, task, checks, justify_new, format }: BriefArgs,
) -> Refusable<Exit> {
    if role.is_writer() && scope.is_none() && task.is_none() {
        note(format_args!("a {role} needs a job; pass --scope GLOB... or --task CHANGE#ID"));
        return Ok(Exit::USAGE);
    }
    let job = Job { scope, task, checks, justify_new, ..Job::default() };
    let brief = tasks::brief(&Project::current()?, role, job)?;
    format.print(&brief, |out| {
        writeln!(out, "{STRONG}Label:{STRONG:#} {}", brief.label.as_str());
        out.block("", &brief.brief)
    })
}
