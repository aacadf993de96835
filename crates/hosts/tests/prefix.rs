//! The scripts that Claude Code hands its shell prefix.
#![cfg(test)]

use shepherd_hosts::{Script, TICKET_MARK, host};
use shepherd_policy::Harness;

fn read(script: &str) -> Script {
    let args = ["shepherd", "--shell", script].map(Into::into);
    host(Harness::Claude).shell.prefix.unwrap().read(&args, |_| None).unwrap().0
}

fn tool_script(command: &str, input: &str) -> String {
    let quoted = command.replace('\'', r#"'"'"'"#);
    format!(
        "source /s.sh 2>/dev/null || true && eval \"$(setup)\" && eval '{quoted}'{input} && \
             pwd -P >| /tmp/claude-1-cwd"
    )
}

#[test]
fn any_command_comes_back_as_it_was_written() {
    let pieces = [
        "'",
        "\"",
        "\\",
        "\n",
        " ",
        "eval ",
        "&& pwd -P >| x",
        "#",
        "$(a)",
        "é",
        "!",
        TICKET_MARK,
        "< /dev/null",
    ];
    let mut seed = 1_u64;
    for round in 0..2000 {
        let mut piece = || {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            pieces[(seed >> 33) as usize % pieces.len()]
        };
        let command: String = (0..round % 9).map(|_| piece()).collect();
        let script = tool_script(
            &format!("{TICKET_MARK}ab\n{command}"),
            ["", " < /dev/null", " \\< /dev/null"][round % 3],
        );
        assert_eq!(read(&script), Script::Ticketed { id: "ab".into(), command }, "{script}");
    }
}

#[test]
fn a_ticket_counts_only_on_the_first_line() {
    for command in
        [format!("rm x\n{TICKET_MARK}ab\nls"), format!("rm x; eval '{TICKET_MARK}ab\nls'")]
    {
        assert_eq!(read(&tool_script(&command, "")), Script::Unticketed(command));
    }
}

#[test]
fn hooks_and_servers_are_not_tool_calls() {
    for script in [
        "node server.js --stdio",
        "eval \"$(direnv export bash)\" && ./hook.sh",
        "grep -v '^# shepherd-ticket='",
        "",
    ] {
        assert_eq!(read(script), Script::Other);
    }
}

#[test]
fn a_ticket_in_any_other_wrapper_is_unreadable() {
    for script in [
        "eval '# shepherd-ticket=ab\nls' && pwd >| /tmp/cwd",
        "eval '# shepherd-ticket=ab\nls' 2>&1 && pwd -P >| /tmp/cwd",
        "bash -c '# shepherd-ticket=ab\nls' && pwd -P >| /tmp/cwd",
        "eval \\#\\ shepherd-ticket\\=ab$'\\n'ls; pwd >| /tmp/cwd",
        "true && pwd -P >| /tmp/before && eval '# shepherd-ticket=ab\nls'",
        "eval '# shepherd-ticket=ab\neval ls && pwd -P > x' && pwd >| /tmp/cwd",
        "# shepherd-ticket=ab\nls",
    ] {
        assert_eq!(read(script), Script::Unreadable, "{script}");
    }
}
