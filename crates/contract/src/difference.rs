//! How one capsule differs from another.

use std::fmt;

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

use crate::Capsule;

/// One field in which two capsules differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    field: String,
    removed: Vec<String>,
    added: Vec<String>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { field, removed, added } = self;
        let list = |items: &[String]| format!("`{}`", items.join("`, `"));
        match (removed.is_empty(), added.is_empty()) {
            (true, true) => write!(f, "{field}: reordered"),
            (true, false) => write!(f, "{field}: added {}", list(added)),
            (false, true) => write!(f, "{field}: removed {}", list(removed)),
            (false, false) => write!(f, "{field}: was {}, now {}", list(removed), list(added)),
        }
    }
}

impl Capsule {
    /// How `now` differs from this capsule, field by field.
    pub fn differences(&self, now: &Self) -> Vec<Difference> {
        compare("", &self.json(), &now.json())
    }
}

fn compare(field: &str, old: &Value, new: &Value) -> Vec<Difference> {
    if old == new {
        return Vec::new();
    }
    if old.is_object() || new.is_object() {
        let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys());
        let name = |key| format!("{field}{}{key}", if field.is_empty() { "" } else { "." });
        return keys.unique().flat_map(|key| compare(&name(key), &old[key], &new[key])).collect();
    }
    let items = |value: &Value| match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(flatten).collect(),
        other => vec![flatten(other)],
    };
    let (old, new) = (items(old), items(new));
    let only = |these: &[String], those: &[String]| -> Vec<String> {
        these.iter().filter(|item| !those.contains(item)).cloned().collect()
    };
    vec![Difference { field: field.into(), removed: only(&old, &new), added: only(&new, &old) }]
}

fn flatten(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(map) => {
            let shown =
                map.iter().filter(|(key, _)| !matches!(key.as_str(), "kind" | "acceptance"));
            let part = |(key, value): (&String, &Value)| {
                if value.is_boolean() { key.clone() } else { flatten(value) }
            };
            shown.map(part).join(": ")
        }
        other => other.to_string(),
    }
}
