//! Claude Code and Codex as people use them: through their interactive interfaces.

use serde_json::json;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::host::{self, Job, Rig, Role, Terminal};
use shepherd_testkit::model::Call;
use shepherd_testkit::scenarios::{changed, two_folders};

use crate::BINARY;
use crate::places::fences_in_sandbox;

/// Ctrl-X Ctrl-K, which Claude Code wants twice.
const KILL_AGENTS: &str = "\x18\x0b";
/// Alt-Right, with which Codex shows the next agent.
const NEXT_AGENT: &str = "\x1b[1;3C";
const OUT_OF_SCOPE: &str = "path-in-declared-scope";

fn logged(rig: &Rig, subject: &str) -> usize {
    let log = rig.shepherd(&["log", "--json"]).json();
    log["decisions"].as_array().unwrap().iter().filter(|it| it["subject"] == subject).count()
}

fn clear_claude(rig: &Rig, terminal: &mut Terminal) {
    terminal.enter("/clear").until("a new conversation", |_| logged(rig, "session started") == 2);
}

#[test]
fn claude_keeps_track_of_background_children_whatever_the_user_does() {
    host::run(BINARY, Claude, |rig| {
        Claude::set_permissions(rig, "allow", &["Read", "Edit", "Write", "Bash(shepherd *)"]);
        let mut terminal = two_folders(rig).open_terminal();
        let mut main = terminal.prompt();
        let mut coder = main.dispatch(Job::coder("a/**"));
        let mut helper = main.dispatch(Job::new(Role::General).scope("b/**"));
        terminal.end_turn(main);

        terminal.press("!").shows("shell mode").enter("git log -1").shows("Set up Shepherd");

        clear_claude(rig, &mut terminal);
        coder.write("a/new.txt", "mine\n").ok();
        helper.write("README.md", "freed\n").failed(OUT_OF_SCOPE);

        // The user's own prompt shows the command, and what they allow is still confined.
        coder.begin_shell("touch a/allowed b/stray");
        terminal
            .shows("touch a/allowed b/stray")
            .answer("Do you want to proceed?", Terminal::ENTER);
        coder.result().failed("b/stray");

        // Shepherd's question is put though the user has allowed the command.
        let mut main = terminal.prompt();
        main.begin_shell("shepherd review waive plan --reason small");
        terminal.answer("needs your consent", Terminal::ENTER);
        main.result().failed("run");
        terminal.end_turn(main);

        terminal.press("!").shows("shell mode").enter("shepherd release 2").shows("Released");
        helper.write("b/new.txt", "late\n").failed("job-released");

        terminal.press(KILL_AGENTS).shows("again to stop").press(KILL_AGENTS);
        terminal.until("the kill", |_| logged(rig, "stopped by the user") == 1);
        terminal.prompt().dispatch(Job::coder("a/**")).write("a/retry.txt", "mine\n").ok();
        assert_eq!(changed(rig), ["a/allowed", "a/new.txt", "a/retry.txt"]);
    });
}

#[test]
fn claude_in_its_sandbox_ends_a_child_on_escape_and_keeps_a_task_over_a_clear() {
    host::run(BINARY, Claude, |rig| {
        rig.set_env("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1");
        Claude::set_permissions(rig, "allow", &["Bash", "Read", "Write", "Skill"]);
        Claude::enable_sandbox(rig);
        let skill = "---\nname: stamp\ndescription: Stamps.\n---\n!`touch a/stamp b/stamp`\n";
        rig.write(".claude/skills/stamp/SKILL.md", skill);
        rig.write("openspec/changes/c/tasks.md", "- [ ] 1.1 Do\n  - Touch: a/**\n  - Run: true\n");
        let mut terminal = two_folders(rig).open_terminal();
        let mut main = terminal.prompt();
        let mut coder = main.dispatch(Job::coder("a/**").foreground());
        coder.shell("touch a/first.txt b/stray").failed("b/stray");
        coder.shell("touch ../outside").failed("Read-only file system");
        terminal.press(Terminal::ESCAPE).until("the stop", |_| logged(rig, "interrupted") == 1);

        let mut main = terminal.shows("Interrupted").prompt();
        main.shell("shepherd gate task-start --change c --task 1.1").ok();
        terminal.end_turn(main);
        clear_claude(rig, &mut terminal);
        let mut main = terminal.prompt();
        main.sees("c#1.1");
        main.write("a/second.txt", "mine\n").ok();
        main.write("b/new.txt", "freed\n").failed(OUT_OF_SCOPE);
        main.call(Call::new("Skill", json!({"skill": "stamp"}))).failed("b/stamp");
        let mut expected = vec!["a/first.txt", "a/second.txt", "a/stamp"];
        expected.extend(["b/stamp", "b/stray"].iter().filter(|_| !fences_in_sandbox()));
        assert_eq!(changed(rig), expected);
    });
}

#[test]
fn codex_keeps_track_of_children_whatever_the_user_does() {
    host::run(BINARY, Codex::V2, |rig| {
        let mut terminal = two_folders(rig).open_terminal();
        let mut main = terminal.prompt();
        let mut coder = main.dispatch(Job::coder("a/**"));
        coder.shell("touch a/sandboxed b/stray").failed("b/stray");

        // Codex cannot put Shepherd's question to the user, so the agent is told to ask.
        main.shell("shepherd review waive plan --reason small").failed("Ask the user");

        // What the user allows outside the sandbox is still confined.
        let command = "touch a/allowed b/stray";
        let unsandboxed = json!({
            "cmd": command, "sandbox_permissions": "require_escalated", "justification": "May I?"
        });
        coder.begin(Codex::V2.tool("exec_command", unsandboxed));
        terminal.shows(command).answer("May I?", "y");
        coder.result().failed("b/stray");

        // Escape ends the main agent's turn, and its child works on.
        terminal.press(Terminal::ESCAPE).shows("interrupted");
        terminal.press("!").shows("Shell mode").enter("git log -1 --oneline");
        terminal.shows("Set up Shepherd").shows("Worked for");

        let mut main =
            terminal.enter("/clear").drops("Set up Shepherd").shows("default ·").prompt();
        coder.write("a/new.txt", "mine\n").ok();
        coder.write("b/new.txt", "freed\n").failed(OUT_OF_SCOPE);
        main.dispatch_refused(Job::coder("a/**")).failed("overlap");

        // The user goes to a child's own view, and stops it there.
        let _stopped = main.dispatch(Job::coder("b/**"));
        terminal
            .end_turn(main)
            .shows("Main [default]")
            .press(NEXT_AGENT)
            .shows("Viewing sub-agent");
        terminal.shows("esc to interrupt").press(Terminal::ESCAPE).shows("interrupted");
        let mut main = terminal.press(NEXT_AGENT).shows("Main [default]").prompt();
        main.dispatch(Job::coder("b/**")).write("b/retry.txt", "mine\n").ok();
        assert_eq!(changed(rig), ["a/allowed", "a/new.txt", "a/sandboxed", "b/retry.txt"]);
    });
}
