//! Runs, the duplicate gate and the report: through the binary and the hook, and under real hosts.
#![cfg(test)]

mod bookmarks;
mod browser;
mod closing;
mod custody;
mod duplicates;
mod formats;
mod git_hooks;
mod git_layouts;
mod history;
mod hosts;
mod lanes;
mod obstacles;
mod plans;
mod prepared;
mod report;
mod reviews;
mod stand_in;
mod stepping;
mod team;
mod whole;
mod words;

const BINARY: &str = env!("CARGO_BIN_EXE_shepherd");
/// Every test's run has the name that the skills use in their examples.
const TASKS: &str = "openspec/changes/csv-export/tasks.md";
const OPEN: &str = "shepherd run open csv-export";
