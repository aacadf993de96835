//! Agents' commands: which mode they get, and how the fence follows their jobs.

use std::process::Stdio;

use serde_json::Value;
use shepherd_testkit::stand_in::Agent;

use crate::machine::{Machine, NONE, quote, until};
use crate::routing::machine;

/// What the log has for these subjects, as `OUTCOME SUBJECT`.
fn logged(m: &Machine, action: &str) -> Vec<String> {
    let log = m.shepherd(&["log", "--json"]).json();
    let entries = log["decisions"].as_array().unwrap().iter().filter(|it| it["action"] == action);
    let words = |it: &Value| ["outcome", "subject"].map(|key| it[key].as_str().unwrap()).join(" ");
    entries.map(words).filter(|line| !line.starts_with("routed")).collect()
}

fn ticket_for(agent: &Agent, command: &str) -> String {
    agent.routed(command).split(['=', '\n']).nth(1).unwrap().to_owned()
}

#[test]
fn each_kind_of_command_gets_the_first_mode_that_suits_it() {
    let m = machine();
    m.write(".shepherd/shepherd.toml", "[shell]\naudit_only = [\"serve\"]\n");
    m.script(m.bin().join("sudo"), "#!/bin/sh\nexec \"$@\"")
        .script(m.bin().join("serve"), "#!/bin/sh");
    let coder = Agent::main(&m, "one").coder("mine");
    coder.sh("touch mine/a").ok().silent();
    coder.sh("serve").ok().silent();
    coder.sh("sudo touch mine/a").ok().stderr_has("`sudo`");
    m.exec("mine", "true").ok().silent();
    assert_eq!(
        logged(&m, "shell"),
        [
            "fenced touch mine/a",
            "audited serve",
            "audited sudo touch mine/a",
            "staged bash -ec true"
        ]
    );
}

#[test]
fn under_another_listener_the_next_mode_takes_over_and_says_so() {
    let m = machine();
    m.sh("git init -q ../outer").ok();
    let ticket = ticket_for(&Agent::main(&m, "one").coder("mine"), "echo new | tee mine/a top");
    m.write("../outer/.shepherd/shepherd.toml", "[shell]\nwritable = [\"..\"]\n");
    let inside = |inner: &str| {
        let script = format!("cd {} && {inner}", quote(&m.repo()));
        m.shepherd(&["exec", "--mode", "fenced", "--", "bash", "-c", &script])
            .cwd(m.path("../outer"))
    };
    inside(&format!("shepherd exec --ticket {ticket}"))
        .code(77)
        .stderr_has("another program answering");
    assert_eq!(m.status(), ["M mine/a"]);
    inside("shepherd exec --mode fenced -- touch mine/ran").code(3).stderr_has("fence-required");
    assert!(!m.exists("mine/ran"));
}

#[test]
fn a_tool_that_stops_at_anothers_file_has_a_way_on() {
    let m = machine();
    let coder = Agent::main(&m, "one").coder("mine");
    let tool = "sed -i s/old/new/ theirs/a mine/a";
    coder.sh(tool).code(4).stderr_has("`shepherd exec -- COMMAND`");
    assert_eq!(m.status(), NONE);
    coder.sh(&format!("shepherd exec -- {tool}")).code(77);
    assert_eq!(m.status(), ["M mine/a"]);
    assert_eq!(m.held_changes(), ["modify theirs/a path-in-declared-scope"]);
}

#[test]
fn an_agent_with_custody_commits_beside_commands_that_stay_fenced() {
    let m = machine();
    m.write("openspec/changes/c/tasks.md", "- [ ] 1.1 Work\n  - Touch: mine/**\n  - Run: true\n");
    m.sh("git init -q --bare ../remote; git remote add origin ../remote").ok();
    let main = Agent::main(&m, "one");
    main.sh("shepherd gate task-start --task 1.1").ok();
    let ship = "echo new > mine/a && git commit -am Ship > $TMPDIR/log && git push -qu origin HEAD";
    main.sh(&format!("{ship}; rm -f top .git/hooks/*")).code(1).stderr_has("a write to top");
    assert_eq!(m.git(&["log", "-1", "--format=%s", "@{upstream}"]), "Ship");
    assert!(m.exists("top"));

    m.write(".shepherd/shepherd.toml", "[shell]\nmode = \"staged\"\n");
    main.sh("touch mine/ran && git commit -am More").code(3).stderr_has("run-it-alone");
    assert!(!m.exists("mine/ran"));
}

#[test]
fn a_commits_hook_cannot_half_clear_the_unstaged_changes() {
    let m = machine();
    m.write("openspec/changes/c/tasks.md", "- [ ] 1.1 Work\n  - Touch: mine/**\n  - Run: true\n");
    m.script(".git/hooks/pre-commit", "#!/bin/sh\ngit -c submodule.recurse=0 checkout -- .\n");
    let main = Agent::main(&m, "one");
    main.sh("shepherd gate task-start --task 1.1").ok();
    m.write("mine/b", "unstaged\n").write("top", "unstaged\n");
    for commit in ["git add mine/a && git commit -m A", "git commit -m A mine/a"] {
        main.sh(&format!("echo new > mine/a && {commit}")).code(1).stderr_has("by itself");
        assert_eq!([m.read("mine/b"), m.read("top")], ["unstaged\n"; 2]);
    }
    m.script(m.bin().join("lint"), "#!/bin/sh\ngit status -s; git checkout -- .\n");
    main.sh("lint").code(128).stderr_has("`pre-commit run --files");
}

