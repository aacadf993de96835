//! Whose each change outside `Touch` is.

use shepherd_testkit::cannot_run;
use shepherd_testkit::stand_in::Agent;

use crate::{LIGHT, Repo, assert_has, codes};

const COMPLETE: &str = "gate task-complete --task 1.1";

fn audited(run: &str) -> Repo {
    let repo = Repo::new(&format!("- [ ] 1.1 T\n  - Touch: src/\n  - Run: {run}\n"));
    repo.write(".shepherd/shepherd.toml", "[shell]\nmode = \"audited\"\n")
        .write(".gitignore", ".env\n")
        .commit("Audit");
    repo.cmd("gate task-start").ok();
    repo.cmd("verify").ok().has("outside Touch");
    repo
}

#[test]
fn its_own_change_outside_touch_fails_it_until_that_is_undone() {
    let repo = audited("echo oops >> README.md");
    assert_has(repo.refused(COMPLETE, "outside-touch"), "README.md");
    repo.cmd("accept").ok();
    repo.refused(COMPLETE, "outside-touch");
    repo.git(&["checkout", "README.md"]);
    repo.cmd(COMPLETE).ok();
}

#[test]
fn a_finding_that_git_cannot_show_needs_review() {
    let repo = audited("echo KEY=1 > .env; git tag sneaky");
    let report = repo.json(COMPLETE, 4);
    assert_has(&report["problems"][0]["message"], ".env, refs/tags/sneaky");
    repo.cmd("accept").ok();
    repo.cmd(COMPLETE).ok();
}

#[test]
fn a_change_that_nobody_accounts_for_needs_review_until_it_is_accepted_as_it_is() {
    let repo = Repo::new(LIGHT);
    repo.work();
    repo.write("café.md", "by a person\n");
    let report = repo.json(COMPLETE, 4);
    assert_eq!(
        (&report["status"], codes(&report)),
        (&"needs-review".into(), vec!["unattributed-change"])
    );
    assert_has(&report["problems"][0]["message"], "shepherd accept");
    assert_eq!(repo.json("accept", 0)["accepted"][0], "café.md");
    repo.write("café.md", "and again\n");
    repo.json(COMPLETE, 4);
    repo.cmd("accept").ok();
    repo.cmd(COMPLETE).ok();
}

#[test]
fn a_persons_edit_elsewhere_does_not_fail_staged_work() {
    let repo = Repo::new(LIGHT);
    repo.write(".shepherd/shepherd.toml", "[shell]\nmode = \"staged\"\n");
    repo.cmd("gate task-start").ok();
    let staged = repo
        .cmd("exec --scope src/export/** -- sh -c")
        .arg("mkdir -p src/export; echo done > src/export/csv.txt")
        .run();
    if staged.stderr.contains("staging-required") {
        return cannot_run("this system cannot stage a command");
    }
    Agent::main(&repo, "s1").put("src/export/more.txt", "edited\n");
    repo.write("README.md", "by a person\n");
    repo.cmd("verify").ok();
    repo.cmd(COMPLETE).ok().has("warning: README.md changed outside Touch");
}

#[test]
fn a_command_that_the_user_let_through_is_not_staged_work() {
    let repo = Repo::new(LIGHT);
    repo.cmd("gate task-start").ok();
    Agent::main(&repo, "s1").put("src/export/csv.txt", "done\n");
    Agent::main(&repo, "s1").bash("git stash pop").asks();
    repo.write("README.md", "from the stash\n");
    repo.cmd("verify").ok();
    assert_eq!(codes(&repo.json(COMPLETE, 4)), ["unattributed-change"]);
}

#[test]
fn a_call_that_no_back_end_confined_is_not_staged_work() {
    let opaque: fn(&Agent) = |agent| {
        agent.call("mcp__fs__write_file", serde_json::json!({ "path": "README.md" })).passes();
    };
    let unrouted: fn(&Agent) = |agent| drop(agent.routed("sh gen.sh"));
    for call in [opaque, unrouted] {
        let repo = Repo::new(LIGHT);
        repo.cmd("gate task-start").ok();
        call(Agent::main(&repo, "s1").put("src/export/csv.txt", "done\n"));
        repo.write("README.md", "by that call\n");
        repo.cmd("verify").ok();
        assert_eq!(codes(&repo.json(COMPLETE, 4)), ["unattributed-change"]);
    }
}

#[test]
fn what_was_dirty_before_or_is_a_siblings_is_not_counted() {
    let repo = Repo::new(LIGHT);
    repo.write("README.md", "dirty\n").write("notes.txt", "untracked\n");
    repo.work();
    repo.cmd("gate task-start --task 1.2").ok();
    repo.write("src/import/csv.txt", "done\n").commit("Everything so far");
    repo.write("notes.txt", "changed again\n");
    assert_has(&repo.json(COMPLETE, 4)["problems"][0]["message"], "notes.txt changed");
    repo.write("notes.txt", "untracked\n");
    repo.cmd(COMPLETE).ok().lacks("warning");
}

