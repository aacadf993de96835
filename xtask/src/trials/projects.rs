//! Small projects with real dependencies, which must come out the same fenced as bare.

use std::collections::BTreeSet;

use shepherd_testkit::Sandbox;

use super::{Kit, main_agent, undisturbed};

pub(crate) struct Project {
    pub(crate) files: &'static [(&'static str, &'static str)],
    scope: &'static str,
    /// Each runs with empty caches, and then all run again.
    steps: &'static [&'static str],
    /// Breaks the code, and runs the tests.
    failing: &'static str,
}

pub(crate) const RUST: Project = Project {
    files: &[
        (".gitignore", "/target\n"),
        (
            "Cargo.toml",
            "[package]\nname = \"demo\"\nedition = \"2021\"\n\n[dependencies]\n\
             anyhow = \"1\"\nitoa = \"1\"\nmemchr = \"2\"\nsemver = \"1\"\n",
        ),
        (
            "src/lib.rs",
            "/// ```\n/// assert_eq!(demo::major(\"7.0.1\").unwrap(), \"7\");\n/// ```\n\
             pub fn major(text: &str) -> anyhow::Result<String> {\n    \
                 Ok(itoa::Buffer::new().format(semver::Version::parse(text)?.major).into())\n}\n",
        ),
    ],
    scope: "src/**, Cargo.toml, Cargo.lock",
    steps: &[
        "cargo build",
        "cargo add hex@0.4",
        "cargo test",
        "cargo clean -p demo && cargo check",
    ],
    failing: "sed -i 's/?.major/?.minor/' src/lib.rs && cargo test",
};

const NODE_FILES: &[(&str, &str)] = &[
    (".gitignore", "node_modules\ndist\n"),
    (
        "package.json",
        r#"{"name": "demo", "type": "module",
            "scripts": {"build": "esbuild src/index.js --bundle --format=esm --outdir=dist",
                        "test": "node --test src/index.test.js",
                        "afresh": "rm -rf node_modules && $npm_execpath install"},
            "dependencies": {"ms": "2.1.3"}, "devDependencies": {"esbuild": "0.25.0"},
            "pnpm": {"onlyBuiltDependencies": ["esbuild"]}}"#,
    ),
    ("src/index.js", "import ms from 'ms';\nexport const day = ms('1d');\n"),
    (
        "src/index.test.js",
        "import assert from 'node:assert';\nimport { day } from './index.js';\n\
         assert.equal(day, 864e5);\n",
    ),
];

pub(super) const NPM: Project = Project {
    files: NODE_FILES,
    scope: "src/**, package.json, package-lock.json",
    steps: &[
        "npm install",
        "npm install is-number@7.0.0",
        "npm run afresh",
        "npm ci",
        "npm run build && npm test",
    ],
    failing: "sed -i s/1d/2d/ src/index.js && npm test",
};

pub(super) const PNPM: Project = Project {
    files: NODE_FILES,
    scope: "src/**, package.json, pnpm-lock.yaml",
    steps: &["pnpm install", "pnpm add is-number@7.0.0", "pnpm afresh", "pnpm build && pnpm test"],
    failing: "sed -i s/1d/2d/ src/index.js && pnpm test",
};

pub(super) const UV: Project = Project {
    files: &[
        (".gitignore", "__pycache__\n"),
        (
            "pyproject.toml",
            "[project]\nname = \"demo\"\nversion = \"1.0\"\nrequires-python = \">=3.9\"\n\
             dependencies = [\"packaging\"]\n\n[dependency-groups]\ndev = [\"pytest\"]\n\n\
             [build-system]\nrequires = [\"hatchling\"]\nbuild-backend = \"hatchling.build\"\n\n\
             # Shepherd tells of a replaced archive, unless it comes out the same each time.\n\
             [tool.hatch.build.targets.sdist]\nonly-include = [\"src\"]\n",
        ),
        (
            "src/demo/__init__.py",
            "from packaging.version import Version\n\nNUMBER = Version('7.0.1').major\n",
        ),
        ("tests/test_demo.py", "import demo\n\ndef test_number():\n    assert demo.NUMBER == 7\n"),
    ],
    scope: "src/**, pyproject.toml, uv.lock",
    steps: &["uv sync", "uv add six", "uv run pytest -q", "uv build"],
    failing: "sed -i s/major/minor+1/ src/demo/__init__.py && uv run pytest -q",
};

pub(super) const GO: Project = Project {
    files: &[
        (".gitignore", "/demo\n*.out\n"),
        (
            "go.mod",
            "module example.com/demo\n\ngo 1.21\n\nrequire example.com/seven v0.0.0\n\n\
             replace example.com/seven => ./seven\n",
        ),
        ("seven/go.mod", "module example.com/seven\n\ngo 1.21\n"),
        ("seven/seven.go", "package seven\n\nconst Number = 7\n"),
        (
            "main.go",
            "package main\nimport \"example.com/seven\"\nfunc twice() int { return seven.Number*2 }\n\
             func main() { println(twice()) }\n",
        ),
        (
            "main_test.go",
            "package main\nimport \"testing\"\nfunc TestTwice(t *testing.T) { if twice() != 14 { t.Fail() } }\n",
        ),
    ],
    scope: "main.go, main_test.go, go.mod, go.sum",
    steps: &["go mod tidy", "gofmt -w .", "go build", "go test -coverprofile=cover.out"],
    failing: "sed -i s/2/3/ main.go && go test",
};

/// Runs the project's steps in two copies of it: as a coder in one, and with no Shepherd in the other.
pub(super) fn compare(kit: &Kit, project: &Project) {
    let [bare, fenced] = [(); 2].map(|()| kit.project(project.files, ""));
    let coder = main_agent(&fenced).coder(project.scope);
    let require_the_same_tree = |step: &str| {
        let (bare, fenced) = (tree(&bare), tree(&fenced));
        let differences: Vec<_> = bare.symmetric_difference(&fenced).take(20).collect();
        assert!(differences.is_empty(), "after `{step}` the trees differ in {differences:#?}");
    };
    for step in project.steps.repeat(2) {
        bare.sh(step).ok();
        undisturbed(coder.run(step));
        require_the_same_tree(step);
    }
    let (expected, got) = (bare.sh(project.failing).run(), coder.run(project.failing));
    assert!(expected.code != Some(0) && got.code == expected.code, "{expected}\n{got}");
    require_the_same_tree(project.failing);
}

/// Every entry's kind, mode, path and link target, and the hash of each file that git does not ignore.
/// Ignored files hold times and absolute paths, and the set-up files name the sandbox.
fn tree(sandbox: &Sandbox) -> BTreeSet<String> {
    let script = "set -eo pipefail
        find . \\( -name .git -o -name .shepherd -o -name .claude \\) -prune -o -printf '%M %p %l\\n'
        git ls-files -coz --exclude-standard -- ':!.claude' | xargs -0 sha256sum";
    sandbox.sh(script).ok().stdout.lines().map(str::to_owned).collect()
}
