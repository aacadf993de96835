//! `shepherd held`.

use crate::machine::{Machine, NONE};

#[test]
fn held_changes_are_shown_and_applied_from_any_folder() {
    let m = Machine::plain();
    m.exec("", "echo new > top; chmod +x mine/a; mv theirs ours").code(77);
    let id = m.last_id();
    m.held(&["show", &id])
        .cwd("mine")
        .ok()
        .stdout_has("-old\n+new")
        .stdout_has("new mode 100755")
        .stdout_has("delete theirs/a");
    m.held(&["apply", &id]).cwd("mine").ok();
    assert_eq!(m.status(), ["M mine/a", "D theirs/a", "M top", "?? ours/a"]);
    m.held(&["list"]).ok().stdout_has("Nothing is held");
}

#[test]
fn applying_over_a_newer_file_needs_force_and_keeps_it() {
    let m = Machine::plain();
    m.exec("", "echo held | tee top mine/a").code(77);
    m.write("top", "newer\n");
    m.held(&["apply", &m.last_id()]).code(3).stderr_has("--force");
    assert_eq!(m.status(), ["M top"]);
    m.held(&["apply", &m.last_id(), "--force"]).ok();
    assert_eq!([m.read("top"), m.read("mine/a")], ["held\n"; 2]);
    m.held(&["apply", &m.last_id()]).ok();
    assert_eq!(m.read("top"), "newer\n");
}

#[test]
fn a_set_goes_when_it_is_dropped_or_expires() {
    let m = Machine::plain();
    m.exec("", "echo 1 > top").code(77);
    m.held(&["drop", &m.last_id()]).ok();
    m.exec("", "echo 2 > top").code(77);
    let folder = format!(".shepherd/state/held/{}", m.last_id());
    let mut manifest = m.read_json(format!("{folder}/manifest.json"));
    assert_eq!(
        manifest["expires"].as_i64().unwrap() - manifest["created"].as_i64().unwrap(),
        7 * 86_400_000_000
    );
    manifest["expires"] = manifest["created"].clone();
    m.write(format!("{folder}/manifest.json"), manifest.to_string());
    assert_eq!(m.held_changes(), NONE);
    assert!(!m.exists(folder) && m.status().is_empty());
}

#[test]
fn an_unknown_id_is_an_error_and_never_a_path() {
    let m = Machine::plain();
    m.exec("", "echo 1 > top").code(77);
    m.held(&["drop", "../../../mine"]).code(1).stderr_has("shepherd held list");
    assert!(m.exists("mine/a"));
}

#[test]
fn a_file_that_was_deleted_since_comes_back_only_by_force() {
    let m = Machine::plain();
    m.exec("", "echo held > top; rm mine/a").code(77);
    m.remove("top").remove("mine/a");
    m.held(&["apply", &m.last_id()]).code(3).stderr_has("top").stderr_has("deleted");
    assert!(!m.exists("top"));
    m.held(&["apply", &m.last_id(), "--force"]).ok();
    assert_eq!(m.read("top"), "held\n");
}
