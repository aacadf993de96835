//! Parts of a resolved path, found from its bytes.
//!
//! `Path`'s own methods allow for `.` and for needless slashes, and so take a path apart name by name.
//! A resolved path has neither, and the fence asks these things of each one that a command writes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// What follows `folder` in `path`, as `Path::strip_prefix` gives it.
pub fn beneath<'p>(path: &'p Path, folder: &Path) -> Option<&'p Path> {
    let folder = bytes(folder);
    match bytes(path).strip_prefix(folder.strip_suffix(b"/").unwrap_or(folder))? {
        [b'/', rest @ ..] | rest @ [] => Some(as_path(rest)),
        _ => None,
    }
}

/// The folder that `path` is in, as `Path::parent` gives it. The root is in itself.
pub fn folder_of(path: &Path) -> &Path {
    let path = bytes(path);
    as_path(&path[..path.iter().rposition(|byte| *byte == b'/').map_or(0, |slash| slash.max(1))])
}

/// Whether the last name of `path` is `name`.
pub fn is_called(path: &Path, name: &str) -> bool {
    matches!(bytes(path).strip_suffix(name.as_bytes()), Some([] | [.., b'/']))
}

fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_bytes()
}

fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agrees_with_the_standard_library() {
        let paths = ["/", "/a", "/ab", "/a/b", "/a/b/a", "/b/ba", "a", "a/b", "ba", "a.b/é"];
        for path in paths.map(Path::new) {
            assert_eq!(folder_of(path), path.parent().unwrap_or(path));
            assert_eq!(is_called(path, "a"), path.ends_with("a"), "{path:?}");
            for folder in paths.map(Path::new) {
                let expected = path.strip_prefix(folder).ok();
                assert_eq!(beneath(path, folder), expected, "{path:?} in {folder:?}");
            }
        }
    }
}
