//! Putting outside text into a message or a brief.

use itertools::Itertools;

/// Somebody else's text, set off so that no line of it reads as Shepherd's or as a job.
pub(crate) fn quoted(text: &str) -> String {
    text.trim().lines().map(|line| format!("> {line}").trim_end().to_owned()).join("\n")
}

/// A command line, quoted for the shell.
pub(crate) fn command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    shlex::try_join(words).unwrap_or_default()
}
