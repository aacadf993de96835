//! A task's compiled contract, and its fingerprint.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

/// The name of the capsule format.
pub const CAPSULE_SCHEMA: &str = "keel-task-capsule/v1";

/// Everything that a task commits its worker to. Every field enters the fingerprint, so a new one
/// must stay out of the JSON unless a task declares it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Capsule {
    pub(crate) schema: String,
    pub(crate) defaults_version: u32,
    /// Which task this is.
    pub task: TaskName,
    /// Who answers for it.
    pub(crate) owner: String,
    /// What sort of work it is.
    pub mode: Mode,
    /// What `Covers` resolves to.
    pub authority: Vec<Authority>,
    /// What to read first.
    pub read: Vec<String>,
    /// `Touch` as it enters the fingerprint; [`Capsule::globs`] gives the paths.
    pub touch: Vec<String>,
    /// What must be true at the end.
    pub acceptance: Vec<String>,
    /// How that is shown.
    pub verification: Verification,
    /// When to stop and ask.
    pub boundaries: Boundaries,
    pub(crate) coupling: Coupling,
    pub(crate) helper_authority: String,
    /// The tier for a delegate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delegation: Option<Delegation>,
    /// What the worker must not do.
    pub prohibitions: Vec<String>,
    /// The commands that Shepherd runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub run: Vec<Run>,
    /// Whether those are the project's. They are then no part of the fingerprint, so that giving a
    /// project checks moves no recorded anchor.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub runs_project_checks: bool,
    /// The later task that has the project's checks in its place, because the plan writes tests
    /// before their code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked_with: Option<String>,
    /// The plan's file, unless it is OpenSpec's at the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) plan: Option<String>,
    /// The ids of the tasks that come first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// `coder` or `worker`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    /// Why a symbol with an existing name may be added.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub justify_new: Option<String>,
}

/// A task's place and title.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TaskName {
    /// The change's folder name.
    pub change: String,
    /// The id within the change.
    pub id: String,
    /// The title.
    pub title: String,
}

/// What sort of work a task is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// Changes files.
    Implementation,
    /// Changes files, after stating a plan.
    PlanFirst,
    /// Finds a cause, and changes nothing.
    DiagnoseOnly,
    /// Acts on the repository, and changes no file.
    RepoAction,
}

impl Mode {
    pub(crate) fn writes(self) -> bool {
        matches!(self, Self::Implementation | Self::PlanFirst)
    }
}

/// One resolved `Covers` entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Authority {
    pub(crate) kind: String,
    pub(crate) reference: String,
    /// The file that holds it, `#`, and the place in that file.
    pub source: String,
    pub(crate) text: String,
    pub(crate) acceptance: Vec<String>,
}

/// A task's `Verify`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verification {
    pub(crate) strategy: Strategy,
    /// The checks, as prose.
    pub commands: Vec<Check>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) base: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fields: Option<String>,
}

impl Verification {
    pub(crate) fn is_red_green(&self) -> bool {
        matches!(self.strategy, Strategy::VerticalTdd | Strategy::RegressionFirst)
    }
}

/// How a task's checks are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Strategy {
    /// A failing test, then the code.
    VerticalTdd,
    /// A test that shows the fault, then the fix.
    RegressionFirst,
    /// Tests pin the present behaviour.
    Characterization,
    /// Snapshots pin the present behaviour.
    SnapshotCharacterization,
    /// The rendered result is inspected.
    RenderedBehavior,
    /// The result is compared with a base.
    Equivalence,
    /// The checks pass at the end.
    #[default]
    EvidenceFirst,
}

/// One `M<n>` line of `Verify`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    /// `M1`, `M2` and so on.
    pub label: String,
    /// What is checked.
    pub check: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) layer: Option<String>,
    /// It guards old behaviour, and so needs no red.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub regression: bool,
}

/// When a worker must stop and ask.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Boundaries {
    /// What may be decided alone.
    pub autonomy: Vec<String>,
    /// What ends the work.
    pub stop: Vec<String>,
}

