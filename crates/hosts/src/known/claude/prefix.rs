//! Claude Code's shell prefix: the setting that names it, and the scripts that it is handed.

use std::ffi::OsString;

use crate::{Script, ShellPrefix, TICKET_MARK, Variables};

/// Claude Code's setting that names a program to run every command through.
pub const PREFIX: &str = "CLAUDE_CODE_SHELL_PREFIX";
/// The variable that holds the prefix that the user had before Shepherd's.
pub const NEXT: &str = "SHEPHERD_SHELL_NEXT";

/// For an MCP server, Claude Code takes the whole setting for a file name, so it can hold no flag.
/// This spelling of the binary's path stands in for one.
const SPELLING: &str = "/././";
/// For tool calls, Claude Code cuts the setting at its last ` -`, so a path with one needs a flag.
const FLAG: &str = "--shell";

/// The end of the command that lists the shell's variables before the first sandboxed tool call.
const ENVIRONMENT_PROBE: &str = "'--- claude-code-env-keys ---'";

/// Each try at an `eval` reads the rest of the script, and a set-up has only a few.
const MOST_EVALS: usize = 64;

/// The setting that makes `program`, an absolute path, the shell prefix.
pub fn setting_for(program: &str) -> String {
    match program.rsplit_once('/') {
        Some((folder, name)) if !program.contains(" -") => format!("{folder}{SPELLING}{name}"),
        _ => format!("{program} {FLAG}"),
    }
}

/// The program in a setting that [`setting_for`] made, and so in a prefix's own first argument.
pub fn program_in(setting: &str) -> Option<String> {
    let spelled = setting.rsplit_once(SPELLING).filter(|(_, name)| !name.contains('/'));
    let flagged = || Some(setting.strip_suffix(FLAG)?.strip_suffix(' ')?.to_owned());
    spelled.map(|(folder, name)| format!("{folder}/{name}")).or_else(flagged)
}

pub(super) struct Prefix;

impl ShellPrefix for Prefix {
    fn is_on(&self, variable: Variables) -> bool {
        variable(PREFIX).is_some_and(|setting| program_in(&setting).is_some())
    }

    fn instance(&self, variable: Variables) -> Option<String> {
        variable("CLAUDE_PID")
    }

    fn read(&self, args: &[OsString], variable: Variables) -> Option<(Script, Vec<OsString>)> {
        let script = match args {
            [program, script] if program.to_str().and_then(program_in).is_some() => script,
            [_, flag, script] if flag == FLAG => script,
            _ => return None,
        };
        let mut args = vec!["-c".into()];
        if let Some(next) = variable(NEXT).filter(|next| !next.trim().is_empty()) {
            // As Claude Code reads a prefix: one path, and perhaps flags after its last ` -`.
            let (program, flags) = next.split_at(next.rfind(" -").unwrap_or(next.len()));
            args.extend([format!("exec \"$0\"{flags} \"$1\"").into(), program.into()]);
        }
        args.push(script.clone());
        Some((read(&script.to_string_lossy()), args))
    }
}

/// A tool call is `SET-UP && eval 'COMMAND' [< /dev/null] && pwd -P >| FILE`. A ticket anywhere but
/// in such a command means that this wrapper has changed.
fn read(script: &str) -> Script {
    let (body, end) = script.rsplit_once("&& pwd -P >").unwrap_or(("", script));
    // The set-up may use `eval` too, and the command may hold any text. The command's own `eval`
    // is the first whose argument reaches the end.
    let argument = |(at, word): (usize, &str)| match &shlex::split(&body[at + word.len()..])?[..] {
        [command] => Some((&body[..at], command.clone())),
        [command, from, null] if from == "<" && null == "/dev/null" => {
            Some((&body[..at], command.clone()))
        }
        _ => None,
    };
    let found = body.match_indices("eval ").take(MOST_EVALS).find_map(argument);
    let (set_up, command) = found.unwrap_or((body, String::new()));
    match command.strip_prefix(TICKET_MARK).and_then(|rest| rest.split_once('\n')) {
        _ if holds_ticket(set_up) || holds_ticket(end) => Script::Unreadable,
        Some((id, command)) => Script::Ticketed { id: id.to_owned(), command: command.to_owned() },
        None if command.ends_with(ENVIRONMENT_PROBE) && command.starts_with("\\builtin ") => {
            Script::HostsOwn
        }
        None if body.contains("eval ") => Script::Unticketed(command),
        None => Script::Other,
    }
}

/// Another wrapper may quote the mark's punctuation, so the search leaves quoting out. The mark
/// counts only with an id after it, since a user's own hook may search for the bare mark.
fn holds_ticket(text: &str) -> bool {
    let (text, mark) = (text.replace(['\\', '\'', '"'], ""), TICKET_MARK.trim_start_matches("# "));
    text.split(mark).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_hexdigit()))
}
