//! A new host needs only its own modules, so no other code may name one.

use shepherd_policy::Harness;

use crate::sources;

/// The hosts' own modules, the list of their names, the WIT world's copy of that list, and the
/// crates that play a host.
const MAY_NAME_HOSTS: &[&str] = &[
    "hosts/src/known/",
    "cli/src/install/hosts/",
    "policy/src/identity.rs",
    "component/src/exchange.rs",
    "stand-in/",
    "testkit/",
];

/// Whether a word of the line, or a part of a name in it, is a host's name in any case.
fn names_a_host(line: &str) -> bool {
    let mut spaced = String::new();
    for (before, letter) in " ".chars().chain(line.chars()).zip(line.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter.to_ascii_lowercase());
    }
    spaced.split(|c: char| !c.is_alphanumeric()).any(|word| word.parse::<Harness>().is_ok())
}

#[test]
fn only_a_hosts_own_modules_name_it() {
    let mut found = Vec::new();
    for (file, code) in sources() {
        if file.ends_with(".rs") && !MAY_NAME_HOSTS.iter().any(|place| file.starts_with(place)) {
            let lines = code.lines().filter(|line| names_a_host(line));
            found.extend(lines.map(|line| format!("{file}: {line}")));
        }
    }
    assert!(found.is_empty(), "ask the host's description instead:\n{}", found.join("\n"));
}

#[test]
fn the_scan_sees_a_name_in_any_spelling() {
    for line in ["== Harness::Pi", "join(\".claude\")", "CODEX_HOME", "is_pi()", "NotClaudeYet"] {
        assert!(names_a_host(line), "{line}");
    }
    assert!(!names_a_host("let pipe = api.pid();"));
}
