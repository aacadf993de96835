//! `shepherd report`.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;
use shepherd_policy::Refusable;
use shepherd_project::Project;

use crate::output::{Exit, Format, one_line, print};
use crate::report::Report;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write the page, or `-` for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(Args { out, format }: Args) -> Refusable<Exit> {
    let project = Project::current_initialised()?;
    let (report, path) = (Report::gather(&project)?, out.to_string_lossy());
    if ["-", "/dev/stdout"].contains(&&*path) {
        return print(|out| write!(out, "{}", report.to_html()));
    }
    out.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(&out, report.to_html()))
        .with_context(|| format!("{path} cannot be written"))?;
    let value = json!({ "path": path, "totals": report.totals() });
    format.print(&value, |out| writeln!(out, "Wrote {}", one_line(&path)))
}
