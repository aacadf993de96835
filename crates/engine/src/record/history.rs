//! One file's recorded changes, oldest first.
//!
//! Each line is an author, a tab and an entry, both as JSON, so that a hook can see who is in a
//! history without decoding it. A line that a kill or a full disk has torn is skipped.
//!
//! A history is its own file, and then any later lines that packs have for it. Those are moved into
//! the file before anything else is written there.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::{self, ErrorKind};
use std::iter::once_with;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Session};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::{if_present, path_format, write_atomically};

use super::archive::{
    Archive, Content, FILES, SESSIONS, append, in_folder, key, key_bytes, list, tree_key,
};
use super::pack::{Key, Kind, Pack, key_of};
use super::weave::{Choice, Outline};

/// One line of a history.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Entry {
    #[serde(skip)]
    pub(super) author: Actor,
    /// The work tree, as [`Project::tree_id`] names it.
    #[serde(with = "path_format")]
    pub(super) tree: PathBuf,
    #[serde(with = "path_format")]
    pub(super) path: PathBuf,
    pub(super) at: Timestamp,
    /// The commit that was checked out; none before the first.
    pub(super) head: Option<String>,
    pub(super) step: Step,
}

/// What an entry records.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Step {
    /// The author changed the file.
    Change { before: Content, after: Content, uncertain: bool },
    /// The author ran `shepherd undo`. It is written before the file is.
    Undo { before: Content, after: Content, number: u32, of: Choice },
    /// The user has let the author overwrite others' lines in this file.
    Consent,
    /// All earlier entries, woven. `is_underlaid` says that the weave knows what is committed.
    Checkpoint { outline: Outline, text: Content, is_underlaid: bool },
    /// The author has marks in the checkpoint.
    Author,
    /// The last change in the checkpoint left this, which a call that is under way needs to know.
    Left(Content),
}

impl Step {
    /// The file before and after.
    pub(super) fn contents(&self) -> Option<[&Content; 2]> {
        match self {
            Self::Change { before, after, .. } | Self::Undo { before, after, .. } => {
                Some([before, after])
            }
            _ => None,
        }
    }

    /// The objects that it needs.
    pub(super) fn objects(&self) -> impl Iterator<Item = &str> {
        self.kept().filter_map(Content::object)
    }

    /// All the content that it names.
    fn kept(&self) -> impl Iterator<Item = &Content> {
        let other = match self {
            Self::Checkpoint { text: content, .. } | Self::Left(content) => Some(content),
            _ => None,
        };
        self.contents().into_iter().flatten().chain(other)
    }
}

/// An agent as the record names it: without its role and task, which can change.
pub(super) fn author_of(actor: &Actor) -> Actor {
    let agent = actor.agent.clone().filter(|_| actor.dispatch.is_none());
    Actor { session: actor.session.clone(), dispatch: actor.dispatch, agent, ..Actor::default() }
}

/// The folder that lists the histories which `session` is in, within the archive.
pub(super) fn session_folder(tree_key: &str, session: &Session) -> PathBuf {
    let name =
        key(&[tree_key.as_bytes(), session.harness.as_str().as_bytes(), session.id.as_bytes()]);
    Path::new(SESSIONS).join(name)
}

/// The key that a history has within its work tree.
pub(super) fn path_key(path: &Path) -> Key {
    key_bytes(&[path.as_os_str().as_bytes()])
}

fn name_of(tree_key: &str, path_key: Key) -> String {
    format!("{tree_key}-{}", hex::encode(path_key))
}

/// The keys of a history's work tree and of its path.
fn keys_in(name: &str) -> Option<(&str, Key)> {
    name.split_once('-').and_then(|(tree, path)| Some((tree, key_of(path)?)))
}

/// The names of the histories that a pack has lines for.
pub(super) fn names_in(pack: &Pack) -> io::Result<Vec<String>> {
    pack.line_keys().map_ok(|key| name_of(&pack.tree, key)).collect()
}

