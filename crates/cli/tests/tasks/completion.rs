//! Done means that Shepherd ran the checks on this content, under this contract.

use crate::{FULL, LIGHT, Repo, TASKS, assert_has, codes};

const COMPLETE: &str = "gate task-complete --task 1.1";

#[test]
fn a_task_goes_from_start_to_a_ticked_box_from_any_folder() {
    let repo = Repo::new(LIGHT);
    repo.mkdir("deep/er");
    repo.cmd("gate task-start")
        .cwd("deep/er")
        .ok()
        .has("shepherd verify --change csv-export --task 1.1");
    repo.write("src/export/csv.txt", "done\n");
    assert_has(repo.refused(COMPLETE, "missing-run"), "shepherd verify");
    let run = &repo.cmd("verify --json").cwd("deep/er").json()["runs"][0];
    assert_eq!(
        (&run["command"], &run["exitStatus"]),
        (&"grep -q done src/export/csv.txt".into(), &0.into())
    );
    assert_eq!(run["fingerprint"], repo.json("task show", 0)["fingerprint"]["value"]);
    repo.cmd("gate task-complete").cwd("deep/er").ok();
    assert_eq!(repo.read(TASKS), LIGHT.replace("[ ] 1.1", "[x] 1.1"));
    assert_eq!(repo.json("guard status", 0)["status"], "absent");
    repo.cmd(COMPLETE).ok();
}

#[test]
fn a_task_that_was_never_started_does_not_complete() {
    let repo = Repo::new(LIGHT);
    assert_has(repo.refused(COMPLETE, "task-not-started"), "shepherd gate task-start");
    repo.refused("verify", "task-not-started");
    assert_eq!(repo.read(TASKS), LIGHT);
}

#[test]
fn a_failing_run_refuses_completion_and_shows_its_output() {
    let repo = Repo::new(
        "- [ ] 1.1 T\n  - Touch: a\n  - Run: true\n  - Run: seq 5000; echo the end >&2; exit 7\n",
    );
    repo.cmd("gate task-start").ok();
    repo.cmd("verify").code(3).has("the end").has("exit status 7").lacks("| 1\n");
    assert_has(repo.refused(COMPLETE, "run-failed"), "shepherd verify");
}

#[test]
fn a_run_past_its_time_limit_is_neither_a_pass_nor_a_red() {
    let repo = Repo::new("- [ ] 1.1 T\n  - Touch: a\n  - Run: sleep 60\n");
    repo.write(".shepherd/shepherd.toml", "[verify]\ntimeout_seconds = 1\n");
    repo.cmd("gate task-start").ok();
    repo.refused("verify --red", "red-not-observed");
    assert_has(repo.refused(COMPLETE, "run-failed"), "timeout_seconds");
}

#[test]
fn any_edit_in_touch_after_a_pass_voids_it() {
    let repo = Repo::new(LIGHT);
    repo.work();
    for edit in [
        "echo more >> src/export/csv.txt",
        "touch src/export/new",
        "chmod +x src/export/new",
        "mv src/export/new src/export/old",
        "rm src/export/old",
    ] {
        repo.sh(edit).ok();
        assert_has(repo.refused(COMPLETE, "stale-evidence"), "shepherd verify");
        repo.cmd("verify").ok();
    }
    repo.commit("Committing changes no content");
    repo.cmd(COMPLETE).ok();
}

#[test]
fn checks_that_write_in_touch_still_count() {
    let repo = Repo::new(
        "- [ ] 1.1 T\n  - Touch: out/\n  - Run: true\n  - Run: mkdir -p out; echo line >> \
         out/log\n",
    );
    repo.cmd("gate task-start").ok();
    repo.cmd("verify").ok();
    repo.cmd(COMPLETE).ok();
}

#[test]
fn an_edited_contract_is_shown_field_by_field_and_amending_voids_the_evidence() {
    let repo = Repo::new(LIGHT);
    repo.work();
    repo.edit("src/export/**", "src/export/**, docs/");
    repo.edit("grep -q done src/export/csv.txt", "true");
    for command in [COMPLETE, "verify", "gate task-start --task 1.1", "guard status"] {
        let message = repo.refused(command, "contract-drift");
        assert_has(&message, "touch: added `docs/`");
        assert_has(&message, "run: was `grep -q done src/export/csv.txt`, now `true`");
        assert_has(&message, "shepherd task amend");
    }
    assert_eq!(repo.json("context", 0)["status"], "blocked");
    assert_eq!(repo.json("task amend", 0)["voidedRuns"], 1);
    repo.refused(COMPLETE, "missing-run");
    repo.cmd("verify").ok();
    repo.cmd(COMPLETE).ok();
    repo.cmd("log").ok().has("task amend csv-export#1.1");
}

