//! The plans of Spec Kit, Kiro and superpowers, and plain checklists.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shepherd_contract::layout::{Format, Location};
use shepherd_contract::{ChangeView, Compilation, Defaults, Plan, TaskKind, compile};

use crate::{EXAMPLE, EXAMPLE_FINGERPRINT, Files, rules};

const SPEC_KIT: (&str, &str) = ("specs/001-export/tasks.md", include_str!("spec-kit.md"));
const KIRO: (&str, &str) = (".kiro/specs/export/tasks.md", include_str!("kiro.md"));
const SUPERPOWERS: (&str, &str) = ("docs/plans/export.md", include_str!("superpowers.md"));
const CHECKLIST: (&str, &str) = ("TODO.md", "# To do\n\n- [x] Plan\n- [ ] Build\n  - Touch: a\n");
const SAMPLES: [(&str, &str); 4] = [SPEC_KIT, KIRO, SUPERPOWERS, CHECKLIST];

/// The plan and each task's compilation, in a project whose check is `make`.
fn read(file: &str, text: &str) -> (Plan, Vec<Compilation>) {
    let (location, mut config) = (Location::of(file), Defaults::default());
    config.checks.push("make".into());
    let plan = Plan::read(text, location.format(), &config).unwrap();
    let change =
        ChangeView { location: &location, plan: &plan, config: &config, sources: &Files(&[]) };
    let compiled = plan.tasks().iter().map(|task| compile(&change, task)).collect();
    (plan, compiled)
}

/// Each task as `id | Touch | Run | After`.
#[track_caller]
fn outline(file: &str, text: &str) -> Vec<String> {
    let row = |compiled: Compilation| {
        let capsule = compiled.capsule.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics));
        let runs: Vec<_> = capsule.run.iter().map(|run| run.command.replace('\n', "; ")).collect();
        let columns = [capsule.globs().join(" "), runs.join(" + "), capsule.after.join(" ")];
        format!("{} | {}", capsule.task.id, columns.join(" | ")).trim_end().to_owned()
    };
    read(file, text).1.into_iter().map(row).collect()
}

/// `text` as other people and editors would have saved it.
fn retyped(text: &str) -> Vec<String> {
    let each_line =
        |edit: &dyn Fn(&str) -> String| text.lines().map(|it| edit(it) + "\n").collect();
    let bullets = |mark: &str| {
        each_line(&|line| match line.trim_start().strip_prefix("- ") {
            Some(_) => line.replacen("- ", mark, 1),
            None => line.to_owned(),
        })
    };
    vec![
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.trim_end().to_owned(),
        each_line(&|line| format!("{line}  ")),
        bullets("* "),
        bullets("+   "),
        bullets("1. "),
        text.replace("\n  - ", "\n\t- "),
        text.replace("\n  - ", "\n    - "),
        text.replace("[X]", "[x]").replace("- [ ]", "- []"),
        text.replace("\n#", "\n\n\n#"),
        text.replace("**Files:**", "**files**:")
            .replace("\nRun:", "\n**Run:**")
            .replace("\nExpected:", "\n*EXPECTED:*"),
        text.replace("[P]", "\\[P\\]").replace("[ ]*", "[ ]\\*"),
    ]
}

#[track_caller]
fn require_the_same_when_retyped(file: &str, text: &str) {
    let facts = |text: &str| -> Vec<_> {
        let (plan, compiled) = read(file, text);
        assert_eq!(plan.warnings(), [], "{file}");
        let tasks = plan.tasks().iter().zip(compiled);
        tasks
            .map(|(task, it)| (task.id.clone(), task.checked, task.optional, it.fingerprint()))
            .collect()
    };
    let clean = facts(text);
    for (index, typed) in retyped(text).iter().enumerate() {
        assert_eq!(facts(typed), clean, "{file}, retyped in way {index}");
    }
}

#[test]
fn a_files_place_gives_its_name_and_format() {
    for (file, name, format, records) in [
        ("openspec/changes/a/tasks.md", "a", Format::OpenSpec, "openspec/changes/a"),
        ("web/openspec/changes/a/tasks.md", "a", Format::OpenSpec, "web/openspec/changes/a"),
        ("specs/001-a/tasks.md", "001-a", Format::SpecKit, "specs/001-a"),
        (".kiro/specs/a/tasks.md", "a", Format::Kiro, ".kiro/specs/a"),
        ("docs/superpowers/plans/a.md", "a", Format::Superpowers, "docs/superpowers/plans/a.md"),
        ("myspecs/a/tasks.md", "a", Format::Checklist, "myspecs/a/tasks.md"),
        ("tasks.md", "tasks", Format::Checklist, "tasks.md"),
        ("notes/bug #4.md", "bug -4", Format::Checklist, "notes/bug #4.md"),
    ] {
        let location = Location::of(file);
        assert_eq!(
            (location.name(), location.format(), location.records()),
            (name, format, records)
        );
    }
}

