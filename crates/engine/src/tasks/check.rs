//! The same judgement for CI, from the repository alone.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use itertools::Itertools;
use shepherd_contract::layout::{CHANGES, Format, Location};
use shepherd_contract::{Evidence, Problem, Task, TaskKind, few};
use shepherd_policy::{Actor, Rule, Scope};
use shepherd_project::layout::{REPORTS, RUNS};
use shepherd_project::ledger::CheckRun;
use shepherd_project::{ChallengeMode, Project};

use crate::jobs::plans;
use crate::tasks::challenge::{Work, challenge, needs_review};
use crate::tasks::complete::reported;
use crate::tasks::runner::Runner;
use crate::tasks::verify::failure;
use crate::tasks::{Change, GateReport, scope_of, tree};

/// Run records and reports. Like plans, they need not be in any task's `Touch`.
const RECORDS: [&str; 2] = [RUNS, REPORTS];

/// Runs the checks of the tasks ticked since the branch left `base`, and fails on a changed file
/// that none of them covers. `progress` hears of each command before it starts.
pub fn check(project: &Project, base: &str, progress: &dyn Fn(&str)) -> Result<GateReport> {
    let commit = tree::fork_point(project, base)?;
    let changed = tree::changed_since(project, &commit)?;
    let (mut report, mut scopes) = (GateReport::new("check", None), vec![Scope::new(RECORDS)?]);
    let mut others = plans::others(project, None)?;
    others.extend(project.named_plan().map(Location::of));
    scopes.push(Scope::new([format!("**/{CHANGES}/")])?);
    scopes.extend(others.iter().flat_map(|it| Scope::new([it.records_glob("/")])));
    let is_plan = |it: &Location| it.format() == Format::OpenSpec || others.contains(it);
    for location in changed.iter().map(|path| Location::of(path.as_str())).filter(is_plan) {
        if !project.root().join(location.records()).exists() {
            continue;
        }
        let change = Change::at(project, location.clone())?;
        // Archiving moves a change to `archive/<date>-<name>`, and merges its specs into the living
        // ones.
        let former = location
            .name()
            .strip_prefix("archive/")
            .map(|dated| dated.splitn(4, '-').nth(3).unwrap_or(dated));
        scopes.extend(
            former.map(|_| Scope::new([Scope::escape(&location.living_specs())])).transpose()?,
        );
        let unarchived = former.map(|name| Location::openspec(location.package(), name));
        let before = std::iter::once(&location)
            .chain(&unarchived)
            .find_map(|it| project.git().file_at(&commit, it.file()));
        let before = change.reread(before.unwrap_or_default())?;
        report.warnings.extend(change.warnings(None));
        for task in newly_ticked(before.tasks(), change.plan().tasks()) {
            report.selection.tasks.push(change.reference(task).to_string());
            scopes.extend(judge(
                project,
                &change,
                task,
                &commit,
                former.is_some(),
                progress,
                &mut report,
            )?);
        }
    }
    let scopes: Vec<_> = scopes.iter().map(|scope| project.folded(scope)).collect();
    let is_covered =
        |path| scopes.iter().any(|scope| scope.contains(path) || project.shares_with(scope, path));
    let uncovered = few(changed.iter().filter(|path| !is_covered(path)));
    if !uncovered.is_empty() {
        let fix = "undo that, or complete a task whose Touch names those paths";
        let message =
            format!("no task ticked since {base} covers the change to {uncovered}; {fix}");
        report.fail(Rule::OutsideTouch, message);
    }
    Ok(report)
}

/// The ticked tasks of `now` that were not ticked `before` with the same `Touch` and `Run`. Ids
/// move and titles repeat, so each earlier task is paired with one present task at most: by id and
/// title, then by title, then by id.
fn newly_ticked<'a>(before: &[Task], now: &'a [Task]) -> Vec<&'a Task> {
    let (mut before, mut unpaired): (Vec<_>, Vec<_>) =
        (before.iter().collect(), now.iter().collect());
    let mut found = Vec::new();
    for (by_id, by_title) in [(true, true), (false, true), (true, false)] {
        let key = |task: &Task| {
            let name = (by_id.then(|| task.id.clone()), by_title.then(|| task.title.clone()));
            (name, task.touch(), task.commands())
        };
        let mut earlier: HashMap<_, VecDeque<_>> = HashMap::new();
        before.iter().for_each(|task| earlier.entry(key(task)).or_default().push_back(*task));
        unpaired.retain(|task| {
            let pair = earlier.get_mut(&key(task)).and_then(VecDeque::pop_front);
            found.extend(pair.is_some_and(|pair| !pair.checked).then_some(*task));
            pair.is_none()
        });
        before = earlier.into_values().flatten().sorted_by_key(|task| task.line).collect();
    }
    found.into_iter().chain(unpaired).filter(|it| it.checked).sorted_by_key(|it| it.line).collect()
}

/// Judges one ticked task, and gives the scope that it covers.
fn judge(
    project: &Project,
    change: &Change,
    task: &Task,
    base: &str,
    archived: bool,
    progress: &dyn Fn(&str),
    report: &mut GateReport,
) -> Result<Option<Scope>> {
    let name = change.reference(task);
    if task.kind() == TaskKind::Plain {
        report.warn(format!(
            "{name} has no `Touch:`, so its tick is self-reported and covers no file"
        ));
        return Ok(None);
    }
    let compilation = change.compile(task);
    report.add(compilation.diagnostics);
    let Some(capsule) = compilation.capsule else { return Ok(Scope::new(task.touch()).ok()) };
    report.label_self_reported(&capsule);
    match task.kind() {
        // Skip the anchor of an archived task: its fingerprint includes the change's folder, which
        // has moved.
        TaskKind::Full if archived => {
            report.add(Evidence::of(task).problems(&change.contract(), &capsule))
        }
        TaskKind::Full => report.add(reported(change, task, &capsule)),
        _ => {}
    }
    let (scope, fingerprint) = (scope_of(&capsule)?, capsule.fingerprint().value);
    let runner = Runner {
        project,
        actor: &Actor::default(),
        scope: &scope,
        fingerprint: &fingerprint,
        red: false,
        progress,
    };
    let (content, first) = (tree::hash(&tree::content(project, &scope)?), report.runs.len());
    for wanted in &capsule.run {
        let mut run = runner.run_unrecorded(wanted)?;
        if !run.passed() {
            report.fail(
                Rule::RunFailed,
                format!("{name} is ticked, but {}; fix that, or untick it", failure(&run)),
            );
        }
        run.content.clone_from(&content);
        report.runs.push(run);
    }
    let runs = &report.runs[first..];
    if runs.iter().all(CheckRun::passed) {
        let found =
            challenge(project, &scope, runs, || Work::since(project, base, &scope), progress);
        // Nobody can accept a result here, so only `require` lets one hold the branch up.
        let mode = project.config()?.verify.challenge;
        let problem =
            (mode == ChallengeMode::Require && needs_review(found.strength, mode)).then(|| {
                let message =
                    format!("the checks of {name} are {}: {}", found.strength, found.reason);
                Problem::new(Rule::WeakChecks, message)
            });
        report.challenged(&name, found, problem);
    }
    Ok(Some(scope))
}