#[test]
fn abandoning_keeps_the_files_and_drops_the_evidence() {
    let repo = Repo::new(LIGHT);
    repo.work();
    repo.cmd("task abandon").ok();
    assert_eq!(repo.read("src/export/csv.txt"), "done\n");
    repo.cmd("gate task-start").ok();
    repo.refused(COMPLETE, "missing-run");
    repo.cmd("log").ok().has("task abandon csv-export#1.1");
}

#[test]
fn a_red_green_task_needs_a_red_before_its_pass() {
    let reviewed = FULL
        .replace("Findings: pending", "Findings: none")
        .replace("Status: pending", "Status: pass")
        .replace("check: pending", "check: fine");
    let repo = Repo::new(&reviewed.replace(
        "  - Verify:",
        "  - Run:\n    - M1: test -f src/export/csv.txt\n    - M2: true\n  - Verify:",
    ));
    repo.cmd("gate task-start --record").ok();
    repo.refused("verify", "run-failed");
    repo.write("src/export/csv.txt", "done\n");
    repo.refused("verify --red", "red-not-observed");
    repo.cmd("verify").ok();
    assert_has(repo.refused(COMPLETE, "missing-strategy-evidence"), "verify --red");
    repo.remove("src/export/csv.txt");
    repo.cmd("verify --red").ok();
    repo.write("src/export/csv.txt", "done\n");
    repo.refused(COMPLETE, "run-failed");
    repo.cmd("verify").ok();
    repo.cmd(COMPLETE).ok().lacks("self-reported");
}

#[test]
fn change_close_is_not_fooled_by_a_box_ticked_by_hand() {
    let repo = Repo::new(LIGHT);
    assert_eq!(codes(&repo.json("gate change-close", 3)), ["incomplete-task"; 2]);
    repo.work();
    repo.cmd(COMPLETE).ok();
    repo.edit("[ ] 1.2", "[x] 1.2");
    assert_has(repo.refused("gate change-close", "unverified-completion"), "task 1.2");
    repo.cmd("gate task-start --task 1.2").ok();
    repo.refused("gate change-close", "unverified-completion");
    repo.write("src/import/csv.txt", "done\n");
    repo.cmd("verify").ok();
    repo.cmd("gate task-complete").ok();
    repo.cmd("gate change-close --action archive").ok();
    repo.edit("grep -q done src/import/csv.txt", "false");
    repo.refused("gate change-close", "contract-drift");
}

#[test]
fn a_task_waits_for_those_that_it_comes_after() {
    let repo = Repo::new(&format!("{LIGHT}  - After: 1.1\n- [ ] 1.3 Plain\n"));
    repo.refused("gate task-start --task 1.2", "after-incomplete");
    assert_has(repo.refused("gate task-start --task 1.3", "missing-touch"), "add `  - Touch:");
    repo.work();
    repo.cmd(COMPLETE).ok();
    repo.cmd("gate task-start --task 1.2").ok();
}

#[test]
fn a_task_in_a_linked_work_tree_is_its_own() {
    let repo = Repo::new(LIGHT);
    repo.git(&["worktree", "add", "-q", "../lane"]);
    repo.cmd("gate task-start ../lane").ok();
    assert_eq!(repo.json("guard status", 0)["status"], "absent");
    repo.write("../lane/src/export/csv.txt", "done\n");
    repo.cmd("verify --task csv-export#1.1").ok();
    repo.cmd(COMPLETE).ok();
    assert_eq!(repo.read(TASKS), LIGHT);
    assert_has(repo.read(format!("../lane/{TASKS}")), "[x] 1.1");
}

#[test]
fn context_suggests_completion_only_once_the_checks_have_passed() {
    let repo = Repo::new(LIGHT);
    let next = || repo.json("context", 0)["nextAction"].take();
    repo.cmd("gate task-start").ok();
    let verify = "shepherd verify --change csv-export --task 1.1";
    assert_eq!((&next()["kind"], &next()["command"]), (&"task-complete".into(), &verify.into()));
    repo.work();
    assert_eq!(next()["command"], verify.replace("verify", "gate task-complete"));
    repo.write("src/export/csv.txt", "done again\n");
    assert_eq!(next()["command"], verify);
}

#[test]
fn a_script_that_is_laid_out_anew_after_the_start_can_still_be_proved() {
    let repo =
        Repo::new("- [ ] 1.1 T\n  - Touch: a\n  - Run:\n    ```\n    true\n    pwd\n    ```\n");
    repo.cmd("gate task-start").ok();
    repo.edit("true\n", "true\n\n");
    repo.cmd("verify").ok();
    repo.cmd("gate task-complete").ok();
}
