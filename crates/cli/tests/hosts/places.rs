//! Hosts that are started somewhere else than in the checkout that `init` was run in.

use std::os::unix::fs::MetadataExt;

use serde_json::json;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::host::{self, Job, Rig};
use shepherd_testkit::scenarios::two_folders;
use shepherd_testkit::{cannot_run, toolchain};

use crate::BINARY;

fn share(rig: &Rig) -> &Rig {
    two_folders(rig).shepherd(&["init", "--shared", "--harness", rig.harness()]).ok();
    rig.driver().after_init(rig);
    rig.commit("Share Shepherd");
    rig
}

fn refusals(rig: &Rig, tree: &str) -> usize {
    let log = rig.shepherd(&["log", "--json"]).cwd(tree).json();
    let entries = log["decisions"].as_array().unwrap().iter();
    entries.filter(|it| it["action"] == "edit" && it["outcome"] == "refused").count()
}

#[test]
fn claude_judges_each_call_once_in_a_fresh_clone_and_beside_a_personal_set_up() {
    host::run(BINARY, Claude, |rig| {
        share(rig).git(&["clone", "-q", ".", "../clone"]);
        for tree in ["../clone", "."] {
            let mut main = rig.start_in(rig.path(tree).canonicalize().unwrap(), &[]);
            let mut coder = main.dispatch(Job::coder("a/**").foreground());
            coder.write("b/new.txt", "theirs\n").failed("SCOPE OVERFLOW");
            coder.shell("touch a/mine b/stray").failed("b/stray");
            main.join([coder]);
            main.finish();
            assert_eq!(rig.git(&["-C", tree, "status", "--short"]), "?? a/mine");
            assert_eq!(refusals(rig, tree), 1);
        }
    });
}

#[test]
fn codex_is_guarded_in_a_work_tree_of_its_own_making() {
    host::run(BINARY, Codex::V1, |rig| {
        let mut main = share(rig).start_in("", &["--worktree"]);
        let mut coder = main.dispatch(Job::coder("a/**"));
        coder.write("b/new.txt", "theirs\n").failed("SCOPE OVERFLOW");
        coder.shell("touch a/new.txt b/stray").failed("b/stray");
        coder.shell("git status --short").ok().has("a/new.txt").lacks("stray");
        main.join([coder]);
        main.finish();
        assert!(!rig.exists("a/new.txt"));
    });
}

#[test]
fn codex_runs_a_confined_command_in_the_shell_that_the_call_names() {
    let zsh = match toolchain::zsh() {
        Ok(zsh) => zsh,
        Err(reason) => return cannot_run(&reason),
    };
    host::run(BINARY, Codex::V1, |rig| {
        rig.symlink(zsh, rig.bin().join("zsh"));
        let mut main = two_folders(rig).start();
        let mut coder = main.dispatch(Job::coder("a/**"));
        for shell in ["zsh", "bash"] {
            let command = "echo ${ZSH_VERSION:+zsh}${BASH_VERSION:+bash} > a/shell";
            coder
                .call(Codex::V1.tool("exec_command", json!({"cmd": command, "shell": shell})))
                .ok();
            assert_eq!(rig.read("a/shell").trim(), shell);
        }
        main.join([coder]);
        main.finish();
    });
}

#[test]
fn codex_runs_a_critics_commands_where_nothing_can_be_written() {
    host::run(BINARY, Codex::V1, |rig| {
        let mut main = two_folders(rig).start_in("", &["--sandbox", "read-only"]);
        let mut critic = main.dispatch(Job::role("critic"));
        critic.shell("python3 -c 'print(6 * 7)'").ok().has("42");
        main.join([critic]);
        main.finish();
    });
}

/// Whether a command can be fenced in Claude Code's sandbox. For root, whatever its id in the test's
/// namespace, the sandbox's `/proc` does not show a command's own processes.
pub(crate) fn fences_in_sandbox() -> bool {
    let owner = |path| std::fs::metadata(path).map(|it| it.uid()).ok();
    owner("/proc/sys") != owner("/proc/self")
}

#[test]
fn claudes_sandbox_lets_commands_run_from_a_subfolder_and_a_new_work_tree() {
    host::run(BINARY, Claude, |rig| {
        Claude::enable_sandbox(rig);
        two_folders(rig).write("a/keep/file.txt", "").commit("Add a folder");
        for (folder, args, prefix) in [("a", &[][..], ""), ("", &["--worktree", "new"], "a/")] {
            let mut main = rig.start_in(folder, args);
            let mut coder = main.dispatch(Job::coder("a/keep/**").foreground());
            coder.shell(&format!("touch {prefix}keep/mine {prefix}stray")).failed("a/stray");
            let listing = coder.shell(&format!("ls {prefix}keep/mine {prefix}."));
            assert_eq!(listing.ok().text.contains("stray"), !fences_in_sandbox());
            main.join([coder]);
            main.finish();
        }
        let mode = if fences_in_sandbox() { "fenced" } else { "audited" };
        rig.shepherd(&["doctor"]).run().stdout_has(&format!("last confined command was {mode}"));
    });
}
