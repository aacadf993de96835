//! OpenCode: the shared scenarios, and what only it has.

use serde_json::json;
use shepherd_testkit::host::{self, Job, Rig};
use shepherd_testkit::model::Call;
use shepherd_testkit::opencode::Opencode;
use shepherd_testkit::scenarios::{changed, two_folders};

use crate::{BINARY, both};

shepherd_testkit::shared_scenarios!(Opencode);

fn run(scenario: impl FnOnce(&mut Rig)) {
    host::run(BINARY, Opencode, scenario);
}

#[test]
fn the_users_rules_still_apply() {
    run(both::the_users_rules_still_apply);
}

#[test]
fn children_get_the_resolved_model() {
    let config = "[model_targets.opencode]\nstandard = \"mock/alt\"\neconomy = \"mock/small\"\n";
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

#[test]
fn patches_other_folders_and_unknown_task_ids_meet_the_scope() {
    let patch = |path: &str| {
        let text = format!("*** Begin Patch\n*** Add File: {path}\n+new\n*** End Patch");
        Call::new("apply_patch", json!({"patchText": text}))
    };
    let touch = |folder: &str, path: &str| {
        Call::new("bash", json!({"command": format!("touch {path}"), "workdir": folder}))
    };
    run(|rig| {
        let mut main = two_folders(rig).start_in("", &["--model", "mock/gpt-5"]);
        let mut coder = main.dispatch(Job::coder("a/**").with("task_id", "ses_unknown"));
        coder.call(patch("b/patched")).failed("SCOPE OVERFLOW");
        coder.call(patch("a/patched")).ok();
        coder.call(touch("b", "touched")).failed("b/touched");
        coder.call(touch("a", "touched")).ok();
        coder.call(touch(rig.tmp().to_str().unwrap(), "scratch")).ok();
        main.join([coder]);
        main.finish();
        assert_eq!(changed(rig), ["a/patched", "a/touched"]);
    });
}

#[test]
fn doctor_finds_a_plugin_that_does_not_load() {
    const PLUGIN: &str = ".opencode/plugins/shepherd.js";
    run(|rig| {
        rig.init().symlink(Opencode::program().unwrap(), rig.bin().join("opencode"));
        rig.shepherd(&["doctor"]).ok().has("OpenCode loads the plugin");
        rig.write(PLUGIN, format!("import \"./absent.js\";\n{}", rig.read(PLUGIN)));
        rig.shepherd(&["doctor"]).code(3).has("OpenCode does not load");
    });
}
