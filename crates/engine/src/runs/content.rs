//! What a work tree holds, found without writing to `.git`, which a sandbox may keep read-only.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::Git;

use crate::digest;
use crate::runs::item::Item;
use crate::runs::progress::View;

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

impl View<'_> {
    pub(crate) fn has_work_on(&self, item: &Item) -> Result<bool> {
        Ok(self.changed()?.iter().any(|path| within(&item.scope, path)))
    }

    /// The lane's changed files, as they are at this call.
    fn files(&self) -> Result<Files> {
        hashed(self.tree.root(), self.changed()?.iter().cloned())
    }

    /// The lane's changed files that no review has passed as they are now.
    pub(crate) fn unreviewed(&self) -> Result<Vec<String>> {
        let mut files = self.files()?;
        files.retain(|path, hash| self.kept.approved.get(path) != Some(hash));
        Ok(files.into_keys().collect())
    }

    pub(crate) fn task_content(&self, id: &str) -> Result<Content> {
        let item = self.own(id);
        let has = |path: &str| item.is_some_and(|item| within(&item.scope, path));
        let files = hashed(self.tree.root(), self.changed()?.iter().filter(|it| has(it)).cloned())?;
        let contract = item.and_then(Item::fingerprint).unwrap_or_default();
        // If a task changes only the plan, its digest covers the plan. Otherwise the digest would
        // never change, and a redo would stand for ever.
        let plan = self.run.layout().plan();
        let has_only_the_plan = files.is_empty() && has(&plan);
        let plan = has_only_the_plan.then(|| fs::read_to_string(self.tree.root().join(plan)).ok());
        let terms = [contract, &plan.flatten().unwrap_or_default()].concat();
        Ok(Content::new(&terms, Some(&self.lane.name), files))
    }

    pub(crate) fn lane_content(&self) -> Result<Content> {
        Ok(Content::new("", Some(&self.lane.name), self.files()?))
    }
}
