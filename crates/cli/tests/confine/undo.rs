//! An undo that is killed, or meets a full disk, loses nothing.

use std::time::Duration;

use shepherd_testkit::stand_in::{self, Agent};

use crate::machine::{Layout, Machine, Who, quote};

const FILES: usize = 100;

/// A repository in which the session `s1` has added a line to each file in `many`.
fn with_changes() -> Machine {
    let mut m = Machine::new(Who::Root, Layout::Plain);
    m.remove(m.binary()).symlink(env!("CARGO_BIN_EXE_shepherd"), m.binary());
    m.mounts.clear();
    for file in 0..FILES {
        m.write(format!("many/{file}"), format!("{file}\n"));
    }
    stand_in::init(&mut m.sandbox);
    Agent::main(&m, "one").run("for file in many/*; do echo mine >> $file; done");
    m
}

/// How many files have the session's line. Each must be whole.
fn changed(m: &Machine) -> usize {
    let has_line = |file: &usize| {
        let text = m.read(format!("many/{file}"));
        assert!([format!("{file}\n"), format!("{file}\nmine\n")].contains(&text), "{text}");
        text.contains("mine")
    };
    (0..FILES).filter(has_line).count()
}

#[test]
fn after_a_kill_each_file_is_undone_or_still_the_agents() {
    let m = with_changes();
    let recorded = || {
        m.shepherd(&["diff", "s1", "--json", "--stat"]).json()["files"].as_array().unwrap().len()
    };
    let stamps = || m.path("many").metadata().unwrap().modified().unwrap();
    // The first kills come before any file is replaced, and the rest as soon as one has been.
    for round in 0..8 {
        let (mut undo, untouched) = (m.shepherd(&["undo", "s1"]).into_command(), stamps());
        let mut undo = undo.stdout(std::process::Stdio::null()).spawn().unwrap();
        if round < 4 {
            std::thread::sleep(Duration::from_millis(30 * round));
        }
        while round >= 4 && stamps() == untouched && undo.try_wait().unwrap().is_none() {}
        undo.kill().and_then(|()| undo.wait()).unwrap();
        assert_eq!(recorded(), changed(&m));
    }
    m.shepherd(&["undo", "s1"]).ok();
    assert_eq!(changed(&m), 0);
    (1..=9).rev().for_each(|number| drop(m.shepherd(&["undo", &format!("u{number}")]).ok()));
    assert_eq!((recorded(), changed(&m)), (FILES, FILES));
}

#[test]
fn on_a_full_disk_nothing_is_undone() {
    let mut m = with_changes();
    let small = m.root().join("small");
    m.mkdir(&small);
    m.mounts += &format!("mount -t tmpfs -o size=16m none {}\n", quote(&small));
    let script = "cp -r . ../small/repo; cd ../small/repo
        cat /dev/zero > ../filler || truncate -s -200K ../filler
        shepherd undo s1 || echo status $?
        cat many/* | grep -c mine; rm ../filler
        shepherd undo s1 > /dev/null; git status -s";
    let run = m.bash(script).ok();
    assert_eq!(run.stderr_has("nothing was undone").stdout, format!("status 1\n{FILES}\n"));
}
