//! What is said before anything starts.

use shepherd_testkit::Sandbox;

use crate::{drive, planned};

const LOCAL: &str = ".shepherd/shepherd.local.toml";

#[track_caller]
fn require_refused(sandbox: &Sandbox, words: &[&str]) {
    let refused = drive(sandbox).code(3);
    words.iter().for_each(|words| _ = refused.has(words));
    sandbox.shepherd(&["run", "show"]).code(1).stderr_has("there is no run");
}

#[test]
fn a_host_that_is_missing_or_unwired_is_named() {
    let sandbox = planned(1, 1, "[drive.roles]\nauditor = \"codex\"\n", "");
    require_refused(&sandbox, &["Codex: `codex` is not on PATH."]);
    sandbox.script(sandbox.bin().join("codex"), "#!/bin/sh\n");
    require_refused(&sandbox, &["Codex: it is not wired", "`shepherd init --harness codex`"]);
    sandbox.shepherd(&["init", "--harness", "codex"]).ok();
    sandbox.write(sandbox.home().join(".codex/config.toml"), "sandbox_mode = \"read-only\"\n");
    require_refused(&sandbox, &["does not trust", r#"codex = ["--sandbox", "workspace-write"]"#]);
}

#[test]
fn only_the_users_own_file_gives_a_host_its_arguments() {
    let sandbox = planned(1, 1, "", "");
    let args = sandbox.read(LOCAL);
    sandbox.git(&["add", "--force", LOCAL]);
    require_refused(&sandbox, &["cannot work unattended", "in a committed file is ignored"]);
    sandbox.git(&["rm", "--quiet", "--force", LOCAL]);
    let lines = args.lines().collect::<Vec<_>>();
    require_refused(&sandbox, &lines);
    sandbox.write(".shepherd/shepherd.toml", &args);
    require_refused(&sandbox, &["in a committed file is ignored"]);
}

#[test]
fn a_goal_that_means_nothing_is_an_error() {
    let sandbox = planned(1, 1, "", "");
    let long = "x".repeat(65 << 10);
    for (args, words) in [
        (&[][..], "no run is open"),
        (&["prats"], "use one of: parts"),
        (&["../parts"], "cannot name a run"),
        (&["--wish", " "], "the wish is empty"),
        (&["--wish", &long], "over 64 KiB"),
        (&["parts", "--wish", "More"], "already has a plan"),
    ] {
        sandbox.shepherd(&["run", "drive"]).args(args).code(1).stderr_has(words);
    }
    sandbox.write(".shepherd/shepherd.toml", "[drive]\nminutes = 0\n");
    drive(&sandbox).code(1).stderr_has("shepherd.toml:2: the time must be over 0");
}
