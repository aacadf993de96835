//! Whole runs on projects with real tests, with the set-up that `shepherd init` suggests.

use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::{self, Rest};

use super::{Kit, main_agent};

const LOCAL_CONFIG: &str = ".shepherd/shepherd.local.toml";
const PLAN: &str = "openspec/changes/c/tasks.md";

/// One task, in a lane of its own: its `Touch`, its `Run`, and the shell text that does it.
type Task<'a> = [&'a str; 3];

/// Gives `project` a plan of `tasks`, and opens its run.
fn open(project: &Sandbox, tasks: &[Task<'_>]) {
    let lanes = tasks.iter().zip(1..).map(|([touch, run, _], n)| {
        format!("## {n}. Lane {n}\n- [ ] {n}.1 Do part {n}\n  - Touch: {touch}\n  - Run: {run}\n\n")
    });
    project.write(PLAN, lanes.collect::<String>());
    main_agent(project).sh("shepherd run open c").ok();
}

fn lead(project: &Sandbox, tasks: &[Task<'_>]) -> Rest {
    main_agent(project).lead(&|brief| {
        let mut numbered = tasks.iter().zip(1..);
        let task = numbered.find(|(_, n)| brief.contains(&format!("c#{n}.1")));
        task.map_or("false", |([.., work], _)| work).to_owned()
    })
}

/// Adds to the config the very lines that `shepherd init` prints.
fn take_suggestion(project: &Sandbox) {
    let told = project.shepherd(&["init"]).ok().stdout;
    let lines = told.lines().map(str::trim).skip_while(|line| *line != "[lanes]").take(2);
    let lines: String = lines.flat_map(|line| [line, "\n"]).collect();
    assert!(lines.contains("setup = ["), "{told}");
    project.write(LOCAL_CONFIG, lines);
}

/// Requires that the run closes with one writer for each task and proved checks, leaving nothing.
fn close(project: &Sandbox, tasks: &[Task<'_>]) -> Rest {
    take_suggestion(project);
    open(project, tasks);
    let rest = lead(project, tasks).closed();
    assert_eq!(rest.writers.len(), tasks.len(), "{:#?}", rest.writers);
    assert_eq!(rest.did.matches("checks are proved").count(), tasks.len(), "{}", rest.did);
    assert_eq!(
        project.sh("git status --short; ls .shepherd/lanes").ok().stdout,
        "",
        "{}",
        rest.did
    );
    rest
}

const PYTHON: &[(&str, &str)] = &[
    (".gitignore", "__pycache__\n.venv\n*.egg-info\n"),
    (
        "pyproject.toml",
        "[project]\nname = \"demo\"\nversion = \"1.0\"\nrequires-python = \">=3.9\"\n\n\
         [project.optional-dependencies]\ntest = [\"pytest\"]\n\n\
         [build-system]\nrequires = [\"setuptools\"]\nbuild-backend = \"setuptools.build_meta\"\n",
    ),
    ("src/demo/__init__.py", "def one():\n    return 1\n"),
    ("tests/test_one.py", "import demo\n\ndef test_one():\n    assert demo.one() == 1\n"),
];
const ADD_TWO: &str = "echo 'TWO = 2' > src/demo/two.py
    printf 'from demo.two import TWO\\ndef test_two(): assert TWO == 2\\n' > tests/test_two.py";
const ADD_SIX: &str = "echo 'SIX = 6' > src/demo/six.py
    printf 'from demo.six import SIX\\ndef test_six(): assert SIX == 6\\n' > tests/test_six.py";
const PIP_INSTALL: &str = "python3 -m venv .venv && .venv/bin/pip install -q -e '.[test]'";

fn python_tasks(run: &str) -> [Task<'_>; 2] {
    [
        ["src/demo/two.py, tests/test_two.py", run, ADD_TWO],
        ["src/demo/six.py, tests/test_six.py", run, ADD_SIX],
    ]
}

pub(super) fn python_with_pip(kit: &Kit) {
    close(&kit.project(PYTHON, PIP_INSTALL), &python_tasks(".venv/bin/pytest -q"));
}

pub(super) fn python_with_uv(kit: &Kit) {
    close(&kit.project(PYTHON, "uv sync --extra test"), &python_tasks("uv run pytest -q"));
}

/// The user's shell has the main tree's environment active, and the lane deletes a function.
pub(super) fn an_editable_install_lands_no_broken_work(kit: &Kit) {
    let mut project = kit.project(PYTHON, "uv sync --extra test");
    let path = project.sh("printf %s \"$PWD/.venv/bin:$PATH\"").ok().stdout;
    let environment = project.path(".venv");
    project.set_env("PATH", path).set_env("VIRTUAL_ENV", environment);
    let task = |work| [["src/**", "pytest -q", work]];
    open(&project, &task(""));
    lead(&project, &task(": > src/demo/__init__.py")).asks(&["main tree", "editable install"]);
    project.sh("pytest -q").ok();

    take_suggestion(&project);
    let rest = lead(&project, &task("echo 'one = lambda: 1' > src/demo/__init__.py")).closed();
    assert!(rest.writers.concat().contains("failed"), "{:#?}", rest.writers);
    project.sh("grep lambda src/demo/__init__.py && pytest -q").ok();
}

const PNPM: &[(&str, &str)] = &[
    (".gitignore", "node_modules\n"),
    ("pnpm-workspace.yaml", "packages:\n  - packages/*\n"),
    (
        "package.json",
        r#"{"private": true, "type": "module", "scripts": {"test": "vitest run", "prepare": "husky"},
            "lint-staged": {"*.js": "sed -i s/UNTIDY/tidy/"},
            "devDependencies": {"vitest": "2.1.9", "husky": "9.1.7", "lint-staged": "15.2.10"}}"#,
    ),
    (".husky/pre-commit", "lint-staged\n"),
    ("packages/core/package.json", r#"{"name": "core", "type": "module", "main": "index.js"}"#),
    ("packages/core/index.js", "export const one = 1;\n"),
    (
        "packages/app/package.json",
        r#"{"name": "app", "type": "module", "dependencies": {"core": "workspace:*"}}"#,
    ),
    (
        "packages/app/one.test.js",
        "import { test, expect } from 'vitest';\nimport { one } from 'core';\n\
         test('one', () => expect(one).toBe(1));\n",
    ),
];

pub(super) fn pnpm_workspace(kit: &Kit) {
    let project = kit.project(PNPM, "pnpm install");
    let two = "echo 'export const two = 2; // UNTIDY' >> packages/core/index.js
        sed 's/one/two/g; s/(1)/(2)/' packages/app/one.test.js > packages/app/two.test.js";
    let six = "echo 'export const six = 6;' > packages/app/six.js
        sed 's/one/six/g; s/(1)/(6)/; s|core|./six.js|' packages/app/one.test.js > packages/app/six.test.js";
    let tasks = [
        ["packages/core/index.js, packages/app/two.test.js", "pnpm test", two],
        ["packages/app/six.js, packages/app/six.test.js", "pnpm test", six],
    ];
    let told = close(&project, &tasks).did;
    project.sh("git show HEAD:packages/core/index.js").ok().has("// tidy");

    // The line that was given does keep vitest out of a lane.
    let line = told.split('`').find(|quoted| quoted.starts_with("test: ")).unwrap_or_default();
    project.write(".shepherd/lanes/c/x/lane.test.js", "throw 'collected';\n");
    project.sh("pnpm test").code(1).has("lane.test.js");
    let config =
        format!("import {{ configDefaults }} from 'vitest/config';\nexport default {{ {line} }};");
    project.write("vitest.config.js", config).sh("pnpm test").ok();
}

pub(super) fn cargo_workspace(kit: &Kit) {
    let package = |name: &str, needs: &str| {
        format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n\n[dependencies]\n{needs}\n")
    };
    let (base, app) = (package("base", "itoa = \"1\""), package("app", "base.path = \"../base\""));
    let files = [
        (".gitignore", "/target\n"),
        ("Cargo.toml", "[workspace]\nmembers = [\"base\", \"app\"]\nresolver = \"2\"\n"),
        ("base/Cargo.toml", &base),
        ("base/src/lib.rs", "pub fn one() -> String { itoa::Buffer::new().format(1).into() }\n"),
        ("app/Cargo.toml", &app),
        ("app/src/lib.rs", "pub use base::one;\n"),
    ];
    let work = |name: &str| {
        format!(
            "echo 'pub const NEW: u8 = 2;' >> {name}/src/lib.rs; mkdir {name}/tests
             echo '#[test] fn new() {{ assert_eq!({name}::NEW, 2) }}' > {name}/tests/new.rs"
        )
    };
    let (base, app, run) = (work("base"), work("app"), "cargo test --workspace");
    close(&kit.project(&files, "cargo test"), &[["base/**", run, &base], ["app/**", run, &app]]);
}

/// Two lanes each add a line to a file that git stores as something else, which begins with `stored`.
fn filtered(kit: &Kit, set_up: &str, stored: &str) -> Sandbox {
    let mut project = kit.tools.sandbox(&kit.binary, &[("a.bin", "plain\n"), ("b.bin", "plain\n")]);
    project.sh(set_up).ok();
    stand_in::init(&mut project);
    project.script(".git/hooks/pre-commit", "#!/bin/sh\ngit diff --cached --stat | grep bin\n");
    let tasks = [
        ["a.bin", "grep plain b.bin && grep more a.bin && git diff --stat", "echo more >> a.bin"],
        ["b.bin", "grep plain a.bin && grep more b.bin && git status", "echo more >> b.bin"],
    ];
    open(&project, &tasks);
    let rest = lead(&project, &tasks).closed();
    assert_eq!(rest.did.matches("checks are proved").count(), 2, "{}", rest.did);
    for file in ["a.bin", "b.bin"] {
        assert_eq!(project.read(file), "plain\nmore\n");
        project.sh(&format!("git cat-file blob HEAD:{file}")).ok().has(stored).lacks("plain");
    }
    assert_eq!(
        project.sh("git status --short; ls .shepherd/lanes").ok().stdout,
        "",
        "{}",
        rest.did
    );
    project
}

pub(super) fn with_lfs(kit: &Kit) {
    filtered(kit, "git lfs install && git lfs track '*.bin'", "oid sha256").sh("git lfs fsck").ok();
}

pub(super) fn with_git_crypt(kit: &Kit) {
    let rule = "*.bin filter=git-crypt diff=git-crypt";
    filtered(kit, &format!("git-crypt init && echo '{rule}' > .gitattributes"), "GITCRYPT");
}

pub(super) fn with_pre_commit(kit: &Kit) {
    let config = "repos:\n- repo: local\n  hooks:\n  - id: no-todo\n    name: no-todo\n    \
        language: pygrep\n    entry: TODO\n    files: txt$\n";
    let project = kit.project(&[(".pre-commit-config.yaml", config)], "pre-commit install");
    open(&project, &[["a.txt", "grep done a.txt", ""]]);
    let work = |brief: &str| match brief.contains("a.txt:1:done TODO") {
        true => "echo done > a.txt".into(),
        false => "echo done TODO > a.txt".into(),
    };
    assert_eq!(main_agent(&project).lead(&work).closed().writers.len(), 2);
    assert_eq!(project.read("a.txt"), "done\n");
}
