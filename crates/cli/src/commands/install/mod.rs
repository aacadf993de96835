//! Wiring hosts up, and the content that is installed.

mod compile;
mod doctor;
mod init;
mod models;
mod uninstall;

use std::path::Path;

use anyhow::Result;
use shepherd_project::Project;

use crate::output::{BAD, Exit, note};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Set this repository up, and wire the hosts in use
    Init(init::Args),
    /// Undo what init did
    Uninstall(uninstall::Args),
    /// Check the set-up, and prove that the hooks refuse
    Doctor(doctor::Args),
    /// Build a host's plugin or package files from the roles and skills
    Compile(compile::Args),
    /// See which model a role runs on
    #[command(subcommand)]
    Models(models::Command),
}

pub(crate) fn run(command: Command) -> Result<Exit> {
    match command {
        Command::Init(args) => init::run(&args),
        Command::Uninstall(args) => uninstall::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Compile(args) => compile::run(&args),
        Command::Models(command) => models::run(command),
    }
}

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
