//! Generated texts are run by the real bash, with a `git` that only leaves a mark.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::sample::select;
use shepherd_shell::{GitEffect, read};

use crate::seeded;

/// True if bash, given the text, runs git or writes a file.
fn bash_has_effect(text: &str) -> bool {
    let (tools, work) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let git = tools.path().join("git");
    fs::write(&git, "#!/bin/sh\n: > ran\n").unwrap();
    fs::set_permissions(&git, fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", tools.path().display());
    let mut bash = Command::new("bash");
    bash.args(["--norc", "-c", text])
        .env_clear()
        .env("PATH", path)
        .current_dir(&work)
        .stdin(Stdio::null());
    // Collecting the output also waits for whatever was left running.
    bash.output().unwrap();
    fs::read_dir(&work).unwrap().next().is_some()
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Puts a script in one more layer of syntax, which either runs it or only mentions it.
fn wrap(script: &str, layer: usize, depth: usize) -> String {
    match layer {
        0 => format!("( {script}\n)"),
        1 => format!("{{ {script}\n}} | cat"),
        2 => format!("echo \"$( {script}\n)\""),
        3 => format!("echo `{}\n`", script.replace('\\', r"\\").replace('`', r"\`")),
        4 => format!("if true; then {script}\nfi"),
        5 => format!("for a in b; do {script}\ndone"),
        6 => format!("case a in (a) {script}\n;; esac"),
        7 => format!("cat <( {script}\n)"),
        8 => format!("eval {}", quoted(script)),
        9 => format!("env bash -c {}", quoted(script)),
        10 => format!("cat <<END{depth}\n$( {script}\n)\nEND{depth}"),
        11 => format!("echo ${{unset:-$( {script}\n)}}"),
        12 => format!("echo {}", quoted(script)),
        _ => format!("cat <<'END{depth}'\n{script}\nEND{depth}"),
    }
}

/// Scraps that open and close quotes, heredocs and comments, to be strewn round a command.
const SCRAPS: &[&str] = &[
    " ",
    " ",
    "\n",
    "\n",
    ";",
    "'",
    "\"",
    "`",
    "\\",
    "\\\n",
    "#",
    "$",
    "$(",
    "(",
    ")",
    "${a:-",
    "${a#",
    "}",
    "$'",
    "$((",
    "))",
    "<(",
    "<<E",
    "<<'E'",
    "<<-E",
    "E",
    "\nE\n",
    "\t",
    "echo ",
    "a=",
    "[[ ",
    " ]]",
    "$(git push)",
    "`git push`",
    "\ngit push\n",
    ";git push;",
];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn git_is_seen_exactly_when_bash_runs_it(layers in prop::collection::vec(0..14_usize, 1..4)) {
        let text = layers.iter().enumerate().fold("git push".to_owned(), |text, (depth, layer)| wrap(&text, *layer, depth));
        let expected = if bash_has_effect(&text) { GitEffect::Write } else { GitEffect::None };
        prop_assert_eq!(read(&text).git, expected, "{}", text);
    }
}

proptest! {
    #![proptest_config(seeded(10_000))]

    #[test]
    fn what_is_read_only_has_no_effect(scraps in prop::collection::vec(select(SCRAPS), 2..10)) {
        let text = format!("echo {}", scraps.concat());
        if text.contains("git") && read(&text).read_only {
            prop_assert!(!bash_has_effect(&text), "{}", text);
        }
    }
}
