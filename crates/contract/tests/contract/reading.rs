use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_contract::{Kind, MAX_TASKS, Plan, compile};

use crate::{EXAMPLE, capsule, compiled, with_change};

const LIGHT: &str =
    "- [ ] 1.1 Export\n  - Touch: src/export/**, tests/export.rs\n  - Run: cargo test export\n";

#[test]
fn a_light_task_reads_the_same_however_it_is_typed() {
    let clean = capsule(LIGHT);
    assert_eq!(clean.globs(), ["src/export/**", "tests/export.rs"]);
    assert_eq!(clean.run[0].command, "cargo test export");
    for typed in [
        "\u{feff}* [ ] 1.1 Export\r\n\t* touch: `src/export/**`, `tests/export.rs`\r\n\
         \t* RUN: `cargo test export`\r\n",
        "1. [ ] **1.1** Export\n    + **Touch:** tests/export.rs; src/export/**\n\
         \n    + **Run**: cargo test export",
        "- [ ] **1.1 Export**\n- Touch:\n  - src/export/** (new, empty)\n  - \"tests/export.rs\" \
         — the tests, all\n- Run:\n  1. cargo test export\n",
        "- [ ] 1.1. Export\n  Touch:\n  - src\\export\\**\n  - [tests/export.rs](../x)\n  Run:\n  \
         ```sh\n  cargo test export\n  ```\n",
        "- [ ] Task 1.1: Export\n  - [ ] a step\n  - Touch： src/export/\\*\\*\n   - Touch : \
         tests/export.rs <!-- why -->\n  - Run: cargo test \\\n      export\n",
        "- [ ] 1.1 Export\n  - a note\n  <!--\n  - Touch: old/**\n  -->\n  - _Touch_: \
         src/export/**,\n    tests/export.rs\n  - another note\n  -Run: cargo test export\n",
    ] {
        assert_eq!(capsule(typed), clean, "{typed}");
        assert_eq!(Plan::parse(typed).unwrap().warnings(), [], "{typed}");
    }
}

#[test]
fn globs_and_odd_paths_survive() {
    let task = "- [ ] 1.1 T\n  - **Touch:** **/*.rs, src/{a,b}.rs, app/[id]/page.tsx, `a, b.md`, \
        src/todo.rs, app/(x)/y, __init__.py\n";
    let globs = [
        "**/*.rs",
        "__init__.py",
        "a, b.md",
        "app/(x)/y",
        "app/[id]/page.tsx",
        "src/todo.rs",
        "src/{a,b}.rs",
    ];
    assert_eq!(capsule(task).globs(), globs);
}

#[test]
fn commands_are_kept_verbatim() {
    let task = "- [ ] 1.1 T\n  - Touch: a\n  - Run:\n    - grep 'a  b' < in > out\n    - M1: \
        `x <!-- y -->`, `z`\n    - echo `date`\n    ```\n    cd a\n    make\n    ```\n";
    let runs: Vec<_> = capsule(task).run.into_iter().map(|run| (run.label, run.command)).collect();
    let m1 = Some("M1".to_owned());
    let expected = [
        (None, "grep 'a  b' < in > out"),
        (m1.clone(), "x <!-- y -->"),
        (m1, "z"),
        (None, "echo `date`"),
        (None, "set -e\ncd a\nmake"),
    ];
    assert_eq!(runs, expected.map(|(label, command)| (label, command.to_owned())));
}

