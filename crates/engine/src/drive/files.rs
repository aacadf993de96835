//! The driver's files in the state folder.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use shepherd_policy::DispatchId;
use shepherd_project::Project;

/// The folder. An agent's files are named by its number, and a run's by the run.
#[derive(Debug, Clone)]
pub(super) struct Files(PathBuf);

/// The files of one process.
#[derive(Debug)]
pub(super) struct Streams {
    pub(super) prompt: PathBuf,
    pub(super) output: PathBuf,
    pub(super) errors: PathBuf,
    pub(super) summary: PathBuf,
}

impl Files {
    pub(super) fn of(project: &Project) -> Self {
        Self(project.state_dir().join("drive"))
    }

    pub(super) fn of_agent(&self, id: DispatchId) -> Streams {
        self.streams(&id.to_string())
    }

    pub(super) fn of_steps(&self, run: &str) -> Streams {
        self.streams(&format!("run-{run}"))
    }

    fn streams(&self, stem: &str) -> Streams {
        let [prompt, output, errors, summary] =
            ["md", "jsonl", "log", "summary"].map(|end| self.0.join(format!("{stem}.{end}")));
        Streams { prompt, output, errors, summary }
    }

    /// The file that each of a run's tethers locks.
    pub(super) fn tethers(&self, run: &str) -> PathBuf {
        self.0.join(format!("run-{run}.tethers"))
    }

    /// Makes this process the run's only driver, for as long as it keeps the file. It waits for the
    /// processes of one that was killed to end.
    pub(super) fn lock(&self, run: &str) -> Result<File> {
        let create = |path: &Path| {
            let made = fs::create_dir_all(&self.0).and_then(|()| File::create(path));
            made.with_context(|| format!("{} cannot be written", path.display()))
        };
        let lock = create(&self.0.join(format!("run-{run}.lock")))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "another `shepherd run drive` has the run `{run}`; `shepherd status --watch` \
                 shows how it is getting on"
            ),
            locked => locked?,
        }
        create(&self.tethers(run))?.lock()?;
        Ok(lock)
    }

    /// Removes the files of the agents that the ledger has forgotten.
    pub(super) fn prune(&self, project: &Project) -> Result<()> {
        for path in fs::read_dir(&self.0)?.flatten().map(|entry| entry.path()) {
            let id = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            if let Some(id) = id
                && project.ledger()?.dispatch(DispatchId(id))?.is_none()
            {
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }
}

impl Streams {
    /// Removes what an earlier process of this name left.
    pub(super) fn clear(&self) {
        for path in [&self.output, &self.errors, &self.summary] {
            fs::remove_file(path).ok();
        }
    }
}
