//! `shepherd blame`.

use std::path::PathBuf;

use serde_json::json;
use shepherd_engine::record::{Blamed, Roster, blame};
use shepherd_policy::{Refusable, ensure};
use shepherd_project::Project;

use crate::output::{Exit, FAINT, Format, STRONG, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The file
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub(super) fn run(
    project: &Project,
    roster: &Roster,
    Args { file, format }: Args,
) -> Refusable<Exit> {
    ensure!(
        file.symlink_metadata().is_ok_and(|it| !it.is_dir()),
        "there is no file {}",
        file.display()
    );
    let path = super::relative(project, &file)?;
    let lines = blame(project, roster, &path)?;
    format.print(&json!({ "path": path.to_string_lossy(), "lines": lines }), |out| {
        for Blamed { line, agent, uncertain, text } in &lines {
            let agent =
                one_line(agent.as_deref().unwrap_or("-")) + if *uncertain { "?" } else { "" };
            let text = text.as_deref().unwrap_or("(the whole file)").trim_end_matches('\r');
            writeln!(
                out,
                "{STRONG}{agent:<5}{STRONG:#} {FAINT}{line:>5}{FAINT:#}  {}",
                one_line(&text.replace('\t', "    "))
            );
        }
        if lines.is_empty() {
            writeln!(out, "It has no uncommitted lines.");
        }
    })
}
