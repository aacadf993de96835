//! Task files from public repositories, kept outside this one because they belong to their authors.

use std::path::PathBuf;

use shepherd_contract::{Evidence, Plan, compile};

/// A file in the folder that `SHEPHERD_TASK_CASES` names.
fn read(name: &str) -> String {
    let folder = std::env::var_os("SHEPHERD_TASK_CASES").expect("SHEPHERD_TASK_CASES is not set");
    std::fs::read_to_string(PathBuf::from(folder).join(name)).unwrap()
}

#[test]
#[ignore = "needs the public task files, in the folder that SHEPHERD_TASK_CASES names"]
fn counts_equal_openspecs_and_nothing_is_warned_about() {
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
#[ignore = "needs the public task files, in the folder that SHEPHERD_TASK_CASES names"]
fn a_real_anchor_is_reproduced_and_its_evidence_passes() {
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
#[ignore = "needs the public task files, in the folder that SHEPHERD_TASK_CASES names"]
fn later_keel_syntax_lacks_only_its_specs() {
    for file in ["keel-03-two-tasks-invalidates.md", "keel-05-zh-later-reason.md"] {
        crate::with_change("c", &read(file), &[], |change| {
            let diagnostics = compile(change, &change.plan.tasks()[0]).diagnostics;
            assert!(
                diagnostics.iter().all(|p| p.code.id() == "unresolved-covers"),
                "{diagnostics:?}"
            );
            assert_eq!(shepherd_contract::invalidates(change), []);
            assert_eq!(shepherd_contract::expectation_coverage(change), []);
        });
    }
}
