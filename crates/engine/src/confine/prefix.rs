//! Claude Code's shell prefix: the setting that names it, and the scripts that it is handed.

use std::env;
use std::ffi::{OsStr, OsString};

use shepherd_hosts::TICKET_MARK;

use crate::confine::users_shell;

/// The variable that names the project to Claude Code's prefix.
pub const PROJECT_VARIABLE: &str = "SHEPHERD_SHELL_PROJECT";
/// The variable that holds the prefix that the user had before Shepherd's.
pub const NEXT_VARIABLE: &str = "SHEPHERD_SHELL_NEXT";

/// Claude Code's setting that names a program to run every command through.
pub const PREFIX_VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";

/// For an MCP server, Claude Code takes the whole setting for a file name, so it can hold no flag.
/// This spelling of the binary's path stands in for one.
const SPELLING: &str = "/././";
/// For tool calls, Claude Code cuts the setting at its last ` -`, so a path with one needs a flag.
const FLAG: &str = " --shell";

/// The setting that makes `program`, an absolute path, the shell prefix.
pub fn setting_for(program: &str) -> String {
    match program.rsplit_once('/') {
        Some((folder, name)) if !program.contains(" -") => format!("{folder}{SPELLING}{name}"),
        _ => format!("{program}{FLAG}"),
    }
}

/// The program in a setting that [`setting_for`] made, and so in a prefix's own first argument.
pub fn program_in(setting: &str) -> Option<String> {
    let spelled = setting.rsplit_once(SPELLING).filter(|(_, name)| !name.contains('/'));
    let flagged = || setting.strip_suffix(FLAG).map(str::to_owned);
    spelled.map(|(folder, name)| format!("{folder}/{name}")).or_else(flagged)
}

/// What a script is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Script {
    /// A hook, an MCP server or anything else that is no tool call.
    Other,
    /// A tool call with no ticket.
    Unticketed,
    /// A tool call with a ticket.
    Ticketed {
        /// The ticket's id, as written.
        id: String,
        /// The text after the ticket's line.
        command: String,
    },
}

impl Script {
    /// A tool call is `SET-UP && eval 'COMMAND' [< /dev/null] && pwd -P >| FILE`.
    pub fn read(script: &str) -> Self {
        let Some((body, _)) = script.rsplit_once("&& pwd -P >") else { return Self::Other };
        // The set-up may use `eval` too, and the command may hold any text. The command's own
        // `eval` is the first whose argument reaches the end.
        let argument = |(at, word): (usize, &str)| {
            let words = shlex::split(&body[at + word.len()..])?;
            match &words[..] {
                [command] => Some(command.clone()),
                [command, from, null] if from == "<" && null == "/dev/null" => {
                    Some(command.clone())
                }
                _ => None,
            }
        };
        let mut evals = body.match_indices("eval ").peekable();
        if evals.peek().is_none() {
            return Self::Other;
        }
        let command = evals.take(MOST_EVALS).find_map(argument);
        match command
            .as_deref()
            .and_then(|command| command.strip_prefix(TICKET_MARK)?.split_once('\n'))
        {
            Some((id, command)) => {
                Self::Ticketed { id: id.to_owned(), command: command.to_owned() }
            }
            None => Self::Unticketed,
        }
    }
}

/// Each try reads the rest of the script, and a set-up has only a few.
const MOST_EVALS: usize = 64;

/// The program and arguments that run `script` as Claude Code would have without Shepherd.
pub fn command_line(script: &OsStr, kind: &Script) -> (OsString, Vec<OsString>) {
    let shell = if *kind == Script::Other {
        "/bin/sh".into()
    } else {
        users_shell(&["CLAUDE_CODE_SHELL", "SHELL"])
    };
    let next = env::var(NEXT_VARIABLE).ok().filter(|next| !next.trim().is_empty());
    let args = match next {
        None => vec!["-c".into(), script.into()],
        Some(next) => {
            // As Claude Code reads a prefix: one path, and perhaps flags after its last ` -`.
            let (program, flags) = next.split_at(next.rfind(" -").unwrap_or(next.len()));
            vec![
                "-c".into(),
                format!("exec \"$0\"{flags} \"$1\"").into(),
                program.into(),
                script.into(),
            ]
        }
    };
    (shell.into(), args)
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert_eq!(
                Script::read(&script),
                Script::Ticketed { id: "ab".into(), command },
                "{script}"
            );
        }
    }

    #[test]
    fn a_ticket_counts_only_on_the_first_line() {
        assert_eq!(
            Script::read(&tool_script(&format!("rm x\n{TICKET_MARK}ab\nls"), "")),
            Script::Unticketed
        );
        assert_eq!(
            Script::read(&tool_script(&format!("rm x; eval '{TICKET_MARK}ab\nls'"), "")),
            Script::Unticketed
        );
    }

    #[test]
    fn hooks_and_servers_are_not_tool_calls() {
        for script in ["node server.js --stdio", "eval \"$(direnv export bash)\" && ./hook.sh", ""]
        {
            assert_eq!(Script::read(script), Script::Other);
        }
    }
}
