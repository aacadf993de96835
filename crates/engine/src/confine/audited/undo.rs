//! Remembers what each finding replaced, so that putting that back is not another finding.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use sha2::{Digest, Sha256};
use shepherd_project::Project;
use shepherd_sandbox::write_atomically;

use super::snapshot::State;

const KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

fn folder(project: &Project) -> PathBuf {
    project.state_dir().join("findings")
}

/// Removes old trails. Only an audited command that undoes a finding removes its trail, so one that
/// a person undoes or accepts would stay for ever.
pub(crate) fn expire(project: &Project) {
    for entry in fs::read_dir(folder(project)).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|found| found.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The findings about one path or ref, as one step from before the first to after the last.
pub(crate) struct Trail {
    file: PathBuf,
    /// That step, with the present change added.
    states: [State; 2],
}

impl Trail {
    /// If anything else has changed the subject since its last finding, the trail starts anew.
    pub(crate) fn of(project: &Project, subject: &str, [before, after]: [State; 2]) -> Self {
        let digest = Sha256::digest(project.root().join(subject).as_os_str().as_bytes());
        let file = folder(project).join(format!("{digest:x}"));
        let earlier: Option<[State; 2]> =
            fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let first = earlier.filter(|[_, last]| *last == before).map_or(before, |[first, _]| first);
        Self { file, states: [first, after] }
    }

    pub(crate) fn is_undone(&self) -> bool {
        self.states[0] == self.states[1]
    }

    pub(crate) fn forget(self) {
        let _ = fs::remove_file(self.file);
    }

    pub(crate) fn keep(self) -> Result<()> {
        self.file.parent().map(fs::create_dir_all).transpose()?;
        Ok(write_atomically(&self.file, &serde_json::to_vec(&self.states)?)?)
    }
}
