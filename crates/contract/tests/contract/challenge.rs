//! Which variants a piece of work gives, and what their results mean.

use proptest::prelude::*;
use shepherd_contract::challenge::Strength::*;
use shepherd_contract::challenge::Variant::{Broken, Control, OldSource, OldTests};
use shepherd_contract::challenge::*;
use shepherd_policy::RepoPath;

/// Each file is its path, its old text and its new one. An empty text is no file.
fn variants(files: &[(&str, &str, &str)], command: &str) -> Variants {
    let version = |text: &str| {
        (!text.is_empty()).then(|| FileVersion { kind: FileKind::Plain, bytes: text.into() })
    };
    let revision = |(path, old, new): &(&str, &str, &str)| Revision {
        path: RepoPath::new(path).unwrap(),
        old: version(old),
        new: version(new),
    };
    let work: Vec<_> = files.iter().map(revision).collect();
    Variants::of(&work, &default_tests().unwrap(), true, &[command.into()]).unwrap()
}

fn texts(variants: &Variants, variant: Variant) -> Vec<String> {
    let text = |file: &Option<FileVersion>| {
        String::from_utf8(file.clone().map(|file| file.bytes).unwrap_or_default()).unwrap()
    };
    variants.edits(variant).iter().map(|(path, file)| format!("{path}={}", text(file))).collect()
}

fn decided(work: &Variants, is_copy: bool, failing: &[Variant]) -> (Strength, Vec<Variant>) {
    let found = decide(work, is_copy, &mut |variant| {
        let passed = !failing.contains(&variant);
        Ok(VariantRun { variant, passed, duration_ms: 0, output: String::new() })
    });
    (found.strength, found.variants.iter().map(|run| run.variant).collect())
}

const SOURCE: (&str, &str, &str) = ("src/a.py", "old", "new");
const TEST: (&str, &str, &str) = ("tests/test_a.py", "old", "new");

#[test]
fn results_give_a_strength_in_three_runs_at_most() {
    let (both, source, test) = (&[SOURCE, TEST][..], &[SOURCE][..], &[TEST][..]);
    let all = [OldTests, OldSource, Broken, Control];
    let cases: [(_, _, &[_], _, &[_]); 14] = [
        (both, false, &[OldSource], Proved, &[OldTests, OldSource]),
        (source, false, &[OldSource], Proved, &[OldSource, Control]),
        (both, false, &[OldTests, OldSource], ChangedTests, &[OldTests, OldSource, Control]),
        (both, false, &[Broken], Exercised, &[OldTests, OldSource, Broken]),
        (test, false, &[Broken], Exercised, &[OldTests, Broken]),
        (source, false, &[], Blind, &[OldSource, Broken]),
        (both, false, &[OldTests], Weakened, &[OldTests, OldSource]),
        (test, false, &[OldTests], Weakened, &[OldTests, Control]),
        (&[("a.py", "old", "")], false, &[], Blind, &[OldSource]),
        (source, false, &all, Unchallenged, &[OldSource, Control]),
        (test, false, &all, Unchallenged, &[OldTests, Control]),
        // Checks that pass on a spoilt copy may have read the real tree.
        (source, true, &[], Unchallenged, &[OldSource, Broken]),
        (both, true, &[OldTests], Unchallenged, &[OldTests, OldSource, Broken]),
        (both, true, &[OldTests, Broken], Weakened, &[OldTests, OldSource, Broken]),
    ];
    for (files, is_copy, failing, strength, runs) in cases {
        let found = decided(&variants(files, "pytest"), is_copy, failing);
        assert_eq!(found, (strength, runs.to_vec()), "{files:?} {is_copy} {failing:?}");
    }
    let mut only_tests = variants(test, "pytest");
    only_tests.may_change_only_tests = true;
    assert_eq!(decided(&only_tests, false, &[OldTests]).0, ChangedTests);
}

#[test]
fn a_manifest_is_spoilt_only_if_nothing_else_can_be() {
    let files = [("Cargo.lock", "old", "new"), SOURCE, TEST];
    for (files, spoilt) in [(&files[..], SOURCE.0), (&files[..1], "Cargo.lock")] {
        let work = variants(files, "");
        assert_eq!(Vec::from_iter(work.edits(Broken).keys().map(RepoPath::as_str)), [spoilt]);
    }
}

