//! `shepherd scope`.

use anyhow::Context;
use serde_json::json;
use shepherd_engine::authority::{Rescope, rescope};
use shepherd_policy::Refusable;
use shepherd_project::Project;
use shepherd_project::ledger::Dispatch;

use crate::commands::input::agent_number;
use crate::output::{Exit, Format, one_line};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Give an agent more files
    Add(Args),
    /// Take files away from an agent
    Remove(Args),
}

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The agent's number from `shepherd status`, or its id in the host
    agent: String,
    /// The files, from the work tree's root
    #[arg(required = true, value_name = "GLOB")]
    globs: Vec<String>,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(command: &Command) -> Refusable<Exit> {
    let (Args { agent, format, .. }, change) = match command {
        Command::Add(args) => (args, Rescope::Add(&args.globs)),
        Command::Remove(args) => (args, Rescope::Remove(&args.globs)),
    };
    let project = Project::current_initialised()?;
    let is_named =
        |it: &Dispatch| agent_number(agent) == Ok(it.id) || it.agent.as_ref() == Some(agent);
    let found = project.ledger()?.all_dispatches()?.into_iter().rfind(is_named);
    let found = found.with_context(|| {
        format!("there is no subagent {agent}; `shepherd status --all` lists them")
    })?;
    let child = rescope(&project, &project.caller()?, found.id, change)?;
    let scope = child.grant.scope.clone().unwrap_or_default();
    format.print(&json!({ "agent": child.id, "scope": scope }), |out| {
        writeln!(out, "Now {} may change: {}", child.actor(), one_line(&scope.to_string()));
    })
}
