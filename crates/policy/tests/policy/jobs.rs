//! Job lines, as people and models type them.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use shepherd_policy::{Job, JobError, Label, Reader, Reading};

fn scope(prompt: &str) -> Option<Vec<String>> {
    Job::from_prompt(prompt).unwrap_or_else(|error| panic!("{prompt:?}: {error}")).scope
}

/// A prompt for one of the user's own agents, in a work tree that has `src` and `profile`.
fn for_any_agent(prompt: &str) -> Reading {
    let exists = |path: &str| ["src", "profile"].contains(&path);
    Job::read(prompt, Reader { needs_job: false, exists: &exists }).unwrap()
}

#[test]
fn for_any_other_agent_a_line_counts_only_if_it_is_plainly_paths() {
    for value in ["src", "src/a", "new/", "a.rs", "*.{ts,tsx}", ".env", "docs/my notes.md", "none"]
    {
        let Reading { job, unread } = for_any_agent(&format!("Scope: {value}"));
        assert!(job.scope.is_some() && unread.is_none(), "{value}");
    }
    for prompt in [
        "Scope: small",
        "Scope: `small`",
        "Scope: src, billing",
        "Scope: read/write",
        "Scope: v1.2",
        "Scope: no limits",
        "Scope: origin/main..HEAD",
        "Scope: https://example.com/a",
        "Scope: git diff main...HEAD. Report as usual.",
        "Scope: src/** (except src/gen)",
        "Scope:\n- src/\n  - a.rs",
        "Scope: a/**\nScope: b/**\nScope: a/**",
        "```yaml\nscope: profile\n```",
        "```\nScope: src/** but not tests\n```",
        "Task: csv#1.1\n```\nScope: src/**\n```",
        "## Scope\nThe parser, and no more.",
        "Add tests. Scope: tests/**",
        "> Scope: tests/**",
        "Scopes: tests/**",
        "scope = tests/**",
        "Your scope is tests/** only.",
    ] {
        let Reading { job, unread } = for_any_agent(prompt);
        assert!(job.scope.is_none() && unread.is_some(), "{prompt}: {job:?}");
    }
    for prompt in ["Out of scope: src/**", "Mind the scope of src/a.rs", "A telescope: big/small"] {
        assert_eq!(for_any_agent(prompt), Reading::default(), "{prompt}");
    }
}

#[test]
fn these_all_name_the_same_two_entries() {
    for prompt in [
        "Scope: src/export/**, tests/export.rs",
        "\u{feff}scope:src/export/**,tests/export.rs,",
        "Scope : src/export/**; tests/export.rs.",
        "**Scope: src/export/**, tests/export.rs**",
        "Scope: **src/export/**, tests/export.rs**",
        "`Scope: src/export/**, tests/export.rs`",
        "Scope: `src/export/**` `tests/export.rs`",
        "Scope: `src/export/**`, and `tests/export.rs`.",
        "Scope: src/export/**, and tests/export.rs",
        "Scope: src/export/** and tests/export.rs",
        "Scope: `src/export/**` & `tests/export.rs`",
        "Scope: “src/export/**”, ‘tests/export.rs’",
        "Scope：src/export/**，\u{a0}tests/export.rs",
        "Do it.\rScope: src/export/**, tests/export.rs\rThanks",
        "Scope: src/export/** (new, for now), tests/export.rs::csv [add cases]",
        "## Scope\n\n- `src/export/**` - the exporter, in full\n- tests/export.rs: its tests\n\n## Steps",
        "**Scope**\nsrc/export/** (new)\ntests/export.rs",
        "## Scope\nAll of the export.\n\nScope: src/export/**, tests/export.rs",
        "2. Scope: src/export/**, tests/export.rs",
        "Scope:\n- src/export/**\n- `tests/export.rs`\n\n- then test it",
        "## Scope:\n\n1. src/export/**\n2. tests/export.rs\n",
        "- Scope:\n  - src/export/**\n  - tests/export.rs\n- Justify-New: the old one goes",
        "Scope:\n- src/export/**\n\n- tests/export.rs\n\nThanks",
        "- Scope:\n  - src/export/**\n  - tests/export.rs\n- Goal: an export\n  - as CSV",
        "Scope:\nsrc/export/**\ntests/export.rs\nBe brief.",
        "Scope:\n\n  src/export/**, `tests/export.rs`\n**Steps:**\n- test it",
        "Scope:\n```text\nsrc/export/**\ntests/export.rs\n```\n- test it\nScope: the rest is prose",
        "Scope: src/export/**,\n       tests/export.rs\nnotes.md",
        "Scope: src/export/**, tests/export.rs,\nThen read notes.md",
        "Scope: [src/export/**, tests/export.rs]",
        "Scope: [\"src/export/**\", \"tests/export.rs\"]",
        "Scope: [\n  \"src/export/**\",\n  \"tests/export.rs\"\n]",
        "Scope: src/export/**, [export.rs](tests/export.rs#L10-L40)",
        "Scope: src/export/**, `tests/export.rs:10-40`",
        "```\nScope: src/export/**, tests/export.rs\n```",
        "~~~\nScope: old/**\n~~~\nScope: src/export/**, tests/export.rs",
        "Scope: src/export/**, tests/export.rs\nAgain:\nScope: src/export/**, tests/export.rs",
    ] {
        assert_eq!(
            scope(prompt).unwrap_or_default(),
            ["src/export/**", "tests/export.rs"],
            "{prompt}"
        );
    }
}

