//! Tickets, from the hook through Claude Code's shell prefix and `exec --ticket`.

use serde_json::Value;
use shepherd_stand_in::script;
use shepherd_testkit::stand_in::{self, Agent};
use shepherd_testkit::{Cmd, Sandbox};

use crate::machine::{Layout, Machine, Who};

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");

/// A repository after `shepherd init`. Its binary is a plain link, so the hook needs no mounts.
pub(crate) fn machine() -> Machine {
    let mut m = Machine::new(Who::Root, Layout::Plain).with_files();
    m.mounts.clear();
    m.remove(m.binary()).symlink(BINARY, m.binary());
    stand_in::init(&mut m.sandbox);
    m
}

fn main_agent(sandbox: &Sandbox) -> Agent<'_> {
    Agent::main(sandbox, "one")
}

fn prefix(m: &Machine, script: &str) -> Cmd {
    m.shepherd(&["--shell", script])
}

/// The prefix, handed a command as it stands.
fn tool_call(m: &Machine, command: &str) -> Cmd {
    prefix(m, &script(command, &format!("{}/claude-1-cwd", m.tmp().display())))
}

#[test]
fn a_ticketed_script_is_confined_and_logged_against_its_dispatch() {
    let m = machine();
    let coder = main_agent(&m).coder("mine");
    let command = "[[ -n $SHEPHERD_TICKET ]] && echo 'it'\\''s' | tee mine/a top; cd mine";
    let ended = tool_call(&m, &coder.routed(command)).code(77);
    ended.stderr_has("top").stderr_has("name it in your reply");
    assert_eq!((m.status(), m.read("mine/a")), (vec!["M mine/a".into()], "it's\n".into()));
    assert_eq!(m.read(m.tmp().join("claude-1-cwd")), format!("{}\n", m.path("mine").display()));

    let log = m.shepherd(&["log", "--agent", "1", "--json"]).json();
    let has = |outcome: &str, subject: &str| {
        let is_it = |entry: &Value| entry["outcome"] == outcome && entry["subject"] == subject;
        log["decisions"].as_array().unwrap().iter().any(is_it)
    };
    assert!(has("refused", "top") && has("landed", "mine/a") && has("fenced", command), "{log:#}");
}

#[test]
fn a_pass_ticket_runs_on_the_live_tree_even_from_outside_the_project() {
    let m = machine();
    let command = "cd ../repo; git tag made; cat .shepherd/state/tickets/$SHEPHERD_TICKET; exit 9";
    main_agent(&m).coder("mine");
    main_agent(&m).sh(command).cwd(m.home()).code(9).stdout_has("git tag made");
    assert_eq!(m.git(&["tag"]), "made");
}

#[test]
fn a_ticket_serves_its_own_command_once() {
    let m = machine();
    let routed = main_agent(&m).coder("mine").routed("ls");
    tool_call(&m, &format!("{routed}; rm top")).code(3).stderr_has("ticket-mismatch");
    tool_call(&m, &routed).ok();
    tool_call(&m, &routed).code(3).stderr_has("ticket-unknown");
    tool_call(&m, "# shepherd-ticket=../../../top\nls").code(3).stderr_has("ticket-unknown");
    assert!(m.exists("top"));
}

#[test]
fn a_ticket_in_a_wrapper_that_is_not_understood_runs_nothing() {
    let m = machine();
    let routed = main_agent(&m).coder("mine").routed("touch stray");
    for end in ["&& pwd >| /dev/null", "2>&1 && pwd -P >| /dev/null"] {
        prefix(&m, &format!("true && eval '{routed}' {end}"))
            .code(3)
            .stderr_has("ticket-unreadable");
    }
    assert!(!m.exists("stray"));
}

#[test]
fn hooks_servers_and_the_repair_pass_when_config_and_ledger_are_broken() {
    let m = machine();
    m.write(".shepherd/shepherd.toml", "[[[")
        .write(".shepherd/state/ledger.db", "not a database, and long enough to be read as one");
    assert_eq!(prefix(&m, "cat; exit 2").stdin("payload").code(2).stdout, "payload");
    tool_call(&m, ": > .shepherd/shepherd.toml").ok().silent();
}

#[test]
fn the_users_earlier_prefix_and_chosen_shell_still_run_the_script() {
    let m = machine();
    m.script(m.bin().join("zsh"), "#!/bin/sh\necho chosen");
    tool_call(&m, "true").env("SHELL", m.bin().join("zsh")).ok().stdout_has("chosen");
    tool_call(&m, "true").env("CLAUDE_CODE_SHELL", m.bin().join("zsh")).ok().stdout_has("chosen");

    m.script(
        m.bin().join("my prefix"),
        "#!/bin/sh\necho wrapped $1; echo x > top; exec bash -c \"$2\"",
    );
    let next = format!("{} --flag", m.bin().join("my prefix").display());
    let coder = main_agent(&m).coder("mine");
    let run = coder.sh("echo inner | tee mine/a").env("SHEPHERD_SHELL_NEXT", &next).code(77);
    assert_eq!(run.stdout, "wrapped --flag\ninner\n");
    assert_eq!(
        prefix(&m, "echo hook").env("SHEPHERD_SHELL_NEXT", &next).ok().stdout,
        "wrapped --flag\nhook\n"
    );
}

#[test]
fn exec_runs_a_stored_command_in_its_lane_beside_read_only_mounts() {
    let mut m = machine();
    let plan = "## 1. One\n- [ ] 1.1 Work\n  - Touch: mine/**\n  - Run: true\n";
    m.write("openspec/changes/c/tasks.md", plan);
    let steps = "run open c --lead root, review waive plan --reason small, run advance, \
        lane commit --plan, lane open one, run advance";
    for step in steps.split(", ") {
        m.sh(&format!("shepherd {step}")).ok();
    }
    let coder = main_agent(&m).spawn("shepherd-coder", "Task: c#1.1");
    let routed = coder.routed("echo $PWD | tee mine/a top");
    let ticket = routed.split(['=', '\n']).nth(1).unwrap();

    m.mounts = format!("mount --bind -o ro {0} {0}\n", m.path(".git").display());
    m.run(&["shepherd", "exec", "--ticket", ticket]).code(1);
    let lane = m.path(".shepherd/lanes/c/one");
    assert_eq!(
        [m.read(lane.join("mine/a")), m.read(lane.join("top")), m.read("mine/a")],
        [&format!("{}\n", lane.display()), "old\n", "old\n"]
    );
}

#[test]
fn a_role_that_writes_nothing_can_still_build() {
    let m = machine();
    let critic = main_agent(&m).spawn("shepherd-critic", "Find fault.");
    let build = critic.sh("mkdir target; echo x | tee target/out run.log mine/a");
    build.code(1).stderr_has("role-write-eligibility");
    assert!(m.exists("target/out") && m.exists("run.log") && m.status().is_empty());
}

#[test]
fn a_staged_command_whose_agent_is_released_meanwhile_is_held() {
    let m = machine();
    m.write(".shepherd/shepherd.local.toml", "[shell]\nmode = \"staged\"\n");
    let coder = main_agent(&m).coder("mine");
    let mut command =
        coder.sh(&format!("echo late > mine/a; {}", m.pause("written"))).into_command();
    let mut running = command.stderr(std::process::Stdio::null()).spawn().unwrap();
    m.await_pause("written");
    m.shepherd(&["release", "1"]).ok();
    m.release();
    assert_eq!(running.wait().unwrap().code(), Some(77));
    assert_eq!((m.status(), m.held_changes()), (vec![], vec!["modify mine/a job-released".into()]));
}
