//! The scenes whose JSON is frozen. Between them they run every command that takes `--json`.

use serde_json::{Value, json};
use shepherd_testkit::Sandbox;
use shepherd_testkit::stand_in::{self, Agent};

use crate::binary;
use crate::json::Scene;

const TASKS: &str = "openspec/changes/csv/tasks.md";
const PLAN: &str = "\
## 1. Export
- [ ] 1.1 Export bookmarks
  - Touch: a/**
  - Run: grep -q done a/one.txt

## 2. Import
- [ ] 2.1 Import bookmarks
  - Touch: b/**
  - Run: grep -q done b/two.txt
";

fn bare(plan: &str) -> Sandbox {
    let sandbox = Sandbox::new(binary());
    sandbox.write("a/one.txt", "one\n").write("b/two.txt", "two\n").write(TASKS, plan);
    sandbox.commit("Plan");
    sandbox
}

fn project(plan: &str) -> Sandbox {
    let mut sandbox = bare(plan);
    stand_in::init(&mut sandbox);
    sandbox
}

fn run_all(scene: &Scene<'_>, lines: &[&str]) {
    for line in lines {
        scene.run(line);
    }
}

#[test]
fn installing() {
    let sandbox = bare(PLAN);
    let scene = Scene::new(&sandbox);
    run_all(
        &scene,
        &[
            "doctor",
            "init --harness claude",
            "doctor",
            "capabilities",
            "init --harness codex --harness pi",
            "capabilities --target codex",
            "uninstall",
            "models resolve coder --harness claude",
            "models resolve critic --harness codex --tier deep",
        ],
    );
    scene.check("installing");
}

#[test]
fn compiling() {
    let sandbox = bare(PLAN);
    // The prompts' wording is no promise.
    let scene = Scene::new(&sandbox).loosely(&["digest", "sha256", "size"]);
    run_all(&scene, &["compile --target claude", "compile --target codex --out ../out"]);
    scene.check("compiling");
}

#[test]
fn the_demo() {
    let sandbox = Sandbox::without_git(binary());
    let scene = Scene::new(&sandbox);
    scene.run("demo");
    scene.check("demo");
}

#[test]
fn overseeing() {
    let sandbox = project(PLAN);
    // Only a staged command has its change to an existing file held.
    sandbox.write(".shepherd/shepherd.local.toml", "[shell]\nmode = \"staged\"\n");
    let (scene, main) = (Scene::new(&sandbox), Agent::main(&sandbox, "one"));
    run_all(&scene, &["status", "log", "held list"]);
    let coder = main.coder("a/**");
    // A notebook's refused edit is not kept, so the one held set is the command's, as when released.
    let notebook = json!({"notebook_path": sandbox.path("b/two.txt")});
    coder
        .put("a/one.txt", "mine\n")
        .call("NotebookEdit", notebook)
        .refused("path-in-declared-scope");
    main.spawn("shepherd-critic", "Find fault.").notify("SubagentStop");
    coder.sh("echo theirs > b/two.txt").code(77);
    let held = scene.run("held list")[0]["id"].as_str().unwrap().to_owned();
    run_all(&scene, &["status", "status --all", "log", "log --refused --limit 1", "log --agent 2"]);
    run_all(&scene, &["report --out ../report.html", "release 1", "release --all"]);
    scene.run(&format!("held show {held}"));
    scene.run(&format!("held apply {held}"));
    sandbox.shepherd(&["exec", "--", "rm", "a/one.txt"]).code(77);
    let held = scene.run("held list")[0]["id"].as_str().unwrap().to_owned();
    scene.run(&format!("held drop {held}"));
    scene.check("overseeing");
}

#[test]
fn reviewing_changes() {
    let sandbox = project(PLAN);
    let scene = Scene::new(&sandbox).loosely(&["commit"]);
    Agent::main(&sandbox, "one").edit("a/one.txt", "one\n", "one\nby one\n");
    Agent::main(&sandbox, "two").edit("a/one.txt", "one\n", "by two\none\n");
    run_all(
        &scene,
        &["diff", "diff s1", "diff s2 --stat", "blame a/one.txt", "undo s1", "undo u1"],
    );
    run_all(&scene, &["commit s2 -m Two", "release s1"]);
    scene.check("changes");
}

#[test]
fn changing_a_scope() {
    let sandbox = project(PLAN);
    Agent::main(&sandbox, "one").coder("a/**");
    let scene = Scene::new(&sandbox);
    run_all(&scene, &["scope add 1 b/two.txt", "scope remove 1 a/one.txt"]);
    scene.check("scope");
}

#[test]
fn finding_duplicates() {
    let sandbox = project(PLAN);
    sandbox.write("a/one.py", "def parse_line(text):\n    return text\n");
    sandbox.write("b/two.py", "def parse_line(text):\n    return text\n");
    let scene = Scene::new(&sandbox);
    run_all(&scene, &["dups", "dups parse", "dups absent"]);
    scene.check("duplicates");
}

#[test]
fn working_on_tasks() {
    let sandbox = project(PLAN);
    let scene = Scene::new(&sandbox);
    sandbox.git(&["tag", "base"]);
    run_all(
        &scene,
        &[
            "context",
            "task list",
            "task show --task 1.1",
            "brief --role coder --task csv#1.1",
            "brief --role worker --scope 'docs/**'",
            "gate task-start --task 1.1 --no-guard",
            "gate task-start --task 1.1",
            "guard status",
            "project --event startup",
            "project --event subagent-start --authorize subagent",
            "verify",
            "gate task-complete",
            "gate change-close",
        ],
    );
    sandbox.write(TASKS, PLAN.replace("a/**", "a/**, c/**"));
    run_all(&scene, &["guard status", "task amend", "verify --red"]);
    sandbox.write("a/one.txt", "done\n").write("stray.txt", "whose?\n");
    run_all(&scene, &["verify", "context", "gate task-complete", "accept", "gate task-complete"]);
    run_all(&scene, &["guard start --task 2.1", "guard clear", "guard start", "task abandon"]);
    sandbox.commit("Export");
    scene.run("check --base base");
    sandbox.remove("stray.txt").write("b/two.txt", "done\n").commit("Import");
    run_all(&scene, &["gate task-start", "verify", "gate task-complete", "gate change-close"]);
    sandbox.commit("Tick");
    run_all(&scene, &["check --base base", "context", "task list"]);
    scene.check("tasks");
}

#[test]
fn a_task_in_keels_form() {
    let sandbox = project(include_str!("../../../contract/tests/contract/csv-export.md"));
    let scene = Scene::new(&sandbox);
    run_all(&scene, &["task show", "gate task-start --record", "gate task-complete"]);
    scene.check("keel");
}

/// Dispatches the one child that `run next` asks for.
fn dispatch_next<'a>(scene: &Scene<'_>, root: &Agent<'a>) -> Agent<'a> {
    let step = scene.run_as(root, "run next")["steps"][0].take();
    let [role, brief] = ["role", "brief"].map(|name| step[name].as_str().expect("a dispatch"));
    root.spawn(&format!("shepherd-{role}"), brief)
}

#[test]
fn a_whole_run() {
    let sandbox = project(PLAN.split("\n## 2").next().unwrap());
    let (scene, root) = (Scene::new(&sandbox), Agent::main(&sandbox, "one"));
    let lead = |lines: &[&str]| lines.iter().for_each(|line| _ = scene.run_as(&root, line));
    lead(&["run verify csv", "run open csv --lead root", "run advance"]);
    let critic = dispatch_next(&scene, &root);
    scene.run_as(&critic, "review record --verdict pass");
    critic.notify("SubagentStop");
    lead(&["run advance", "run next", "lane commit --plan", "lane open export", "run advance"]);

    let coder = dispatch_next(&scene, &root);
    coder.put(".shepherd/lanes/csv/export/a/one.txt", "done\n");
    scene.run_as(&coder, "verify");
    run_all(&scene, &["status", "lane list", "run show"]);
    coder.notify("SubagentStop");
    scene.run("review waive 1.1 --reason trivial");
    lead(&["run next", "gate task-complete --task csv#1.1", "lane commit export"]);
    lead(&["lane sync export", "lane check export", "lane land export", "run advance"]);
    scene.run("review waive run --reason trivial");
    lead(&["lane commit --plan", "run advance", "run next", "run show"]);
    scene.check("run");
}

#[test]
fn a_run_in_steps() {
    let sandbox = project(PLAN.split("\n## 2").next().unwrap());
    let scene = Scene::new(&sandbox).loosely(&["brief", "why", "said", "body"]);
    sandbox.sh("shepherd run open csv && shepherd review waive plan").ok();
    run_all(&scene, &["run step", "lane step", "run summary"]);
    scene.check("run-steps");
}

#[test]
fn preparing_a_lane() {
    let sandbox = project(PLAN.split("\n## 2").next().unwrap());
    sandbox.write(".shepherd/shepherd.local.toml", "[lanes]\nsetup = [\"true\", \"exit 2\"]\n");
    let scene = Scene::new(&sandbox);
    sandbox.sh("shepherd run open csv && shepherd review waive plan && shepherd lane step").ok();
    scene.run("lane prepare");
    scene.check("lane-prepare");
}

#[test]
fn a_run_that_is_given_up() {
    let sandbox = project(&PLAN.replace("b/**", "a/**"));
    let scene = Scene::new(&sandbox);
    run_all(&scene, &["run verify csv", "run open wish", "run next", "run abandon", "run show"]);
    scene.check("run-abandoned");
}

#[test]
fn asking_the_guard() {
    let sandbox = bare(PLAN);
    let scene = Scene::new(&sandbox);
    let call = |tool: &str, input: Value| {
        let dispatch = json!({
            "schema": "shepherd.identity-resolution/1", "role": "coder", "agent_id": "a1",
            "lane": null, "write_scope": ["a/**"],
        });
        json!({"role": "coder", "tool_name": tool, "tool_input": input, "dispatch": dispatch})
    };
    let requests = [
        call("Bash", json!({"command": "git diff"})),
        call("Bash", json!({"command": "git commit -m x"})),
        json!({"role": "coder"}),
    ];
    for request in &requests {
        scene.feed("guard eval", request);
    }
    let envelope = json!({
        "protocol": "shepherd/1", "request_id": "r", "op": "guard.eval", "payload": requests[1],
    });
    scene.feed("guard serve", format!("{envelope}\n[]\n"));
    scene.feed("guard explain", &requests[1]);
    run_all(&scene, &["guard test", "guard explain git-custody"]);
    run_all(&scene, &["shell explain -- 'git diff | head'", "shell explain -- 'make; git push'"]);
    scene.check("guard");
}

#[test]
fn answering_an_adapter() {
    let sandbox = project(PLAN);
    sandbox.write(".shepherd/shepherd.local.toml", "[model_targets.pi]\nstandard = \"p/m:low\"\n");
    let scene = Scene::new(&sandbox);
    let ask = |coder: Option<&str>, name: &str, fields: Value| {
        let role = coder.map(|_| "coder");
        let actor = json!({"harness": "pi", "session": "s", "agent": coder, "role": role});
        let request = json!({"actor": actor, "cwd": sandbox.repo(), "operation": {name: fields}});
        scene.feed(&format!("dispatch {name}"), request)
    };
    let write = |path| json!({"name": "write", "input": {"path": path, "content": ""}});
    ask(None, "bind", json!({"mode": "startup"}));
    let dispatch = json!({"name": "subagent", "input": {"agent": "coder", "task": "Scope: a/**"}});
    let launch = ask(None, "resolve", dispatch)["operation"]["resolve"]["launch"].take();
    ask(Some("c"), "start", launch.clone());
    ask(Some("c"), "resolve", write("a/x"));
    ask(Some("c"), "resolve", write("b/x"));
    let mut child = launch;
    child["child"] = json!("c");
    ask(None, "stop", child.clone());
    ask(None, "resume", child);
    scene.check("dispatch");
}

#[test]
fn answering_a_host() {
    let sandbox = project(PLAN);
    let (scene, main) = (Scene::new(&sandbox), Agent::main(&sandbox, "one"));
    let coder = main.coder("a/**");
    for (what, payload) in [
        ("a dispatch", main.dispatching("shepherd-coder", "Task: csv#2.1")),
        ("a session's start", main.event("SessionStart")),
        ("an allowed write", coder.writing("a/x")),
        ("a refused write", coder.writing("b/x")),
        ("a routed command", coder.running("make")),
        ("a refused command", main.running("git stash")),
    ] {
        scene.note(&format!("the hook, on {what}"), main.hook().stdin(payload.to_string()));
    }
    scene.check("hook");
}

#[test]
fn a_driven_run() {
    let sandbox = Sandbox::new(binary());
    stand_in::set_up_driving(&sandbox, 1, 1, "[drive]\nmax_dispatches = 2\n");
    let scene = Scene::new(&sandbox).loosely(&["duration_ms"]);
    run_all(&scene, &["run drive parts", "run drive"]);
    sandbox.remove(".shepherd/shepherd.local.toml");
    scene.run("run drive --wish More");
    scene.check("drive");
}
