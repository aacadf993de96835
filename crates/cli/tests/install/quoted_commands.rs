//! Every `shepherd …` command that a prompt, a skill, a message or a page gives must parse.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use shepherd_testkit::Sandbox;

use crate::{BINARY, pages, shepherd, snapshot, sources};

/// Stands where a message takes a value.
const HOLE: &str = "\u{1}";

/// The commands between backticks, and those that are a line of their own in a fenced block.
fn commands(text: &str) -> Vec<&str> {
    let quoted = text.split("`shepherd ").skip(1).filter_map(|rest| Some(rest.split_once('`')?.0));
    let blocks = text.split("```").skip(1).step_by(2);
    quoted
        .chain(blocks.flat_map(str::lines).filter_map(|line| line.trim().strip_prefix("shepherd ")))
        .collect()
}

fn parses(sandbox: &Sandbox, words: &[impl AsRef<OsStr>]) -> bool {
    sandbox.shepherd(&["--parse-only"]).args(words).run().code == Some(0)
}

/// Fails with every command that `accept` rejects, and where it is.
fn assert_all(found: &BTreeMap<String, String>, accept: impl Fn(&str) -> bool) {
    assert!(found.len() >= 10, "the search has stopped finding commands: {found:?}");
    let bad = found.iter().filter(|(command, _)| !accept(command));
    let bad: String = bad.map(|(command, file)| format!("\n{file}: shepherd {command}")).collect();
    assert!(bad.is_empty(), "these do not parse:{bad}");
}

#[test]
fn those_in_prompts_and_skills_parse_as_they_stand() {
    let sandbox = Sandbox::without_git(BINARY);
    for target in ["claude", "codex", "pi"] {
        shepherd(&sandbox, &format!("compile --target {target} --out {target}")).ok();
    }
    let mut found = BTreeMap::new();
    for (file, text) in snapshot(&sandbox.repo()) {
        found.extend(
            commands(&text.unwrap_or_default())
                .into_iter()
                .map(|command| (command.to_owned(), file.clone())),
        );
    }
    assert_all(&found, |command| {
        shlex::split(command).is_some_and(|words| parses(&sandbox, &words))
    });
}

#[test]
fn those_in_messages_parse_once_their_values_are_filled_in() {
    let mut found = BTreeMap::new();
    for (file, text) in sources() {
        found.extend(commands(&text).into_iter().map(|command| (command.to_owned(), file.clone())));
    }
    let sandbox = Sandbox::without_git(BINARY);
    assert_all(&found, |command| message_parses(&sandbox, command));
}

#[test]
fn those_in_the_manual_parse_once_their_values_are_filled_in() {
    let mut found = BTreeMap::new();
    for (file, text) in pages().into_iter().filter(|(file, _)| file != "docs/commands.md") {
        // The `sh` blocks are run instead. Brackets mark what is optional.
        let parts = text.split("```").map(|part| if part.starts_with("sh\n") { "" } else { part });
        let text = parts.collect::<Vec<_>>().join("```").replace(['[', ']'], "");
        found.extend(commands(&text).into_iter().map(|command| (command.to_owned(), file.clone())));
    }
    let sandbox = Sandbox::without_git(BINARY);
    assert_all(&found, |command| message_parses(&sandbox, command));
}

#[test]
fn a_wrong_command_or_flag_in_a_message_is_caught() {
    let sandbox = Sandbox::without_git(BINARY);
    for (command, valid) in [
        ("models resolve {role} --harness {harness}", true),
        ("models resolve", true),
        ("compile --target {} {rest}", true),
        ("compile --check {rest}", true),
        ("modles resolve", false),
        ("models resolve coder --host {harness}", false),
        ("compile --out {folder}", false),
        ("compile {rest} --chekc", false),
    ] {
        assert_eq!(message_parses(&sandbox, command), valid, "{command}");
    }
}

/// A message may also just name a command, or take a whole group of arguments as one value. Then
/// only its names and flags can be checked.
fn message_parses(sandbox: &Sandbox, command: &str) -> bool {
    let mut parts = command.split('{');
    let mut text = parts.next().unwrap().to_owned();
    text.extend(
        parts.map(|part| format!("{HOLE}{}", part.split_once('}').map_or(part, |(_, rest)| rest))),
    );
    let Some(words) = shlex::split(&text) else { return false };

    let (mut filled, mut with_flag_values, mut names_only) = (Vec::new(), Vec::new(), Vec::new());
    let mut previous = "";
    for word in &words {
        let is_capitals =
            word.trim_end_matches(['.', '…']).chars().all(|c| c.is_ascii_uppercase() || c == '#');
        let is_hole = is_capitals || word.contains(HOLE);
        let value = match previous {
            _ if !is_hole => word,
            "--harness" | "--target" => "claude",
            "--role" | "resolve" => "coder",
            "--task" if words[0] == "brief" => "change#1",
            "--verdict" => "pass",
            _ => "1",
        };
        filled.push(value);
        with_flag_values.extend((!is_hole || previous.starts_with("--")).then_some(value));
        names_only.extend((!is_hole).then_some(value));
        previous = word;
    }
    let is_mention = !text.contains("--");
    let with_help = |words: &[&str]| parses(sandbox, &[words, &["--help"]].concat());
    parses(sandbox, &filled)
        || ((is_mention || with_flag_values != filled) && with_help(&with_flag_values))
        || (names_only != filled && with_help(&names_only))
}
