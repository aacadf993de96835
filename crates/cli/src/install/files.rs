//! Reading and replacing files that belong to the user.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use shepherd_sandbox::AtomicWrite;

/// No settings file or prompt comes near this size.
const MAX_BYTES: u64 = 16 << 20;

/// The text of a file, or `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<String>> {
    let attempt = || -> Result<Option<String>> {
        let metadata = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        ensure!(metadata.is_file(), "it is not a regular file");
        ensure!(metadata.len() <= MAX_BYTES, "it is over {} MiB", MAX_BYTES >> 20);
        Ok(Some(fs::read_to_string(path)?))
    };
    attempt().with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, keeping its mode and any symlink to it.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    write_with_mode(path, text, 0o666)
}

/// Like [`write`], with the `mode` that a new file gets.
pub(crate) fn write_with_mode(path: &Path, text: &str, mode: u32) -> Result<()> {
    let attempt = || -> Result<()> {
        let target = if path.is_symlink() {
            fs::canonicalize(path).context("it is a symlink to nothing")?
        } else {
            path.to_owned()
        };
        if fs::read(&target).is_ok_and(|bytes| bytes == text.as_bytes()) {
            return Ok(());
        }
        let folder = target.parent().context("it has no folder")?;
        // A folder on the way may be a link to one that is not there yet.
        fs::create_dir_all(shepherd_project::resolve(folder))?;
        ensure!(!target.metadata().is_ok_and(|it| it.permissions().readonly()), "it is read-only");
        Ok(AtomicWrite { new_mode: mode, sync: false }.write(&target, text.as_bytes())?)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", path.display()))
        }
        _ => Ok(()),
    }
}

/// Removes the folders between `file` and `root` that are now empty, short of any in `keep`.
pub(crate) fn prune(root: &Path, file: &Path, keep: &[PathBuf]) {
    for folder in file.ancestors().skip(1) {
        let ours = folder != root && folder.starts_with(root) && !keep.iter().any(|k| k == folder);
        if !ours || fs::remove_dir(folder).is_err() {
            return;
        }
    }
}