#[test]
fn spec_kit_gives_paths_from_sentences_and_order_from_phases() {
    assert_eq!(
        outline(SPEC_KIT.0, SPEC_KIT.1),
        [
            "T001 | ** | make |",
            "T002 | Cargo.toml | make | T001",
            "T003 | .gitignore | make | T001",
            "T004 | tests/export.rs |  | T002 T003",
            "T005 | src/export/csv.rs |  | T004",
            "T006 | src/export/mod.rs |  | T004",
            "T007 | src/export/csv.rs src/export/mod.rs src/main.rs tests/export.rs | make | T002 T004 T005 T006",
            "T008 | docs/** | mdbook build | T001",
        ]
    );
    let (plan, compiled) = read(SPEC_KIT.0, SPEC_KIT.1);
    assert_eq!(plan.tasks()[4].title, "Write rows in src/export/csv.rs");
    assert_eq!(compiled[6].inferred, ["After", "Run", "Touch"]);
    assert_eq!(compiled[7].inferred, [""; 0]);
}

#[test]
fn only_what_is_plainly_a_path_is_taken_from_a_sentence() {
    for (sentence, paths) in [
        (
            "Add `app/[id]/page.tsx` and app/(shop)/cart.tsx.",
            "app/(shop)/cart.tsx app/[id]/page.tsx",
        ),
        ("Split **src/a.py** (see src/b.py:12-40), tests/unit/", "src/a.py src/b.py tests/unit/"),
        (r"Edit src\models\user.cs and pkg/\_\_init\_\_.py", "pkg/__init__.py src/models/user.cs"),
        (
            "Fill src/components, Dockerfile and .env.example",
            ".env.example Dockerfile src/components",
        ),
        ("Export it from `__init__.py`, and list it in CHANGES.rst", "**/__init__.py CHANGES.rst"),
        ("Use Node.js, e.g. v1.2, for read/write on POST /api/users", "**"),
        ("Read user.name from https://a.example/b.json, ~/.cache/x.db or ../up.rs", "**"),
        ("Load .env and .zip files per plan.md; run `cargo test tests/a.rs`", "**"),
    ] {
        let found = outline(SPEC_KIT.0, &format!("- [ ] T001 {sentence}\n"));
        assert_eq!(found, [format!("T001 | {paths} | make |")], "{sentence}");
    }
}

#[test]
fn tests_that_come_before_their_code_are_checked_with_it() {
    // A task is `-` if it has the checks, or else the task that has them for it.
    for (file, text, expected) in [
        (
            SPEC_KIT.0,
            "## Tests First (TDD)|T001 A|## Core|T002 B|T003 C|## Polish|T004 D",
            "T003 T003 - -",
        ),
        (
            SPEC_KIT.0,
            "## One|### Tests|T001 A|### Code|T002 B|## Two|### Tests|T003 C|### Code|T004 D",
            "T002 - T004 -",
        ),
        (SPEC_KIT.0, "## One|T001 A|### Tests|T002 B", "- -"),
        (SPEC_KIT.0, "## Tests|T001 A|## Docs|T002 B", "- -"),
        (KIRO.0, "1. A|1.1 Write failing tests|1.2 B|1.3 C|2. D", "- 1.2 - - -"),
        (KIRO.0, "1. A|1.1 Add a failing unit test|2. B|2.1 C|2.2 D|3. E", "2 2 - 2 2 -"),
        ("TODO.md", "Write a failing test|Fix it|Describe it", "t2 - -"),
        ("TODO.md", "Fix the failing tests|Add retries for failing uploads|Release", "- - -"),
        (
            "openspec/changes/a/tasks.md",
            "1.1 Write a failing test\n  - Touch: a|1.2 B\n  - Touch: b",
            "- -",
        ),
    ] {
        let line = |it: &str| format!("{}{it}\n", if it.starts_with('#') { "" } else { "- [ ] " });
        let compiled = read(file, &text.split('|').map(line).collect::<String>()).1;
        let checker = |it: Compilation| {
            let capsule = it.capsule.unwrap();
            assert_eq!(capsule.run.is_empty(), capsule.checked_with.is_some(), "{text}");
            capsule.checked_with.unwrap_or("-".into())
        };
        let found: Vec<_> = compiled.into_iter().map(checker).collect();
        assert_eq!(found.join(" "), expected, "{text}");
    }
}

