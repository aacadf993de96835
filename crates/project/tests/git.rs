//! What git lists, and when it is asked again.
#![cfg(test)]

use std::fs;

use shepherd_project::{Git, at_a_glance, end_glance};

fn repository() -> (tempfile::TempDir, Git) {
    let dir = tempfile::tempdir().unwrap();
    let git = Git::new(dir.path());
    git.bytes(["init", "-q", "--template="]).unwrap();
    fs::create_dir(dir.path().join("plan")).unwrap();
    fs::write(dir.path().join("plan/a"), "a").unwrap();
    git.bytes(["add", "."]).unwrap();
    let user = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    git.bytes(user.iter().chain(&["commit", "-q", "--no-gpg-sign", "--no-verify", "-m", "Start"]))
        .unwrap();
    (dir, git)
}

#[test]
fn a_listing_is_repeated_only_within_one_glance_and_one_work_tree() {
    let [(dir, git), (_other_dir, other)] = [repository(), repository()];
    let count = |git: &Git| git.changed_since("HEAD", &[]).unwrap().len();
    let after_making = |name| {
        fs::write(dir.path().join(name), "").unwrap();
        count(&git)
    };
    assert_eq!([after_making("1"), after_making("2")], [1, 2]);
    at_a_glance(|| {
        assert_eq!([count(&git), after_making("3"), count(&other)], [2, 2, 0]);
        assert_eq!([at_a_glance(|| count(&git)), count(&git)], [2, 2]);
        end_glance();
        assert_eq!([count(&git), after_making("4")], [3, 4]);
    });
    assert_eq!([at_a_glance(|| after_making("5")), after_making("6")], [5, 6]);
}

#[test]
fn what_is_uncommitted_in_a_folder_is_what_has_changed_there() {
    let (dir, git) = repository();
    let write = |name, text| fs::write(dir.path().join(name), text).unwrap();
    let uncommitted = || Vec::from_iter(git.uncommitted_in("plan").unwrap());
    git.bytes(["config", "status.showUntrackedFiles", "no"]).unwrap();
    write("elsewhere", "");
    assert_eq!(uncommitted(), [""; 0]);
    write("plan/b", "");
    assert_eq!(uncommitted(), ["plan/b"]);
    write("plan/a", "staged");
    git.bytes(["add", "plan/a"]).unwrap();
    assert_eq!(uncommitted(), ["plan/a", "plan/b"]);
    write("plan/a", "a");
    assert_eq!(uncommitted(), ["plan/b"]);
}

#[test]
fn a_failure_names_the_command_without_the_options_that_all_have() {
    let error = repository().1.changed_since("nowhere", &[]).unwrap_err().to_string();
    assert!(error.starts_with("`git diff --name-only"), "{error}");
}
