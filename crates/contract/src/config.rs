//! What every task inherits: standing authorization and the repository's delegation tier.
//!
//! `keel/config.yaml` is read line by line, as Keel reads it. A YAML parser would see values that
//! Keel does not, and inherited values enter fingerprints.

use itertools::Itertools;
use shepherd_policy::TIERS;

/// Where Keel's config lies.
pub const KEEL_CONFIG: &str = "keel/config.yaml";

const OWN_CONFIG: &str = ".shepherd/shepherd.toml";
const ACTIONS: [&str; 5] = ["commit", "push", "release", "archive", "continuation"];

/// What every task of a repository inherits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Defaults {
    /// The project's checks, which are those of any task that has none of its own.
    pub checks: Vec<String>,
    authorize: Vec<String>,
    pub(crate) authorize_source: &'static str,
    /// The tier, or the complaint about an unknown one.
    tier: Option<Result<String, String>>,
    pub(crate) tier_source: &'static str,
    warnings: Vec<String>,
}

fn scalar(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

impl Defaults {
    /// Reads `keel/config.yaml`. Whatever is not understood becomes a warning and grants nothing.
    pub fn parse(text: &str) -> Self {
        let mut config = Self::default();
        (config.authorize_source, config.tier_source) = (KEEL_CONFIG, KEEL_CONFIG);
        let (mut actions, mut key, mut margin) = (Vec::new(), String::new(), None);
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let place = format!("{KEEL_CONFIG}:{number}");
            let mut warn = |message: &str| config.warnings.push(format!("{place}: {message}"));
            if line.trim_end().contains('\r') {
                warn("a bare carriage return ends no line; save the file with LF or CRLF");
            }
            let comment = [" #", "\t#"].iter().filter_map(|mark| line.find(mark)).min();
            let text = line[..comment.unwrap_or(line.len())].trim();
            if text.is_empty() || text.starts_with('#') || matches!(text, "---" | "...") {
                continue;
            }
            let indent = line.len() - line.trim_start().len();
            let pair = text
                .split_once(':')
                .map(|(name, value)| (scalar(name).to_lowercase(), scalar(value)));
            match (text.strip_prefix('-'), pair) {
                (Some(item), _) if key == "authorize" => actions.push((place, scalar(item))),
                (None, Some((name, value))) if indent <= *margin.get_or_insert(indent) => {
                    top_level(&name, value).as_deref().map(warn);
                    key = name;
                }
                (None, Some((name, value))) if key == "delegation" && name == "tier" => {
                    config.set_tier(&place, value)
                }
                _ if key == "authorize" => warn("this line is not read; write `  - <action>`"),
                _ if key == "delegation" => warn("this line is not read; write `  tier: <tier>`"),
                (None, None) if indent == 0 => warn("this line is not read; write `key: value`"),
                _ => {}
            }
        }
        config.set_actions(actions);
        config
    }

    /// Lays Shepherd's own config over Keel's. `place` gives the file and line that hold a value.
    #[must_use]
    pub fn overlaid(
        mut self,
        authorize: Option<&[String]>,
        tier: Option<&str>,
        place: impl Fn(&str) -> String,
    ) -> Self {
        if let Some(actions) = authorize {
            self.authorize_source = OWN_CONFIG;
            self.set_actions(actions.iter().map(|action| (place(action), &**action)).collect());
        }
        if let Some(tier) = tier {
            self.tier_source = OWN_CONFIG;
            self.set_tier(&place(tier), tier);
        }
        self
    }

    fn set_tier(&mut self, place: &str, tier: &str) {
        let tier = tier.trim().to_lowercase();
        self.tier = if TIERS.contains(&tier.as_str()) {
            Some(Ok(tier))
        } else {
            let complaint =
                format!("{place}: `{tier}` is no delegation tier; use {}", TIERS.join(", "));
            (!tier.is_empty()).then_some(Err(complaint))
        };
    }

    /// One unknown action voids them all.
    fn set_actions(&mut self, actions: Vec<(String, &str)>) {
        let (mut entries, mut void) = (Vec::new(), false);
        for (place, action) in actions {
            let (name, scope) = action.split_at(action.find(':').unwrap_or(action.len()));
            let name = name.to_lowercase();
            if !ACTIONS.contains(&name.as_str()) && (name != "issue" || scope.is_empty()) {
                void = true;
                let known = ACTIONS.join(", ");
                self.warnings.push(format!(
                    "{place}: `{action}` is unknown, so nothing is authorized; use {known}"
                ));
            }
            entries.push(name + scope);
        }
        self.authorize = if void { Vec::new() } else { entries.into_iter().unique().collect() };
    }

    /// The actions that need no confirmation, in the file's order.
    pub fn authorized(&self) -> &[String] {
        &self.authorize
    }

    /// The repository's tier, if it names a known one.
    pub fn tier(&self) -> Option<&str> {
        self.tier.as_ref()?.as_deref().ok()
    }

    /// The located complaint about a tier that is declared and unknown.
    pub fn unknown_tier(&self) -> Option<&str> {
        self.tier.as_ref()?.as_ref().err().map(String::as_str)
    }

    /// The located lines that were not understood.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings.iter().cloned().chain(self.unknown_tier().map(Into::into)).collect()
    }
}

/// What is wrong with a top-level key, if anything. Keys that Shepherd has no use for are Keel's.
fn top_level(name: &str, value: &str) -> Option<String> {
    let inline = !matches!(value, "" | "[]" | "{}" | "~" | "null");
    let complaint = match name {
        "authorize" | "delegation" if !inline => return None,
        "authorize" => {
            "Keel reads no inline list, so this grants nothing; put each action on its own `  - ` \
             line"
        }
        "delegation" => "this sets no tier; put `  tier: <tier>` on the next line",
        "tier" => "this sets no tier; indent it under `delegation:`",
        _ => {
            let typed = if name == "authorization" { "authorize" } else { name };
            let is_near = |known: &&str| strsim::osa_distance(known, typed) <= 3;
            let known = ["authorize", "delegation"].into_iter().find(is_near)?;
            return Some(format!("`{name}:` has no effect; did you mean `{known}:`?"));
        }
    };
    Some(complaint.into())
}