/// The name of every history, in every work tree.
pub(super) fn all_names(archive: &Archive) -> io::Result<BTreeSet<String>> {
    // The packs come first, so that a line which is being moved out is seen in one place or both.
    let packed = archive.packs()?.iter().map(names_in);
    packed.chain(once_with(|| list(&archive.path(FILES)))).flatten_ok().collect()
}

/// Which paths of a work tree have histories that are worth reading, for a caller with many paths.
pub(super) struct Census(HashSet<Key>);

impl Census {
    /// It has each history that has a file of its own, or a line in a pack that `matters`.
    pub(super) fn take(
        archive: &Archive,
        tree: &Project,
        matters: impl Fn(&Pack) -> anyhow::Result<bool>,
    ) -> anyhow::Result<Self> {
        let (tree, mut keys) = (tree_key(tree), HashSet::new());
        for pack in archive.packs_of(&tree)? {
            if matters(pack)? {
                pack.line_keys().process_results(|packed| keys.extend(packed))?;
            }
        }
        let names = list(&archive.path(FILES))?;
        let all = names.iter().filter_map(|name| keys_in(name));
        keys.extend(all.filter(|(own, _)| *own == tree).map(|(_, key)| key));
        Ok(Self(keys))
    }

    pub(super) fn has(&self, path: &Path) -> bool {
        !self.0.is_empty() && self.0.contains(&path_key(path))
    }
}

/// A history as it was read.
pub(super) struct History {
    /// Its work tree's key, a hyphen, and its path's.
    pub(super) name: String,
    text: String,
    /// How much of `text` is from its own file.
    own_length: usize,
    /// Some pack has a line for it.
    is_packed: bool,
}

impl History {
    /// The history of `path` in `tree`, which is empty if nothing is recorded.
    pub(super) fn of(archive: &Archive, tree: &Project, path: &Path) -> io::Result<Self> {
        Self::named(archive, name_of(&tree_key(tree), path_key(path)))
    }

