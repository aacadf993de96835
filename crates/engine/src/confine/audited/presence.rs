//! How audited commands that run at once learn of each other.

use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::Scope;
use shepherd_sandbox::Time;
use tempfile::NamedTempFile;

use crate::confine::desk::{Desk, needs_outbox};
use crate::confine::terms::Bounds;

/// A file that tells other audits of a running command's scope. It counts while it is locked.
pub(crate) struct Presence(NamedTempFile);

impl Presence {
    pub(crate) fn announce(bounds: &Bounds) -> Result<Self> {
        let make = |desk: Desk| {
            let dir = desk.dir().join("audits");
            fs::create_dir_all(&dir)?;
            tempfile::Builder::new().make_in(dir, |path| File::create_new(path))
        };
        let mut file = match make(Desk::in_state(bounds.project)) {
            Err(error) if needs_outbox(&error) => make(Desk::outbox(bounds.project)?)?,
            made => made?,
        };
        file.as_file().lock()?;
        let content = (bounds.root().to_string_lossy(), &bounds.terms.scope);
        file.write_all(&serde_json::to_vec(&content)?)?;
        Ok(Self(file))
    }

    /// When this command started, by the clock that stamps files.
    pub(crate) fn started(&self) -> Result<Time> {
        Ok(Time::changed(&self.0.as_file().metadata()?))
    }

    /// The scopes of the other commands that run in `root`, each with when it started.
    pub(crate) fn others(&self, root: &Path) -> Vec<(Scope, Time)> {
        let scope = |path: PathBuf| {
            let file = File::open(&path).ok().filter(|_| path != self.0.path())?;
            let (tree, scope): (String, _) = serde_json::from_reader(BufReader::new(&file)).ok()?;
            if file.try_lock_shared().is_ok() {
                // A presence is locked before it is written. One that has content and no lock was
                // left by a command that has been killed.
                let _ = fs::remove_file(path);
                return None;
            }
            (tree == root.to_string_lossy())
                .then_some((scope, Time::changed(&file.metadata().ok()?)))
        };
        let entries = self.0.path().parent().and_then(|dir| fs::read_dir(dir).ok());
        entries.into_iter().flatten().flatten().filter_map(|entry| scope(entry.path())).collect()
    }
}
