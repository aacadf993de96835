//! Where the work stands, worked out afresh from the repository.

use anyhow::{Context as _, Result, anyhow, ensure};
use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::layout::{CHANGES, Format};
use shepherd_contract::{
    Capsule, Evidence, HANDOFF, Handoff, NextStep, Task, TaskKind, change_flag,
};
use shepherd_project::Project;
use shepherd_project::ledger::Attempt;

use crate::jobs::{active_attempts, drift, flags, plans, read_text, stored_attempt};
use crate::tasks::close::no_task;
use crate::tasks::complete::judge_runs;
use crate::tasks::{Change, GateReport, Selection};

/// The change, task and next action that a session should take up.
#[derive(Debug, Default, Serialize)]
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
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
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
    #[default]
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
#[derive(Debug, Default, Serialize)]
pub struct NextAction {
    /// Which step.
    pub kind: NextStep,
    /// The next command towards it, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}

impl Context {
    fn new(status: ContextStatus, reasons: impl IntoIterator<Item = String>) -> Self {
        Self { schema_version: 1, status, reasons: Vec::from_iter(reasons), ..Self::default() }
    }

    fn block(&mut self, reasons: impl IntoIterator<Item = String>) {
        self.reasons.extend(reasons);
        if !self.reasons.is_empty() {
            (self.status, self.next_action) = (ContextStatus::Blocked, NextAction::default());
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
        if let Some((command, file)) =
            context.next_action.command.as_mut().zip(project.named_plan())
        {
            command.extend([" --plan ", &shlex::try_quote(file)?]);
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
    let (Some((change, capsule)), NextStep::TaskComplete) =
        (&context.contract, context.next_action.kind)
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
        let handoff = Handoff::parse(text).map_err(|warning| anyhow!(warning.located(HANDOFF)))?;
        let file = &handoff.file;
        ensure!(project.root().join(file).exists(), "{HANDOFF} is stale: {file} is gone");
        let change = Change::load(project, &handoff.change)?;
        if let Some(id) = &handoff.task {
            ensure!(!change.task(id)?.checked, "{HANDOFF} is stale: task {id} is complete");
        }
        let mut context = within(project, change, handoff.task.as_deref(), "handoff", started)?;
        if context.status == ContextStatus::Ready && context.next_action.kind != handoff.action {
            context.next_action = NextAction { kind: handoff.action, command: None };
        }
        Ok(context)
    };
    follow().map_err(|fault| {
        anyhow!("{fault:#}; fix the handoff, or run `shepherd context --clear-handoff`")
    })
}

fn inferred(project: &Project, started: &[Attempt]) -> Result<Context> {
    let names = started.iter().map(|attempt| &attempt.task.change).sorted().dedup();
    let mut found = names
        .filter_map(|name| plans::find(project, name).transpose())
        .collect::<Result<Vec<_>>>()?;
    let is_started = !found.is_empty();
    if !is_started {
        found = plans::active(project)?;
    }
    let mut changes =
        found.into_iter().map(|it| Change::at(project, it)).collect::<Result<Vec<_>>>()?;
    // Only OpenSpec moves a finished plan away.
    let is_past =
        |it: &Change| it.plan().format() != Format::OpenSpec && it.plan().next_open().is_none();
    if !is_started && changes.len() > 1 {
        changes.retain(|change| !is_past(change));
    }
    changes.retain(|change| {
        !change.plan().tasks().is_empty() || !change.has("tasks.md") || artifacts(change) > 0
    });
    let (status, reason) = match changes.into_iter().at_most_one() {
        Ok(Some(change)) => return within(project, change, None, "inferred", started),
        Ok(None) => (ContextStatus::Idle, format!("there is no active change under {CHANGES}")),
        Err(several) => {
            let names = several.map(|change| change.name().to_owned()).join(", ");
            let fix = format!("pass --change with one of: {names}");
            (ContextStatus::Ambiguous, format!("several changes are active; {fix}"))
        }
    };
    Ok(Context::new(status, [reason]))
}

/// How many of proposal, design and specs the change has.
fn artifacts(change: &Change) -> usize {
    [change.has("proposal.md"), change.has("design.md"), change.has_specs()]
        .map(usize::from)
        .iter()
        .sum()
}

fn within(
    project: &Project,
    change: Change,
    id: Option<&str>,
    source: &'static str,
    started: &[Attempt],
) -> Result<Context> {
    let (mut context, tasks) = (Context::new(ContextStatus::Ready, []), change.plan().tasks());
    let attempt = |task: &Task| started.iter().find(|it| it.task == change.reference(task));
    // Keel leaves its manifest behind when a task is ticked.
    let is_in_hand = |task: &&Task| attempt(task).is_some_and(|it| !it.is_keels() || !task.checked);
    let task = match id {
        Some(id) => Some(change.task(id)?),
        None => tasks.iter().find(is_in_hand).or_else(|| change.plan().next_open()),
    };
    context.selection = Some(Selected {
        source,
        change: change.name().into(),
        task: task.map(|task| task.id.clone()),
    });
    let reading =
        change.location().reading().map(|path| path.trim_end_matches("/**/*.md").to_owned());
    context.read = reading.filter(|path| project.root().join(path).exists()).collect();
    let mut capsule = None;
    match task {
        Some(task) if task.checked && !is_in_hand(&task) => {
            let fix = "leave out --task to get the next step";
            context.block([format!("task {} is already complete; {fix}", task.id)]);
        }
        Some(task) => capsule = open_task(project, &change, task, attempt(task), &mut context)?,
        None if !tasks.is_empty() => {
            let command = format!("shepherd gate change-close {}", change_flag(change.name()));
            context.next_action =
                NextAction { kind: NextStep::ChangeClose, command: Some(command) };
        }
        None => match artifacts(&change) {
            0 => context.next_action.kind = NextStep::Discuss,
            3 => context.block([no_task(&change)]),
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
    let kind = if done { NextStep::TaskComplete } else { NextStep::TaskStart };
    let record = if !done && task.kind() == TaskKind::Full { " --record" } else { "" };
    let command = format!("shepherd gate {kind} {}{record}", flags(&change.reference(task)));
    context.next_action = NextAction { kind, command: Some(command) };
    let drifted = attempt.map(|attempt| drift(project, attempt, change)).transpose()?.flatten();
    let problems = match (drifted, &compilation.capsule, evidence.anchor()) {
        (Some(refusal), ..) => vec![refusal.into()],
        (_, Some(it), Some(_)) => Vec::from_iter(evidence.anchor_problem(&change.contract(), it)),
        _ => compilation.diagnostics,
    };
    context.block(problems.into_iter().map(|problem| problem.message));
    Ok(compilation.capsule)
}