#[test]
fn a_pull_is_not_counted_but_a_commit_made_here_is() {
    let repo = Repo::new(LIGHT);
    repo.git(&["clone", "-q", ".", "../upstream"]);
    repo.work();
    repo.write("../upstream/theirs.txt", "pulled\n");
    repo.sh("cd ../upstream && git add . && git commit -qm Theirs").ok();
    repo.write("ours.txt", "hidden in a commit\n").commit("Ours");
    repo.git(&["pull", "-q", "--rebase", "../upstream", "main"]);
    let message = repo.json(COMPLETE, 4)["problems"][0]["message"].to_string();
    assert!(message.contains("ours.txt") && !message.contains("theirs.txt"), "{message}");
}

#[test]
fn a_rename_counts_at_both_ends() {
    let repo = Repo::new(LIGHT);
    repo.work();
    repo.git(&["mv", "README.md", "src/export/README.md"]);
    repo.cmd("verify").ok();
    assert_has(&repo.json(COMPLETE, 4)["problems"][0]["message"], "README.md changed outside");
}

#[test]
fn overlapping_tasks_cannot_both_be_started() {
    let repo = Repo::new(&LIGHT.replace("src/import/**", "src/**/*.txt"));
    repo.cmd("gate task-start").ok();
    assert_has(repo.refused("gate task-start --task 1.2", "scope-overlap"), "csv-export#1.1");
    assert_eq!(repo.json("guard start --task 1.2", 3)["status"], "refused");
    assert_eq!(repo.json("guard start --task 1.2 --force", 0)["status"], "started");
    assert_eq!(repo.json("guard status", 0)["guards"].as_array().unwrap().len(), 1);
    assert_eq!(repo.json("guard clear", 0)["status"], "cleared");
}

#[test]
fn a_repository_with_no_commit_works() {
    let repo = Repo::new(LIGHT);
    repo.sh("rm -rf .git && git init -q").ok();
    repo.work();
    repo.cmd(COMPLETE).ok();
}

#[test]
fn a_reviewers_report_is_no_change_outside_touch_against_a_base() {
    let repo = Repo::new(LIGHT);
    repo.write(".shepherd/reports/auditor-0a1b2c.md", "Sound.\n");
    repo.work();
    repo.cmd(COMPLETE).args(["--base", "HEAD"]).ok();
}

#[test]
fn evidence_covers_an_ignored_file_that_touch_spells_out_in_braces() {
    let repo = Repo::new("- [ ] 1.1 T\n  - Touch: local.{dev,test}\n  - Run: true\n");
    repo.write(".gitignore", "local.*\n").commit("Ignore");
    repo.cmd("gate task-start").ok();
    repo.cmd("verify").ok();
    repo.write("local.dev", "after the checks\n");
    repo.refused(COMPLETE, "stale-evidence");
}

#[test]
fn an_edit_made_in_a_merge_is_counted_and_what_git_merged_is_not() {
    let repo = Repo::new(LIGHT);
    repo.sh("seq 9 > both && git add . && git commit -qm Both && git checkout -qb side && \
        echo 10 >> both && touch theirs && git add . && git commit -qm Theirs && \
        git checkout -q main && seq 0 9 > both && git commit -qam Ours")
        .ok();
    repo.work();
    repo.git(&["merge", "-q", "--no-commit", "side"]);
    repo.write("README.md", "hidden in a merge\n").commit("Merge");
    let message = repo.json(COMPLETE, 4)["problems"][0]["message"].to_string();
    assert!(message.starts_with("\"README.md changed outside"), "{message}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_watched_like_any_other() {
    let repo = Repo::new(LIGHT);
    let append = |name: &str| repo.sh(&format!("echo more >> \"$(printf '{name}')\"")).ok();
    repo.mkdir("src/export");
    append(r"caf\351");
    append(r"src/export/caf\351");
    repo.work();
    append(r"src/export/caf\351");
    repo.refused(COMPLETE, "stale-evidence");
    repo.cmd("verify").ok();
    for name in [r"caf\351", r"caf\350"] {
        append(name);
        assert_eq!(codes(&repo.json(COMPLETE, 4)), ["unattributed-change"]);
        repo.cmd("accept").ok();
    }
    repo.cmd(COMPLETE).ok();
}

#[test]
fn a_submodule_is_judged_file_by_file() {
    let repo = Repo::new("- [ ] 1.1 T\n  - Touch: lib/mine\n  - Run: true\n");
    repo.sh("git init -q -b main lib && cd lib && touch mine old pulled && git add . && \
             git commit -qm One && cd .. && git submodule -q add ./lib lib && git commit -qm Lib && \
             git switch -qc upstream && echo 1 > lib/pulled && git -C lib commit -qam Two && \
             git commit -qam Bump && git switch -q - && git -C lib checkout -q HEAD~")
        .ok();
    repo.cmd("gate task-start").ok();
    repo.write("lib/new", "1\n");
    repo.cmd("verify").ok();
    assert_has(&repo.json(COMPLETE, 4)["problems"][0]["message"], "lib/new changed");

    repo.cmd("task abandon").ok();
    repo.cmd("gate task-start").ok();
    repo.sh("git merge -q upstream && git -C lib checkout -q main").ok();
    repo.write("lib/mine", "1\n").write("lib/old", "1\n");
    repo.cmd("verify").ok();
    let message = &repo.json(COMPLETE, 4)["problems"][0]["message"];
    assert!(message.as_str().unwrap().starts_with("lib/old changed"), "{message}");
    repo.write("lib/old", "");
    repo.cmd(COMPLETE).ok();
}
