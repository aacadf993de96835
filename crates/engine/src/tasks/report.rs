//! What a gate answers.

use itertools::Itertools;
use serde::Serialize;
use shepherd_contract::challenge::{Challenge, Strength};
use shepherd_contract::{Capsule, Compilation, Fingerprint, Problem, Status, Task};
use shepherd_policy::{Refusal, Rule, TaskRef};
use shepherd_project::ledger::{Attempt, CheckRun, Holder};

use crate::tasks::Change;

/// The answer of a gate, of `verify` or of `check`.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GateReport {
    schema_version: u32,
    /// Which gate.
    pub gate: &'static str,
    /// What `problems` amount to.
    pub status: Status,
    /// What was judged.
    pub selection: Judged,
    /// Why it does not pass.
    pub problems: Vec<Problem>,
    /// What deserves a look.
    pub warnings: Vec<String>,
    /// The task's compilation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contract: Option<Compilation>,
    /// Each task's, when several are judged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) contracts: Vec<TaskContract>,
    /// The guard that was started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<GuardReport>,
    /// What became of the anchor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Recorded>,
    /// The runs that the answer rests on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<CheckRun>,
    /// The least strength among `challenges`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strength: Option<Strength>,
    /// What each task's checks are worth.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub challenges: Vec<Challenged>,
    /// The checks for which there is only the worker's word.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub self_reported: Vec<SelfReported>,
    /// What to do now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// Whether a problem is that `verify --red` has recorded no failure. Keel's written evidence
    /// has the same rule.
    #[serde(skip)]
    pub(crate) lacks_red: bool,
}

/// The change and tasks that a gate judged.
#[derive(Debug, Default, Serialize)]
pub struct Judged {
    /// The change; none if the tasks may belong to several.
    pub change: Option<String>,
    /// The tasks' ids, or with no change, their full names.
    pub tasks: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct TaskContract {
    pub(crate) task: String,
    pub(crate) contract: Compilation,
}

/// What `--record` did to a task's `Contract:` line.
#[derive(Debug, Serialize)]
pub struct Recorded {
    /// `recorded`, `rerecorded` or `unchanged`.
    pub status: &'static str,
    pub(crate) path: String,
    pub(crate) previous: Option<String>,
}

/// The challenge of one task's checks.
#[derive(Debug, Serialize)]
pub struct Challenged {
    /// The task.
    pub task: TaskRef,
    /// The result.
    #[serde(flatten)]
    pub challenge: Challenge,
}

/// A check that no `Run` backs.
#[derive(Debug, Serialize)]
pub struct SelfReported {
    /// The task's id.
    pub task: String,
    /// The check's label.
    pub label: String,
    /// The check.
    pub check: String,
}

impl GateReport {
    pub(crate) fn new(gate: &'static str, change: Option<&str>) -> Self {
        let selection = Judged { change: change.map(Into::into), tasks: Vec::new() };
        Self { schema_version: 1, gate, selection, ..Self::default() }
    }

    pub(crate) fn about(gate: &'static str, task: &TaskRef) -> Self {
        let mut report = Self::new(gate, Some(&task.change));
        report.selection.tasks.push(task.id.clone());
        report
    }

    pub(crate) fn add(&mut self, problems: impl IntoIterator<Item = impl Into<Problem>>) {
        self.problems.extend(problems.into_iter().map(Into::into));
        self.status = Status::of(&self.problems);
    }

    pub(crate) fn fail(&mut self, code: Rule, message: impl Into<String>) {
        self.add([Problem::new(code, message)]);
    }

    /// Whether nothing is wrong.
    pub fn passed(&self) -> bool {
        self.status == Status::Pass
    }

    /// Compiles `task` as the contract that is judged, and reports what is wrong with it.
    pub(crate) fn compile(&mut self, change: &Change, task: &Task) -> Option<Capsule> {
        let compilation = change.compile(task);
        self.add(compilation.diagnostics.clone());
        self.warnings = change.warnings(Some(&compilation));
        let capsule = self.contract.insert(compilation).capsule.clone();
        capsule.inspect(|capsule| self.label_self_reported(capsule))
    }

    /// Adds the result of a challenge, with the problem that it is, if it needs review.
    pub(crate) fn challenged(
        &mut self,
        task: &TaskRef,
        challenge: Challenge,
        problem: Option<Problem>,
    ) {
        let Challenge { strength, reason, .. } = &challenge;
        let is_doubtful =
            matches!(strength, Strength::Blind | Strength::ChangedTests | Strength::Weakened);
        if is_doubtful && problem.is_none() {
            self.warn(format!("the checks of {task} are {strength}: {reason}"));
        }
        self.add(problem);
        self.strength = self.strength.max(Some(*strength));
        self.challenges.push(Challenged { task: task.clone(), challenge });
    }

    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    pub(crate) fn label_self_reported(&mut self, capsule: &Capsule) {
        self.self_reported.extend(capsule.self_reported().map(|check| SelfReported {
            task: capsule.task.id.clone(),
            label: check.label.clone(),
            check: check.check.clone(),
        }));
        if capsule.run.is_empty() && capsule.verification.commands.is_empty() {
            let id = &capsule.task.id;
            self.warnings.push(match &capsule.checked_with {
                Some(later) => format!(
                    "task {id} is checked only with task {later}, as the plan writes tests first"
                ),
                None => format!("task {id} has no `Run:`, so its result is self-reported"),
            });
        }
    }
}

/// The state of a work tree's guards.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GuardReport {
    schema_version: u32,
    /// `started`, `active`, `absent` or `cleared`; or `refused`, `invalid`, `drifted` or
    /// `completed`.
    pub status: &'static str,
    /// The tasks concerned.
    pub guards: Vec<GuardView>,
    /// What is wrong; empty exactly for the first four statuses.
    pub problems: Vec<Problem>,
}

/// One started task.
#[derive(Debug, Serialize)]
pub struct GuardView {
    /// Its change.
    pub change: String,
    /// Its id.
    pub task: String,
    fingerprint: Fingerprint,
    /// Its scope.
    pub touch: Vec<String>,
    holder: Holder,
}

impl GuardReport {
    pub(crate) fn new(status: &'static str, guards: &[Attempt], problems: Vec<Problem>) -> Self {
        let view = |attempt: &Attempt| GuardView {
            change: attempt.task.change.clone(),
            task: attempt.task.id.clone(),
            fingerprint: Fingerprint::sha256(attempt.fingerprint.clone()),
            touch: attempt.scope.globs().map(Into::into).collect(),
            holder: attempt.holder.clone(),
        };
        Self { schema_version: 1, status, guards: guards.iter().map(view).collect(), problems }
    }
}

/// Refuses with `problems`, if there are any.
pub(crate) fn refuse_any(
    task: &TaskRef,
    problems: impl IntoIterator<Item = impl Into<Problem>>,
    remedy: &str,
) -> Result<(), Refusal> {
    let problems: Vec<Problem> = problems.into_iter().map_into().collect();
    let Some(first) = problems.first() else { return Ok(()) };
    let reason = problems.iter().map(|it| it.message.trim_end_matches('.')).join(". ");
    Err(Refusal::new(first.code, task, reason, remedy))
}
