//! `shepherd log`.

use anyhow::Result;
use serde::Serialize;
use shepherd_policy::DispatchId;
use shepherd_project::Project;
use shepherd_project::ledger::{Decision, Outcome, Timestamp};

use crate::commands::input::agent_number;
use crate::output::{BAD, Exit, FAINT, Format, GOOD, NOTICE, moment, one_line};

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

#[derive(Serialize)]
struct Log<'a> {
    decisions: &'a [Decision],
}

fn is_trouble(outcome: Outcome) -> bool {
    matches!(
        outcome,
        Outcome::Refused | Outcome::Held | Outcome::Found | Outcome::Suspected | Outcome::Fault
    )
}

pub(super) fn run(Args { limit, refused, agent, format }: Args) -> Result<Exit> {
    let wanted = |entry: &Decision| {
        (!refused || is_trouble(entry.outcome))
            && agent.is_none_or(|agent| entry.actor.dispatch == Some(agent))
    };
    let limit = if limit == 0 { usize::MAX } else { limit };
    let decisions = Project::current_initialised()?.ledger()?.last_decisions(
        Timestamp::default(),
        limit,
        wanted,
    )?;
    let zone = jiff::tz::TimeZone::system();
    format.print(&Log { decisions: &decisions }, |out| {
        for Decision { at, actor, action, subject, outcome, rule, halt_code, reason, .. } in
            &decisions
        {
            let time = moment(*at).to_zoned(zone.clone());
            let style = match outcome {
                Outcome::Asked => NOTICE,
                _ if is_trouble(*outcome) => BAD,
                _ => GOOD,
            };
            let (time, actor) = (time.strftime("%m-%d %H:%M:%S"), actor.to_string());
            write!(
                out,
                "{FAINT}{time}{FAINT:#}  {actor:<13} {style}{outcome:<9}{style:#} {action:<9} {}",
                one_line(subject)
            )?;
            if let Some(rule) = rule {
                write!(
                    out,
                    "  [{}{rule}]",
                    halt_code.as_ref().map(|code| format!("{code}: ")).unwrap_or_default()
                )?;
            }
            writeln!(
                out,
                "{FAINT}{}{FAINT:#}",
                reason
                    .as_deref()
                    .map(|reason| format!("  {}", one_line(reason)))
                    .unwrap_or_default()
            )?;
        }
        match decisions[..] {
            [] if refused || agent.is_some() => writeln!(out, "No entry matches."),
            [] => writeln!(out, "Nothing has been logged."),
            _ => Ok(()),
        }
    })?;
    Ok(Exit::FINE)
}
