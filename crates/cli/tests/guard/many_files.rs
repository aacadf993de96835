//! A command that changes hundreds of files is recorded in one pack, and counts like any other.

use std::fs;
use std::path::PathBuf;

use shepherd_project::ledger::{Ledger, Timestamp};

use crate::host::{Agent, Repo};

const FILES: usize = 600;

/// The files in one of the record's folders.
fn stored(repo: &Repo, folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repo.path(".shepherd/state/record").join(folder));
    entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

fn add_to_each(agent: &Agent, line: &str) {
    let command = format!("for n in $(seq {FILES}); do echo {line} $n >> a/$n; done");
    assert_eq!(agent.run(&command).code, Some(0));
}

fn changed_by(repo: &Repo, who: &str) -> usize {
    repo.cmd(&format!("diff {who} --json --stat")).json()["files"].as_array().unwrap().len()
}

/// Two sessions, in the first of which the coder `1` has made the files `a/1` and so on.
fn with_pack(repo: &Repo) -> Agent<'_> {
    for session in ["one", "two"] {
        repo.session(session).notify("SessionStart");
    }
    let coder = repo.main().coder("a/**");
    add_to_each(&coder, "made");
    assert_eq!((stored(repo, "packs").len(), stored(repo, "files").len()), (1, 0));
    coder
}

fn trim(repo: &Repo) {
    let ledger = Ledger::open(&repo.path(".shepherd/state")).unwrap();
    ledger.set_kv("pruned", &Timestamp::default()).unwrap();
    repo.session("later").notify("SessionStart").passes();
}

#[test]
fn each_file_is_logged_blamed_and_undone() {
    let repo = Repo::new();
    let coder = with_pack(&repo);
    let landed = repo.log("-n 0").into_iter().filter(|entry| entry["outcome"] == "landed");
    let mut names: Vec<_> = (1..=FILES).map(|number| format!("a/{number}")).collect();
    names.sort();
    assert_eq!(Vec::from_iter(landed.map(|it| it["subject"].as_str().unwrap().to_owned())), names);

    coder.edit("a/7", "made 7\n", "made 7\nedited\n");
    add_to_each(&coder, "added");
    repo.write("a/7", "by a person\nmade 7\nedited\nadded 7\n");
    repo.cmd("blame a/7")
        .ok()
        .stdout_has("1         2  made 7\n1         3  edited\n1         4  added 7");
    assert_eq!(changed_by(&repo, "1"), FILES);
    repo.write("a/7", "made 7\nedited\nadded 7\n");
    repo.cmd("undo 1").ok();
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.cmd("undo u1").ok();
    assert_eq!(
        [repo.read("a/7"), repo.read("a/8")],
        ["made 7\nedited\nadded 7\n", "made 8\nadded 8\n"]
    );
}

#[test]
fn a_stranger_cannot_take_packed_lines_by_an_edit_a_command_or_git() {
    let repo = Repo::new();
    with_pack(&repo).notify("SubagentStop");
    let two = repo.session("two");
    two.bash("git clean -fd").says("session s1").asks();
    let other = two.coder("a/**");
    other.send(&other.editing("a/7", "made", "taken")).refused("others-work");
    for command in ["rm a/7", "rm -r a"] {
        assert_eq!(other.run(command).stderr_has("others-work").code, Some(77));
        assert_eq!(changed_by(&repo, "1"), FILES);
    }
    add_to_each(&other, "added");
    repo.cmd("undo 2").ok();
    assert_eq!(repo.read("a/7"), "made 7\n");
}

#[test]
fn large_files_links_and_ignored_files_go_as_they_do_one_by_one() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.log\n").commit("Ignore logs");
    let command = format!(
        "cd a; touch $(seq {FILES}) run.log; seq 20000 > large; ln -s 1 link; mkfifo pipe; \
         chmod +x one.txt"
    );
    assert_eq!(repo.main().coder("a/**").run(&command).code, Some(0));
    assert_eq!((stored(&repo, "packs").len(), stored(&repo, "files").len()), (1, 2));
    assert_eq!(changed_by(&repo, "1"), FILES + 3);
    repo.cmd("undo 1").ok();
    assert_eq!(repo.git(&["status", "--porcelain", "--ignored", "a"]), "!! a/run.log");
}

#[test]
fn past_the_most_packs_changes_are_recorded_one_by_one() {
    let repo = Repo::new();
    let coder = with_pack(&repo);
    (0..12).for_each(|round| add_to_each(&coder, &format!("round-{round}")));
    assert_eq!(stored(&repo, "files").len(), FILES);
    add_to_each(&coder, "last");
    assert_eq!(stored(&repo, "packs").len(), 1);
    let blamed = repo.cmd("blame a/7").ok().stdout;
    assert_eq!(blamed.lines().filter(|line| line.starts_with("1 ")).count(), 14, "{blamed}");
}

#[test]
fn a_line_counts_once_if_a_kill_came_before_its_pack_knew_that_it_had_moved() {
    let repo = Repo::new();
    let coder = with_pack(&repo);
    let pack = stored(&repo, "packs").remove(0);
    let untouched = fs::read(&pack).unwrap();
    coder.notify("SubagentStop");
    repo.session("two").edit("a/7", "made 7\n", "made 7\nby two\n");
    repo.write(&pack, untouched);
    repo.cmd("blame a/7").ok().stdout_has("1         1  made 7\ns2        2  by two\n");
    repo.session("two").edit("a/7", "by two", "again by two");
    assert_eq!(repo.read(&stored(&repo, "files")[0]).trim().lines().count(), 3);
}

#[test]
fn while_the_record_cannot_be_read_no_change_is_let_off() {
    // A link to itself stops even root.
    let spoilers: [fn(&Repo) -> PathBuf; 2] =
        [|repo| stored(repo, "packs").remove(0), |repo| repo.path(".shepherd/state/record/files")];
    for spoiler in spoilers {
        let repo = Repo::new();
        with_pack(&repo).notify("SubagentStop");
        let (other, path) = (repo.session("two").coder("a/**"), spoiler(&repo));
        let routed = other.sh("rm -r a");
        let aside = repo.root().join("aside");
        let was_there = fs::rename(&path, &aside).is_ok();
        repo.symlink(&path, &path);
        routed.code(1).stderr_has("the next command deals with that");
        fs::remove_file(&path).unwrap();
        if was_there {
            fs::rename(aside, path).unwrap();
        }
        other.sh("touch a/new").ok().stderr_has("were held");
        assert_eq!(repo.read("a/7"), "made 7\n");
    }
}

#[test]
fn trimming_removes_a_pack_and_keeps_what_is_uncommitted() {
    let repo = Repo::new();
    with_pack(&repo).notify("SubagentStop");
    repo.sh("git add a; git reset -q a/7; git commit -qm Most").ok();
    trim(&repo);
    assert_eq!((stored(&repo, "packs").len(), stored(&repo, "files").len()), (0, 1));
    assert_eq!(changed_by(&repo, "1"), 1);
    repo.session("two").bash("git clean -fd").says("a/7").asks();
}

#[test]
fn a_spoilt_pack_counts_as_never_recorded() {
    let repo = Repo::new();
    let coder = with_pack(&repo);
    let pack = stored(&repo, "packs").remove(0);
    for spoilt in [vec![], vec![0; 9000], vec![0xff; 9000], (0..9000).map(|n| n as u8).collect()] {
        repo.write(&pack, spoilt);
        assert_eq!(changed_by(&repo, "1"), 0);
    }
    coder.edit("a/7", "made", "edited");
    assert_eq!(changed_by(&repo, "1"), 1);
}
