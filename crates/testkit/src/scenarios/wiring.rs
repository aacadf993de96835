//! Several hosts wired in one repository.

use std::collections::BTreeSet;

use shepherd_policy::Harness;

use super::{changed, two_folders};
use crate::host::{Job, Rig};

/// Hosts read one another's hooks, agents and skills.
pub fn each_call_is_judged_once_with_every_host_wired(rig: &mut Rig) {
    let all: Vec<_> = Harness::ALL.iter().map(|harness| harness.as_str()).collect();
    rig.shepherd(&["init", "--harness", &all.join(",")]).ok();
    let mut main = two_folders(rig).start();
    let mut coder = main.dispatch(Job::coder("a/**"));
    coder.write("a/once.txt", "mine\n").ok();
    coder.write("b/once.txt", "theirs\n").failed("SCOPE OVERFLOW");
    coder.shell("touch a/by-shell").ok();
    main.join([coder]);
    main.finish();
    assert_eq!(changed(rig), ["a/by-shell", "a/once.txt"]);
    let blamed = rig.shepherd(&["blame", "a/once.txt", "--json"]).json();
    assert_eq!(blamed["lines"][0]["agent"], "1", "{blamed}");

    let log = rig.shepherd(&["log", "--json"]).json();
    let log = log["decisions"].as_array().expect("the log lists decisions");
    let count = |action: &str, subject: &str| {
        log.iter().filter(|it| it["action"] == action && it["subject"] == subject).count()
    };
    assert_eq!([count("edit", "a/once.txt"), count("edit", "b/once.txt")], [1, 1], "{log:#?}");
    assert_eq!(log.iter().filter(|it| it["action"] == "dispatch").count(), 1, "{log:#?}");
    let hosts = log.iter().filter_map(|it| it["actor"]["session"]["harness"].as_str());
    assert_eq!(BTreeSet::from_iter(hosts), BTreeSet::from([rig.harness()]));
}
