//! A broken Shepherd lets no bounded write through, and leaves its repair possible.

use super::{changed, two_folders};
use crate::host::{Job, Rig};

const CONFIG: &str = ".shepherd/shepherd.toml";

/// The main agent finds the typo with `doctor` and fixes it, and work goes on.
pub fn a_typo_in_the_config_stops_writes_but_not_the_repair(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let mut coder = main.dispatch(Job::coder("a/**"));
    rig.write(CONFIG, "[guard\n");

    coder.write("a/new.txt", "early\n").failed("shepherd.toml");
    coder.shell("touch a/new.txt").failed("shepherd.toml");
    assert!(!coder.write(CONFIG, "[guard]\n").succeeded);
    assert!(!rig.exists("a/new.txt"));
    coder.shell("cat a/file.txt").ok().has("original");
    main.shell("shepherd doctor").failed("shepherd.toml").code(3);
    main.edit(CONFIG, "[guard", "[guard]").ok();

    coder.write("a/new.txt", "late\n").ok();
    main.join([coder]);
    main.finish();
    assert_eq!(rig.read("a/new.txt"), "late\n");
}

/// With the ledger overwritten, nobody knows the coder's scope, so it can only read.
pub fn a_damaged_ledger_stops_writes_but_not_reading(rig: &mut Rig) {
    let mut main = two_folders(rig).start();
    let mut coder = main.dispatch(Job::coder("a/**"));
    let damage = "for f in .shepherd/state/*.db*; do test -f $f && yes | head -c 9999 > $f; done";
    rig.sh(damage).ok();

    coder.write("b/new.txt", "stray\n").failed("shepherd-fault");
    coder.shell("touch b/new.txt").failed("shepherd-fault");
    coder.shell("cat a/file.txt").ok().has("original");
    main.shell("shepherd doctor").failed("ledger").code(3);
    main.join([coder]);
    main.finish();
    assert_eq!(changed(rig), [""; 0]);
}
