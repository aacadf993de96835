//! The folders in which packages are put together, and the one that they end in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cargo::{root, run};
use crate::js;

pub(super) fn dist_folder() -> Result<PathBuf> {
    let dist = root().join("target/dist");
    fs::create_dir_all(&dist)?;
    Ok(dist)
}

/// A staging folder that holds only the licence.
pub(super) fn stage(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/staging").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    fs::copy(root().join("LICENSE"), folder.join("LICENSE"))?;
    Ok(folder)
}

/// Packs staged npm packages into the folder of results.
pub(super) fn npm_pack(folders: &[PathBuf]) -> Result<()> {
    run(js::npm()
        .args(["pack", "--silent", "--pack-destination"])
        .arg(dist_folder()?)
        .args(folders))
}

/// Copies a program, which anyone may then run whatever its mode was.
pub(super) fn copy_program(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.with_file_name(""))?;
    fs::copy(from, to)?;
    Ok(fs::set_permissions(to, fs::Permissions::from_mode(0o755))?)
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    for file in files(from)? {
        let copy = to.join(file.strip_prefix(from)?);
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}

/// The files at or beneath `path`, in order.
pub(super) fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(path)? {
        found.extend(files(&entry?.path())?);
    }
    found.sort();
    Ok(found)
}
