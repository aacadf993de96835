//! Scenarios for what the other hosts have and Pi lacks.

use shepherd_testkit::host::{Job, Rig, Rule};
use shepherd_testkit::scenarios::{changed, two_folders};

/// Routing a command through Shepherd must not hide it from the user's own rules.
pub(crate) fn the_users_rules_still_apply(rig: &mut Rig) {
    assert!(rig.add_rule(Rule::Deny, "touch") && rig.add_rule(Rule::Ask, "mkdir"));
    let mut main = two_folders(rig).start();
    for command in ["touch a/denied", "mkdir a/asked"] {
        assert!(!main.shell(command).succeeded);
    }
    let mut coder = main.dispatch(Job::coder("a/**"));
    for command in ["touch a/denied", "ls && touch a/denied", "mkdir a/asked"] {
        let result = coder.shell(command);
        assert!(!result.succeeded && result.code.is_none(), "{command} ran: {result:?}");
    }
    coder.shell("cp a/file.txt a/copy.txt").ok();
    main.join([coder]);
    main.finish();
    assert_eq!(changed(rig), ["a/copy.txt"]);
    assert!(!rig.exists("a/asked"));
}

/// The model on the wire is the one that `models resolve` names, given this `config`.
pub(crate) fn children_get_the_resolved_model(rig: &Rig, config: &str) {
    rig.write(".shepherd/shepherd.toml", config).write(
        "openspec/changes/tiers/tasks.md",
        "- [ ] 1.1 Something simple\n  - Touch: b/**\n  - Run: true\n  - Delegation: routine\n",
    );
    let mut main = two_folders(rig).start();
    let resolve = |tier: &[&str]| {
        let command = rig.shepherd(&["models", "resolve", "coder", "--harness", rig.harness()]);
        command.args(tier).arg("--json").json()["model"].as_str().unwrap().to_owned()
    };
    let expected = [resolve(&[]), resolve(&["--tier", "routine"])];
    assert_ne!(expected[0], expected[1]);

    let children = main.dispatch_all([Job::coder("a/**"), Job::role("coder").task("tiers#1.1")]);
    for (child, model) in children.iter().zip(expected) {
        // Claude Code expands a family's name to a full model id.
        let asked = child.request().model();
        // OpenCode's name has the provider before it.
        assert!(
            asked.contains(model.trim_start_matches("mock/")),
            "asked for {asked}, resolved {model}"
        );
        assert_ne!(asked, main.request().model());
    }
    main.join(children);
    main.finish();
}

/// A session started in a linked work tree is bound to that tree.
pub(crate) fn a_linked_work_tree_is_its_own_ground(rig: &mut Rig) {
    two_folders(rig);
    let linked = rig.root().join("linked");
    rig.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    rig.shepherd(&["init", "--harness", rig.harness()]).cwd(&linked).ok();
    let mut main = rig.start_in(&linked, &[]);
    let mut coder = main.dispatch(Job::coder("a/**"));
    coder.write("a/new.txt", "mine\n").ok();
    coder.shell("echo shell >> a/new.txt && git status --short").ok().has("a/new.txt");
    coder.write("b/new.txt", "theirs\n").failed("SCOPE OVERFLOW");
    coder.write("../repo/a/new.txt", "other tree\n").failed("a/new.txt");
    main.join([coder]);
    main.finish();
    assert_eq!(rig.read(linked.join("a/new.txt")), "mine\nshell\n");
    assert_eq!(changed(rig), [""; 0]);
}

/// The committed wiring guards a new work tree, runs once beside the personal one, and lets someone
/// who lacks the binary work.
pub(crate) fn shared_wiring_guards_every_checkout(rig: &mut Rig) {
    rig.shepherd(&["init", "--shared", "--harness", rig.harness()]).ok();
    two_folders(rig);
    let linked = rig.root().join("linked");
    rig.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    for (tree, stray) in [(rig.repo(), "b/first"), (linked.clone(), "b/second")] {
        let mut main = rig.start_in(tree, &[]);
        let mut coder = main.dispatch(Job::coder("a/**").foreground());
        coder.write(stray, "theirs\n").failed("SCOPE OVERFLOW");
        main.join([coder]);
        main.finish();
        let log = rig.shepherd(&["log", "--json"]).json();
        let entries = log["decisions"].as_array().unwrap().iter();
        assert_eq!(entries.filter(|it| it["subject"] == stray).count(), 1, "{log:#}");
    }

    rig.remove(rig.binary());
    let mut main = rig.start_in(linked, &[]);
    main.sees("This repository uses Shepherd");
    main.write("b/free", "unguarded\n").ok();
    main.finish();
}
