//! What a work tree's uncommitted files hold, for comparing before and after a command.
//!
//! Git has every other file, so only these are read and kept.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_project::{FileStamp, Project};
use shepherd_sandbox::path_format;

use super::archive::{Archive, Content, LISTINGS, in_folder, tree_key};
use super::changes::{Observed, is_recordable};
use super::committed::Committed;
use super::version::{LARGEST_KEPT, is_behind_link};

/// With more tracked files than this, two listings would add over half a second to a command.
const MOST_TRACKED: u32 = 100_000;
/// Below this many, a slow listing is put down to a busy machine.
const FEWEST_TIMED: u32 = 10_000;
const LONGEST_LISTING: Duration = Duration::from_millis(250);
/// With more uncommitted files or new bytes than these, a listing is given up.
const MOST_LISTED: usize = 5_000;
const MOST_READ: u64 = 256 << 20;
/// How long a work tree that has proved too slow is left alone.
const RESPITE: Duration = Duration::from_secs(60 * 60);

/// The uncommitted files of a work tree at one moment.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Listing {
    head: Option<String>,
    files: Vec<Listed>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Listed {
    #[serde(with = "path_format")]
    path: PathBuf,
    /// While the file has this stamp, it need not be read again.
    stamp: Option<FileStamp>,
    content: Content,
}

/// Whether `tree` is too large for the commands that run unconfined there to be compared.
pub fn is_too_large_to_compare(tree: &Project) -> bool {
    let found_slow = slow_marker(tree).metadata().and_then(|found| found.modified());
    tracked_files(tree) > MOST_TRACKED
        || found_slow.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < RESPITE))
}

fn slow_marker(tree: &Project) -> PathBuf {
    Archive::read(tree).path(LISTINGS).join(format!("{}.slow", tree_key(tree)))
}

/// The number of entries, which follows the signature and the version in git's index.
fn tracked_files(tree: &Project) -> u32 {
    let mut header = [0; 12];
    let read =
        File::open(tree.git_dir().join("index")).and_then(|mut it| it.read_exact(&mut header));
    read.map_or(0, |()| u32::from_be_bytes([header[8], header[9], header[10], header[11]]))
}

/// The paths that git lists as changed or untracked.
pub(super) fn uncommitted_paths(tree: &Project) -> Result<BTreeSet<PathBuf>> {
    let args = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all"];
    let (started, status) = (Instant::now(), tree.git().bytes(args)?);
    if started.elapsed() > LONGEST_LISTING && tracked_files(tree) >= FEWEST_TIMED {
        mark_slow(tree);
    }
    let paths = status.split(|byte| *byte == 0).filter_map(|record| record.get(3..));
    Ok(paths
        .map(|path| PathBuf::from(OsStr::from_bytes(path)))
        .filter(|it| is_recordable(it))
        .collect())
}

fn mark_slow(tree: &Project) {
    let marker = slow_marker(tree);
    in_folder(&marker, || fs::write(&marker, "slow")).ok();
}

impl Listing {
    /// Keeps what `paths` hold, unless that is too much.
    pub(super) fn take(
        archive: &Archive,
        tree: &Project,
        paths: BTreeSet<PathBuf>,
    ) -> Result<Option<Self>> {
        let cache = archive.path(LISTINGS).join(tree_key(tree));
        let earlier = Self::read(&cache).map(|it| it.files).unwrap_or_default();
        let earlier: HashMap<_, _> = earlier.iter().map(|it| (&*it.path, it)).collect();
        let (mut files, mut room, now) = (Vec::new(), MOST_READ, SystemTime::now());
        let is_too_many = paths.len() > MOST_LISTED;
        for path in paths {
            let full = tree.root().join(&path);
            let found =
                full.symlink_metadata().ok().filter(|_| !is_behind_link(tree.root(), &path));
            let stamp = found.as_ref().filter(|it| it.is_file()).map(|_| FileStamp::of(&full));
            let known = earlier.get(&*path).filter(|it| stamp.is_some() && it.stamp == stamp);
            let size = found
                .as_ref()
                .map(|it| it.len())
                .filter(|it| known.is_none() && *it <= LARGEST_KEPT);
            let Some(left) = room.checked_sub(size.unwrap_or(0)).filter(|_| !is_too_many) else {
                mark_slow(tree);
                return Ok(None);
            };
            let content = match (known, found) {
                (Some(known), _) => known.content.clone(),
                (None, None) => Content::Absent,
                (None, Some(_)) => match archive.keep_file(&full) {
                    Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => continue,
                    kept => kept?,
                },
            };
            files.push(Listed { path, stamp: stamp.filter(|it| it.is_settled_at(now)), content });
            room = left;
        }
        let listing = Self { head: tree.head(), files };
        if room < MOST_READ {
            let json = serde_json::to_vec(&listing)?;
            in_folder(&cache, || fs::write(&cache, &json))?;
        }
        Ok(Some(listing))
    }

    pub(super) fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &str> {
        self.files.iter().filter_map(|file| file.content.object())
    }

    /// What has changed since this listing, and since the command `started`. `paths` are those that
    /// are uncommitted now. A file that was as committed both times is left out, so a change of
    /// branch is nobody's work.
    pub(super) fn changes(
        &self,
        archive: &Archive,
        tree: &Project,
        mut paths: BTreeSet<PathBuf>,
        started: SystemTime,
    ) -> Result<Vec<Observed>> {
        let before: HashMap<_, _> = self.files.iter().map(|it| (&*it.path, &it.content)).collect();
        paths.extend(self.files.iter().map(|file| file.path.clone()));
        let Some(Self { mut files, .. }) = Self::take(archive, tree, paths)? else {
            return Ok(Vec::new());
        };
        // A file is older than the command only if its parent folders are too: renaming a folder
        // does not touch the files in it.
        let is_older = |file: &Listed| {
            let mut parts = file.path.ancestors().filter(|part| *part != Path::new(""));
            file.stamp.is_some()
                && parts.all(|it| FileStamp::of(&tree.root().join(it)).is_settled_at(started))
        };
        files.retain(|file| before.get(&*file.path) != Some(&&file.content) && !is_older(file));
        let head = self.head.as_deref();
        let were_clean = files.iter().filter(|file| !before.contains_key(&*file.path));
        let committed =
            Committed::read(tree, were_clean.filter_map(|it| Some((head?, &*it.path))))?;
        let mut changes = Vec::new();
        for Listed { path, content: after, .. } in files {
            let before = match (before.get(&*path), committed.get(head, &path)) {
                (Some(content), _) => (*content).clone(),
                (None, Some(version)) => archive.keep(version)?,
                (None, None) => continue,
            };
            changes.push(Observed {
                path,
                head: self.head.clone(),
                before,
                after,
                uncertain: false,
            });
        }
        Ok(changes)
    }
}
