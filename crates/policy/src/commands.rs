//! Who may run which `shepherd` command.

use std::collections::BTreeMap;

use serde::Deserialize;
use shepherd_shell::Word;

use crate::Role;

/// The subcommands of `shepherd lane` that write to `.git`, which Codex's sandbox keeps read-only.
pub const GIT_WRITING_LANE_COMMANDS: [&str; 5] = ["open", "commit", "sync", "land", "step"];

/// The entry of the table that a main agent may run even while Shepherd has a fault.
pub const REPAIR_COMMAND: &str = "doctor --repair";

/// An agent, as the table of commands sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rank {
    /// Nothing bounds it.
    Free,
    /// The main agent, on a task of its own.
    OnTask,
    /// A child, or the main agent in a run.
    #[serde(untagged)]
    Role(Role),
}

/// How a `shepherd` command may run.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Clearance {
    /// It only reports, so anyone runs it.
    Open,
    /// It changes Shepherd's state, and this agent may.
    Granted,
    /// It changes Shepherd's state, and this agent may not. Holds the entry of the table.
    Withheld(String),
    /// It has no standing of its own, and is confined like any program.
    Ordinary,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    open: Vec<String>,
    allow: BTreeMap<String, Vec<Rank>>,
}

#[allow(clippy::expect_used, reason = "a test loads the built-in table")]
fn table() -> Table {
    toml::from_str(include_str!("../data/commands.toml")).expect("the built-in commands load")
}

/// The commands that only report, whatever arguments follow.
pub fn reporting_commands() -> Vec<String> {
    let Table { mut open, allow } = table();
    let may_change = |own: &str| allow.keys().any(|entry| entry.starts_with(&format!("{own} ")));
    open.retain(|entry| !entry.starts_with('-') && !may_change(entry));
    open
}

/// Looks up the command with these arguments for an agent of `rank`.
pub fn clearance(args: &[Word], rank: Rank) -> Clearance {
    let table = table();
    let open = table.open.iter().map(|entry| (entry, None));
    let guarded = table.allow.iter().map(|(entry, ranks)| (entry, Some(ranks)));
    match open
        .chain(guarded)
        .filter(|(entry, _)| fits(entry, args))
        .max_by_key(|(entry, _)| entry.len())
    {
        None => Clearance::Ordinary,
        Some((_, None)) => Clearance::Open,
        Some(_) if asks_for_help(args) => Clearance::Open,
        Some((_, Some(ranks))) if ranks.contains(&rank) => Clearance::Granted,
        Some((entry, Some(_))) => Clearance::Withheld(entry.clone()),
    }
}

/// An entry's first word and subcommands lead the arguments. Its flag may stand anywhere after
/// them, and a computed word may be that flag.
fn fits(entry: &str, args: &[Word]) -> bool {
    let mut args = without_global_flags(args).into_iter();
    entry.split(' ').enumerate().all(|(at, word)| {
        if at > 0 && word.starts_with("--") {
            args.clone().any(|arg| arg.is_none_or(|arg| arg.split('=').next() == Some(word)))
        } else {
            args.next() == Some(Some(word))
        }
    })
}

/// These flags may stand before a subcommand. A computed value stays, as it may be several words.
fn without_global_flags(args: &[Word]) -> Vec<Option<&str>> {
    let (mut kept, mut args) = (Vec::new(), args.iter().map(Option::as_deref).peekable());
    while let Some(arg) = args.next() {
        match arg {
            Some("--json") => {}
            Some("--content-dir") => drop(args.next_if(Option::is_some)),
            Some(flag) if flag.starts_with("--content-dir=") => {}
            _ => kept.push(arg),
        }
    }
    kept
}

/// Only a `--help` straight after the subcommands is surely no other flag's value.
fn asks_for_help(args: &[Word]) -> bool {
    let first_flag =
        args.iter().map(Option::as_deref).find(|arg| arg.is_none_or(|arg| arg.starts_with('-')));
    matches!(first_flag, Some(Some("--help" | "-h")))
}
