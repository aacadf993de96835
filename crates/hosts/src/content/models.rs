//! Which model a role runs on, under each host.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Serialize, Serializer};
use shepherd_policy::{Harness, ModelHint, Role, Roles};

pub(crate) const INHERIT: &str = "inherit";

/// Claude fails a dispatch that names its model in any other way.
const CLAUDE_MODELS: [&str; 4] = ["haiku", "sonnet", "opus", "fable"];

/// The config's two tables about models.
#[derive(Clone, Copy, Debug)]
pub struct Models<'a> {
    /// `[models]`.
    pub hints: &'a BTreeMap<Role, ModelHint>,
    /// `[model_targets]`.
    pub targets: &'a BTreeMap<Harness, BTreeMap<ModelHint, String>>,
}

/// The model for one dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    /// The caller's own.
    Inherit,
    /// The host's name for one.
    Named(String),
}

/// What decided a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// The roles table and the host's defaults.
    Default,
    /// `[models]` or `[model_targets]`.
    Config,
    /// The task's delegation tier.
    Tier,
}

/// The answer of [`resolve`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Resolution {
    /// The role that was asked about.
    pub role: Role,
    /// Its model.
    pub model: Model,
    /// What decided it.
    pub source: Source,
    /// The host that was asked about.
    pub harness: Harness,
}

/// Why there is no model to give.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The tier is none of the three.
    #[error("`{0}` is not a tier; use routine, standard or deep")]
    UnknownTier(String),
    /// Pi has no default to fall back on.
    #[error(
        "Pi has no model for `{0}`; add this to .shepherd/shepherd.local.toml, with a model of \
         yours:\n[model_targets.pi]\n{0} = \"provider/model:medium\""
    )]
    Missing(ModelHint),
    /// The host would reject the configured model.
    #[error("[model_targets.{harness}] has {hint} = {model:?}; write {form}, or \"inherit\"")]
    Unusable {
        /// The host.
        harness: Harness,
        /// The key.
        hint: ModelHint,
        /// Its value.
        model: String,
        /// What the host accepts.
        form: &'static str,
    },
}

/// The model for `role` under `harness`. A delegation `tier` beats the role's own hint.
pub fn resolve(
    role: Role,
    harness: Harness,
    tier: Option<&str>,
    config: Models<'_>,
) -> Result<Resolution, ModelError> {
    let (hint, mut source) = match (tier, config.hints.get(&role)) {
        (Some(tier), _) => (
            ModelHint::of_tier(tier).ok_or_else(|| ModelError::UnknownTier(tier.to_owned()))?,
            Source::Tier,
        ),
        (None, Some(hint)) => (*hint, Source::Config),
        (None, None) => (Roles::builtin().spec(role).model_hint, Source::Default),
    };
    let configured = config.targets.get(&harness).and_then(|targets| targets.get(&hint));
    if configured.is_some() && source == Source::Default {
        source = Source::Config;
    }
    let name = match (configured, harness) {
        (Some(name), _) => usable(harness, hint, name.trim())?,
        (None, Harness::Claude) => claude_default(hint),
        (None, Harness::Pi) if hint != ModelHint::InheritCaller => {
            return Err(ModelError::Missing(hint));
        }
        (None, Harness::Codex | Harness::Pi) => INHERIT,
    };
    let model = if name == INHERIT { Model::Inherit } else { Model::Named(name.to_owned()) };
    Ok(Resolution { role, model, source, harness })
}

pub(crate) fn claude_default(hint: ModelHint) -> &'static str {
    match hint {
        ModelHint::InheritCaller => INHERIT,
        ModelHint::Economy => "haiku",
        ModelHint::Standard => "sonnet",
        ModelHint::ReasoningHigh => "opus",
    }
}

fn usable(harness: Harness, hint: ModelHint, name: &str) -> Result<&str, ModelError> {
    let (accepted, form) = match harness {
        Harness::Claude => (CLAUDE_MODELS.contains(&name), "haiku, sonnet, opus or fable"),
        Harness::Codex => (!name.is_empty(), "a model's name"),
        Harness::Pi => (
            name.split_once('/')
                .is_some_and(|(provider, model)| !provider.is_empty() && !model.is_empty()),
            "\"provider/model:thinking\"",
        ),
    };
    if accepted || name == INHERIT {
        return Ok(name);
    }
    Err(ModelError::Unusable { harness, hint, model: name.to_owned(), form })
}

impl Model {
    /// The name to put in a dispatch, unless the caller's model is to be left as it is.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Inherit => None,
            Self::Named(name) => Some(name),
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name().unwrap_or(INHERIT))
    }
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
