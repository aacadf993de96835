//! `keel/guard.json`: a task that Keel started.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use shepherd_contract::{Fingerprint, touch_globs};
use shepherd_policy::{RepoPath, Scope, TaskRef};
use shepherd_project::Project;
use shepherd_project::ledger::{Attempt, AttemptId, AttemptState, Holder, Timestamp};

use crate::jobs::change::read_text;

pub(crate) const MANIFEST: &str = "keel/guard.json";

#[derive(Deserialize)]
pub(crate) struct Manifest {
    schema: String,
    change: String,
    task: String,
    fingerprint: Fingerprint,
    touch: Vec<String>,
    authority: Vec<Source>,
}

#[derive(Deserialize)]
struct Source {
    path: RepoPath,
    sha256: String,
}

impl Manifest {
    /// The work tree's manifest, if it has one, and the attempt that it stands for.
    pub(crate) fn read(project: &Project) -> Result<Option<(Self, Attempt)>> {
        let Some(text) = read_text(project.root(), MANIFEST)? else { return Ok(None) };
        let manifest: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
        ensure!(manifest.schema == "keel-write-guard/v1", "its schema is not keel-write-guard/v1");
        ensure!(
            !manifest.touch.is_empty() && !manifest.authority.is_empty(),
            "its touch or authority is empty"
        );
        let attempt = Attempt {
            id: AttemptId::KeelManifest,
            task: format!("{}#{}", manifest.change, manifest.task).parse()?,
            title: String::new(),
            tree: project.root().into(),
            fingerprint: manifest.fingerprint.value.clone(),
            scope: Scope::new(touch_globs(&manifest.touch))?,
            holder: Holder::Terminal,
            state: AttemptState::Active,
            started: Timestamp::default(),
            ended: None,
        };
        Ok(Some((manifest, attempt)))
    }

    /// The files that the contract was drawn from, and the manifest itself.
    pub(crate) fn files(&self, root: &Path) -> Vec<PathBuf> {
        let sources = self.authority.iter().map(|source| source.path.as_str());
        sources.chain([MANIFEST]).map(|path| root.join(path)).collect()
    }

    /// The files that the contract was drawn from, and that have changed since.
    pub(crate) fn changed_sources(&self, project: &Project) -> Vec<&RepoPath> {
        let same = |source: &Source| {
            fs::read(project.root().join(&source.path))
                .is_ok_and(|bytes| hex::encode(Sha256::digest(bytes)) == source.sha256)
        };
        self.authority.iter().filter(|source| !same(source)).map(|source| &source.path).collect()
    }
}

/// Removes the manifest, whatever it holds.
pub(crate) fn remove(project: &Project) -> Result<()> {
    fs::remove_file(project.root().join(MANIFEST))
        .with_context(|| format!("{MANIFEST} cannot be removed"))
}

/// Removes the manifest if it guards `task`.
pub(crate) fn release(project: &Project, task: &TaskRef) -> Result<()> {
    match Manifest::read(project) {
        Ok(Some((_, attempt))) if attempt.task == *task => remove(project),
        _ => Ok(()),
    }
}
