//! The state of a work tree and its refs, for comparing before and after a command that runs in
//! place.
//!
//! Git knows which files are as the index has them, so only the others are looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_project::Git;
use shepherd_sandbox::{Kind, Stamp};

use crate::confine::ignored::{as_path, index_entries, records};
use crate::record::GitSigns;

/// A larger file is compared by its size and time, not read before every command.
const LARGEST_READ: u64 = 4 << 20;

/// What is at a path.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Content {
    Absent,
    Read { kind: Kind, mode: u32, digest: [u8; 32] },
    Unread(Stamp),
}

impl Content {
    fn at(path: &Path) -> Self {
        let Ok(Some(stamp)) = Stamp::at(path) else { return Self::Absent };
        let Stamp { kind, mode, size, .. } = stamp;
        let is_read = kind == Kind::Symlink || (kind == Kind::File && size <= LARGEST_READ);
        match is_read.then(|| crate::digest::of_entry("", path)) {
            Some(Ok(digest)) => Self::Read { kind, mode, digest },
            _ => Self::Unread(stamp),
        }
    }
}

/// A file or a ref, as a snapshot has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum State {
    /// A file that is as the index has it, or whatever is not there and is not tracked.
    Unlisted,
    File(Content),
    /// What a ref names, or the commit that a file or a submodule is as.
    At(String),
}

/// A ref that has been made, moved or deleted.
#[derive(Debug)]
pub(crate) struct Move<'a> {
    pub(crate) name: &'a str,
    pub(crate) from: Option<&'a str>,
    pub(crate) to: Option<&'a str>,
}

impl Move<'_> {
    pub(crate) fn states(&self) -> [State; 2] {
        [self.from, self.to].map(|end| end.map_or(State::Unlisted, |end| State::At(end.into())))
    }
}

/// A path whose content differs between two snapshots.
#[derive(Debug)]
pub(crate) struct Difference {
    /// Relative to the root, or absolute for a watched file outside it.
    pub(crate) path: PathBuf,
    pub(crate) signs: GitSigns,
    /// Before and after.
    pub(crate) states: [State; 2],
}

/// A tree at one moment.
#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    /// Every path that git lists as modified or untracked, and the watched ones.
    files: BTreeMap<PathBuf, Content>,
    /// Branches, tags, the stash and `HEAD`, with the commit or branch that each names.
    refs: BTreeMap<String, String>,
    commit: Option<String>,
    /// The paths of the submodules.
    links: Vec<PathBuf>,
    /// Those that are checked out.
    submodules: BTreeMap<PathBuf, Self>,
}

impl Snapshot {
    /// `watched` are files that git does not look at. An ignored file counts if it is `protected`.
    /// With an `earlier` snapshot, the submodules are those that it found.
    pub(crate) fn take(
        root: &Path,
        earlier: Option<&Self>,
        watched: &[PathBuf],
        protected: &dyn Fn(&Path) -> bool,
    ) -> Result<Self> {
        let args =
            ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
        let listing = ["-uall", "--ignored=matching", "--ignore-submodules=dirty"];
        let status = Git::new(root).query(&[&args[..], &listing].concat(), &[])?;
        let links = earlier.map_or_else(|| links(root), |earlier| Ok(earlier.links.clone()))?;
        let submodules = submodules(root, &links, protected);
        let mut snapshot = Self { links, submodules, ..Self::default() };
        let mut paths: Vec<&Path> = watched.iter().map(PathBuf::as_path).collect();
        for record in records(&status) {
            let field = |index: usize| record.splitn(index + 1, |byte| *byte == b' ').nth(index);
            let text =
                |index| field(index).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            match record {
                [b'1', ..] => paths.extend(field(8).map(as_path)),
                [b'u', ..] => paths.extend(field(10).map(as_path)),
                [b'?', ..] => paths.extend(field(1).map(as_path)),
                [b'!', ..] => paths.extend(field(1).map(as_path).filter(|path| protected(path))),
                _ if record.starts_with(b"# branch.oid ") => snapshot.commit = text(2),
                _ if record.starts_with(b"# branch.head ") => {
                    snapshot.refs.extend(text(2).map(|branch| ("HEAD".to_owned(), branch)));
                }
                _ => {}
            }
        }
        if let (Some(head), Some(commit)) = (snapshot.refs.get_mut("HEAD"), &snapshot.commit)
            && head == "(detached)"
        {
            head.clone_from(commit);
        }
        paths.retain(|path| !snapshot.submodules.contains_key(*path));
        snapshot.files =
            paths.into_iter().map(|path| (path.into(), Content::at(&root.join(path)))).collect();
        // Remote-tracking refs are left out: editors fetch in the background.
        let args = [
            "for-each-ref",
            "--format=%(refname) %(objectname)",
            "refs/heads",
            "refs/tags",
            "refs/stash",
        ];
        let refs = Git::new(root).query(&args, &[])?;
        let refs = String::from_utf8_lossy(&refs);
        let refs = refs.lines().filter_map(|line| line.split_once(' '));
        snapshot.refs.extend(refs.map(|(name, commit)| (name.to_owned(), commit.to_owned())));
        Ok(snapshot)
    }

