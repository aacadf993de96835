//! Codex: the shared scenarios under both generations of its tools, and what only it has.

use serde_json::json;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::host::{self, Account, Job, Rig};
use shepherd_testkit::scenarios::shell::{can_stage, shell_tricks_land_in_scope_only};
use shepherd_testkit::scenarios::{changed, two_folders};

use crate::{BINARY, both};

mod v1 {
    shepherd_testkit::shared_scenarios!(super::Codex::V1);
    shepherd_testkit::shared_scenarios!(super::Codex::V1; checks::a_main_agent_with_checks_is_sent_back);

    #[test]
    fn a_patch_with_one_stray_path_changes_nothing() {
        super::patches(super::Codex::V1);
    }

    #[test]
    fn children_get_the_resolved_model() {
        super::models(super::Codex::V1, "gpt-5.6-sol", "gpt-5.6-luna");
    }
}

mod v2 {
    shepherd_testkit::shared_scenarios!(super::Codex::V2);
    shepherd_testkit::fence_scenarios!(super::Codex::V2);
    shepherd_testkit::fence_scenarios!(super::Codex::V2;
        a_user_is_fenced_in_the_sandbox: Ordinary coders_are_fenced_in_codexs_sandbox_with_no_namespaces,
        root_is_fenced_in_the_sandbox: Root coders_are_fenced_in_codexs_sandbox_with_no_namespaces
    );

    #[test]
    fn a_patch_with_one_stray_path_changes_nothing() {
        super::patches(super::Codex::V2);
    }

    #[test]
    fn children_get_the_resolved_model() {
        super::models(super::Codex::V2, "gpt-6-sol", "gpt-6-luna");
    }
}

fn run(scenario: impl FnOnce(&mut Rig)) {
    host::run(BINARY, Codex::V2, scenario);
}

fn models(codex: Codex, standard: &str, economy: &str) {
    let config = format!("[model_targets.codex]\nstandard = {standard:?}\neconomy = {economy:?}\n");
    host::run(BINARY, codex, |rig| both::children_get_the_resolved_model(rig, &config));
}

fn patches(codex: Codex) {
    const ADD: &str = "*** Add File: a/new.txt\n+new\n";
    let update =
        |path: &str, to: &str| format!("*** Update File: {path}\n{to}@@\n-original\n+new\n");
    let heredoc = |dir: &str| {
        let patch = "*** Begin Patch\n*** Add File: heredoc.txt\n+new\n*** End Patch";
        format!("cd {dir} && apply_patch <<'EOF'\n{patch}\nEOF")
    };
    host::run(BINARY, codex, |rig| {
        let mut main = two_folders(rig).start();
        let mut coder = main.dispatch(Job::coder("a/**"));
        for stray in [
            "*** Add File: b/new.txt\n+new\n".to_owned(),
            "*** Delete File: b/file.txt\n".to_owned(),
            update("b/file.txt", ""),
            update("a/file.txt", "*** Move to: b/moved.txt\n"),
            update("b/file.txt", "*** Move to: a/moved.txt\n"),
        ] {
            coder.call(codex.patch(&format!("{ADD}{stray}"))).failed("SCOPE OVERFLOW").has("b/");
        }
        coder.shell(&heredoc("b")).failed("b/heredoc.txt");
        assert_eq!(changed(rig), [""; 0]);

        let moved = update("a/file.txt", "*** Move to: a/moved.txt\n");
        coder.call(codex.patch(&format!("{ADD}{moved}"))).ok();
        coder.shell(&heredoc("a")).has("Success");
        main.join([coder]);
        main.finish();
        assert_eq!(changed(rig), ["a/file.txt", "a/heredoc.txt", "a/moved.txt", "a/new.txt"]);
    });
}

/// Codex's sandbox drops the capability that staging would need for root. The fence needs none.
#[test]
fn the_shell_is_fenced_for_root_too() {
    host::run_as(Account::Root, BINARY, Codex::V2, shell_tricks_land_in_scope_only);
}

#[test]
fn a_coder_is_confined_where_the_sandbox_hides_the_state_folder() {
    run(|rig| {
        let mut main = two_folders(rig).start_in("a", &[]);
        let mut coder = main.dispatch(Job::coder("a/mine"));
        coder.shell("touch mine; echo stray > file.txt").failed("a/file.txt");
        assert_eq!(shepherd_testkit::scenarios::changed(rig), ["a/mine"]);
        main.join([coder]);
        main.finish();
    });
}

#[test]
fn the_users_rules_still_apply() {
    run(both::the_users_rules_still_apply);
}

#[test]
fn a_linked_work_tree_is_its_own_ground() {
    run(both::a_linked_work_tree_is_its_own_ground);
}

#[test]
fn the_fence_keeps_the_sandbox_and_covers_every_way_into_a_shell() {
    run(|rig| {
        if !can_stage() {
            return;
        }
        let mut main = two_folders(rig).start();
        let mut coder = main.dispatch(Job::coder("a/**"));
        coder.shell("touch a/new.txt; grep Seccomp: /proc/self/status").ok().has("2");
        coder.shell("touch ~/outside").failed("Read-only file system");

        let elsewhere = json!({"cmd": "touch stray", "workdir": rig.path("b"), "shell": "sh"});
        coder.call(Codex::V2.tool("exec_command", elsewhere)).failed("b/stray");
        // Codex calls no hook for what is typed into a running command.
        let typed = "const shell = await tools.exec_command({cmd: 'bash --norc', tty: true, yield_time_ms: 500});\n\
             const input = {session_id: shell.session_id, chars: 'touch a/typed b/typed; exit\\n', yield_time_ms: 30000};\n\
             text(JSON.stringify({result: await tools.write_stdin(input)}))";
        coder.call(Codex::script(typed)).failed("b/typed").code(77);
        main.join([coder]);
        main.finish();
        assert_eq!(changed(rig), ["a/new.txt", "a/typed"]);
        assert!(!rig.exists(rig.home().join("outside")));
    });
}

#[test]
fn doctor_fails_until_the_user_trusts_the_hooks_and_again_when_they_change() {
    run(|rig| {
        let config = rig.home().join(".codex/config.toml");
        let before = rig.read(&config);
        rig.shepherd(&["init", "--harness", "codex"]).ok().has("/hooks");
        assert_eq!(rig.read(&config), before, "init granted trust itself");
        rig.shepherd(&["doctor"]).code(3).has("/hooks");

        rig.driver().after_init(rig);
        rig.shepherd(&["doctor"]).ok();
        rig.shepherd(&["init", "--harness", "codex"]).ok();
        rig.shepherd(&["doctor"]).ok();

        let mut hooks = rig.read_json(".codex/hooks.json");
        hooks["hooks"]["PreToolUse"][0]["hooks"][0]["timeout"] = json!(17);
        rig.write(".codex/hooks.json", hooks.to_string());
        rig.shepherd(&["doctor"]).code(3).has("/hooks");
    });
}
