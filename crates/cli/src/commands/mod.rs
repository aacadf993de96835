//! The command line.

mod changes;
pub(crate) mod confine;
mod demo;
mod dispatch;
mod help;
pub(crate) mod hook;
mod input;
mod install;
mod oversight;
mod policy;
mod reference;
mod runs;
mod tasks;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};
use shepherd_policy::{Clearance, Harness, Rank, Refusable, Refusal, Role, Rule, clearance};
use shepherd_project::{Project, TICKET_VARIABLE};

use crate::output::{Exit, Format, note, print};

/// Keeps a team of AI coding agents inside the jobs they were given
#[derive(Parser)]
#[command(name = "shepherd", version)]
enum Cli {
    /// Set this repository up, and wire the hosts in use
    Init(install::init::Args),
    /// Undo what init did
    Uninstall(install::uninstall::Args),
    /// Check the set-up, and prove that the hooks refuse
    Doctor(install::doctor::Args),
    /// Build a host's plugin or package files from the roles and skills
    Compile(install::compile::Args),
    /// See which model a role runs on
    #[command(subcommand)]
    Models(install::models::Command),
    /// Watch a scripted team in a scratch repository, through the real hook
    Demo(demo::Args),
    /// Show the agents at work, with their tasks, scopes and state
    Status(oversight::status::Args),
    /// Show Shepherd's decisions, and why
    Log(oversight::log::Args),
    #[command(flatten)]
    Changes(changes::Command),
    /// Write one HTML page with the agents' timeline, the evidence and every refusal
    Report(oversight::report::Args),
    /// List the public symbols that a package declares twice, or search for one
    Dups(oversight::dups::Args),
    /// Take a dead or stuck agent's job away, which frees its scope
    Release(oversight::release::Args),
    /// Change which files an agent may write, while it is at work or before it is resumed
    #[command(subcommand)]
    Scope(oversight::scope::Command),
    /// Run a command so that only its changes within a scope land
    Exec(confine::exec::Args),
    /// Look at, apply or drop the changes that were held back
    #[command(subcommand)]
    Held(confine::held::Command),
    /// List, show, amend or abandon the tasks of a change
    #[command(subcommand)]
    Task(tasks::plan::Command),
    /// Start a task, complete it, or close its change
    #[command(subcommand)]
    Gate(tasks::gates::Gate),
    /// Run a started task's checks, and record the results
    Verify(tasks::gates::Verify),
    /// Accept the changes outside a task's Touch that nobody accounts for
    Accept(tasks::plan::One),
    /// For CI: re-run the checks of the tasks ticked on this branch, and fail on files that none
    /// covers
    Check(tasks::gates::Check),
    /// Say which change and task are next, and what to do
    Context(tasks::views::ContextArgs),
    /// Show the current task as a host is told it
    Project(tasks::views::ProjectArgs),
    /// Say what is enforced on a host, and what is manual
    Capabilities(tasks::views::CapabilitiesArgs),
    /// Make the label and the brief for a dispatch
    Brief(tasks::views::BriefArgs),
    /// Take a change through plan, lanes, review and merge
    #[command(subcommand)]
    Run(runs::run::Command),
    /// Work with the branches and work trees of the open run
    #[command(subcommand)]
    Lane(runs::lane::Command),
    /// Record or waive a review in the open run
    #[command(subcommand)]
    Review(runs::review::Command),
    /// Answer one adapter request, as JSON, from standard input
    Dispatch {
        /// What the request asks
        operation: dispatch::Operation,
        #[command(flatten)]
        format: Format,
    },
    /// Ask the policy engine, or manage a task's guard
    Guard(policy::guard::Args),
    /// Read shell text
    #[command(subcommand)]
    Shell(policy::shell::Command),
    /// Decide one host event from standard input
    Hook {
        #[arg(long, help = hook::harness_help())]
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
    let mut matches = help::grouped(Cli::command()).get_matches_from(args);
    let command = Cli::from_arg_matches_mut(&mut matches).unwrap_or_else(|error| error.exit());
    refuse_if_hidden(args)?;
    match command {
        Cli::Init(args) => install::init::run(&args),
        Cli::Uninstall(args) => install::uninstall::run(&args),
        Cli::Doctor(args) => install::doctor::run(&args),
        Cli::Compile(args) => install::compile::run(&args),
        Cli::Models(command) => install::models::run(command),
        Cli::Status(args) => oversight::status::run(args),
        Cli::Log(args) => oversight::log::run(args),
        Cli::Report(args) => oversight::report::run(args),
        Cli::Dups(args) => oversight::dups::run(args),
        Cli::Release(args) => oversight::release::run(args),
        Cli::Scope(command) => oversight::scope::run(&command),
        Cli::Exec(args) => confine::exec::run(args),
        Cli::Held(command) => confine::held::run(command),
        Cli::Task(command) => tasks::plan::run(command),
        Cli::Gate(gate) => tasks::gates::gate(gate),
        Cli::Verify(args) => tasks::gates::verify(args),
        Cli::Accept(args) => tasks::plan::accept(args),
        Cli::Check(args) => tasks::gates::check(args),
        Cli::Context(args) => tasks::views::context(args),
        Cli::Project(args) => tasks::views::project(args),
        Cli::Capabilities(args) => tasks::views::capabilities(args),
        Cli::Brief(args) => tasks::views::brief(args),
        Cli::Run(command) => runs::run::run(&Project::current()?, command),
        Cli::Lane(command) => runs::lane::run(&Project::current()?, command),
        Cli::Review(command) => runs::review::run(&Project::current()?, command),
        Cli::Guard(args) => policy::guard::run(args),
        Cli::Shell(command) => policy::shell::run(command),
        Cli::Changes(command) => changes::run(command),
        Cli::Demo(args) => demo::run(args),
        Cli::Dispatch { operation, .. } => dispatch::run(operation),
        Cli::Hook { harness } => Ok(hook::run(harness)),
        Cli::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "shepherd", &mut script);
            print(|out| write!(out, "{}", String::from_utf8_lossy(&script)))
        }
        Cli::Reference => print(|out| reference::write(out, Cli::command())),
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
        && project.own_ticket()?.is_some_and(|ticket| ticket.route.has_scope())
        && !project.config()?.observes()
    {
        let reason = "it changes Shepherd's state from inside a script";
        let remedy = "Run it as a command of its own.";
        return Err(Refusal::new(Rule::RunItAlone, format!("`{entry}`"), reason, remedy).into());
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
