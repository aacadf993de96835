//! Whole runs, under the stand-in.

use shepherd_testkit::Sandbox;

use crate::bookmarks::{self, Stops, Team, require_closed, require_no_refusal};
use crate::stand_in::{Agent, init};
use crate::team::{Member, follow};
use crate::{BINARY, OPEN};

fn project() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    bookmarks::project(&sandbox);
    init(&sandbox);
    sandbox
}

#[test]
fn a_wish_becomes_a_closed_run() {
    let (sandbox, mut team) = (project(), Team::default());
    let mut root = Agent::main(&sandbox);
    root.shell(OPEN).ok();
    assert!(follow(&mut root, &mut team).is_continue());
    require_closed(&sandbox);
    require_no_refusal(&sandbox);
    assert_eq!(team.count("conductor export has started"), 1);
    assert_eq!(team.count("conductor search has started"), 1);
    root.write("bookmarks/free.py", "").ok();
    sandbox.shepherd(&["gate", "change-close", "--change", "csv-export", "--action", "sync"]).ok();
}

#[test]
fn a_run_killed_after_every_step_carries_on() {
    let (sandbox, mut team) = (project(), Team { stops: Stops::Everywhere, ..Team::default() });
    Agent::main(&sandbox).shell(OPEN).ok();
    let mut states = Vec::new();
    loop {
        let mut root = Agent::main(&sandbox);
        let state = sandbox.shepherd(&["run", "show", "--json"]).json()["state"].take();
        assert_eq!(root.context.contains(OPEN), state != "closed", "{}", root.context);
        states.push(state);
        if follow(&mut root, &mut team).is_continue() {
            break;
        }
    }
    assert!(states.len() > 30, "it was killed only {} times", states.len());
    states.dedup();
    assert_eq!(states, ["planted", "planned", "executing", "closing", "closed"]);
    require_closed(&sandbox);
    require_no_refusal(&sandbox);
}
