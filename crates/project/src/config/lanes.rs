//! `[lanes]`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::layout::LANES;
use crate::resolve;

/// `[lanes]`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LanesConfig {
    /// The commands that install what a lane needs.
    #[serde(deserialize_with = "super::commands")]
    pub setup: Vec<String>,
    /// The folder for the lanes' work trees.
    dir: Option<PathBuf>,
}

impl LanesConfig {
    /// The folder for the lanes of a run whose work tree is at `root`.
    pub fn folder(&self, root: &Path) -> PathBuf {
        let Some(dir) = &self.dir else { return root.join(LANES) };
        let in_home = dir.strip_prefix("~").ok().zip(std::env::home_dir());
        resolve(&in_home.map_or_else(|| root.join(dir), |(rest, home)| home.join(rest)))
    }
}
