//! The project's part for Pi, whose extension is installed per user.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use shepherd_policy::{Harness, ModelHint};
use shepherd_project::host_home;
use toml_edit::{DocumentMut, Item, Table};

use crate::install::record::Addition;
use crate::install::settings::{BOM, Settings};
use crate::install::site::Site;

/// Shepherd's extension, and the provider of the `subagent` tool that it needs.
pub(crate) const EXTENSION: &str = "shepherd-guard-pi";
pub(crate) const PROVIDER: &str = "pi-subagents";

/// One model serves every hint, thinking harder for the more demanding ones.
pub(crate) const THINKING: [(ModelHint, &str); 3] = [
    (ModelHint::Economy, "low"),
    (ModelHint::Standard, "medium"),
    (ModelHint::ReasoningHigh, "high"),
];

/// The extension is not published, and its name in the registry could be anyone's.
pub(crate) fn install_step(package: &str) -> String {
    if package == EXTENSION {
        format!(
            "Install the extension from a clone of Shepherd:\n\
             cargo xtask dist --npm-only\n\
             npm install --prefix ~/.pi/shepherd target/dist/*.tgz\n\
             pi install ~/.pi/shepherd/node_modules/{package}"
        )
    } else {
        format!("Run `pi install npm:{package}`.")
    }
}

/// Pi's settings files, the project's first.
fn settings_files(site: &Site) -> impl Iterator<Item = PathBuf> {
    [Some(site.tree.join(".pi")), host_home(Harness::Pi)]
        .into_iter()
        .flatten()
        .map(|folder| folder.join("settings.json"))
}

/// Pi's own default model, as `provider/model`.
pub(crate) fn default_model(site: &Site) -> Result<Option<String>> {
    let all = settings_files(site).map(|path| Settings::read(&path)).collect::<Result<Vec<_>>>()?;
    let value =
        |name| all.iter().find_map(|settings| Some(settings.get(name)?.as_str()?.to_owned()));
    Ok(match (value("defaultProvider"), value("defaultModel")) {
        (Some(provider), Some(model)) => Some(format!("{provider}/{model}")),
        (None, Some(model)) if model.contains('/') => Some(model),
        _ => None,
    })
}

/// Whether the settings in `folder` list `package`, from npm or from a folder.
pub(crate) fn has_package(folder: &Path, package: &str) -> Result<bool> {
    let listed = Settings::read(&folder.join("settings.json"))?.get("packages").unwrap_or_default();
    let is_it = |source: &str| match source.strip_prefix("npm:") {
        Some(spec) => spec.split('@').next() == Some(package),
        None => Settings::read(&folder.join(source).join("package.json"))
            .is_ok_and(|manifest| manifest.get("name").is_some_and(|name| name == package)),
    };
    let sources =
        listed.as_array().into_iter().flatten().map(|entry| entry.get("source").unwrap_or(entry));
    Ok(sources.filter_map(Value::as_str).any(is_it))
}

/// Entries of `[model_targets.pi]` in the personal config, which become the user's once edited.
pub(crate) struct Targets(pub(crate) Vec<(ModelHint, String)>);

impl Addition for Targets {
    fn add(&self, text: Option<&str>) -> Result<String> {
        let text = text.unwrap_or_default();
        let mut document: DocumentMut = text.parse()?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let all = document.entry("model_targets").or_insert(Item::Table(implicit));
        let pi = all
            .as_table_like_mut()
            .and_then(|all| all.entry("pi").or_insert(toml_edit::table()).as_table_like_mut())
            .context("[model_targets.pi] must be a table")?;
        for (hint, model) in &self.0 {
            pi.insert(&hint.to_string(), toml_edit::value(model));
        }
        // The editor drops a byte order mark and carriage returns.
        let bom = if text.starts_with(BOM) { BOM } else { "" };
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        Ok(format!("{bom}{}{end}", document.to_string().lines().collect::<Vec<_>>().join(end)))
    }

    fn subtract(&self, text: &str, _original: Option<&str>) -> Result<Option<String>> {
        Ok(Some(text.to_owned()))
    }
}
