//! What becomes of a panic. The release binary cannot unwind, since the tables and code for that
//! would be a fifth of its size. So a panic ends the process in every build, just as a kill does.

use std::io::{self, Seek, Write};
use std::os::unix::process::CommandExt;
use std::panic::{self, PanicHookInfo};
use std::process::{self, Command};
use std::{env, iter};

use crate::output::Exit;

/// Holds the process's id and then the message of each panic that it has had, one to a line.
const PANICS: &str = "SHEPHERD_PANICS";
/// After one panic the engine answers as it does after any fault. After two it refuses without
/// reading anything, so a third restart could do no better.
const MOST_RESTARTS: usize = 2;

/// From now on, a panic prints its message and exits with the code that `last_words` gives.
pub(crate) fn end_with(last_words: impl Fn(&str) -> Exit + Send + Sync + 'static) {
    panic::set_hook(Box::new(move |panic| {
        writeln!(io::stderr(), "shepherd {panic}").ok();
        process::exit(last_words(message(panic)).0.into());
    }));
}

/// From now on, a panic starts this program afresh with `input` on its standard input. If that
/// cannot be done, the program exits with `failure`.
pub(crate) fn restart_on(input: &'static [u8], failure: Exit) {
    end_with(move |message| {
        let earlier = earlier();
        if earlier.len() < MOST_RESTARTS {
            restart(input, earlier, message).ok();
        }
        failure
    });
}

/// The messages of the panics that made this process start afresh, oldest first.
pub(crate) fn earlier() -> Vec<String> {
    let Ok(text) = env::var(PANICS) else { return Vec::new() };
    let mut lines = text.split('\n');
    // A restart keeps the id. With another id, the variable was only inherited.
    let is_own = lines.next() == Some(&process::id().to_string());
    lines.filter(|_| is_own).map(str::to_owned).collect()
}

/// Replacing the program also gives up every lock that the panicking code held.
fn restart(input: &[u8], earlier: Vec<String>, message: &str) -> io::Result<()> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input)?;
    stdin.rewind()?;
    let message = format!("{message:.1000}").replace(char::is_control, " ");
    let lines: Vec<_> =
        iter::once(process::id().to_string()).chain(earlier).chain([message]).collect();
    let mut again = Command::new(env::current_exe()?);
    Err(again.args(env::args_os().skip(1)).env(PANICS, lines.join("\n")).stdin(stdin).exec())
}

fn message<'a>(panic: &'a PanicHookInfo<'_>) -> &'a str {
    panic.payload_as_str().unwrap_or("no reason given")
}
