//! Turns histories into weaves, and stores a weave so that the next replay starts from it.
//!
//! Whatever differs between one entry's result and the next entry's start is nobody's change.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use shepherd_policy::Actor;
use shepherd_project::Project;
use shepherd_project::ledger::Timestamp;

use super::archive::{Archive, Content};
use super::committed::{Committed, head_of};
use super::history::{Entry, History, Step};
use super::version::Version;
use super::weave::Weave;

/// A hook stores the weave once it has had to replay this many changes.
const LONGEST_REPLAY: usize = 6;
/// How long a tool call may be under way and still be told apart from changes in a checkpoint.
const LONGEST_CALL: Duration = Duration::from_secs(60 * 60);

/// Whether a replay has to know what is committed even if HEAD has not moved, which starts git.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Depth {
    /// No: only who has changed which lines matters.
    Marks,
    /// Yes, as a diff or a commit needs.
    Commit,
}

/// A file and its weave.
pub(super) struct Woven {
    pub(super) path: PathBuf,
    pub(super) weave: Weave,
    /// What the file holds, which the weave ends with.
    pub(super) version: Version,
    pub(super) history: History,
    pub(super) head: Option<String>,
    entries: Vec<Entry>,
    is_underlaid: bool,
    has_followed: bool,
}

/// Weaves each history up to the file as it is now, or as `version` gives it.
pub(super) fn replay(
    archive: &Archive,
    tree: &Project,
    histories: Vec<History>,
    depth: Depth,
    version: impl Fn(&Path) -> io::Result<Version>,
) -> Result<Vec<Woven>> {
    let mut files = Vec::new();
    for history in histories {
        let entries: Vec<_> = history.entries().collect();
        let Some(path) = entries.first().map(|entry| entry.path.clone()) else { continue };
        let (head, version) = (head_of(tree, &path), version(&path)?);
        let weave = Weave::new(&Version::Absent);
        let (is_underlaid, has_followed) = (false, false);
        files.push(Woven {
            path,
            weave,
            version,
            history,
            head,
            entries,
            is_underlaid,
            has_followed,
        });
    }
    let wanted = files.iter().filter(|file| file.needs_commits(depth)).flat_map(|file| {
        let heads = file.entries.iter().map(|entry| &entry.head).chain([&file.head]);
        heads.flatten().map(|head| (head.as_str(), file.path.as_path()))
    });
    let committed = Committed::read(tree, wanted)?;
    for file in &mut files {
        file.replay(archive, file.needs_commits(depth).then_some(&committed));
        file.forget_if_large_and_committed(tree);
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// [`replay`], up to the files as they are now.
pub(super) fn replay_to_now(
    archive: &Archive,
    tree: &Project,
    histories: Vec<History>,
    depth: Depth,
) -> Result<Vec<Woven>> {
    replay(archive, tree, histories, depth, |path| Version::in_tree(tree.root(), path))
}

impl Woven {
    fn needs_commits(&self, depth: Depth) -> bool {
        depth == Depth::Commit || self.entries.iter().any(|entry| entry.head != self.head)
    }

    fn replay(&mut self, archive: &Archive, committed: Option<&Committed>) {
        let entries = std::mem::take(&mut self.entries);
        // What the weave ends with, if that is known, and its commit. None until it has started.
        let mut state: Option<(Option<&Content>, &Option<String>)> = None;
        for (index, entry) in entries.iter().enumerate() {
            if let Step::Checkpoint { outline, text, is_underlaid } = &entry.step
                && let Some(weave) =
                    archive.load(text).and_then(|it| Weave::load(outline, it.bytes()))
            {
                (self.weave, self.is_underlaid) = (weave, *is_underlaid);
                state = Some((None, &entry.head));
            }
            let Some([before, after]) = entry.step.contents() else { continue };
            let (last, head) = state.unwrap_or((None, &entry.head));
            if last != Some(before) {
                let Some(version) = archive.load(before) else { continue };
                if state.is_none() {
                    self.weave = Weave::new(&version);
                }
                self.underlay(committed, head);
                self.weave.change(&version, &Actor::default(), false, Timestamp(entry.at.0 - 1));
            }
            self.follow(committed, head, &entry.head);
            state = Some((Some(before), &entry.head));
            match &entry.step {
                Step::Undo { number, of, .. } => {
                    // Skip an undo that was recorded but killed before it reached this file, which
                    // is then next seen unchanged.
                    let next = entries[index + 1..].iter().find_map(|it| it.step.contents());
                    let next =
                        next.map_or_else(|| Content::of(&self.version), |[it, _]| it.clone());
                    if next == *before && before != after {
                        continue;
                    }
                    self.weave.undo(of, *number);
                    state = Some((None, &entry.head));
                }
                Step::Change { uncertain, .. } if let Some(version) = archive.load(after) => {
                    self.weave.change(&version, &entry.author, *uncertain, entry.at);
                    state = Some((Some(after), &entry.head));
                }
                _ => {}
            }
        }
        let now = self.head.clone();
        let head = state.map_or(&now, |(_, head)| head);
        if state.is_none() {
            self.weave = Weave::new(&self.version);
        }
        self.underlay(committed, head);
        self.weave.change(&self.version, &Actor::default(), false, Timestamp::now());
        self.follow(committed, head, &now);
        self.entries = entries;
    }

    fn underlay(&mut self, committed: Option<&Committed>, head: &Option<String>) {
        let version = committed.and_then(|all| all.get(head.as_deref(), &self.path));
        if let Some(version) = version.filter(|_| !self.is_underlaid) {
            self.weave.underlay(version);
            self.is_underlaid = true;
        }
    }

    fn follow(
        &mut self,
        committed: Option<&Committed>,
        from: &Option<String>,
        to: &Option<String>,
    ) {
        let version = committed.and_then(|all| all.get(to.as_deref(), &self.path));
        if let Some(version) = version.filter(|_| from != to) {
            self.weave.follow(version);
            (self.is_underlaid, self.has_followed) = (true, true);
        }
    }

    /// A large file is not read, so only git can tell that it is as committed.
    fn forget_if_large_and_committed(&mut self, tree: &Project) {
        let args = ["status", "--porcelain", "--ignored", "--"].map(Path::new);
        let is_clean =
            || tree.git().bytes(args.iter().chain([&&*self.path])).is_ok_and(|it| it.is_empty());
        if matches!(self.version, Version::Large(_)) && self.has_followed && is_clean() {
            self.weave = Weave::new(&self.version);
        }
    }

    /// Whether the user has let `author` overwrite others' lines here.
    pub(super) fn has_consent(&self, author: &Actor) -> bool {
        self.entries.iter().any(|it| matches!(it.step, Step::Consent) && it.author == *author)
    }

    /// [`Woven::checkpoint`], if this replay was slow. Failing to store it loses nothing.
    pub(super) fn checkpoint_if_slow(&self, archive: &Archive, tree: &Project) {
        let changes = self.entries.iter().filter(|entry| entry.step.contents().is_some()).count();
        if self.has_followed || changes >= LONGEST_REPLAY {
            self.checkpoint(archive, tree).ok();
        }
    }

    /// Replaces the history by the weave, or removes it if no agent has a mark left. The caller has
    /// held the archive's lock since it read the history.
    pub(super) fn checkpoint(&self, archive: &Archive, tree: &Project) -> io::Result<()> {
        let (authors, mut entries) = (self.weave.authors(), Vec::new());
        if !authors.is_empty() {
            let last = self.entries.iter().map(|entry| entry.at).max().unwrap_or_default();
            let entry = |author: &Actor, step| Entry { at: last, ..self.entry(tree, author, step) };
            let (outline, text) = self.weave.save();
            let (text, is_underlaid) = (archive.keep(&Version::text(text))?, self.is_underlaid);
            entries
                .push(entry(&Actor::default(), Step::Checkpoint { outline, text, is_underlaid }));
            entries.extend(authors.into_iter().map(|author| entry(author, Step::Author)));
            let consents = self.entries.iter().filter(|it| matches!(it.step, Step::Consent));
            entries.extend(consents.map(|consent| entry(&consent.author, Step::Consent)));
            let left = self.entries.iter().rev().find_map(|entry| match &entry.step {
                Step::Left(content) => Some(content),
                step => step.contents().map(|[_, after]| after),
            });
            let left = left.filter(|_| last > Timestamp::ago(LONGEST_CALL));
            entries.extend(left.map(|left| entry(&Actor::default(), Step::Left(left.clone()))));
        }
        self.history.replace(archive, &entries)
    }

    /// An entry for this file at this moment.
    pub(super) fn entry(&self, tree: &Project, author: &Actor, step: Step) -> Entry {
        let (tree, path, head) = (tree.tree_id(tree.root()), self.path.clone(), self.head.clone());
        Entry { author: author.clone(), tree, path, at: Timestamp::now(), head, step }
    }
}
