//! Printing, and exit codes.

use std::fmt::{Arguments, Display};
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use serde::Serialize;
use shepherd_policy::Refusable;
use shepherd_project::ledger::Timestamp;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const NOTICE: Style = AnsiColor::Yellow.on_default();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();

/// The process's exit code. An `Err` gives 1, or 3 if it is a refusal; bad usage gives 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Exit(pub(crate) u8);

impl Exit {
    pub(crate) const FINE: Self = Self(0);
    pub(crate) const ERROR: Self = Self(1);
    pub(crate) const USAGE: Self = Self(2);
    pub(crate) const REFUSED: Self = Self(3);
    pub(crate) const NEEDS_REVIEW: Self = Self(4);

    /// [`Exit::FINE`] for a pass, and otherwise [`Exit::REFUSED`].
    pub(crate) fn judged(passed: bool) -> Self {
        if passed { Self::FINE } else { Self::REFUSED }
    }
}

/// The `--json` flag of a command that reports.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
}

impl Format {
    /// Prints `value` as JSON, or lets `text` write it for a person. Gives [`Exit::FINE`].
    pub(crate) fn print(
        self,
        value: &impl Serialize,
        text: impl FnOnce(&mut Text),
    ) -> Refusable<Exit> {
        if self.json {
            let json = serde_json::to_string_pretty(value)?;
            return print(|out| writeln!(out, "{json}"));
        }
        print(text)
    }
}

/// Text for standard output. It is gathered in memory, so `write!` on it cannot fail.
#[derive(Default)]
pub(crate) struct Text(String);

impl Text {
    /// What `write!` and `writeln!` call.
    pub(crate) fn write_fmt(&mut self, text: Arguments<'_>) {
        self.0 += &text.to_string();
    }

    /// A line for each of somebody else's texts, after `prefix` and as [`one_line`] gives it.
    pub(crate) fn each(&mut self, prefix: &str, items: impl IntoIterator<Item = impl Display>) {
        for item in items {
            writeln!(self, "{prefix}{}", one_line(&item.to_string()));
        }
    }

    /// Somebody else's text of several lines, each indented and as [`one_line`] gives it.
    pub(crate) fn block(&mut self, indent: &str, text: &str) {
        for line in anstream::adapter::strip_str(text).to_string().lines() {
            let line = format!("{indent}{}", one_line(&line.replace('\t', "    ")));
            writeln!(self, "{}", line.trim_end());
        }
    }

    pub(crate) fn warnings(&mut self, warnings: &[String]) {
        self.each(&format!("{NOTICE}warning:{NOTICE:#} "), warnings);
    }
}

/// Writes to standard output, and gives [`Exit::FINE`]. Styles are dropped unless it is a terminal
/// and `NO_COLOR` is unset. A closed pipe is no error, so that the command's own exit code stands.
pub(crate) fn print(write: impl FnOnce(&mut Text)) -> Refusable<Exit> {
    let mut text = Text::default();
    write(&mut text);
    deliver(&mut anstream::stdout(), text.0.as_bytes())?;
    Ok(Exit::FINE)
}

/// Writes to standard output, which is `out`, and says whether anybody still reads it.
pub(crate) fn deliver(out: &mut impl Write, bytes: &[u8]) -> io::Result<bool> {
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}

/// Writes one line to standard error.
pub(crate) fn note(line: impl Display) {
    writeln!(anstream::stderr(), "{line}").ok();
}

/// Somebody else's text on one line, with nothing in it that a terminal would obey.
pub(crate) fn one_line(text: &str) -> String {
    text.replace('\n', "⏎").replace('\t', " ").replace(char::is_control, "\u{fffd}")
}

/// Tells a person at a terminal which check is starting.
pub(crate) fn show_progress(command: &str) {
    if io::stderr().is_terminal() {
        note(format_args!("{FAINT}running {}{FAINT:#}", one_line(command)));
    }
}

pub(crate) fn moment(time: Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(time.0).unwrap_or(jiff::Timestamp::MAX)
}
