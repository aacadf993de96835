//! The ways of confining a shell command, and what each can promise.

use serde::{Deserialize, Serialize};

/// The name of a back end, as the config, `--mode` and the log spell it.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// The command runs on a copy-on-write view, and only what is allowed lands.
    Staged,
    /// The command runs in place, and what was not allowed is reported.
    Audited,
}

/// What a back end promises about a write that the actor may not make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guarantee {
    /// It never reaches the work tree, and the log has every write that did.
    Prevented,
    /// It is looked for afterwards, and may be missed.
    Reported,
    /// A promise that this version does not know, and so does not rely on.
    #[serde(other)]
    Unknown,
}

/// Reads `[shell] mode`, in which `auto` insists on no mode.
pub(crate) fn or_auto<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Mode>, D::Error> {
    let name = String::deserialize(from)?;
    let unknown = |_| {
        let known = <Mode as strum::VariantNames>::VARIANTS.join("`, `");
        serde::de::Error::custom(format!(
            "unknown variant `{name}`, expected one of `auto`, `{known}`"
        ))
    };
    (name != "auto").then(|| name.parse().map_err(unknown)).transpose()
}
