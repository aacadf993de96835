//! `shepherd compile`.

use serde_json::json;
use shepherd_testkit::Sandbox;

use crate::{sandbox, shepherd, snapshot};

const MANIFEST: &str = "out/.shepherd-generated.json";
const COMPILE: &str = "compile --target claude --out out";

fn field(sandbox: &Sandbox, path: &str, name: &str) -> Option<String> {
    let text = sandbox.read(path);
    let front = text.split("\n---\n").next().unwrap();
    front.lines().find_map(|line| line.strip_prefix(&format!("{name}: ")).map(str::to_owned))
}

fn prompt(description: &str, words: usize) -> String {
    format!("---\ndescription: {description}\n---\n{}", "word ".repeat(words))
}

#[test]
fn each_target_gives_the_same_bytes_twice_and_its_manifest_describes_them() {
    let sandbox = sandbox();
    for (target, folders) in [
        ("claude", &[("agents", 7), ("skills", 9), ("hooks", 1)][..]),
        ("codex", &[(".codex/agents", 7), (".agents/skills", 9)]),
        ("pi", &[("agents", 7), ("skills", 9), ("prompts", 9)]),
    ] {
        let [first, second] = ["a", "b"].map(|out| {
            shepherd(&sandbox, &format!("compile --target {target} --out {target}/{out}")).ok();
            sandbox.path(format!("{target}/{out}"))
        });
        let files = snapshot(&first);
        assert_eq!(files, snapshot(&second));
        for (folder, count) in folders {
            assert_eq!(first.join(folder).read_dir().unwrap().count(), *count, "{target} {folder}");
        }

        let printed = shepherd(&sandbox, &format!("compile --target {target}")).ok();
        assert_eq!(Some(&printed.stdout), files[".shepherd-generated.json"].as_ref());
        let entries = printed.json()["files"].as_array().unwrap().clone();
        assert_eq!(entries.len() + 1, files.values().flatten().count());
        for entry in entries {
            let text = files[entry["path"].as_str().unwrap()].as_ref().unwrap();
            assert_eq!(entry["size"], text.len());
            assert_eq!(entry["sha256"], shepherd_hosts::content::sha256(text));
            assert!(!text.contains("{{"), "{entry}");
        }
    }
}

#[test]
fn tools_and_models_follow_from_the_roles_table() {
    let sandbox = sandbox();
    for target in ["claude", "codex", "pi"] {
        shepherd(&sandbox, &format!("compile --target {target} --out {target}")).ok();
    }
    let claude = |role, name| field(&sandbox, &format!("claude/agents/{role}.md"), name).unwrap();
    assert_eq!(claude("critic", "tools"), "Read, Grep, Glob, Bash, Monitor, TaskStop, Skill");
    assert!(
        claude("auditor", "tools").contains("Write")
            && !claude("conductor", "tools").contains("Write")
    );
    assert!(
        claude("coder", "disallowedTools").contains("Agent")
            && !claude("engineer", "disallowedTools").contains("Agent")
    );
    assert_eq!(
        ["discovery", "coder", "engineer"].map(|role| claude(role, "model")),
        ["haiku", "sonnet", "opus"]
    );

    let pi = |role, name| field(&sandbox, &format!("pi/agents/{role}.md"), name).unwrap();
    assert_eq!(pi("critic", "tools"), "read, grep, find, ls, bash, subagent");
    assert_eq!(pi("coder", "tools"), "read, grep, find, ls, bash, edit, write, subagent");
    assert_eq!(pi("conductor", "tools"), "read, grep, find, ls, bash, bg_wait, subagent");
    assert_eq!(pi("coder", "model"), "model-required/model-required");

    let codex = sandbox.read("codex/.codex/agents/shepherd-conductor.toml");
    assert!(
        codex.starts_with("name = \"shepherd:conductor\"\n") && codex.contains("shepherd brief"),
        "{codex}"
    );
    assert!(!codex.lines().any(|line| line.starts_with("model")), "{codex}");
}

#[test]
fn check_names_each_kind_of_drift_and_writes_nothing() {
    let sandbox = sandbox();
    let check = format!("{COMPILE} --check");
    shepherd(&sandbox, &check).code(1);
    assert!(!sandbox.exists("out"));

    sandbox
        .write("content/skills/extra/SKILL.md", prompt("Extra", 3))
        .write("content/roles/worker.md", prompt("Mine", 3));
    shepherd(&sandbox, &format!("{COMPILE} --content-dir content")).ok();
    sandbox.write("out/notes.txt", "mine");
    shepherd(&sandbox, &format!("{check} --content-dir content")).ok();

    sandbox.remove("out/agents/critic.md").write("out/agents/coder.md", "edited");
    let before = snapshot(&sandbox.path("out"));
    assert_eq!(
        shepherd(&sandbox, &format!("{check} --json")).code(1).json()["differences"],
        json!([
            { "path": "agents/coder.md", "drift": "edited" },
            { "path": "agents/critic.md", "drift": "missing" },
            { "path": "agents/worker.md", "drift": "outdated" },
            { "path": "skills/extra/SKILL.md", "drift": "obsolete" },
            { "path": ".shepherd-generated.json", "drift": "outdated" },
        ])
    );
    assert_eq!(snapshot(&sandbox.path("out")), before);

    sandbox.remove("out/agents/coder.md");
    shepherd(&sandbox, COMPILE).ok();
    shepherd(&sandbox, &check).ok();
    assert!(!sandbox.exists("out/skills/extra") && sandbox.exists("out/notes.txt"));
}

