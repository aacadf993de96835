//! `shepherd exec`, and what every confined command tells its caller.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus};

use anyhow::Context;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use shepherd_engine::confine::{Launch, MOST_TOLD, Mode, Report, RunError, Terms, die_by};
use shepherd_policy::{Failure, Refusable, Refusal};
use shepherd_project::{Project, scope_in};

use super::{held, routed};
use crate::output::{Exit, NOTICE, note, one_line};

/// An agent reads this output, so a long list is cut.
const MOST_NAMED: usize = 20;

#[derive(clap::Parser)]
pub(crate) struct Args {
    /// What the command may change, from the work tree's root; with none, nothing
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    scope: Vec<String>,
    /// Insist on one mode
    #[arg(long, value_parser = mode_parser())]
    mode: Option<Mode>,
    /// Run the command that the hook stored in this ticket
    #[arg(long, value_name = "ID", conflicts_with_all = ["scope", "mode", "command"])]
    ticket: Option<String>,
    /// Wait for what a command left running, and judge what it wrote
    #[arg(long, hide = true, exclusive = true)]
    settle: Option<String>,
    /// The program and its arguments
    #[arg(last = true, required_unless_present_any = ["ticket", "settle"])]
    command: Vec<OsString>,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    let values = Mode::ALL.map(|mode| PossibleValue::new(<&str>::from(mode)).help(mode.summary()));
    PossibleValuesParser::new(values).try_map(|name| name.parse())
}

pub(crate) fn run(args: Args) -> Refusable<Exit> {
    if let Some(id) = args.ticket {
        return routed::stored_command(&id);
    }
    let project = Project::current()?;
    if let Some(id) = args.settle {
        return Ok(shepherd_engine::confine::settle_late(&project, &id).map(|()| Exit::FINE)?);
    }
    let scope = match scope_in(project.root(), &args.scope) {
        Ok(scope) => scope,
        Err(error) => {
            note(clap::Error::raw(clap::error::ErrorKind::InvalidValue, error));
            return Ok(Exit::USAGE);
        }
    };
    let words: Vec<_> = args.command.iter().map(|word| word.to_string_lossy()).collect();
    let text = shlex::try_join(words.iter().map(AsRef::as_ref))?;
    let mut command = args.command.into_iter();
    let program = command.next().context("no command was given")?;
    let launch = Launch {
        program,
        args: command.collect(),
        dir: std::env::current_dir()?,
        ..Launch::default()
    };
    // An agent's call is confined already, to its own scope, and in the mode that `exec` prefers.
    let is_confined = project.own_ticket()?.is_some_and(|it| it.route.has_scope());
    if is_confined && args.scope.is_empty() && args.mode.is_none() {
        let error = Command::new(&launch.program).args(&launch.args).exec();
        return Ok(cannot_start(&launch, &error).leave());
    }
    let terms =
        Terms { mode: args.mode, is_exec: true, ..Terms::new(project.caller()?, scope, &text) };
    Ok(confined(&project, &terms, &launch)?.leave())
}

pub(super) struct Ending {
    pub(super) status: Option<ExitStatus>,
    pub(super) code: u8,
}

impl Ending {
    /// Ends by the signal that ended the command, if one did.
    pub(super) fn leave(self) -> Exit {
        self.status
            .and_then(|status| status.signal())
            .map_or(Exit(self.code), |signal| die_by(signal))
    }
}

/// Runs a command under `terms`, and says on standard error what was held or found.
pub(super) fn confined(project: &Project, terms: &Terms, launch: &Launch) -> Refusable<Ending> {
    match shepherd_engine::confine::run(project, terms, launch) {
        Ok(report) => {
            tell(&report, terms);
            Ok(Ending { status: Some(report.exit.status), code: report.code() })
        }
        Err(Failure::Fault(error)) => match error.downcast_ref() {
            Some(RunError::Start(cause)) => Ok(cannot_start(launch, cause)),
            _ => Err(error.into()),
        },
        Err(refused) => Err(refused),
    }
}

/// Says so, and gives the status that a shell would.
fn cannot_start(launch: &Launch, cause: &std::io::Error) -> Ending {
    note(format_args!("shepherd: cannot run {}: {cause}", launch.program.display()));
    Ending { status: None, code: if cause.kind() == ErrorKind::NotFound { 127 } else { 126 } }
}

fn tell(report: &Report, terms: &Terms) {
    for notice in &report.notices {
        note(format_args!("shepherd: {notice}"));
    }
    if let Some(more) = report.refused.len().checked_sub(MOST_TOLD).filter(|more| *more > 0) {
        note(format_args!("shepherd: {more} more writes were refused, which `shepherd log` lists"));
    }
    if let Some(set) = &report.held {
        let items: Vec<_> =
            set.shown().filter_map(|item| Some((item.path(), item.refusal.as_ref()?))).collect();
        note(format_args!(
            "{NOTICE}Shepherd held {}{NOTICE:#}, which the work tree does not have:",
            count(items.len())
        ));
        name(&items);
        let who = if terms.actor.session.is_some() {
            "The user or the main agent can run"
        } else {
            "Run"
        };
        let (id, expires) = (&set.id, held::day(set.expires));
        note(format_args!(
            "{who} `shepherd held show {id}` to look, or `shepherd held apply {id}` to let it \
             land, until {expires}."
        ));
    }
    if !report.findings.is_empty() {
        let items: Vec<_> = report
            .findings
            .iter()
            .map(|found| (Path::new(&found.subject), &found.refusal))
            .collect();
        note(format_args!(
            "{NOTICE}Shepherd found {} outside the scope{NOTICE:#}, which it could not hold back \
             from this {} command:",
            count(items.len()),
            report.mode
        ));
        name(&items);
    }
}

fn count(changes: usize) -> String {
    format!("{changes} change{}", if changes == 1 { "" } else { "s" })
}

/// Lists paths under the reason that they share.
fn name(items: &[(&Path, &Refusal)]) {
    let mut groups: Vec<(String, Vec<&Path>)> = Vec::new();
    for (path, refusal) in items {
        let why = refusal.explanation();
        match groups.iter_mut().take(MOST_NAMED).find(|(known, _)| *known == why) {
            Some((_, paths)) => paths.push(path),
            None => groups.push((why, vec![path])),
        }
    }
    let mut named = 0;
    for (why, paths) in groups.iter().take(MOST_NAMED) {
        for path in paths.iter().take(MOST_NAMED) {
            note(format_args!("  {}", one_line(&path.to_string_lossy())));
            named += 1;
        }
        note(format_args!("    {}", one_line(why)));
    }
    if named < items.len() {
        note(format_args!("  and {} more, which `shepherd log` lists", items.len() - named));
    }
}
