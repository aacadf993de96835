//! One-way views of a capsule, for a host and for a model.

use serde::Serialize;

use crate::layout::tasks_file;
use crate::{Capsule, Fingerprint, Run, Verification};

/// A capsule as a host is told it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Projection {
    objective: String,
    acceptance: Vec<String>,
    stop_boundary: Vec<String>,
    next_action: NextAction,
    read: Vec<String>,
    touch: Vec<String>,
    verification: Verification,
    evidence_contract: Vec<CheckView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    run: Vec<Run>,
    owner: String,
    helper_authority: String,
    fingerprint: Fingerprint,
    prohibitions: Vec<String>,
    /// Present when a delegate starts at a declared tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delegation: Option<DelegationView>,
    /// Present when a subagent stops.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub return_authority: Option<&'static str>,
    #[serde(skip)]
    name: String,
}

#[derive(Clone, Debug, Serialize)]
struct NextAction {
    kind: &'static str,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct CheckView {
    label: String,
    check: String,
    self_reported: bool,
}

/// What a delegate may do. It is apart from `helperAuthority`, which never lets anyone write.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DelegationView {
    tier: String,
    source: String,
    write_boundary: Vec<String>,
    note: &'static str,
}

impl DelegationView {
    /// The view of the capsule's delegation, if a tier resolves.
    pub fn of(capsule: &Capsule) -> Option<Self> {
        let declared = capsule.delegation.clone()?;
        Some(Self {
            tier: declared.tier,
            source: declared.source,
            write_boundary: capsule.globs(),
            note: "A delegate writes only within the boundary, and its report completes nothing. \
                   The tier is what was asked for, not a claim about the model that ran.",
        })
    }
}

impl Projection {
    /// The view of `capsule`, whose next step is `next_action`.
    pub fn new(capsule: &Capsule, next_action: &'static str) -> Self {
        let checks = capsule.verification.commands.iter().map(|check| CheckView {
            label: check.label.clone(),
            check: check.check.clone(),
            self_reported: capsule.self_reported().any(|other| other.label == check.label),
        });
        let (change, id) = (&capsule.task.change, &capsule.task.id);
        Self {
            objective: capsule.task.title.clone(),
            acceptance: capsule.acceptance.clone(),
            stop_boundary: [&capsule.boundaries.stop[..], &capsule.boundaries.autonomy].concat(),
            next_action: NextAction { kind: next_action },
            read: capsule.read.clone(),
            touch: capsule.globs(),
            verification: capsule.verification.clone(),
            evidence_contract: checks.collect(),
            run: capsule.run.clone(),
            owner: format!("{}#{id}", tasks_file(change)),
            helper_authority: capsule.helper_authority.clone(),
            fingerprint: capsule.fingerprint(),
            prohibitions: capsule.prohibitions.clone(),
            delegation: None,
            return_authority: None,
            name: format!("{change}#{id}"),
        }
    }

    /// The contract as text for a model or a terminal.
    pub fn text(&self) -> String {
        let mut lines = vec![format!("Shepherd task {}: {}", self.name, self.objective)];
        let mut list = |title: &str, items: &[String]| match items {
            [] => {}
            [only] => lines.push(format!("{title}: {only}")),
            _ => lines.push(format!("{title}:\n- {}", items.join("\n- "))),
        };
        let touch = if self.touch.is_empty() { "none".into() } else { self.touch.join(", ") };
        list("Touch (the only files that may change)", &[touch]);
        list("Acceptance", &self.acceptance);
        let run = |run: &Run| {
            run.label.iter().map(|label| format!("{label}: ")).collect::<String>() + &run.command
        };
        list("Run (Shepherd runs these itself)", &self.run.iter().map(run).collect::<Vec<_>>());
        let check = |view: &CheckView| {
            let mark = if view.self_reported { " (self-reported)" } else { "" };
            format!("{}{mark}: {}", view.label, view.check)
        };
        list("Checks", &self.evidence_contract.iter().map(check).collect::<Vec<_>>());
        if self.verification.strategy.is_red_green() {
            list(
                "Strategy",
                &["red-green: show each new check failing before you make it pass".into()],
            );
        }
        list("Read (those that exist)", &[self.read.join(", ")]);
        list("Boundaries", &self.stop_boundary);
        // The capsule keeps Keel's wording, for its fingerprints' sake.
        list("The worker", &[self.prohibitions.join("; ").replace("Keel ownership", "ownership")]);
        if let Some(delegation) = &self.delegation {
            list("Delegation tier", &[format!("{} (from {})", delegation.tier, delegation.source)]);
        }
        if let Some(authority) = self.return_authority {
            list("Return authority", &[authority.into()]);
        }
        list("Fingerprint", &[format!("sha256:{}", self.fingerprint.value)]);
        lines.join("\n")
    }
}
