//! `shepherd held`.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use shepherd_engine::confine::held::{self, Held, Item, Purpose};
use shepherd_policy::{Actor, Refusable, Refusal};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use similar::TextDiff;

use crate::output::{Exit, FAINT, Format, STRONG, Text, moment, note, one_line};

/// `held list` names this many paths of each set; `held show` names them all.
const MOST_LISTED: usize = 10;
/// `held show` compares files up to this size.
const LARGEST_COMPARED: u64 = 16 << 20;
/// After this long on one file, the diff is still right but may not be the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List held changes, and ignored files that commands replaced
    List {
        #[command(flatten)]
        format: Format,
    },
    /// Show how a set differs from the work tree
    Show {
        /// The set's id
        id: String,
        #[command(flatten)]
        format: Format,
    },
    /// Let a set land
    Apply {
        /// The set's id
        id: String,
        /// Overwrite files that have changed since, keeping a copy of them
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Throw sets away
    Drop {
        /// The sets' ids
        #[arg(required_unless_present = "all", value_name = "ID")]
        ids: Vec<String>,
        /// Every set
        #[arg(long, conflicts_with = "ids")]
        all: bool,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Serialize)]
struct SetJson<'a> {
    id: &'a str,
    kind: Purpose,
    created: String,
    expires: String,
    tree: String,
    actor: &'a Actor,
    command: &'a str,
    changes: Vec<ChangeJson<'a>>,
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    path: String,
    action: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    /// The file that holds the content.
    #[serde(skip_serializing_if = "Option::is_none")]
    stored: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub(crate) fn run(command: Command) -> Refusable<Exit> {
    let project = Project::current()?;
    for notice in shepherd_engine::confine::recover(&project) {
        note(format_args!("shepherd: {notice}"));
    }
    match command {
        Command::List { format } => list(&project, format),
        Command::Show { id, format } => show(&project, &id, format),
        Command::Apply { id, force, format } => apply(&project, &id, force, format),
        Command::Drop { ids, all, format } => {
            let sets = if all {
                held::list(&project)?
            } else {
                ids.iter().map(|id| held::find(&project, id)).collect::<Result<_>>()?
            };
            held::drop_sets(&project, &sets)?;
            let dropped: Vec<_> = sets.iter().map(|set| &set.id).collect();
            format.print(&json!({ "dropped": dropped }), |out| {
                dropped.iter().for_each(|id| writeln!(out, "Dropped {id}."));
            })
        }
    }
}

fn list(project: &Project, format: Format) -> Refusable<Exit> {
    let sets = held::list(project)?;
    let sets: Vec<_> = sets.iter().map(|set| (set, describe(set))).collect();
    format.print(&sets.iter().map(|(_, json)| json).collect::<Vec<_>>(), |out| {
        if sets.is_empty() {
            return writeln!(out, "Nothing is held.");
        }
        for (set, json) in &sets {
            heading(out, set);
            json.changes.iter().take(MOST_LISTED).for_each(|change| line(out, change));
            if json.changes.len() > MOST_LISTED {
                writeln!(out, "  and {} more", json.changes.len() - MOST_LISTED);
            }
        }
    })
}

fn show(project: &Project, id: &str, format: Format) -> Refusable<Exit> {
    let set = held::find(project, id)?;
    let mut json = describe(&set);
    for (change, item) in json.changes.iter_mut().zip(set.shown()) {
        change.diff = diff(&set, item)?;
    }
    format.print(&json, |out| {
        heading(out, &set);
        for change in &json.changes {
            line(out, change);
            out.each("    ", change.reason);
            for line in change.diff.iter().flat_map(|diff| diff.lines()) {
                writeln!(out, "{}", line.split('\t').map(one_line).collect::<Vec<_>>().join("\t"));
            }
        }
    })
}

