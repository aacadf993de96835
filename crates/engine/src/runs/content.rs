//! What a work tree holds, found without writing to `.git`, which a sandbox may keep read-only.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::Git;

use crate::digest;

/// Paths, each with a hash of what is there.
pub(crate) type Files = BTreeMap<String, String>;

pub(crate) fn hashed(root: &Path, paths: impl IntoIterator<Item = String>) -> Result<Files> {
    let entry = |path: String| {
        let files = Git::new(root).files_called(&path);
        let hash: io::Result<String> = files.iter().map(|file| digest::for_review(file)).collect();
        let hash = hash.with_context(|| format!("{path} cannot be read"))?;
        Ok((path, hash))
    };
    paths.into_iter().map(entry).collect()
}

pub(crate) fn within(scope: &Scope, path: &str) -> bool {
    RepoPath::new(path).is_ok_and(|path| scope.contains(&path))
}

/// A subject as it is now.
pub(crate) struct Content {
    pub(crate) digest: String,
    /// The lane that holds it, and the files there that a pass approves.
    pub(crate) in_lane: Option<(String, Files)>,
}

impl Content {
    /// The digest covers `files`, and the `terms` that they are judged on.
    pub(crate) fn new(terms: &str, lane: Option<&str>, files: Files) -> Self {
        let entries = files.iter().flat_map(|(path, hash)| ["\0", path, "\0", hash]);
        let digest = digest::of_texts([terms].into_iter().chain(entries));
        Self { digest, in_lane: lane.map(|lane| (lane.to_owned(), files)) }
    }
}
