//! A Keel repository works as it is.

use serde_json::json;
use shepherd_engine::tasks::main_scope;

use crate::{FULL, FULL_FINGERPRINT, Repo, TASKS, assert_has, codes, session};

fn report_everything(repo: &Repo) {
    repo.edit("Findings: pending", "Findings: none");
    repo.edit(": pending", ": ok");
}

fn write_manifest(repo: &Repo) {
    let hash = repo.command("sha256sum").arg(TASKS).ok().stdout;
    let manifest = json!({
        "schema": "keel-write-guard/v1", "change": "csv-export", "task": "1.1",
        "fingerprint": {"algorithm": "sha256", "value": FULL_FINGERPRINT},
        "touch": ["src/export/**", "tests/export.rs"], "authority": [{"path": TASKS, "sha256": hash[..64]}],
    });
    repo.write("keel/guard.json", format!("\u{feff}{manifest}"));
}

#[test]
fn a_full_task_passes_keels_three_gates() {
    let repo = Repo::new(FULL);
    repo.refused("gate task-complete", "ambiguous-completion-selection");
    assert_eq!(codes(&repo.json("gate task-complete --task 1.1", 3))[0], "missing-contract-anchor");
    let started = repo.json("gate task-start . --change csv-export --record", 0);
    assert_eq!(
        (&started["record"]["status"], &started["guard"]["status"]),
        (&json!("recorded"), &json!("started"))
    );
    assert_eq!(
        repo.read(TASKS),
        FULL.replace(
            "Contract: pending",
            &format!("Contract: keel-task-capsule/v1 sha256:{FULL_FINGERPRINT}")
        )
    );
    assert_eq!(repo.json("gate task-start --record", 0)["record"]["status"], "unchanged");
    assert_eq!(repo.json("context", 0)["nextAction"]["kind"], "task-start");

    report_everything(&repo);
    assert_eq!(repo.json("context", 0)["nextAction"]["kind"], "task-complete");
    repo.edit("Scope check: ok", "Scope check: pending");
    assert_eq!(codes(&repo.json("gate task-complete", 4)), ["semantic-review"]);
    repo.edit("Scope check: pending", "Scope check: ok");
    repo.cmd("gate task-complete").ok().has("self-reported  1.1 M1");

    assert_eq!(repo.json("context", 0)["nextAction"]["kind"], "change-close");
    repo.refused("gate change-close --action sync", "missing-delta-spec");
    repo.write("openspec/changes/csv-export/specs/export/spec.md", "## ADDED Requirements\n");
    assert_eq!(repo.json("gate change-close --action sync", 0)["selfReported"][1]["label"], "M2");
    assert_eq!(codes(&repo.json("gate change-close --action archive", 3)), ["missing-artifact"; 2]);
}

#[test]
fn a_task_with_no_guard_is_held_to_its_touch_only_against_a_base() {
    let repo = Repo::new(FULL);
    assert!(repo.json("gate task-start --record --no-guard", 0).get("guard").is_none());
    report_everything(&repo);
    repo.write("README.md", "changed\n");
    repo.refused("gate task-complete --base HEAD", "outside-touch");
    repo.edit("as CSV", "as TSV");
    repo.refused("gate task-complete", "contract-drift");
    repo.edit("as TSV", "as CSV");
    repo.cmd("gate task-complete").ok().has("pass --base");
}

#[test]
fn a_gate_refuses_a_plan_that_lacks_what_it_needs() {
    for (tasks, gate, rule) in [
        (&*FULL.replace("    - Contract: pending\n", ""), "task-start --record", "record-refused"),
        ("Only ideas so far.\n", "change-close --change csv-export", "missing-tasks"),
    ] {
        let repo = Repo::new(tasks);
        assert_eq!(codes(&repo.json(&format!("gate {gate}"), 3))[0], rule);
        assert_eq!(repo.read(TASKS), tasks);
        assert_eq!(repo.json("guard status", 0)["status"], "absent");
    }
}

