//! Wiring hosts up, and the content that is installed.

pub(super) mod compile;
pub(super) mod doctor;
pub(super) mod init;
pub(super) mod models;
pub(super) mod uninstall;

use std::path::Path;

use anyhow::Result;
use shepherd_project::Project;

use crate::output::{BAD, Exit, note};

/// A path as short as it can be from the current folder.
fn short(path: &Path) -> std::path::Display<'_> {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display()
}

/// Reports the parts of a command that failed while the rest went ahead.
fn finish(errors: &[String]) -> Exit {
    for error in errors {
        note(format_args!("{BAD}error:{BAD:#} {error}"));
    }
    if errors.is_empty() { Exit::FINE } else { Exit::ERROR }
}

/// A repository inside one that uses Shepherd has a set-up of its own, or none.
fn nearest_project() -> Result<Project> {
    Project::around(&std::env::current_dir()?).map_or_else(Project::current, Ok)
}
