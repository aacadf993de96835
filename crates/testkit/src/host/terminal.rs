//! A host's interactive interface, in a pseudo-terminal, with the test as its user.

use std::io::Write;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::agent::{PATIENCE, TICK};
use super::{Agent, Rig, Screen};
use crate::model::marker;

const ROWS: u16 = 60;
const COLUMNS: u16 = 200;
const REPEAT_AFTER: Duration = Duration::from_secs(1);

/// The keyboard and the screen. Every wait is for something to show or to happen, never for a time.
pub struct Terminal<'r> {
    rig: &'r Rig,
    screen: Screen,
}

impl Rig {
    /// Starts the host's interactive interface in the repository, and waits until it takes input.
    #[track_caller]
    pub fn open_terminal(&self) -> Terminal<'_> {
        let interactive = self.driver.interactive(self, &self.server.url());
        let (host, ready) = interactive.expect("the driver knows the interactive interface");
        let log = self.root().join(format!("terminal-{}.log", self.next_agent()));
        let screen = Screen::logged(self, host, (ROWS, COLUMNS), log);
        let mut terminal = Terminal { rig: self, screen };
        terminal.shows(ready);
        terminal
    }
}

impl<'r> Terminal<'r> {
    /// The Escape key.
    pub const ESCAPE: &'static str = "\x1b";
    /// The Enter key.
    pub const ENTER: &'static str = "\r";

    /// Sends keys.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        eprintln!("[user] {keys:?}");
        self.screen.keyboard.write_all(keys.as_bytes()).expect("the terminal is open");
        self
    }

    /// Pastes a line, and presses Enter once it shows.
    #[track_caller]
    pub fn enter(&mut self, line: &str) -> &mut Self {
        let before = self.text().matches(line).count();
        self.press(&format!("\x1b[200~{line}\x1b[201~"));
        self.until(line, |screen| screen.matches(line).count() > before).press(Self::ENTER)
    }

    /// Answers the dialog that shows `question` with `key`. A host ignores keys for a moment after a
    /// dialog opens, and does not show when that is over, so the key is pressed until it is taken.
    #[track_caller]
    pub fn answer(&mut self, question: &str, key: &str) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while self.shows(question).press(key).stays(question) {
            assert!(Instant::now() < deadline, "{question:?} was never answered");
        }
        self
    }

    fn stays(&mut self, text: &str) -> bool {
        let pressed = Instant::now();
        self.until(text, |screen| !screen.contains(text) || pressed.elapsed() > REPEAT_AFTER);
        self.text().contains(text)
    }

    /// Sends a prompt, and gives the main agent for the turn that it starts.
    #[track_caller]
    pub fn prompt(&mut self) -> Agent<'r> {
        let id = self.rig.next_agent();
        self.enter(&format!("Get to work, {} please.", marker(id)));
        Agent::main(self.rig, Rc::clone(&self.screen.process), id, self.rig.repo())
    }

    /// Ends the main agent's turn, and waits for its last words.
    #[track_caller]
    pub fn end_turn(&mut self, mut main: Agent<'r>) -> &mut Self {
        self.shows(&main.retire())
    }

    /// Waits until `text` is on the screen.
    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        self.until(text, |screen| screen.contains(text))
    }

    /// Waits until `text` has gone from the screen.
    #[track_caller]
    pub fn drops(&mut self, text: &str) -> &mut Self {
        self.until(&format!("the end of {text}"), |screen| !screen.contains(text))
    }

    /// Waits until `has_happened`, which is given the text on the screen.
    #[track_caller]
    pub fn until(&mut self, what: &str, has_happened: impl Fn(&str) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        while !has_happened(&self.text()) {
            assert!(self.screen.process.status().is_none(), "the host ended before {what:?}");
            assert!(Instant::now() < deadline, "no {what:?} in {PATIENCE:?}");
            std::thread::sleep(TICK);
        }
        self
    }

    fn text(&mut self) -> String {
        self.screen.text()
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("--- the screen\n{}", self.text());
        }
    }
}
