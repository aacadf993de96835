//! The README's picture: the opening of `shepherd demo`, as a pseudo-terminal shows it, in SVG.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use shepherd_testkit::{Sandbox, which};
use vt100::{Cell, Color, Screen};

use crate::cargo::{LISTING, build, cargo, root};

const COMMAND: &str = "shepherd demo";
const FILE: &str = "docs/demo.svg";
/// The picture has the demo's first lines and two scenes, each of which ends in a blank line.
const PARAGRAPHS: usize = 3;
const COLUMNS: u16 = 90;
/// Enough that nothing scrolls away.
const ROWS: u16 = 300;
/// A character's width and height, and the margin, in pixels.
const WIDTH: usize = 8;
const HEIGHT: usize = 17;
const MARGIN: usize = 16;

const STYLE: &str = "\
    text{font:13.3px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace;\
    fill:#e6edf3;white-space:pre}\
    .red{fill:#ff7b72}.green{fill:#56d364}.bold{font-weight:700}.dim{fill:#a5afba}";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run this binary, instead of building one
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
}

pub(crate) fn draw(options: Options) -> Result<()> {
    let binary = match options.binary {
        Some(binary) => binary.canonicalize()?,
        None => {
            let built = build(cargo().args(["build", "--bin", "shepherd", LISTING]))?;
            built.into_iter().find(|it| it.name == "shepherd").context("no binary")?.program
        }
    };
    let python = which("python3").context("the pseudo-terminal needs python3")?;
    let relay = "import pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)";
    let sandbox = Sandbox::without_git(binary);
    let demo = sandbox.command(python).args(["-c", relay]).args(COMMAND.split(' '));
    let demo = demo.env("TERM", "xterm-256color").run();
    ensure!(demo.code == Some(0), "{demo}");

    let mut terminal = vt100::Parser::new(ROWS, COLUMNS, 0);
    terminal.process(format!("$ {COMMAND}\r\n{}", demo.stdout).as_bytes());
    fs::write(root().join(FILE), svg(terminal.screen())?)?;
    eprintln!("Wrote {FILE}");
    Ok(())
}

fn svg(screen: &Screen) -> Result<String> {
    let mut blank = (0..).zip(screen.rows(0, COLUMNS)).filter(|(_, text)| text.trim().is_empty());
    let (rows, _) = blank.nth(PARAGRAPHS - 1).context("the demo has too few scenes")?;
    let width = usize::from(COLUMNS) * WIDTH + 2 * MARGIN;
    let height = usize::from(rows) * HEIGHT + 2 * MARGIN;
    let lines: String = (0..rows).map(|row| line(screen, row)).collect();
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" xml:space=\"preserve\">\n<style>{STYLE}</style>\n\
         <rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#161b22\"/>\n{lines}</svg>\n"
    ))
}

/// One row, with a span for each stretch of one style.
fn line(screen: &Screen, row: u16) -> String {
    let cells: Vec<_> = (0..COLUMNS).filter_map(|column| screen.cell(row, column)).collect();
    let span = |cells: &[&Cell]| {
        let text: String = cells.iter().map(|cell| cell.contents()).collect();
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        match cells.first().and_then(|cell| class(cell)) {
            Some(class) => format!("<tspan class=\"{class}\">{text}</tspan>"),
            None => text,
        }
    };
    let spans: String = cells.chunk_by(|a, b| class(a) == class(b)).map(span).collect();
    let baseline = MARGIN + usize::from(row) * HEIGHT + HEIGHT * 3 / 4;
    format!("<text x=\"{MARGIN}\" y=\"{baseline}\">{spans}</text>\n")
}

fn class(cell: &Cell) -> Option<&'static str> {
    match cell.fgcolor() {
        Color::Idx(1) => Some("red"),
        Color::Idx(2) => Some("green"),
        _ if cell.bold() => Some("bold"),
        _ => cell.dim().then_some("dim"),
    }
}