#[test]
fn test_files_are_known_by_their_names() {
    let tests = default_tests().unwrap();
    let is_test = |path: &str| tests.contains(&RepoPath::new(path).unwrap());
    let yes = "tests/a.rs src/tests.rs pkg/a_test.go src/a.test.ts src/__snapshots__/a.ts.snap \
        conftest.py pytest.ini vitest.config.mts src/test/java/A.java a/FooTest.kt spec/a_spec.rb \
        pkg/testdata/in.txt .config/nextest.toml suite.sh";
    let no = "src/lib.rs src/contest.py latest.ts Cargo.toml src/attest/a.go docs/testing.md";
    assert_eq!(yes.split(' ').find(|path| !is_test(path)), None);
    assert_eq!(no.split(' ').find(|path| is_test(path)), None);
}

#[test]
fn a_new_runner_config_is_taken_out_unless_the_checks_are_the_new_tests() {
    let files = [("conftest.py", "", "skip"), ("tests/test_new.py", "", "new")];
    assert_eq!(
        texts(&variants(&files, "pytest"), OldTests),
        ["conftest.py=", "tests/test_new.py="]
    );
    assert!(texts(&variants(&files, "pytest tests/test_new.py"), OldTests).is_empty());
    assert!(texts(&variants(&files[1..], "pytest"), OldTests).is_empty());
}

#[test]
fn a_file_that_holds_source_and_tests_is_taken_apart() {
    for (path, shape) in [
        ("src/a.rs", "fn a() { S }\n#[cfg(test)]\nmod tests {\n    \"\n}\n\";\n    T\n}\n"),
        ("src/a.rs", "fn a() { S }\n#[T]\n#[test]\nfn t() {\n}\n"),
        ("package.json", r#"{"scripts":{"build":"S","test:unit":"T"}}"#),
        ("pyproject.toml", "name = \"S\"\n\n[tool.pytest.ini_options]\naddopts = \"T\"\n"),
        ("Cargo.toml", "[package]\nname = \"S\"\nautotests = \"T\"\n"),
        ("setup.cfg", "[metadata]\nname = S\n[tool:pytest]\naddopts = T\n"),
        ("Makefile", "all:\n\tS\ntest: all\n\tT\n"),
    ] {
        let text = |source, tests| shape.replace('S', source).replace('T', tests);
        let shown = |source, tests| vec![format!("{path}={}", text(source, tests))];
        let made = |source, tests| {
            let work = variants(&[(path, &text("old", "old"), &text(source, tests))], "");
            (texts(&work, OldTests), texts(&work, OldSource))
        };
        assert_eq!(made("new", "new"), (shown("new", "old"), shown("old", "new")));
        assert_eq!(made("old", "new"), (shown("old", "old"), vec![]));
        assert_eq!(made("new", "old"), (vec![], shown("old", "old")));
    }
}

#[test]
fn tests_that_cannot_be_taken_out_of_a_source_file_prove_nothing() {
    let nested = ("a.rs", "mod a {\n    #[test]\n    fn t() { f() }\n}\n", "mod a {}\n");
    assert_eq!(decided(&variants(&[nested], "cargo test"), false, &[OldSource]).0, Unchallenged);
    let doctest = [("a.py", ">>> f()\n2\n", ">>> f()\n1\n")];
    for (command, strength) in [("pytest --doctest-modules", Unchallenged), ("pytest", Proved)] {
        assert_eq!(decided(&variants(&doctest, command), false, &[OldSource]).0, strength);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_changed_line_of_a_rust_file_is_undone_by_some_variant(
        lines in prop::collection::vec(prop::sample::select(
            &["#[cfg(test)]", "#[test]", "mod a {", "}", "use a;", "    b", "/// é", "#[a]", ""][..]
        ), 0..12),
        at in 0..12_usize,
    ) {
        let mut changed = lines.clone();
        changed.insert(at.min(lines.len()), "    new");
        let (old, new) = (lines.join("\n") + "\n", changed.join("\n") + "\n");
        let work = variants(&[("a.rs", &old, &new)], "");
        let undone = [texts(&work, OldTests), texts(&work, OldSource)].concat();
        prop_assert!(undone.iter().any(|text| !text.contains("new")));
    }
}
