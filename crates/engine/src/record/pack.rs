//! One file that holds a large command's part of the record.
//!
//! A changed file usually costs three files in the archive: its history, its content and its session's
//! marker. For thousands, making those takes longer than the command did. A pack holds the same lines
//! and content under the same keys, and `history` moves a file's out when it next writes to it.
//!
//! ```text
//! header    where each bucket of the index starts and the last ends: 257 offsets
//! values    side by side
//! index     a slot for each value: its key, kind, start and end. A key's first byte is its bucket.
//! ```
//!
//! Numbers take eight bytes, lowest first. A pack gets its name when it is whole. The only later
//! change is to a slot's kind, which says that its line has been moved out.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use shepherd_policy::Actor;
use shepherd_project::cached;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::if_present;

use super::archive::list;

/// The first bytes of a hash.
pub(super) type Key = [u8; KEY];

const KEY: usize = 10;
const NUMBER: usize = size_of::<u64>();
const BUCKETS: usize = 256;
const HEADER: usize = (BUCKETS + 1) * NUMBER;
const SLOT: usize = KEY + 1 + 2 * NUMBER;
/// No value or bucket is longer, and no pack. A larger number has been spoilt.
const LONGEST_READ: u64 = 16 << 20;
const LONGEST_PACK: u64 = 1 << 40;
const DRAFT: &str = "draft";
const AUTHOR: Key = [0; KEY];

/// What a value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Nothing any more.
    Moved = 0,
    /// A line of the history whose path has this key.
    Line = 1,
    /// The content whose hash starts with this key.
    Object = 2,
    /// Who made all the pack's changes, as JSON.
    Author = 3,
}

/// The key that a hash in hexadecimal starts with.
pub(super) fn key_of(hash: &str) -> Option<Key> {
    let mut key = [0; KEY];
    hex::decode_to_slice(hash.get(..2 * KEY)?, &mut key).ok().map(|()| key)
}

struct Slot {
    key: Key,
    kind: u8,
    start: u64,
    end: u64,
}

impl Slot {
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (key, rest) = bytes.split_first_chunk()?;
        let (kind, rest) = rest.split_first()?;
        Some(Self { key: *key, kind: *kind, start: number(rest, 0)?, end: number(rest, 1)? })
    }

    fn write(&self, to: &mut impl Write) -> io::Result<()> {
        let (start, end) = (self.start.to_le_bytes(), self.end.to_le_bytes());
        [&self.key[..], &[self.kind], &start, &end].iter().try_for_each(|it| to.write_all(it))
    }
}

fn number(bytes: &[u8], place: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.as_chunks().0.get(place)?))
}

/// A pack, which is opened when it is first read. What a power cut has spoilt in it counts as never
/// recorded, and any other failure to read it is an error.
pub(super) struct Pack {
    path: PathBuf,
    /// None if it has been removed, which it is once all its lines have been moved out.
    file: OnceCell<Option<File>>,
    /// The key of its work tree.
    pub(super) tree: String,
    /// The time of each of its entries.
    pub(super) at: Timestamp,
}

impl Pack {
    /// The packs in `folder`, oldest first.
    pub(super) fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let named = |name: String| {
            let (tree, at) = name.split_once('-')?;
            let (tree, at) = (tree.to_owned(), Timestamp(at.parse().ok()?));
            Some(Self { path: folder.join(name), file: OnceCell::new(), tree, at })
        };
        let mut packs: Vec<_> = list(folder)?.into_iter().filter_map(named).collect();
        packs.sort_by_key(|pack| pack.at);
        Ok(packs)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes from `start` up to `end`, or none of them if it does not have them all.
    fn read(&self, start: u64, end: u64) -> io::Result<Vec<u8>> {
        let file = cached(&self.file, || if_present(File::open(&self.path)))?;
        let length = end.saturating_sub(start);
        let (Some(file), true) = (file, length <= LONGEST_READ && end <= LONGEST_PACK) else {
            return Ok(Vec::new());
        };
        let mut bytes = vec![0; length as usize];
        match file.read_exact_at(&mut bytes, start) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(Vec::new()),
            read => read.map(|()| bytes),
        }
    }

    /// The slots of one bucket, each with its place in the file.
    fn slots(&self, bucket: u8) -> io::Result<Vec<(u64, Slot)>> {
        let place = u64::from(bucket) * NUMBER as u64;
        let bounds = self.read(place, place + 2 * NUMBER as u64)?;
        let [start, end] = [0, 1].map(|at| number(&bounds, at).unwrap_or_default());
        let index = self.read(start, end)?;
        Ok((start..end)
            .step_by(SLOT)
            .zip(index.chunks_exact(SLOT).map_while(Slot::parse))
            .collect())
    }

    fn find(&self, kind: Kind, key: &Key) -> io::Result<Option<(u64, Slot)>> {
        let mut slots = self.slots(key[0])?.into_iter();
        Ok(slots.find(|(_, slot)| slot.kind == kind as u8 && slot.key == *key))
    }

    pub(super) fn get(&self, kind: Kind, key: &Key) -> io::Result<Option<Vec<u8>>> {
        self.find(kind, key)?.map(|(_, slot)| self.read(slot.start, slot.end)).transpose()
    }

    pub(super) fn author(&self) -> io::Result<Option<Actor>> {
        Ok(self.get(Kind::Author, &AUTHOR)?.and_then(|json| serde_json::from_slice(&json).ok()))
    }

    /// The keys of the lines that have not been moved out.
    pub(super) fn line_keys(&self) -> impl Iterator<Item = io::Result<Key>> {
        let slots = (0..=u8::MAX).map(|bucket| self.slots(bucket)).flatten_ok();
        slots.filter_map_ok(|(_, slot)| (slot.kind == Kind::Line as u8).then_some(slot.key))
    }

    /// Notes that a line has been moved out.
    pub(super) fn give_up(&self, key: &Key) -> io::Result<()> {
        let Some((place, _)) = self.find(Kind::Line, key)? else { return Ok(()) };
        let file = File::options().write(true).open(&self.path)?;
        file.write_all_at(&[Kind::Moved as u8], place + KEY as u64)
    }
}