#[test]
fn an_odd_path_stays_whole() {
    for entry in [
        "docs/my notes.md",
        "docs/my notes/a.md",
        "docs/report (final).md",
        "docs/it's.md",
        "src/{a,b}/**",
        "app/(auth)/[id]/page.tsx",
        "[id]",
        "[...slug]",
        "[[...slug]]",
        "[lang]/blog/[slug]",
        "logs/12:30",
        "**",
        "**/gen/**",
        "**/*.rs",
        ".",
        "Makefile",
        "café.md",
    ] {
        assert_eq!(scope(&format!("Scope: {entry}")).unwrap(), [entry]);
    }
    assert_eq!(scope("Scope: `a, b and c.md`").unwrap(), ["a, b and c.md"]);
    for nothing in ["None.", "no changes", "read-only, no edits"] {
        assert_eq!(scope(&format!("Scope: {nothing}")), Some(Vec::new()), "{nothing}");
    }
    assert_eq!(scope("Scope:\n- a.rs\n  - add the parser\n- b.rs").unwrap(), ["a.rs", "b.rs"]);
}

#[test]
fn prose_names_no_job() {
    for prompt in [
        "Scope: the whole export feature",
        "Scope: Only the parser. Do not touch the tests.",
        "Task: fix the parser\nReview: all of it\nLane: the left one",
        "Out of scope: src/import/**",
        "Mind the Scope: src/**",
        "Scope:\nWhatever it takes.",
        "Scope:\n- Review the auth flow\n  - login\n  - expired tokens",
        "Scope:\n```\nfn main() {}\n```\n- src/a.rs",
    ] {
        assert_eq!(Job::from_prompt(prompt), Ok(Job::default()), "{prompt}");
    }
}

#[test]
fn what_could_be_read_two_ways_is_an_error() {
    for value in [
        "src/a.rs src/b.rs",
        "src/export and not tests/export.rs",
        "src/a src/b",
        "src !src/gen",
        "src/**, not src/gen",
        "src/**, but not src/gen",
        "src/**; exclude src/gen",
        "src/**, without tests",
        "\n- src/**\n- Off limits:\n- src/gen",
        "src/export read only",
        "src/export (except gen)",
        "src/** except src/gen",
        "the files in src/export",
        "src/export. Nothing else",
        "`src/export/**` - read only",
    ] {
        let job = Job::from_prompt(&format!("Scope: {value}"));
        assert!(matches!(job, Err(JobError::Ambiguous(_))), "{value}: {job:?}");
    }
    for indent in ["  ", "\t"] {
        let job = Job::from_prompt(&format!("Scope:\n- src/\n{indent}- a.rs"));
        assert_eq!(job, Err(JobError::Nested("a.rs".into())));
    }
    assert_eq!(Job::from_prompt("Scope: a/**\nScope: b/**"), Err(JobError::Repeated("Scope")));
    assert_eq!(Job::from_prompt("Task: a#1\nTask: a#2"), Err(JobError::Repeated("Task")));
}

#[test]
fn only_beside_a_path_changes_nothing() {
    for value in ["only src/a.rs", "src/a.rs only.", "ONLY `src/a.rs`"] {
        let found = for_any_agent(&format!("Scope: {value}")).job.scope;
        assert_eq!(found, Some(vec!["src/a.rs".to_owned()]), "{value}");
    }
    assert_eq!(for_any_agent("Scope: read only").job.scope, Some(Vec::new()));
    assert_eq!(for_any_agent("Scope: profile only").job.scope, None);
}

#[test]
fn a_task_may_be_quoted_or_followed_by_its_title() {
    for prompt in ["Task: csv#1.1", "- **Task:** `csv#1.1`.", "task: csv#1.1: Export bookmarks"] {
        assert_eq!(Job::from_prompt(prompt).unwrap().task, "csv#1.1".parse().ok(), "{prompt}");
    }
    assert_eq!(Job::from_prompt("Task: ../other#1").unwrap().task, None);
}