#[test]
fn a_line_that_is_not_understood_is_located() {
    for (body, line, words) in [
        ("  - Tuoch: a\n", 2, "did you mean `Touch:`"),
        ("  - Touch: a\n  - Runs: b\n", 3, "did you mean `Run:`"),
        ("  - Touch: a\n  - Command: b\n", 3, "did you mean `Run:`"),
        ("  - Touch src/a.rs\n", 2, "write `Touch:`"),
        ("  - Touch: a\n  - Run cargo test\n", 3, "write `Run:`"),
        ("## Next\n  - Touch: a\n", 3, "belongs to no task"),
        ("  - Acceptance: x\n    - Run: b\n", 3, "part of `Acceptance:`"),
        ("  - Role: coder\n  - Role: worker\n", 3, "replaces the one on line 2"),
        ("[ ] 1.2 No bullet\n", 2, "not counted as a task"),
        ("- [ ] 1.1 Again\n", 2, "already has the id"),
        ("```\n  - Touch: a\n", 2, "never closed"),
    ] {
        let plan = Plan::parse(format!("- [ ] 1.1 T\n{body}")).unwrap();
        let found = plan.warnings().iter().any(|w| w.line == line && w.message.contains(words));
        assert!(found, "{body}: {:?}", plan.warnings());
    }
    let spaced = compiled("- [ ] 1.1 T\n  - Touch: a.rs b.rs\n", &[]).warnings;
    assert!(spaced[0].line == 2 && spaced[0].message.contains("commas"));
}

#[test]
fn checkboxes_are_counted_as_openspec_counts_them() {
    let text = "## A\n- [x] 1.4a a\n  2) [ X ] 3 tests\n-[]b\n- [~] c\n\
        - [x](link)\n- [WIP] d\n- [ ](e)\n## B\n```\n+ [ ] T07 f\n  - Touch: x\n\
        ```\n";
    let plan = Plan::parse(text).unwrap();
    let seen: Vec<_> = plan
        .tasks()
        .iter()
        .map(|t| (&*t.id, &*t.title, t.checked, t.group.as_deref().unwrap()))
        .collect();
    let expected = [
        ("1.4a", "a", true, "A"),
        ("t2", "3 tests", true, "A"),
        ("t3", "b", false, "A"),
        ("t4", "c", false, "A"),
        ("t5", "(e)", false, "A"),
        ("T07", "f", false, "B"),
    ];
    assert_eq!(seen, expected);
    assert!(plan.tasks().iter().all(|task| task.kind() == Kind::Plain));
}

#[test]
fn limits_are_refused() {
    assert!(
        Plan::parse("- [ ] a\n".repeat(MAX_TASKS + 1))
            .unwrap_err()
            .to_string()
            .contains("100000 tasks")
    );
    let wide = format!("- [ ] 1.1 T\n  - Touch:\n{}", "    - a\n".repeat(1001));
    assert_eq!(compiled(&wide, &[]).diagnostics[0].code, "too-many-entries");
}

fn scraps() -> impl Strategy<Value = String> {
    let extra = [
        "- [ ] ",
        "* [é] 2.1 ",
        "-[]",
        "\r",
        "\t",
        "```",
        "`",
        "<!--",
        "-->",
        "**",
        "：",
        "中",
        "\u{feff}",
        "Run: ",
        "Touch:",
        "\n",
        " (",
        "M1",
    ];
    let pieces: Vec<_> = EXAMPLE.split_inclusive('\n').chain(extra).chain(extra).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_compiles_or_says_why_and_a_tick_changes_one_box(text in scraps()) {
        with_change("c", &text, &[], |change| {
            let tasks = change.plan.tasks();
            for (index, task) in tasks.iter().enumerate() {
                let compilation = compile(change, task);
                assert_eq!(compilation.capsule.is_some(), compilation.diagnostics.is_empty());
                let ticked = change.plan.ticked(task);
                let same_start = text.chars().zip(ticked.chars()).take_while(|(a, b)| a == b).count();
                let same_end = text.chars().rev().zip(ticked.chars().rev()).take_while(|(a, b)| a == b).count();
                assert!(same_start + same_end + 1 >= ticked.chars().count());
                let after: Vec<_> = Plan::parse(ticked).unwrap().tasks().iter().map(|t| t.checked).collect();
                let expected: Vec<_> = tasks.iter().enumerate().map(|(i, t)| t.checked || i == index).collect();
                assert_eq!(after, expected);
                change.plan.anchored(task, "x");
            }
            shepherd_contract::invalidates(change);
        });
    }
}

#[test]
fn a_tick_never_turns_a_task_into_a_link() {
    let plan = Plan::parse("- [ ](optional) Export\n").unwrap();
    assert_eq!(plan.ticked(&plan.tasks()[0]), "- [x] (optional) Export\n");
}
