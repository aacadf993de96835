//! Runs, lanes and reviews.

mod drive;
pub(super) mod lane;
pub(super) mod review;
pub(super) mod run;
mod steps;

use shepherd_contract::Problem;
use shepherd_project::Project;

use crate::output::{BAD, Text, note, one_line};

/// Readies the duplicate gate for a tree's coders. It works without an index too, on fewer files.
fn index_symbols(tree: &Project) {
    if let Err(error) = super::oversight::dups::update(tree) {
        note(format_args!("shepherd: {error:#}"));
    }
}

fn write_problems(out: &mut Text, problems: &[Problem]) {
    for Problem { code, message } in problems {
        let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
        writeln!(out, "  {BAD}{code}{BAD:#}: {}", one_line(first));
        out.block("    ", rest);
    }
}
