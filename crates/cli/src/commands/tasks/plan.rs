//! `task list`, `show`, `amend` and `abandon`, and `accept`.

use serde::Serialize;
use serde_json::json;
use shepherd_contract::{Compilation, NextStep, Projection, TaskKind};
use shepherd_engine::tasks::{self, Change};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use super::{Which, WhichChange, print};
use crate::output::{Exit, FAINT, Format, one_line};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List a change's tasks
    List {
        #[command(flatten)]
        change: WhichChange,
        #[command(flatten)]
        format: Format,
    },
    /// Show a task's compiled contract and its fingerprint
    Show(One),
    /// Adopt a started task's edited contract, which voids its evidence
    Amend(One),
    /// Give up a started task, keeping its files
    Abandon(One),
}

#[derive(clap::Args)]
pub(crate) struct One {
    #[command(flatten)]
    which: Which,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    let project = Project::current()?;
    match command {
        Command::List { change, format } => list(&change.change(&project)?, format),
        Command::Show(args) => show(&project, &args),
        Command::Amend(One { which, format }) => {
            let (project, actor, task) = which.started(project)?;
            let amended = tasks::amend(&project, &actor, &task)?;
            format.print(&amended, |out| {
                writeln!(out, "{}: {}", one_line(&task.to_string()), amended.status);
                out.each("  ", &amended.differences);
                if amended.voided_runs > 0 {
                    writeln!(out, "Its evidence is void; run `shepherd verify` again.");
                }
            })
        }
        Command::Abandon(One { which, format }) => {
            let (project, actor, task) = which.started(project)?;
            tasks::abandon(&project, &actor, &task)?;
            format.print(&json!({"task": task, "status": "abandoned"}), |out| {
                writeln!(out, "{}: abandoned; its files are kept", one_line(&task.to_string()))
            })
        }
    }
}

fn list(change: &Change, format: Format) -> Refusable<Exit> {
    let (tasks, warnings) = (change.plan().tasks(), change.warnings(None));
    let rows: Vec<_> = tasks
        .iter()
        .map(|task| json!({"id": task.id, "title": task.title, "checked": task.checked}))
        .collect();
    let mut listing = json!({"tasks": rows});
    if !warnings.is_empty() {
        listing["warnings"] = json!(warnings);
    }
    let has = |kind| tasks.iter().any(|task| task.kind() == kind);
    format.print(&listing, |out| {
        for task in tasks {
            let kind = match task.kind() {
                TaskKind::Plain => "",
                TaskKind::Light => " (light)",
                TaskKind::Full => " (full)",
            };
            let mark = if task.checked { 'x' } else { ' ' };
            writeln!(out, "[{mark}] {} {}{FAINT}{kind}{FAINT:#}", task.id, one_line(&task.title));
        }
        if has(TaskKind::Light) {
            writeln!(out, "{FAINT}A light task names its files, and usually its checks.{FAINT:#}");
        }
        if has(TaskKind::Full) {
            writeln!(out, "{FAINT}A full task has Keel's Covers, Verify or Evidence.{FAINT:#}");
        }
        let ticked = tasks.iter().filter(|task| task.checked).count();
        writeln!(out, "{ticked} of {} ticked", tasks.len());
        out.warnings(&warnings)
    })
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    #[serde(flatten)]
    compilation: &'a Compilation,
    kind: TaskKind,
    self_reported: Vec<&'a str>,
    warnings: &'a [String],
}

fn show(project: &Project, One { which, format }: &One) -> Refusable<Exit> {
    let (name, change) =
        which.selection(project)?.current_with_change(project, &project.caller()?)?;
    let task = change.task(&name.id)?;
    let compilation = change.compile(task);
    let (capsule, warnings) = (compilation.capsule.as_ref(), change.warnings(Some(&compilation)));
    let self_reported = capsule
        .iter()
        .flat_map(|capsule| capsule.self_reported())
        .map(|check| check.label.as_str())
        .collect();
    let kind = task.kind();
    let shown = Shown { compilation: &compilation, kind, self_reported, warnings: &warnings };
    format.print(&shown, |out| {
        if let Some(capsule) = capsule {
            out.block("", &Projection::new(capsule, NextStep::TaskStart).text());
        }
        if let Some(capsule) = capsule.filter(|it| !it.after.is_empty()) {
            out.each("After: ", [capsule.after.join(", ")]);
        }
        if !compilation.inferred.is_empty() {
            out.each("Inferred, not written under the task: ", [compilation.inferred.join(", ")]);
        }
        print::problems(out, &compilation.diagnostics);
        out.warnings(&warnings);
    })?;
    Ok(Exit::judged(capsule.is_some()))
}

pub(crate) fn accept(One { which, format }: One) -> Refusable<Exit> {
    let here = Project::current()?;
    let started = here.existing_ledger()?.map(|ledger| ledger.active_attempts()).transpose()?;
    if which.task.is_none() && started.unwrap_or_default().is_empty() {
        return format.print(&json!({"task": null, "accepted": []}), |out| {
            writeln!(out, "No task is started, so no change needs accepting.")
        });
    }
    let (project, actor, task) = which.started(here)?;
    let paths = tasks::accept(&project, &actor, &task)?;
    format.print(&json!({"task": task, "accepted": paths}), |out| {
        let outcome = if paths.is_empty() {
            "no change needs accepting"
        } else {
            "accepted, as they are now"
        };
        writeln!(out, "{}: {outcome}", one_line(&task.to_string()));
        out.each("  ", &paths);
    })
}
