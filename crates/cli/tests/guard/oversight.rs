//! `demo`, `status`, `log` and `release`.

use serde_json::{Value, json};
use shepherd_testkit::Sandbox;

use crate::host::Repo;

fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

#[test]
fn the_demo_runs_anywhere_through_the_real_hook_and_leaves_nothing() {
    let sandbox = Sandbox::without_git(env!("CARGO_BIN_EXE_shepherd"));
    let demo = sandbox.shepherd(&["demo", "--json"]).json();
    let opening = |step: usize| demo["opening"][step]["output"].as_str().unwrap();
    assert!(
        opening(2).contains("s1")
            && opening(3).contains("Sort by")
            && opening(4).contains("Undone")
    );
    let steps = demo["steps"].as_array().unwrap();
    let stopped: Vec<_> = steps.iter().filter(|step| step["went_through"] == false).collect();
    let rules = [
        "claim-overlap",
        "SCOPE OVERFLOW",
        "role-write-eligibility",
        "README.md",
        "CODER-GIT-WRITE",
        "implementer-roles-never-dispatch",
        "shared-work-tree",
    ];
    assert_eq!(stopped.len(), rules.len());
    for (step, rule) in stopped.into_iter().zip(rules) {
        assert!(step["output"].as_str().unwrap().contains(rule), "{step}");
    }
    for folder in [sandbox.repo(), sandbox.tmp()] {
        assert_eq!(folder.read_dir().unwrap().count(), 0);
    }

    let kept = sandbox.shepherd(&["demo", "--keep"]).ok();
    let repo = kept.lacks("\x1b").stderr.trim_end().rsplit(' ').next().unwrap();
    sandbox.shepherd(&["log", "--refused"]).cwd(repo).ok().stdout_has("src/import/html.txt");
}

#[test]
fn status_shows_the_tree_of_agents_from_any_folder() {
    let repo = Repo::new();
    repo.cmd("status").ok().stdout_has("No subagent is at work.");
    repo.main().spawn("general-purpose", "Scope: a/**").coder("a/x");
    repo.main().coder("b").notify("SubagentStop");
    let tree = "└─ general-purpose #1  live  a/**  \"job\"\n   └─ coder #2  live  a/x  \"job\"\n";
    repo.cmd("status").cwd("b").ok().stdout_has(tree).lacks("#3");
    let status = repo.cmd("status --all --json").json();
    let agents = status["agents"].as_array().unwrap();
    assert_eq!(column(agents, "state"), json!(["live", "live", "stopped"]));
    assert_eq!(column(agents, "parent"), json!([null, 1, null]));
}

#[test]
fn the_log_says_who_did_what_and_why_and_no_agent_can_write_on_the_terminal() {
    let repo = Repo::new();
    repo.cmd("log").ok().stdout_has("Nothing has been logged.");
    let coder = repo.main().coder("a/**");
    coder.may_write("a/x").write("b/\x1b[2Jx\ny");
    repo.main().may_write("README.md");
    assert_eq!(column(&repo.log("-n 3"), "outcome"), json!(["allowed", "refused", "allowed"]));
    assert_eq!(column(&repo.log("-n 2 --agent 1"), "subject"), json!(["a/x", "b/\x1b[2Jx\ny"]));
    assert_eq!(column(&repo.log("--refused"), "halt_code"), json!(["SCOPE OVERFLOW"]));
    let text = repo.cmd("log --refused").cwd("a").ok();
    text.stdout_has("coder #1")
        .stdout_has("[SCOPE OVERFLOW: path-in-declared-scope]")
        .lacks("\x1b");
    assert_eq!(text.stdout.lines().count(), 1);
    repo.cmd("log --agent 7").ok().stdout_has("No entry matches.");
    repo.cmd("log --agent #1").ok().stdout_has("a/x");
}

#[test]
fn release_takes_a_number_an_id_or_all_and_is_logged() {
    let repo = Repo::new();
    let coders = ["a", "b", "c", "d"].map(|folder| repo.main().coder(folder));
    repo.cmd("release").code(2);
    repo.cmd("release 1 9").code(1).stderr_has("no agent 9").stderr_has("shepherd status");
    coders[0].may_write("a/x");
    repo.cmd("release #1").cwd("a").ok().stdout_has("Released coder #1, which frees a.");
    assert_eq!(repo.log("-n 1")[0]["subject"], "release coder #1");
    assert_eq!(
        repo.cmd("release --json").arg(coders[1].id()).json(),
        json!({"released": [2], "sessions": []})
    );
    assert_eq!(
        repo.cmd("release --all --json").json(),
        json!({"released": [3, 4], "sessions": []})
    );
    repo.cmd("release --all").ok().stdout_has("No claim was held.");
    coders[3].may_not_write("d/x", "job-released");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let repo = Repo::new();
    repo.write("notes.txt", "old\n");
    repo.main().edit("notes.txt", "old", "new");
    repo.cmd("diff s1").ok().has("+new");
    repo.main().coder("a");
    for line in [
        "demo",
        "diff s1",
        "status",
        "status --watch",
        "log",
        "log --json",
        "release --all --json",
        "guard test",
        "guard serve",
        "shell explain -- ls",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = repo.cmd(line).into_command().stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn before_init_each_says_what_to_run() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_shepherd"));
    for args in [&["status"][..], &["log"], &["release", "--all"]] {
        sandbox.shepherd(args).code(1).stderr_has("shepherd init");
    }
    assert!(!sandbox.exists(".shepherd"));
}