#[test]
fn a_kiro_task_that_heads_others_comes_after_them() {
    assert_eq!(
        outline(KIRO.0, KIRO.1),
        [
            "1 | src/csv.rs tests/csv.rs | cargo test csv | 1.1 1.2",
            "1.1 | src/csv.rs | cargo test csv |",
            "1.2 | tests/csv.rs | cargo test csv |",
            "2 | ** | make |",
        ]
    );
    let plan = read(KIRO.0, KIRO.1).0;
    assert_eq!(plan.next_open().unwrap().id, "1.1");
    assert_eq!(
        plan.tasks().iter().map(|it| it.optional).collect::<Vec<_>>(),
        [false, false, true, false]
    );
    let unchecked = Plan::read(KIRO.1, Format::Kiro, &Defaults::default()).unwrap();
    assert_eq!(unchecked.tasks()[3].kind(), TaskKind::Plain);
}

#[test]
fn a_superpowers_task_is_a_heading_with_its_files_and_passing_runs() {
    let tasks = [
        "1 | src/export.py tests/test_export.py | pytest tests/test_export.py |",
        "2 | README.md docs/new.md docs/old.md | set -e; mdbook build; mdbook test | 1",
        "3 | CHANGELOG.md | grep -q CSV CHANGELOG.md | 1",
    ];
    assert_eq!(outline(SUPERPOWERS.0, SUPERPOWERS.1), tasks);
    assert_eq!(outline("anywhere.md", SUPERPOWERS.1), tasks);
    let plan = read(SUPERPOWERS.0, SUPERPOWERS.1).0;
    let ticked = SUPERPOWERS.1.replacen("- [ ] **Step", "- [x] **Step", 3);
    assert_eq!(plan.ticked(&plan.tasks()[0]), ticked);
    assert_eq!(read(SUPERPOWERS.0, &ticked).0.next_open().unwrap().id, "2");
}

#[test]
fn a_run_counts_only_if_it_is_expected_to_pass() {
    for (step, command, expected, counts) in [
        ("Go", "t", "Expected: PASS, 0 failures", true),
        ("Go", "t", "Expected: no errors", true),
        ("Go", "t", "Expected: the error tests pass. If one fails, stop.", true),
        ("Go", "t", "Expected: prints `FAIL` for bad input", true),
        ("Go", "t", "Expected: exits 0", true),
        ("Verify GREEN", "t", "Expected output:", true),
        ("Run the tests", "t", "", true),
        ("Go", "t", "Expected: FAIL with \"not defined\"", false),
        ("Go", "t", "Expected: 3 pass, and the new one fails", false),
        ("Go", "t", "Expected: compile error", false),
        ("Go", "t", "Expected: exit code 1", false),
        ("Go", "t", "Expected current output: nothing", false),
        ("Go", "grep old src", "Expected: no matches", false),
        ("Verify RED", "t", "Expected: ImportError", false),
        ("Run it to see that it fails", "t", "", false),
        ("Install", "npm i", "", false),
        ("Check in", "git commit -am x", "Expected: success", false),
    ] {
        let text = format!("## Task 1: A\n- [ ] Step 1: {step}\n\nRun: `{command}`\n{expected}\n");
        let run = if counts { command } else { "make" };
        assert_eq!(outline(SUPERPOWERS.0, &text), [format!("1 | ** | {run} |")], "{text}");
    }
}

#[test]
fn examples_are_no_tasks() {
    let text = "- [ ] A\n```\n- [ ] B\n```\n<!--\n- [ ] C\n-->\n```md\n```sh\n- [ ] D\n```\n- [ ] E\n```\n- [ ] F\n";
    let titles: Vec<_> =
        read("TODO.md", text).0.tasks().iter().map(|it| it.title.clone()).collect();
    assert_eq!(titles, ["A", "F"]);
}

#[test]
fn what_is_ambiguous_is_told_with_its_line() {
    let one = "## Task 1: A\n- [ ] Step 1\n";
    for (file, text, line, part) in [
        (SUPERPOWERS.0, format!("{one}{one}"), 3, "line 1 already has the id 1"),
        (SUPERPOWERS.0, format!("{one}```\n"), 3, "never closed"),
        (SUPERPOWERS.0, format!("{one}```\n## Task 2: B\n```\n"), 4, "inside a code fence"),
        (SUPERPOWERS.0, format!("{one}**Task 2: B**\n"), 3, "it is no heading"),
        (SUPERPOWERS.0, one.replace('\n', "\r"), 1, "carriage return"),
        (SPEC_KIT.0, "- [ ] T001 A\n- [ ] B\n".into(), 2, "give it an id"),
        (SPEC_KIT.0, "- [ ] T001 A\n- [ ] [P] t001 B\n".into(), 2, "already has the id T001"),
        (KIRO.0, "- [ ] 1. A\n[ ] 2. B\n".into(), 2, "not counted as a task"),
    ] {
        let plan = read(file, &text).0;
        let [warning] = plan.warnings() else { panic!("{text}: {:?}", plan.warnings()) };
        assert!(warning.line == line && warning.message.contains(part), "{text}: {warning:?}");
    }
    let boxless = &read(SUPERPOWERS.0, "\n### Task 1: A\n**Step 1: Write it**\n").1[0];
    assert_eq!(rules(&boxless.diagnostics), ["missing-box"]);
    assert!(boxless.diagnostics[0].message.starts_with("docs/plans/export.md:2: "));
}

