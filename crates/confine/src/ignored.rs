//! Asks git which paths are untracked and ignored.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use shepherd_project::Git;

/// A path relative to the root, which need not exist, and whether it is a folder.
pub(crate) type Query<'a> = (&'a Path, bool);

/// The records of git's `-z` output.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

pub(crate) fn as_path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

/// Those of `queries` that the ignore rules match and that are not, and do not hold, a tracked
/// file.
/// A path in a submodule goes by the submodule's rules.
pub(crate) fn untracked_and_ignored(root: &Path, queries: &[Query]) -> Result<HashSet<PathBuf>> {
    if queries.is_empty() {
        return Ok(HashSet::new());
    }
    let index = Git::new(root).query(&["ls-files", "-z", "--stage"], &[])?;
    let (mut tracked, mut submodules) = (BTreeSet::new(), BTreeMap::new());
    for record in records(&index) {
        let Some(path) = record.splitn(2, |byte| *byte == b'\t').nth(1) else { continue };
        tracked.insert(path);
        if record.starts_with(b"160000") {
            submodules.insert(as_path(path), Vec::new());
        }
    }
    let mut asked = Vec::new();
    for &(path, folder) in queries {
        let inside = submodules.iter_mut().find(|(at, _)| path != **at && path.starts_with(at));
        if let Some((at, inner)) = inside {
            inner.push((path.strip_prefix(at)?, folder));
        } else if !holds_tracked(&tracked, path) {
            asked.push((path, question(root, path, folder)));
        }
    }
    let mut found = ignored(root, &asked)?;
    for (at, inner) in submodules.iter().filter(|(at, _)| root.join(at).join(".git").exists()) {
        found
            .extend(untracked_and_ignored(&root.join(at), inner)?.iter().map(|path| at.join(path)));
    }
    Ok(found)
}

fn holds_tracked(tracked: &BTreeSet<&[u8]>, path: &Path) -> bool {
    let name = path.as_os_str().as_bytes();
    let folder = [name, b"/"].concat();
    tracked.contains(name)
        || tracked.range(folder.as_slice()..).next().is_some_and(|next| next.starts_with(&folder))
}

/// The path as `check-ignore` takes it. That refuses a path through a symlink, which happens when a
/// command has put a folder in a link's place; the link then answers for all beneath it.
fn question(root: &Path, path: &Path, folder: bool) -> Vec<u8> {
    let link = path.ancestors().filter(|part| root.join(part).is_symlink()).last();
    let end: &[u8] = if folder && link.is_none() { b"/" } else { b"" };
    // The leading `./` keeps a name that starts with a colon from being read as a pathspec's magic.
    [b"./", link.unwrap_or(path).as_os_str().as_bytes(), end].concat()
}

fn ignored(root: &Path, asked: &[(&Path, Vec<u8>)]) -> Result<HashSet<PathBuf>> {
    if asked.is_empty() {
        return Ok(HashSet::new());
    }
    let input: Vec<u8> =
        asked.iter().flat_map(|(_, text)| text.iter().chain(&[0])).copied().collect();
    let output = Git::new(root).query(&["check-ignore", "--no-index", "-z", "--stdin"], &input)?;
    let matched: HashSet<&[u8]> = records(&output).collect();
    let found = asked.iter().filter(|(_, text)| matched.contains(text.as_slice()));
    Ok(found.map(|(path, _)| path.to_path_buf()).collect())
}
