//! The command line.

pub(crate) mod confine;
mod demo;
mod dispatch;
pub(crate) mod hook;
mod input;
mod install;
mod oversight;
mod policy;
mod reference;
mod runs;
mod tasks;

use std::ffi::OsString;

use clap::{CommandFactory, Parser};
use shepherd_policy::{Clearance, Harness, Rank, Refusable, Refusal, Role, Rule, clearance};
use shepherd_project::{Project, Route, TICKET_VARIABLE};

use crate::output::{Exit, note, print};

/// Keeps a team of AI coding agents inside the jobs they were given
#[derive(Parser)]
#[command(name = "shepherd", version)]
enum Cli {
    #[command(flatten)]
    Install(install::Command),
    /// Watch a scripted team in a scratch repository, through the real hook
    Demo(demo::Args),
    #[command(flatten)]
    Oversight(oversight::Command),
    #[command(flatten)]
    Confine(confine::Command),
    #[command(flatten)]
    Tasks(tasks::Command),
    #[command(flatten)]
    Runs(runs::Command),
    #[command(flatten)]
    Dispatch(dispatch::Command),
    #[command(flatten)]
    Policy(policy::Command),
    /// Decide one host event from standard input
    Hook {
        /// The host: claude, codex or pi
        #[arg(long)]
        harness: Harness,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the command reference as Markdown
    #[command(hide = true)]
    Reference,
}

pub(crate) fn run(args: &[OsString]) -> Refusable<Exit> {
    let command = Cli::parse_from(args);
    refuse_if_hidden(args)?;
    match command {
        Cli::Demo(args) => Ok(demo::run(args)?),
        Cli::Oversight(command) => Ok(oversight::run(command)?),
        Cli::Policy(command) => policy::run(command),
        Cli::Hook { harness } => Ok(hook::run(harness)),
        Cli::Completions { shell } => {
            print(|out| {
                clap_complete::generate(shell, &mut Cli::command(), "shepherd", out);
                Ok(())
            })?;
            Ok(Exit::FINE)
        }
        Cli::Reference => {
            Ok(print(|out| reference::write(out, Cli::command())).map(|()| Exit::FINE)?)
        }
        Cli::Install(command) => Ok(install::run(command)?),
        Cli::Confine(command) => confine::run(command),
        Cli::Tasks(command) => tasks::run(command),
        Cli::Runs(command) => runs::run(command),
        Cli::Dispatch(command) => Ok(dispatch::run(command)?),
    }
}

/// The hook judges the `shepherd` commands that it sees. One that changes state from inside a
/// confined script was not among them, and the audited shell would not stop it.
fn refuse_if_hidden(args: &[OsString]) -> Refusable<()> {
    let Some(project) = std::env::var_os(TICKET_VARIABLE).and_then(|_| Project::current().ok())
    else {
        return Ok(());
    };
    let words: Vec<_> = args.iter().skip(1).map(|arg| arg.to_str().map(str::to_owned)).collect();
    if let Clearance::Withheld(entry) = clearance(&words, Rank::Role(Role::Discovery))
        && project.own_ticket()?.is_some_and(|ticket| ticket.route != Route::Pass)
    {
        let reason = "it changes Shepherd's state from inside a script";
        return Err(Refusal::new(
            Rule::RunItAlone,
            format_args!("`{entry}`"),
            reason,
            "Run it as a command of its own.",
        )
        .into());
    }
    Ok(())
}

/// Checks that a command line is well formed, and does nothing else.
pub(crate) fn parse_only(program: &OsString, args: &[OsString]) -> Exit {
    match Cli::try_parse_from(std::iter::once(program).chain(args)) {
        Err(error) if error.use_stderr() => {
            note(error);
            Exit::USAGE
        }
        _ => Exit::FINE,
    }
}
