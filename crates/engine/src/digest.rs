//! Hashing what is at a path. Tasks and runs store their digests, each in an encoding of its own,
//! so neither encoding may change.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use sha2::{Digest, Sha256};

/// The SHA-256 of `prefix`, followed by a file's content or a symlink's target.
pub(crate) fn of_entry(prefix: &str, path: &Path) -> io::Result<[u8; 32]> {
    let (mut hasher, found) = (Sha256::new_with_prefix(prefix), path.symlink_metadata());
    if found.as_ref().is_ok_and(Metadata::is_symlink) {
        hasher.update(fs::read_link(path)?.as_os_str().as_bytes());
    } else if found.is_ok_and(|found| found.is_file()) {
        io::copy(&mut File::open(path)?, &mut hasher)?;
    }
    Ok(hasher.finalize().into())
}

/// The SHA-256 of some texts, one after another, in hex.
pub(crate) fn of_texts<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    hex::encode(texts.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize())
}

/// The digest in a task's baseline and evidence: `KIND:HASH`.
pub(crate) fn for_task(path: &Path) -> String {
    let Ok(found) = path.symlink_metadata() else { return "absent".into() };
    let Some(kind) = kind(&found, ["link", "file", "program"]) else { return "other".into() };
    match of_entry("", path) {
        Ok(hash) => format!("{kind}:{}", hex::encode(hash)),
        Err(_) => format!("unreadable:{}:{}.{}", found.size(), found.ctime(), found.ctime_nsec()),
    }
}

/// The digest in a run's reviews: one hash of the kind and the content.
pub(crate) fn for_review(path: &Path) -> io::Result<String> {
    let found = path.symlink_metadata();
    let kind = found.map_or("", |found| kind(&found, ["l", "-", "x"]).unwrap_or("d"));
    of_entry(kind, path).map(hex::encode)
}

fn kind<'a>(found: &Metadata, [link, file, program]: [&'a str; 3]) -> Option<&'a str> {
    let regular = if found.mode() & 0o100 == 0 { file } else { program };
    found.is_symlink().then_some(link).or(found.is_file().then_some(regular))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_encodings_stay_as_released() {
        let dir = tempfile::tempdir().unwrap();
        let [file, link, absent] = ["file", "link", "absent"].map(|name| dir.path().join(name));
        fs::write(&file, "abc").unwrap();
        std::os::unix::fs::symlink("abc", &link).unwrap();
        let abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(of_texts(["a", "bc"]), abc);
        let paths = [&file, &link, &absent, dir.path()];
        let named = [&format!("file:{abc}"), &format!("link:{abc}"), "absent", "other"];
        assert_eq!(paths.map(for_task), named);
        let hashed = ["-abc", "labc", "", "d"].map(|text| of_texts([text]));
        assert_eq!(paths.map(|path| for_review(path).unwrap()), hashed);
    }
}
