//! `keel/HANDOFF.md`: a pointer to the work that the next session should take up.

use serde::Serialize;

use self::NextStep::{Author, ChangeClose, Discuss, TaskComplete, TaskStart};
use crate::Warning;
use crate::layout::CHANGES;

/// Where the file lies.
pub const HANDOFF: &str = "keel/HANDOFF.md";

const ACTIONS: [NextStep; 5] = [Discuss, Author, TaskStart, TaskComplete, ChangeClose];
const KEYS: [&str; 4] = ["schema", "owner", "action", "reason"];

/// What a session should do next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[allow(missing_docs, reason = "the names are those of Keel's phases and gates")]
pub enum NextStep {
    Discuss,
    Author,
    TaskStart,
    TaskComplete,
    ChangeClose,
    /// Nothing can be done. No handoff says this.
    #[default]
    None,
}

/// A well-formed handoff.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handoff {
    /// The file that it points at.
    pub file: String,
    /// The change that holds that file.
    pub change: String,
    /// The task, if it names one.
    pub task: Option<String>,
    /// What to do next.
    pub action: NextStep,
}

impl Handoff {
    /// Reads the file, which is front matter with exactly four keys and nothing else.
    pub fn parse(text: &str) -> Result<Self, Warning> {
        let fault = |line, message: &str| Err(Warning::new(line, message));
        let keys = KEYS.join(", ");
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let lines: Vec<_> = lines.filter(|(_, line)| !line.is_empty()).collect();
        let [(_, "---"), pairs @ .., (_, "---")] = &lines[..] else {
            return fault(1, "a handoff is only front matter, between two `---` lines");
        };
        let mut values = [None; 4];
        for (number, line) in pairs {
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.trim().trim_matches(['"', '\'']);
            let slot =
                KEYS.iter().position(|known| *known == key.trim()).filter(|_| !value.is_empty());
            if slot.is_none_or(|slot| values[slot].replace((*number, value)).is_some()) {
                return fault(*number, &format!("give each of {keys} once, with a value"));
            }
        }
        let [Some(schema), Some(owner), Some(action), Some(_reason)] = values else {
            return fault(1, &format!("a handoff needs all of {keys}"));
        };
        if schema.1 != "keel-handoff/v1" {
            return fault(schema.0, "the schema must be keel-handoff/v1");
        }
        let (file, task) =
            owner.1.split_once('#').map_or((owner.1, None), |(file, id)| (file, Some(id)));
        let inside = file.strip_prefix(&format!("{CHANGES}/")).filter(|rest| !rest.contains(".."));
        let Some((change, _)) = inside.and_then(|rest| rest.split_once('/')) else {
            return fault(owner.0, &format!("the owner must be a file under {CHANGES}/<change>/"));
        };
        let names = ACTIONS.map(|step| step.to_string());
        let Some(known) = names.iter().position(|name| name == action.1) else {
            return fault(action.0, &format!("the action must be one of {}", names.join(", ")));
        };
        let task = task.map(Into::into);
        Ok(Self { file: file.into(), change: change.into(), task, action: ACTIONS[known] })
    }
}
