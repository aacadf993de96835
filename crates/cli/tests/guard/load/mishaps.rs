//! Single moments that the load meets only by chance.

use serde_json::json;
use shepherd_stand_in::returned;

use crate::host::Repo;

/// The agent behind each uncommitted line of `file`.
fn authors(repo: &Repo, file: &str) -> Vec<String> {
    let blame = repo.cmd(&format!("blame {file} --json")).json();
    let lines = blame["lines"].as_array().unwrap().iter();
    lines.map(|line| line["agent"].as_str().unwrap_or("-").to_owned()).collect()
}

#[test]
fn an_edit_whose_last_hook_is_lost_is_recorded_only_if_it_was_made() {
    let repo = Repo::new();
    let main = repo.main();
    main.send(&main.writing("a/made.txt")).silent();
    main.send(&main.writing("a/declined.txt")).silent();
    main.send(&main.editing("a/one.txt", "one\n", "one\nmade\n")).silent();
    main.send(&main.editing("b/two.txt", "two\n", "two\nnew\n")).silent();
    repo.write("a/made.txt", "new\n").write("a/declined.txt", "by a person\n");
    repo.write("a/one.txt", "one\nmade\n").write("b/two.txt", "by a person\ntwo\nnew\n");
    main.edit("a/one.txt", "made\n", "made\nlater\n").notify("PostToolBatch");

    assert_eq!(authors(&repo, "a/made.txt"), ["s1"]);
    assert_eq!(authors(&repo, "a/one.txt"), ["s1", "s1"]);
    assert_eq!(authors(&repo, "a/declined.txt"), ["-"]);
    assert_eq!(authors(&repo, "b/two.txt"), ["-", "-"]);
}

#[test]
fn a_compared_command_is_not_charged_with_a_fenced_one_that_still_runs() {
    let repo = Repo::new();
    let (main, gate) = (repo.main(), repo.tmp().join("gate"));
    let coder = main.coder("a/**");
    let compared = main.running("shepherd undo --mine");
    main.send(&compared).passes();
    let wait = format!("until test -e {}; do sleep 0.02; done", gate.display());
    let mut fenced =
        coder.sh(&format!("echo new >> a/one.txt; {wait}")).into_command().spawn().unwrap();
    while !repo.read("a/one.txt").contains("new") && fenced.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    main.send(&returned(&compared, json!({})));
    repo.write(gate, "");
    assert!(fenced.wait().unwrap().success());
    assert_eq!(authors(&repo, "a/one.txt"), ["1"]);
}