fn apply(project: &Project, id: &str, force: bool, format: Format) -> Refusable<Exit> {
    let applied = shepherd_engine::confine::apply_held(project, id, force)?;
    let paths: Vec<_> = applied.landed.iter().map(|path| text(path)).collect();
    let [held, replaced] = [applied.held, applied.replaced].map(|set| Some(set?.id));
    format.print(&json!({ "applied": paths, "held": held, "replaced": replaced }), |out| {
        writeln!(out, "Applied {id}.");
        out.each("  ", &paths);
        if let Some(id) = &replaced {
            writeln!(out, "What it overwrote is kept as {id}.");
        }
        if let Some(id) = &held {
            writeln!(out, "Some of it could not land; see `shepherd held show {id}`.");
        }
    })?;
    Ok(Exit::judged(held.is_none()))
}

fn describe(set: &Held) -> SetJson<'_> {
    let changes = set.shown().map(|item| ChangeJson {
        path: text(item.path()),
        action: item.verb(),
        rule: item.refusal.as_ref().map(Refusal::ids),
        reason: item.refusal.as_ref().map(Refusal::reason),
        stored: item.content().map(text),
        diff: None,
    });
    SetJson {
        id: &set.id,
        kind: set.purpose,
        created: moment(set.created).to_string(),
        expires: moment(set.expires).to_string(),
        tree: text(&set.tree),
        actor: &set.actor,
        command: &set.command,
        changes: changes.collect(),
    }
}

/// The difference from the work tree as it is now, as the modes and hunks of a git diff.
fn diff(set: &Held, item: &Item) -> Result<Option<String>> {
    let (old, new) = (Side::at(&set.tree.join(item.path()))?, item.content().map(Side::at));
    let (modes, old, new) = match (old, new.transpose()?.flatten()) {
        (None, None) => return Ok(None),
        (Some(old), Some(new)) if old.mode != new.mode => {
            (format!("old mode {}\nnew mode {}\n", old.mode, new.mode), old.bytes, new.bytes)
        }
        (old, new) => (String::new(), old.unwrap_or_default().bytes, new.unwrap_or_default().bytes),
    };
    let hunks = if old.len().max(new.len()) as u64 > LARGEST_COMPARED {
        "Too large to compare\n".to_owned()
    } else if old != new && (old.contains(&0) || new.contains(&0)) {
        "Binary files differ\n".to_owned()
    } else {
        let [old, new] = [&old, &new].map(|bytes| String::from_utf8_lossy(bytes));
        TextDiff::configure().timeout(DIFF_TIME).diff_lines(&*old, &*new).unified_diff().to_string()
    };
    Ok(Some(modes + &hunks))
}

/// A file or a symlink, as git would store it.
#[derive(Default)]
struct Side {
    mode: &'static str,
    bytes: Vec<u8>,
}

impl Side {
    fn at(path: &Path) -> Result<Option<Self>> {
        let mut bytes = Vec::new();
        let mode = match path.symlink_metadata() {
            Ok(found) if found.is_symlink() => {
                bytes = path.read_link()?.into_os_string().into_encoded_bytes();
                "120000"
            }
            Ok(found) if found.is_file() => {
                let Ok(file) = File::open(path) else { return Ok(None) };
                file.take(LARGEST_COMPARED + 1).read_to_end(&mut bytes)?;
                if found.mode() & 0o100 == 0 { "100644" } else { "100755" }
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { mode, bytes }))
    }
}

fn heading(out: &mut Text, set: &Held) {
    let what = match set.purpose {
        Purpose::Held => "held from",
        Purpose::Replaced => "replaced by",
    };
    let command: String = one_line(&set.command).chars().take(80).collect();
    writeln!(
        out,
        "{STRONG}{}{STRONG:#}  {what} {}, until {}  {FAINT}{command}{FAINT:#}",
        set.id,
        set.actor,
        day(set.expires)
    )
}

fn line(out: &mut Text, change: &ChangeJson) {
    let rule = change.rule.map(|rule| format!("  [{rule}]")).unwrap_or_default();
    writeln!(out, "  {} {}{FAINT}{rule}{FAINT:#}", change.action, one_line(&change.path))
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

pub(super) fn day(time: Timestamp) -> String {
    moment(time).strftime("%Y-%m-%d %H:%M UTC").to_string()
}
