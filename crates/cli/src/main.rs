//! The `shepherd` command.

mod commands;
mod install;
mod output;
mod panics;
mod report;

use std::ffi::OsString;
use std::process::ExitCode;

use shepherd_policy::{Failure, Refusable};
use shepherd_project::Project;

use crate::output::{BAD, Exit, note};

/// The code with which Rust programs report a panic.
const PANICKED: Exit = Exit(101);

fn main() -> ExitCode {
    panics::end_with(|_| PANICKED);
    let Exit(code) = run(&std::env::args_os().collect::<Vec<_>>()).unwrap_or_else(report);
    ExitCode::from(code)
}

/// Runs the command line. The calls that hosts make before each tool are matched by hand, because
/// building the argument parser takes as long as the decision itself.
fn run(args: &[OsString]) -> Refusable<Exit> {
    match args {
        [_, hook, flag, name]
            if hook == "hook"
                && flag == "--harness"
                && let Some(Ok(harness)) = name.to_str().map(str::parse) =>
        {
            Ok(commands::hook::run(harness))
        }
        [_, flag] if flag == shepherd_engine::drive::TETHER_FLAG => {
            Ok(Exit(shepherd_sandbox::tether::serve()))
        }
        [_] if let Some(harness) = commands::hook::called_without_arguments() => {
            Ok(commands::hook::run(harness))
        }
        _ if let Some(ended) = commands::confine::try_prefix(args) => ended,
        [_, words @ ..]
            if words.first().is_some_and(|name| name == "exec")
                && let Some(ended) = commands::confine::try_exec(words) =>
        {
            ended
        }
        [program, flag, rest @ ..] if flag == "--parse-only" => {
            Ok(commands::parse_only(program, rest))
        }
        _ => {
            if let Err(error) = install::follow_upgrade() {
                note(format_args!("warning: the hooks still run an earlier version: {error:#}"));
            }
            commands::run(args)
        }
    }
}

fn report(failure: Failure) -> Exit {
    let error = match failure {
        Failure::Fault(error) => error,
        Failure::Refused(refusal) => {
            note(refusal);
            return Exit::REFUSED;
        }
    };
    let error = Project::explain_read_only(error);
    note(format_args!("{BAD}error:{BAD:#} {error:#}"));
    Exit::ERROR
}
