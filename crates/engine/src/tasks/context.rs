//! Where the work stands, worked out afresh from the repository.

use anyhow::{Context as _, Result};
use serde::Serialize;
use shepherd_contract::layout::CHANGES;
use shepherd_contract::{
    Capsule, Evidence, HANDOFF, Handoff, NextStep, Task, TaskKind, change_flag,
};
use shepherd_project::Project;
use shepherd_project::ledger::tasks::Attempt;

use crate::jobs::attempts::{active_attempts, stored_attempt};
use crate::jobs::change::{active_changes, flags, folder, read_text};
use crate::jobs::drift::drift;
use crate::tasks::complete::judge_runs;
use crate::tasks::{Change, GateReport, Selection};

/// The change, task and next action that a session should take up.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Context {
    schema_version: u32,
    /// Whether there is a step to take.
    pub status: ContextStatus,
    /// What was selected, if anything.
    pub selection: Option<Selected>,
    /// What to do.
    pub next_action: NextAction,
    /// What to read first.
    pub read: Vec<String>,
    /// Why it is not ready.
    pub reasons: Vec<String>,
    /// What deserves a look.
    pub warnings: Vec<String>,
    /// The selected task's contract, if it is open and has one.
    #[serde(skip)]
    pub(crate) contract: Option<(Change, Capsule)>,
}

/// Whether a session has a step to take.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ContextStatus {
    /// It has.
    Ready,
    /// No change is active.
    Idle,
    /// Several changes are, and none was named.
    Ambiguous,
    /// Something must be mended first.
    Blocked,
}

/// A change, perhaps a task of it, and how they were chosen.
#[derive(Debug, Serialize)]
pub struct Selected {
    /// `explicit`, `handoff` or `inferred`.
    pub source: &'static str,
    /// The change.
    pub change: String,
    /// The task's id.
    pub task: Option<String>,
}

/// The next step.
#[derive(Debug, Serialize)]
pub struct NextAction {
    /// Which step.
    pub kind: NextStep,
    /// The next command towards it, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl Context {
    fn new(status: ContextStatus, reasons: impl IntoIterator<Item = String>) -> Self {
        Self {
            schema_version: 1,
            status,
            selection: None,
            next_action: NextAction { kind: NextStep::None, command: None },
            read: Vec::new(),
            reasons: reasons.into_iter().collect(),
            warnings: Vec::new(),
            contract: None,
        }
    }

    fn block(&mut self, reasons: impl IntoIterator<Item = String>) {
        self.reasons.extend(reasons);
        if !self.reasons.is_empty() {
            (self.status, self.next_action) =
                (ContextStatus::Blocked, NextAction { kind: NextStep::None, command: None });
        }
    }
}

/// Works out the context: from `selection`, or else from Keel's handoff, or else by inference.
pub fn context(project: &Project, selection: &Selection) -> Result<Context> {
    // Git's walk of the tree is the slow part, so it runs while the plan is read.
    let git = project.git();
    std::thread::scope(|threads| {
        let dirty =
            threads.spawn(move || git.items(["status", "--porcelain", "-z", "--no-renames"]));
        let mut context = resolve(project, selection)?;
        if let Some(verify) = unverified(project, &context)? {
            context.next_action.command = Some(verify);
        }
        let dirty = dirty.join().ok().and_then(Result::ok).unwrap_or_default();
        if let Some(first) = dirty.first().and_then(|entry| entry.get(3..)) {
            context.warnings.push(format!(
                "the work tree has uncommitted changes ({}, such as {first})",
                dirty.len()
            ));
        }
        Ok(context)
    })
}

/// The `verify` that must come first, if `task-complete` is next and would find evidence missing.
fn unverified(project: &Project, context: &Context) -> Result<Option<String>> {
    let contract = context.contract.as_ref();
    let Some((change, capsule)) =
        contract.filter(|_| context.next_action.kind == NextStep::TaskComplete)
    else {
        return Ok(None);
    };
    let task = change.reference(change.task(&capsule.task.id)?);
    let Some(attempt) = stored_attempt(project, &task)? else { return Ok(None) };
    let mut report = GateReport::about("task-complete", &task);
    judge_runs(project, change, &attempt, &mut report)?;
    let red = if report.lacks_red { " --red" } else { "" };
    Ok((!report.passed()).then(|| format!("shepherd verify{red} {}", flags(&task))))
}

/// Deletes Keel's handoff, if there is one.
pub fn clear_handoff(project: &Project) -> Result<()> {
    match std::fs::remove_file(project.root().join(HANDOFF)) {
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(error).context(HANDOFF),
        _ => Ok(()),
    }
}

/// [`context`] without asking git.
pub(crate) fn resolve(project: &Project, selection: &Selection) -> Result<Context> {
    let started = active_attempts(project)?;
    let found = match selection.parts() {
        (None, None) => read_text(project.root(), HANDOFF).and_then(|handoff| match handoff {
            Some(text) => handed_off(project, &text, &started),
            None => inferred(project, &started),
        }),
        (_, id) => selection
            .change(project)
            .and_then(|change| within(project, change, id, "explicit", &started)),
    };
    Ok(found.unwrap_or_else(|fault| Context::new(ContextStatus::Blocked, [format!("{fault:#}")])))
}

