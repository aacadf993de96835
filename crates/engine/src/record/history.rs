//! One file's recorded changes, oldest first.
//!
//! Each line is an author, a tab and an entry, both as JSON, so that a hook can see who is in a
//! history without decoding it. A line that a kill or a full disk has torn is skipped.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use shepherd_policy::{Actor, Session};
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;
use shepherd_sandbox::{path_format, write_atomically};

use super::archive::{Archive, Content, FILES, SESSIONS, append, key, tree_key};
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
        let other = match self {
            Self::Checkpoint { text: content, .. } | Self::Left(content) => Some(content),
            _ => None,
        };
        self.contents().into_iter().flatten().chain(other).filter_map(Content::object)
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

/// A history as it was read.
pub(super) struct History {
    /// Its work tree's key, a hyphen, and its path's.
    pub(super) name: String,
    text: String,
}

impl History {
    /// The history of `path` in `tree`, which is empty if nothing is recorded.
    pub(super) fn of(archive: &Archive, tree: &Project, path: &Path) -> io::Result<Self> {
        Self::named(archive, format!("{}-{}", tree_key(tree), key(&[path.as_os_str().as_bytes()])))
    }

    pub(super) fn named(archive: &Archive, name: String) -> io::Result<Self> {
        let bytes = match fs::read(archive.path(FILES).join(&name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            bytes => bytes?,
        };
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|torn| String::from_utf8_lossy(torn.as_bytes()).into_owned());
        Ok(Self { name, text })
    }

    /// Every history of `tree`.
    pub(super) fn all(archive: &Archive, tree: &Project) -> io::Result<Vec<Self>> {
        let key = tree_key(tree);
        let names = archive.names(FILES).into_iter().filter(|name| name.starts_with(&key));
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

    /// The length in bytes of its first line, which is its checkpoint if it has one.
    pub(super) fn checkpoint_length(&self) -> u64 {
        self.lines().next().map_or(0, |(_, entry)| entry.len() as u64)
    }

    /// Adds an entry, and gives the history's length in bytes.
    pub(super) fn push(&self, archive: &Archive, entry: &Entry) -> io::Result<u64> {
        if let Some(marker) = self.marker(archive, &entry.author).filter(|it| !it.exists()) {
            append(&marker, &[])?;
        }
        append(&archive.path(FILES).join(&self.name), &line(entry)?)
    }

    /// Replaces all its entries. With none, the history is removed.
    pub(super) fn replace(&self, archive: &Archive, entries: &[Entry]) -> io::Result<()> {
        let file = archive.path(FILES).join(&self.name);
        if entries.is_empty() {
            fs::remove_file(file)?;
        } else {
            write_atomically(
                &file,
                &entries.iter().map(line).collect::<io::Result<Vec<_>>>()?.concat(),
            )?;
        }
        let stays = |author: &Actor| entries.iter().any(|it| it.author.session == author.session);
        for gone in self.authors().iter().filter(|author| !stays(author)) {
            self.marker(archive, gone).map(fs::remove_file);
        }
        Ok(())
    }

    fn marker(&self, archive: &Archive, author: &Actor) -> Option<PathBuf> {
        let folder = session_folder(self.name.split_once('-')?.0, author.session.as_ref()?);
        Some(archive.path("").join(folder).join(&self.name))
    }
}

/// The newline comes first, so that a torn line cannot spoil the next.
fn line(entry: &Entry) -> io::Result<Vec<u8>> {
    let (author, entry) = (serde_json::to_string(&entry.author)?, serde_json::to_string(entry)?);
    Ok(format!("\n{author}\t{entry}").into_bytes())
}
