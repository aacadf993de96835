//! Checks with no plan, and the gate at an agent's stop.

use shepherd_testkit::stand_in::{self, Agent};

use crate::{LIGHT, Repo, assert_has};

const CODER: &str = "shepherd-coder";

fn repo(config: &str) -> Repo {
    let mut repo = Repo::new(LIGHT);
    stand_in::init(&mut repo.0);
    repo.write(".shepherd/shepherd.toml", config).write(".gitignore", "*.log\n").commit("Set up");
    repo
}

/// Why the agent is sent back from its stop; empty if it stops.
fn stop(agent: &Agent<'_>, event: &str) -> String {
    agent.send(&agent.event(event)).0["reason"].as_str().unwrap_or_default().to_owned()
}

fn stop_child(child: &Agent<'_>) -> String {
    stop(child, "SubagentStop")
}

/// What the agent hears with its next call.
fn news(agent: &Agent<'_>) -> String {
    agent.bash("true").0["additionalContext"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn evidence_holds_only_for_the_files_as_they_were_and_the_hook_runs_nothing() {
    let repo = repo("");
    let main = Agent::main(&repo, "one");
    let coder = main.spawn(CODER, "Scope: a/**\nRun: echo ran >> a/runs.log");
    coder.put("a/one", "1\n");
    assert_has(stop_child(&coder), "Run `shepherd verify`");
    assert!(!repo.exists("a/runs.log"));
    main.dispatch(CODER, "Scope: a/**").says("a/**");
    coder.sh("shepherd verify").ok();
    coder.sh("echo 2 > a/two").ok();
    assert_has(stop_child(&coder), "has not been run since the last change");
    assert_eq!(stop_child(&coder), "");
    assert_has(news(&main), "stopped, and its work is unchecked");
    assert_eq!(repo.read("a/runs.log"), "ran\n");
    main.dispatch(CODER, "Scope: a/**").passes();
}

#[test]
fn the_prompt_the_agents_table_and_the_project_each_give_checks() {
    let repo = repo(
        "[verify]\nrun = [\"test 3\"]\n[agents.coder]\nrun = [\"test 2\"]\n[agents.tester]\nrun = [\"test 4\"]\n",
    );
    let main = Agent::main(&repo, "one");
    let ran = |report: serde_json::Value| -> Vec<_> {
        report["runs"].as_array().unwrap().iter().map(|run| run["command"].clone()).collect()
    };
    let verify = |agent: &Agent<'_>| ran(agent.sh("shepherd verify --json").ok().json());
    assert_eq!(verify(&main.spawn(CODER, "Scope: a\nRun: test 1")), ["test 1", "test 2", "test 3"]);
    assert_eq!(verify(&main.spawn("tester", "Run: false")), ["test 4", "test 3"]);
    assert_eq!(verify(&main), ["test 3"]);
    assert_eq!(ran(repo.json("verify", 0)), ["test 3"]);
}

#[test]
fn beside_a_scope_a_run_line_holds_the_users_own_agent_too() {
    let repo = repo("");
    let child = Agent::main(&repo, "one").spawn("test-writer", "Scope: a.txt\nRun: test -s a.txt");
    assert_has(stop_child(child.put("a.txt", "a\n")), "`test -s a.txt` has not been run");
    child.sh("shepherd verify").ok();
    assert_eq!(stop_child(&child), "");
}

#[test]
fn only_an_agent_that_changed_files_is_held_and_only_its_own_files_count() {
    let repo = repo("[verify]\nrun = [\"true\"]\n");
    let main = Agent::main(&repo, "one");
    repo.write("person.txt", "mine\n");
    let [reader, writer, sibling] =
        ["Read.", "Write.", "Write."].map(|it| main.spawn("general-purpose", it));
    reader.run("python3 -c 'print(1)'");
    writer.run("python3 -c 'open(\"a.txt\", \"w\")'");
    reader.run("python3 -c 'open(\"build.log\", \"w\")'");
    assert_eq!(stop_child(&reader), "");
    assert_has(stop_child(&writer), "`true` has not been run");
    writer.sh("shepherd verify").ok();
    sibling.put("b.txt", "b\n");
    assert_eq!(stop_child(&writer), "");
    assert_eq!(stop(&sibling, "StopFailure"), "");
    let told = news(&main);
    assert!(told.ends_with("It changed b.txt.") && told.lines().count() == 1, "{told}");
    main.put("c.txt", "c\n");
    assert_eq!(stop(&main, "Stop"), "", "only `[agents.main] run` holds a main agent");
}

#[test]
fn a_delegate_is_held_to_its_tasks_checks() {
    let repo = repo("[verify]\nrun = [\"false\"]\n");
    let coder = Agent::main(&repo, "one").spawn(CODER, "Task: csv-export#1.1");
    coder.put("src/export/csv.txt", "done\n");
    assert_has(stop_child(&coder), "Run `shepherd verify --change csv-export --task 1.1`");
    coder.sh("shepherd verify").ok();
    assert_eq!(stop_child(&coder), "");
}

#[test]
fn a_main_agent_is_held_twice_for_each_round_of_changes_even_if_it_commits() {
    let repo = repo("[agents.main]\nrun = [\"grep -q done a.txt\"]\n");
    let main = Agent::main(&repo, "one");
    assert_eq!(stop(&main, "Stop"), "");
    main.put("a.txt", "not yet\n").sh("git add a.txt && git commit -qm a").ok();
    assert_has(stop(&main, "Stop"), "1 of 2");
    assert_has(stop(&main, "Stop"), "2 of 2");
    assert_eq!([stop(&main, "Stop"), stop(&main, "Stop")], [""; 2]);
    main.put("a.txt", "done\n");
    assert_has(stop(&main, "Stop"), "1 of 2");
    main.sh("shepherd verify && git commit -qam done").ok();
    assert_eq!(stop(&main, "Stop"), "");
}

#[test]
fn observing_holds_nobody() {
    let repo = repo("[guard]\nmode = \"observe\"\n");
    let coder = Agent::main(&repo, "one").spawn(CODER, "Scope: a\nRun: false");
    assert_eq!(stop_child(coder.put("a", "a\n")), "");
    repo.cmd("log").ok().has("its work is unchecked");
}
