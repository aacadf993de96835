//! Names a file that a process reached through mounts of its own, such as a sandbox's.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags, StatxFlags, openat, statx};

use super::caller::{Caller, Miss};
use super::resolve::is_same;

/// A line of `mountinfo`.
#[derive(Debug, PartialEq, Eq)]
struct Mount<'a> {
    id: &'a [u8],
    device: &'a [u8],
    /// The folder of the file system that is mounted.
    source: PathBuf,
    point: PathBuf,
}

/// The supervisor's name for `file`, which the caller knows as `name`.
pub(super) fn translate(
    caller: &mut Caller,
    file: &File,
    metadata: &Metadata,
    name: &Path,
) -> Result<PathBuf, Miss> {
    let is_it = |path: &Path| path.symlink_metadata().is_ok_and(|found| is_same(&found, metadata));
    let id = statx(file, c"", AtFlags::EMPTY_PATH, StatxFlags::MNT_ID)
        .map_err(|_| Miss::Unreadable)?
        .stx_mnt_id
        .to_string();
    let ours = fs::read("/proc/self/mountinfo").map_err(|_| Miss::Unreadable)?;
    if parse(&ours).any(|mount| mount.id == id.as_bytes()) {
        return Ok(name.to_owned());
    }
    let mut theirs = Vec::new();
    let flags = OFlags::RDONLY | OFlags::CLOEXEC;
    let listing = caller.in_folder(|folder| openat(folder, c"mountinfo", flags, Mode::empty()));
    listing
        .ok()
        .and_then(|it| File::from(it).read_to_end(&mut theirs).ok())
        .ok_or(Miss::Unreadable)?;
    // A process that has changed its root is not told of the mount that holds that root.
    let Some(mount) = parse(&theirs).find(|mount| mount.id == id.as_bytes()) else {
        return is_it(name).then(|| name.to_owned()).ok_or(Miss::Unreadable);
    };
    let mut candidates = parse(&ours).filter(|ours| ours.device == mount.device).peekable();
    candidates.peek().ok_or(Miss::Harmless)?;
    // The mount point is given from the caller's root, and the name is not, so each end of the name
    // is tried as the part beneath the mount.
    let ends = || name.ancestors().filter_map(|start| name.strip_prefix(start).ok());
    let names_under = |ours: Mount| {
        let name_of = |end: &Path| {
            let inner = mount.source.join(end);
            Some(ours.point.join(inner.strip_prefix(&ours.source).ok()?).components().collect())
        };
        ends().filter_map(name_of).collect::<Vec<PathBuf>>()
    };
    let is_plain =
        |path: &Path| path.parent().is_none_or(|it| it.canonicalize().is_ok_and(|real| real == it));
    let mut found: Vec<_> =
        candidates.flat_map(names_under).filter(|path| is_it(path) && is_plain(path)).collect();
    // Of several names for one folder, the caller's own is the likeliest to be the work tree's.
    found.sort_by_key(|path| path != name);
    found.into_iter().next().ok_or(Miss::Unreadable)
}

fn parse(listing: &[u8]) -> impl Iterator<Item = Mount<'_>> {
    listing.split(|byte| *byte == b'\n').filter_map(|line| {
        let mut fields = line.split(|byte| *byte == b' ');
        let (id, device) = (fields.next()?, fields.nth(1)?);
        Some(Mount {
            id,
            device,
            source: unescape(fields.next()?),
            point: unescape(fields.next()?),
        })
    })
}

/// The kernel writes white space and backslashes as a backslash and three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut pieces = field.split(|byte| *byte == b'\\');
    let mut path = pieces.next().unwrap_or_default().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(3)) {
        path.push(digits.iter().fold(0, |byte: u8, digit| byte << 3 | digit & 7));
        path.extend(rest);
    }
    OsString::from_vec(path).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_names_are_read_back() {
        let listing = b"36 35 98:0 /a\\040b /c\\134d rw master:1 - ext4 /dev/root rw\n";
        let mount =
            Mount { id: b"36", device: b"98:0", source: "/a b".into(), point: "/c\\d".into() };
        assert_eq!(parse(listing).collect::<Vec<_>>(), [mount]);
    }
}