#[test]
fn a_label_is_found_only_whole() {
    let label = Label::new([0, 1, 2, 0xab, 0xcd, 0xef]);
    assert_eq!(Label::find("job_1, then /root/job_000102abcdef_2"), Some(label));
    assert_eq!(Label::find("job_000102abcdef0"), None);
}

proptest! {
    #![proptest_config(crate::seeded(1_000))]

    #[test]
    fn decoration_changes_nothing(
        entries in subsequence(vec!["src/**", "!src/gen", "{a,b}/*.rs", "my notes.md", "[id]/é.tsx", "lib/"], 1..5),
        lead in select(vec!["", "  ", "\t", "- ", "* ", "### ", "1. "]),
        label in select(vec!["Scope: ", "SCOPE:", "**Scope:** ", "**Scope**: ", "scope:\t"]),
        quote in select(vec!["", "`", "\"", "'"]),
        comma in select(vec![",", ", ", " , ", "; "]),
        end in select(vec!["\n", "\r\n", "  \n"]),
    ) {
        let list: Vec<_> = entries.iter().map(|entry| format!("{quote}{entry}{quote}")).collect();
        let prompt = format!("Add the export.{end}{end}{lead}{label}{}{end}Be brief.", list.join(comma));
        // A name with a space in it is plainly a path only where there is such a file.
        let plain = scope(&prompt).filter(|_| !entries.contains(&"my notes.md"));
        prop_assert_eq!(for_any_agent(&prompt).job.scope, plain, "{}", prompt);
        prop_assert_eq!(scope(&prompt).unwrap_or_default(), entries, "{}", prompt);
    }

    #[test]
    fn a_scope_line_never_refuses_another_agent_nor_frees_it_in_silence(
        before in select(vec!["", "Do it. ", "> ", "- ", "## ", "```\n", "~~~yaml\n", "Task: a#1\n```\n"]),
        parts in prop::collection::vec("src|a/b|\\.rs|small|not |and |\nScope: |```|\\*\\*|[-`\"“”’(){},;:é \n]", 0..12),
    ) {
        let prompt = format!("{before}Scope: {}", parts.concat());
        let Reading { job, unread } = for_any_agent(&prompt);
        prop_assert!(job.scope.is_some() || unread.is_some(), "{}", prompt);
    }

    #[test]
    fn any_text_reads_alike_with_either_line_end(
        parts in prop::collection::vec("Scope:|Task:|and |```|\\*\\*|[-`\"'{},;#./aé \n\\[\\]]", 0..24)
    ) {
        let prompt = parts.concat();
        prop_assert_eq!(Job::from_prompt(&prompt), Job::from_prompt(&prompt.replace('\n', "\r\n")));
    }
}

#[test]
fn only_a_reason_justifies_a_duplicate() {
    let reason = |text| Job::from_prompt(&format!("Justify-New:{text}")).unwrap().justify_new;
    for text in ["", " none", " `None`.", " n/a", " -", " <reason>", "\n- Scope: src"] {
        assert_eq!(reason(text), None, "{text}");
    }
    for text in [" none of them is async", "\n- none of them is async"] {
        assert_eq!(reason(text).as_deref(), Some("none of them is async"), "{text}");
    }
}

#[test]
fn run_lines_give_commands_and_prose_gives_none() {
    for (typed, checks) in [
        ("Run: go test ./...", &["go test ./..."][..]),
        ("- **Run:** `make`, then `make test` and see that it passes\r", &["make", "make test"]),
        ("run: pytest .\nRun: cargo test (must pass).", &["pytest .", "cargo test"]),
        ("Run: make && (cd web; npm test)", &["make && (cd web; npm test)"]),
        ("Run:\n- make\n- `make test`\n- Task: none", &["make", "make test"]),
        (
            "Run:\n\n```sh\nmake\nmake test\n```\nRun: ruff check",
            &["set -e\nmake\nmake test", "ruff check"],
        ),
        ("Run: `pytest -k new`\nExpected: FAIL\n\nRun: `pytest`\nExpected: PASS", &["pytest"]),
        ("Run: the tests before you finish", &[]),
        ("Run: <command>\nRun: none\nRun:", &[]),
        ("```yaml\nrun: rm -r build\n```", &[]),
    ] {
        let job = Job::from_prompt(&format!("Scope:\n- src/**\n{typed}")).unwrap();
        assert_eq!(job.checks, checks, "{typed}");
        assert_eq!(job.scope, Some(vec!["src/**".to_owned()]), "{typed}");
        assert_eq!(Job::from_prompt(&job.lines().join("\n")).unwrap(), job);
    }
}
