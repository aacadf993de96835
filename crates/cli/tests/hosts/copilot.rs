//! Copilot CLI: the shared scenarios, and what only it has.

use shepherd_testkit::copilot::Copilot;
use shepherd_testkit::host::{self, Job, Rig, Rule};
use shepherd_testkit::scenarios::{changed, two_folders};

use crate::{BINARY, both};

shepherd_testkit::shared_scenarios!(Copilot);
shepherd_testkit::shared_scenarios!(Copilot; checks::a_main_agent_with_checks_is_sent_back);

fn run(scenario: impl FnOnce(&mut Rig)) {
    host::run(BINARY, Copilot, scenario);
}

#[test]
fn it_works_in_a_repository_wired_only_for_claude_code() {
    run(|rig| {
        rig.shepherd(&["init", "--harness", "claude"]).ok();
        let mut main = rig.start();
        main.write("note.txt", "mine\n").ok();
        main.shell("cat note.txt").ok().has("mine");
        main.finish();
        rig.shepherd(&["doctor"])
            .ok()
            .has("Copilot CLI would read Shepherd's skills with no guard");
    });
}

#[test]
fn the_users_rules_still_apply() {
    run(|rig| {
        assert!(rig.add_rule(Rule::Deny, "touch"));
        let allowed = ["shepherd", "exit", "cp", "ls", "touch"];
        let flags = allowed.map(|program| format!("--allow-tool=shell({program})"));
        let mut main = two_folders(rig).start_in("", &flags.each_ref().map(String::as_str));
        let mut coder = main.dispatch(Job::coder("a/**").foreground());
        coder.shell("touch a/denied").failed("shell(touch)");
        coder.shell("ls && touch a/denied").failed("shell(touch)");
        coder.shell("mv a/file.txt a/asked").failed("Permission denied");
        coder.write("a/asked", "in scope, but not allowed\n").failed("Permission denied");
        coder.shell("cp a/file.txt a/copy.txt").ok();
        coder.shell("cp a/file.txt b/copy.txt").failed("b/copy.txt");
        main.join([coder]);
        main.finish();
        assert_eq!(changed(rig), ["a/copy.txt"]);
    });
}

#[test]
fn children_get_the_resolved_model() {
    let config = "[model_targets.copilot]\nstandard = \"alt\"\neconomy = \"small\"\n";
    run(|rig| both::children_get_the_resolved_model(rig, config));
}

#[test]
fn a_linked_work_tree_is_its_own_ground() {
    run(both::a_linked_work_tree_is_its_own_ground);
}

#[test]
fn shared_wiring_guards_every_checkout() {
    run(both::shared_wiring_guards_every_checkout);
}
