//! `shepherd log`.

use serde_json::json;
use shepherd_policy::{DispatchId, Refusable};
use shepherd_project::Project;
use shepherd_project::ledger::{Decision, Outcome, Timestamp};

use crate::commands::input::agent_number;
use crate::output::{BAD, Exit, FAINT, Format, GOOD, NOTICE, Text, one_line};
use crate::report::clock;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// How many of the latest entries to show; 0 for all
    #[arg(short = 'n', long, default_value_t = 100)]
    limit: usize,
    /// Only what was refused, held, found by an audit, or a fault
    #[arg(long)]
    refused: bool,
    /// Only the agent with this number in `shepherd status`
    #[arg(long, value_name = "NUMBER", value_parser = agent_number)]
    agent: Option<DispatchId>,
    #[command(flatten)]
    format: Format,
}

fn is_trouble(outcome: Outcome) -> bool {
    matches!(
        outcome,
        Outcome::Refused | Outcome::Held | Outcome::Found | Outcome::Suspected | Outcome::Fault
    )
}

pub(crate) fn run(Args { limit, refused, agent, format }: Args) -> Refusable<Exit> {
    let wanted = |entry: &Decision| {
        (!refused || is_trouble(entry.outcome))
            && agent.is_none_or(|agent| entry.actor.dispatch == Some(agent))
    };
    let limit = if limit == 0 { usize::MAX } else { limit };
    let project = Project::current_initialised()?;
    let decisions = project.ledger()?.last_decisions(Timestamp::default(), limit, wanted)?;
    format.print(&json!({ "decisions": decisions }), |out| {
        decisions.iter().for_each(|entry| write_entry(out, entry));
        match decisions[..] {
            [] if refused || agent.is_some() => writeln!(out, "No entry matches."),
            [] => writeln!(out, "Nothing has been logged."),
            _ => {}
        }
    })
}

fn write_entry(out: &mut Text, entry: &Decision) {
    let Decision { action, outcome, .. } = entry;
    let style = match outcome {
        Outcome::Asked => NOTICE,
        _ if is_trouble(*outcome) => BAD,
        _ => GOOD,
    };
    let (time, actor) = (clock::format(entry.at, "%m-%d %H:%M:%S"), entry.actor.to_string());
    write!(out, "{FAINT}{time}{FAINT:#}  {actor:<13} {style}{outcome:<9}{style:#} ");
    write!(out, "{action:<9} {}", one_line(&entry.subject));
    if let Some(rule) = &entry.rule {
        let code = entry.halt_code.as_ref().map(|code| format!("{code}: "));
        write!(out, "  [{}{rule}]", code.unwrap_or_default());
    }
    let reason = entry.reason.as_deref().map(|reason| format!("  {}", one_line(reason)));
    writeln!(out, "{FAINT}{}{FAINT:#}", reason.unwrap_or_default());
}
