use serde_json::json;

use crate::{EXAMPLE, EXAMPLE_FINGERPRINT, capsule, compiled, edited, rules};

const DESIGN: &str = "openspec/changes/csv-export/design.md";
const DELTA: &str = "openspec/changes/csv-export/specs/export/spec.md";
const SPEC: &str = "### Requirement: Rows\nText.\n#### Scenario: One\n\
    - **WHEN** a\n- **THEN** b\n#### Scenario: Two\n- **AND THEN** c\n\
    ### Requirement: Other\n";

fn covering(entries: &str) -> String {
    edited("E1: each bookmark becomes one row\n    - bookmark export request", entries)
}

#[test]
fn the_known_fingerprint_survives_retyping() {
    for typed in [
        EXAMPLE.to_owned(),
        format!("\u{feff}{}", edited("\n", "\r\n")),
        edited("  ", "\t"),
        edited("  ", "    "),
        edited("- ", "* "),
        edited("[ ]", "[x]"),
        edited("- Touch:", "- **touch:**"),
        edited("- M1 (fast):", "- **M1 (fast):**"),
        edited("sees two rows", "sees\n      two  rows <!-- really -->"),
        edited("M1: pending", "M1: it passed"),
        edited("  - Delegation", "  - Note: unknown\n  - Delegation"),
        edited("src/export/**\n    - tests/export.rs", "tests/export.rs\n    - src/export/**"),
    ] {
        assert_eq!(capsule(&typed).fingerprint().value, EXAMPLE_FINGERPRINT, "{typed}");
    }
}

#[test]
fn what_keel_accepts_keeps_keels_reading() {
    let listed = capsule(&edited("src/export/**\n    - tests/export.rs", "`a.rs`, b.rs"));
    assert_eq!(listed.touch, ["`a.rs`, b.rs"]);
    assert_eq!(listed.globs(), ["a.rs", "b.rs"]);

    let ignored = compiled(&edited("Delegation:", "delegation:"), &[]);
    assert_eq!(ignored.capsule.unwrap().delegation, None);
    assert_eq!(ignored.warnings[0].line, 10);
}

#[test]
fn new_fields_enter_only_when_declared() {
    let new = "  - Run: M1: cargo test\n  - After: 1.2 and 1.0\n  - Role: Worker\n  - \
        Justify-New: it differs\n  - Verify:";
    let (old, new) = (capsule(EXAMPLE), capsule(&edited("  - Verify:", new)));
    let differences: Vec<_> = old.differences(&new).iter().map(ToString::to_string).collect();
    let expected = [
        "run: added `M1: cargo test`",
        "after: added `1.0`, `1.2`",
        "role: added `worker`",
        "justifyNew: added `it differs`",
    ];
    assert_eq!(differences, expected);
    assert_eq!(new.self_reported().map(|check| &check.label).collect::<Vec<_>>(), ["M2"]);
}

#[test]
fn covers_resolve_against_design_and_specs() {
    let tasks = covering("D1, F2\n    - export / Rows / Two\n    - auth");
    let files = [
        (DESIGN, "D1 — use CSV\n- D1 — a mention\n- **F2** — later form\nD10 - no\n"),
        (DELTA, "### Requirement: Other\n"),
        ("openspec/specs/export/spec.md", SPEC),
    ];
    let capsule = compiled(&tasks, &files).capsule.unwrap();
    let expected = json!([
        {"kind": "legacy-task-reference", "reference": "auth", "source": "openspec/changes/csv-export/tasks.md#1.1", "text": "auth", "acceptance": []},
        {"kind": "critical-statement", "reference": "D1", "source": format!("{DESIGN}#D1"), "text": "use CSV", "acceptance": []},
        {"kind": "scenario", "reference": "export / Rows / Two", "source": "openspec/specs/export/spec.md#Scenario:Two", "text": "#### Scenario: Two - **AND THEN** c", "acceptance": ["c"]},
        {"kind": "critical-statement", "reference": "F2", "source": format!("{DESIGN}#F2"), "text": "later form", "acceptance": []},
    ]);
    assert_eq!(json!(capsule.authority), expected);
    assert_eq!(
        compiled(&covering("export/Rows"), &[(DELTA, SPEC)]).capsule.unwrap().acceptance,
        ["b", "c"]
    );
}

