//! Asks git which paths are untracked and ignored.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::gitignore::Gitignore;
use shepherd_contract::layout::{CHANGES, Format, Location, SPECS};
use shepherd_policy::Harness;
use shepherd_project::Git;
use shepherd_project::layout::HOME;

/// Where skills go that any host may read.
const SHARED_SKILLS: &str = ".agents";

/// A path relative to the root, which need not exist, and what is asked of it.
pub(crate) type Query<'a> = (&'a Path, Ask);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ask {
    File,
    Folder,
    /// A folder, and whatever may be put in it.
    Whole,
    /// Only whether it is untracked: a staged rule, which git cannot see, ignores it.
    Untracked,
}

/// Whether a path, relative to the root, is judged like a tracked one even if git ignores it:
/// Shepherd's own files, the plans, and the hosts' folders, where the roles' prompts are.
pub(crate) fn is_never_excused(path: &Path) -> bool {
    never_excused().any(|folder| path.starts_with(folder))
        || path
            .to_str()
            .is_some_and(|it| it.ends_with(".md") && Location::of(it).format() != Format::Checklist)
}

/// The folders that hold most of those paths.
pub(crate) fn never_excused() -> impl Iterator<Item = &'static str> {
    let hosts = Harness::ALL.iter().map(|harness| shepherd_hosts::host(*harness).files.folder);
    hosts.chain([HOME, SHARED_SKILLS, CHANGES, SPECS])
}

/// The records of git's `-z` output.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

/// The git command whose output [`index_entries`] reads.
pub(crate) const LIST_INDEX: [&str; 4] = ["ls-files", "-z", "--stage", "-v"];

pub(crate) struct IndexEntry<'a> {
    /// `H` for an ordinary one.
    pub(crate) tag: &'a str,
    pub(crate) mode: &'a str,
    pub(crate) object: &'a str,
    pub(crate) path: &'a Path,
}

impl IndexEntry<'_> {
    pub(crate) fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }
}

pub(crate) fn index_entries(output: &[u8]) -> impl Iterator<Item = IndexEntry<'_>> {
    records(output).filter_map(|record| {
        let (about, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
        let mut fields = str::from_utf8(about).ok()?.split(' ');
        let (tag, mode, object) = (fields.next()?, fields.next()?, fields.next()?);
        Some(IndexEntry { tag, mode, object, path: as_path(&path[1..]) })
    })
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
    let index = Git::new(root).query(&LIST_INDEX, &[])?;
    let tracked: BTreeSet<_> =
        index_entries(&index).map(|it| it.path.as_os_str().as_bytes()).collect();
    let submodules = index_entries(&index).filter(IndexEntry::is_submodule);
    let mut submodules: BTreeMap<_, _> = submodules.map(|it| (it.path, Vec::new())).collect();
    let (mut asked, mut found) = (Vec::new(), HashSet::new());
    let mut is_link = HashMap::new();
    for &(path, ask) in queries {
        let inside = submodules.iter_mut().find(|(at, _)| path != **at && path.starts_with(at));
        if let Some((at, inner)) = inside {
            inner.push((path.strip_prefix(at)?, ask));
        } else if holds_tracked(&tracked, path) {
            continue;
        } else if ask == Ask::Untracked {
            found.insert(path.to_owned());
        } else {
            asked.push(((path, ask), question(root, path, ask != Ask::File, &mut is_link)));
        }
    }
    found.extend(ignored(root, &asked)?);
    for (at, inner) in submodules.iter().filter(|(at, _)| root.join(at).join(".git").exists()) {
        let inner = untracked_and_ignored(&root.join(at), inner)?;
        found.extend(inner.iter().map(|path| at.join(path)));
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
/// `is_link` has the folders that were looked at for earlier paths.
fn question<'p>(
    root: &Path,
    path: &'p Path,
    folder: bool,
    is_link: &mut HashMap<&'p OsStr, bool>,
) -> Vec<u8> {
    let look = |part: &&'p Path| {
        *is_link.entry(part.as_os_str()).or_insert_with(|| root.join(part).is_symlink())
    };
    // A file's own name is asked about in the same way whether it is a link or not.
    let link = path.ancestors().skip(usize::from(!folder)).filter(look).last();
    let end: &[u8] = if folder && link.is_none() { b"/" } else { b"" };
    // The leading `./` keeps a name that starts with a colon from being read as a pathspec's magic.
    [b"./", link.unwrap_or(path).as_os_str().as_bytes(), end].concat()
}

fn ignored(root: &Path, asked: &[(Query, Vec<u8>)]) -> Result<HashSet<PathBuf>> {
    if asked.is_empty() {
        return Ok(HashSet::new());
    }
    let input: Vec<u8> =
        asked.iter().flat_map(|(_, text)| text.iter().chain(&[0])).copied().collect();
    let output = Git::new(root).query(&["check-ignore", "--no-index", "-vz", "--stdin"], &input)?;
    let fields: Vec<_> = output.split(|byte| *byte == 0).collect();
    let rules: HashMap<_, _> = fields
        .as_chunks()
        .0
        .iter()
        .filter(|[_, _, rule, _]| !rule.starts_with(b"!"))
        .map(|[source, _, rule, text]| (*text, (as_path(source), *rule)))
        .collect();
    let found = asked.iter().filter(|((path, ask), text)| {
        rules.get(text.as_slice()).is_some_and(|(source, rule)| {
            *ask != Ask::Whole || !has_exceptions(root, path, source, rule)
        })
    });
    Ok(found.map(|((path, _), _)| path.to_path_buf()).collect())
}

/// Git says that `target/*` ignores the folder, although `!target/keep` can then take a file back.
fn has_exceptions(root: &Path, folder: &Path, source: &Path, rule: &[u8]) -> bool {
    let last = rule.rsplit(|byte| *byte == b'/').find(|name| !name.is_empty());
    if !last.is_some_and(|name| name.iter().all(|byte| *byte == b'*')) {
        return false;
    }
    let files = folder.ancestors().map(|above| above.join(".gitignore")).chain([source.into()]);
    // A `.gitignore` inside the folder overrides those above it, so their exceptions then do not
    // count.
    files
        .filter(|file| file.starts_with(folder) || !source.starts_with(folder))
        .any(|file| rules_in(&root.join(file)).num_whitelists() > 0)
}

/// Whether a folder has a `.gitignore` that ignores all in it, as many tools put in one that they
/// make.
pub(crate) fn ignores_itself(folder: &Path) -> bool {
    let rules = rules_in(&folder.join(".gitignore"));
    let rule = rules.matched("any name", false).inner().map(|rule| rule.original());
    rules.num_whitelists() == 0 && rule == Some("*")
}

/// Git follows no symlink to a `.gitignore`.
fn rules_in(file: &Path) -> Gitignore {
    let is_file = file.symlink_metadata().is_ok_and(|found| found.is_file());
    if is_file { Gitignore::new(file).0 } else { Gitignore::empty() }
}
