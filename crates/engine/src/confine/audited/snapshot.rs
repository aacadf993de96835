//! The state of a work tree and its refs, for comparing before and after a command that runs in
//! place.
//!
//! Git knows which files are as the index has them, so only the others are looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use shepherd_project::layout::STATE;
use shepherd_project::{Git, Project};
use shepherd_sandbox::{Kind, Stamp, Time};
use walkdir::WalkDir;

use crate::caches::has_cache_name;
use crate::confine::ignored::{
    IndexEntry, LIST_INDEX, as_path, index_entries, never_excused, records,
};
use crate::record::{GitSigns, RefMove};

/// A larger file is compared by its size and time, not read before every command.
const LARGEST_READ: u64 = 4 << 20;

/// The most content that is kept in memory while a command runs, so that findings can be undone.
const MOST_KEPT: u64 = 64 << 20;

/// What a path was, in full.
#[derive(Debug, Clone)]
pub(crate) enum Former {
    Absent,
    /// A symlink's bytes are its target.
    Entry {
        kind: Kind,
        mode: u32,
        bytes: Vec<u8>,
    },
}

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

/// A path whose content differs between two snapshots.
#[derive(Debug)]
pub(crate) struct Difference {
    /// Relative to the root, or absolute for a watched file outside it.
    pub(crate) path: PathBuf,
    pub(crate) signs: GitSigns,
    /// Before and after.
    pub(crate) states: [State; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Snapshot {
    /// Every path that git lists as modified or untracked, and the watched ones.
    files: BTreeMap<PathBuf, Content>,
    /// Branches, tags, the stash and `HEAD`, with the commit or branch that each names.
    refs: BTreeMap<String, String>,
    commit: Option<String>,
    /// A time before this was taken, by the clock that stamps files.
    since: Time,
    /// When each untracked file was made, or failing that last changed.
    untracked: BTreeMap<PathBuf, Time>,
    /// The content of those of `files` that [`Snapshot::keep`] was asked for.
    kept: BTreeMap<PathBuf, Former>,
    /// The output of [`LIST_INDEX`].
    index: Vec<u8>,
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
        since: Time,
        earlier: Option<&Self>,
        watched: &[PathBuf],
        protected: &dyn Fn(&Path) -> bool,
    ) -> Result<Self> {
        let args =
            ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
        let listing = ["-uall", "--ignored=matching", "--ignore-submodules=dirty"];
        let status = Git::new(root).query(&[&args[..], &listing].concat(), &[])?;
        let index = Git::new(root).query(&LIST_INDEX, &[])?;
        let links = match earlier {
            Some(earlier) => earlier.links.clone(),
            None => index_entries(&index)
                .filter(IndexEntry::is_submodule)
                .map(|it| it.path.into())
                .collect(),
        };
        // A submodule that git cannot read counts as not checked out.
        let take = |path: &PathBuf| {
            let inner = Some(root.join(path)).filter(|inner| inner.join(".git").exists())?;
            let snapshot =
                Self::take(&inner, since, None, &[], &|file| protected(&path.join(file)));
            Some((path.clone(), snapshot.ok()?))
        };
        let submodules = links.iter().filter_map(take).collect();
        let mut snapshot = Self { since, links, submodules, ..Self::default() };
        let mut paths: Vec<&Path> = watched.iter().map(PathBuf::as_path).collect();
        // `git status` does not look at a file that is marked skip-worktree or assume-unchanged.
        let marked = index_entries(&index).filter(|it| it.tag != "H" && !it.is_submodule());
        paths
            .extend(marked.map(|it| it.path).filter(|it| root.join(it).symlink_metadata().is_ok()));
        let mut ignored = Vec::new();
        for record in records(&status) {
            let field = |index: usize| record.splitn(index + 1, |byte| *byte == b' ').nth(index);
            let text =
                |index| field(index).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            match record {
                [b'1', ..] => paths.extend(field(8).map(as_path)),
                [b'u', ..] => paths.extend(field(10).map(as_path)),
                // One that has gone since git listed it was a temp file.
                [b'?', ..] => {
                    if let Some(path) = field(1).map(as_path)
                        && let Ok(found) = root.join(path).symlink_metadata()
                    {
                        let made = Time::born(&found).unwrap_or(Time::changed(&found));
                        snapshot.untracked.insert(path.into(), made);
                        paths.push(path);
                    }
                }
                [b'!', ..] => ignored.extend(field(1).map(as_path)),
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
        paths.extend(ignored.iter().filter(|path| protected(path)));
        let texts: Vec<_> = ignored.iter().flat_map(|path| prompts_and_plans(root, path)).collect();
        paths.extend(texts.iter().map(PathBuf::as_path));
        paths.retain(|path| !snapshot.submodules.contains_key(*path));
        snapshot.files =
            paths.into_iter().map(|path| (path.into(), Content::at(&root.join(path)))).collect();
        // Remote-tracking refs are left out: editors fetch in the background.
        let format = "--format=%(refname) %(objectname)";
        let args = ["for-each-ref", format, "refs/heads", "refs/tags", "refs/stash"];
        let refs = String::from_utf8_lossy(&Git::new(root).query(&args, &[])?).into_owned();
        let refs = refs.lines().filter_map(|line| line.split_once(' '));
        snapshot.refs.extend(refs.map(|(name, commit)| (name.to_owned(), commit.to_owned())));
        Ok(Self { index, ..snapshot })
    }

    /// When the file at `path` was made, if it is untracked.
    pub(crate) fn untracked_since(&self, path: &Path) -> Option<Time> {
        self.untracked.get(path).copied()
    }

    /// Keeps the content of the `wanted` files of which git has no copy, as far as there is room.
    pub(crate) fn keep(&mut self, root: &Path, wanted: &dyn Fn(&Path) -> bool) {
        let mut room = MOST_KEPT;
        for (path, content) in self.files.iter().filter(|(path, _)| wanted(path)) {
            let (file, &Content::Read { kind, mode, .. }) = (root.join(path), content) else {
                continue;
            };
            let bytes = match kind {
                Kind::Symlink => {
                    fs::read_link(file).map(|it| it.into_os_string().into_encoded_bytes())
                }
                _ => fs::read(file),
            };
            let Ok(bytes) = bytes else { continue };
            let Some(left) = room.checked_sub(bytes.len() as u64) else { return };
            room = left;
            self.kept.insert(path.clone(), Former::Entry { kind, mode, bytes });
        }
    }

    /// What was at `path` when this was taken, if that can be told.
    pub(crate) fn former(&self, root: &Path, path: &Path) -> Option<Former> {
        if let Some((at, inner)) = self.submodules.iter().find(|(at, _)| path.starts_with(at)) {
            let rest = path.strip_prefix(at).ok().filter(|rest| rest.parent().is_some())?;
            return inner.former(&root.join(at), rest);
        }
        match self.files.get(path) {
            Some(Content::Absent) => return Some(Former::Absent),
            Some(_) => return self.kept.get(path).cloned(),
            None => {}
        }
        let Some(entry) = index_entries(&self.index).find(|entry| entry.path == path) else {
            // The snapshot also leaves out ignored files. So a file counts as absent then only if
            // it was made since; otherwise undoing the finding would delete it.
            let made = root.join(path).symlink_metadata().ok().and_then(|it| Time::born(&it));
            return made.is_none_or(|made| made >= self.since).then_some(Former::Absent);
        };
        let (kind, mode) = match entry.mode {
            "100644" => (Kind::File, 0o644),
            "100755" => (Kind::File, 0o755),
            "120000" => (Kind::Symlink, 0o777),
            _ => return None,
        };
        let named = format!("--path={}", path.to_str()?);
        let how: &[&str] = if kind == Kind::File { &["--filters", &named] } else { &["blob"] };
        let bytes =
            Git::new(root).query(&[&["cat-file"], how, &[entry.object]].concat(), &[]).ok()?;
        // A skip-worktree file that the snapshot does not list was not in the work tree.
        Some(if entry.tag == "H" { Former::Entry { kind, mode, bytes } } else { Former::Absent })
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
        // A submodule that is gone or on another commit is a difference too.
        for (path, old) in &before.submodules {
            let states = [old.at(), self.submodules.get(path).map_or(State::Unlisted, Self::at)];
            if states[0] != states[1] {
                let signs = GitSigns { restored: false, committed: true };
                found.push(Difference { path: path.clone(), signs, states });
            }
        }
        let fresh = Self::default();
        for (path, new) in &self.submodules {
            let old = before.submodules.get(path).unwrap_or(&fresh);
            let inner = new.files_since(old, &root.join(path))?.into_iter();
            found.extend(inner.map(|inner| Difference { path: path.join(&inner.path), ..inner }));
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    fn at(&self) -> State {
        self.commit.clone().map_or(State::Unlisted, State::At)
    }

    /// The refs that have been made, moved or deleted since `before`, with their states then and now.
    pub(crate) fn refs_since(
        &self,
        before: &Self,
        project: &Project,
    ) -> Vec<(RefMove, [State; 2])> {
        let names: BTreeSet<_> = before.refs.keys().chain(self.refs.keys()).collect();
        let moved = |name: &String| {
            let ends @ [from, to] = [before, self].map(|it| it.refs.get(name));
            let branch = name.strip_prefix("refs/heads/");
            let heads = [before, self].map(|it| it.refs.get("HEAD").map(String::as_str));
            let facts = RefMove {
                name: name.clone(),
                is_deleted: to.is_none(),
                is_current: heads.contains(&branch),
                is_detached: project.branch().is_none(),
                steps: branch.and_then(|_| reflog(project, name, from)).unwrap_or_default(),
            };
            (facts, ends.map(|end| end.cloned().map_or(State::Unlisted, State::At)))
        };
        names
            .into_iter()
            .filter(|it| before.refs.get(*it) != self.refs.get(*it))
            .map(moved)
            .collect()
    }
}

/// The roles' prompts and the plans that are at or beneath an ignored path. Hosts keep files of their
/// own in the same folders, so only Markdown and TOML count.
fn prompts_and_plans(root: &Path, ignored: &Path) -> Vec<PathBuf> {
    // The plans' folders may lie in one that is ignored as a whole.
    let tops = never_excused().map(Path::new).filter_map(|top| {
        if ignored.starts_with(top) {
            Some(ignored)
        } else {
            top.starts_with(ignored).then_some(top)
        }
    });
    let walk = |top: &Path| {
        let is_apart =
            |it: &Path| it.ends_with(STATE) || has_cache_name(it) || it.join(".git").exists();
        WalkDir::new(root.join(top))
            .into_iter()
            .filter_entry(move |it| !(it.file_type().is_dir() && is_apart(it.path())))
    };
    let texts = tops
        .flat_map(walk)
        .flatten()
        .filter(|it| it.path().extension().is_some_and(|end| end == "md" || end == "toml"));
    texts.filter_map(|it| Some(it.path().strip_prefix(root).ok()?.to_owned())).collect()
}

/// The reflog's messages for the steps that a branch has taken since it was at `from`.
fn reflog(project: &Project, name: &str, from: Option<&String>) -> Option<Vec<String>> {
    let args = ["log", "-g", "-n1000", "--no-show-signature", "--format=%H %gs", name, "--"];
    let log = project.git().text(args).ok()?;
    let entries = log.lines().filter_map(|line| line.split_once(' '));
    let steps = entries.take_while(|(commit, _)| from.is_none_or(|from| from != commit));
    Some(steps.map(|(_, message)| message.into()).collect())
}
