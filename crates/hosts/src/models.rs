//! Which model a role runs on, under each host.

use std::collections::BTreeMap;

use serde::Serialize;
use shepherd_policy::{DelegationTier, Harness, ModelHint, Role, Roles};

use crate::host::{INHERIT, ModelRules};
use crate::known::host;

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
    /// The host's name for its model, or [`INHERIT`].
    pub model: String,
    /// What decided it.
    pub source: Source,
    /// The host that was asked about.
    pub harness: Harness,
}

/// Why there is no model to give.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// The host has no default to fall back on.
    #[error(
        "{title} has no model for `{1}`; add this to .shepherd/shepherd.local.toml, with a model \
         of yours:\n[model_targets.{0}]\n{1} = \"provider/model:medium\"",
        title = host(*.0).title
    )]
    Missing(Harness, ModelHint),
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

/// The model for `role` under `harness`. A delegation `tier` beats the role's own hint. `hints` and
/// `targets` are the config's `[models]` and `[model_targets]`.
pub fn resolve(
    role: Role,
    harness: Harness,
    tier: Option<DelegationTier>,
    hints: &BTreeMap<Role, ModelHint>,
    targets: &BTreeMap<Harness, BTreeMap<ModelHint, String>>,
) -> Result<Resolution, ModelError> {
    let (hint, mut source) = match (tier, hints.get(&role)) {
        (Some(tier), _) => (tier.into(), Source::Tier),
        (None, Some(hint)) => (*hint, Source::Config),
        (None, None) => (Roles::builtin().spec(role).model_hint, Source::Default),
    };
    let configured = targets.get(&harness).and_then(|targets| targets.get(&hint));
    if configured.is_some() && source == Source::Default {
        source = Source::Config;
    }
    let ModelRules { default, accepts, form } = host(harness).models;
    let name = match configured.map(|name| name.trim()) {
        Some(name) if name == INHERIT || accepts(name) => name,
        Some(name) => return Err(ModelError::Unusable { harness, hint, model: name.into(), form }),
        None => default(hint).ok_or(ModelError::Missing(harness, hint))?,
    };
    Ok(Resolution { role, model: name.to_owned(), source, harness })
}
