//! The mounts that the host has made.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

/// The mount points strictly beneath `root`, relative to it, and whether each is read-only.
pub(super) fn beneath(root: &Path) -> io::Result<BTreeMap<PathBuf, bool>> {
    // Files in `/proc` report a size of 0, so without a buffer of some size they are read in many
    // small pieces.
    let mut table = Vec::with_capacity(16 << 10);
    File::open("/proc/self/mountinfo")?.read_to_end(&mut table)?;
    Ok(parse(&table, root))
}

/// A later line is mounted over an earlier one at the same place.
fn parse(table: &[u8], root: &Path) -> BTreeMap<PathBuf, bool> {
    let mount = |line: &[u8]| {
        let mut fields = line.split(|byte| *byte == b' ').skip(4);
        let point = unescape(fields.next()?);
        let inside = point.strip_prefix(root).ok().filter(|path| !path.as_os_str().is_empty())?;
        Some((inside.to_path_buf(), fields.next()?.starts_with(b"ro")))
    };
    table.split(|byte| *byte == b'\n').filter_map(mount).collect()
}

/// The kernel writes white space and backslashes as a backslash and three octal digits.
fn unescape(mut field: &[u8]) -> PathBuf {
    let mut bytes = Vec::with_capacity(field.len());
    loop {
        field = match field {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                bytes.push((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'));
                rest
            }
            [byte, rest @ ..] => {
                bytes.push(*byte);
                rest
            }
            [] => return OsString::from_vec(bytes).into(),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_topmost_mount_at_each_place_beneath_the_root() {
        let table = b"1 0 8:1 / /my\\040app rw - ext4 /dev/a rw\n\
            2 1 8:1 / /my\\040app/.git rw,nosuid - ext4 /dev/a rw\n\
            3 2 8:1 / /my\\040app/.git ro,nosuid - ext4 /dev/a rw\n\
            4 1 0:9 / /my\\040app/a\\134b rw - tmpfs none rw\n\
            5 0 0:9 / /my\\040apple rw - tmpfs none rw\n";
        let expected = BTreeMap::from([(".git".into(), true), ("a\\b".into(), false)]);
        assert_eq!(parse(table, Path::new("/my app")), expected);
    }
}