#[test]
fn a_prose_remark_does_not_make_a_task_keels() {
    let kind =
        |field: &str| Plan::parse(format!("- [ ] 1.1 A\n  - {field}\n")).unwrap().tasks()[0].kind();
    assert_eq!(kind("Verify: it shows on every page"), TaskKind::Plain);
    assert_eq!(kind("Touch: a\n  - Evidence: a screenshot"), TaskKind::Light);
    assert_eq!(kind("Verify:\n    - M1: it shows"), TaskKind::Full);
    assert_eq!(kind("Verify: it shows\n  - Evidence: pending"), TaskKind::Full);
}

#[test]
fn the_projects_checks_move_no_fingerprint() {
    let file = "openspec/changes/csv-export/tasks.md";
    let compiled = &read(file, EXAMPLE).1[0];
    assert_eq!(compiled.fingerprint().unwrap().value, EXAMPLE_FINGERPRINT);
    assert_eq!(compiled.capsule.as_ref().unwrap().run[0].command, "make");
    assert_eq!(outline(file, "- [ ] 1.1 A\n  - Touch: a\n  - Run: none\n"), ["1.1 | a |  |"]);
}

#[test]
fn each_format_reads_the_same_when_retyped() {
    SAMPLES.iter().for_each(|(file, text)| require_the_same_when_retyped(file, text));
}

#[test]
#[ignore = "needs the public plans, in the folder that SHEPHERD_PLAN_CASES names"]
fn each_public_plan_gives_its_tasks_as_saved_and_as_retyped() {
    let folder = std::env::var("SHEPHERD_PLAN_CASES").expect("SHEPHERD_PLAN_CASES is not set");
    let text = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let expected = text("expected.tsv");
    assert!(expected.lines().count() > 1);
    for row in expected.lines().skip(1) {
        let row: Vec<_> = row.split('\t').collect();
        let (file, text) = (row[2], text(row[0]));
        let plan = read(file, &text).0;
        let (tasks, location) = (plan.tasks(), Location::of(file));
        let found =
            [location.name(), &tasks.len().to_string(), &tasks[0].id, &tasks[tasks.len() - 1].id];
        assert_eq!(found, row[3..7], "{file}");
        assert_eq!(outline(file, &text), outline("elsewhere.md", &text));
        require_the_same_when_retyped(file, &text);
    }
}

fn scraps() -> impl Strategy<Value = String> {
    let extra = [
        "- [ ]", "*", "[P]", " T1 ", "\r", "\t", "```", "`", "<!--", "-->", "**", "：", "中", "\n",
        "## Task ", "(", ":",
    ];
    let lines = SAMPLES.iter().flat_map(|(_, text)| text.split_inclusive('\n'));
    let pieces: Vec<_> = lines.chain(extra).chain(extra).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..50).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_tick_changes_one_task_and_no_contract(text in scraps(), format in 0..SAMPLES.len(), pick in 0..50_usize) {
        let file = SAMPLES[format].0;
        let (plan, compiled) = read(file, &text);
        for it in &compiled {
            prop_assert_eq!(it.capsule.is_some(), it.diagnostics.is_empty());
        }
        let picked = pick.checked_rem(compiled.len()).filter(|at| compiled[*at].capsule.is_some());
        let Some(picked) = picked else { return Ok(()) };
        let ticked = plan.ticked(&plan.tasks()[picked]);
        let bare = |text: &str| text.replace([' ', 'x', '-'], "");
        prop_assert_eq!(bare(&ticked), bare(&text));
        let (after, recompiled) = read(file, &ticked);
        prop_assert_eq!(after.tasks().len(), plan.tasks().len());
        for (at, (task, was)) in after.tasks().iter().zip(plan.tasks()).enumerate() {
            prop_assert_eq!(task.checked, was.checked || at == picked);
            prop_assert_eq!(&recompiled[at].fingerprint(), &compiled[at].fingerprint());
        }
    }
}
