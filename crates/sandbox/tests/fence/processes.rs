//! Commands that are killed, that leave processes behind, or that run side by side.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use shepherd_sandbox::{Launch, RunError};

use crate::tree::{Tree, wait_until};

#[test]
fn the_status_and_the_output_are_the_commands_own() {
    let tree = Tree::new();
    assert_eq!(tree.expect("src", "echo 1; echo 2 >&2; exit 7", "7"), "1\n2\n");
    let (_, ran) = tree.start("src", &tree.launch("kill -TERM $$"));
    assert_eq!(ran.unwrap().exit.status.signal(), Some(libc::SIGTERM));
    let (_, ran) = tree.start("src", &Launch { program: "no-such-one".into(), ..tree.launch("") });
    assert!(matches!(ran, Err(RunError::Start(error)) if error.kind() == ErrorKind::NotFound));
}

#[test]
fn the_command_inherits_no_descriptor_or_blocked_signal_of_the_fence() {
    let (tree, script) = (Tree::new(), "ls /proc/self/fd; grep SigBlk /proc/self/status; trap -p");
    let bare = shepherd_sandbox::run_in_place(&tree.launch(script)).unwrap().tail;
    assert_eq!(tree.expect("src", script, "0").as_bytes(), bare);
}

#[test]
fn a_command_past_its_limit_is_killed() {
    let tree = Tree::new();
    let launch = Launch { limit: Some(Duration::from_millis(50)), ..tree.launch("sleep 60 | cat") };
    let exit = tree.start("src", &launch).1.unwrap().exit;
    assert_eq!((exit.timed_out, exit.code()), (true, 137));
}

#[test]
fn a_killed_command_is_swept() {
    let script = "mv src/a.rs lib/a.rs; kill -KILL 0";
    Tree::new().expect("src", script, "137 held:lib/a.rs=a back:src/a.rs");
}

#[test]
fn a_killed_supervisor_lets_nothing_through_and_leaves_its_journal() {
    let tree = Tree::new();
    // The process that is left behind says how its write went through a file that it opened before.
    // Its error output is closed, since nobody may read that any more and SIGPIPE would end it.
    let script = "mv src/a.rs lib/a.rs; exec 3> ../out; export boss=$PPID; setsid bash -c '\
                  exec 2>&-; kill -KILL $boss; echo x > src/m.rs || echo failed >&3' & sleep 60";
    let (journal, ran) = tree.start("src", &tree.launch(script));
    let fenced = ran.unwrap();
    assert_eq!((fenced.unsupervised, fenced.exit.code()), (true, 137));
    assert!(tree.journals.unattended().unwrap().is_empty());
    drop((journal, fenced));
    wait_until(|| tree.read_when_there("out") == "failed\n");
    let mut found = Vec::new();
    wait_until(|| {
        found = tree.journals.unattended().unwrap();
        !found.is_empty()
    });
    let journal = found.pop().unwrap();
    // A sweep that is cut short can be repeated.
    journal.read().unwrap().sweep(&journal, &mut |_, _| true).unwrap();
    assert_eq!(tree.sweep(journal), ["held:lib/a.rs=a", "back:src/a.rs"]);
    let texts = ["src/a.rs", "src/m.rs"].map(|it| fs::read_to_string(tree.root.join(it)).unwrap());
    assert_eq!(texts, ["a\n", "m\n"]);
}

#[test]
fn a_process_left_running_is_judged_at_each_write_and_swept_when_it_ends() {
    let tree = Tree::new();
    let script = "(until [ -e ../go ]; do sleep .01; done; echo 1 > src/a.rs; echo 2 > lib/n; \
                  touch ../over; echo 3 > src/m.rs; echo 4 > target/t) &> /dev/null &";
    tree.expect("src", script, "0");
    let lingering = tree.journals.lingering::<String>().unwrap();
    assert_eq!(lingering.iter().map(|it| it.case.as_str()).collect::<Vec<_>>(), ["src"]);
    assert!(tree.journals.unattended().unwrap().is_empty());
    fs::write(tree.outside.join("go"), "").unwrap();
    assert_eq!(tree.read_when_there("concluded"), "refused:src/m.rs held:lib/n=2");
    let texts = ["src/a.rs", "src/m.rs", "target/t"];
    let texts = texts.map(|it| fs::read_to_string(tree.root.join(it)).unwrap());
    assert_eq!(texts, ["1\n", "m\n", "4\n"]);
    assert!(tree.journals.lingering::<String>().unwrap().is_empty());
}

#[test]
fn sixteen_commands_at_once_each_have_their_own_journal() {
    let tree = Tree::new();
    std::thread::scope(|scope| {
        for number in 0..16 {
            let tree = &tree;
            scope.spawn(move || {
                let script = format!(
                    "mkdir {number}; for i in {{1..50}}; do echo $i > {number}/$i; done; \
                     echo {number} >> ignored/log; echo 1 > stray{number}; echo x > lib/a.txt"
                );
                let (journal, _) = tree.start(&number.to_string(), &tree.launch(&script));
                assert_eq!(journal.read().unwrap().traces.len(), 53);
                assert_eq!(
                    tree.sweep(journal),
                    ["refused:lib/a.txt", &format!("held:stray{number}=1")]
                );
            });
        }
    });
    assert_eq!(fs::read_to_string(tree.root.join("ignored/log")).unwrap().lines().count(), 16);
}
