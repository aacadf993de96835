//! `shepherd check`, on a branch and with no ledger.

use crate::{LIGHT, Repo, assert_has};

const CHECK: &str = "check --base main";

fn branch(content: &str) -> Repo {
    let repo = Repo::new(LIGHT);
    repo.git(&["checkout", "-qb", "feature"]);
    repo.edit("[ ] 1.1", "[x] 1.1");
    repo.write("src/export/csv.txt", content).commit("Export");
    repo
}

#[test]
fn a_covered_branch_passes_whatever_its_base_has_gained() {
    let repo = branch("done\n");
    repo.sh("git checkout -q main && echo x > later && git add . && git commit -qm Later && git \
        checkout -q feature")
        .ok();
    assert_eq!(repo.json(CHECK, 0)["selection"]["tasks"][0], "csv-export#1.1");
    assert!(!repo.exists(".shepherd"));
    repo.write(".shepherd/runs/csv-export/seed.md", "A run's record needs no task.\n");
    repo.cmd(CHECK).ok();
    repo.cmd("check --base nowhere").code(1).has("nowhere");
}

#[test]
fn a_ticked_task_whose_check_fails_fails_the_branch() {
    assert_has(branch("not yet\n").refused(CHECK, "run-failed"), "csv-export#1.1");
}

#[test]
fn a_change_that_no_newly_ticked_task_covers_fails_the_branch() {
    let repo = branch("done\n");
    repo.write("src/import/csv.txt", "its task is open\n");
    repo.git(&["mv", "README.md", "src/export/"]);
    repo.commit("More");
    assert_has(repo.refused(CHECK, "outside-touch"), "README.md, src/import/csv.txt;");
    repo.write("src/export/csv.txt", "its task was ticked before\n");
    assert_has(repo.refused("check --base HEAD", "outside-touch"), "src/export/csv.txt");
}

#[test]
fn a_change_that_the_branch_archives_is_still_checked() {
    let repo = branch("done\n");
    repo.sh(
        "cd openspec/changes && mkdir archive && git mv csv-export archive/2026-01-02-csv-export",
    )
    .ok();
    repo.write("openspec/specs/export/spec.md", "merged\n").commit("Archive");
    repo.cmd(CHECK).ok();
    repo.write("src/export/csv.txt", "broken\n");
    repo.refused(CHECK, "run-failed");
}

#[test]
fn a_new_tick_is_told_from_an_old_one_whatever_its_number_or_title() {
    let task = |head: &str, run: &str| format!("- {head}\n  - Touch: a\n  - Run: {run}\n");
    let (old, open) = (task("[x] 1.1 Old", "false"), task("[ ] 1.2 New", "true"));
    let repo = Repo::new(&(old.clone() + &open + &task("[x] Test", "true")));
    for (plan, new) in [
        (task("[x] 1.1 New", "true") + &task("[x] 1.2 Old", "false"), "1.1"),
        (task("[x] 1.1 Old", "true") + &task("[x] 1.2 Old", "false"), "1.1"),
        (task("[x] 1.1 Reworded", "false") + &task("[x] 1.2 New", "true"), "1.2"),
        (old + &open + &task("[x] Test", "true").repeat(2), "t4"),
    ] {
        repo.write(crate::TASKS, &plan);
        let tasks = repo.json(CHECK, 0)["selection"]["tasks"].take();
        assert_eq!(tasks, serde_json::json!([format!("csv-export#{new}")]), "{plan}");
    }
}
