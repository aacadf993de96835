//! Task files from public repositories, kept outside this one because they belong to their authors.

use std::io::Write;
use std::path::PathBuf;

use shepherd_contract::{Evidence, Plan, compile};

/// A reader of the folder that `SHEPHERD_TASK_CASES` names.
fn cases() -> Option<impl Fn(&str) -> String> {
    let Some(folder) = std::env::var_os("SHEPHERD_TASK_CASES").map(PathBuf::from) else {
        assert!(std::env::var_os("CI").is_none(), "CI must set SHEPHERD_TASK_CASES");
        // Written past the test harness's capture, so that it shows on a passing run.
        writeln!(
            std::io::stderr(),
            "NOT RUN: the public task files; set SHEPHERD_TASK_CASES to their folder"
        )
        .unwrap();
        return None;
    };
    Some(move |name: &str| std::fs::read_to_string(folder.join(name)).unwrap())
}

#[test]
fn counts_equal_openspecs_and_nothing_is_warned_about() {
    let Some(read) = cases() else { return };
    let expected = read("expected.tsv");
    assert!(expected.lines().count() > 1);
    for row in expected.lines().skip(1) {
        let row: Vec<_> = row.split('\t').collect();
        let plan = Plan::parse(read(row[0])).unwrap();
        let checked = plan.tasks().iter().filter(|task| task.checked).count();
        assert_eq!([plan.tasks().len(), checked].map(|n| n.to_string()), row[1..3], "{}", row[0]);
        assert_eq!(plan.warnings(), [], "{}", row[0]);
    }
}

#[test]
fn a_real_anchor_is_reproduced_and_its_evidence_passes() {
    let Some(read) = cases() else { return };
    let name = "attribute-renamed-paths-in-scope";
    let (path, spec) =
        (format!("openspec/changes/{name}/specs/keel-core-gates/spec.md"), read("keel-02.spec.md"));
    crate::with_change(
        name,
        &read("keel-02-regression-first-comments.md"),
        &[(&path, &spec)],
        |change| {
            let task = &change.plan.tasks()[0];
            let capsule = compile(change, task).capsule.unwrap();
            assert_eq!(Some(capsule.fingerprint().value), Evidence::of(task).anchor());
            assert_eq!(Evidence::of(task).problems(change, &capsule), []);
            assert_eq!(shepherd_contract::expectation_coverage(change), []);
        },
    );
}

#[test]
fn later_keel_syntax_lacks_only_its_specs() {
    let Some(read) = cases() else { return };
    for file in ["keel-03-two-tasks-invalidates.md", "keel-05-zh-later-reason.md"] {
        crate::with_change("c", &read(file), &[], |change| {
            let diagnostics = compile(change, &change.plan.tasks()[0]).diagnostics;
            assert!(diagnostics.iter().all(|p| p.code == "unresolved-covers"), "{diagnostics:?}");
            assert_eq!(shepherd_contract::invalidates(change), []);
            assert_eq!(shepherd_contract::expectation_coverage(change), []);
        });
    }
}
