//! `keel/config.yaml`: standing authorization and the repository's delegation tier.
//!
//! It is read line by line, as Keel reads it. A YAML parser would see values that Keel does not,
//! and inherited values enter fingerprints.

use crate::Warning;

/// Where the file lies.
pub const KEEL_CONFIG: &str = "keel/config.yaml";
/// The delegation tiers.
pub const TIERS: [&str; 3] = ["routine", "standard", "deep"];

const ACTIONS: [&str; 5] = ["commit", "push", "release", "archive", "continuation"];

/// What every task of a repository inherits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KeelConfig {
    authorize: Vec<String>,
    /// The tier as written, and its line.
    tier: Option<(usize, String)>,
    warnings: Vec<Warning>,
}

fn scalar(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

impl KeelConfig {
    /// Reads the file. Whatever is not understood becomes a warning and grants nothing.
    pub fn parse(text: &str) -> Self {
        let (mut config, mut key, mut void) = (Self::default(), String::new(), false);
        let mut margin = None;
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let mut warn = |message: String| config.warnings.push(Warning::new(number, message));
            if line.trim_end().contains('\r') {
                warn("a bare carriage return ends no line; save the file with LF or CRLF".into());
            }
            let line =
                line.split(" #").next().and_then(|code| code.split("\t#").next()).unwrap_or(line);
            let text = line.trim();
            if text.is_empty() || text.starts_with('#') || matches!(text, "---" | "...") {
                continue;
            }
            let indent = line.len() - line.trim_start().len();
            let pair = text
                .split_once(':')
                .map(|(name, value)| (scalar(name).to_lowercase(), scalar(value)));
            match (text.strip_prefix('-'), pair) {
                (Some(item), _) if key == "authorize" => {
                    let (name, scope) = scalar(item).split_once(':').unwrap_or((scalar(item), ""));
                    let name = name.to_lowercase();
                    let entry =
                        if scope.is_empty() { name.clone() } else { format!("{name}:{scope}") };
                    if !ACTIONS.contains(&name.as_str()) && (name != "issue" || scope.is_empty()) {
                        void = true;
                        warn(format!(
                            "`{entry}` is unknown, so nothing is authorized; use {}",
                            ACTIONS.join(", ")
                        ));
                    } else if !config.authorize.contains(&entry) {
                        config.authorize.push(entry);
                    }
                }
                (None, Some((name, value))) if indent <= *margin.get_or_insert(indent) => {
                    if let Some(message) = top_level(&name, value) {
                        warn(message);
                    }
                    key = name;
                }
                (None, Some((name, value))) if key == "delegation" && name == "tier" => {
                    config.tier = (!value.is_empty()).then(|| (number, value.to_lowercase()));
                }
                _ if key == "authorize" => {
                    warn("this line is not read; write `  - <action>`".into())
                }
                _ if key == "delegation" => {
                    warn("this line is not read; write `  tier: <tier>`".into())
                }
                (None, None) if indent == 0 => {
                    warn("this line is not read; write `key: value`".into())
                }
                _ => {}
            }
        }
        if void {
            config.authorize.clear();
        }
        config.warnings.extend(config.unknown_tier());
        config
    }

    /// The actions that need no confirmation, in the file's order.
    pub fn authorized(&self) -> &[String] {
        &self.authorize
    }

    /// The repository's tier, if it names a known one.
    pub fn tier(&self) -> Option<&str> {
        self.tier.as_ref().map(|(_, tier)| tier.as_str()).filter(|tier| TIERS.contains(tier))
    }

    /// The complaint about a tier that is declared and unknown.
    pub fn unknown_tier(&self) -> Option<Warning> {
        let (line, tier) = self.tier.as_ref().filter(|_| self.tier().is_none())?;
        Some(Warning::new(
            *line,
            format!("`{tier}` is no delegation tier; use {}", TIERS.join(", ")),
        ))
    }

    /// Lines that were not understood.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// What is wrong with a top-level key, if anything. Keys that Shepherd has no use for are Keel's.
fn top_level(name: &str, value: &str) -> Option<String> {
    let inline = !matches!(value, "" | "[]" | "{}" | "~" | "null");
    match name {
        "authorize" => inline.then(|| "Keel reads no inline list, so this grants nothing; put each action on its own `  - ` line".into()),
        "delegation" => inline.then(|| "this sets no tier; put `  tier: <tier>` on the next line".into()),
        "tier" => Some("this sets no tier; indent it under `delegation:`".into()),
        _ => ["authorize", "delegation"]
            .into_iter()
            .find(|known| strsim::osa_distance(known, name) <= 3 || name == "authorization" && *known == "authorize")
            .map(|known| format!("`{name}:` has no effect; did you mean `{known}:`?")),
    }
}
