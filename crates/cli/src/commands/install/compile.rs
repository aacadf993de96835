//! `shepherd compile`.

use std::path::PathBuf;

use serde::Serialize;
use shepherd_hosts::content::{Library, Manifest};
use shepherd_policy::{Harness, Refusable};

use crate::commands::input::harness;
use crate::install::Difference;
use crate::output::{Exit, Format, one_line, print};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The host to build for
    #[arg(long, value_parser = harness())]
    target: Harness,
    /// The folder to write; without it, the manifest is printed
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and exit 1 if the folder differs from what would be written
    #[arg(long, requires = "out")]
    check: bool,
    /// A folder whose roles.toml, roles/ and skills/ replace the built-in ones
    #[arg(long, value_name = "DIR")]
    content_dir: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    manifest: &'a Manifest,
    /// What was changed or, with `--check`, what would be.
    differences: &'a [Difference],
}

pub(crate) fn run(args: &Args) -> Refusable<Exit> {
    let library = match &args.content_dir {
        Some(folder) => crate::install::load_content(folder)?,
        None => Library::builtin()?,
    };
    let tree = shepherd_hosts::host(args.target).compile(&library)?;
    let manifest = tree.manifest();
    let Some(folder) = &args.out else {
        return print(|out| write!(out, "{}", manifest.to_json()));
    };

    let step = if args.check { crate::install::check_tree } else { crate::install::write_tree };
    let differences = step(folder, &tree)?;
    let drifted = args.check && !differences.is_empty();
    args.format.print(&Report { manifest: &manifest, differences: &differences }, |out| {
        let (folder, files) = (folder.display(), manifest.files.len());
        if drifted {
            for difference in &differences {
                writeln!(out, "{}: {}", one_line(&difference.path), difference.drift);
            }
            let fix = if differences.iter().any(|difference| difference.drift.is_conflict()) {
                "Move your own edits out of it, then compile"
            } else {
                "Compile"
            };
            writeln!(out, "{folder} has drifted. {fix} without --check to bring it up to date.")
        } else if differences.is_empty() {
            writeln!(out, "{folder} is up to date: {files} files.")
        } else {
            writeln!(out, "Compiled {files} files into {folder}; {} changed.", differences.len())
        }
    })?;
    Ok(if drifted { Exit::ERROR } else { Exit::FINE })
}