/// A pack that is being written, under the archive's lock. Dropping it discards it.
pub(super) struct Draft {
    path: PathBuf,
    file: BufWriter<File>,
    length: u64,
    slots: Vec<Slot>,
    objects: HashSet<Key>,
}

impl Draft {
    /// It takes the place of any that a killed process has left.
    pub(super) fn new(folder: &Path, author: &Actor) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join(DRAFT);
        let file = BufWriter::with_capacity(256 << 10, File::create(&path)?);
        let (length, slots, objects) = (HEADER as u64, Vec::new(), HashSet::new());
        let mut draft = Self { path, file, length, slots, objects };
        draft.file.write_all(&[0; HEADER])?;
        draft.add(Kind::Author, AUTHOR, &serde_json::to_vec(author)?)?;
        Ok(draft)
    }

    /// An object that it has already is not added again.
    pub(super) fn add(&mut self, kind: Kind, key: Key, value: &[u8]) -> io::Result<()> {
        if kind == Kind::Object && !self.objects.insert(key) {
            return Ok(());
        }
        let start = self.length;
        self.length += value.len() as u64;
        self.slots.push(Slot { key, kind: kind as u8, start, end: self.length });
        self.file.write_all(value)
    }

    /// Makes it a pack of the work tree with this key, and gives its length in bytes.
    pub(super) fn publish(mut self, tree: &str, at: Timestamp) -> io::Result<u64> {
        self.slots.sort_unstable_by_key(|slot| slot.key[0]);
        self.slots.iter().try_for_each(|slot| slot.write(&mut self.file))?;
        self.file.flush()?;
        let start_of = |bucket| {
            let earlier = self.slots.partition_point(|slot| usize::from(slot.key[0]) < bucket);
            self.length + (earlier * SLOT) as u64
        };
        let header: Vec<_> = (0..=BUCKETS).flat_map(|it| start_of(it).to_le_bytes()).collect();
        self.file.get_ref().write_all_at(&header, 0)?;
        fs::rename(&self.path, self.path.with_file_name(format!("{tree}-{}", at.0)))?;
        Ok(start_of(BUCKETS))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// Removes from `folder` the packs whose lines have all been moved out, and a draft that was left.
pub(super) fn remove_spent(folder: &Path) -> io::Result<()> {
    for pack in Pack::all_in(folder)? {
        if pack.line_keys().next().transpose()?.is_none() {
            fs::remove_file(pack.path)?;
        }
    }
    if_present(fs::remove_file(folder.join(DRAFT))).map(drop)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::{btree_map, vec};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn written(folder: &Path, lines: &BTreeMap<Key, Vec<u8>>) -> Pack {
        let mut draft = Draft::new(folder, &Actor::default()).unwrap();
        lines.iter().for_each(|(key, line)| draft.add(Kind::Line, *key, line).unwrap());
        assert!(Pack::all_in(folder).unwrap().is_empty());
        let length = draft.publish("tree", Timestamp(7)).unwrap();
        let pack = Pack::all_in(folder).unwrap().pop().unwrap();
        assert_eq!((pack.path.metadata().unwrap().len(), pack.at), (length, Timestamp(7)));
        pack
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(13),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn each_line_is_found_until_it_is_moved_out(
            lines in btree_map(any::<Key>(), vec(any::<u8>(), 0..40), 1..300),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let pack = written(folder.path(), &lines);
            assert_eq!(pack.author().unwrap(), Some(Actor::default()));
            for (moved, (key, line)) in lines.iter().enumerate() {
                assert_eq!(pack.line_keys().count(), lines.len() - moved);
                assert_eq!(pack.get(Kind::Line, key).unwrap().as_ref(), Some(line));
                assert_eq!(pack.get(Kind::Object, key).unwrap(), None);
                if moved + 1 == lines.len() {
                    remove_spent(folder.path()).unwrap();
                }
                pack.give_up(key).unwrap();
                assert_eq!(pack.get(Kind::Line, key).unwrap(), None);
            }
            remove_spent(folder.path()).unwrap();
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
        }

        #[test]
        fn a_pack_that_was_cut_short_gives_nothing_false(
            lines in btree_map(any::<Key>(), vec(any::<u8>(), 0..40), 1..50),
            lost in 1..3000_u64,
        ) {
            let folder = tempfile::tempdir().unwrap();
            let pack = written(folder.path(), &lines);
            let file = File::options().write(true).open(&pack.path).unwrap();
            file.set_len(file.metadata().unwrap().len().saturating_sub(lost)).unwrap();
            for (key, line) in &lines {
                assert!(pack.get(Kind::Line, key).unwrap().is_none_or(|found| found == *line));
            }
            assert!(pack.line_keys().all(|key| lines.contains_key(&key.unwrap())));
        }
    }
}
