//! What a full task reports about itself under `Evidence`.

use shepherd_policy::{Rule, TaskRef};

use crate::plan::{Entry, Field, Fields};
use crate::sections::{OWNERS, after_marker, has_owner, words};
use crate::text::{is_blank, is_concrete, is_numbered, keyword, labelled};
use crate::{Capsule, ChangeView, Problem, Task, Verification, flags};

const PASSING: [&str; 6] = ["pass", "passed", "complete", "completed", "ok", "done"];

/// The `Evidence` of a task. None of it enters the fingerprint.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    entries: &'a [Entry],
    line: usize,
}

impl<'a> Evidence<'a> {
    /// The evidence written under `task`.
    pub fn of(task: &'a Task) -> Self {
        Self::under(&task.fields)
    }

    pub(crate) fn under(fields: &'a Fields) -> Self {
        Self {
            entries: fields.entries(Field::Evidence),
            line: fields.line(Field::Evidence).unwrap_or(1),
        }
    }

    fn labelled(self) -> impl Iterator<Item = (usize, &'a str, &'a str)> {
        self.entries.iter().filter_map(|entry| {
            let (name, value) = labelled(&entry.text)?;
            // A check's tags may be repeated here, as in `M2 (regression):`.
            Some((entry.line, name.split(" (").next().unwrap_or(name), value))
        })
    }

    fn find(self, label: &str) -> Option<(usize, &'a str)> {
        let found = self.labelled().find(|(_, name, _)| name.eq_ignore_ascii_case(label));
        found.map(|(line, _, value)| (line, value))
    }

    fn says(self, label: &str) -> bool {
        self.find(label).is_some_and(|(_, value)| is_concrete(value))
    }

    fn line_of(self, label: &str) -> usize {
        self.find(label).map_or(self.line, |(line, _)| line)
    }

    pub(crate) fn contract_line(self) -> Option<usize> {
        self.find("Contract").map(|(line, _)| line)
    }

    /// The fingerprint recorded on the `Contract:` line.
    pub fn anchor(self) -> Option<String> {
        let (_, digits) = self.find("Contract")?.1.split_once("sha256:")?;
        let len = digits.bytes().take_while(u8::is_ascii_hexdigit).count();
        (len == 64).then(|| digits[..len].to_lowercase())
    }

    /// How the `M<n>:` lines fail to pair off with the checks.
    pub(crate) fn mismatches(self, verification: &Verification) -> Vec<String> {
        let mut labels: Vec<_> = self.labelled().map(|(_, name, _)| name.to_uppercase()).collect();
        labels.retain(|label| is_numbered(label, "M"));
        let mut found = Vec::new();
        for label in verification.commands.iter().map(|check| &check.label) {
            match labels.iter().position(|written| written == label) {
                Some(at) => drop(labels.remove(at)),
                None => found.push(format!(
                    "`Evidence:` needs a line for {label}; add `- {label}: pending`"
                )),
            }
        }
        let spare =
            |label| format!("`Evidence:` has one `{label}:` more than `Verify:` has; remove it");
        found.extend(labels.iter().map(spare));
        found
    }

    fn passes_review(self) -> bool {
        self.find("Status").is_some_and(|(_, status)| PASSING.contains(&keyword(status).as_str()))
    }

    /// Whether the worker has reported on every check that rests on its word, and passed the
    /// review.
    pub fn is_reported(self, capsule: &Capsule) -> bool {
        self.passes_review() && capsule.self_reported().all(|check| self.says(&check.label))
    }

    /// The problem with the anchor, if it is missing or belongs to another contract.
    pub fn anchor_problem(self, change: &ChangeView<'_>, capsule: &Capsule) -> Option<Problem> {
        let flags =
            flags(&TaskRef { change: change.location.name().into(), id: capsule.task.id.clone() });
        let (code, message) = match self.anchor() {
            Some(anchor) if capsule.is_anchored_by(&anchor) => return None,
            Some(anchor) => {
                let now = capsule.fingerprint().value;
                let fix =
                    format!("undo the edit, or have the user run `shepherd task amend {flags}`");
                (Rule::ContractDrift, format!("the contract was {anchor} and is now {now}; {fix}"))
            }
            None => {
                let fix = format!("run `shepherd gate task-start {flags} --record`");
                (Rule::MissingContractAnchor, format!("no fingerprint is recorded; {fix}"))
            }
        };
        Some(change.problem(code, self.line_of("Contract"), message))
    }

    /// What Keel's completion rules find missing. A check that a `Run` backs needs no report.
    pub fn problems(self, change: &ChangeView<'_>, capsule: &Capsule) -> Vec<Problem> {
        let mut found = Vec::new();
        let mut add = |code, label: &str, message: String| {
            found.push(change.problem(code, self.line_of(label), message))
        };
        for check in capsule.self_reported() {
            let label = &check.label;
            if !self.says(label) {
                let fix = format!(
                    "write the result after `{label}:`, or back it with `Run: {label}: <command>`"
                );
                add(
                    Rule::MissingEvidence,
                    label,
                    format!("self-reported check {label} has no evidence; {fix}"),
                );
            }
            let phased = capsule.is_red_green() && !check.regression;
            for phase in ["red", "green"].map(|phase| format!("{label}.{phase}")) {
                if phased && !self.says(&phase) {
                    add(
                        Rule::MissingStrategyEvidence,
                        &phase,
                        format!("a red-green task needs `- {phase}: <what happened>`"),
                    );
                }
            }
        }
        if let Some((_, blocker)) = self.find("Blocker").filter(|(_, text)| !is_blank(text)) {
            add(
                Rule::Blocker,
                "Blocker",
                format!("the task is blocked: {blocker}; resolve it, then write `Blocker: none`"),
            );
        }
        let findings = self.find("Findings").map_or("", |(_, text)| text);
        let mut open = Vec::from_iter((!self.passes_review()).then_some("Status"));
        open.extend(["Acceptance check", "Scope check"].iter().filter(|name| !self.says(name)));
        if is_blank(findings) && keyword(findings) != "none" {
            open.push("Findings");
        } else if let Some(proof) = after_marker(findings, "resolved here:") {
            let is_check = |word| capsule.verification.commands.iter().any(|it| it.label == word);
            if !words(proof).any(|word| is_check(word) || change.sources.exists(word)) {
                let fix = "must name one of the task's checks or a path that exists";
                add(Rule::FindingResolutionEvidence, "Findings", format!("`Resolved here:` {fix}"));
            }
        } else if !is_blank(findings) && !is_linked(findings) && !has_owner(findings, change) {
            let message = format!("a finding needs `Resolved here: <check or path>`, {OWNERS}");
            add(Rule::FindingOwner, "Findings", message);
        }
        if let Some(first) = open.first() {
            add(
                Rule::SemanticReview,
                first,
                format!("the review is incomplete; fill in {} under `Review:`", open.join(", ")),
            );
        }
        found
    }
}

fn is_linked(text: &str) -> bool {
    text.contains("https://") || text.contains("http://")
}
