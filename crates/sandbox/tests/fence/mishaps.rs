//! A front that is killed, a terminal that closes, a disk that fills, and signals.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use shepherd_sandbox::Launch;

use crate::tree::{Tree, wait_until};

/// The command line that runs one test of this suite again, in a process of its own.
fn again(test: &str) -> [String; 3] {
    let program = std::env::current_exe().unwrap().display().to_string();
    [program, "--exact".to_owned(), format!("mishaps::{test}")]
}

/// In a test that was run [`again`] as the front, runs the script and says so.
fn is_front(script: &str) -> bool {
    let Some(outside) = std::env::var_os("FRONT_OF") else { return false };
    let tree = Tree::at(PathBuf::from(outside));
    let script = format!("front={}; {script}", std::process::id());
    let launch = Launch { limit: None, capture: None, ..tree.launch(&script) };
    let (journal, _) = tree.start("src", &launch);
    tree.write_whole("swept", &tree.sweep(journal).join(" "));
    true
}

fn run_front(tree: &Tree, words: &[String]) {
    let mut front = Command::new(&words[0]);
    front.args(&words[1..]).env("FRONT_OF", &tree.outside).stdout(Stdio::null()).status().unwrap();
}

#[test]
fn when_the_front_is_killed_the_supervisor_ends_the_command_and_sweeps() {
    if is_front("mv src/a.rs lib/a.rs; kill -KILL $front; exec sleep 600") {
        return;
    }
    let tree = Tree::new();
    run_front(&tree, &again("when_the_front_is_killed_the_supervisor_ends_the_command_and_sweeps"));
    assert_eq!(tree.read_when_there("concluded"), "held:lib/a.rs=a back:src/a.rs");
}

#[test]
fn a_daemon_is_still_fenced_after_its_terminal_has_closed_and_its_front_has_gone() {
    let script = "echo 1 > stray; nohup bash -c 'touch ../ready; until [ -e ../go ]; do sleep .01; \
                  done; echo 2 > target/t; echo 3 > lib/a.txt' &> /dev/null & exec sleep 600";
    if is_front(script) {
        return;
    }
    let terminal = "import os, pty, sys, time\n\
                    pid, terminal = pty.fork()\n\
                    if not pid: os.execv(sys.argv[1], sys.argv[1:])\n\
                    while not os.path.exists(os.environ['FRONT_OF'] + '/ready'): time.sleep(.01)\n\
                    os.close(terminal)\n\
                    os.waitpid(pid, 0)";
    let test =
        again("a_daemon_is_still_fenced_after_its_terminal_has_closed_and_its_front_has_gone");
    let tree = Tree::new();
    run_front(&tree, &[["python3", "-c", terminal].map(String::from), test].concat());
    assert_eq!(tree.read_when_there("swept"), "held:stray=1");
    fs::write(tree.outside.join("go"), "").unwrap();
    assert_eq!(tree.read_when_there("concluded"), "refused:lib/a.txt");
    let texts = ["target/t", "lib/a.txt"].map(|it| fs::read_to_string(tree.root.join(it)).unwrap());
    assert_eq!(texts, ["2\n", "a\n"]);
    wait_until(|| tree.journals.lingering::<String>().unwrap().is_empty());
}

#[test]
fn on_a_full_disk_a_change_that_cannot_be_recorded_is_not_made() {
    if std::env::var_os("ON_A_SMALL_DISK").is_some() {
        let script = "cat /dev/zero > target/fill; echo x > src/a.rs; cp src/m.rs lib/a.txt; \
                      rm src/m.rs; ls src/m.rs && rm target/fill src/m.rs";
        let output = Tree::new().expect("src", script, "0 refused:lib/a.txt back:src/m.rs");
        return assert!(output.contains("src/a.rs: No space left"), "{output}");
    }
    let disk = tempfile::tempdir().unwrap();
    let mount = "mount -t tmpfs -o size=256k none \"$TMPDIR\" && exec \"$@\"";
    let output = Command::new("unshare")
        .args(["-rm", "sh", "-c", mount, "sh"])
        .args(again("on_a_full_disk_a_change_that_cannot_be_recorded_is_not_made"))
        .env("TMPDIR", disk.path())
        .env("ON_A_SMALL_DISK", "1")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("ok. 1 passed"), "{said}");
}

#[test]
fn a_signal_does_not_fail_a_write_that_waits_behind_a_slow_judge() {
    // Python's handlers lack `SA_RESTART`, and it does not repeat an interrupted `mkdir`.
    let script = "python3 -c 'import os, signal, threading, time\n\
                  threading.Thread(target=os.mkdir, args=[\"src/slow\"]).start()\n\
                  time.sleep(.2)\n\
                  signal.signal(signal.SIGALRM, lambda *_: None)\n\
                  signal.setitimer(signal.ITIMER_REAL, .4)\n\
                  os.mkdir(\"src/quick\")'";
    Tree::new().expect("src", script, "0 src/quick=/ src/slow=/");
}
