//! What is forgotten, and when.

use std::time::{Duration, SystemTime};

use serde_json::json;
use shepherd_policy::Actor;
use shepherd_project::ledger::{Action, Decision, Ledger, Outcome, Timestamp};

use crate::host::{CONFIG, Repo};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn ledger(repo: &Repo) -> Ledger {
    Ledger::open(&repo.path(".shepherd/state")).unwrap()
}

fn log_aged(repo: &Repo, days: &[u32]) {
    let entry = |days: &u32| Decision {
        at: Timestamp::ago(DAY * *days),
        ..Decision::new(
            Actor::default(),
            repo.repo(),
            Action::Edit,
            &days.to_string(),
            Outcome::Allowed,
        )
    };
    ledger(repo).log(&days.iter().map(entry).collect::<Vec<_>>()).unwrap();
}

/// The ages of the entries that outlive a session's start.
fn kept(repo: &Repo) -> Vec<u32> {
    repo.main().notify("SessionStart").passes();
    repo.log("-n 0").iter().filter_map(|entry| entry["subject"].as_str()?.parse().ok()).collect()
}

#[test]
fn decisions_go_after_keep_days_at_most_once_a_day() {
    let repo = Repo::new();
    repo.main().may_write("a/x");
    log_aged(&repo, &[31, 29, 3]);
    assert_eq!(kept(&repo), [29, 3]);
    repo.write(CONFIG, "[log]\nkeep_days = 5\n");
    assert_eq!(kept(&repo), [29, 3]);
    ledger(&repo).set_kv("pruned", &Timestamp::ago(DAY * 2)).unwrap();
    assert_eq!(kept(&repo), [3]);
}

#[test]
fn a_started_task_keeps_its_log_however_old() {
    let repo = Repo::new();
    repo.cmd("gate task-start --task 1.1").ok();
    let mut attempt = ledger(&repo).active_attempts().unwrap().remove(0);
    attempt.started = Timestamp::ago(DAY * 50);
    ledger(&repo).save_attempt(&mut attempt).unwrap();
    log_aged(&repo, &[60, 40]);
    assert_eq!(kept(&repo), [40]);
}

#[test]
fn an_unused_ticket_goes_after_two_days() {
    let repo = Repo::new();
    let coder = repo.main().coder("a");
    let (old, new) = (coder.sh("true"), || coder.sh("true"));
    let ticket = repo.path(".shepherd/state/tickets").read_dir().unwrap().next().unwrap().unwrap();
    std::fs::File::open(ticket.path()).unwrap().set_modified(SystemTime::now() - DAY * 3).unwrap();
    let new = new();
    repo.main().notify("SessionStart");
    old.code(3).stderr_has("ticket-unknown");
    new.ok();
}

#[test]
fn held_changes_go_after_held_days() {
    if !shepherd_testkit::scenarios::shell::can_stage() {
        return;
    }
    let repo = Repo::new();
    for (days, file) in [(4, "kept"), (2, "gone")] {
        repo.write(CONFIG, format!("[shell]\nheld_days = {days}\n"));
        repo.shepherd(&["exec", "--", "touch", file]).code(77);
    }
    for set in repo.path(".shepherd/state/held").read_dir().unwrap() {
        let file = set.unwrap().path().join("manifest.json");
        let mut manifest = repo.read_json(&file);
        let three_days_sooner =
            manifest["expires"].as_u64().unwrap() - (DAY * 3).as_micros() as u64;
        manifest["expires"] = json!(three_days_sooner);
        repo.write(file, manifest.to_string());
    }
    repo.cmd("held list").ok().stdout_has("kept").lacks("gone");
    assert_eq!(repo.cmd("status --json").json()["held"], json!(1));
}
