//! How audited commands that run at once learn of each other.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_policy::Scope;

use crate::confine::terms::Bounds;

/// A file that tells other audits of a running command's scope. It counts while it is locked.
pub(crate) struct Presence {
    path: PathBuf,
    _lock: File,
}

impl Presence {
    pub(crate) fn announce(bounds: &Bounds) -> Result<Self> {
        let dir = bounds.project.state_dir().join("audits");
        fs::create_dir_all(&dir)?;
        let path = dir.join(hex::encode(shepherd_project::random::<8>()?));
        let mut file = File::create(&path)?;
        file.lock()?;
        file.write_all(&serde_json::to_vec(&(
            bounds.root().to_string_lossy(),
            &bounds.terms.scope,
        ))?)?;
        Ok(Self { path, _lock: file })
    }

    pub(crate) fn others(&self, root: &Path) -> Vec<Scope> {
        let scope = |path: PathBuf| {
            let file = File::open(&path).ok()?;
            let (tree, scope): (String, Scope) =
                serde_json::from_reader(std::io::BufReader::new(&file)).ok()?;
            if file.try_lock_shared().is_ok() {
                // A presence is locked before it is written. One that has content and no lock was
                // left by a command that has been killed.
                let _ = fs::remove_file(path);
                return None;
            }
            (tree == root.to_string_lossy()).then_some(scope)
        };
        let entries = self
            .path
            .parent()
            .and_then(|dir| fs::read_dir(dir).ok())
            .into_iter()
            .flatten()
            .flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| *path != self.path)
            .filter_map(scope)
            .collect()
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
