use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sha2::{Digest, Sha256};
use shepherd_contract::{MAX_TASKS, Plan, TaskKind, compile};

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
        ("  - Touch: a\n  - Run: b\n  - Run tests: c\n", 4, "did you mean `Run:`"),
        ("  - Touch: a\n  - Run: b\n  - **Run** (slow): c\n", 4, "did you mean `Run:`"),
        ("  - Touch: a\n  - Run the slow integration tests: c\n", 3, "did you mean `Run:`"),
        ("  - Touch: a\n  - Also touch: b\n", 3, "did you mean `Touch:`"),
        ("  - Touch: a\n  - Strategy: vertical-tdd\n", 3, "`Verification Strategy:`"),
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
    assert!(plan.tasks().iter().all(|task| task.kind() == TaskKind::Plain));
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
    assert_eq!(compiled(&wide, &[]).diagnostics[0].code.id(), "too-many-entries");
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

fn command(run: &str) -> String {
    capsule(&format!("- [ ] 1.1 T\n  - Touch: a\n  - Run:{run}\n")).run.remove(0).command
}

fn script(lines: &str) -> String {
    command(&format!("\n    ```sh\n    {}\n    ```", lines.replace('\n', "\n    ")))
}

#[test]
fn a_comment_that_a_command_quotes_is_part_of_it() {
    for wanted in ["grep -q '<!-- x -->' f", r#"grep "\"<!-- x" f"#, r"grep \<!-- f"] {
        for typed in [" @", " `@`", " ``@``", " @ <!-- it's why -->", "\n    - @"] {
            assert_eq!(command(&typed.replace('@', wanted)), wanted, "{typed}");
        }
    }
}

#[test]
fn a_script_keeps_its_lines() {
    let lines = "python3 - <<'EOF'\nif a:\n    b() && c\n\n\t- [ ] d\nEOF\nmake";
    assert_eq!(script(lines), format!("set -e\n{lines}"));
}

#[test]
fn a_script_stops_at_its_first_failure_and_nowhere_else() {
    let status = |lines: &str| {
        let text = script(&format!("{lines}\n\n# The end.\nexit 42"));
        std::process::Command::new("bash").args(["-c", &text]).output().unwrap().status.code()
    };
    for failing in [
        "false && true",
        "false && true # it's why",
        "false &&\n  true",
        "false \\\n  && true",
        "! true",
        "false && cat <<-EOF\n\tit's\n\tEOF",
        "echo \"$(echo \"it's\")\" $((1 << 2)) <<< a\nfalse && true",
        "for a in 1; do\n  false && true\n  true\ndone",
        "[ -f /none ] && grep -q a /none",
        "[ -f /none ] && echo fine",
        "true && exit 1",
        "(\n  false && true\n  true\n)",
    ] {
        assert_eq!(status(failing), Some(1), "{failing}");
    }
    for passing in [
        "true && true\n! false",
        "false && true || true",
        "false && exit 1",
        "false && { echo bad; exit 1; }",
        "false && {\n  exit 1\n}",
        "[ -f /none ] && rm /none",
        "[ -n '' ] && flags=-v",
        "if false && true; then\n  false\nelse\n  true\nfi",
        "if false && true\nthen\n  false\nfi",
        "until true && [ $((n += 1)) = 2 ]; do\n  true\ndone",
        "for a in $(true && echo 1)\ndo true; done",
        "case a in\n  a) true && true ;;\n  b)\n    true && true\n    ;;\nesac",
        "f() {\n  false && true\n}\nf || true",
        "set +e\n(exit 3) && true\n[ $? = 3 ] || exit 1",
        "a='1 && 2\n3'\n[ ${#a} = 8 ]",
        "true && a=(\n  1\n)\n[[ ${#a[@]} = 1 && -n 1\n]]",
    ] {
        assert_eq!(status(passing), Some(42), "{passing}");
    }
}

#[test]
fn touch_grants_what_is_listed_and_nothing_in_a_remark() {
    for (typed, globs, warns) in [
        ("`a.rs` (do not edit `x.rs`).", "a.rs", false),
        ("a.rs (not `x.rs` (yet)), b.rs", "a.rs b.rs", false),
        ("`a.rs` (not `x.rs`) and `b.rs`", "a.rs b.rs", false),
        ("\n    - `a.rs`\n    - (do not edit `x.rs`)", "a.rs", false),
        ("`a.rs` (do not\n    edit `x.rs`)", "a.rs", false),
        ("`a.rs` and src/b.rs", "a.rs src/b.rs", false),
        ("a.rs `b.rs` c/**", "a.rs b.rs c/**", false),
        ("new file `a.rs` → **`b.rs`**, [`c.rs`](../c.rs)", "a.rs b.rs c.rs", false),
        ("`a/**`, !`a/x.rs`", "a/** !a/x.rs", false),
        ("(shop)/a.rs, copy (1).txt, `b (2)`", "(shop)/a.rs b (2) copy (1).txt", false),
        ("`a.rs` and its tests in `b.rs` as well as `c.rs`", "a.rs b.rs c.rs", false),
        ("`a.rs` renamed to `b.rs`", "a.rs b.rs", false),
        ("`a.rs`和`b.rs`", "a.rs b.rs", false),
        ("CI/CD: create/update `a.rs` to 1.2.0 for read/write", "a.rs", false),
        ("a/*(b|c)", "a/*(b|c)", false),
        ("`a.rs` as in `x.rs`", "a.rs", true),
        ("`a.rs` and leave `x.rs` alone", "a.rs", true),
        ("`a.rs` but not `x.rs`", "a.rs", true),
        ("`a.rs`, never `x.rs`, `y.rs`", "a.rs", true),
        ("`a.rs`: calls x.rs", "a.rs", true),
        ("`a.rs` and Makefile", "a.rs", true),
    ] {
        let found = compiled(&format!("- [ ] 1.1 T\n  - Touch: {typed}\n"), &[]);
        let read = (found.capsule.unwrap().globs().join(" "), !found.warnings.is_empty());
        assert_eq!(read, (globs.to_owned(), warns), "{typed}");
    }
}

#[test]
fn a_scripts_fingerprint_is_that_of_its_own_lines() {
    let text = "- [ ] 1.1 T\n  - Touch: a\n  - Run:\n    ```\n    a && b\n\n      c\n    ```\n";
    let mut json = serde_json::to_value(capsule(text)).unwrap();
    json["run"][0]["command"] = "set -e\na && b\nc".into();
    json.sort_all_objects();
    assert_eq!(capsule(text).fingerprint().value, hex::encode(Sha256::digest(json.to_string())));
}
