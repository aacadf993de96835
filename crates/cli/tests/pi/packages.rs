//! The packed npm packages, on the Node.js of this machine and without Pi.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};
use shepherd_testkit::{Sandbox, cannot_run, pi, toolchain};

use crate::BINARY;

const CASES: &str = include_str!("../../../policy/tests/data/guard.jsonl");

/// Runs `test` with `node` on `PATH` and npm's own install of the tarballs, whose folder it gets.
fn with_packages(test: impl FnOnce(&Sandbox, PathBuf)) {
    let node = match pi::pack().and_then(|()| toolchain::node()) {
        Ok(node) => node,
        Err(reason) => return cannot_run(&reason),
    };
    let sandbox = Sandbox::new(BINARY);
    sandbox.symlink(node, sandbox.bin().join("node"));
    assert!(sandbox.add_tool("npm"));
    let npm = sandbox.command("npm").args(["install", "--offline", "--no-audit", "--prefix", "."]);
    npm.args(pi::tarballs().map(|(_, file)| file)).cwd(sandbox.home()).ok();
    test(&sandbox, sandbox.home().join("node_modules"));
}

#[test]
fn the_extensions_own_tests_pass() {
    with_packages(|sandbox, modules| {
        let node = sandbox.command("node").args(["--test-reporter=tap", "test.mjs"]);
        node.cwd(modules.join("shepherd-guard-pi")).ok().has("# fail 0").lacks("# pass 0");
    });
}

#[test]
fn the_component_answers_as_the_cli_does() {
    with_packages(|sandbox, _| {
        let request = |line| serde_json::from_str::<Value>(line).unwrap()["request"].to_string();
        let requests: Vec<_> = CASES.lines().map(request).collect();
        let script = sandbox.home().join("component.mjs");
        sandbox.write(&script, include_str!("component.mjs"));
        let answers = sandbox.command("node").arg(script).stdin(requests.join("\n")).json();

        let mut typed = 0;
        for (index, request) in requests.iter().enumerate() {
            let expected = sandbox.shepherd(&["guard", "eval"]).stdin(request).json();
            let verdicts = &answers["verdicts"][index];
            assert_eq!(verdicts["text"], expected, "{request}");
            if let Some(verdict) = verdicts.get("typed") {
                assert_eq!(*verdict, expected, "typed: {request}");
                typed += 1;
            }
        }
        assert!(typed > requests.len() * 3 / 4, "only {typed} cases went through WIT's types");

        for target in ["claude", "codex", "pi"] {
            let manifest = sandbox.shepherd(&["compile", "--target", target, "--json"]).json();
            assert_eq!(answers["digests"][target], manifest["digest"]);
        }
        for target in shepherd_policy::Harness::ALL.iter().map(|harness| harness.as_str()) {
            let manifest = sandbox.shepherd(&["compile", "--target", target, "--json"]).json();
            assert_eq!(answers["byName"][target], manifest["digest"]);
        }
        assert_eq!(answers["size"], json!({"words": 3, "lines": 2, "bytes": 13}));
    });
}

#[test]
fn no_generated_file_is_committed() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let output = Command::new("git").args(["-C", root, "ls-files", "-z"]).output().unwrap();
    if !output.status.success() {
        return cannot_run("this is not a git checkout");
    }
    let tracked = String::from_utf8(output.stdout).unwrap();
    let tracked: Vec<_> = tracked.split_terminator('\0').collect();
    assert!(tracked.contains(&"packages/pi/src/extension.mjs"));

    let folders = ["pi/agents/", "pi/prompts/", "pi/skills/", "component-runtime/runtime/"];
    let is_generated = |path: &&str| {
        folders.iter().any(|folder| path.starts_with(&format!("packages/{folder}")))
            || [".wasm", ".tgz", "/shepherd.js", "/shepherd.d.ts", ".shepherd-generated.json"]
                .iter()
                .any(|ending| path.ends_with(ending))
    };
    assert_eq!(tracked.into_iter().filter(is_generated).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn the_packages_have_the_binarys_version() {
    let parse = |text| serde_json::from_str::<Value>(text).unwrap();
    let extension = parse(include_str!("../../../../packages/pi/package.json"));
    let runtime = parse(include_str!("../../../../packages/component-runtime/package.json"));
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!([&extension["version"], &runtime["version"]], [version, version]);
    assert_eq!(extension["dependencies"], json!({"shepherd-guard-component-runtime": version}));
}
