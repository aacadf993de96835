//! Records a command that changed many files, by reading them side by side into one [`pack`].

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use shepherd_policy::Actor;
use shepherd_project::ledger::Timestamp;
use shepherd_project::{Project, folder_of};
use shepherd_sandbox::in_parallel;

use super::archive::{Archive, Content, PACKS, tree_key};
use super::changes::Versions;
use super::committed::head_of;
use super::history::{Census, Entry, History, Step, author_of, line, path_key};
use super::pack::{Draft, Key, Kind, key_of};
use super::version::Version;

/// A command that changed fewer files is recorded in a few hundredths of a second in any case.
pub(super) const MANY: usize = 500;
/// Each pack is one more place for a hook to look. A work tree with this many gets no more.
const MOST_PACKS: usize = 12;
/// A larger file gets an object of its own, which shares its blocks and is kept only once.
const LARGEST_PACKED: u64 = 32 << 10;
/// How many files a thread reads before it takes its turn to write.
const BATCH: usize = 64;

/// One file's change, ready to be written.
struct Packed {
    key: Key,
    line: Vec<u8>,
    objects: [Option<(Key, Version)>; 2],
}

/// Adds changes to one pack, from several threads.
struct Packer<'a> {
    author: Actor,
    tree: &'a Path,
    at: Timestamp,
    /// The commit that each folder is checked out from.
    heads: HashMap<&'a OsStr, Option<String>>,
    draft: Mutex<Draft>,
}

/// Records those of `files` that a pack can take, and gives the rest.
pub(super) fn record<'f>(
    archive: &mut Archive,
    tree: &Project,
    actor: &Actor,
    since: Timestamp,
    files: Vec<&'f Versions>,
) -> Result<Vec<&'f Versions>> {
    archive.remove_spent_packs()?;
    if archive.packs_of(&tree_key(tree))?.count() >= MOST_PACKS {
        return Ok(files);
    }
    // A file that was recorded during the command needs its entries compared with this change.
    let census = Census::take(archive, tree, |pack| Ok(pack.at > since))?;
    let (mut plain, mut rest) = (Vec::new(), Vec::new());
    let (mut heads, count) = (HashMap::new(), files.len());
    for file in files {
        let is_plain =
            !census.has(&file.path) || History::of(archive, tree, &file.path)?.latest() <= since;
        heads.entry(folder_of(&file.path).as_os_str()).or_insert_with(|| head_of(tree, &file.path));
        if is_plain { &mut plain } else { &mut rest }.push(file);
    }
    // A packed line counts only if it is later than the entries before it, whatever the clock does.
    let at = Timestamp::now().max(Timestamp(since.0 + 1));
    let (author, id) = (author_of(actor), tree.tree_id(tree.root()));
    let draft = Mutex::new(Draft::new(&archive.path(PACKS), &author)?);
    let packer = Packer { author, tree: &id, at, heads, draft };
    for left in in_parallel(&plain, |run| packer.add_all(run)) {
        rest.extend(left?);
    }
    if rest.len() < count {
        let draft = packer.draft.into_inner().unwrap_or_else(PoisonError::into_inner);
        archive.add_pack(draft, &tree_key(tree), at)?;
    }
    Ok(rest)
}

impl Packer<'_> {
    /// Gives the files that it has not added.
    fn add_all<'f>(&self, files: &[&'f Versions]) -> io::Result<Vec<&'f Versions>> {
        let mut left = Vec::new();
        for files in files.chunks(BATCH) {
            let read: Vec<_> = files.iter().map(|file| self.read(file)).collect();
            let mut draft = self.draft.lock().unwrap_or_else(PoisonError::into_inner);
            for (file, packed) in files.iter().zip(&read) {
                let Some(Packed { key, line, objects }) = packed else {
                    left.push(*file);
                    continue;
                };
                draft.add(Kind::Line, *key, line)?;
                for (key, version) in objects.iter().flatten() {
                    draft.add(Kind::Object, *key, version.bytes())?;
                }
            }
        }
        Ok(left)
    }

    /// None if a version is large or cannot be read, or if nothing has changed.
    fn read(&self, file: &Versions) -> Option<Packed> {
        let read = |place: Option<&Path>| {
            let version = match place {
                Some(place) => Version::if_small(place, LARGEST_PACKED)?,
                None => Version::Absent,
            };
            let content = Content::of(&version);
            Some((content.object().and_then(key_of).map(|key| (key, version)), content))
        };
        let ((old, before), (new, after)) =
            (read(file.before.as_deref())?, read(file.after.as_deref())?);
        let entry = Entry {
            author: self.author.clone(),
            tree: self.tree.into(),
            path: file.path.clone(),
            at: self.at,
            head: self.heads.get(folder_of(&file.path).as_os_str())?.clone(),
            step: (before != after).then_some(Step::Change { before, after, uncertain: false })?,
        };
        Some(Packed { key: path_key(&file.path), line: line(&entry).ok()?, objects: [old, new] })
    }
}
