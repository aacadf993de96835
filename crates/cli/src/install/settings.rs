//! A host's JSON settings, edited without moving the user's own text.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use crate::install::files;

pub(crate) const BOM: &str = "\u{feff}";

/// One settings file. A missing or blank file is an empty object.
pub(crate) struct Settings {
    path: PathBuf,
    bom: &'static str,
    // The nodes hold their parents weakly, so the root must outlive them.
    root: CstRootNode,
    top: CstObject,
}

/// One command in the `hooks` table, and where it stands.
pub(crate) struct Handler {
    pub(crate) event: String,
    pub(crate) group: usize,
    pub(crate) index: usize,
    pub(crate) matcher: Option<String>,
    pub(crate) value: Value,
    node: CstNode,
    siblings: CstArray,
    group_node: CstNode,
}

impl Settings {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(path, files::read(path)?.as_deref())
    }

    pub(crate) fn parse(path: &Path, text: Option<&str>) -> Result<Self> {
        let text = text.unwrap_or_default();
        let bom = if text.starts_with(BOM) { BOM } else { "" };
        let text = &text[bom.len()..];
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let shown = path.display();

        // The hosts take strict JSON, and the editor below would accept more.
        serde_json::from_str::<Value>(text).with_context(|| {
            format!("{shown} is not valid JSON (which allows no comments or trailing commas)")
        })?;
        let root = CstRootNode::parse(text, &ParseOptions::default())
            .with_context(|| format!("{shown} is not valid JSON"))?;
        let top =
            root.object_value().with_context(|| format!("{shown} must hold a JSON object"))?;
        let settings = Self { path: path.to_owned(), bom, root, top };
        settings.check_shape()?;
        Ok(settings)
    }

    /// Refuses a file whose `hooks` or `env` the host could read differently from us.
    fn check_shape(&self) -> Result<()> {
        let shown = self.path.display();
        let mut tables = vec![self.top.clone()];
        for name in ["hooks", "env"] {
            if let Some(property) = self.top.get(name) {
                let table = property.object_value();
                tables
                    .push(table.with_context(|| format!("{shown}: \"{name}\" must be an object"))?);
            }
        }
        for table in tables {
            let mut seen = HashSet::new();
            for name in table.properties().iter().filter_map(|p| p.decoded_name()) {
                ensure!(seen.insert(name.clone()), "{shown} has \"{name}\" twice; merge the two");
            }
        }
        Ok(())
    }

    pub(crate) fn text(&self) -> String {
        format!("{}{}", self.bom, self.root)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.top.properties().is_empty()
    }

    pub(crate) fn get(&self, name: &str) -> Option<Value> {
        self.top.get(name)?.value()?.to_serde_value()
    }

    pub(crate) fn env(&self, name: &str) -> Option<String> {
        Some(self.get("env")?.get(name)?.as_str()?.to_owned())
    }

    /// Sets a variable of the `env` table or, with no `value`, removes it.
    pub(crate) fn set_env(&self, name: &str, value: Option<&str>) {
        match (self.top.object_value("env").and_then(|env| env.get(name)), value) {
            (None, None) => {}
            (Some(property), None) => property.remove(),
            (Some(_), Some(_)) if self.env(name).as_deref() == value => {}
            (Some(property), Some(value)) => property.set_value(value.into()),
            (None, Some(value)) => {
                drop(self.top.object_value_or_set("env").append(name, value.into()))
            }
        }
    }

    pub(crate) fn handlers(&self) -> Vec<Handler> {
        let events = self.top.object_value("hooks").map(|hooks| hooks.properties());
        let mut found = Vec::new();
        for property in events.unwrap_or_default() {
            let event = property.decoded_name().unwrap_or_default();
            let groups = property.array_value().map(|groups| groups.elements());
            for (group, group_node) in groups.unwrap_or_default().into_iter().enumerate() {
                let Some(object) = group_node.as_object() else { continue };
                let Some(siblings) = object.array_value("hooks") else { continue };
                let matcher = object.get("matcher").and_then(|m| m.value()?.to_serde_value());
                let matcher = matcher.as_ref().and_then(Value::as_str);
                for (index, node) in siblings.elements().into_iter().enumerate() {
                    found.push(Handler {
                        event: event.clone(),
                        group,
                        index,
                        matcher: matcher.map(str::to_owned),
                        value: node.to_serde_value().unwrap_or_default(),
                        node,
                        siblings: siblings.clone(),
                        group_node: group_node.clone(),
                    });
                }
            }
        }
        found
    }

    /// Adds a matcher group after the user's own, so that theirs keep their positions.
    pub(crate) fn append_group(&self, event: &str, group: &Value) -> Result<()> {
        let Some(groups) = self.top.object_value_or_set("hooks").array_value_or_create(event)
        else {
            bail!("{}: \"hooks\".\"{event}\" must be a list", self.path.display());
        };
        groups.append(input(group));
        Ok(())
    }

    /// Removes the events, `hooks` and `env` that are empty now and that `original` did not have.
    pub(crate) fn drop_empty_tables(&self, original: &Self) {
        if let Some(hooks) = self.top.object_value("hooks") {
            let had = original.get("hooks").unwrap_or_default();
            for event in hooks.properties() {
                let empty = event.array_value().is_some_and(|groups| groups.elements().is_empty());
                if empty && event.decoded_name().is_some_and(|name| had.get(name).is_none()) {
                    event.remove();
                }
            }
        }
        for name in ["hooks", "env"] {
            let Some(property) = self.top.get(name) else { continue };
            let empty = property.object_value().is_some_and(|table| table.properties().is_empty());
            if empty && original.get(name).is_none() {
                property.remove();
            }
        }
    }
}

impl Handler {
    pub(crate) fn replace(self, value: &Value) {
        if let Some(object) = self.node.as_object() {
            object.replace_with(input(value));
        }
    }

    /// Removes the handler, and its group if nothing else is in it.
    pub(crate) fn remove(self) {
        self.node.remove();
        if self.siblings.elements().is_empty() {
            self.group_node.remove();
        }
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(name, value)| (name.clone(), input(value))).collect(),
        ),
    }
}