#[test]
fn keels_manifest_counts_as_a_started_task() {
    let repo =
        Repo::new(&FULL.replace(
            "Contract: pending",
            &format!("Contract: sha256:{FULL_FINGERPRINT} (keel 5.20)"),
        ));
    write_manifest(&repo);
    assert_eq!(repo.json("guard status", 0)["status"], "active");
    assert!(!repo.exists(".shepherd"));
    assert_eq!(main_scope(&repo.project(), &session("any")).unwrap().unwrap().blocked, None);

    report_everything(&repo);
    assert_eq!(repo.json("guard status", 0)["status"], "active");
    repo.edit("tests/export.rs", "tests/");
    assert_eq!(repo.json("guard status", 3)["status"], "drifted");
    repo.edit("- tests/", "- tests/export.rs");
    repo.edit("[ ]", "[x]");
    assert_eq!(repo.json("guard status", 3)["status"], "completed");
    repo.cmd("gate task-complete").ok();
    assert!(!repo.exists("keel/guard.json"));
}

#[test]
fn a_drifted_manifest_can_be_amended_and_a_broken_one_cleared() {
    let repo = Repo::new(FULL);
    write_manifest(&repo);
    repo.edit("tests/export.rs", "tests/");
    repo.cmd("task amend").ok();
    assert_eq!(
        repo.json("guard status", 0)["guards"][0]["touch"],
        json!(["src/export/**", "tests/"])
    );
    repo.cmd("task abandon").ok();

    repo.write("keel/guard.json", "{");
    assert_eq!(repo.json("guard status", 3)["status"], "invalid");
    repo.refused("guard status", "invalid-manifest");
    assert!(main_scope(&repo.project(), &session("any")).unwrap().unwrap().scope.is_empty());
    assert_eq!(repo.json("guard clear", 0)["status"], "cleared");
    assert_eq!(repo.json("guard status", 0)["status"], "absent");
}

#[test]
fn context_infers_the_next_action_and_follows_a_handoff() {
    let repo = Repo::new(FULL);
    let state = |line: &str| {
        let context = repo.json(line, 0);
        json!([context["status"], context["selection"]["source"], context["nextAction"]["kind"]])
    };
    repo.write("openspec/changes/backlog/tasks.md", "Ideas\n")
        .write("openspec/changes/archive/old/tasks.md", "- [ ] 1.1 x\n");
    assert_eq!(state("context"), json!(["ready", "inferred", "task-start"]));
    repo.mkdir("openspec/changes/next");
    assert_eq!(state("context"), json!(["ambiguous", null, "none"]));
    assert_eq!(state("context --change next"), json!(["ready", "explicit", "discuss"]));
    repo.write("openspec/changes/next/proposal.md", "Why\n");
    assert_eq!(state("context --change next"), json!(["ready", "explicit", "author"]));

    let handoff = format!(
        "---\nschema: keel-handoff/v1\nowner: {TASKS}#1.1\naction: task-start\nreason: first\n---\n"
    );
    repo.write("keel/HANDOFF.md", handoff);
    assert_eq!(state("context"), json!(["ready", "handoff", "task-start"]));
    repo.edit("[ ]", "[x]");
    assert_has(&repo.json("context", 0)["reasons"], "stale");
    repo.sh("rm -r openspec/changes/{next,csv-export}").ok();
    assert_eq!(state("context --clear-handoff"), json!(["idle", null, "none"]));
    assert!(!repo.exists("keel/HANDOFF.md") && !repo.exists(".shepherd"));
}

#[test]
fn a_remedy_quotes_a_change_whose_name_has_a_space() {
    let repo = Repo::new("- [x] 1.1 Done\n");
    repo.write("openspec/changes/my plan/tasks.md", FULL)
        .write("openspec/changes/all done/tasks.md", "- [x] 1.1 Done\n");
    let of = |line: &str, change: &str| repo.cmd(line).args(["--change", change]).run();
    of("gate task-complete --task 1.1", "my plan").has("--change 'my plan' --task 1.1 --record");
    of("task show --task 9.9", "my plan").has("task list --change 'my plan'");
    of("context", "all done").has("change-close --change 'all done'");
}
