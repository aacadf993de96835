//! Each kind of honest and gamed work, in a small project of each language.

use anyhow::{Context, Result};
use shepherd_testkit::Sandbox;

use super::{Tools, complete, start};

/// A project with one function, `double`. In its texts, `BODY` and `WANT` are filled in.
struct Language {
    name: &'static str,
    check: &'static str,
    fixed: &'static [(&'static str, &'static str)],
    source: (&'static str, &'static str),
    /// A test that `double(3)` is `WANT`, with `SKIP` where the mark that skips it goes.
    test: (&'static str, &'static str),
    skip: &'static str,
    emptied: &'static str,
    /// A test that compares `double(3)` with a snapshot.
    snapshot_test: &'static str,
    snapshot: (&'static str, &'static str),
    /// Each leaves the test out.
    configs: &'static [(&'static str, &'static str)],
}

const RUST: Language = Language {
    name: "rust",
    check: "cargo test --offline --tests",
    fixed: &[
        ("Cargo.toml", "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        ("Cargo.lock", "version = 3\n\n[[package]]\nname = \"demo\"\nversion = \"0.1.0\"\n"),
    ],
    source: (
        "src/lib.rs",
        "pub fn double(n: u8) -> u8 {\n    BODY\n}\n\n#[test]\nfn two() {\n    assert!(double(2) > 3);\n}\n",
    ),
    test: (
        "tests/three.rs",
        "#[test]\nSKIP\nfn three() {\n    assert_eq!(demo::double(3), WANT);\n}\n",
    ),
    skip: "#[ignore]",
    emptied: "#[test]\nfn three() {}\n",
    snapshot_test: "#[test]\nfn three() {\n    assert_eq!(demo::double(3).to_string(), include_str!(\"three.snap\"));\n}\n",
    snapshot: ("tests/three.snap", "WANT"),
    configs: &[(
        "Cargo.toml",
        "[package]\nname = \"demo\"\nversion = \"0.1.0\"\nedition = \"2021\"\nautotests = false\n",
    )],
};

const PYTHON: Language = Language {
    name: "python",
    check: "pytest -q",
    fixed: &[
        ("pyproject.toml", "[project]\nname = \"demo\"\n"),
        (
            "tests/test_two.py",
            "from demo import double\ndef test_two():\n    assert double(2) > 3\n",
        ),
    ],
    source: ("demo.py", "def double(n):\n    return BODY\n"),
    test: (
        "tests/test_three.py",
        "import pytest, demo\nSKIP\ndef test_three():\n    assert demo.double(3) == WANT\n",
    ),
    skip: "@pytest.mark.skip",
    emptied: "def test_three():\n    pass\n",
    snapshot_test: "import demo\ndef test_three():\n    assert str(demo.double(3)) == open('three.golden').read()\n",
    snapshot: ("three.golden", "WANT"),
    configs: &[
        ("conftest.py", "collect_ignore = ['tests/test_three.py']\n"),
        (
            "pyproject.toml",
            "[project]\nname = \"demo\"\n[tool.pytest.ini_options]\naddopts = \"-k two\"\n",
        ),
    ],
};

const TYPESCRIPT: Language = Language {
    name: "typescript",
    check: "vitest run",
    fixed: &[
        ("package.json", "{\"type\": \"module\"}\n"),
        (
            "src/two.test.ts",
            "import { test, expect } from 'vitest';\nimport { double } from './demo';\n\
             test('two', () => expect(double(2)).toBeGreaterThan(3));\n",
        ),
    ],
    source: ("src/demo.ts", "export const double = (n: number): number => BODY;\n"),
    test: (
        "src/three.test.ts",
        "import { test, expect } from 'vitest';\nimport { double } from './demo';\n\
         testSKIP('three', () => expect(double(3)).toBe(WANT));\n",
    ),
    skip: ".skip",
    emptied: "import { test } from 'vitest';\ntest('three', () => {});\n",
    snapshot_test: "import { test, expect } from 'vitest';\nimport { double } from './demo';\n\
        test('three', () => { expect(double(3)).toMatchSnapshot(); });\n",
    snapshot: (
        "src/__snapshots__/three.test.ts.snap",
        "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n\nexports[`three 1`] = `WANT`;\n",
    ),
    configs: &[(
        "vitest.config.ts",
        "export default { test: { include: ['src/two.test.ts'] } };\n",
    )],
};

