//! What others do to the real tree while a command runs is never undone in silence.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

use crate::machine::{Layout, Machine, NONE, Who, until};

const DATABASE: &str = "SQLite format 3\0";

/// Runs `script` staged, and `other` bare before that ends. Gives the status and standard error.
fn overlap(m: &Machine, script: &str, other: &str) -> (i32, String) {
    let mut command = m.exec("mine", &format!("{script}; {}", m.pause("ready"))).into_command();
    let running = command.stderr(Stdio::piped()).spawn().unwrap();
    m.await_pause("ready");
    m.bash(other).ok();
    m.release();
    let output = running.wait_with_output().unwrap();
    m.remove(m.tmp().join("go")).remove(m.tmp().join("ready"));
    (output.status.code().unwrap(), String::from_utf8_lossy(&output.stderr).into())
}

#[test]
fn a_removal_is_not_repeated_when_a_process_left_running_ends() {
    let m = Machine::plain();
    m.bash("mkdir dist __pycache__ mine/sub; touch {dist,__pycache__,mine/sub}/old").ok();
    let clean = "rm -r dist __pycache__ mine/sub; mkdir __pycache__ mine/sub; : > __pycache__/own";
    m.exec("mine", &format!("{clean}; ({}) > /dev/null 2>&1 &", m.pause("waiting")))
        .ok()
        .stderr_has("left a process running");
    let made = ["dist/new", "__pycache__/new", "mine/sub/deep/new"];
    m.bash(&format!("mkdir dist mine/sub/deep; touch {}", made.join(" "))).ok();
    m.release();
    until(|| m.stages() == 0);
    assert_eq!(made.map(|file| m.exists(file)), [true; 3]);
    assert_eq!(m.held_changes(), NONE);
}

#[test]
fn removing_an_ignored_folder_spares_what_another_puts_there_afterwards() {
    let m = Machine::plain();
    m.write("dist/old/f", "");
    let (code, said) = overlap(&m, "rm -r dist", ": > dist/new");
    assert!(code == 0 && said.contains("replaced dist/old/f, of which"), "{said}");
    assert_eq!([m.exists("dist/old"), m.exists("dist/new")], [false, true]);
}

#[test]
fn a_file_that_was_only_opened_does_not_undo_anothers_write() {
    let m = Machine::plain();
    m.write("a.log", "old\n");
    let files = "a.log mine/a top";
    let ended = overlap(
        &m,
        &format!("for f in {files}; do : >> $f; done"),
        &format!("echo new | tee {files}"),
    );
    assert_eq!(ended, (0, String::new()));
    assert!(files.split(' ').all(|file| m.read(file) == "new\n"));
    // A file that is moved into place looks much the same.
    assert_eq!(overlap(&m, "mv mine/b mine/a", "echo newer > mine/a").0, 77);
    assert_eq!([m.read("mine/a"), m.read("mine/b")], ["newer\n", "old\n"]);
}

#[test]
fn of_two_writes_to_an_ignored_file_the_lost_one_is_named_and_a_databases_is_held() {
    let m = Machine::plain();
    m.write("a.log", "old\n").write("dist/db", DATABASE);
    let (code, said) = overlap(&m, "echo mine > a.log", "echo theirs > a.log");
    assert!(code == 0 && said.contains("replaced a.log"), "{said}");
    assert_eq!(overlap(&m, "echo mine >> dist/db", "echo theirs >> dist/db").0, 77);
    assert_eq!(m.read("dist/db"), format!("{DATABASE}theirs\n"));
}

#[test]
fn a_file_that_another_process_is_writing_is_not_swapped_under_it() {
    let m = Machine::plain();
    m.write("a.log", "a\n").write("b.log", "").write("dist/db", DATABASE).write("dist/db-wal", "");
    let open = |file| File::options().append(true).open(m.path(file)).unwrap();
    let [mut log, _other, _wal] = ["a.log", "b.log", "dist/db-wal"].map(open);
    let _index = File::create(m.path("dist/db-shm")).unwrap();
    m.exec("", "echo reader >> dist/db-shm").ok().silent();
    m.exec("", "echo b > a.log; echo row >> dist/db; rm b.log dist/db-wal").code(77);
    assert_eq!(
        m.held_changes(),
        ["modify a.log", "modify dist/db", "delete dist/db-wal"]
            .map(|it| format!("{it} file-in-use"))
    );
    let sets = m.sets();
    let id = sets.iter().find(|set| set["kind"] == "held").unwrap()["id"].as_str().unwrap();
    m.held(&["apply", id]).code(3).stderr_has("file-in-use");
    log.write_all(b"c\n").unwrap();
    assert_eq!((m.read("a.log"), m.exists("b.log")), ("a\nc\n".into(), false));
}

#[test]
fn lines_added_to_a_log_that_another_process_is_writing_join_its_own() {
    let m = Machine::plain();
    m.write("a.log", "at 1\n");
    let mut log = File::options().append(true).open(m.path("a.log")).unwrap();
    m.exec("", "echo at 2 >> a.log").ok().silent();
    assert_eq!(overlap(&m, "echo at 4 >> a.log", "echo at 3 >> a.log"), (0, String::new()));
    log.write_all(b"at 5\n").unwrap();
    assert_eq!(m.read("a.log"), "at 1\nat 2\nat 3\nat 4\nat 5\n");
}

#[test]
fn a_deleted_file_can_be_restored_beside_a_sibling_but_not_past_its_deletion() {
    let m = Machine::plain();
    let sibling =
        |script| format!("{} exec --scope mine -- {script}", env!("CARGO_BIN_EXE_shepherd"));
    m.remove(m.path("mine/a"));
    let restore = "git show HEAD:mine/a > mine/a";
    assert_eq!(overlap(&m, restore, &sibling("cp mine/b mine/c")), (0, String::new()));
    assert_eq!(overlap(&m, "sed -i s/old/new/ mine/a", &sibling("rm mine/a mine/c")).0, 77);
    assert!(!m.exists("mine/a"));
}

#[test]
fn what_another_moved_away_does_not_come_back() {
    for layout in [Layout::Plain, Layout::Mounted] {
        let m = Machine::new(Who::User, layout).with_files();
        m.write("mine/sub/f", "old\n");
        assert_eq!(overlap(&m, "sed -i s/old/new/ mine/a; : > mine/c", "mv mine/a mine/z").0, 77);
        assert_eq!(overlap(&m, "echo x >> mine/sub/f; rm mine/b", "mv mine/sub mine/to").0, 77);
        let found = ["mine/a", "mine/sub", "mine/b", "mine/c"].map(|path| m.exists(path));
        assert_eq!(found, [false, false, true, true]);
    }
}

#[test]
fn anothers_chmod_of_a_folder_stands() {
    for layout in [Layout::Plain, Layout::Mounted] {
        let m = Machine::new(Who::User, layout).with_files();
        assert_eq!(overlap(&m, ": > mine/new", "chmod 700 mine"), (0, String::new()));
        let mode = fs::metadata(m.path("mine")).unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&mode) & 0o777, 0o700);
    }
}