#[test]
fn covers_are_ordered_as_javascript_orders_them() {
    let order = ["a b", "a_b", "a-b", "a.b", "a1", "ab", "aB", "Ab", "é", "f", "中"];
    let reversed: Vec<_> = order.into_iter().rev().collect();
    let authority = json!(capsule(&covering(&reversed.join("\n    - "))).authority);
    assert_eq!(
        authority.as_array().unwrap().iter().map(|a| &a["reference"]).collect::<Vec<_>>(),
        order
    );
}

#[test]
fn an_anchor_from_another_locale_still_matches() {
    let ours = capsule(&covering("中\n    - 文"));
    let mut theirs = ours.clone();
    theirs.authority.reverse();
    assert!(ours.is_anchored_by(&theirs.fingerprint().value));
    assert!(!ours.is_anchored_by(EXAMPLE_FINGERPRINT));
}

#[test]
fn each_broken_rule_has_its_code_and_a_line() {
    let field = |text: &str| edited("  - Verify:", &format!("  - {text}\n  - Verify:"));
    for (tasks, code) in [
        (covering("D9"), "unresolved-covers"),
        (covering("export / Missing"), "unresolved-covers"),
        (covering("D1"), "ambiguous-covers"),
        (covering("a\n    - a"), "duplicate-covers"),
        (covering("Q1: which format?"), "unresolved-authority"),
        (covering("<fill in>"), "missing-field"),
        (edited("vertical-tdd", "vibes"), "unsupported-verification-strategy"),
        (edited("M2 (regression)", "M3"), "invalid-command-label"),
        (edited("(fast)", "(regression)"), "regression-only-strategy"),
        (edited("    - M2: pending\n", ""), "evidence-label-mismatch"),
        (field("Mode: diagnose-only"), "invalid-touch"),
        (field("Mode: vibes"), "unsupported-mode"),
        (edited("`cargo test import` stays green", "<fill in>"), "missing-command-check"),
        (edited("## Invalidates", "- [ ] 1.1 Again\n\n## Invalidates"), "duplicate-task-id"),
        (field("Coupling: loose"), "invalid-coupling"),
        (field("Candidate Boundary: both files"), "contradictory-coupling-authority"),
        (
            field("Coupling: required\n  - Candidate Boundary: both\n  - Stop Rules: two failures"),
            "missing-coupled-contract",
        ),
        (field("Coupling: required"), "missing-coupling-authority"),
        (field("Commands:\n    - M1: other"), "legacy-field-conflict"),
        (field("Role: critic"), "invalid-role"),
        (field("Run: M3: x"), "invalid-run"),
        ("- [ ] 1.1 Plain\n".into(), "missing-touch"),
    ] {
        let compilation = compiled(&tasks, &[(DESIGN, "D1 - a\nD1 - b\n")]);
        assert_eq!(rules(&compilation.diagnostics).first(), Some(&code), "{tasks}");
        assert!(
            compilation.diagnostics[0].message.starts_with("openspec/changes/csv-export/tasks.md:")
        );
        assert!(compilation.capsule.is_none() && compilation.fingerprint().is_none());
    }
}

#[test]
fn a_repo_action_may_commit_and_may_not_write() {
    let capsule = capsule("- [ ] 1.1 Tag\n  - Mode: repo-action\n  - Touch: none\n");
    assert!(capsule.globs().is_empty());
    assert!(!capsule.prohibitions.contains(&"must not commit".into()));
    assert_eq!(capsule.prohibitions.last().unwrap(), "must not write product files");
}
