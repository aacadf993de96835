//! Running a program and checking how it ended.

use std::ffi::OsStr;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::fired;

/// A command that has not run yet, made by a [`Sandbox`](crate::Sandbox).
#[must_use = "nothing runs until `ok`, `code`, `json` or `run` is called"]
pub struct Cmd {
    command: Command,
    stdin: Vec<u8>,
}

impl Cmd {
    pub(crate) fn new(command: Command) -> Self {
        Self { command, stdin: Vec::new() }
    }

    /// Adds one argument.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.command.arg(arg);
        self
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(args);
        self
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Starts in `dir`, which is absolute or relative to the repository.
    pub fn cwd(mut self, dir: impl AsRef<Path>) -> Self {
        let dir = self.command.get_current_dir().expect("a sandbox sets the folder").join(dir);
        self.command.current_dir(dir);
        self
    }

    /// Supplies standard input, which is otherwise empty.
    pub fn stdin(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.stdin = bytes.as_ref().to_vec();
        self
    }

    /// The prepared command, for a test that spawns or signals it. Drops [`Cmd::stdin`].
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs to the end, whatever the status.
    #[must_use = "check the status, or call `ok` or `code`"]
    #[track_caller]
    pub fn run(mut self) -> Outcome {
        let line = self.line();
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = match self.command.spawn() {
            Ok(child) => child,
            Err(error) => panic!("cannot start {line}: {error}"),
        };
        let mut pipe = child.stdin.take().expect("standard input is piped");
        let output = std::thread::scope(|scope| {
            // A program may exit without reading its input.
            scope.spawn(move || drop(pipe.write_all(&self.stdin)));
            child.wait_with_output().expect("the child can be waited for")
        });
        let outcome = Outcome::new(line, &output);
        for printed in [&outcome.stdout, &outcome.stderr] {
            fired::note(&outcome.line, printed);
        }
        outcome
    }

    /// Runs, and requires success.
    #[track_caller]
    pub fn ok(self) -> Outcome {
        self.code(0)
    }

    /// Runs, and requires this exit code.
    #[track_caller]
    pub fn code(self, code: i32) -> Outcome {
        let outcome = self.run();
        assert!(outcome.code == Some(code), "expected exit code {code}\n{outcome}");
        outcome
    }

    /// Runs, requires success, and parses standard output.
    #[track_caller]
    pub fn json(self) -> Value {
        self.ok().json()
    }

    fn line(&self) -> String {
        let words = std::iter::once(self.command.get_program()).chain(self.command.get_args());
        words.map(OsStr::to_string_lossy).collect::<Vec<_>>().join(" ")
    }
}

/// How a command ended. It displays as the whole transcript, for assertion messages.
#[derive(Debug, Clone)]
pub struct Outcome {
    line: String,
    /// The exit code, or `None` after a signal.
    pub code: Option<i32>,
    /// Standard output.
    pub stdout: String,
    /// Standard error.
    pub stderr: String,
}

impl Outcome {
    fn new(line: String, output: &Output) -> Self {
        Self {
            line,
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// Requires `text` on standard output.
    #[track_caller]
    pub fn stdout_has(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "expected {text:?} on stdout\n{self}");
        self
    }

    /// Requires `text` on standard error.
    #[track_caller]
    pub fn stderr_has(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "expected {text:?} on stderr\n{self}");
        self
    }

    /// Requires `text` on either stream.
    #[track_caller]
    pub fn has(&self, text: &str) -> &Self {
        assert!(self.mentions(text), "expected {text:?} in the output\n{self}");
        self
    }

    /// Requires `text` on neither stream.
    #[track_caller]
    pub fn lacks(&self, text: &str) -> &Self {
        assert!(!self.mentions(text), "expected no {text:?} in the output\n{self}");
        self
    }

    /// Requires both streams to be empty.
    #[track_caller]
    pub fn silent(&self) -> &Self {
        assert!(self.stdout.is_empty() && self.stderr.is_empty(), "expected no output\n{self}");
        self
    }

    /// Standard output as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("stdout is not JSON: {error}\n{self}"),
        }
    }

    /// Standard output as a sequence of JSON values.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        match serde_json::Deserializer::from_str(&self.stdout).into_iter().collect() {
            Ok(values) => values,
            Err(error) => panic!("stdout is not JSON lines: {error}\n{self}"),
        }
    }

    fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, code, stdout, stderr } = self;
        write!(f, "$ {line}\nexit code: {code:?}\n--- stdout\n{stdout}\n--- stderr\n{stderr}")
    }
}
