//! Commands that reach Claude Code's shell prefix with no ticket.

use serde_json::json;
use shepherd_stand_in::script;
use shepherd_testkit::Cmd;

use crate::host::{Agent, Reply, Repo};

fn bare(repo: &Repo, command: &str) -> Cmd {
    repo.shepherd(&["--shell", &script(command, "/dev/null")])
}

fn skill_line(agent: &Agent, command: &str) -> Reply {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}});
    agent.notify_with("PreSkillShellCommand", call)
}

#[test]
fn the_users_own_commands_run_while_a_coder_is_live() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    // The user turned this one down.
    coder.routed("touch b/by-the-user");
    coder.notify("PostToolBatch");
    bare(&repo, "touch b/by-the-user").ok().silent();
    bare(&repo, "shepherd release 1").ok();
    coder.may_not_write("a/x", "job-released");
    assert!(repo.exists("b/by-the-user"));
}

#[test]
fn a_skills_command_is_that_of_the_agent_that_loads_the_skill() {
    let repo = Repo::new();
    let main = repo.main();
    let coder = main.coder("b/**");
    skill_line(&main, "touch free").silent();
    bare(&repo, "touch free").ok();
    skill_line(&coder, "git tag t").says("deny").says("PreSkillShellCommand");

    main.sh("shepherd gate task-start --change csv --task 1.1").ok();
    skill_line(&main, "touch a/mine stray").silent();
    bare(&repo, "touch a/mine stray").run().stderr_has("stray");
    assert!(repo.exists("free") && repo.exists("a/mine") && !repo.exists("stray"));

    let mut payload = main.running("touch stray");
    payload["hook_event_name"] = json!("PreSkillShellCommand");
    let without_prefix = main.hook().env("CLAUDE_CODE_SHELL_PREFIX", "");
    Reply::of(without_prefix.stdin(payload.to_string())).refused("unguarded-tool");
}

#[test]
fn a_command_that_another_hook_rewrote_is_still_confined() {
    let repo = Repo::new();
    let (one, two) = (repo.main().coder("a/**"), repo.main().coder("b/**"));
    one.routed("touch a/one b/one");
    two.routed("touch a/two b/two");
    bare(&repo, "sh -c 'touch a/two b/two' | tail").run().stderr_has("a/two");
    bare(&repo, "echo dG91Y2ggYS9vbmUgYi9vbmU= | base64 -d | sh").run().stderr_has("b/one");
    let made = ["a/one", "b/one", "a/two", "b/two"].map(|path| repo.exists(path));
    assert_eq!(made, [true, false, false, true]);

    one.routed("make");
    two.routed("make");
    bare(&repo, "nice make").code(3).stderr_has("ticket-missing");
}

#[test]
fn a_command_that_is_taken_for_an_agents_leaves_the_agent_its_ticket() {
    let repo = Repo::new();
    let own = repo.main().coder("a/**").sh("touch a/mine");
    bare(&repo, "git log --oneline").ok().stdout_has("Set up Shepherd");
    own.ok();
}

#[test]
fn another_terminals_tickets_are_left_alone() {
    let repo = Repo::new();
    let coder = repo.main().coder("a/**");
    Reply::of(coder.hook().env("CLAUDE_PID", "1").stdin(coder.running("touch top").to_string()));
    bare(&repo, "touch top").env("CLAUDE_PID", "2").ok().silent();
    assert!(repo.exists("top"));
}
