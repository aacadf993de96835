//! `shepherd dups`.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use shepherd_dups::{Duplicate, Found, Index};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use crate::output::{Exit, FAINT, Format, STRONG, Text, one_line};

/// How often progress is redrawn, and how long an update may take without any.
const TICK: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Find the symbols whose names hold this, whatever their case and underscores
    name: Option<String>,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(Args { name, format }: Args) -> Refusable<Exit> {
    let project = Project::current()?;
    let index = update(&project)?;
    if let Some(name) = name {
        let symbols = index.search(&name)?;
        return format
            .print(&json!({ "symbols": symbols }), |out| write_found(out, &name, &symbols));
    }
    let duplicates = index.duplicates(&project)?;
    format.print(&json!({ "duplicates": duplicates }), |out| write_duplicates(out, &duplicates))
}

/// Updates a work tree's index, with progress on a terminal.
pub(crate) fn update(project: &Project) -> Result<Index> {
    let is_watched = io::stderr().is_terminal();
    let (mut last, mut width) = (Instant::now(), 0);
    let index = Index::update(project, &mut |done, total| {
        if is_watched && last.elapsed() >= TICK {
            let line = format!("Indexing symbols: {done} of {total} files");
            (last, width) = (Instant::now(), line.len());
            write!(io::stderr(), "\r{line}").ok();
        }
    });
    if width > 0 {
        write!(io::stderr(), "\r{:width$}\r", "").ok();
    }
    index
}

fn place(symbol: &Found) -> String {
    format!("{}:{}", one_line(&symbol.path), symbol.line)
}

fn write_found(out: &mut Text, name: &str, symbols: &[Found]) {
    if symbols.is_empty() {
        return writeln!(out, "No public symbol has `{}` in its name.", one_line(name));
    }
    let width = symbols.iter().map(|symbol| symbol.name.chars().count()).max().unwrap_or(0).min(40);
    symbols.iter().for_each(|symbol| {
        let (kind, name) = (&symbol.kind, one_line(&symbol.name));
        writeln!(out, "{FAINT}{kind:9}{FAINT:#} {STRONG}{name:width$}{STRONG:#}  {}", place(symbol))
    })
}

fn write_duplicates(out: &mut Text, duplicates: &[Duplicate]) {
    if duplicates.is_empty() {
        return writeln!(out, "No package declares a public symbol twice.");
    }
    for Duplicate { package, symbols } in duplicates {
        let Some(Found { kind, name, .. }) = symbols.first() else { continue };
        let package = if package == "." { "the root package".into() } else { one_line(package) };
        writeln!(out, "{kind} {STRONG}{}{STRONG:#} in {package}", one_line(name));
        symbols.iter().for_each(|symbol| writeln!(out, "  {}", place(symbol)));
    }
}
