//! `shepherd release`.

use anyhow::{Result, anyhow};
use serde_json::json;
use shepherd_engine::record::{Roster, Who, release_work};
use shepherd_policy::Refusable;
use shepherd_project::Project;
use shepherd_project::ledger::Dispatch;

use crate::output::{Exit, Format, one_line};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Each agent's number from `shepherd status`, or its id in the host
    #[arg(required_unless_present_any = ["all", "mine"], conflicts_with = "all", value_name = "AGENT")]
    agents: Vec<String>,
    /// Release every agent that is at work
    #[arg(long)]
    all: bool,
    /// Release the agent that runs this command; a session, such as s1, gives up its uncommitted lines
    #[arg(long, conflicts_with = "all")]
    mine: bool,
    #[command(flatten)]
    format: Format,
}

pub(crate) fn run(Args { agents, all, mine, format }: Args) -> Refusable<Exit> {
    let project = Project::current_initialised()?;
    let (roster, ledger) = (Roster::read(&project)?, project.ledger()?);
    let named = agents.iter().map(|name| roster.find(name));
    let named = named.chain(mine.then(|| roster.mine(&project))).collect::<Result<Vec<_>>>()?;
    let (mut ids, mut sessions) = (Vec::new(), Vec::new());
    for who in &named {
        match (who, roster.actor(who)) {
            (Who::Child(id), _) => ids.push(*id),
            (Who::Session(session), Some(actor)) => {
                roster.require_own(&roster.authorised(&project)?, &actor, "release")?;
                sessions.push(session);
            }
            _ => return Err(anyhow!("an undo is no agent; `shepherd status` lists them").into()),
        }
    }
    let is_released = |it: &&Dispatch| it.holds() && (all || sessions.contains(&&it.session));
    ids.extend(ledger.all_dispatches()?.iter().filter(is_released).map(|dispatch| dispatch.id));
    let give_up = |session| release_work(&project, session);
    let sessions = sessions.into_iter().map(give_up).collect::<Result<Vec<_>>>()?;
    let released = shepherd_engine::authority::Claims::of(&project).release(&ids)?;
    let ids: Vec<_> = released.iter().map(|dispatch| dispatch.id).collect();
    format.print(&json!({ "released": ids, "sessions": sessions }), |out| {
        for id in &sessions {
            writeln!(
                out,
                "Released {id}. Its uncommitted lines stay, and others may now change them."
            );
        }
        for dispatch in &released {
            let freed = dispatch
                .claim()
                .map(|scope| format!(", which frees {}", one_line(&scope.to_string())));
            writeln!(out, "Released {}{}.", dispatch.actor(), freed.unwrap_or_default());
        }
        match (released.is_empty() && sessions.is_empty(), all) {
            (false, _) => {}
            (true, true) => writeln!(out, "No claim was held."),
            (true, false) => writeln!(out, "No claim was held. If resumed, it has no job."),
        }
    })
}
