//! What files hold in given commits, in the form that a checkout gives them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use shepherd_project::{Git, Project, random};

use super::version::{LARGEST_KEPT, Version};

/// With more paths than this, the whole commit is listed, to keep the command line short.
const MOST_NAMED: usize = 200;

/// The repository that tracks `path` of `tree`, if that is a submodule or another inside the tree.
pub(super) fn inner_repository(tree: &Project, path: &Path) -> Option<Project> {
    let mut folders = path.ancestors().skip(1).filter(|folder| *folder != Path::new(""));
    folders.find_map(|folder| Project::at(&tree.root().join(folder)))
}

/// The commit that `path` of `tree` is checked out from.
pub(super) fn head_of(tree: &Project, path: &Path) -> Option<String> {
    inner_repository(tree, path).as_ref().unwrap_or(tree).head()
}

/// Versions, by commit and path.
#[derive(Default)]
pub(super) struct Committed(HashMap<(String, PathBuf), Version>);

impl Committed {
    /// Reads these paths of `tree` in these commits, with two calls of git for each commit.
    pub(super) fn read<'a>(
        tree: &Project,
        wanted: impl IntoIterator<Item = (&'a str, &'a Path)>,
    ) -> Result<Self> {
        let mut groups: BTreeMap<_, BTreeSet<&Path>> = BTreeMap::new();
        for (commit, path) in wanted {
            let inner = inner_repository(tree, path);
            let root = inner.as_ref().unwrap_or(tree).root().strip_prefix(tree.root())?;
            groups.entry((commit, root.to_owned())).or_default().insert(path.strip_prefix(root)?);
        }
        let mut found = HashMap::new();
        for ((commit, root), paths) in groups {
            let Some(mut versions) =
                read_commit(&Git::new(&tree.root().join(&root)), commit, &paths)?
            else {
                continue;
            };
            for path in paths {
                let version = versions.remove(path).unwrap_or(Version::Absent);
                found.insert((commit.to_owned(), root.join(path)), version);
            }
        }
        Ok(Self(found))
    }

    /// None if git no longer has the commit. With no commit, nothing is committed.
    pub(super) fn get(&self, commit: Option<&str>, path: &Path) -> Option<&Version> {
        commit.map_or(Some(&Version::Absent), |commit| self.0.get(&(commit.into(), path.into())))
    }
}

/// A file as `git ls-tree -l` lists it.
struct Listed<'a> {
    mode: &'a str,
    id: &'a str,
    size: u64,
    path: &'a Path,
}

impl<'a> Listed<'a> {
    fn parse(record: &'a [u8]) -> Option<Self> {
        let (fields, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
        let mut fields = str::from_utf8(fields).ok()?.split_whitespace();
        let (mode, id) = (fields.next()?, fields.nth(1)?);
        let path = Path::new(OsStr::from_bytes(&path[1..]));
        Some(Self { mode, id, size: fields.next()?.parse().ok()?, path })
    }
}

fn read_commit(
    git: &Git,
    commit: &str,
    paths: &BTreeSet<&Path>,
) -> Result<Option<HashMap<PathBuf, Version>>> {
    let named = paths.iter().map(|path| path.as_os_str()).filter(|_| paths.len() <= MOST_NAMED);
    let list =
        ["ls-tree", "-r", "-l", "-z", "--full-tree", "--end-of-options", commit].map(OsStr::new);
    let Ok(listing) = git.bytes(list.into_iter().chain(named)) else { return Ok(None) };
    let listed = listing.split(|byte| *byte == 0).filter_map(Listed::parse);
    let (large, small): (Vec<_>, Vec<_>) =
        listed.filter(|it| paths.contains(it.path)).partition(|it| it.size > LARGEST_KEPT);
    let mut found: HashMap<_, _> =
        large.iter().map(|it| (it.path.into(), Version::Large(it.id.into()))).collect();
    if small.is_empty() {
        return Ok(Some(found));
    }
    // With `--filters`, git reports each file's size before filtering. So a request for an object
    // that cannot exist follows each, and its answer marks the end.
    let absent = format!("{commit}:{}", hex::encode(random::<16>()?));
    let mut requests = Vec::new();
    for Listed { id, path, .. } in &small {
        let path =
            path.as_os_str().as_bytes().iter().map(|it| if *it == b'\n' { b'?' } else { *it });
        requests
            .extend(format!("{id} ").bytes().chain(path).chain(format!("\n{absent} x\n").bytes()));
    }
    let output = git.query(&["cat-file", "--batch", "--filters"], &requests)?;
    let (end, mut rest) = (format!("\n{absent} missing\n").into_bytes(), &output[..]);
    let ends = memchr::memmem::Finder::new(&end);
    for Listed { mode, path, .. } in small {
        let (start, stop) = memchr::memchr(b'\n', rest)
            .zip(ends.find(rest))
            .context("git's answer is cut short")?;
        let Some(bytes) = rest.get(start + 1..stop).map(<[u8]>::to_vec) else { return Ok(None) };
        let version = match mode {
            "120000" => Version::Link(bytes),
            _ => Version::File { bytes, executable: mode == "100755" },
        };
        found.insert(path.into(), version);
        rest = &rest[stop + end.len()..];
    }
    Ok(Some(found))
}
