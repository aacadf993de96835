//! A program in a pseudo-terminal, and what it has put on the screen.

use std::fs::File;
use std::io::{PipeWriter, Read};
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;
use std::time::Instant;

use super::agent::{PATIENCE, TICK};
use super::process::Process;
use crate::{Cmd, Sandbox};

/// Runs its arguments in a new pseudo-terminal, and relays that to its own input and output.
const RELAY: &str = "import pty, sys; pty.spawn(sys.argv[1:])";

/// The screen, kept with the `vt100` crate.
pub struct Screen {
    pub(super) process: Rc<Process>,
    pub(super) keyboard: PipeWriter,
    output: File,
    parser: vt100::Parser,
}

impl Screen {
    /// Starts `program` in the repository, in a terminal of this size.
    pub fn open(sandbox: &Sandbox, program: Cmd, rows: u16, columns: u16) -> Self {
        Self::logged(sandbox, program, (rows, columns), sandbox.root().join("screen.log"))
    }

    pub(super) fn logged(
        sandbox: &Sandbox,
        program: Cmd,
        (rows, columns): (u16, u16),
        log: PathBuf,
    ) -> Self {
        let program = program.env("TERM", "xterm-256color").into_command();
        let sized = format!("stty rows {rows} cols {columns}; exec \"$@\"");
        let mut command = Command::new("python3");
        command.args(["-c", RELAY, "sh", "-c", &sized, "sh"]);
        command.arg(program.get_program()).args(program.get_args()).current_dir(sandbox.repo());
        command.env_clear();
        command.envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));

        let (input, keyboard) = std::io::pipe().expect("a free descriptor");
        // The program is in a session of its own, and so outside the relay's process group.
        let process = Rc::new(Process::reading(input.into(), command, log.clone(), true));
        let output = File::open(log).expect("the log has been made");
        Self { process, keyboard, output, parser: vt100::Parser::new(rows, columns, 0) }
    }

    /// Waits until `has_happened`, which is given the text on the screen, and gives that text.
    #[track_caller]
    pub fn until(&mut self, has_happened: impl Fn(&str) -> bool) -> String {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let (has_ended, text) = (self.process.status().is_some(), self.text());
            if has_happened(&text) {
                return text;
            }
            assert!(!has_ended && Instant::now() < deadline, "it never came; the screen:\n{text}");
            std::thread::sleep(TICK);
        }
    }

    pub(super) fn text(&mut self) -> String {
        let mut printed = Vec::new();
        self.output.read_to_end(&mut printed).expect("the log can be read");
        self.parser.process(&printed);
        self.parser.screen().contents()
    }
}
