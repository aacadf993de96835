//! Reading and writing the files of a variant.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail, ensure};
use shepherd_contract::challenge::{Edits, FileKind, FileVersion};
use shepherd_sandbox::remove_tree;

/// A variant's files are held in memory.
const MAX_BYTES: u64 = 64 << 20;

/// The file or symlink at `path`, if there is anything.
pub(crate) fn read_version(path: &Path) -> Result<Option<FileVersion>> {
    let Ok(found) = path.symlink_metadata() else { return Ok(None) };
    ensure!(found.len() <= MAX_BYTES, "{} is over {} MiB", path.display(), MAX_BYTES >> 20);
    let (kind, bytes) = match found.permissions().mode() & 0o100 {
        _ if found.is_symlink() => {
            (FileKind::Link, fs::read_link(path)?.into_os_string().into_vec())
        }
        _ if !found.is_file() => bail!("{} is no ordinary file", path.display()),
        0 => (FileKind::Plain, fs::read(path)?),
        _ => (FileKind::Program, fs::read(path)?),
    };
    Ok(Some(FileVersion { kind, bytes }))
}

/// Puts `version` at `to`, in place of the file at `replaced`, and with a time that build tools
/// take for a change: Python compares only whole seconds, and others want a later time than that of
/// their last build.
pub(super) fn write(to: &Path, version: Option<&FileVersion>, replaced: &Path) -> io::Result<()> {
    let before = replaced.symlink_metadata().and_then(|found| found.modified());
    let time = before.map_or(SystemTime::UNIX_EPOCH, |time| time + Duration::from_secs(1));
    if to.symlink_metadata().is_ok() {
        fs::remove_file(to)?;
    }
    let Some(FileVersion { kind, bytes }) = version else { return Ok(()) };
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mode = match kind {
        FileKind::Link => return symlink(OsStr::from_bytes(bytes), to),
        FileKind::Program => 0o755,
        FileKind::Plain => 0o644,
    };
    let mut file = File::create(to)?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(mode))?;
    file.set_modified(time.max(SystemTime::now()))
}

/// Lays `edits` out in `folder` for the driver, which makes them inside the view.
pub(super) fn lay_out(root: &Path, edits: &Edits, folder: &Path) -> Result<()> {
    remove_tree(folder)?;
    fs::create_dir_all(folder.join("files"))?;
    for (path, version) in edits {
        write(&folder.join("files").join(path), version.as_ref(), &root.join(path))?;
    }
    let paths: String = edits.keys().flat_map(|path| [path.as_str(), "\0"]).collect();
    Ok(fs::write(folder.join("paths"), paths)?)
}
