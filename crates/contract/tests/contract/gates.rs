use shepherd_contract::{Evidence, Handoff, compile, expectation_coverage, invalidates};

use crate::{EXAMPLE, edited, rules, with_change};

fn codes(tasks: &str) -> Vec<&'static str> {
    with_change("csv-export", tasks, &[("docs/debt.md", ""), ("keel/HANDOFF.md", "")], |change| {
        let task = &change.plan.tasks()[0];
        let problems = Evidence::of(task).problems(change, &compile(change, task).capsule.unwrap());
        rules(&problems)
    })
}

#[test]
fn self_reported_evidence_follows_keels_rules() {
    let done = edited("Findings: pending", "Findings: none").replace("pending", "ok");
    let findings = |text: &str| done.replace("Findings: none", &format!("Findings: {text}"));
    for (tasks, expected) in [
        (done.clone(), vec![]),
        (done.replace("M2: ok", "M2: pending"), vec!["missing-evidence"]),
        (done.replace("M1.red: ok", "M1.red: pending"), vec!["missing-strategy-evidence"]),
        (done.replace("Blocker: none", "Blocker: no key"), vec!["blocker"]),
        (done.replace("Status: ok", "Status: fail"), vec!["semantic-review"]),
        (findings("slow"), vec!["finding-owner"]),
        (findings("slow. Durable owner: keel/HANDOFF.md"), vec!["finding-owner"]),
        (findings("slow. Durable owner: `docs/debt.md`."), vec![]),
        (findings("slow. Discard reason: rare"), vec![]),
        (findings("slow. Resolved here: M2"), vec![]),
        (findings("slow. Resolved here: M9"), vec!["finding-resolution-evidence"]),
    ] {
        assert_eq!(codes(&tasks), expected, "{tasks}");
    }
}

#[test]
fn a_check_that_a_run_backs_needs_no_report() {
    assert_eq!(
        codes(&edited("  - Verify:", "  - Run:\n    - M1: a\n    - M2: b\n  - Verify:")),
        ["semantic-review"]
    );
}

#[test]
fn recording_an_anchor_changes_only_its_value() {
    let tasks = edited("- Contract:", "- **Contract:**").replace('\n', "\r\n");
    let anchored =
        with_change("c", &tasks, &[], |change| change.plan.anchored(&change.plan.tasks()[0], "v"));
    assert_eq!(anchored.unwrap(), tasks.replace("Contract:** pending", "Contract:** v"));
}

#[test]
fn change_level_entries_must_be_closed() {
    let codes = |tasks: &str| {
        let problems = with_change("c", tasks, &[], |change| {
            [invalidates(change), expectation_coverage(change)].concat()
        });
        rules(&problems)
    };
    let stale = |entry: &str| codes(&edited("[ ]", "[x]").replace("None.", entry));
    assert_eq!(codes(EXAMPLE), ["expectation-closure"]);
    assert_eq!(codes("- [ ] 1.1 T\n"), ["invalidation-declaration", "expectation-coverage"]);
    assert!(stale("I1: \"old words\" in the README.\n  Updated by: 1.1.").is_empty());
    assert_eq!(stale("I1: old words. Updated by: 1.1"), ["invalidation-phrase"]);
    assert_eq!(stale("I1: \"old words\". Updated by: 1.1, 9.9"), ["invalidation-closure"]);
}

#[test]
fn a_handoff_has_exactly_four_keys() {
    let text = "---\nschema: keel-handoff/v1\nowner: openspec/changes/c/tasks.md#1.2\n\
        action: task-start\nreason: next\n---\n";
    let handoff = Handoff::parse(text).unwrap();
    assert_eq!(
        (&*handoff.change, handoff.task.as_deref(), handoff.action),
        ("c", Some("1.2"), shepherd_contract::NextStep::TaskStart)
    );
    assert_eq!(Handoff::parse(&text.replace("reason", "why")).unwrap_err().line, 5);
    assert!(Handoff::parse(&format!("{text}notes\n")).is_err());
}