fn handed_off(project: &Project, text: &str, started: &[Attempt]) -> Result<Context> {
    let follow = || {
        let handoff =
            Handoff::parse(text).map_err(|warning| anyhow::anyhow!(warning.located(HANDOFF)))?;
        anyhow::ensure!(
            project.root().join(&handoff.file).exists(),
            "{HANDOFF} is stale: {} is gone",
            handoff.file
        );
        let change = Change::load(project, &handoff.change)?;
        if let Some(id) = &handoff.task {
            anyhow::ensure!(!change.task(id)?.checked, "{HANDOFF} is stale: task {id} is complete");
        }
        let mut context = within(project, change, handoff.task.as_deref(), "handoff", started)?;
        if context.status == ContextStatus::Ready && context.next_action.kind != handoff.action {
            context.next_action = NextAction { kind: handoff.action, command: None };
        }
        Ok(context)
    };
    follow().map_err(|fault| {
        anyhow::anyhow!("{fault:#}; fix the handoff, or run `shepherd context --clear-handoff`")
    })
}

fn inferred(project: &Project, started: &[Attempt]) -> Result<Context> {
    let mut names = active_changes(project);
    if names.iter().any(|name| started.iter().any(|attempt| attempt.task.change == *name)) {
        names.retain(|name| started.iter().any(|attempt| attempt.task.change == *name));
    }
    let mut changes =
        names.iter().map(|name| Change::load(project, name)).collect::<Result<Vec<_>>>()?;
    changes.retain(|change| {
        !change.plan().tasks().is_empty() || !change.has("tasks.md") || artifacts(change) > 0
    });
    match <[Change; 1]>::try_from(changes) {
        Ok([change]) => within(project, change, None, "inferred", started),
        Err(changes) if changes.is_empty() => Ok(Context::new(
            ContextStatus::Idle,
            [format!("there is no active change under {CHANGES}")],
        )),
        Err(changes) => {
            let names: Vec<_> = changes.iter().map(Change::name).collect();
            Ok(Context::new(
                ContextStatus::Ambiguous,
                [format!(
                    "several changes are active; pass --change with one of: {}",
                    names.join(", ")
                )],
            ))
        }
    }
}

/// How many of proposal, design and specs the change has.
fn artifacts(change: &Change) -> usize {
    [change.has("proposal.md"), change.has("design.md"), change.has_specs()]
        .into_iter()
        .filter(|has| *has)
        .count()
}

fn within(
    project: &Project,
    change: Change,
    id: Option<&str>,
    source: &'static str,
    started: &[Attempt],
) -> Result<Context> {
    let (mut context, tasks) = (Context::new(ContextStatus::Ready, []), change.plan().tasks());
    let active_attempt = |task: &Task| {
        started
            .iter()
            .find(|attempt| attempt.task.id == task.id && attempt.task.change == change.name())
    };
    let in_hand = || {
        tasks.iter().find(|task| {
            active_attempt(task).is_some_and(|attempt| !attempt.is_keels() || !task.checked)
        })
    };
    let task = match id {
        Some(id) => Some(change.task(id)?),
        None => in_hand().or_else(|| tasks.iter().find(|task| !task.checked)),
    };
    context.selection = Some(Selected {
        source,
        change: change.name().into(),
        task: task.map(|task| task.id.clone()),
    });
    let present = ["proposal.md", "design.md", "specs", "tasks.md"]
        .into_iter()
        .filter(|name| change.has(name));
    context.read = present.map(|name| format!("{}/{name}", folder(change.name()))).collect();
    let mut capsule = None;
    match task {
        Some(task)
            if task.checked && active_attempt(task).is_none_or(|attempt| attempt.is_keels()) =>
        {
            context.block([format!(
                "task {} is already complete; leave out --task to get the next step",
                task.id
            )]);
        }
        Some(task) => {
            capsule = open_task(project, &change, task, active_attempt(task), &mut context)?
        }
        None if !tasks.is_empty() => {
            let command = format!("shepherd gate change-close {}", change_flag(change.name()));
            context.next_action =
                NextAction { kind: NextStep::ChangeClose, command: Some(command) };
        }
        None => match artifacts(&change) {
            0 => context.next_action.kind = NextStep::Discuss,
            3 => context.block([format!(
                "{} has no task; add a `- [ ] 1.1 ...` line",
                change.tasks_file()
            )]),
            _ => context.next_action.kind = NextStep::Author,
        },
    }
    if context.warnings.is_empty() {
        context.warnings = change.warnings(None);
    }
    context.contract = capsule.map(|capsule| (change, capsule));
    Ok(context)
}

fn open_task(
    project: &Project,
    change: &Change,
    task: &Task,
    attempt: Option<&Attempt>,
    context: &mut Context,
) -> Result<Option<Capsule>> {
    let (compilation, evidence) = (change.compile(task), Evidence::of(task));
    context.warnings = change.warnings(Some(&compilation));
    let done = match &compilation.capsule {
        Some(capsule) if task.kind() == TaskKind::Full => evidence.is_reported(capsule),
        _ => attempt.is_some(),
    };
    let (kind, record) = match (done, task.kind()) {
        (true, _) => (NextStep::TaskComplete, ""),
        (false, TaskKind::Full) => (NextStep::TaskStart, " --record"),
        (false, _) => (NextStep::TaskStart, ""),
    };
    let flags = flags(&change.reference(task));
    let command = format!("shepherd gate {} {flags}{record}", <&str>::from(kind));
    context.next_action = NextAction { kind, command: Some(command) };
    if let Some(refusal) =
        attempt.map(|attempt| drift(project, attempt, change)).transpose()?.flatten()
    {
        context.block([format!("{}. {}", refusal.reason(), refusal.remedy())]);
    } else if let Some(capsule) =
        compilation.capsule.as_ref().filter(|_| evidence.anchor().is_some())
    {
        context.block(
            evidence.anchor_problem(&change.contract(), capsule).map(|problem| problem.message),
        );
    } else {
        context.block(compilation.diagnostics.into_iter().map(|problem| problem.message));
    }
    Ok(compilation.capsule)
}
