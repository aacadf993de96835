//! `keel/HANDOFF.md`: a pointer to the work that the next session should take up.

use serde::Serialize;
use strum::VariantNames;

use crate::Warning;
use crate::layout::CHANGES;

/// Where the file lies.
pub const HANDOFF: &str = "keel/HANDOFF.md";

const KEYS: [&str; 4] = ["schema", "owner", "action", "reason"];

/// What a session should do next.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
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
    /// Why it was left.
    pub reason: String,
}

impl Handoff {
    /// Reads the file, which is front matter with exactly four keys and nothing else.
    pub fn parse(text: &str) -> Result<Self, Warning> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let lines: Vec<_> = lines.filter(|(_, line)| !line.is_empty()).collect();
        let [(_, "---"), pairs @ .., (_, "---")] = &lines[..] else {
            return Err(Warning::new(1, "a handoff is only front matter, between two `---` lines"));
        };
        let mut values = [None; 4];
        for (number, line) in pairs {
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            let value = value.trim().trim_matches(['"', '\'']);
            let slot =
                KEYS.iter().position(|known| *known == key.trim()).filter(|_| !value.is_empty());
            if slot.is_none_or(|slot| values[slot].replace((*number, value)).is_some()) {
                return Err(Warning::new(
                    *number,
                    format!("give each of {} once, with a value", KEYS.join(", ")),
                ));
            }
        }
        let [Some(schema), Some(owner), Some(action), Some(reason)] = values else {
            return Err(Warning::new(1, format!("a handoff needs all of {}", KEYS.join(", "))));
        };
        if schema.1 != "keel-handoff/v1" {
            return Err(Warning::new(schema.0, "the schema must be keel-handoff/v1"));
        }
        let (file, task) =
            owner.1.split_once('#').map_or((owner.1, None), |(file, id)| (file, Some(id)));
        let inside = file.strip_prefix(&format!("{CHANGES}/")).filter(|rest| !rest.contains(".."));
        let Some((change, _)) = inside.and_then(|rest| rest.split_once('/')) else {
            return Err(Warning::new(
                owner.0,
                format!("the owner must be a file under {CHANGES}/<change>/"),
            ));
        };
        let Some(known) = action.1.parse().ok().filter(|step| *step != NextStep::None) else {
            let names = NextStep::VARIANTS.split_last().map_or(&[][..], |(_none, names)| names);
            return Err(Warning::new(
                action.0,
                format!("the action must be one of {}", names.join(", ")),
            ));
        };
        let task = task.map(Into::into);
        Ok(Self {
            file: file.into(),
            change: change.into(),
            task,
            action: known,
            reason: reason.1.into(),
        })
    }
}