    /// The files that have changed since `before`.
    pub(crate) fn files_since(&self, before: &Self, root: &Path) -> Result<Vec<Difference>> {
        let mut paths: BTreeSet<&Path> =
            before.files.keys().chain(self.files.keys()).map(AsRef::as_ref).collect();
        // A file that was changed and committed is listed in neither snapshot.
        let committed = match (&before.commit, &self.commit) {
            (Some(old), Some(new))
                if old != new && !old.starts_with('(') && !new.starts_with('(') =>
            {
                Git::new(root)
                    .query(&["diff", "--name-only", "-z", "--no-renames", old, new], &[])?
            }
            _ => Vec::new(),
        };
        let committed: BTreeSet<&Path> = records(&committed).map(as_path).collect();
        paths.extend(&committed);
        let difference = |path: &Path| {
            let changed = match (before.files.get(path), self.files.get(path)) {
                (Some(old), Some(new)) => old != new,
                (Some(old), None) => *old != Content::at(&root.join(path)),
                (None, _) => true,
            };
            let (clean, committed) = (!self.files.contains_key(path), committed.contains(path));
            let (restored, committed) = (clean && !committed, clean && committed);
            let states = [before, self].map(|snapshot| match snapshot.files.get(path) {
                Some(content) => State::File(content.clone()),
                None if committed => snapshot.at(),
                None => State::Unlisted,
            });
            let path = path.components().collect();
            changed.then_some(Difference { path, signs: GitSigns { restored, committed }, states })
        };
        paths.retain(|path| {
            !self.submodules.contains_key(*path) && !before.submodules.contains_key(*path)
        });
        let mut found: Vec<_> = paths.into_iter().filter_map(difference).collect();
        found.extend(self.submodules_since(before, root)?);
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    /// The files that have changed in submodules, and each that is gone or on another commit.
    fn submodules_since(&self, before: &Self, root: &Path) -> Result<Vec<Difference>> {
        let mut found = Vec::new();
        for (path, old) in &before.submodules {
            let new = self.submodules.get(path);
            let states = [old.at(), new.map_or(State::Unlisted, Self::at)];
            if states[0] != states[1] {
                found.push(Difference {
                    path: path.clone(),
                    signs: GitSigns { restored: false, committed: true },
                    states,
                });
            }
        }
        for (path, new) in &self.submodules {
            let fresh = Self::default();
            let inner =
                new.files_since(before.submodules.get(path).unwrap_or(&fresh), &root.join(path))?;
            found.extend(
                inner.into_iter().map(|inner| Difference { path: path.join(&inner.path), ..inner }),
            );
        }
        Ok(found)
    }

    fn at(&self) -> State {
        self.commit.clone().map_or(State::Unlisted, State::At)
    }

    /// The branch that is checked out, or else the commit.
    pub(crate) fn head(&self) -> Option<&str> {
        self.refs.get("HEAD").map(String::as_str)
    }

    /// The refs that have been made, moved or deleted since `before`.
    pub(crate) fn refs_since<'a>(&'a self, before: &'a Self) -> Vec<Move<'a>> {
        let names: BTreeSet<_> = before.refs.keys().chain(self.refs.keys()).collect();
        let moves = names.into_iter().map(|name| {
            let [from, to] = [before, self].map(|it| it.refs.get(name).map(String::as_str));
            Move { name, from, to }
        });
        moves.filter(|moved| moved.from != moved.to).collect()
    }
}

fn links(root: &Path) -> Result<Vec<PathBuf>> {
    let index = Git::new(root).query(&["ls-files", "-z", "--stage"], &[])?;
    let links = index_entries(&index).filter(|(_, is_submodule)| *is_submodule);
    Ok(links.map(|(path, _)| as_path(path).to_owned()).collect())
}

/// A submodule that git cannot read counts as not checked out.
fn submodules(
    root: &Path,
    links: &[PathBuf],
    protected: &dyn Fn(&Path) -> bool,
) -> BTreeMap<PathBuf, Snapshot> {
    let take = |path: &PathBuf| {
        let inner = Some(root.join(path)).filter(|inner| inner.join(".git").exists())?;
        let snapshot = Snapshot::take(&inner, None, &[], &|file| protected(&path.join(file)));
        Some((path.clone(), snapshot.ok()?))
    };
    links.iter().filter_map(take).collect()
}
