//! Several agents in one checkout, after `shepherd init` alone.

use shepherd_testkit::cannot_run;
use shepherd_testkit::claude::Claude;
use shepherd_testkit::codex::Codex;
use shepherd_testkit::host::{self, Agent, Driver, Job, Rig, Role};

use crate::BINARY;

const FILE: &str = "list.txt";
const START: &str = "one\ntwo\nthree\nfour\nfive\n";

/// Both agents change lines of their own, by edit and by shell, and neither can take the other's.
fn share_a_file<'a>(rig: &Rig, [first, second]: [&mut Agent<'a>; 2]) {
    first.edit(FILE, "one", "first by edit").ok();
    second.edit(FILE, "two", "second by edit").ok();
    first.shell("sed -i 's/three/first by shell/' list.txt").ok();
    second.shell("sed -i 's/four/second by shell/' list.txt").ok();
    let both = "first by edit\nsecond by edit\nfirst by shell\nsecond by shell\nfive\n";
    let head = rig.git(&["rev-parse", "HEAD"]);
    for (agent, theirs) in [(first, "second"), (second, "first")] {
        agent.edit(FILE, &format!("{theirs} by shell"), "gone").failed("others-work");
        agent.shell(&format!("sed -i /{theirs}/d list.txt")).code(77).has("others-work");
        for command in ["git checkout .", "git stash", "git commit -am Everything", "sh discard.sh"]
        {
            assert!(!agent.shell(command).succeeded, "{command} went through");
        }
        assert_eq!((rig.read(FILE), rig.git(&["rev-parse", "HEAD"])), (both.into(), head.clone()));
    }
}

fn project(rig: &Rig) -> &Rig {
    rig.write(FILE, START).write("discard.sh", "git show HEAD:list.txt > list.txt\n");
    rig.init()
}

fn two_sessions(rig: &Rig, other: &Rig) {
    let (mut first, mut second) = (rig.start(), other.start());
    share_a_file(rig, [&mut first, &mut second]);
    first.shell("shepherd commit --mine -m First").ok();
    second.shell("shepherd undo --mine").ok();
    for session in [first, second] {
        session.finish();
    }
    assert_eq!(rig.read(FILE), "first by edit\ntwo\nfirst by shell\nfour\nfive\n");
    assert_eq!(rig.git(&["status", "-s"]), "");
    rig.shepherd(&["status", "--all"]).ok().stdout_has("ended  \"Get to work.");
}

#[test]
fn two_sessions_of_claude_code() {
    host::run(BINARY, Claude, |rig| two_sessions(project(rig), rig));
}

#[test]
fn claude_code_beside_codex() {
    if let Err(reason) = Codex::V2.install() {
        return cannot_run(&reason);
    }
    host::run(BINARY, Claude, |rig| two_sessions(project(rig), rig.beside(Codex::V2).init()));
}

#[test]
fn two_of_the_users_own_subagents() {
    host::run(BINARY, Claude, |rig| {
        let mut main = project(rig).start();
        let [mut first, mut second] = main.dispatch_all([(); 2].map(|()| Job::new(Role::General)));
        share_a_file(rig, [&mut first, &mut second]);
        main.join([first, second]);
        // Either may have been dispatched first.
        let blame = rig.shepherd(&["blame", FILE, "--json"]).json();
        main.shell(&format!("shepherd undo {}", blame["lines"][1]["agent"].as_str().unwrap())).ok();
        main.finish();
        assert_eq!(rig.read(FILE), "first by edit\ntwo\nfirst by shell\nfour\nfive\n");
    });
}