#[test]
fn nothing_is_made_in_anothers_claim_but_what_git_ignores() {
    let m = machine();
    let main = Agent::main(&m, "one");
    let (coder, _other) = (main.coder("mine"), main.coder("theirs"));
    coder.sh("mkdir theirs/__pycache__; touch theirs/{__pycache__/a,run.log}").ok().silent();
    coder.sh("touch theirs/new || ls theirs/new").code(2);
    assert_eq!((m.status(), m.held_changes()), (vec![], vec![]));
}

#[test]
fn an_allowed_write_opens_no_neighbour_that_is_protected_excluded_or_claimed() {
    let m = machine();
    let main = Agent::main(&m, "one");
    let (coder, _other) = (main.coder("mine/**, !mine/b"), main.coder("theirs/a"));
    for neighbour in ["mine/.env", "mine/b", "mine/.git"] {
        let ran = coder.sh(&format!("echo new > mine/a; echo new > {neighbour}; true")).run();
        ran.stderr_has(neighbour);
        assert!(!m.exists(neighbour) || m.read(neighbour) != "new\n", "{neighbour}");
    }
    // A standing scope is no claim, so another's can hold a part of it.
    m.write(".shepherd/shepherd.local.toml", "[agents.helper]\nscope = [\"theirs/**\"]\n");
    let helper = main.spawn("helper", "Help.");
    helper.sh("echo new > theirs/mine; echo new > theirs/a").code(1).stderr_has("theirs/a");
    assert_eq!(m.status(), ["M mine/a", "?? theirs/mine"]);
}

#[test]
fn a_file_that_is_cut_out_of_anothers_folder_can_be_edited_in_place() {
    let m = machine();
    let main = Agent::main(&m, "one");
    let (coder, _other) = (main.coder("mine/a"), main.coder("mine/**, !mine/a"));
    coder.sh("sed -i s/old/new/ mine/a").ok().silent();
    coder.sh("touch mine/new; sed -i s/old/new/ mine/b").code(4);
    assert_eq!(m.status(), ["M mine/a"]);
}

#[test]
fn a_new_file_that_its_owner_wrote_meanwhile_is_not_taken_away() {
    let m = machine();
    let main = Agent::main(&m, "one");
    let script = format!("touch later; {}", m.pause("made"));
    let mut running = main.coder("mine").sh(&script).into_command().spawn().unwrap();
    m.await_pause("made");
    main.coder("later").put("later", "the owner's");
    m.release();
    assert!(running.wait().unwrap().success());
    assert_eq!(m.read("later"), "the owner's");
}

#[test]
fn each_write_is_judged_by_the_job_as_it_is_then() {
    let m = machine();
    let script = format!("echo early > mine/a; {}; echo late > mine/b; true", m.pause("written"));
    let mut command = Agent::main(&m, "one").coder("mine").sh(&script).into_command();
    let running = command.stderr(Stdio::piped()).spawn().unwrap();
    m.await_pause("written");
    m.shepherd(&["release", "1"]).ok();
    m.release();
    let output = running.wait_with_output().unwrap();
    assert_eq!((output.status.code(), m.status()), (Some(77), vec!["M mine/a".into()]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("job-released"));
}

#[test]
fn a_process_that_outlives_its_job_is_listed_and_writes_only_what_git_ignores() {
    let m = machine();
    let coder = Agent::main(&m, "one").coder("mine");
    let writes = "mkdir target; echo late | tee mine/a mine/new stray run.log target/x";
    coder.sh(&format!("({}; {writes}) &> /dev/null &", m.pause("waiting"))).ok();
    m.await_pause("waiting");
    coder.notify("SubagentStop");
    let listed = || m.shepherd(&["status", "--json"]).json()["left_running"].clone();
    let left = &listed()[0];
    assert_eq!((&left["has_job"], &left["processes"][0]["name"]), (&false.into(), &"bash".into()));
    m.shepherd(&["status"]).ok().stdout_has("Left running").stdout_has("its job has ended");
    m.release();
    until(|| listed() == Value::Array(Vec::new()));
    assert!(m.exists("run.log") && m.exists("target/x") && m.status().is_empty());
    assert_eq!(logged(&m, "change"), ["refused mine/a", "refused mine/new", "refused stray"]);
}

#[test]
fn a_reader_may_tidy_a_cache_that_it_builds_and_may_not_just_delete_one() {
    let m = machine();
    m.write("target/debug/old", "built");
    let critic = Agent::main(&m, "one").spawn("shepherd-critic", "Find fault.");
    critic.sh("rm -r target").code(77);
    assert_eq!(m.read("target/debug/old"), "built");
    critic.sh("rm -r target; mkdir target; echo built > target/new").ok().silent();
    assert!(!m.exists("target/debug"));
}

#[test]
fn with_a_read_only_state_folder_the_record_arrives_with_the_next_hook_call() {
    let mut m = machine();
    let ticket =
        ticket_for(&Agent::main(&m, "one").coder("mine"), "echo new | tee mine/a stray top");
    m.mounts = format!("mount --bind -o ro {0} {0}\n", quote(&m.path(".shepherd/state")));
    m.run(&["shepherd", "exec", "--ticket", &ticket]).code(1).stderr_has("held 1 change");
    assert_eq!((m.status(), logged(&m, "change")), (vec!["M mine/a".into()], vec![]));

    m.mounts.clear();
    Agent::main(&m, "one").bash("ls").passes();
    assert_eq!(logged(&m, "change"), ["landed mine/a", "held stray", "refused top"]);
    m.held(&["apply", &m.last_id()]).ok();
    assert_eq!(m.read("stray"), "new\n");
    m.shepherd(&["exec", "--ticket", &ticket]).code(3).stderr_has("ticket-unknown");
}
