//! A failure is not hidden by a pipe to a program that only shows output.

use std::process::Command;

use shepherd_shell::unmask_pipes;

#[test]
fn a_pipeline_has_the_status_of_its_last_real_command() {
    for (text, status, output) in [
        ("(echo a; exit 3) 2>&1 | tail -5", 3, "a\n"),
        ("(exit 3) | tee /dev/null | /usr/bin/tail -n 1 # the end", 3, ""),
        ("echo a | tail -5", 0, "a\n"),
        ("(echo a; exit 3) | grep -q a", 0, ""),
        ("(echo a; exit 3) | grep a | cat", 0, "a\n"),
        ("echo a | grep b | cat", 1, ""),
        ("(seq 100000; exit 3) | head -1", 3, "1\n"),
        ("seq 100000 | head -1 | cat", 0, "1\n"),
        ("yes | head -1", 0, "y\n"),
        ("false | cat && echo went on", 1, ""),
        ("true || false | cat && echo went on", 0, "went on\n"),
        ("! false | cat", 0, ""),
        ("if false | cat; then exit 1; fi", 0, ""),
        ("for a in 1; do false | cat; done | LC_ALL=C sort", 1, ""),
        ("set -e\nfalse |\n  cat\necho went on", 1, ""),
        ("sh <<'END' | tail -1\necho '|' tail; exit 4\nEND", 4, "| tail\n"),
        ("a=$(false | cat) && echo 'false | cat'", 0, "false | cat\n"),
        ("false | { cat; } # é", 0, ""),
    ] {
        let ran = Command::new("bash").args(["-c", &unmask_pipes(text)]).output().unwrap();
        let printed = String::from_utf8(ran.stdout).unwrap();
        assert_eq!((ran.status.code(), printed.as_str()), (Some(status), output), "{text}");
    }
}

#[test]
fn other_text_is_left_as_it_is() {
    for text in ["cargo test", "a | grep -q b", "a | tail '", "a || tail"] {
        assert_eq!(unmask_pipes(text), text);
    }
}
