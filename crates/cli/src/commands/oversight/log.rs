//! `shepherd log`.

use serde_json::json;
use shepherd_engine::record::Roster;
use shepherd_policy::Refusable;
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
    #[arg(long, value_name = "NUMBER", value_parser = number_or_session)]
    agent: Option<String>,
    /// Only the agent that runs this command, and its children
    #[arg(long, conflicts_with = "agent")]
    mine: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(serde::Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    entry: &'a Decision,
    /// The actor's id in `shepherd status`.
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_id: &'a Option<String>,
}

/// A child's number, or a session's id, such as `s1`.
fn number_or_session(text: &str) -> Result<String, std::num::ParseIntError> {
    agent_number(text.strip_prefix('s').unwrap_or(text)).map(|_| text.to_owned())
}

fn is_trouble(outcome: Outcome) -> bool {
    matches!(
        outcome,
        Outcome::Refused
            | Outcome::Observed
            | Outcome::Held
            | Outcome::Found
            | Outcome::Suspected
            | Outcome::Fault
    )
}

pub(crate) fn run(Args { limit, refused, agent, mine, format }: Args) -> Refusable<Exit> {
    let project = Project::current_initialised()?;
    let roster = Roster::read(&project)?;
    let child = agent.as_deref().and_then(|name| agent_number(name).ok());
    let session = agent.as_deref().filter(|_| child.is_none()).map(|name| roster.find(name));
    let family = session.or(mine.then(|| roster.mine(&project))).transpose()?;
    let wanted = |entry: &Decision| {
        (!refused || is_trouble(entry.outcome))
            && child.is_none_or(|child| entry.actor.dispatch == Some(child))
            && family.as_ref().is_none_or(|who| roster.covers(who, &entry.actor))
    };
    let limit = if limit == 0 { usize::MAX } else { limit };
    let decisions = project.ledger()?.last_decisions(Timestamp::default(), limit, wanted)?;
    let ids: Vec<_> = decisions.iter().map(|entry| roster.id(&entry.actor)).collect();
    let rows: Vec<_> =
        decisions.iter().zip(&ids).map(|(entry, agent_id)| Row { entry, agent_id }).collect();
    format.print(&json!({ "decisions": rows }), |out| {
        rows.iter().for_each(|row| write_entry(out, row));
        match decisions[..] {
            [] if refused || mine || agent.is_some() => writeln!(out, "No entry matches."),
            [] => writeln!(out, "Nothing has been logged."),
            _ => {}
        }
    })
}

fn write_entry(out: &mut Text, Row { entry, agent_id }: &Row) {
    let Decision { action, outcome, .. } = entry;
    let style = match outcome {
        Outcome::Asked => NOTICE,
        _ if is_trouble(*outcome) => BAD,
        _ => GOOD,
    };
    let (time, actor) = (clock::format(entry.at, "%m-%d %H:%M:%S"), entry.actor.to_string());
    let session = agent_id
        .as_ref()
        .filter(|id| entry.actor.dispatch.is_none() && number_or_session(id).is_ok());
    let actor = session.map_or(actor.clone(), |id| format!("{actor} {id}"));
    write!(out, "{FAINT}{time}{FAINT:#}  {actor:<13} {style}{outcome:<9}{style:#} ");
    write!(out, "{action:<9} {}", one_line(&entry.subject));
    if let Some(rule) = &entry.rule {
        let code = entry.halt_code.as_ref().map(|code| format!("{code}: "));
        write!(out, "  [{}{rule}]", code.unwrap_or_default());
    }
    let reason = entry.reason.as_deref().map(|reason| format!("  {}", one_line(reason)));
    writeln!(out, "{FAINT}{}{FAINT:#}", reason.unwrap_or_default());
}