    pub(super) fn named(archive: &Archive, name: String) -> io::Result<Self> {
        // The packs come first, so that a line which is being moved out is not missed.
        let mut packed = Vec::new();
        for (pack, key) in packs_for(archive, &name)? {
            packed.extend(pack.get(Kind::Line, &key)?.map(|line| (pack.at, line)));
        }
        let bytes = match fs::read(archive.path(FILES).join(&name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|torn| String::from_utf8_lossy(torn.as_bytes()).into_owned());
        let (own_length, is_packed) = (text.len(), !packed.is_empty());
        let mut history = Self { name, text, own_length, is_packed };
        if is_packed {
            // An earlier line has been moved out, by a process that has not yet noted that.
            let latest = history.latest();
            let later = packed.iter().filter(|(at, _)| *at > latest);
            history.text.extend(later.map(|(_, line)| String::from_utf8_lossy(line)));
        }
        Ok(history)
    }

    /// Every history of `tree`.
    pub(super) fn all(archive: &Archive, tree: &Project) -> io::Result<Vec<Self>> {
        let key = tree_key(tree);
        let names = all_names(archive)?.into_iter().filter(|name| name.starts_with(&key));
        names.map(|name| Self::named(archive, name)).collect()
    }

    fn lines(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.text.split('\n').filter_map(|line| line.split_once('\t'))
    }

    /// Everyone who is in it.
    pub(super) fn authors(&self) -> Vec<Actor> {
        let mut authors: Vec<_> = self.lines().map(|(author, _)| author).collect();
        authors.dedup();
        authors.sort_unstable();
        authors.dedup();
        authors.into_iter().filter_map(|author| serde_json::from_str(author).ok()).collect()
    }

    pub(super) fn entries(&self) -> impl DoubleEndedIterator<Item = Entry> {
        self.lines().filter_map(|(author, entry)| {
            Some(Entry {
                author: serde_json::from_str(author).ok()?,
                ..serde_json::from_str(entry).ok()?
            })
        })
    }

    /// The time of its latest entry.
    pub(super) fn latest(&self) -> Timestamp {
        self.entries().map(|entry| entry.at).max().unwrap_or_default()
    }

    /// The length in bytes of its first line, which is its checkpoint if it has one.
    pub(super) fn checkpoint_length(&self) -> u64 {
        self.lines().next().map_or(0, |(_, entry)| entry.len() as u64)
    }

    /// Adds an entry, and gives the history's length in bytes.
    pub(super) fn push(&self, archive: &Archive, entry: &Entry) -> io::Result<u64> {
        if self.is_packed {
            // An earlier push may have moved the lines out since this history was read.
            Self::named(archive, self.name.clone())?.unpack(archive)?;
        }
        self.mark(archive, &entry.author)?;
        append(&archive.path(FILES).join(&self.name), &line(entry)?)
    }

    /// Moves its packed lines into its own file.
    fn unpack(&self, archive: &Archive) -> io::Result<()> {
        self.free_from_packs(archive, &self.entries().collect::<Vec<_>>())?;
        append(&archive.path(FILES).join(&self.name), &self.text.as_bytes()[self.own_length..])?;
        self.leave_packs(archive)
    }

    /// Gives `entries` the markers and objects for which a pack has stood in.
    fn free_from_packs(&self, archive: &Archive, entries: &[Entry]) -> io::Result<()> {
        for entry in entries {
            self.mark(archive, &entry.author)?;
            for version in entry.step.kept().filter_map(|content| archive.load(content)) {
                archive.keep(&version)?;
            }
        }
        Ok(())
    }

    fn leave_packs(&self, archive: &Archive) -> io::Result<()> {
        packs_for(archive, &self.name)?.into_iter().try_for_each(|(pack, key)| pack.give_up(&key))
    }

    /// Lists it among the histories of `author`'s session.
    fn mark(&self, archive: &Archive, author: &Actor) -> io::Result<()> {
        let missing = self.marker(archive, author).filter(|it| !it.exists());
        missing.map_or(Ok(()), |marker| append(&marker, &[]).map(drop))
    }

    /// Replaces all its entries. With none, the history is removed.
    pub(super) fn replace(&self, archive: &Archive, entries: &[Entry]) -> io::Result<()> {
        let file = archive.path(FILES).join(&self.name);
        if self.is_packed {
            self.free_from_packs(archive, entries)?;
        }
        if !entries.is_empty() {
            let lines = entries.iter().map(line).collect::<io::Result<Vec<_>>>()?.concat();
            in_folder(&file, || write_atomically(&file, &lines))?;
        }
        self.leave_packs(archive)?;
        if entries.is_empty() {
            if_present(fs::remove_file(file))?;
        }
        let stays = |author: &Actor| entries.iter().any(|it| it.author.session == author.session);
        for gone in self.authors().iter().filter(|author| !stays(author)) {
            self.marker(archive, gone).map(fs::remove_file);
        }
        Ok(())
    }

    fn marker(&self, archive: &Archive, author: &Actor) -> Option<PathBuf> {
        let folder = session_folder(keys_in(&self.name)?.0, author.session.as_ref()?);
        Some(archive.path("").join(folder).join(&self.name))
    }
}

/// The packs of a history's work tree, each with the history's key.
fn packs_for<'a>(archive: &'a Archive, name: &'a str) -> io::Result<Vec<(&'a Pack, Key)>> {
    let Some((tree, key)) = keys_in(name) else { return Ok(Vec::new()) };
    Ok(archive.packs_of(tree)?.map(|pack| (pack, key)).collect())
}

/// The newline comes first, so that a torn line cannot spoil the next.
pub(super) fn line(entry: &Entry) -> io::Result<Vec<u8>> {
    let mut line = Vec::with_capacity(512);
    line.push(b'\n');
    serde_json::to_writer(&mut line, &entry.author)?;
    line.push(b'\t');
    serde_json::to_writer(&mut line, entry)?;
    Ok(line)
}