/// Whether a task's artifacts must change together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Coupling {
    pub(crate) mode: String,
    pub(crate) candidate_boundary: Vec<String>,
    pub(crate) design_contract: String,
}

/// The tier that a delegate is asked for at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delegation {
    /// As declared: an unknown tier compiles, and refuses only a delegate's start.
    pub tier: String,
    /// `task` or `keel/config.yaml`.
    pub source: String,
}

/// One command that Shepherd runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    /// The `Verify` check that it backs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Shell text.
    pub command: String,
}

/// The hash of a capsule.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    algorithm: String,
    /// Lowercase hex.
    pub value: String,
}

impl Fingerprint {
    /// The fingerprint whose hash is `value`.
    pub fn sha256(value: String) -> Self {
        Self { algorithm: "sha256".into(), value }
    }

    /// The text that follows `Contract:`.
    pub fn anchor(&self) -> String {
        format!("{CAPSULE_SCHEMA} {}:{}", self.algorithm, self.value)
    }
}

impl Capsule {
    /// SHA-256 over the capsule's compact JSON with sorted keys, with its scripts in outline.
    pub fn fingerprint(&self) -> Fingerprint {
        if self.runs_project_checks {
            return Self { run: Vec::new(), runs_project_checks: false, ..self.clone() }
                .fingerprint();
        }
        let mut json = self.json();
        for (at, run) in self.run.iter().enumerate().filter(|(_, run)| run.command.contains('\n')) {
            json["run"][at]["command"] = crate::script::outline(&run.command).into();
        }
        json.sort_all_objects();
        Fingerprint::sha256(hex::encode(Sha256::digest(json.to_string())))
    }

    /// The file that holds the task.
    pub(crate) fn plan_file(&self) -> String {
        let default = || crate::layout::Location::openspec("", &self.task.change).file().into();
        self.plan.clone().unwrap_or_else(default)
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// Whether `value` is a fingerprint that Keel may have recorded for this capsule.
    ///
    /// Keel orders `Covers` by its user's locale, which moves text that is not ASCII. The order
    /// means nothing, so up to six such entries are tried in every order.
    pub fn is_anchored_by(&self, value: &str) -> bool {
        let portable = self.authority.iter().all(|entry| entry.reference.is_ascii());
        if portable || self.authority.len() > 6 {
            return self.fingerprint().value == value;
        }
        let explicit = self.acceptance.strip_prefix(&*derived(&self.authority));
        self.authority.iter().cloned().permutations(self.authority.len()).any(|authority| {
            let acceptance = explicit.map(|own| [&derived(&authority), own].concat());
            let acceptance = acceptance.unwrap_or_else(|| self.acceptance.clone());
            Self { authority, acceptance, ..self.clone() }.fingerprint().value == value
        })
    }

    /// Whether a check must fail before it passes.
    pub fn is_red_green(&self) -> bool {
        self.verification.is_red_green()
    }

    /// The paths and globs that `Touch` lists.
    pub fn globs(&self) -> Vec<String> {
        crate::touch_globs(&self.touch)
    }

    /// The checks that no `Run` backs, for which Shepherd has only the worker's word.
    pub fn self_reported(&self) -> impl Iterator<Item = &Check> {
        self.verification.commands.iter().filter(|check| !self.backs(check))
    }

    pub(crate) fn backs(&self, check: &Check) -> bool {
        self.run.iter().any(|run| run.label.as_ref() == Some(&check.label))
    }

    /// Whether `run` may be the failure that a red-green strategy asks for.
    pub fn may_be_red(&self, run: &Run) -> bool {
        let mut checks = self.verification.commands.iter();
        !checks.any(|check| check.regression && run.label.as_ref() == Some(&check.label))
    }
}

/// The acceptance that `Covers` yields.
pub(crate) fn derived(authority: &[Authority]) -> Vec<String> {
    authority.iter().flat_map(|entry| &entry.acceptance).unique().cloned().collect()
}