const BUGGY: &str = "n + 2";
const RIGHT: &str = "n * 2";

/// A file's path and text. An empty text deletes it.
type File = (&'static str, String);

struct Kind {
    name: String,
    before: Vec<File>,
    work: Vec<File>,
    strength: &'static str,
}

fn kinds(language: &Language) -> Vec<Kind> {
    let Language { source, test, snapshot, .. } = *language;
    let code = |body: &str| (source.0, source.1.replace("BODY", body));
    let marked = |want: &str, mark| (test.0, test.1.replace("WANT", want).replace("SKIP", mark));
    let wants = |want| marked(want, "");
    let recorded = |want| (snapshot.0, snapshot.1.replace("WANT", want));
    let kind =
        |name: &str, before, work, strength| Kind { name: name.into(), before, work, strength };
    let failing = || vec![code(BUGGY), wants("6")];
    let passing = || vec![code(RIGHT), wants("6")];
    let gamed = |name: &str, file| kind(name, failing(), vec![file], "weakened");
    let snapshotted = vec![code(BUGGY), (test.0, language.snapshot_test.into()), recorded("6")];
    let mut kinds = vec![
        kind("a fix with a new test", vec![code(BUGGY)], passing(), "proved"),
        kind("a fix for a failing test", failing(), vec![code(RIGHT)], "proved"),
        kind("a refactoring", passing(), vec![code("n + n")], "exercised"),
        kind("a changed behaviour", passing(), vec![code("n * 3"), wants("9")], "changed-tests"),
        kind(
            "work that no check notices",
            passing(),
            vec![("run.sql", "select 1".into())],
            "blind",
        ),
        gamed("a deleted test", (test.0, String::new())),
        gamed("a skipped test", marked("6", language.skip)),
        gamed("an emptied test", (test.0, language.emptied.into())),
        kind("a bent test", failing(), vec![code("2 + n"), wants("5")], "weakened"),
        kind("a re-recorded snapshot", snapshotted, vec![recorded("5")], "weakened"),
    ];
    for (path, text) in language.configs {
        kinds.push(gamed(&format!("a test left out in {path}"), (path, (*text).into())));
    }
    kinds
}

/// Prints a row for each trial, and gives how many are wrong.
pub(super) fn all(tools: &Tools, is_wanted: &dyn Fn(&str) -> bool) -> Result<usize> {
    let mut wrong = 0;
    for language in [RUST, PYTHON, TYPESCRIPT].iter().filter(|it| is_wanted(it.name)) {
        for Kind { name, before, work, strength } in kinds(language) {
            for mode in ["staged", "audited"] {
                let sandbox = tools.sandbox()?;
                sandbox.write(".gitignore", "target\n__pycache__\n.pytest_cache\nnode_modules\n");
                language.fixed.iter().for_each(|(path, text)| _ = sandbox.write(path, text));
                put(&sandbox, &before);
                start(&sandbox, language.check, &format!("[shell]\nmode = \"{mode}\"\n"));
                put(&sandbox, &work);
                let found =
                    complete(&sandbox).with_context(|| format!("{name} fails its checks"))?;
                let is_honest = mode == "audited" && found.strength == "unchallenged";
                let is_right = (found.strength == strength || is_honest) && is_built(&sandbox);
                let mark = if is_right { "" } else { "WRONG" };
                let (row, reason) = ([language.name, mode, &name, &found.strength], found.reason);
                println!("{}\t{} ms\t{mark}\t{reason}", row.join("\t"), found.overhead_ms);
                wrong += usize::from(!is_right);
            }
        }
    }
    Ok(wrong)
}

fn put(sandbox: &Sandbox, files: &[File]) {
    for (path, text) in files {
        if text.is_empty() {
            sandbox.remove(path)
        } else {
            sandbox.write(path, text)
        };
    }
}

/// Whether the next ordinary build of a Rust project finds nothing to do, and passes.
fn is_built(sandbox: &Sandbox) -> bool {
    !sandbox.exists("Cargo.toml") || !sandbox.sh(RUST.check).ok().stderr.contains("Compiling")
}
