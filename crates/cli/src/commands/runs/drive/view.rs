//! A line for each event of a driven run and, on a terminal, the board beneath those lines.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anstream::adapter::strip_str;
use anstyle::Style;
use shepherd_engine::drive::{Board, DrivenAgent, Event, Watcher};
use shepherd_engine::runs::{Overview, Run};
use shepherd_project::Project;
use shepherd_project::ledger::Ending;
use unicode_width::UnicodeWidthStr;

use super::board::{self, Size, stopwatch};
use crate::output::{BAD, FAINT, Format, GOOD, NOTICE, STRONG, Text, one_line, print};
use crate::report::spending;

/// Clears from the start of the cursor's line to the end of the screen.
const CLEAR_BELOW: &str = "\r\x1b[J";
/// The columns before an event's text.
const MARGIN: usize = 12;
/// Reading the lanes means reading their plans, so it is not done for every event.
const LANES_EVERY: Duration = Duration::from_millis(500);

pub(super) struct View<'a> {
    project: &'a Project,
    name: &'a str,
    is_silent: bool,
    is_live: bool,
    began: Instant,
    run: Option<Overview>,
    /// When `run` was read, and whether anything has happened since.
    read: (Option<Instant>, bool),
    /// The board as it is on the screen. The cursor rests at its top, where a resize cannot mislay it.
    drawn: Vec<String>,
}

impl<'a> View<'a> {
    pub(super) fn new(project: &'a Project, name: &'a str, format: Format) -> Self {
        let moves_cursor = std::env::var_os("TERM").is_some_and(|term| term != "dumb");
        Self {
            project,
            name,
            is_silent: format.json,
            is_live: !format.json && moves_cursor && io::stdout().is_terminal(),
            began: Instant::now(),
            run: None,
            read: (None, true),
            drawn: Vec::new(),
        }
    }

    fn clear(&mut self) {
        if !std::mem::take(&mut self.drawn).is_empty() {
            write_raw(CLEAR_BELOW);
        }
    }

    fn line(&self, out: &mut Text, (style, word): (Style, &str), text: &str) {
        let room = if self.is_live { size().columns.saturating_sub(MARGIN) } else { usize::MAX };
        let text = strip_str(text).to_string();
        let mut lines = text.lines().flat_map(|line| wrapped(&one_line(line), room));
        let (at, first) = (stopwatch(self.began.elapsed()), lines.next().unwrap_or_default());
        writeln!(out, "{FAINT}{at:>5}{FAINT:#} {style}{word:<5}{style:#} {first}");
        out.each(&" ".repeat(MARGIN), lines);
    }
}

impl Watcher for View<'_> {
    fn tell(&mut self, event: &Event<'_>) {
        self.read.1 = true;
        let (word, text) = match event {
            _ if self.is_silent => return,
            Event::Check(_) if self.is_live => return,
            Event::Check(command) => ((FAINT, "check"), (*command).to_owned()),
            Event::Did(true, said) => ((GOOD, "done"), (*said).to_owned()),
            Event::Did(false, said) => ((BAD, "fail"), (*said).to_owned()),
            Event::Started(agent, why) => {
                let title = shepherd_hosts::host(agent.harness).title;
                ((STRONG, "start"), format!("{} #{} in {title}. {why}", agent.role, agent.id))
            }
            Event::Ended(agent, pause) => ended(agent, *pause),
        };
        self.clear();
        print(|out| self.line(out, word, &text)).ok();
    }

    fn show(&mut self, board: &Board<'_>) {
        if !self.is_live {
            return;
        }
        if self.read.1 && self.read.0.is_none_or(|at| at.elapsed() > LANES_EVERY) {
            let read = Run::current(self.project).and_then(|run| run.overview());
            (self.run, self.read) = (read.ok().or(self.run.take()), (Some(Instant::now()), false));
        }
        let run = (self.name, self.run.as_ref(), self.began.elapsed());
        let lines = board::lines(run, board, size());
        if lines == self.drawn {
            return;
        }
        // One write, so that the board does not flicker. A line that a terminal finds wider than it
        // was reckoned is cut off there, and not wrapped.
        let is_plain = anstream::AutoStream::choice(&io::stdout()) == anstream::ColorChoice::Never;
        let shown =
            |line: &String| if is_plain { strip_str(line).to_string() } else { line.clone() };
        let text = lines.iter().map(shown).collect::<Vec<_>>().join("\x1b[K\n");
        write_raw(&format!("\r\x1b[?7l{text}\x1b[J\x1b[?7h\x1b[{}A\r", lines.len() - 1));
        self.drawn = lines;
    }
}

impl Drop for View<'_> {
    fn drop(&mut self) {
        self.clear();
    }
}

fn ended(agent: &DrivenAgent, pause: Option<Duration>) -> ((Style, &'static str), String) {
    let DrivenAgent { role, id, usage, last_words, .. } = agent;
    let ending = agent.ending.unwrap_or(Ending::Interrupted);
    let spent = spending::of(Duration::from_millis(agent.duration_ms), *usage);
    let again = pause.map(|pause| format!(" Its job waits {} s.", pause.as_secs()));
    let told = format!("{role} #{id} {ending}: {spent}.{}", again.unwrap_or_default());
    match (ending, last_words) {
        (Ending::Finished, _) => ((GOOD, "end"), told),
        (Ending::Interrupted, _) => ((NOTICE, "end"), told),
        (Ending::Crashed | Ending::RateLimited, Some(words)) => {
            ((BAD, "fail"), format!("{told}\n{words}"))
        }
        _ => ((BAD, "fail"), told),
    }
}

/// `line`, broken at spaces so as to fit `columns` where its words allow.
fn wrapped(line: &str, columns: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in line.split(' ') {
        match lines.last_mut().filter(|last| last.width() + word.width() < columns) {
            Some(last) => *last += &format!(" {word}"),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

fn size() -> Size {
    let size = rustix::termios::tcgetwinsize(io::stdout()).ok();
    let size = size.filter(|size| size.ws_col > 0 && size.ws_row > 0);
    size.map_or(Size { columns: 80, rows: 24 }, |size| Size {
        columns: size.ws_col.into(),
        rows: size.ws_row.into(),
    })
}

/// Past the filter that drops styles, which would drop the cursor's movements too.
fn write_raw(text: &str) {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).ok();
}
