//! One-way views of a capsule, for a host and for a model.

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Capsule, Check, Delegation, NextStep, Run};

const DELEGATE_NOTE: &str = "A delegate writes only within the boundary, and its report completes \
    nothing. The tier is what was asked for, not a claim about the model that ran.";

/// A capsule as a host is told it.
#[derive(Clone, Debug)]
pub struct Projection {
    capsule: Capsule,
    next: NextStep,
    /// Whether it is for a delegate, which is also told its tier and its write boundary.
    pub for_delegate: bool,
    /// Present when a subagent stops.
    pub return_authority: Option<&'static str>,
}

impl Projection {
    /// The view of `capsule`, whose next step is `next`.
    pub fn new(capsule: &Capsule, next: NextStep) -> Self {
        Self { capsule: capsule.clone(), next, for_delegate: false, return_authority: None }
    }

    fn delegation(&self) -> Option<&Delegation> {
        self.capsule.delegation.as_ref().filter(|_| self.for_delegate)
    }

    fn stop_boundary(&self) -> Vec<String> {
        [&self.capsule.boundaries.stop[..], &self.capsule.boundaries.autonomy].concat()
    }

    /// The contract as text for a model or a terminal.
    pub fn text(&self) -> String {
        let (capsule, task) = (&self.capsule, &self.capsule.task);
        let run = |Run { label, command }: &Run| label.iter().chain([command]).join(": ");
        let check = |check: &Check| {
            let mark = if capsule.backs(check) { "" } else { " (self-reported)" };
            format!("{}{mark}: {}", check.label, check.check)
        };
        let touch = Some(capsule.globs().join(", ")).filter(|globs| !globs.is_empty());
        let red = "red-green: show each new check failing before you make it pass".to_owned();
        let tier = self.delegation().map(|it| format!("{} (from {})", it.tier, it.source));
        // The capsule has to keep the word "Keel", or its fingerprint would change. It is dropped
        // here instead.
        let prohibitions = capsule.prohibitions.join("; ").replace("Keel ownership", "ownership");
        let deferred = capsule.checked_with.iter().map(|id| {
            format!("task {id}, as the plan writes tests first; they may fail until then")
        });
        let lists = [
            ("Touch (the only files that may change)", vec![touch.unwrap_or("none".into())]),
            ("Acceptance", capsule.acceptance.clone()),
            ("Run (Shepherd runs these itself)", capsule.run.iter().map(run).collect()),
            ("Checked with", deferred.collect()),
            ("Checks", capsule.verification.commands.iter().map(check).collect()),
            ("Strategy", Vec::from_iter(capsule.is_red_green().then_some(red))),
            ("Read (those that exist)", vec![capsule.read.join(", ")]),
            ("Boundaries", self.stop_boundary()),
            ("The worker", vec![prohibitions]),
            ("Delegation tier", Vec::from_iter(tier)),
            ("Return authority", Vec::from_iter(self.return_authority.map(String::from))),
            ("Fingerprint", vec![format!("sha256:{}", capsule.fingerprint().value)]),
        ];
        let mut lines = lists.iter().filter_map(|(title, items)| match &items[..] {
            [] => None,
            [only] => Some(format!("{title}: {only}")),
            _ => Some(format!("{title}:\n- {}", items.join("\n- "))),
        });
        format!("Shepherd task {}#{}: {}\n{}", task.change, task.id, task.title, lines.join("\n"))
    }
}

/// Keel's format, which leaves out a key that has no value.
impl Serialize for Projection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let capsule = &self.capsule;
        let check = |it: &Check| json!({"label": it.label, "check": it.check, "selfReported": !capsule.backs(it)});
        let delegation = self.delegation().map(|Delegation { tier, source }| {
            let globs = capsule.globs();
            json!({"tier": tier, "source": source, "writeBoundary": globs, "note": DELEGATE_NOTE})
        });
        let view = json!({
            "objective": capsule.task.title,
            "acceptance": capsule.acceptance,
            "stopBoundary": self.stop_boundary(),
            "nextAction": {"kind": self.next},
            "read": capsule.read,
            "touch": capsule.globs(),
            "verification": capsule.verification,
            "evidenceContract": capsule.verification.commands.iter().map(check).collect_vec(),
            "run": (!capsule.run.is_empty()).then_some(&capsule.run),
            "owner": format!("{}#{}", capsule.plan_file(), capsule.task.id),
            "helperAuthority": capsule.helper_authority,
            "fingerprint": capsule.fingerprint(),
            "prohibitions": capsule.prohibitions,
            "delegation": delegation,
            "returnAuthority": self.return_authority,
        });
        let entries = view.as_object().into_iter().flatten();
        serializer.collect_map(entries.filter(|(_, value)| !value.is_null()))
    }
}
