//! An agent with checks and no plan is held to them when it stops.

use super::two_folders;
use crate::host::{Job, Rig};

/// One coder is sent back, verifies and stops. Another cannot pass, and stops after two tries. Where
/// the host cannot hold a stop, only the parent is told.
pub fn a_coder_stops_only_once_its_checks_pass_or_its_parent_is_told(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let mut coder = main.dispatch(Job::coder("a/**").run("grep -q hello a/file.txt"));
    coder.sees("shepherd verify");
    coder.write("a/file.txt", "hello\n").ok();
    if coder.is_sent_back() {
        coder.sees("Shepherd sends you back (1 of 2 times)").sees("has not been run");
    }
    coder.shell("shepherd verify").ok();
    main.join([coder]);
    main.shell("true").ok();
    assert!(!main.request().has("its work is"), "the parent was told of work that had passed");

    let mut coder = main.dispatch(Job::coder("b/**").run("grep -q bonjour b/file.txt"));
    coder.shell("echo hallo > b/file.txt").ok();
    let is_held = coder.is_sent_back();
    coder.shell("shepherd verify").code(3);
    if is_held && coder.is_sent_back() {
        coder.sees("(2 of 2 times)").sees("failed with exit status 1");
    }
    main.join([coder]);
    main.write("b/file.txt", "free again\n").ok();
    main.sees("its work is failing").sees("It changed b/file.txt");
    main.finish();
    let log = rig.shepherd(&["log"]).ok().stdout;
    assert_eq!(log.matches("sent back").count(), if is_held { 3 } else { 0 }, "{log}");
}

/// The main agent is held by `[agents.main] run`, and only in a turn in which it changed files.
pub fn a_main_agent_with_checks_is_sent_back(rig: &mut Rig) {
    two_folders(rig)
        .write(".shepherd/shepherd.toml", "[agents.main]\nrun = [\"grep -q hello a/file.txt\"]\n");
    let mut main = rig.start();
    main.write("a/file.txt", "hello\n").ok();
    assert!(main.is_sent_back());
    main.sees("Shepherd sends you back (1 of 2 times)");
    main.shell("shepherd verify").ok();
    main.finish();
    assert_eq!(rig.shepherd(&["log"]).ok().stdout.matches("sent back").count(), 1);
}
