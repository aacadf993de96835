//! `shepherd release`.

use anyhow::{Context, Result};
use serde_json::json;
use shepherd_policy::Refusable;
use shepherd_project::Project;
use shepherd_project::ledger::Dispatch;

use crate::commands::input::agent_number;
use crate::output::{Exit, Format, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Each agent's number from `shepherd status`, or its id in the host
    #[arg(required_unless_present = "all", conflicts_with = "all", value_name = "AGENT")]
    agents: Vec<String>,
    /// Release every agent that is at work
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(Args { agents, all, format }: Args) -> Refusable<Exit> {
    let project = Project::current_initialised()?;
    let known = project.ledger()?.all_dispatches()?;
    let find = |name: &String| {
        let is_named = |dispatch: &&Dispatch| {
            agent_number(name) == Ok(dispatch.id) || dispatch.agent.as_ref() == Some(name)
        };
        let found = known.iter().rfind(is_named).map(|dispatch| dispatch.id);
        found.with_context(|| format!("there is no agent {name}; `shepherd status` lists them"))
    };
    let mut ids = agents.iter().map(find).collect::<Result<Vec<_>>>()?;
    ids.extend(known.iter().filter(|dispatch| all && dispatch.holds()).map(|dispatch| dispatch.id));
    let released = shepherd_engine::authority::Claims::of(&project).release(&ids)?;
    let ids: Vec<_> = released.iter().map(|dispatch| dispatch.id).collect();
    format.print(&json!({ "released": ids }), |out| {
        for dispatch in &released {
            let freed = dispatch
                .claim()
                .map(|scope| format!(", which frees {}", one_line(&scope.to_string())));
            writeln!(out, "Released {}{}.", dispatch.actor(), freed.unwrap_or_default());
        }
        match (released.is_empty(), all) {
            (false, _) => {}
            (true, true) => writeln!(out, "No claim was held."),
            (true, false) => writeln!(out, "No claim was held. If resumed, it has no job."),
        }
    })
}
