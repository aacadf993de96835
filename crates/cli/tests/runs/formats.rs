//! Runs on plans that are not OpenSpec's.

use serde_json::json;
use shepherd_testkit::Sandbox;

use crate::BINARY;
use crate::stand_in::{Agent, init};
use crate::team::Member;
use crate::words::{finish, state};

#[test]
fn a_superpowers_plan_runs_to_its_close_in_two_lanes() {
    let task = |number: u8, file: &str| {
        format!(
            "## Chunk {number}\n### Task {number}: Finish\n**Files:**\n- Modify: `{file}`\n\
             - [ ] Step 1: Write\n- [ ] Step 2: Check\n\nRun: `grep -q done {file}`\nExpected: PASS\n"
        )
    };
    let (sandbox, plan) = (Sandbox::new(BINARY), task(1, "a.txt") + &task(2, "b.txt"));
    sandbox.write("notes/words.md", &plan).write("a.txt", "a\n").write("b.txt", "b\n");
    init(&sandbox);
    let mut root = Agent::main(&sandbox);
    root.shell("shepherd run open --plan notes/words.md --lead root").ok();
    finish(&mut root);
    assert_eq!(state(&sandbox), "closed");
    assert_eq!(sandbox.read("notes/words.md"), plan.replace("[ ]", "[x]"));
    assert_eq!([sandbox.read("a.txt"), sandbox.read("b.txt")], ["done\n"; 2]);
}

#[test]
fn tasks_that_share_a_path_go_in_the_files_order() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write(".shepherd/shepherd.toml", "[verify]\nrun = [\"true\"]\n");
    for (file, plan, waves) in [
        (
            "specs/a/tasks.md",
            "## One\n- [ ] T1 [P] In src/a.rs\n- [ ] T2 [P] In src/b.rs\n- [ ] T3 [P] In src/a.rs\n\
             ## Two\n- [ ] T4 [P] In src/c.rs\n",
            json!([["T1", "T2"], ["T3"], ["T4"]]),
        ),
        (
            ".kiro/specs/b/tasks.md",
            "- [ ] 1. A\n- [ ] 1.1 B\n- [ ] 1.2 C\n- [ ] 2. D\n",
            json!([["1.1"], ["1.2"], ["1"], ["2"]]),
        ),
        ("c.md", "- [ ] A\n  - Touch: a\n- [ ] B\n  - Touch: b\n", json!([["t1", "t2"]])),
    ] {
        let verify =
            sandbox.write(file, plan).shepherd(&["run", "verify", "--json", "--plan", file]);
        assert_eq!(verify.ok().json()["waves"], waves);
    }
}
