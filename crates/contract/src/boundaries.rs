//! What a task's worker may decide alone, when it must stop, and what it must not do.

use itertools::Itertools;
use shepherd_policy::Rule;

use crate::compile::Job;
use crate::plan::Field;
use crate::text::{after_bullet, is_concrete, is_numbered, keyword, normalize, section, value_of};
use crate::{Authority, Boundaries, Coupling, Mode};

impl Job<'_> {
    pub(crate) fn boundaries(&mut self, authority: &[Authority]) -> Boundaries {
        const FALLBACK: &str = "Pre-authorized fallback";
        let mut autonomy = self.fields.texts(Field::Autonomy);
        let authorized = self.change.config.authorized();
        if autonomy.is_empty() && !authorized.is_empty() {
            let source = self.change.config.authorize_source;
            autonomy.push(format!("Standing authorization ({source}): {}", authorized.join(", ")));
        }
        if !autonomy.iter().any(|entry| value_of(entry, "Default").is_some()) {
            autonomy.insert(0, "Default: hard-stop".into());
        }
        let fallback = autonomy.iter().find_map(|entry| value_of(entry, FALLBACK)).map(is_concrete);
        if fallback.is_none() {
            autonomy.push(format!("{FALLBACK}: none"));
        }
        let ids = authority
            .iter()
            .filter_map(|e| e.reference.split(|c: char| !c.is_ascii_alphanumeric()).next());
        for id in ids.filter(|id| is_numbered(id, "Q") && fallback != Some(true)) {
            let message = format!(
                "{id} is an open question; settle it, or add `{FALLBACK}: <what to do>` under \
                 `Autonomy boundary:`"
            );
            self.reject_field(Rule::UnresolvedAuthority, Field::Covers, message);
        }
        let stop = [Field::StopRules, Field::StopIf].map(|field| self.fields.texts(field)).concat();
        Boundaries { autonomy, stop }
    }

    pub(crate) fn coupling(&mut self, boundaries: &Boundaries) -> Coupling {
        const NEEDS: [&str; 6] = [
            "Coupled artifacts",
            "Invalidation triggers",
            "Required regeneration",
            "Final assertions",
            "Conflict authority",
            "Baseline policy",
        ];
        let (mode, line) =
            (keyword(&self.fields.text(Field::Coupling)), self.line(Field::Coupling));
        let candidate_boundary = self.fields.texts(Field::CandidateBoundary);
        let bounded = candidate_boundary.iter().any(|entry| is_concrete(entry));
        if mode != "required" {
            if !matches!(mode.as_str(), "" | "none") {
                self.reject(
                    Rule::InvalidCoupling,
                    line,
                    format!("`{mode}` is no coupling; use none or required"),
                );
            } else if bounded {
                let message = "`Candidate Boundary:` is for coupled tasks; remove it, or add \
                    `Coupling: required`";
                self.reject_field(
                    Rule::ContradictoryCouplingAuthority,
                    Field::CandidateBoundary,
                    message,
                );
            }
            return Coupling { mode: "none".into(), ..Coupling::default() };
        }
        if !bounded || !boundaries.stop.iter().any(|entry| is_concrete(entry)) {
            self.reject(
                Rule::MissingCouplingAuthority,
                line,
                "a coupled task needs `Candidate Boundary:` and `Stop Rules:`",
            );
        }
        let file = self.change.file("design.md");
        let design = self.change.sources.read(&file).unwrap_or_default();
        let lines = section(&design, "Coupled Iteration Contract");
        let lines = lines.into_iter().map(|(_, line)| line.trim()).collect_vec();
        let has = |need| {
            lines.iter().any(|l| after_bullet(l).and_then(|it| value_of(it, need)).is_some())
        };
        let missing = NEEDS.into_iter().filter(|need| !has(need)).join(", ");
        if !missing.is_empty() {
            let message =
                format!("`## Coupled Iteration Contract` in {file} needs bullets for: {missing}");
            self.reject(Rule::MissingCoupledContract, line, message);
        }
        Coupling { mode, candidate_boundary, design_contract: normalize(&lines.join("\n")) }
    }
}

pub(crate) fn prohibitions(mode: Mode) -> Vec<String> {
    let acts = [
        Some("change Acceptance"),
        (mode != Mode::RepoAction).then_some("commit"),
        Some("continue to another task"),
        Some("mark tasks complete"),
        Some("push"),
        Some("sync or archive"),
        Some("transfer Keel ownership"),
        (!mode.writes()).then_some("write product files"),
    ];
    acts.iter().flatten().map(|act| format!("must not {act}")).collect()
}
