//! `shepherd diff`.

use std::io::{self, IsTerminal};

use anstyle::Style;
use serde::Serialize;
use serde_json::json;
use shepherd_engine::record::{AgentWork, FileChange, Roster, Work};
use shepherd_policy::Refusable;
use shepherd_project::Project;

use super::{Selected, Selection};
use crate::output::{BAD, Exit, FAINT, Format, GOOD, STRONG, Text, deliver, note, one_line, print};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// List the files, with how many lines each gains and loses, in place of the patch
    #[arg(long)]
    stat: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct FileJson<'a> {
    #[serde(flatten)]
    change: &'a FileChange,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<String>,
}

pub(super) fn run(project: &Project, roster: &Roster, args: Args) -> Refusable<Exit> {
    let Args { selection, stat, format } = args;
    let Selected { tree, who, paths } = selection.look_up(project, roster)?;
    let work = Work::read(&tree, roster, who.as_ref(), &paths)?;
    let Some(who) = who else {
        let agents = work.by_agent()?;
        return format.print(&json!({ "agents": agents }), |out| summary(out, &agents));
    };
    let (changes, mut patches) = (work.changes(&who)?, Vec::new());
    for change in &changes {
        let (name, is_hidden) = (
            one_line(&change.path.to_string_lossy()),
            change.protected && !paths.contains(&change.path),
        );
        patches.push((!stat && !is_hidden).then(|| change.patch(&tree)).transpose()?);
        match change {
            _ if stat || format.json => {}
            _ if is_hidden => {
                note(format_args!("{name} is protected and left out; name it to see it."))
            }
            FileChange { kept: false, .. } => {
                note(format_args!("{name} is left out: a file over 20 MiB is not kept."))
            }
            FileChange { uncertain: true, .. } => {
                note(format_args!("Some changes to {name} may be another agent's."))
            }
            _ => {}
        }
    }
    if stat || format.json {
        let text =
            |patch: Option<Vec<u8>>| patch.map(|it| String::from_utf8_lossy(&it).into_owned());
        let files = changes
            .iter()
            .zip(patches)
            .map(|(change, patch)| FileJson { change, patch: text(patch) });
        let agent = roster.actor(&who).and_then(|actor| roster.id(&actor));
        let json = json!({ "agent": agent, "files": files.collect::<Vec<_>>() });
        return format
            .print(&json, |out| changes.iter().for_each(|change| stat_line(out, "", change)));
    }
    let patch: Vec<u8> = patches.into_iter().flatten().flatten().collect();
    // A patch has to reach a file or a pipe byte for byte, and a terminal must obey none of it.
    if io::stdout().is_terminal() {
        print(|out| String::from_utf8_lossy(&patch).lines().for_each(|line| coloured(out, line)))?;
    } else {
        deliver(&mut io::stdout(), &patch)?;
    }
    Ok(Exit::FINE)
}

fn coloured(out: &mut Text, line: &str) {
    let style = match line.as_bytes() {
        [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] | [b'd', ..] => STRONG,
        [b'+', ..] => GOOD,
        [b'-', ..] => BAD,
        [b'@', ..] => FAINT,
        _ => Style::new(),
    };
    writeln!(
        out,
        "{style}{}{style:#}",
        line.split('\t').map(one_line).collect::<Vec<_>>().join("\t")
    )
}

fn summary(out: &mut Text, agents: &[AgentWork]) {
    for AgentWork { agent, description, files } in agents {
        writeln!(out, "{STRONG}{}{STRONG:#}  {}", one_line(agent), one_line(description));
        files.iter().for_each(|change| stat_line(out, "  ", change));
    }
    if agents.is_empty() {
        writeln!(out, "No agent has uncommitted changes.");
    }
}

fn stat_line(out: &mut Text, indent: &str, change: &FileChange) {
    let FileChange { path, action, added, removed, uncertain, .. } = change;
    let size = match change {
        FileChange { kept: false, .. } => "over 20 MiB, not kept".to_owned(),
        FileChange { binary: true, .. } => "binary".to_owned(),
        _ => format!("{GOOD}+{added}{GOOD:#} {BAD}-{removed}{BAD:#}"),
    };
    let doubt = if *uncertain { "  uncertain" } else { "" };
    writeln!(out, "{indent}{action} {}  {size}{doubt}", one_line(&path.to_string_lossy()))
}
