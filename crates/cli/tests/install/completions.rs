//! `shepherd completions`.

use crate::{sandbox, shepherd};

#[test]
fn bash_completes_commands_flags_and_values() {
    let sandbox = sandbox();
    sandbox.write("completions", shepherd(&sandbox, "completions bash").ok().stdout);
    for (typed, offered) in [
        ("unin", "uninstall"),
        ("gate task-", "task-start task-complete"),
        ("doctor --rep", "--repair"),
        ("init --harness c", "claude codex copilot"),
    ] {
        let script = format!(
            r#"source ./completions && complete -p shepherd | grep -q " -F _shepherd " || exit
            COMP_WORDS=(shepherd {typed}) COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _shepherd shepherd "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
            echo "${{COMPREPLY[@]}}""#
        );
        assert_eq!(sandbox.sh(&script).ok().stdout.trim(), offered, "{typed}");
    }
}

#[test]
fn the_other_shells_get_a_script_with_the_commands() {
    let sandbox = sandbox();
    for (shell, mark) in [
        ("zsh", "#compdef shepherd"),
        ("fish", "complete -c shepherd"),
        ("elvish", "arg-completer[shepherd]"),
        ("powershell", "Register-ArgumentCompleter"),
    ] {
        shepherd(&sandbox, &format!("completions {shell}")).ok().has(mark).has("task-complete");
    }
}
