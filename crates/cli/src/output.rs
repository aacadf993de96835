//! Printing, and exit codes.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;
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
    /// Prints `value` as JSON, or lets `text` write it for a person.
    pub(crate) fn print<T: Serialize + ?Sized>(
        self,
        value: &T,
        text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if self.json {
            let json = serde_json::to_string_pretty(value)?;
            return print(|out| writeln!(out, "{json}"));
        }
        print(text)
    }
}

/// Writes to standard output. Styles are dropped unless it is a terminal and `NO_COLOR` is unset. A
/// closed pipe is no error, so that the command's own exit code stands.
pub(crate) fn print(text: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut buffer = Vec::new();
    text(&mut buffer)?;
    let mut out = anstream::stdout().lock();
    match out.write_all(&buffer).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => Ok(other?),
    }
}

/// Writes one line to standard error.
pub(crate) fn note(line: impl Display) {
    writeln!(anstream::stderr(), "{line}").ok();
}

/// Somebody else's text on one line, with nothing in it that a terminal would obey.
pub(crate) fn one_line(text: &str) -> String {
    text.chars()
        .map(|c| {
            if c == '\n' {
                '⏎'
            } else if c.is_control() {
                '\u{fffd}'
            } else {
                c
            }
        })
        .collect()
}

/// Somebody else's text of several lines, each indented and as [`one_line`] gives it.
pub(crate) fn write_lines(out: &mut dyn Write, indent: &str, text: &str) -> io::Result<()> {
    anstream::adapter::strip_str(text).to_string().lines().try_for_each(|line| {
        let line = format!("{indent}{}", one_line(&line.replace('\t', "    ")));
        writeln!(out, "{}", line.trim_end())
    })
}

pub(crate) fn write_warnings(out: &mut dyn Write, warnings: &[String]) -> io::Result<()> {
    warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "{NOTICE}warning:{NOTICE:#} {}", one_line(warning)))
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