#[test]
fn an_edited_foreign_or_linked_file_stops_the_whole_write() {
    let sandbox = sandbox();
    sandbox.write("out/agents/coder.md", "mine");
    shepherd(&sandbox, COMPILE)
        .code(1)
        .stderr_has("out/agents/coder.md: not generated by Shepherd");
    assert_eq!(snapshot(&sandbox.path("out")).len(), 2);

    sandbox.remove("out/agents/coder.md").symlink("../../elsewhere", "out/agents/coder.md");
    shepherd(&sandbox, COMPILE).code(1);
    assert!(!sandbox.exists("elsewhere"));

    sandbox.remove("out/agents/coder.md");
    shepherd(&sandbox, COMPILE).ok();
    sandbox.write("out/agents/coder.md", "edited");
    shepherd(&sandbox, COMPILE).code(1).stderr_has("edited since it was generated");
    assert_eq!(sandbox.read("out/agents/coder.md"), "edited");
}

#[test]
fn an_edited_file_outlives_its_source() {
    let sandbox = sandbox();
    sandbox.write("content/skills/extra/SKILL.md", prompt("Extra", 3));
    shepherd(&sandbox, &format!("{COMPILE} --content-dir content")).ok();
    sandbox.write("out/skills/extra/SKILL.md", "edited");
    shepherd(&sandbox, COMPILE).ok();
    assert_eq!(sandbox.read("out/skills/extra/SKILL.md"), "edited");
}

#[test]
fn a_manifest_cannot_claim_a_file_outside_its_folder() {
    let sandbox = sandbox();
    shepherd(&sandbox, COMPILE).ok();
    let mut manifest = sandbox.read_json(MANIFEST);
    manifest["files"][0] = json!({
        "path": "../mine",
        "source": "x",
        "sha256": shepherd_hosts::content::sha256("mine"),
        "size": 4,
    });
    sandbox.write("mine", "mine").write(MANIFEST, manifest.to_string());
    shepherd(&sandbox, COMPILE).code(1).stderr_has("../mine, which is outside its folder");
    assert!(sandbox.exists("mine"));
}

#[test]
fn content_is_held_to_its_limits() {
    for (path, text, fault) in [
        ("roles/coder.md", prompt("Fine", 600), None),
        (
            "roles/coder.md",
            prompt("Long", 601),
            Some("roles/coder.md:1: 601 words is over the limit of 600"),
        ),
        ("skills/plant/SKILL.md", prompt("Fine", 500), None),
        ("skills/plant/SKILL.md", prompt("Long", 501), Some("over the limit of 500")),
        (
            "roles/coder.md",
            prompt("One\n  two", 5),
            Some("content/roles/coder.md:3: the description is over one line"),
        ),
        ("roles/tester.md", prompt("New", 5), Some("`tester` is not a role")),
        ("skills/plant.md", prompt("Flat", 5), Some("skills/NAME/SKILL.md")),
        ("roles.toml", "[coder".to_owned(), Some("content/roles.toml")),
        ("other.txt", String::new(), Some("holds none of")),
    ] {
        let sandbox = Sandbox::without_git(crate::BINARY);
        sandbox.write(format!("content/{path}"), text);
        let outcome = shepherd(&sandbox, &format!("{COMPILE} --content-dir content"))
            .code(fault.is_some().into());
        outcome.stderr_has(fault.unwrap_or_default());
        assert_eq!(sandbox.exists("out"), fault.is_none(), "{outcome}");
    }
}

#[test]
fn a_replaced_roles_table_changes_tools_and_models() {
    let sandbox = sandbox();
    let table = include_str!("../../../policy/data/roles.toml");
    sandbox.write(
        "content/roles.toml",
        table.replace("\"economy\"", "\"inherit-caller\"").replace("\"report-write\"", "\"read\""),
    );
    shepherd(&sandbox, "compile --target pi --out out --content-dir content").ok();
    assert_eq!(field(&sandbox, "out/agents/discovery.md", "model").unwrap(), "inherit");
    assert_eq!(
        field(&sandbox, "out/agents/discovery.md", "tools").unwrap(),
        "read, grep, find, ls, bash, subagent"
    );
}
