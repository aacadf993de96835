//! The ways of confining a shell command, and what each can promise.

use serde::{Deserialize, Serialize};

words! {
    /// The name of a back end, as the config, `--mode` and the log spell it.
    pub enum Mode {
        /// The command runs in place, and a write that is not allowed fails.
        Fenced,
        /// The command runs on a copy-on-write view, and only what is allowed lands.
        Staged,
        /// The command runs in place, and what was not allowed is reported.
        Audited,
    }
}

impl Mode {
    /// Every mode.
    pub const ALL: [Self; 3] = [Self::Fenced, Self::Staged, Self::Audited];

    /// What insisting on it means, for `--help`.
    pub fn summary(self) -> &'static str {
        match self {
            Self::Fenced => "In place, refusing each write that is not allowed, or not at all",
            Self::Staged => "On a copy-on-write view, or not at all",
            Self::Audited => "In place, comparing the tree before and after",
        }
    }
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
