//! Extended attributes: the marks that an overlay leaves in its upper layer, and a file's own.

use std::path::Path;

use rustix::fs::{XattrFlags, lgetxattr, llistxattr, lremovexattr, lsetxattr};
use walkdir::WalkDir;

/// Marks a folder that hides the real one of the same name.
const OPAQUE: &str = "user.overlay.opaque";
/// Marks an entry that began as a copy of a real one.
const ORIGIN: &str = "user.overlay.origin";
/// Marks a folder that holds such copies.
const IMPURE: &str = "user.overlay.impure";
/// The most that Linux allows for a value, or for a list of names.
const LONGEST: usize = 1 << 16;

fn mark(path: &Path, name: &str) -> Option<u8> {
    let mut value = [0; 256];
    lgetxattr(path, name, &mut value[..]).ok().map(|_| value[0])
}

/// Whether the file system can hold the marks. Without them an overlay mounts, but then fails to
/// remove a folder.
#[cfg(target_os = "linux")]
pub(crate) fn can_be_marked(folder: &Path) -> bool {
    lgetxattr(folder, OPAQUE, &mut [0u8; 1][..]) != Err(rustix::io::Errno::OPNOTSUPP)
}

pub(crate) fn is_opaque(stored: &Path) -> bool {
    mark(stored, OPAQUE) == Some(b'y')
}

/// Whether a stored entry began as a copy of a real one, rather than being made by the command.
pub fn is_copy(stored: &Path) -> bool {
    mark(stored, ORIGIN).is_some()
}

/// Takes the overlay's own marks off an entry that has left its layer.
pub(crate) fn unmark(path: &Path) {
    for mark in [OPAQUE, ORIGIN, IMPURE] {
        // Usually it has none, and one that stays does no harm.
        let _ = lremovexattr(path, mark);
    }
}

/// The same, for all that is beneath `folder`.
pub(crate) fn unmark_beneath(folder: &Path) {
    WalkDir::new(folder).into_iter().flatten().for_each(|entry| unmark(entry.path()));
}

/// The names and values of the attributes that a user has set.
fn own(path: &Path) -> Vec<(Vec<u8>, Vec<u8>)> {
    let read = |get: &dyn Fn(&mut [u8]) -> rustix::io::Result<usize>| {
        let mut bytes = [0; LONGEST];
        let length = get(&mut bytes).ok()?;
        Some(bytes[..length].to_vec())
    };
    let names = read(&|list| llistxattr(path, list)).unwrap_or_default();
    names
        .split(|byte| *byte == 0)
        .filter(|name| name.starts_with(b"user.") && !name.starts_with(b"user.overlay."))
        .filter_map(|name| Some((name.to_vec(), read(&|value| lgetxattr(path, name, value))?)))
        .collect()
}

/// Whether `stored` has an attribute that `real` lacks. The reverse says nothing, since not every
/// copy in a view has them.
pub(crate) fn adds_attributes(stored: &Path, real: &Path) -> bool {
    own(stored).iter().any(|attribute| !own(real).contains(attribute))
}

/// As with `cp -a`, a file system that has no attributes is no error.
pub(crate) fn copy_attributes(from: &Path, to: &Path) {
    for (name, value) in own(from) {
        let _ = lsetxattr(to, &name[..], &value, XattrFlags::empty());
    }
}
