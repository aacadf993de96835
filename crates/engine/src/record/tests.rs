use std::path::Path;

use serde_json::json;
use shepherd_project::ledger::{Action, Decision, Effect, Outcome};
use shepherd_project::{Guarantee, Mode, Project};

use super::Evidence::{Claimed, Found, Logged, Named, Possible};
use super::*;

/// A repository that git never has to read.
fn project() -> (tempfile::TempDir, Project) {
    let dir = tempfile::tempdir().unwrap();
    let made = std::process::Command::new("git").args(["init", "-q"]).arg(dir.path()).status();
    assert!(made.unwrap().success());
    let project = Project::at(&dir.path().canonicalize().unwrap()).unwrap();
    (dir, project)
}

/// The effect as it comes back from the log.
fn effect(project: &Project, text: &str) -> Effect {
    let effect = effect_of(project, project.root(), &shepherd_shell::read(text));
    serde_json::from_value(json!(effect)).unwrap()
}

#[test]
fn the_side_with_the_stronger_evidence_is_the_author() {
    let (_dir, project) = project();
    let long = format!("touch {} b/x", "n ".repeat(100));
    for (own, other, author) in [
        ("ls", "ls", Author::Nobody),
        ("cd a && shepherd verify", "touch b/y", Author::Nobody),
        ("./shepherd verify", "ls", Author::Own(Possible)),
        ("git commit -m x", "ls", Author::Own(Possible)),
        ("make", "git commit -m x", Author::Own(Possible)),
        ("make", "touch b/y", Author::Own(Possible)),
        ("make", "npm test", Author::Either(Possible)),
        ("make", "touch $name", Author::Either(Possible)),
        ("make", &long, Author::Either(Possible)),
        ("make", "cd b && sed -i s/a/b/ x", Author::Other(Named)),
        ("make", "rm -r b", Author::Other(Named)),
        ("echo > b/x", "npm test", Author::Own(Named)),
        ("echo > b/x", "tee b/x", Author::Either(Named)),
        ("echo > b/x", "git restore b", Author::Other(Logged)),
        ("make", "git reset --hard", Author::Own(Possible)),
    ] {
        let mut record = Record::new(project.root());
        record.add_call(Side::Own, project.root(), Some(effect(&project, own)));
        record.add_call(Side::Other, project.root(), Some(effect(&project, other)));
        assert_eq!(record.author_of("b/x", GitSigns::default()), author, "{own} | {other}");
    }
}

#[test]
fn a_finding_outranks_a_claim_which_outranks_a_logged_write() {
    let mut record = Record::new(Path::new("/tree"));
    let author = |record: &Record| record.author_of("b/x", GitSigns::default());
    record.add_call(Side::Other, Path::new("/elsewhere"), None);
    assert_eq!(author(&record), Author::Nobody);
    record.add_call(Side::Own, Path::new("/tree"), None);
    assert_eq!(author(&record), Author::Own(Possible));
    record.add_path(Side::Other, "b", Logged);
    assert_eq!(author(&record), Author::Other(Logged));
    record.add_path(Side::Own, "/tree/b/x", Logged);
    assert_eq!(author(&record), Author::Either(Logged));
    record.add_claim(Scope::new(["b/**"]).unwrap());
    assert_eq!(author(&record), Author::Other(Claimed));
    record.add_path(Side::Own, "b/x", Found);
    assert_eq!(author(&record), Author::Own(Found));
}

#[test]
fn only_a_logged_guarantee_shows_that_a_command_was_confined() {
    let entry = |action, subject, outcome, guarantee| Decision {
        guarantee,
        ..Decision::new(shepherd_policy::Actor::default(), "/tree", action, subject, outcome)
    };
    let (staged, future) =
        (Outcome::Ran(Mode::Staged), serde_json::from_value(json!("sworn")).ok());
    let log = [
        entry(Action::Shell, "kept", Outcome::Routed, None),
        entry(Action::Shell, "lost", Outcome::Routed, None),
        entry(Action::Shell, "kept", staged, Some(Guarantee::Prevented)),
        entry(Action::Shell, "a check", staged, Some(Guarantee::Prevented)),
        entry(Action::Shell, "old", staged, None),
        entry(Action::Shell, "newer", staged, future),
        entry(Action::Shell, "audited", Outcome::Ran(Mode::Audited), Some(Guarantee::Reported)),
        entry(Action::Shell, "ls", Outcome::ReadOnly, None),
        entry(Action::Tool, "denied", Outcome::Refused, None),
        entry(Action::Tool, "mcp", Outcome::Allowed, None),
    ];
    let found: Vec<_> = unconfined(&log).iter().map(|entry| &entry.subject).collect();
    assert_eq!(found, ["lost", "old", "newer", "audited", "mcp"]);
    assert_eq!((json!(staged), staged.to_string()), (json!("staged"), "staged".into()));
}

#[test]
fn a_git_write_accounts_only_for_the_refs_that_it_can_move() {
    let (_dir, project) = project();
    for (text, name, steps, expected) in [
        ("git commit -m Own", "refs/heads/main", &["commit: Own"][..], true),
        ("git commit -m Own", "refs/heads/main", &["commit: Own", "commit: Hidden"], false),
        ("git commit -F notes", "refs/heads/main", &["commit: Any"], true),
        ("git commit -F notes", "refs/heads/main", &["commit: Any", "commit: More"], false),
        ("git commit -m Own", "refs/heads/main", &["reset: moving to HEAD~1"], false),
        ("git pull", "refs/heads/main", &["rebase (finish): x"], true),
        ("git add .", "refs/heads/main", &[], false),
        ("git tag v1", "refs/tags/v1", &[], true),
        ("git tag v1", "refs/tags/1", &[], false),
        ("git switch topic", "HEAD", &[], true),
        ("git commit -m Own", "HEAD", &[], false),
        ("git pull --autostash", "refs/stash", &[], true),
    ] {
        let steps = steps.iter().map(|step| (*step).to_owned()).collect();
        let moved = RefMove {
            name: name.into(),
            is_deleted: false,
            is_current: true,
            is_detached: false,
            steps,
        };
        let found = could_move(effect(&project, text).git.iter(), project.root(), &moved);
        assert_eq!(found, expected, "{text}: {moved:?}");
    }
}
