//! Reading a hook payload one field at a time, so that a field that is not needed can hold
//! anything.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use shepherd_policy::{Harness, Refusal, Session, Target};

use crate::{Call, Child, Event, Kind, PatchError, Tool, host};

/// The longest payload that is read.
pub const MAX_PAYLOAD_BYTES: usize = 100 << 20;

/// The longest text that is decoded: a command, a prompt, or content to look into.
pub(crate) const MAX_TEXT_BYTES: usize = 4 << 20;

/// No system opens a longer path, and resolving one costs a call for each name in it.
const MAX_PATH_BYTES: usize = 4096;

/// The most that a tool's input may hold besides its texts. Decoded, a list grows fortyfold.
const MAX_STRUCTURE_BYTES: usize = 1 << 20;

/// The most fields that one object may have.
const MAX_FIELDS: usize = 1000;

/// A payload that cannot be understood.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PayloadError {
    /// It is over [`MAX_PAYLOAD_BYTES`].
    #[error("the host's payload is over 100 MiB")]
    TooLarge,
    /// It is cut short, or is not a JSON object.
    #[error("the host's payload is not a whole JSON object: {0}")]
    NotJson(serde_json::Error),
    /// A field that the event needs is absent, of the wrong type or too long.
    #[error("the host's payload has no usable `{0}` (text may be up to 4 MiB)")]
    Field(&'static str),
    /// A path is longer than any that can be opened.
    #[error("the host's payload holds a path of more than 4096 bytes")]
    LongPath,
    /// A patch cannot be read.
    #[error(transparent)]
    Patch(#[from] PatchError),
    /// The call could do things that Shepherd would not see.
    #[error("{0}")]
    Unguarded(Refusal),
}

/// A JSON object whose values are not yet decoded.
#[derive(Debug, Default)]
pub(crate) struct Fields<'a>(BTreeMap<Cow<'a, str>, &'a RawValue>);

impl<'de> serde::Deserialize<'de> for Fields<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> serde::de::Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "an object of at most {MAX_FIELDS} fields")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry()? {
            self.0.insert(key, value);
            if self.0.len() > MAX_FIELDS {
                return Err(serde::de::Error::invalid_length(self.0.len(), &self));
            }
        }
        Ok(self)
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn parse(payload: &'a [u8]) -> Result<Self, PayloadError> {
        if payload.len() > MAX_PAYLOAD_BYTES {
            return Err(PayloadError::TooLarge);
        }
        serde_json::from_slice(payload).map_err(PayloadError::NotJson)
    }

    /// The value of `key`, if it is a `T` and not too long.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key).filter(|raw| raw.len() <= MAX_TEXT_BYTES)?).ok()
    }

    pub(crate) fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|raw| raw.get()).filter(|raw| *raw != "null")
    }

    /// The text of `key`, unless it is empty.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        self.get(key).filter(|text: &String| !text.is_empty())
    }

    pub(crate) fn required(&self, key: &'static str) -> Result<String, PayloadError> {
        self.text(key).ok_or(PayloadError::Field(key))
    }

    /// The object under `key`, or an empty one.
    pub(crate) fn object(&self, key: &str) -> Self {
        self.raw(key).and_then(|raw| serde_json::from_str(raw).ok()).unwrap_or_default()
    }

    /// What `read` makes of each object in the list under `key`, if it can read them all.
    pub(crate) fn list<T>(&self, key: &str, read: impl Fn(&Self) -> Option<T>) -> Option<Vec<T>> {
        let raw = self.raw(key).filter(|raw| raw.len() <= MAX_TEXT_BYTES)?;
        serde_json::from_str::<Vec<Self>>(raw).ok()?.iter().map(read).collect()
    }

    /// The kinds of event that Claude Code and Codex name alike. `read` says what a tool does.
    pub(crate) fn common_kind(
        &self,
        event: &str,
        read: fn(&str, &Self) -> Result<Tool, PayloadError>,
    ) -> Result<Option<Kind>, PayloadError> {
        Ok(Some(match event {
            "PreToolUse" => {
                let name = self.required("tool_name")?;
                let tool = read(&name, self)?;
                let input = kept_input(&tool, self.raw("tool_input").unwrap_or_default())?;
                Kind::Call(Call {
                    id: self.text("tool_use_id").unwrap_or_default(),
                    name,
                    tool,
                    input,
                })
            }
            "Stop" => Kind::TurnEnded { background: None },
            "PostToolUse" | "PostToolUseFailure" => Kind::Returned {
                call: self.text("tool_use_id").unwrap_or_default(),
                took: self.get("duration_ms").map(std::time::Duration::from_millis),
            },
            "SessionStart" => Kind::SessionStart,
            "SessionEnd" => Kind::SessionEnd,
            "SubagentStart" => Kind::ChildStart,
            "SubagentStop" => Kind::ChildStop,
            _ => return Ok(None),
        }))
    }

    /// The fields that Claude Code and Codex name alike. `describe` gives a child's target and
    /// record.
    pub(crate) fn event(
        &self,
        harness: Harness,
        kind: Kind,
        describe: impl FnOnce(&str, &str) -> (Target, Option<String>),
    ) -> Result<Option<Event>, PayloadError> {
        let is_read =
            matches!(&kind, Kind::Call(call) if host(harness).readers.contains(&&*call.name));
        let read = || {
            // An id that cannot be read must not make a child look like the main agent.
            let id = self.raw("agent_id").map(|_| self.required("agent_id")).transpose()?;
            let child = id.map(|id| {
                let agent_type = self.text("agent_type").unwrap_or_default();
                let (target, record) = describe(&id, &agent_type);
                Child { id, agent_type, target, link: None, record: record.map(Into::into) }
            });
            let session = Session { harness, id: self.required("session_id")? };
            let cwd = self.text("cwd").unwrap_or_else(|| ".".to_owned()).into();
            with_usable_paths(Event { session, child, cwd, kind })
        };
        // Reading must go on working when a newer host has changed these fields.
        if is_read { Ok(read().ok()) } else { read().map(Some) }
    }
}

/// The decoded input of a command or a dispatch, which a reply may rewrite. Empty for other tools.
pub(crate) fn kept_input(tool: &Tool, text: &str) -> Result<Map<String, Value>, PayloadError> {
    if !matches!(tool, Tool::Shell(_) | Tool::Dispatch(_)) {
        return Ok(Map::new());
    }
    let values = Fields::parse(text.as_bytes())?.0.into_values().map(RawValue::get);
    let structure: usize = values.filter(|raw| !raw.starts_with('"')).map(str::len).sum();
    Some(text)
        .filter(|text| text.len() <= MAX_TEXT_BYTES && structure <= MAX_STRUCTURE_BYTES)
        .and_then(|text| serde_json::from_str(text).ok())
        .ok_or(PayloadError::Field("tool_input"))
}

pub(crate) fn with_usable_paths(event: Event) -> Result<Event, PayloadError> {
    let edits = match &event.kind {
        Kind::Call(Call { tool: Tool::Edit(edits), .. }) => edits.as_slice(),
        _ => &[],
    };
    let mut paths = edits.iter().map(|edit| &edit.path).chain(Some(&event.cwd));
    if paths.any(|path| path.as_os_str().len() > MAX_PATH_BYTES) {
        return Err(PayloadError::LongPath);
    }
    Ok(event)
}
