//! What a work tree holds, found without writing to `.git`, which a sandbox may keep read-only.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use shepherd_policy::{RepoPath, Scope};
use shepherd_project::Git;

/// Paths, each with a hash of what is there.
pub(crate) type Files = BTreeMap<String, String>;

pub(crate) fn hashed(root: &Path, paths: impl IntoIterator<Item = String>) -> Result<Files> {
    let entry = |path: String| {
        let files = Git::new(root).files_called(&path);
        let hash: io::Result<String> = files.iter().map(|file| hash(file)).collect();
        let hash = hash.with_context(|| format!("{path} cannot be read"))?;
        Ok((path, hash))
    };
    paths.into_iter().map(entry).collect()
}

fn hash(path: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_file() => {
            hasher.update(if found.permissions().mode() & 0o100 == 0 { "-" } else { "x" });
            io::copy(&mut fs::File::open(path)?, &mut hasher)?;
        }
        Ok(found) if found.is_symlink() => {
            hasher.update([b"l", fs::read_link(path)?.as_os_str().as_bytes()].concat());
        }
        Ok(_) => hasher.update("d"),
        Err(_) => {}
    }
    Ok(hex::encode(hasher.finalize()))
}

/// One hash of `files`, and of the terms that they are judged on.
pub(crate) fn digest<'a>(
    terms: &str,
    files: impl IntoIterator<Item = (&'a String, &'a String)>,
) -> String {
    let mut hasher = Sha256::new_with_prefix(terms);
    for (path, hash) in files {
        hasher.update(["\0", path, "\0", hash].concat());
    }
    hex::encode(hasher.finalize())
}

pub(crate) fn within(scope: &Scope, path: &str) -> bool {
    RepoPath::new(path).is_ok_and(|path| scope.contains(&path))
}
